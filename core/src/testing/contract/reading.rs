//! The suites for plugins that read.

use std::{
    io::{self, Read},
    path::Path,
    sync::Arc,
};

use tempfile::TempDir;

use super::{holds, publish_twice, survives, tasks};
use crate::{
    Error, ErrorKind, JobInput, Preview, Result, Session,
    config::Node,
    job::{FileInput, plugin},
    plugin::{Content, Data, DecoderPlugin, InputRequest},
    testing::{
        Table, Trial,
        stand_ins::InMemory,
        trial::{registry, write_files},
    },
};

/// Checks an input that has the rows `expected`. Call it for an empty source too.
///
/// - A preview and a failed run use up no rows.
/// - Its plan is the same each time, so that a run can be resumed.
/// - Committing twice has the effect of once.
/// - The next run loads no row again if it has a cursor, and otherwise every row.
pub fn input(options: &str, expected: &Table) {
    check_input(&|| Trial::input(options), expected);
}

fn check_input(trial: &dyn Fn() -> Trial, expected: &Table) {
    let job = JobInput::load(&trial().job, &registry()).unwrap_or_else(|why| panic!("{why}"));
    let (session, memory) = (Session::default(), Data::default());
    Preview::read(&job, &session).expect("a preview");
    let [first, second] = [(); 2].map(|()| {
        let plan = job.input.plan(&session, &InputRequest::first_look(&memory)).expect("a plan");
        job.input.cleanup(&session, &plan).expect("cleaning up after a plan");
        plan
    });
    assert_eq!(first.schema, second.schema, "planning twice gives the same columns");
    assert_eq!(first.tasks, second.tasks, "planning twice gives the same tasks");

    let nightly = trial().filter("{type: test_fault, at: running}");
    assert!(expected.rows().is_empty() || nightly.run().report.error.is_some(), "it has no rows");
    let nightly = nightly.set("filters[0].at", "null");
    let loaded = nightly.run().table();
    holds("a run after a preview and a failure loads every row", &loaded, expected);
    if !expected.rows().is_empty() {
        assert_eq!(loaded.schema(), expected.schema(), "the columns");
    }
    let again = if first.has_cursor { 0 } else { expected.rows().len() as u64 };
    assert_eq!(nightly.run().committed().report.rows.loaded, again, "the rows of the next run");

    // Without columns there is no filter to fail.
    if !first.schema.is_empty() {
        holds("committing twice loads each row once", &publish_twice(trial()).table(), expected);
    }
}

/// Checks a file input. `place` gets a folder of files, puts them where the plugin reads if that
/// is elsewhere, and returns its options.
///
/// - It keeps the contract of an [`input`], with no files and with several.
/// - It lists files in the order of their names.
/// - It reads any range of a file that has a size.
pub fn file_input(place: impl Fn(&Path) -> String) {
    for tables in [&[][..], &tasks()] {
        let files: Vec<_> = tables.iter().map(Table::to_string).collect();
        let folder = TempDir::new().expect("a temporary folder");
        write_files(folder.path(), &files);
        let options = place(folder.path());
        let trial = || Trial::input(&options).parser("{type: test_table}");
        check_input(&trial, &Table::join(tables.to_vec()));
        check_ranges(&trial(), &files).unwrap_or_else(|why| panic!("reading a range: {why}"));
    }
}

fn check_ranges(trial: &Trial, files: &[String]) -> Result<()> {
    let input = FileInput::load(&trial.job, &registry())?.expect("a file input").files;
    let session = Session::default();
    let listing = input.list(&session, &InputRequest::first_look(&Data::default()))?;
    for (entry, text) in listing.tasks.iter().flatten().zip(files) {
        let Some(size) = entry.size else { continue };
        let file = input.open(&session, entry)?;
        for range in [size / 2..size, 0..1, size / 3..size / 2] {
            let expected = &text.as_bytes()[range.start as usize..range.end as usize];
            let found = bytes(Content::stream("a range", file.read(range.clone())?))?;
            assert!(found == expected, "the bytes {range:?} of {}", entry.path);
        }
    }
    Ok(())
}

