//! A job as a tree: read from its file, then changed by flags and by the config diff.

use std::env;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Result;
use crate::config::template::{self, Spelled};
use crate::config::{Node, Place, Source, read_text};
use crate::durable::USUAL_MODE;
use crate::guess::Trial;

/// The key of a config diff that holds what bulk remembers. It is no part of the job.
const MEMORY_KEY: &str = "bulk";

/// How many keys and indexes the path of an option may have.
const MAX_PATH_STEPS: usize = 100;

/// The options of a job, not yet checked against any plugin.
#[derive(Clone)]
pub struct JobFile {
    root: Node,
    /// The same job without its flags and with its variables unrendered, since both may be secret.
    spelled: Spelled,
    /// The file that it was read from.
    pub(crate) path: Option<PathBuf>,
    /// The most permissions that a copy may have, since a job can hold secrets.
    pub(crate) mode: u32,
    /// The trial that its guessed options are on.
    pub(crate) trial: Option<Arc<Trial>>,
}

impl JobFile {
    /// Reads a job file. One whose name ends in `.liquid` is a template.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let job = Self::parse(&path.display().to_string(), &read_text(path)?)?;
        let granted = path.metadata().map_or(0, |file| file.mode());
        Ok(Self { mode: (granted | 0o600) & USUAL_MODE, path: Some(path.into()), ..job })
    }

    /// Reads a job from its text, as if from a file called `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        if !template::is_template(name, text) {
            return Self::from_tree(Node::parse(name, text)?);
        }
        Self::render(name, text, &environment())
    }

    /// Reads a job away from where it runs. Each environment variable that it prints and that is
    /// not set counts as `1`, and its name is returned.
    pub fn read_with_stand_ins(path: &Path) -> Result<(Self, Vec<String>)> {
        let (name, text) = (&path.display().to_string(), &read_text(path)?);
        if !template::is_template(name, text) {
            return Ok((Self::parse(name, text)?, Vec::new()));
        }
        let mut env = environment();
        let unset = template::unset_variables(name, text, &env)?;
        env.extend(unset.iter().map(|name| (name.clone(), "1".to_owned())));
        Ok((Self::render(name, text, &env)?, unset))
    }

    fn render(name: &str, text: &str, env: &[(String, String)]) -> Result<Self> {
        let (root, spelled) = template::render(name, text, env)?;
        Ok(Self { spelled, ..Self::from_tree(root)? })
    }

    /// The job that a tree holds.
    pub fn from_tree(root: Node) -> Result<Self> {
        match root.entries() {
            Some(_) => Ok(Self {
                spelled: Spelled::plain(root.clone()),
                root,
                path: None,
                mode: USUAL_MODE,
                trial: None,
            }),
            None => Err(root.error("a job is a mapping with the keys `in` and `out`")),
        }
    }

    /// The whole tree.
    pub fn root(&self) -> &Node {
        &self.root
    }

    /// The files that its template has included.
    pub(crate) fn included(&self) -> &[PathBuf] {
        &self.spelled.included
    }

    /// Sets an option from the command line, over what the job says.
    ///
    /// The path is like `out.table` or `filters[0].where`, also spelled `filters.0.where`. The value
    /// is a YAML flow collection, a quoted text, or else a scalar exactly as it stands.
    pub fn set(&mut self, path: &str, value: &str) -> Result<()> {
        let place = Place::within(Source::flag("command line", false));
        let dotted = path.replace('[', ".").replace(']', "");
        let steps: Vec<_> = dotted.split('.').collect();
        if steps.contains(&"") || steps.len() > MAX_PATH_STEPS {
            return Err(place.error(path, "expected the path of an option, such as `out.table`"));
        }
        let value = Node::from_flag(path, value, &place)?;
        self.root = with(Some(&self.root), &steps, value).map_err(|why| place.error(path, why))?;
        Ok(())
    }

    /// Sets a key of `exec` as `-X key=value` does: only if the job does not, and to no effect if
    /// there is no such option.
    pub fn set_default(&mut self, key: &str, value: &str) {
        let place = Place::within(Source::flag("-X", true));
        // Lists of names are spelled `a,b` here.
        let value = match key.ends_with("guess_plugins") {
            true => {
                let names = value.split(',').map(|name| Node::scalar(name.trim(), true, &place));
                Node::list(names.collect(), &place)
            }
            false => Node::scalar(value, false, &place),
        };
        // An `exec` that is not a mapping is left for the loader to report.
        let open = |exec: &Node| exec.entries().is_some() && exec.get(key).is_none();
        if self.root.get("exec").is_none_or(open)
            && let Ok(root) = with(Some(&self.root), &["exec", key], value)
        {
            self.root = root;
        }
    }

    /// The job with a config diff merged over it. An empty diff changes nothing.
    pub fn merged(&self, diff: &Node) -> Result<Self> {
        let expected = || diff.error("a config diff is a mapping with the keys `in` and `out`");
        let entries = diff.entries().or(diff.is_null().then_some(&[])).ok_or_else(expected)?;
        let entries = entries.iter().filter(|(key, _)| key.key() != MEMORY_KEY).cloned().collect();
        let diff = Node::mapping(entries, diff.place());
        Ok(Self {
            root: self.root.merged(&diff),
            spelled: self.spelled.merged(&diff),
            ..self.clone()
        })
    }

    /// The text of the job with these diffs merged over it in turn, as `-o` writes it.
    ///
    /// A secret stays as the job spelled it: a literal as it is, and a variable unrendered. What
    /// flags have set is left out.
    pub fn next_job<'a>(&self, diffs: impl IntoIterator<Item = &'a Node>) -> Result<String> {
        diffs.into_iter().try_fold(self.clone(), |job, diff| job.merged(diff))?.spelled.to_text()
    }
}

fn environment() -> Vec<(String, String)> {
    let unicode =
        |(name, value): (OsString, OsString)| name.into_string().ok().zip(value.into_string().ok());
    env::vars_os().filter_map(unicode).collect()
}

/// A copy of `node` that has `value` at the end of `steps`. Missing mappings are made on the way.
fn with(node: Option<&Node>, steps: &[&str], value: Node) -> Result<Node, String> {
    let Some((step, rest)) = steps.split_first() else { return Ok(value) };
    let (node, flag) = (node.filter(|node| !node.is_null()), value.place().clone());
    let place = node.map_or(&flag, Node::place);
    let index = step.parse::<usize>().ok();
    if node.map_or(index.is_some(), |node| node.items().is_some()) {
        let mut items = node.and_then(Node::items).unwrap_or_default().to_vec();
        let next = items.len();
        let index = index.filter(|index| *index <= next).ok_or_else(|| {
            format!("`{step}` is not in the list; count from 0, and use {next} to add an item")
        })?;
        let item = with(items.get(index), rest, value)?;
        items.splice(index..next.min(index + 1), [item]);
        return Ok(Node::list(items, place));
    }
    let not_mapping = || format!("`{step}` cannot be set inside a value that is not a mapping");
    let mut entries = node.map_or(Some(&[][..]), Node::entries).ok_or_else(not_mapping)?.to_vec();
    match entries.iter_mut().find(|(key, _)| key.key() == *step) {
        Some((_, old)) => *old = with(Some(old), rest, value)?,
        None => entries.push((Node::scalar(step, true, &flag), with(None, rest, value)?)),
    }
    Ok(Node::mapping(entries, place))
}
