//! The job files that the arguments name, and the plugins that a job names.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bulk_core::{Error, Registry, Result, config::Node, registry::Kind};

/// The extensions of the files in a folder that may be jobs.
const EXTENSIONS: [&str; 3] = ["yml", "yaml", "liquid"];

/// The files below `folder` that may be jobs, in order. A name that starts with `_` is an include.
pub fn below(folder: &Path) -> Result<Vec<PathBuf>> {
    let unlisted = |why| Error::io(format_args!("cannot list {}", folder.display()), why);
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).map_err(unlisted)? {
        let entry = entry.map_err(unlisted)?;
        let path = entry.path();
        if entry.file_name().to_string_lossy().starts_with(['_', '.']) {
            continue;
        } else if entry.file_type().map_err(unlisted)?.is_dir() {
            found.extend(below(&path)?);
        } else if path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known)) {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

/// Whether a file is meant as a job, and is not a config diff or some other program's YAML.
pub fn is_job(root: &Node) -> bool {
    ["in", "out"].iter().any(|key| root.get(key).is_some_and(|it| it.get("type").is_some()))
}

/// The plugins that `job` names and this build lacks, each as "the input `name`".
pub fn missing_plugins(job: &Node, registry: &Registry) -> Vec<String> {
    let places: [(&[&str], Kind); 8] = [
        (&["in"], Kind::Input),
        (&["in", "decoders"], Kind::Decoder),
        (&["in", "parser"], Kind::Parser),
        (&["filters"], Kind::Filter),
        (&["out"], Kind::Output),
        (&["out", "formatter"], Kind::Formatter),
        (&["out", "encoders"], Kind::Encoder),
        (&["exec"], Kind::Executor),
    ];
    let mut missing = Vec::new();
    for (path, kind) in places {
        let Some(node) = path.iter().try_fold(job, |node, key| node.get(key)) else { continue };
        let sections = node.items().unwrap_or(std::slice::from_ref(node));
        let types = sections.iter().filter_map(|section| section.get("type"));
        let names = types.filter_map(|it| it.get("name").unwrap_or(it).text());
        let unknown = names.filter(|name| registry.find(kind, name).is_err());
        missing.extend(unknown.map(|name| format!("the {kind} `{name}`")));
    }
    missing
}
