//! The pipeline, driven by a parser whose guesses are often wrong.

use std::{
    io::Cursor,
    ops::Range,
    sync::{Arc, Mutex},
};

use arrow_array::{Int64Array, StringArray};

use super::{CommitReport, MaxRejects, Pool, Progress, Route, Rows, Work};
use crate::{
    BadValue, Cancel, Column, Result, Schema, Session, Type,
    charset::Charset,
    files::{FileSource, checksum},
    padded::Padded,
    page::{Page, Values},
    plugin::*,
    reject::{Faults, Ledger, Rejects},
    rows::{RowOutput, RowWriter, Value},
};

struct Memory(Vec<u8>);

impl SourceFile for Memory {
    fn size(&self) -> Option<u64> {
        Some(self.0.len() as u64)
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        Ok(Box::new(Cursor::new(self.0[range.start as usize..range.end as usize].to_vec())))
    }
}

/// One task of files that are named by their position.
struct Folder(Vec<Arc<Memory>>);

impl FileInputPlugin for Folder {
    fn list(&self, _: &Session, _: &InputRequest<'_>) -> Result<Listing> {
        let entry = |(at, file): (usize, &Arc<Memory>)| FileEntry {
            path: at.to_string(),
            size: file.size(),
            version: String::new(),
        };
        let files = self.0.iter().enumerate().map(entry).collect();
        Ok(Listing { tasks: vec![files], has_cursor: true, ..Listing::default() })
    }

    fn open(&self, _: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        Ok(self.0[file.path.parse::<usize>().unwrap()].clone())
    }
}

/// Makes a stream of a file.
struct Pipe;

impl DecoderPlugin for Pipe {
    fn decode(&self, content: Content) -> Result<Contents> {
        content.decoded(Ok)
    }
}

/// After a header line, each record ends in `;` and LF. It guesses that any LF ends one.
struct Statements;

impl ParserPlugin for Statements {
    fn schema(&self, _: &mut dyn Iterator<Item = Result<Content>>) -> Result<Schema> {
        Ok(Schema::from_iter([Column::new("text", Type::String)]))
    }

    fn open(&self, _: &Schema) -> Result<Parser> {
        Ok(Parser::Text(Arc::new(Self)))
    }
}

impl TextParser for Statements {
    fn max_record_bytes(&self) -> usize {
        50_000
    }

    fn page_bytes(&self) -> usize {
        1000
    }

    fn charset(&self, _: &[u8]) -> Charset {
        Charset::UTF_8
    }

    fn head(&self, text: Padded<'_>, _: bool) -> Result<Option<Head>> {
        Ok(self.guess_start(&text).map(|len| Head { len, layout: Arc::new(Self) }))
    }
}

impl RecordLayout for Statements {
    fn guess_start(&self, window: &[u8]) -> Option<usize> {
        memchr::memchr(b'\n', window).map(|at| at + 1)
    }

    fn reader(&self) -> Box<dyn RecordReader + '_> {
        Box::new(Self)
    }
}

impl RecordReader for Statements {
    fn parse(&mut self, text: Padded<'_>, _: bool) -> Result<Parsed> {
        let (mut parsed, mut values) = (Parsed::default(), Vec::new());
        for end in memchr::memmem::find_iter(&text, b";\n") {
            let record = str::from_utf8(&text.bytes()[parsed.len..end]).unwrap();
            if !record.starts_with("good") {
                parsed.faults.add(values.len(), Some("text"), BadValue::new("", "it is not good"));
            }
            values.push(record);
            parsed.rows.push(parsed.len as u32..end as u32);
            parsed.len = end + 2;
        }
        Ok(Parsed { columns: vec![Values::String(StringArray::from(values))], ..parsed })
    }
}

/// Adds each row's number in its task, and rejects the row with the given number.
#[derive(Clone, Copy)]
struct Number {
    last: i64,
    rejected: i64,
}

impl FilterPlugin for Number {
    fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        let (schema, start) = (input.iter().cloned().chain([Column::new("n", Type::Long)]), *self);
        Ok((schema.collect(), Filter::Ordered(Box::new(move || Box::new(start)))))
    }
}

impl OrderedFilter for Number {
    fn apply(&mut self, page: Page, rejects: &mut Rejects) -> Result<Page> {
        let numbers = self.last + 1..=self.last + page.rows() as i64;
        self.last = *numbers.end();
        let mut faults = Faults::default();
        if let Some(row) = numbers.clone().position(|number| number == self.rejected) {
            faults.add(row, None, BadValue::new("", "it is unlucky"));
        }
        let columns =
            vec![page.columns()[0].clone(), Values::Long(Int64Array::from_iter_values(numbers))];
        Ok(rejects.remove(page.with_columns(columns), faults))
    }
}

#[derive(Clone, Default)]
struct Collect(Arc<Mutex<Vec<Vec<Value>>>>);

impl RowOutput for Collect {
    fn start(&self, _: &Session, _: &Schema) -> Result<Box<dyn RowWriter>> {
        let rows = self.0.clone();
        Ok(Box::new(move |row: &[Value]| {
            rows.lock().unwrap().push(row.to_vec());
            Ok(())
        }))
    }
}

#[derive(Default)]
struct Trial {
    files: Vec<Vec<String>>,
    piped: bool,
    chunk_bytes: u64,
    filter: Option<Number>,
    max_rejects: Option<MaxRejects>,
}

