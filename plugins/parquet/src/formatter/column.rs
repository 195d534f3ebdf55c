//! One column of a row group: values wait, then become a compressed page.

use bulk_core::{
    Error, Result,
    arrow_array::BinaryArray,
    arrow_buffer::{BooleanBufferBuilder, NullBuffer},
    page::Values,
};
use parquet::{
    basic::{Encoding, Type as Physical},
    column::page::{CompressedPage, Page, PageWriter},
    file::{
        metadata::ColumnChunkMetaData,
        writer::{SerializedPageWriter, TrackedWrite},
    },
    schema::types::ColumnDescPtr,
};

use super::{
    Compression, ParquetFormatter, TimestampUnit, bounds::Bounds, compression::Compressor,
    dictionary::Dictionary, packing, strings, unwritable,
};

/// The most entries in a dictionary. A larger one leaves the cache, and costs more than it saves.
const ENTRIES: usize = 1 << 13;
/// The same where differences can be stored: they are quicker to find than keys, and only a short
/// key is much smaller.
const DELTA_ENTRIES: usize = 1 << 9;

/// The space that a row group's columns take turns to use.
pub(super) struct Scratch {
    page: Vec<u8>,
    keys: Vec<u32>,
    compressor: Compressor,
}

impl Scratch {
    pub(super) fn new(compression: Compression) -> Self {
        Self { page: Vec::new(), keys: Vec::new(), compressor: Compressor::new(compression) }
    }
}

/// The rows of the next page. Only the list for the column's physical type is used, and but for
/// `strings` it leaves out the nulls.
struct Waiting {
    /// A bit for each row, clear if it is null.
    filled: BooleanBufferBuilder,
    nulls: usize,
    booleans: BooleanBufferBuilder,
    /// Integers of either width, the bits of doubles, or scratch for the lengths of strings.
    numbers: Vec<i64>,
    wide_decimals: Vec<i128>,
    strings: Vec<BinaryArray>,
}

impl Waiting {
    fn clear(&mut self) {
        self.filled.truncate(0);
        self.nulls = 0;
        self.booleans.truncate(0);
        self.numbers.clear();
        self.wide_decimals.clear();
        self.strings.clear();
    }
}

pub(super) struct ColumnChunk {
    column: ColumnDescPtr,
    physical: Physical,
    options: ParquetFormatter,
    waiting: Waiting,
    dictionary: Dictionary,
    bounds: Bounds,
    nulls: usize,
    pages: Vec<CompressedPage>,
}

impl ColumnChunk {
    /// A column whose dictionary may have up to `entries` entries.
    pub(super) fn new(column: ColumnDescPtr, options: ParquetFormatter, entries: usize) -> Self {
        let physical = column.physical_type();
        let has_deltas =
            options.delta_encoding && matches!(physical, Physical::INT32 | Physical::INT64);
        Self {
            column,
            physical,
            options,
            waiting: Waiting {
                filled: BooleanBufferBuilder::new(0),
                nulls: 0,
                booleans: BooleanBufferBuilder::new(0),
                numbers: Vec::new(),
                wide_decimals: Vec::new(),
                strings: Vec::new(),
            },
            dictionary: Dictionary::new(entries.min(if has_deltas {
                DELTA_ENTRIES
            } else {
                ENTRIES
            })),
            bounds: Bounds::default(),
            nulls: 0,
            pages: Vec::new(),
        }
    }

    /// Adds rows to the next page, and says about how many bytes they take.
    pub(super) fn push(&mut self, values: &Values) -> usize {
        self.waiting.nulls += values.array().null_count();
        let Waiting { filled, booleans, numbers, wide_decimals, strings, .. } = &mut self.waiting;
        let rows = values.array().len();
        let nulls = values.array().nulls().filter(|nulls| nulls.null_count() > 0);
        match nulls {
            Some(nulls) => filled.append_buffer(nulls.inner()),
            None => filled.append_n(rows, true),
        }
        let mut keep = |array: BinaryArray| {
            let bytes = size_of::<BinaryArray>() + strings::plain_len(&array);
            strings.push(array);
            bytes
        };
        match values {
            Values::String(array) | Values::Json(array) => return keep(array.clone().into()),
            Values::Binary(array) => return keep(array.clone()),
            Values::Boolean(array) if nulls.is_none() => booleans.append_buffer(array.values()),
            Values::Boolean(array) => array.iter().flatten().for_each(|bit| booleans.append(bit)),
            Values::Long(array) => gather(numbers, array.values(), nulls, |long| long),
            Values::Double(array) => gather(numbers, array.values(), nulls, |x| x.to_bits() as i64),
            Values::Date(array) => gather(numbers, array.values(), nulls, i64::from),
            Values::Timestamp(values) => match self.options.timestamp_unit {
                TimestampUnit::Micros => gather(numbers, values.micros().values(), nulls, |n| n),
                unit => numbers.extend(values.iter().flatten().map(|value| unit.count(value))),
            },
            Values::Decimal(values) if self.physical == Physical::FIXED_LEN_BYTE_ARRAY => {
                gather(wide_decimals, values.units().values(), nulls, |units| units);
            }
            Values::Decimal(values) => {
                gather(numbers, values.units().values(), nulls, |units| units as i64);
            }
        }
        rows * size_of::<i64>()
    }

