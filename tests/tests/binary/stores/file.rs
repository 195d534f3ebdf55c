//! Local files, as a store.

use std::{collections::BTreeMap, fs};

use bulk_tests::Sandbox;

use super::{Store, contract};

contract!(Folder::default());

/// A local folder.
#[derive(Default)]
pub(super) struct Folder(pub(super) Sandbox);

impl std::fmt::Debug for Folder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}", self.0.names(""))
    }
}

fn is_staging(name: &str) -> bool {
    name.contains(".bulk-")
}

impl Store for Folder {
    fn options(&self, _proxy: Option<u16>) -> String {
        "type: file".into()
    }

    fn spelling(&self, name: &str) -> String {
        self.0.path(name).display().to_string()
    }

    fn url(&self, name: &str) -> String {
        self.spelling(name)
    }

    fn put(&self, name: &str, bytes: &[u8]) {
        self.0.write(name, bytes);
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.0.path(name)).unwrap();
    }

    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let names = self.0.names("").into_iter().filter(|name| !is_staging(name));
        names.filter_map(|name| Some((name.clone(), fs::read(self.0.path(name)).ok()?))).collect()
    }

    fn leftovers(&self) -> Vec<String> {
        self.0.names("").into_iter().filter(|name| is_staging(name)).collect()
    }

    fn clear(&self) {
        for entry in fs::read_dir(self.0.path("")).unwrap() {
            fs::remove_dir_all(entry.unwrap().path()).unwrap();
        }
    }
}
