//! A new plugin as a crate of its own, with a custom binary.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use bulk_core::{Error, Result, config::did_you_mean};
use serde_json::json;

use super::{JOB_FEATURES, Plugin, check_unused, checkout, read, shown, write};
use crate::{commands::shell_word, features};

/// Writes the crate into `folder`, and says what to do next.
pub fn standalone(
    plugin: &Plugin,
    folder: &Path,
    features: &[String],
    source: Option<&str>,
) -> Result<String> {
    check_unused(folder)?;
    let (source, features) = (Source::find(source)?, with_those_of_the_job(features)?);
    let lock = source.lock()?;
    let is_locked = lock.iter().any(|lock| lock.contains(&format!("\"{}\"", plugin.package())));
    if is_locked || features::names().any(|feature| feature == plugin.name) {
        let package = plugin.package();
        return Err(Error::config(format_args!("bulk has a crate {package}; choose another name")));
    }
    let (package, name) = (plugin.package_table(), &plugin.name);
    let (core, cli) = (source.of("core"), source.of("cli"));
    let manifest = format!(
        r#"{package}version = "0.1.0"
edition = "2024"

[[bin]]
name = "bulk"
path = "src/main.rs"
test = false

[dependencies]
bulk-cli = {{ {cli}, default-features = false, features = {features:?} }}
bulk-core = {{ {core} }}

[profile.release]
lto = "thin"
codegen-units = 4

# This keeps it out of any workspace around it.
[workspace]
"#
    );
    let main = include_str!("../../templates/main.rs").replace("NAME", name);
    let mut files = plugin.files(folder, "");
    let more =
        [("Cargo.toml", manifest), ("src/main.rs", main), (".gitignore", "/target\n".into())];
    files.extend(more.map(|(name, text)| (folder.join(name), text)));
    // The crate starts with the versions that bulk was tested with.
    files.extend(lock.map(|lock| (folder.join("Cargo.lock"), lock)));
    write(files)?;
    let (folder, word) = (shown(folder), shell_word(&shown(folder)));
    Ok(format!(
        "Created {folder}, with the plugin `{name}` and a custom `bulk`. Try:\n\n  cd {word}\n  \
         cargo test\n  cargo run -- run job.yml\n"
    ))
}

fn with_those_of_the_job(chosen: &[String]) -> Result<Vec<&str>> {
    let known = || features::names().chain(["default"]);
    if let Some(unknown) = chosen.iter().find(|name| !known().any(|known| known == *name)) {
        let (name, advice) = (unknown.escape_debug(), did_you_mean(unknown, known()));
        return Err(Error::config(format_args!("bulk has no feature `{name}`{advice}")));
    }
    let features: BTreeSet<_> = chosen.iter().map(String::as_str).chain(JOB_FEATURES).collect();
    Ok(features.into_iter().collect())
}

/// Where the crate gets bulk from.
enum Source {
    Checkout(PathBuf),
    Git(String),
}

impl Source {
    fn find(given: Option<&str>) -> Result<Self> {
        let root = match given {
            Some(url) if url.contains("://") => return Ok(Self::Git(url.to_owned())),
            Some(path) => Some(path.into()),
            None => checkout::around_here()
                .or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).parent().map(Path::to_owned)),
        };
        let root = root.filter(|root| checkout::is_checkout(root));
        root.and_then(|root| root.canonicalize().ok()).map(Self::Checkout).ok_or_else(|| {
            Error::config(
                "there is no checkout of bulk to build on; give `--source` one, or a Git URL",
            )
        })
    }

    /// Its lock file, if that is at hand.
    fn lock(&self) -> Result<Option<String>> {
        let Self::Checkout(root) = self else { return Ok(None) };
        read(&root.join("Cargo.lock")).map(Some)
    }

    /// The key and value by which a manifest finds the crate in this folder of the workspace.
    fn of(&self, folder: &str) -> String {
        // A JSON string is also one in TOML.
        match self {
            Self::Checkout(root) => {
                format!("path = {}", json!(root.join(folder).to_string_lossy()))
            }
            Self::Git(url) => format!("git = {}", json!(url)),
        }
    }
}