    /// Makes a page of the waiting rows. It is the group's last if `last`.
    pub(super) fn end_page(&mut self, scratch: &mut Scratch, last: bool) -> Result<()> {
        let Scratch { page, keys, compressor } = scratch;
        page.clear();
        packing::levels(&self.waiting.filled, self.waiting.nulls, page);
        let encoding = self.encode(keys, last, page);
        let data = Page::DataPage {
            buf: compressor.compress(page).map_err(uncompressible)?,
            num_values: self.waiting.filled.len() as u32,
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        self.pages.push(CompressedPage::new(data, page.len()));
        self.nulls += self.waiting.nulls;
        self.waiting.clear();
        Ok(())
    }

    /// Appends the waiting values to `page`, in the encoding that suits them.
    fn encode(&mut self, keys: &mut Vec<u32>, last: bool, page: &mut Vec<u8>) -> Encoding {
        let Self { waiting, dictionary, bounds, .. } = self;
        let Waiting { filled, nulls, booleans, numbers, wide_decimals, strings } = waiting;
        let takes_deltas = self.options.delta_encoding && filled.len() - *nulls > 1;
        let keyed = match self.physical {
            Physical::BOOLEAN => {
                bounds.add_booleans(booleans);
                page.extend_from_slice(booleans.as_slice());
                return Encoding::PLAIN;
            }
            Physical::FIXED_LEN_BYTE_ARRAY => {
                bounds.add_integers(wide_decimals.iter().copied());
                packing::plain(wide_decimals, i128::to_be_bytes, page);
                return Encoding::PLAIN;
            }
            Physical::BYTE_ARRAY => dictionary.key_strings(strings, bounds, keys, last),
            Physical::DOUBLE => {
                bounds.add_doubles(numbers);
                dictionary.key_numbers(numbers, 8, keys, last)
            }
            physical => {
                bounds.add_integers(numbers.iter().copied());
                let width = if physical == Physical::INT32 { 4 } else { 8 };
                dictionary.key_numbers(numbers, width, keys, last)
            }
        };
        match self.physical {
            _ if keyed => {
                packing::keys(keys, dictionary.len(), page);
                return Encoding::RLE_DICTIONARY;
            }
            Physical::INT32 | Physical::INT64 if takes_deltas => {
                packing::deltas(numbers, page);
                return Encoding::DELTA_BINARY_PACKED;
            }
            Physical::BYTE_ARRAY if takes_deltas => {
                strings::delta_length(strings, bounds, numbers, page);
                return Encoding::DELTA_LENGTH_BYTE_ARRAY;
            }
            Physical::BYTE_ARRAY => strings.iter().for_each(|it| strings::plain(it, bounds, page)),
            Physical::INT32 => packing::plain(numbers, |n| (n as i32).to_le_bytes(), page),
            _ => packing::plain(numbers, i64::to_le_bytes, page),
        }
        Encoding::PLAIN
    }

    /// Writes the dictionary and the pages to `sink`.
    pub(super) fn finish(
        self,
        scratch: &mut Scratch,
        sink: &mut TrackedWrite<Vec<u8>>,
    ) -> Result<ColumnChunkMetaData> {
        let start = sink.bytes_written() as i64;
        let mut encodings = vec![Encoding::RLE];
        let mut uncompressed = 0;
        let mut write = |page: CompressedPage| {
            encodings.push(page.encoding());
            let written = SerializedPageWriter::new(sink).write_page(page).map_err(unwritable)?;
            uncompressed += written.uncompressed_size as i64;
            Ok::<_, Error>(written.bytes_written as i64)
        };
        let mut data_start = start;
        if let Some(entries) = self.dictionary.entries() {
            let page = Page::DictionaryPage {
                buf: scratch.compressor.compress(entries).map_err(uncompressible)?,
                num_values: self.dictionary.len() as u32,
                encoding: Encoding::PLAIN,
                is_sorted: false,
            };
            data_start += write(CompressedPage::new(page, entries.len()))?;
        }
        let rows = self.pages.iter().map(|page| i64::from(page.num_values())).sum();
        self.pages.into_iter().try_for_each(|page| write(page).map(drop))?;
        let statistics = self.bounds.statistics(&self.column, self.nulls);
        ColumnChunkMetaData::builder(self.column)
            .set_compression_codec(self.options.compression.into())
            .set_encodings(encodings)
            .set_num_values(rows)
            .set_dictionary_page_offset((data_start > start).then_some(start))
            .set_data_page_offset(data_start)
            .set_total_compressed_size(sink.bytes_written() as i64 - start)
            .set_total_uncompressed_size(uncompressed)
            .set_statistics(statistics)
            .build()
            .map_err(unwritable)
    }
}

/// Appends the `values` that are not null.
fn gather<T: Copy, U>(
    into: &mut Vec<U>,
    values: &[T],
    nulls: Option<&NullBuffer>,
    convert: impl Fn(T) -> U,
) {
    match nulls {
        Some(nulls) => into.extend(nulls.valid_indices().map(|row| convert(values[row]))),
        None => into.extend(values.iter().map(|&value| convert(value))),
    }
}

fn uncompressible(why: std::io::Error) -> Error {
    Error::bug(format_args!("cannot compress a Parquet page: {why}"))
}
