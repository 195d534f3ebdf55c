//! Named locks, as hidden files beside the database. SQLite has only one lock, on everything.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bulk_core::{Error, Result, durable};

/// A lock that is held. Its file is removed with it.
pub(crate) struct Lock {
    path: PathBuf,
    _file: fs::File,
}

impl Lock {
    /// Takes the lock called `name` on `database`, unless it is taken.
    pub fn take(database: &Path, name: &str) -> Result<Option<Self>> {
        let path = durable::beside(database, &format!("lock{name}"));
        let failed = |why| Error::io(format_args!("cannot lock {}", database.display()), why);
        Self::on(path).map_err(failed)
    }

    fn on(path: PathBuf) -> std::io::Result<Option<Self>> {
        Ok(durable::open_locked(&path)?.map(|file| Self { path, _file: file }))
    }

    /// Removes the files of the locks on `database` whose holders were killed.
    pub fn sweep(database: &Path) {
        let start = durable::beside(database, "lock_");
        let entries = fs::read_dir(durable::folder_of(database)).into_iter().flatten().flatten();
        for path in entries.map(|entry| entry.path()) {
            if path.as_os_str().as_encoded_bytes().starts_with(start.as_os_str().as_encoded_bytes())
            {
                drop(Self::on(path));
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file that stays is swept by the next run.
        drop(fs::remove_file(&self.path));
    }
}
