//! What the formatter writes, as the `parquet` crate reads it.

use std::{cmp::Ordering, iter};

use bulk_core::{
    Column, DecimalType, ErrorKind, Schema, Type,
    arrow_array::{BinaryArray, Float64Array, Int64Array, StringArray},
    page::{Decimals, Page, Timestamp, Values},
    plugin::FormatterPlugin,
    reject::Rejects,
};
use bytes::Bytes;
use fastrand::Rng;
use parquet::{
    arrow::arrow_reader::ParquetRecordBatchReaderBuilder,
    basic::{ColumnOrder, Encoding},
    column::page::Page as ParquetPage,
    file::{
        metadata::{ParquetMetaData, ParquetMetaDataReader},
        reader::{FileReader, SerializedFileReader},
        statistics::Statistics,
    },
};
use proptest::{prelude::*, test_runner::RngSeed};

use super::{Compression, ParquetFormatter, TimestampUnit};

const DEFAULT: ParquetFormatter = ParquetFormatter {
    compression: Compression::Snappy,
    timestamp_unit: TimestampUnit::Micros,
    exact: true,
    delta_encoding: true,
};

/// A file with a row group for each of `groups`, whose columns come in pages of `page_rows`, and
/// the number of rows rejected.
fn write(options: ParquetFormatter, groups: &[Vec<Values>], page_rows: usize) -> (Bytes, usize) {
    let columns = groups[0].iter().enumerate();
    let schema: Schema = columns.map(|(at, it)| Column::new(format!("c{at}"), it.ty())).collect();
    let formatter = options.open(&schema).unwrap();
    let (mut framing, mut rejects) = (formatter.framing(), Rejects::default());
    let mut file = framing.head().unwrap();
    for group in groups.iter().filter(|group| !group[0].array().is_empty()) {
        let mut encoder = formatter.encoder(Vec::new());
        for rows in Vec::from_iter(0..group[0].array().len() as u32).chunks(page_rows) {
            let columns = group.iter().map(|values| values.take(rows)).collect();
            let page = Page::new("test".into(), 0..rows.len() as u64, &schema, columns);
            encoder.push(page, &mut rejects).unwrap();
        }
        let block = encoder.finish().unwrap();
        framing.add(block.bytes.len(), block.note).unwrap();
        file.extend(block.bytes);
    }
    file.extend(framing.tail().unwrap());
    (file.into(), rejects.count())
}

fn column_file(values: Values) -> Bytes {
    write(DEFAULT, &[vec![values]], 1000).0
}

fn metadata(file: &Bytes) -> ParquetMetaData {
    ParquetMetaDataReader::new().parse_and_finish(file).unwrap()
}

fn statistics(values: Values) -> Statistics {
    metadata(&column_file(values)).row_group(0).column(0).statistics().unwrap().clone()
}

/// The encodings of the data pages, without repeats.
fn encodings(values: Values) -> Vec<Encoding> {
    let file = SerializedFileReader::new(column_file(values)).unwrap();
    let pages = file.get_row_group(0).unwrap().get_column_page_reader(0).unwrap();
    let pages = pages.map(Result::unwrap).filter(ParquetPage::is_data_page);
    let mut encodings: Vec<_> = pages.map(|page| page.encoding()).collect();
    encodings.dedup();
    encodings
}

const fn decimal(precision: u8) -> Type {
    Type::Decimal(DecimalType { precision, scale: 1, padded: true })
}