/// Checks a decoder, for which `encoded` holds `plain`.
///
/// - It decodes a file, and a stream that gives a byte at a time.
/// - A file that is cut short gives the start of `plain` or a data error.
/// - An error of the file input keeps its kind, so that a temporary one is retried.
pub fn decoder(options: &str, encoded: &[u8], plain: &[u8]) {
    let decoder = Node::parse("options", options)
        .and_then(|options| plugin::<dyn DecoderPlugin>(&options, &registry()))
        .unwrap_or_else(|why| panic!("{why}"));
    let decode = |content| -> Result<Vec<u8>> {
        let files = decoder.decode(content)?.map(|inner| bytes(inner?));
        Ok(files.collect::<Result<Vec<_>>>()?.concat())
    };
    let file = |bytes: &[u8]| Content::file("sample", Arc::new(InMemory(bytes.to_vec())));
    let stream = |bytes: &[u8], end| {
        Content::stream("sample", Trickle { bytes: io::Cursor::new(bytes.to_vec()), end })
    };
    assert_eq!(decode(file(encoded)).as_deref(), Ok(plain), "decoding a file");
    assert_eq!(decode(stream(encoded, None)).as_deref(), Ok(plain), "decoding a stream");
    for len in places(encoded) {
        match decode(file(&encoded[..len])) {
            Ok(start) => assert!(plain.starts_with(&start), "the first {len} bytes give others"),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Data, "after {len} bytes: {error}"),
        }
    }
    let broken = stream(&encoded[..encoded.len() / 2], Some(Error::temporary("the line broke")));
    let kind = decode(broken).map_err(|error| error.kind());
    assert_eq!(kind, Err(ErrorKind::Temporary), "an error of the file input keeps its kind");
}

/// Checks a parser, for which `file` holds the rows `expected`.
///
/// - It reads no file, and the same file twice.
/// - It finds the same rows when the file is cut into many chunks.
/// - An empty, shortened or damaged file gives rows or a clear error, and never a panic.
pub fn parser(options: &str, file: &[u8], expected: &Table) {
    let trial = |files: &[&[u8]]| Trial::files(files).parser(options);
    assert_eq!(&trial(&[file]).run().table(), expected, "reading the file");
    let twice = Table::join([expected.clone(), expected.clone()]);
    holds("each of two files has the rows", &trial(&[file, file]).run().table(), &twice);
    assert_eq!(trial(&[]).run().committed().report.rows.read, 0, "no file has no rows");

    // Chunks are cut small enough that each output gets one.
    let scattered = trial(&[file]).set("exec.min_output_tasks", "16").run().table();
    let [found, wanted] = [&scattered, expected].map(|table| {
        let mut rows = table.rows().to_vec();
        rows.sort();
        table.with_rows(rows)
    });
    holds("small chunks have the same rows", &found, &wanted);

    for at in places(file) {
        let damaged = [&file[..at], &[!file[at]], &file[at + 1..]].concat();
        let run = |file| trial(&[file]).set("exec.max_rejects", "unlimited").run();
        survives(&format!("a file that ends after {at} bytes"), &run(&file[..at]));
        survives(&format!("a file with the bits of byte {at} flipped"), &run(&damaged));
    }
}

/// Some offsets, spread over a file from its start.
fn places(file: &[u8]) -> impl Iterator<Item = usize> {
    (0..file.len()).step_by(file.len() / 8 + 1)
}

fn bytes(content: Content) -> Result<Vec<u8>> {
    let (name, mut bytes) = (content.name().clone(), Vec::new());
    let read = content.into_reader()?.read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|why| Content::unreadable(&name, why))
}

/// A stream that gives a byte at a time, and may end in an error.
struct Trickle {
    bytes: io::Cursor<Vec<u8>>,
    end: Option<Error>,
}

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match (self.bytes.by_ref().take(1).read(buffer)?, &self.end) {
            (0, Some(error)) if !buffer.is_empty() => Err(error.clone().into()),
            (count, _) => Ok(count),
        }
    }
}
