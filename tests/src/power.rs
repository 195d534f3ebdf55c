//! Power cuts, worked out from the trace of a run.
//!
//! A write is safe once its file is synced, and a name once its folder is. Of the changes that are
//! not safe at some instant, any may be lost, in any order. So for each instant this builds the
//! folders in which all are lost, one is lost, or all but one are, and reruns the job in each.

use std::{
    collections::{BTreeMap, HashSet},
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use crate::{Call, Kind, Night, Sandbox, Scenario};

/// Checks that a run recovers from a power cut at any instant, and loses nothing after its exit.
pub fn cut_power_at_every_call(scenario: Scenario<'_>) {
    let night = scenario.begin();
    let start = Disk::read(&night);
    let (outcome, trace) = night.take("run", None);
    outcome.exits(0);

    let (mut live, mut changes, mut seen) = (start.clone(), Vec::<Change>::new(), HashSet::new());
    let mut cuts = Vec::new();
    for call in trace.0.iter().filter(|call| call.done && call.kind != Kind::Log) {
        live.follow(call, &mut changes);
        for (lost, tree) in survivors(&start, &changes) {
            if seen.insert(tree.clone()) {
                cuts.push((format!("power cut after {call}, which loses {lost}"), tree));
            }
        }
    }
    assert!(live.tree() == Disk::read(&night).tree(), "the trace lacks some of the run's calls");

    for (lost, tree) in survivors(&start, &changes) {
        restore(&night, &format!("power cut after the exit, which loses {lost}"), &tree);
        night.check_loaded();
    }
    for (event, tree) in cuts {
        restore(&night, &event, &tree);
        night.recover();
    }
}

/// What can be on the disk after `changes`, each with a description of what was lost.
fn survivors(start: &Disk, changes: &[Change]) -> Vec<(String, Tree)> {
    let at_risk: Vec<usize> = (0..changes.len()).filter(|it| !changes[*it].safe).collect();
    let all_but = |kept| at_risk.iter().copied().filter(|it| *it != kept).collect();
    let losses = at_risk.iter().flat_map(|one| [vec![*one], all_but(*one)]);
    let survivor = |lost: Vec<usize>| {
        let (mut disk, mut cut_short) = (start.clone(), HashSet::new());
        for (index, change) in changes.iter().enumerate() {
            // A file keeps some first part of its writes.
            let file = change.edit.file();
            if lost.contains(&index) || file.is_some_and(|file| cut_short.contains(&file)) {
                cut_short.extend(file);
            } else {
                disk.apply(&change.edit);
            }
        }
        let lost: Vec<_> = lost.iter().map(|index| &changes[*index].call).collect();
        (format!("{lost:#?}"), disk.tree())
    };
    [vec![], at_risk.clone()].into_iter().chain(losses).map(survivor).collect()
}

/// Makes the sandbox hold `tree`. The input stays as it is, since its times are its version.
fn restore(night: &Night<'_>, event: &str, tree: &Tree) {
    night.forget();
    night.note(event.to_owned());
    for name in night.names("").iter().rev().filter(|name| !Path::new(name).starts_with("in")) {
        fs::remove_file(night.path(name)).or_else(|_| fs::remove_dir(night.path(name))).unwrap();
    }
    for (path, bytes) in tree.iter().filter(|(path, _)| !path.starts_with("in")) {
        let path = night.path(path);
        bytes.as_ref().map_or_else(|| fs::create_dir(&path), |it| fs::write(&path, it)).unwrap();
    }
}

/// Each path, with its bytes if it is a file.
type Tree = BTreeMap<PathBuf, Option<Vec<u8>>>;

/// A file or a folder, whatever its name. The working folder is 0.
type Inode = usize;

/// A name in a folder.
type Name = (Inode, OsString);

struct Change {
    edit: Edit,
    call: String,
    safe: bool,
}

enum Edit {
    Write {
        file: Inode,
        offset: usize,
        bytes: Vec<u8>,
    },
    Resize {
        file: Inode,
        len: usize,
    },
    /// Makes, moves or removes a name, in one step.
    Name {
        inode: Inode,
        is_folder: bool,
        from: Option<Name>,
        to: Option<Name>,
    },
}

impl Edit {
    fn file(&self) -> Option<Inode> {
        match self {
            Self::Write { file, .. } | Self::Resize { file, .. } => Some(*file),
            Self::Name { .. } => None,
        }
    }

    /// What has to be synced to make it safe.
    fn keeper(&self) -> Option<Inode> {
        match self {
            Self::Name { from, to, .. } => to.as_ref().or(from.as_ref()).map(|name| name.0),
            _ => self.file(),
        }
    }
}

#[derive(Clone, Default)]
struct Disk {
    names: BTreeMap<Name, Inode>,
    /// The bytes of each inode that is a file.
    files: BTreeMap<Inode, Vec<u8>>,
    last_inode: Inode,
}

impl Disk {
    fn read(sandbox: &Sandbox) -> Self {
        let mut disk = Self::default();
        for (inode, path) in (1..).zip(sandbox.names("")) {
            disk.names.insert(disk.name(path.as_ref()), inode);
            disk.files.extend(fs::read(sandbox.path(path)).map(|bytes| (inode, bytes)));
            disk.last_inode = inode;
        }
        disk
    }

    fn find(&self, path: &Path) -> Option<Inode> {
        path.iter().try_fold(0, |folder, name| self.names.get(&(folder, name.into())).copied())
    }

    fn name(&self, path: &Path) -> Name {
        (self.find(path.parent().unwrap()).unwrap(), path.file_name().unwrap().into())
    }

    /// Makes a call on this disk, and notes what it changes or makes safe.
    fn follow(&mut self, call: &Call, changes: &mut Vec<Change>) {
        let Some(edit) = self.edit(call) else {
            let synced = self.find(&call.path).filter(|_| call.kind == Kind::Sync);
            changes.iter_mut().for_each(|change| change.safe |= change.edit.keeper() == synced);
            return;
        };
        self.apply(&edit);
        changes.push(Change { edit, call: call.to_string(), safe: false });
    }

    fn edit(&mut self, call: &Call) -> Option<Edit> {
        let Some(inode) = self.find(&call.path) else {
            self.last_inode += 1;
            let (inode, is_folder) = (self.last_inode, call.kind == Kind::MakeFolder);
            let creates = is_folder || call.kind == Kind::Create;
            return creates.then(|| Edit::Name {
                inode,
                is_folder,
                from: None,
                to: Some(self.name(&call.path)),
            });
        };
        let offset = call.offset.map(|offset| offset as usize);
        let moved = |from: Option<&PathBuf>, to: Option<&PathBuf>| {
            let [from, to] = [from, to].map(|path| path.map(|path| self.name(path)));
            Some(Edit::Name { inode, is_folder: !self.files.contains_key(&inode), from, to })
        };
        match call.kind {
            Kind::Write => {
                Some(Edit::Write { file: inode, offset: offset?, bytes: call.bytes.clone() })
            }
            Kind::Create | Kind::Truncate => Some(Edit::Resize { file: inode, len: offset? }),
            Kind::Rename => moved(Some(&call.path), Some(&call.to)),
            Kind::Link => moved(None, Some(&call.to)),
            Kind::Remove => moved(Some(&call.path), None),
            Kind::Sync | Kind::MakeFolder | Kind::Log => None,
        }
    }

    fn apply(&mut self, edit: &Edit) {
        match edit {
            Edit::Write { file, offset, bytes } => {
                let (content, end) = (self.files.entry(*file).or_default(), offset + bytes.len());
                content.resize(content.len().max(end), 0);
                content[*offset..end].copy_from_slice(bytes);
            }
            Edit::Resize { file, len } => self.files.entry(*file).or_default().resize(*len, 0),
            Edit::Name { inode, is_folder, from, to } => {
                self.names.retain(|name, named| Some(name) != from.as_ref() || named != inode);
                self.names.extend(to.clone().map(|name| (name, *inode)));
                if !is_folder {
                    self.files.entry(*inode).or_default();
                }
            }
        }
    }

    fn tree(&self) -> Tree {
        let (mut tree, mut folders) = (Tree::new(), vec![(0, PathBuf::new())]);
        while let Some((folder, path)) = folders.pop() {
            for ((_, name), inode) in self.names.iter().filter(|(name, _)| name.0 == folder) {
                tree.insert(path.join(name), self.files.get(inode).cloned());
                folders.push((*inode, path.join(name)));
            }
        }
        tree
    }
}
