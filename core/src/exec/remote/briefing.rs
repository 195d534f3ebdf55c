//! All that a worker needs to run any task of a transaction.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Cancel, Error, Job, JobFile, Registry, Result, Session,
    config::{Node, Place, Source},
    journal::Plan,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// It holds the job's secrets, so it is neither stored nor shown.
#[derive(Serialize, Deserialize)]
pub(super) struct Briefing<'a> {
    version: String,
    /// Where the job's relative paths start.
    pub(super) folder: Option<String>,
    job: Value,
    pub(super) plan: Cow<'a, Plan>,
    journaled: bool,
    keeps_tasks: bool,
    keeps_cursor: bool,
}

impl<'a> Briefing<'a> {
    pub(super) fn new(session: &Session, job: &Job, plan: &'a Plan) -> Self {
        let folder = std::env::current_dir().ok();
        Self {
            version: VERSION.into(),
            folder: folder.and_then(|folder| folder.into_os_string().into_string().ok()),
            job: pack(&job.root),
            plan: Cow::Borrowed(plan),
            journaled: session.journaled,
            keeps_tasks: session.keeps_tasks,
            keeps_cursor: session.keeps_cursor,
        }
    }

    pub(super) fn parse(line: &str) -> Result<Self> {
        // The parser's own message may quote a secret.
        let briefing = serde_json::from_str::<Self>(line).ok();
        briefing.filter(|briefing| briefing.version == VERSION).ok_or_else(|| {
            Error::config(format_args!(
                "this worker is bulk {VERSION}, and takes its orders only from an executor of \
                 the same version"
            ))
        })
    }

    pub(super) fn job(&self, registry: &Registry) -> Result<Job> {
        let place = Place::within(Source::flag("the job", true));
        Job::load(&JobFile::from_tree(unpack(&self.job, &place))?, registry)
    }

    pub(super) fn session(&self, job: &Job, cancel: &Cancel) -> Session {
        self.plan.session(Session {
            journaled: self.journaled,
            keeps_tasks: self.keeps_tasks,
            keeps_cursor: self.keeps_cursor,
            spread: true,
            cancel: cancel.clone(),
            retry: job.exec.retry_policy(),
            ..Session::default()
        })
    }
}

const QUOTED: char = '\'';
const PLAIN: char = '=';

/// A tree with each scalar as it was typed, after a mark that says whether it was in quotes. YAML's
/// or JSON's own types would make `1.10` and `1.1` the same.
fn pack(node: &Node) -> Value {
    if let Some(entries) = node.entries() {
        entries.iter().map(|(key, value)| (key.key(), pack(value))).collect()
    } else if let Some(items) = node.items() {
        items.iter().map(pack).collect()
    } else {
        format!("{}{}", if node.is_quoted() { QUOTED } else { PLAIN }, node.key()).into()
    }
}

fn unpack(value: &Value, place: &Place) -> Node {
    match value {
        Value::Object(entries) => {
            let entry =
                |(key, value): (&String, _)| (Node::scalar(key, true, place), unpack(value, place));
            Node::mapping(entries.iter().map(entry).collect(), place)
        }
        Value::Array(items) => {
            Node::list(items.iter().map(|item| unpack(item, place)).collect(), place)
        }
        scalar => {
            let mut text = scalar.as_str().unwrap_or_default().chars();
            let is_quoted = text.next() == Some(QUOTED);
            Node::scalar(text.as_str(), is_quoted, place)
        }
    }
}
