use bulk_core::{Schema, config::FromText};

use super::*;
use crate::SequenceFormat;

/// Files, of which those that end in `!` are read by the run.
struct Files<'a>(&'a [&'a str]);

impl Earlier for Files<'_> {
    fn exists(&self, name: &str) -> Result<bool> {
        Ok(self.0.contains(&name) || self.is_in_use(name))
    }

    fn starting_with(&self, _stem: &str) -> Result<Vec<String>> {
        Ok(self.0.iter().map(|name| name.to_string()).collect())
    }

    fn is_in_use(&self, name: &str) -> bool {
        self.0.contains(&format!("{name}!").as_str())
    }
}

fn place(sequence: &str, if_exists: Option<IfExists>, files: &[&str]) -> Result<Placement> {
    let sequence = SequenceFormat::from_text(sequence).unwrap();
    place_names(&Names::new(None, Some("r"), &sequence, Some(".csv"))?, if_exists, files)
}

fn place_names(names: &Names, if_exists: Option<IfExists>, files: &[&str]) -> Result<Placement> {
    let schema = &Schema::default();
    let request = OutputRequest {
        schema,
        outputs: 1,
        continues: true,
        sources: &[],
        reading: Default::default(),
    };
    names.place(if_exists, &request, &Files(files))
}

#[test]
fn surplus_ends_at_the_first_gap_and_spares_what_is_read() {
    let files = ["r0.csv", "r1.csv", "r2.csv!", "r3.csv", "r4.csv", "r6.csv"];
    let placement = place("%d", Some(IfExists::Replace), &files);
    assert_eq!(placement, Ok(Placement::Replace { surplus: vec![1..2, 3..5] }));
}

#[test]
fn an_incremental_run_neither_overwrites_nor_removes_unasked() {
    assert!(place("%d", None, &["r0.csv"]).unwrap_err().message().contains("if_exists"));
    assert!(place("%d", None, &["r1.csv"]).unwrap_err().message().contains("r1.csv"));
    assert_eq!(place("%d", None, &["r2.csv"]), Ok(Placement::Create));
}

#[test]
fn append_continues_after_the_greatest_number() {
    for (sequence, files, first) in [
        ("%03d", &["r000.csv", "r017.csv", "r900.tsv", "r_notes.csv"][..], 18),
        ("%03d", &["r999.csv", "r1000.csv"], 1001),
        ("%03d", &["r999.csv", "rx1000.csv", "rx1001.csv"], 1002),
        ("%03d%02d", &["r00400.csv"], 5),
        ("%02x/part", &["r0f"], 16),
        ("", &["r.csv.bak"], 0),
    ] {
        let placement = place(sequence, Some(IfExists::Append), files);
        assert_eq!(placement, Ok(Placement::Append { first }), "{files:?}");
    }
}

#[test]
fn an_exact_file_is_overwritten_only_on_request_and_never_while_it_is_read() {
    let (names, replace) = (&Names::exact("r.csv").unwrap(), Some(IfExists::Replace));
    assert_eq!(place_names(names, None, &["r_part001.csv"]), Ok(Placement::Create));
    assert!(place_names(names, None, &["r.csv"]).unwrap_err().message().contains("if_exists"));
    let placement = place_names(names, replace, &["r.csv", "r_part001.csv"]);
    assert_eq!(placement, Ok(Placement::Replace { surplus: Vec::new() }));
    assert!(place_names(names, replace, &["r.csv!"]).unwrap_err().message().contains("read"));
}

#[test]
fn appending_goes_on_beside_an_exact_file() {
    for (path, second) in [
        ("d.1/r.csv.gz", "d.1/r_part001.csv.gz"),
        ("r.2024.csv", "r.2024_part001.csv"),
        ("d.x/r", "d.x/r_part001"),
    ] {
        let names = Names::exact(path).unwrap();
        assert_eq!((names.appended(0), names.appended(1)), (path.into(), second.into()));
        for (files, first) in [(&[][..], 0), (&[path], 1), (&[path, second], 2)] {
            let placement = place_names(&names, Some(IfExists::Append), files);
            assert_eq!(placement, Ok(Placement::Append { first }), "{files:?}");
        }
    }
}

#[test]
fn append_is_refused_when_no_name_sorts_later() {
    for (sequence, file) in [("", "r.csv"), ("%-3d", "r9  .csv")] {
        let error = place(sequence, Some(IfExists::Append), &[file]).unwrap_err();
        assert!(error.message().contains("sequence_format"), "{error}");
    }
}
