//! Links the plugin crates whose features are on, and lists the plugins of those that are off.
//!
//! A crate that no source file names is not linked, so its plugins would never be registered.

use std::{env, error::Error, fmt::Write, fs, path::Path};

use toml::{Table, Value};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=Cargo.toml");
    let manifest = Value::Table(fs::read_to_string("Cargo.toml")?.parse::<Table>()?);
    let declared = &manifest["package"]["metadata"]["plugins"];
    let enabled = env::var("CARGO_CFG_FEATURE").unwrap_or_default();

    let mut names: Vec<_> =
        enabled.split(',').filter(|it| !matches!(*it, "" | "default")).collect();
    names.sort_unstable();
    let names = if names.is_empty() { "none".into() } else { names.join(", ") };
    println!("cargo::rustc-env=BULK_FEATURES={names}");

    let (mut code, mut features) = (String::new(), String::new());
    for (feature, enables) in manifest["features"].as_table().ok_or("no features")? {
        let Some(package) = texts(enables).find_map(|it| it.strip_prefix("dep:")) else { continue };
        let enabled = enabled.split(',').any(|it| it == feature);
        if enabled {
            writeln!(code, "use {} as _;", package.replace('-', "_"))?;
        }
        let plugins = declared.get(feature).map_or(vec![&**feature], |it| texts(it).collect());
        write!(
            features,
            "Feature {{ name: {feature:?}, enabled: {enabled}, plugins: &{plugins:?} }},"
        )?;
    }
    writeln!(code, "const FEATURES: &[Feature] = &[{features}];")?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("features.rs"), code)?)
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}
