//! Two tries at one commit, which take turns at the calls to a store in memory.

use std::{
    collections::BTreeMap,
    sync::{Condvar, Mutex},
    thread,
};

use bulk_core::{config::FromText, plugin::Receipt};
use fastrand::Rng;

use super::*;
use crate::{Earlier, SequenceFormat};

type Files = BTreeMap<PathBuf, &'static str>;

struct Disk {
    files: Files,
    /// The try that makes the next call. Once one has ended, the other has every turn.
    turn: Option<bool>,
    dice: Rng,
}

struct Try<'a> {
    which: bool,
    has_links: bool,
    disk: &'a Mutex<Disk>,
    turned: &'a Condvar,
}

impl Try<'_> {
    fn call<T>(&self, call: impl FnOnce(&mut Files) -> T) -> T {
        let waits = |disk: &mut Disk| disk.turn == Some(!self.which);
        let mut disk = self.turned.wait_while(self.disk.lock().unwrap(), waits).unwrap();
        if disk.dice.u8(..3) == 0 {
            disk.turn = disk.turn.map(|turn| !turn);
            self.turned.notify_all();
        }
        call(&mut disk.files)
    }

    fn copy(&self, from: &Path, to: &Path, overwrites: bool, moves: bool) -> io::Result<()> {
        self.call(|files| {
            let text = *files.get(from).ok_or(io::ErrorKind::NotFound)?;
            if !overwrites && files.contains_key(to) {
                return Err(io::ErrorKind::AlreadyExists.into());
            }
            files.retain(|path, _| !moves || path != from);
            files.insert(to.into(), text);
            Ok(())
        })
    }
}

impl Drop for Try<'_> {
    fn drop(&mut self) {
        self.disk.lock().unwrap().turn = None;
        self.turned.notify_all();
    }
}

impl Earlier for Try<'_> {
    fn exists(&self, name: &str) -> Result<bool> {
        Ok(self.call(|files| files.contains_key(Path::new(name))))
    }

    fn starting_with(&self, _stem: &str) -> Result<Vec<String>> {
        Ok(self.call(|files| files.keys().map(|path| path.display().to_string()).collect()))
    }

    fn is_in_use(&self, _name: &str) -> bool {
        false
    }
}

impl FileSystem for Try<'_> {
    fn look(&self, path: &Path) -> io::Result<Option<Entry>> {
        Ok(self.call(|files| files.get(path).map(|text| Entry::File(text.len() as u64))))
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn touch(&self, path: &Path) -> io::Result<()> {
        self.call(|files| files.insert(path.into(), ""));
        Ok(())
    }

    fn create_folders(&self, _folder: &Path) -> io::Result<()> {
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.copy(from, to, true, true)
    }

    fn rename_new(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.copy(from, to, false, true)
    }

    fn hard_link(&self, from: &Path, to: &Path) -> io::Result<()> {
        match self.has_links {
            true => self.copy(from, to, false, false),
            false => Err(io::ErrorKind::Unsupported.into()),
        }
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.call(|files| files.remove(path));
        Ok(())
    }

    fn sync_folder(&self, _folder: &Path) -> io::Result<()> {
        Ok(())
    }
}

/// What shows, in the order of its names, once both have published `a` and `b` beside the `earlier`
/// files.
fn publish_twice(placement: &Placement, earlier: &[&str], seed: u64) -> Vec<&'static str> {
    let staging = Staging("staging".into());
    let sequence = SequenceFormat::from_text("%d").unwrap();
    let names = Names::new(None, Some("r"), &sequence, Some("")).unwrap();
    let mut files: Files = earlier.iter().map(|name| (name.into(), "earlier")).collect();
    let reports = [(0, "a"), (1, "b")].map(|(number, text)| {
        let (path, data) = staging.attempt(number).unwrap();
        files.insert(path, text);
        OutputReport { rows: 1, receipt: Receipt { bytes: 1, data } }
    });
    let disk = &Mutex::new(Disk { files, turn: Some(true), dice: Rng::with_seed(seed) });
    let turned = &Condvar::new();
    let run = &|which| {
        let store = Try { which, has_links: seed.is_multiple_of(2), disk, turned };
        publish(&store, &staging, &names, placement, &reports.each_ref(), true).unwrap();
    };
    thread::scope(|threads| {
        threads.spawn(|| run(true));
        run(false);
    });
    let files = &disk.lock().unwrap().files;
    files.iter().filter(|(path, _)| !path.starts_with(staging.path())).map(|it| *it.1).collect()
}

#[test]
fn two_runs_that_complete_one_commit_publish_each_file_once() {
    let replace = Placement::Replace { surplus: std::iter::once(2..3).collect() };
    for (placement, earlier, expected) in [
        (replace, &["r0", "r2"][..], &["a", "b"][..]),
        (Placement::Create, &[], &["a", "b"]),
        (Placement::Append { first: 1 }, &["r0"], &["earlier", "a", "b"]),
    ] {
        for seed in 0..400 {
            assert_eq!(publish_twice(&placement, earlier, seed), expected, "{placement:?}, {seed}");
        }
    }
}