/// A column with some share of nulls, runs, and a variety of values that changes partway.
fn random(ty: Type, rows: usize, rng: &mut Rng) -> Values {
    let null_share = [0, 0, 1, 50, 100][rng.usize(..5)];
    let varieties = [(); 2].map(|()| [1, 2, 300, 3000, u64::MAX][rng.usize(..5)]);
    let (turn, run, shift) = (rng.usize(..=rows), [1, 1, 200][rng.usize(..3)], rng.u32(..64));
    let mut seed = 0;
    let seeds = (0..rows).map(|row| {
        if row % run == 0 {
            seed = rng.u64(..varieties[usize::from(row > turn)]);
        }
        (rng.u8(..100) >= null_share).then(|| Rng::with_seed(seed))
    });
    fn each<T, A: FromIterator<Option<T>>>(
        seeds: impl Iterator<Item = Option<Rng>>,
        make: impl Fn(&mut Rng) -> T,
    ) -> A {
        seeds.map(|rng| rng.map(|mut rng| make(&mut rng))).collect()
    }
    let text = |rng: &mut Rng| -> String {
        let len = [3, 18, 40][rng.usize(..3)];
        (0..rng.usize(..len)).map(|_| ['a', 'a', 'b', '\0', '語'][rng.usize(..5)]).collect()
    };
    match ty {
        Type::Boolean => Values::Boolean(each(seeds, Rng::bool)),
        Type::Long => Values::Long(each(seeds, |rng| rng.i64(..) >> shift)),
        Type::Double => Values::Double(each(seeds, |rng| f64::from_bits(rng.u64(..)))),
        Type::String => Values::String(each(seeds, text)),
        Type::Json => Values::Json(each(seeds, |rng| rng.u32(..).to_string())),
        Type::Binary => Values::Binary(each(seeds, |rng| text(rng).into_bytes())),
        Type::Date => Values::Date(each(seeds, |rng| rng.i32(-719_162..=2_932_896))),
        Type::Timestamp => Values::Timestamp(each(seeds, |rng| {
            Timestamp::new(rng.i64(Timestamp::SECONDS), rng.u32(..1_000_000) * 1000).unwrap()
        })),
        Type::Decimal(ty) => {
            let max = 10_i128.pow(ty.precision.into()) - 1;
            let units: Vec<_> = each(seeds, |rng| [-max, max, rng.i128(-max..max)][rng.usize(..3)]);
            let nulls = units.iter().map(Option::is_some).collect();
            let units = units.into_iter().map(Option::unwrap_or_default).collect();
            Values::Decimal(Decimals::new(ty, units, None, Some(nulls)))
        }
    }
}

