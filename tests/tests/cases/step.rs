//! The steps of a case.

use std::{collections::BTreeMap, error::Error, fmt::Debug, fs};

use bulk_tests::{Engine, Lease, Process, Sandbox};
use serde::Deserialize;
use serde_yaml::Value;

use crate::content::{Content, decompressed};

/// Why a step failed, if it did.
type Verdict = Result<(), Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Step {
    Write { write: BTreeMap<String, Content> },
    Bulk(Invocation),
    Folder { folder: String, holds: BTreeMap<String, Content> },
    Yaml { yaml: String, has: Value },
    Sql { sql: String, db: Option<Engine>, rows: Option<String> },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Invocation {
    bulk: String,
    #[serde(default)]
    env: BTreeMap<String, String>,
    #[serde(default)]
    exit: i32,
    stdout: Option<String>,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    never_says: Vec<String>,
}

impl Step {
    pub fn take(&self, sandbox: &Sandbox, servers: &[Lease]) -> Verdict {
        match self {
            Self::Write { write } => {
                for (name, content) in write {
                    match content {
                        Content::Plain(text) => sandbox.write(name, with_ports(text, servers)),
                        _ => sandbox.write(name, content.bytes()),
                    }
                }
                Ok(())
            }
            Self::Bulk(invocation) => invocation.run(sandbox, servers),
            Self::Folder { folder, holds } => {
                let files = sandbox.files(folder);
                same(folder, Vec::from_iter(holds.keys()), Vec::from_iter(files.keys()))?;
                files.iter().try_for_each(|(name, bytes)| {
                    let shown = |bytes: &[u8]| bytes.escape_ascii().to_string();
                    same(name, shown(&holds[name].bytes()), shown(&decompressed(name, bytes)?))
                })
            }
            Self::Yaml { yaml, has } => {
                let document = serde_yaml::from_slice(&fs::read(sandbox.path(yaml))?)?;
                same(yaml, has, &restricted(&document, has))
            }
            Self::Sql { sql, db, rows } => {
                let server = servers.iter().find(|server| db.is_none_or(|db| db == server.engine));
                let found = server.ok_or("the case lacks `needs`")?.client().try_sql(sql)?;
                rows.as_ref().map_or(Ok(()), |rows| same("rows", rows, &found))
            }
        }
    }
}

impl Invocation {
    fn run(&self, sandbox: &Sandbox, servers: &[Lease]) -> Verdict {
        let mut command = sandbox.command(&with_ports(&self.bulk, servers));
        command.envs(self.env.iter().map(|(name, value)| (name, with_ports(value, servers))));
        let outcome = Process::start(&mut command).finish();
        let (stdout, stderr) = (&outcome.stdout, &outcome.stderr);
        same("exit", self.exit, outcome.status).map_err(|why| format!("{why}\n{stderr}"))?;
        if let Some(text) = self.says.iter().find(|text| !stderr.contains(*text)) {
            return Err(format!("expected {text:?} in:\n{stderr}").into());
        }
        let printed = |text: &&String| stdout.contains(*text) || stderr.contains(*text);
        if let Some(text) = self.never_says.iter().find(printed) {
            return Err(format!("did not expect {text:?} in:\n{stdout}{stderr}").into());
        }
        self.stdout.as_ref().map_or(Ok(()), |expected| same("stdout", expected, stdout))
    }
}

/// `text` with each server's port in place of `@postgresql_port@` or `@mysql_port@`.
fn with_ports(text: &str, servers: &[Lease]) -> String {
    servers.iter().fold(text.to_owned(), |text, server| {
        text.replace(&format!("@{}_port@", server.engine.name()), &server.port.to_string())
    })
}

fn same<T: PartialEq + Debug>(what: &str, expected: T, found: T) -> Verdict {
    if expected == found {
        return Ok(());
    }
    Err(format!("{what}\nexpected: {expected:?}\n   found: {found:?}").into())
}

/// `found` without the keys that `expected` does not mention. A missing key counts as null.
fn restricted(found: &Value, expected: &Value) -> Value {
    match (found, expected) {
        (Value::Mapping(_), Value::Mapping(keys)) => {
            let entry = |(key, value): (&Value, _)| (key.clone(), restricted(&found[key], value));
            Value::Mapping(keys.iter().map(entry).collect())
        }
        (Value::Sequence(items), Value::Sequence(wanted)) if items.len() == wanted.len() => {
            items.iter().zip(wanted).map(|(item, wanted)| restricted(item, wanted)).collect()
        }
        _ => found.clone(),
    }
}
