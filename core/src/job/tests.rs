//! Loading whole jobs against a registry of plugins that do nothing.

use serde_json::json;

use super::*;
use crate::config::tests::snapshot;
use crate::config::{Node, Secret};
use crate::plugin::*;
use crate::registry::{Claim, Descriptor, Kind};
use crate::{Error, Schema, Session, bulk_plugin};

fn unused<T>() -> Result<T> {
    Err(Error::bug("these plugins are loaded, but never run"))
}

/// Reads a ledger.
#[bulk_plugin(input, name = "ledger", alias = "books", schemes = ["ledger"], magic = [b"LDG"])]
struct Ledger {
    table: String,
    #[task(default = 10)]
    limit: u64,
    pin: Option<Secret>,
    #[task(default, operational)]
    retries: u32,
}

impl InputPlugin for Ledger {
    fn plan(&self, _: &Session, _: &InputRequest<'_>) -> Result<InputPlan> {
        Err(Error::bug(format!("{} {} {:?} {}", self.table, self.limit, self.pin, self.retries)))
    }

    fn open(&self, _: &Session, _: &InputPlan) -> Result<Box<dyn Input>> {
        unused()
    }
}

#[bulk_plugin(filter, name = "sieve")]
struct Sieve;

impl FilterPlugin for Sieve {
    fn open(&self, _: &Session, _: &Schema) -> Result<(Schema, Filter)> {
        unused()
    }
}

#[bulk_plugin(output, name = "void")]
struct Void;

impl Target for Void {}

impl OutputPlugin for Void {
    fn open(&self, _: &Session, _: &Schema, _: &Data) -> Result<Box<dyn Output>> {
        unused()
    }
}

fn registry() -> Registry {
    let ours = |it: &&Descriptor| ["ledger", "sieve", "void", "local"].contains(&it.name);
    Registry::of(Descriptor::linked().filter(ours)).unwrap().left_out(&[("parquet", "columnar")])
}

const JOB: &str = "in: {type: ledger, table: t}\nfilters: [{type: sieve}]\nout: {type: void}\n";

fn load(text: &str) -> Result<Job> {
    Job::load(&JobFile::parse("job.yml", text)?, &registry())
}

fn mistakes(text: &str) -> String {
    load(text).err().expect(text).to_string()
}

#[test]
fn identity_holds_what_bears_on_the_rows_however_it_is_spelled() {
    let identity = load(JOB).unwrap().identity;
    let expected = json!({
        "filters": 1, "filters[0].type": "sieve",
        "in.table": "t", "in.type": "ledger", "out.type": "void",
    });
    assert_eq!(identity.to_string(), expected.to_string());
    let respelled = "out: {type: {name: void}}\nfilters:\n- type: sieve\nexec: {}\n\
                     in: {limit: '10', table: 't', pin: 1, retries: 9, note: x, type: books}";
    assert_eq!(load(respelled).unwrap().identity.to_string(), expected.to_string());
    assert_ne!(load(&JOB.replace("table: t", "table: u")).unwrap().identity, identity);
    assert_ne!(load(&JOB.replace("table: t", "table: t, limit: 9")).unwrap().identity, identity);
}

#[test]
fn the_mistakes_of_every_plugin_come_at_once() {
    let text = "in: {type: ledger, pin: 4711, limit: many}\n\
                filters:\n- {type: seive, a: 1}\n- {typo: sieve}\n- {type: mask}\n\
                out: {type: parquet}\nexec:\npreview_sample_row: 3\n";
    snapshot("job", mistakes(text));
}

#[test]
fn unknown_keys_are_warned_of_once_unless_they_hold_anchors() {
    let text = "owner: me\nid: {a: &f {type: sieve, note: x}}\nfilters: [*f, *f]\n\
                in: {type: ledger, table: t, tables: u}\nout: {type: void}";
    let mut file = JobFile::parse("job.yml", text).unwrap();
    file.set_default("no_such_setting", "1");
    let warnings = [
        "job.yml:4:30: in: unknown option `tables` has no effect",
        "job.yml:2:26: filters[0]: unknown option `note` has no effect",
        "job.yml:1:1: unknown option `owner` has no effect",
    ];
    assert_eq!(Job::load(&file, &registry()).unwrap().warnings, warnings);
}

#[test]
fn a_preview_needs_no_output() {
    for out in ["", "out: {type: unknown}"] {
        let text = format!("in: {{type: ledger, table: t}}\npreview_sample_rows: 3\n{out}");
        let input =
            JobInput::load(&JobFile::parse("job.yml", &text).unwrap(), &registry()).unwrap();
        assert_eq!((input.preview_sample_rows, input.warnings.len()), (3, 0));
    }
}

#[test]
fn flags_win_over_the_job_and_the_job_over_defaults() {
    let mut file = JobFile::parse("job.yml", "{l: [{a: 1}], exec: {a: 1}}").unwrap();
    for (path, value) in [("l[0].a", "x: y # z"), ("l.1", "{b: [2]}"), ("m.n.0", "'3'")] {
        file.set(path, value).unwrap();
    }
    file.set_default("a", "2");
    file.set_default("b", "2");
    let tree =
        json!({"l": [{"a": "x: y # z"}, {"b": [2]}], "exec": {"a": 1, "b": 2}, "m": {"n": ["3"]}});
    assert_eq!(file.root().to_json(), tree);
}

#[test]
fn a_mistake_in_a_flag_names_the_option_and_not_its_value() {
    let flags = [
        ("in.limit", "hunter2"),
        ("in.limti", "1"),
        ("in.pin", "[hunter2"),
        ("in.table.name", "x"),
        ("filters[3].type", "x"),
        ("in..table", "x"),
    ];
    let messages = flags.map(|(path, value)| {
        let mut file = JobFile::parse("job.yml", JOB).unwrap();
        let job = file.set(path, value).and_then(|()| Job::load(&file, &registry()));
        job.err().unwrap().to_string()
    });
    snapshot("flags", messages.join("\n"));
}

#[test]
fn the_next_job_has_both_diffs_and_neither_flags_nor_what_bulk_remembers() {
    let diffs = ["in: {limit: 5, table: u}\nbulk: {files: []}", "", "in: {limit: 6}\nout: {}"];
    let diffs = diffs.map(|text| Node::parse("diff.yml", text).unwrap());
    let mut file =
        JobFile::parse("job.yml", "in: {table: t, pin: 0123}\nout: {type: void}").unwrap();
    file.set("in.pin", "hunter2").unwrap();
    file.set_default("password", "hunter2");
    let next = "in: {table: u, pin: 0123, limit: 6}\nout: {type: void}\n";
    assert_eq!(file.next_job(&diffs).unwrap(), next);
}

#[test]
fn a_plugin_is_found_by_what_it_claims() {
    let name = |claim| registry().claimant(Kind::Input, claim).map(|plugin| plugin.name);
    assert_eq!(name(Claim::Scheme("Ledger")), Ok("ledger"));
    assert_eq!(name(Claim::Magic(b"LDG1")), Ok("ledger"));
    let unclaimed = "no input plugin claims `ftp://` URLs\n  ledger claims ledger://";
    assert_eq!(name(Claim::Scheme("ftp")), Err(Error::config(unclaimed)));
}

#[test]
fn two_plugins_of_one_kind_and_name_are_an_error() {
    let ledger = registry().find(Kind::Input, "books").unwrap();
    assert_eq!(ledger.doc, "Reads a ledger.");
    assert!(Registry::of([ledger, ledger]).unwrap_err().message().contains("two input plugins"));
}
