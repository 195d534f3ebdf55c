//! How files are fetched and cut, and what damage does. The values of other writers' files are
//! checked against those writers, by the black-box tests.

use std::{
    io::{self, Cursor},
    ops::Range,
    sync::{Arc, Mutex},
};

use bulk_core::{
    Error, ErrorKind, Result,
    arrow_array::{
        ArrayRef, BooleanArray, Decimal128Array, Int64Array, ListArray, RecordBatch, StringArray,
        TimestampNanosecondArray, types::Int32Type,
    },
    config::from_yaml,
    page::Page,
    plugin::{Content, ParserPlugin, Reader, SourceFile},
};
use bytes::Bytes;
use parquet::{
    arrow::ArrowWriter,
    basic::Compression,
    file::properties::{
        EnabledStatistics, WriterProperties, WriterPropertiesBuilder, WriterVersion,
    },
};

use super::{ParquetParser, batches::Batches, chunks, columns::Projection, file::ParquetFile};

/// A file in memory, which records its reads, and whose first `lost` bytes cannot be fetched.
#[derive(Default)]
struct Memory {
    bytes: Bytes,
    lost: u64,
    reads: Mutex<Vec<Range<u64>>>,
}

impl SourceFile for Memory {
    fn size(&self) -> Option<u64> {
        Some(self.bytes.len() as u64)
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        if range.start < self.lost {
            return Err(Error::io("cannot fetch", io::ErrorKind::ConnectionReset.into()));
        }
        self.reads.lock().unwrap().push(range.clone());
        Ok(Box::new(Cursor::new(self.bytes.slice(range.start as usize..range.end as usize))))
    }
}

fn write(columns: Vec<(&str, ArrayRef)>, properties: WriterPropertiesBuilder) -> Memory {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    Memory { bytes: writer.into_inner().unwrap().into(), ..Memory::default() }
}

fn project(file: &Arc<Memory>, options: &str) -> Result<Projection> {
    let options: ParquetParser = from_yaml(options)?;
    let content = || Content::file("in.parquet", file.clone());
    let schema = options.schema(&mut [Ok(content())].into_iter())?;
    Projection::new(ParquetFile::open(content())?, &options, &schema)
}

fn read(projection: Projection) -> Result<Vec<Page>> {
    let (projection, mut pages) = (Arc::new(projection), Vec::new());
    for span in chunks::spans(&projection, 4 << 20)? {
        for batch in
            Batches::new(projection.clone(), &span, super::batches::windows(&projection, &span))?
        {
            let (before, batch) = batch?;
            pages.push(projection.page(&batch, before).0);
        }
    }
    Ok(pages)
}

fn longs(rows: i64) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(0..rows))
}

#[test]
fn only_the_columns_asked_for_are_fetched_and_neighbours_in_one_read() {
    let columns = ["a", "b", "c", "d"].map(|name| (name, longs(1000)));
    let file = Arc::new(write(columns.into(), WriterProperties::builder()));
    let projection = project(&file, "columns: [{name: c}, {name: b}]").unwrap();
    let [b, _, d] =
        [1, 2, 3].map(|at| projection.file.metadata.row_group(0).column(at).byte_range().0);
    file.reads.lock().unwrap().clear();
    assert_eq!(read(projection).unwrap()[0].rows(), 1000);
    assert_eq!(*file.reads.lock().unwrap(), std::slice::from_ref(&(b..d)));
}

#[test]
fn small_row_groups_share_a_chunk() {
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(10));
    let file = Arc::new(write(vec![("a", longs(1000))], properties));
    assert_eq!(chunks::cut(project(&file, "{}").unwrap(), 4 << 20).unwrap().count(), 1);
    assert_eq!(chunks::cut(project(&file, "{}").unwrap(), 1).unwrap().count(), 100);
}

#[test]
fn a_row_group_that_a_dictionary_makes_look_small_is_cut_up() {
    let long = "x".repeat(50_000);
    let strings = Arc::new(StringArray::from_iter_values([&long; 1000]));
    let properties = WriterProperties::builder().set_statistics_enabled(EnabledStatistics::None);
    let file = Arc::new(write(vec![("a", strings)], properties));
    assert!(file.bytes.len() < 60_000);
    let chunks = chunks::cut(project(&file, "{}").unwrap(), 4 << 20).unwrap();
    assert!((12..=15).contains(&chunks.map(Result::unwrap).count()));
}

#[test]
fn a_failed_read_is_not_taken_for_damage() {
    let file = Memory { lost: 100, ..write(vec![("a", longs(1000))], WriterProperties::builder()) };
    let error = read(project(&Arc::new(file), "{}").unwrap()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Temporary, "{error}");
}

#[test]
fn a_damaged_file_is_a_data_error_that_names_it() {
    let rows = || (0..50).map(|row| (row % 7 != 0).then_some(row));
    let lists = rows().map(|row| Some((0..row? % 4).map(Some)));
    let decimals = Decimal128Array::from_iter(rows().map(|row| row.map(i128::from)));
    let columns: Vec<(_, ArrayRef)> = vec![
        ("long", longs(50)),
        ("flag", Arc::new(BooleanArray::from_iter(rows().map(|row| Some(row? % 2 == 0))))),
        ("text", Arc::new(StringArray::from_iter(rows().map(|row| Some((row? % 9).to_string()))))),
        ("list", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists))),
        ("time", Arc::new(TimestampNanosecondArray::from_iter_values(0..50))),
        ("exact", Arc::new(decimals)),
    ];
    let old = WriterProperties::builder();
    let new = WriterProperties::builder().set_writer_version(WriterVersion::PARQUET_2_0);
    let packed = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let mut rng = fastrand::Rng::with_seed(1);
    for properties in [old, new.set_dictionary_enabled(false), packed] {
        let whole = write(columns.clone(), properties).bytes;
        for at in 0..whole.len() {
            let mut changed = whole.to_vec();
            changed[at] ^= rng.u8(1..);
            for (bytes, may_pass) in [(changed.into(), true), (whole.slice(..at), false)] {
                let file = Arc::new(Memory { bytes, ..Memory::default() });
                match project(&file, "{}").and_then(read) {
                    Ok(pages) => {
                        assert!(may_pass && pages.iter().map(Page::rows).sum::<usize>() == 50)
                    }
                    Err(error) => {
                        assert_eq!(error.kind(), ErrorKind::Data, "{error}");
                        assert!(error.message().starts_with("in.parquet: "), "{error}");
                    }
                }
            }
        }
    }
}
