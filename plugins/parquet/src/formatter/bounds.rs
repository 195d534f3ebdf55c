//! The least and greatest value of a column, which let a query skip a row group.

use bulk_core::arrow_buffer::{BooleanBufferBuilder, bit_chunk_iterator::UnalignedBitChunk};
use parquet::{
    basic::Type as Physical,
    data_type::ByteArray,
    file::statistics::{Statistics, ValueStatistics},
    schema::types::ColumnDescriptor,
};

use super::strings::Cell;

/// The most bytes of a string that statistics keep.
const KEPT: usize = 64;

#[derive(Default)]
pub(super) struct Bounds {
    /// For every type but strings, as integers of the same order.
    numbers: Option<(i128, i128)>,
    /// One byte more than is kept, to tell that a string goes on.
    strings: Option<(Vec<u8>, Vec<u8>)>,
    /// The first bytes of `strings` as big-endian numbers, which settle most comparisons.
    heads: (u128, u128),
}

impl Bounds {
    pub(super) fn add_integers<T: Copy + Ord + Into<i128>>(
        &mut self,
        mut values: impl Iterator<Item = T>,
    ) {
        let Some(first) = values.next() else { return };
        let (min, max) = values.fold((first, first), |(min, max), n| (min.min(n), max.max(n)));
        let (min, max) = (min.into(), max.into());
        self.numbers =
            Some(self.numbers.map_or((min, max), |old| (old.0.min(min), old.1.max(max))));
    }

    pub(super) fn add_booleans(&mut self, bits: &BooleanBufferBuilder) {
        let set = UnalignedBitChunk::new(bits.as_slice(), 0, bits.len()).count_ones();
        let found = [(set < bits.len()).then_some(false), (set > 0).then_some(true)];
        self.add_integers(found.into_iter().flatten());
    }

    pub(super) fn add_doubles(&mut self, bits: &[i64]) {
        self.add_integers(bits.iter().map(|&bits| total_order(bits)));
    }

    #[inline]
    pub(super) fn add_string(&mut self, cell: Cell<'_>) {
        let head = cell.head().swap_bytes();
        if head <= self.heads.0 || head >= self.heads.1 {
            self.compare_string(head, cell.bytes());
        }
    }

    fn compare_string(&mut self, head: u128, string: &[u8]) {
        let string = &string[..string.len().min(KEPT + 1)];
        let (min, max) = self.strings.get_or_insert_with(|| {
            self.heads = (head, head);
            (string.to_vec(), string.to_vec())
        });
        if string < min.as_slice() {
            self.heads.0 = head;
            string.clone_into(min);
        } else if string > max.as_slice() {
            self.heads.1 = head;
            string.clone_into(max);
        }
    }

    pub(super) fn statistics(self, column: &ColumnDescriptor, nulls: usize) -> Statistics {
        fn of<T>(bounds: Option<(T, T)>, nulls: usize) -> ValueStatistics<T> {
            let (min, max) = bounds.unzip();
            ValueStatistics::new(min, max, None, Some(nulls as u64), false)
        }
        fn both<T>(bounds: Option<(i128, i128)>, convert: fn(i128) -> T) -> Option<(T, T)> {
            bounds.map(|(min, max)| (convert(min), convert(max)))
        }
        let numbers = self.numbers;
        match column.physical_type() {
            Physical::BOOLEAN => of(both(numbers, |n| n != 0), nulls).into(),
            Physical::INT32 => of(both(numbers, |n| n as i32), nulls).into(),
            Physical::DOUBLE => {
                let doubles = both(numbers, |n| f64::from_bits(total_order(n as i64) as u64));
                of(doubles.and_then(comparable), nulls).into()
            }
            Physical::FIXED_LEN_BYTE_ARRAY => {
                let bytes = both(numbers, |n| n.to_be_bytes().to_vec().into());
                Statistics::FixedLenByteArray(of(bytes, nulls))
            }
            Physical::BYTE_ARRAY => {
                let whole =
                    self.strings.as_ref().map(|it| (it.0.len() <= KEPT, it.1.len() <= KEPT));
                let is_text = column.logical_type_ref().is_some();
                let kept = self.strings.and_then(|(min, max)| shorten(min, max, is_text));
                let whole = whole.filter(|_| kept.is_some()).unwrap_or_default();
                of(kept, nulls).with_min_is_exact(whole.0).with_max_is_exact(whole.1).into()
            }
            _ => of(both(numbers, |n| n as i64), nulls).into(),
        }
    }
}

/// Maps the bits of doubles to integers of the same order, with NaNs at both ends, and back.
#[inline]
fn total_order(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

/// Bounds that every reader takes the same way. Readers disagree on where NaN sorts, so a column
/// with one has none. They may not tell the two zeros apart, so a zero stands for both.
fn comparable((min, max): (f64, f64)) -> Option<(f64, f64)> {
    let widened = (if min == 0.0 { -0.0 } else { min }, if max == 0.0 { 0.0 } else { max });
    (!min.is_nan() && !max.is_nan()).then_some(widened)
}

/// Bounds of about [`KEPT`] bytes at most, which are still UTF-8 if `is_text`.
fn shorten(mut min: Vec<u8>, mut max: Vec<u8>, is_text: bool) -> Option<(ByteArray, ByteArray)> {
    let text = |bytes: &[u8]| bytes[..KEPT].utf8_chunks().next().map(|it| it.valid().to_owned());
    if min.len() > KEPT {
        min = if is_text { text(&min)?.into_bytes() } else { min[..KEPT].to_vec() };
    }
    if max.len() > KEPT && is_text {
        let start = text(&max)?;
        let raised = |(at, last)| Some((at, (last..=char::MAX).nth(1)?));
        let (at, last) = start.char_indices().rev().find_map(raised)?;
        max = format!("{}{last}", &start[..at]).into_bytes();
    } else if max.len() > KEPT {
        let at = max[..KEPT].iter().rposition(|&byte| byte < u8::MAX)?;
        max.truncate(at + 1);
        max[at] += 1;
    }
    Some((min.into(), max.into()))
}