impl Trial {
    /// Files of random records, some of many lines and some longer than a chunk.
    fn random(seed: u64) -> Self {
        let mut dice = fastrand::Rng::with_seed(seed);
        let mut file = |records| {
            let mut record = |n| {
                let lines = if dice.u8(..) == 0 { 3000 } else { dice.usize(..3) };
                format!("good {n}{}", "\r\nmore".repeat(lines))
            };
            (0..records).map(&mut record).collect()
        };
        let files = vec![file(3), file(2000), file(0), file(700), file(5)];
        Self { files, piped: dice.bool(), chunk_bytes: dice.u64(1..30_000), ..Self::default() }
    }

    fn file(&self, position: usize) -> Arc<Memory> {
        let records = self.files[position].iter().flat_map(|record| [record, ";\n"]);
        Arc::new(Memory(["header\n"].into_iter().chain(records).collect::<String>().into()))
    }

    /// The line of a record, counted without the code under test.
    fn line(&self, file: usize, record: usize) -> usize {
        2 + self.files[file][..record].iter().map(|record| record.lines().count()).sum::<usize>()
    }

    fn run(&self) -> Result<(CommitReport, Vec<Vec<Value>>)> {
        let (session, rows) = (&Session::default(), Collect::default());
        let folder = Folder((0..self.files.len()).map(|position| self.file(position)).collect());
        let decoders = self.piped.then(|| Arc::new(Pipe) as _).into_iter().collect();
        let source = FileSource::new(Arc::new(folder), decoders, Arc::new(Statements));
        let memory = &Data::default();
        let request = InputRequest {
            memory,
            remember: true,
            one_task: true,
            order_matters: false,
            target_file: None,
            json_as_written: false,
        };
        let plan = source.plan(session, &request)?;
        let filters: Vec<_> = self.filter.iter().map(|&filter| Arc::new(filter) as _).collect();
        let route = Route::open(session, (&plan.schema, false), &filters, self.max_rejects)?;
        let report = Work {
            origin: None,
            session,
            tasks: &plan.tasks,
            pending: vec![0],
            input: &*source.open(session, &plan)?,
            route: &route,
            output: &*rows.open(session, &route.schema, memory)?,
            needs: rows.needs(),
            outputs_per_task: 1,
            chunk_bytes: self.chunk_bytes,
            ledger: &Ledger::new(self.max_rejects, None, &[]),
            pool: &Pool::new(None)?,
            progress: &Progress::default(),
            wrote: false.into(),
            on_finished: &drop,
        }
        .run(0, &Cancel::default())?;
        Ok((report, rows.0.lock().unwrap().clone()))
    }
}

#[test]
fn every_record_arrives_once_and_in_order_wherever_the_cuts_fall() {
    for seed in 0..20 {
        let mut trial = Trial::random(seed);
        trial.filter = (seed % 2 == 0).then_some(Number { last: 0, rejected: 0 });
        let (report, rows) = trial.run().unwrap();
        let expected = trial.files.concat().into_iter().zip(1..).map(|(record, number)| {
            [Value::Text(record)]
                .into_iter()
                .chain(trial.filter.map(|_| Value::Long(number)))
                .collect()
        });
        assert!(rows == expected.collect::<Vec<Vec<_>>>(), "seed {seed}");
        assert_eq!(report.rows, Rows { read: 2708, loaded: 2708, filtered: 0, rejected: 0 });
    }
}

#[test]
fn the_checksums_put_together_from_chunks_are_those_of_the_files() {
    for seed in 0..6 {
        let trial = Trial::random(seed);
        let checksums: Vec<u32> = trial.run().unwrap().0.input.data.read().unwrap();
        for (position, found) in checksums.into_iter().enumerate() {
            let file = trial.file(position);
            assert_eq!(found, crc32fast::hash(&file.0));
            assert_eq!(checksum("file", file), Ok(found));
        }
    }
}

#[test]
fn the_first_bad_record_is_named_by_its_line_whichever_stage_finds_it() {
    for seed in 0..20 {
        let mut trial = Trial::random(seed);
        trial.files[1][1500] = "bad".to_owned();
        trial.files[3][0] = "bad".to_owned();
        let expected = format!("1, line {}, column text: it is not good", trial.line(1, 1500));
        assert_eq!(trial.run().unwrap_err().message().lines().next(), Some(&*expected));

        trial.filter = Some(Number { last: 0, rejected: 3 + 1500 });
        let expected = format!("1, line {}: it is unlucky", trial.line(1, 1499));
        assert_eq!(trial.run().unwrap_err().message().lines().next(), Some(&*expected));
    }
}

#[test]
fn the_rejects_of_a_wrong_guess_do_not_count() {
    for seed in 0..10 {
        let mut trial = Trial { max_rejects: Some(MaxRejects(1)), ..Trial::random(seed) };
        trial.files[1][1000] = "bad".to_owned();
        let rows = trial.run().unwrap().0.rows;
        assert_eq!(rows, Rows { read: 2708, loaded: 2707, filtered: 0, rejected: 1 });
    }
}

#[test]
fn a_record_is_refused_just_past_the_limit() {
    for seed in 0..10 {
        let mut trial = Trial::random(seed);
        trial.files[1][900] = format!("good{}", "\nmore".repeat(9_999));
        assert_eq!(trial.run().unwrap().0.rows.loaded, 2708);

        trial.files[1][900].push_str("\nmore");
        let start =
            format!("1, line {}: the record is longer than 50000 bytes", trial.line(1, 900));
        assert!(trial.run().unwrap_err().message().starts_with(&start));
    }
}
