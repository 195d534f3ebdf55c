//! A new plugin as a crate of bulk's own workspace.

use std::{
    env,
    path::{Path, PathBuf},
};

use bulk_core::{Error, Result};

use super::{JOB_FEATURES, Plugin, check_unused, read, shown, write};

const MANIFEST: &str = "\
version.workspace = true
edition.workspace = true
rust-version.workspace = true
license.workspace = true

[dependencies]
bulk-core.workspace = true

[lints]
workspace = true
";

/// Writes `plugins/NAME`, makes it a default feature of the binary, and says what to do next.
pub fn in_checkout(plugin: &Plugin) -> Result<String> {
    let root = around_here().ok_or_else(|| {
        Error::config(
            "this is not a checkout of bulk; `--standalone DIR` creates a crate of its own",
        )
    })?;
    let (name, package) = (&plugin.name, plugin.package());
    let place = format!("plugins/{name}");
    let folder = root.join(&place);
    check_unused(&folder)?;

    let version = env!("CARGO_PKG_VERSION");
    let mut workspace = Manifest::read(root.join("Cargo.toml"))?;
    let dependency = format!("{package} = {{ path = \"{place}\", version = \"{version}\" }}");
    workspace.add("[workspace.dependencies]", "bulk-", &dependency)?;

    let mut cli = Manifest::read(root.join("cli/Cargo.toml"))?;
    if cli.lines.iter().any(|line| line.starts_with(&format!("{name} = ["))) {
        return Err(Error::config(format_args!(
            "the feature `{name}` exists; choose another name"
        )));
    }
    cli.add("default = [", "    \"", &format!("    \"{name}\","))?;
    cli.add("[features]", "[\"dep:", &format!("{name} = [\"dep:{package}\"]"))?;
    let dependency = format!("{package} = {{ workspace = true, optional = true }}");
    cli.add("[dependencies]", "bulk-", &dependency)?;

    let mut files = plugin.files(&folder, &format!("{place}/"));
    files.push((folder.join("Cargo.toml"), plugin.package_table() + MANIFEST));
    files.extend([workspace, cli].map(|it| (it.path, it.lines.join("\n") + "\n")));
    write(files)?;
    let features = JOB_FEATURES.join(",");
    Ok(format!(
        "Created {place} and the feature `{name}`. In {}, try:\n\n  cargo test -p {package}\n  \
         cargo run --no-default-features --features {features},{name} -- run {place}/job.yml\n",
        shown(&root)
    ))
}

/// The checkout that the working folder is in.
pub fn around_here() -> Option<PathBuf> {
    env::current_dir().ok()?.ancestors().find(|folder| is_checkout(folder)).map(Path::to_owned)
}

pub fn is_checkout(folder: &Path) -> bool {
    let package = concat!("name = \"", env!("CARGO_PKG_NAME"), "\"");
    read(&folder.join("cli/Cargo.toml")).is_ok_and(|manifest| manifest.contains(package))
}

/// A manifest as lines, so that its comments and its layout stay.
struct Manifest {
    path: PathBuf,
    lines: Vec<String>,
}

impl Manifest {
    fn read(path: PathBuf) -> Result<Self> {
        Ok(Self { lines: read(&path)?.lines().map(str::to_owned).collect(), path })
    }

    /// Adds `new` in its sorted place among the lines below `heading` that hold `mark`, up to the
    /// end of that table.
    fn add(&mut self, heading: &str, mark: &str, new: &str) -> Result<()> {
        let below = self.lines.iter().enumerate().skip_while(|(_, line)| *line != heading).skip(1);
        let table = below.take_while(|(_, line)| !line.starts_with('['));
        let peers: Vec<_> = table.filter(|(_, line)| line.contains(mark)).collect();
        let next = peers.iter().find(|(_, line)| line.as_str() > new).map(|(at, _)| *at);
        let at = next.or(peers.last().map(|(at, _)| at + 1)).ok_or_else(|| {
            Error::config(format_args!("{} has no `{heading}` to add to", shown(&self.path)))
        })?;
        self.lines.insert(at, new.to_owned());
        Ok(())
    }
}