/// Checks the bounds and the null count against a plain scan.
fn check_statistics(values: &Values, statistics: &Statistics) {
    assert_eq!(statistics.null_count_opt(), Some(values.array().null_count() as u64));
    fn ends<T: Ord + Clone>(values: impl Iterator<Item = Option<T>>) -> [Option<T>; 2] {
        let values: Vec<T> = values.flatten().collect();
        [values.iter().min().cloned(), values.iter().max().cloned()]
    }
    let found = [statistics.min_bytes_opt(), statistics.max_bytes_opt()];
    let numbers = found.map(|bytes| {
        bytes.map(|bytes| match bytes.len() {
            4 => i32::from_le_bytes(bytes.try_into().unwrap()).into(),
            8 => i64::from_le_bytes(bytes.try_into().unwrap()).into(),
            16 => i128::from_be_bytes(bytes.try_into().unwrap()),
            _ => bytes.first().copied().unwrap_or_default().into(),
        })
    });
    let strings = |array: BinaryArray| {
        let exact = [statistics.min_is_exact(), statistics.max_is_exact()];
        let beyond = [Ordering::Less, Ordering::Greater];
        for (side, end) in ends(array.iter()).into_iter().enumerate() {
            let expected =
                if exact[side] || end.is_none() { Ordering::Equal } else { beyond[side] };
            assert_eq!(found[side].cmp(&end), expected);
        }
    };
    fn wide<T: Into<i128>>(values: impl Iterator<Item = Option<T>>) -> [Option<i128>; 2] {
        ends(values.map(|value| value.map(Into::into)))
    }
    match values {
        Values::Boolean(array) => assert_eq!(numbers, wide(array.iter())),
        Values::Long(array) => assert_eq!(numbers, wide(array.iter())),
        Values::Date(array) => assert_eq!(numbers, wide(array.iter())),
        Values::Timestamp(values) => assert_eq!(numbers, wide(values.micros().iter())),
        Values::Decimal(values) => assert_eq!(numbers, wide(values.units().iter())),
        Values::String(array) | Values::Json(array) => strings(array.clone().into()),
        Values::Binary(array) => strings(array.clone()),
        Values::Double(array) => {
            let has_nan = array.iter().flatten().any(f64::is_nan);
            let ends = [f64::min, f64::max].map(|pick| array.iter().flatten().reduce(pick));
            let found = numbers.map(|bits| bits.map(|bits| f64::from_bits(bits as u64)));
            assert_eq!(found, if has_nan { [None, None] } else { ends });
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_written_reads_back_with_its_statistics(
        seed: u64,
        delta_encoding: bool,
        compression in prop::sample::select(
            &[Compression::Snappy, Compression::Zstd, Compression::Gzip, Compression::None][..]
        ),
        types in prop::collection::vec(prop::sample::select(vec![
            Type::Boolean, Type::Long, Type::Double, Type::String, Type::Timestamp, Type::Json,
            Type::Date, Type::Binary, decimal(1), decimal(9), decimal(18), decimal(38),
        ]), 1..4),
        sizes in prop::collection::vec(
            prop_oneof![4 => 1..4_usize, 4 => 250..600_usize, 1 => 8000..20_000_usize], 1..4
        ),
        page_rows in 7..3000_usize,
    ) {
        let mut rng = Rng::with_seed(seed);
        let mut group = |rows| types.iter().map(|&ty| random(ty, rows, &mut rng)).collect();
        let groups: Vec<Vec<Values>> = sizes.iter().map(|&rows| group(rows)).collect();
        let options = ParquetFormatter { compression, delta_encoding, ..DEFAULT };
        let (file, _) = write(options, &groups, page_rows);
        prop_assert_eq!(&file, &write(options, &groups, page_rows).0);
        for (at, group) in groups.iter().enumerate() {
            let reader = ParquetRecordBatchReaderBuilder::try_new(file.clone()).unwrap();
            let chunks = reader.metadata().row_group(at).columns().to_vec();
            let reader = reader.with_row_groups(vec![at]).with_batch_size(usize::MAX);
            let batch = reader.build().unwrap().next().unwrap().unwrap();
            for (values, (read, chunk)) in iter::zip(group, iter::zip(batch.columns(), chunks)) {
                prop_assert!(values.array() == read.as_ref(), "{} differs", values.ty());
                check_statistics(values, chunk.statistics().unwrap());
            }
        }
    }
}

#[test]
fn a_footer_holds_any_number_of_row_groups_and_columns() {
    for (groups, columns) in [(1, 14), (14, 15), (15, 1), (130, 130)] {
        let group = vec![Values::Double(Float64Array::from(vec![1.5])); columns];
        let metadata = metadata(&write(DEFAULT, &vec![group; groups], 1).0);
        let file = metadata.file_metadata();
        assert_eq!((metadata.num_row_groups(), file.num_rows()), (groups, groups as i64));
        assert!(file.created_by().unwrap().starts_with("bulk version "));
        assert!(matches!(file.column_order(columns - 1), ColumnOrder::TYPE_DEFINED_ORDER(_)));
    }
}

#[test]
fn a_file_with_no_rows_has_its_schema() {
    let metadata = metadata(&column_file(Values::null(Type::Date, 0)));
    assert_eq!(metadata.num_row_groups(), 0);
    assert_eq!(metadata.file_metadata().schema_descr().column(0).name(), "c0");
}

#[test]
fn the_encoding_follows_the_values() {
    use Encoding::{DELTA_BINARY_PACKED, DELTA_LENGTH_BYTE_ARRAY, RLE_DICTIONARY};
    let longs = |make: fn(i64) -> i64| Values::Long((0..30_000).map(make).collect::<Int64Array>());
    let strings = |make: fn(u32) -> u32| {
        Values::String(StringArray::from_iter_values(
            (0..30_000).map(|n| format!("{:99}", make(n))),
        ))
    };
    assert_eq!(encodings(longs(|n| n)), [DELTA_BINARY_PACKED]);
    assert_eq!(encodings(longs(|n| n % 7 * 1000)), [RLE_DICTIONARY]);
    assert_eq!(encodings(strings(|n| n)), [DELTA_LENGTH_BYTE_ARRAY]);
    assert_eq!(encodings(strings(|n| n % 500)), [RLE_DICTIONARY]);
    assert_eq!(encodings(strings(|n| n.max(10_000))), [RLE_DICTIONARY, DELTA_LENGTH_BYTE_ARRAY]);
}

#[test]
fn a_zero_bounds_both_zeros_and_a_nan_leaves_no_bounds() {
    let bounds = |values: &[f64]| {
        let found = statistics(Values::Double(values.to_vec().into()));
        let Statistics::Double(found) = found else { panic!("{found:?}") };
        format!("{:?} {:?}", found.min_opt(), found.max_opt())
    };
    assert_eq!(bounds(&[0.0]), "Some(-0.0) Some(0.0)");
    assert_eq!(bounds(&[-0.0, f64::NEG_INFINITY]), "Some(-inf) Some(0.0)");
    assert_eq!(bounds(&[1.0, f64::NAN]), "None None");
    assert_eq!(bounds(&[-f64::NAN, 1.0]), "None None");
}

#[test]
fn long_strings_get_short_bounds_that_still_hold_them() {
    let text = |text: String| statistics(Values::String(vec![text].into()));
    let found = text("語".repeat(100));
    assert_eq!(found.min_bytes_opt(), Some("語".repeat(21).as_bytes()));
    assert_eq!(found.max_bytes_opt(), Some(("語".repeat(20) + "\u{8a9f}").as_bytes()));
    assert!(!found.min_is_exact() && !found.max_is_exact());
    let before_surrogates = text(format!("\u{d7ff}{}", char::MAX.to_string().repeat(20)));
    assert_eq!(before_surrogates.max_bytes_opt(), Some("\u{e000}".as_bytes()));
    let greatest = statistics(Values::Binary(vec![&[0xff; 70][..]].into()));
    assert_eq!(greatest.max_bytes_opt(), None);
}

#[test]
fn a_timestamp_that_the_unit_cannot_hold_is_rejected_or_cut() {
    let year_9999 = 253_402_300_799_000_000_000;
    let nanos = [-1, -1_000, -1_000_000, year_9999].map(Timestamp::from_nanos);
    let stored = |timestamp_unit, exact| {
        let values = Values::Timestamp(nanos.into_iter().chain([None]).collect());
        let options = ParquetFormatter { timestamp_unit, exact, ..DEFAULT };
        let (file, rejected) = write(options, &[vec![values]], 9);
        let batch = ParquetRecordBatchReaderBuilder::try_new(file).unwrap().build().unwrap().next();
        let data = batch.unwrap().unwrap().column(0).to_data();
        assert_eq!(data.len() + rejected, 5);
        data.buffer::<i64>(0)[..data.len() - 1].to_vec()
    };
    assert_eq!(stored(TimestampUnit::Nanos, false), [-1, -1_000, -1_000_000]);
    assert_eq!(stored(TimestampUnit::Micros, true), [-1, -1_000, 253_402_300_799_000_000]);
    assert_eq!(stored(TimestampUnit::Millis, true), [-1, 253_402_300_799_000]);
    assert_eq!(stored(TimestampUnit::Millis, false), [-1, -1, -1, 253_402_300_799_000]);
}

#[test]
fn repeated_column_names_are_refused() {
    let schema = ["a", "b", "a"].map(|name| Column::new(name, Type::Long)).into_iter().collect();
    let error = DEFAULT.open(&schema).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Config);
    assert!(error.message().starts_with("two columns are called \"a\""), "{error}");
}
