//! The file output, as a destination for the crash suites.

use crate::{Destination, Sandbox};

/// CSV files in `out/`, with the given `if_exists` if any.
#[derive(Debug)]
pub struct Files(pub Option<&'static str>);

impl Files {
    /// The ids in `files`, which are names and bytes. It panics if one is not whole.
    pub fn ids_in(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u64> {
        let ids = files.into_iter().flat_map(|(name, bytes)| {
            let text = String::from_utf8(bytes).unwrap();
            let rows = text.strip_prefix("id,note\n").and_then(|rows| rows.strip_suffix('\n'));
            let rows = rows.unwrap_or_else(|| panic!("{name} is not whole: {text:?}"));
            let id = |row: &str| row.strip_suffix(",kept")?.parse().ok();
            let ids: Option<Vec<u64>> = rows.lines().map(id).collect();
            ids.unwrap_or_else(|| panic!("{name} has a broken row: {text:?}"))
        });
        ids.collect()
    }
}

impl Destination for Files {
    fn section(&self) -> String {
        let if_exists = self.0.map_or(String::new(), |mode| format!(", if_exists: {mode}"));
        let formatter = "{type: csv, newline: LF}";
        format!(
            "{{type: file, path_prefix: out/r_, file_ext: csv, formatter: {formatter}{if_exists}}}"
        )
    }

    fn appends(&self) -> bool {
        self.0 == Some("append")
    }

    fn publishes_at_once(&self) -> bool {
        false
    }

    fn ids(&self, sandbox: &Sandbox) -> Vec<u64> {
        let files = sandbox.files("out").into_iter().filter(|(name, _)| !name.starts_with('.'));
        Self::ids_in(files)
    }

    fn leftovers(&self, sandbox: &Sandbox) -> Vec<String> {
        let is_final = |name: &String| name.starts_with("r_") && name.ends_with(".csv");
        sandbox.names("out").into_iter().filter(|name| !is_final(name)).collect()
    }
}
