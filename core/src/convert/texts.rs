//! A column of text, on its way from values to a file or from a file to values.

use arrow_array::{Array, BinaryArray, GenericByteArray, StringArray, types::ByteArrayType};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer};

use super::{BadValues, Reason, nulls::Nulls};
use crate::{
    BadValue, json,
    padded::{PADDING, Padded, PaddedBuf, push_prefix},
};

/// The most bytes that an Arrow array with 32-bit offsets holds.
const MAX_BYTES: usize = i32::MAX as usize;

/// A cell up to this long is copied as one block of this size.
const SHORT: usize = 32;

/// A column of cells that are bytes or null, lent as [`Padded`].
#[derive(Clone, Debug)]
pub struct Texts {
    data: PaddedBuf,
    /// Rising from zero to the length of `data`, one more than there are rows. A null is empty.
    offsets: Vec<usize>,
    nulls: Option<NullBuffer>,
}

impl Texts {
    /// A column whose rows are null as `nulls` says, and otherwise what `write` appends for them.
    #[inline(never)]
    pub(super) fn from_fn(
        rows: usize,
        nulls: Option<&NullBuffer>,
        usual_len: usize,
        mut write: impl FnMut(usize, &mut Vec<u8>),
    ) -> Self {
        let mut data = Vec::with_capacity(rows * usual_len + PADDING);
        let mut offsets = vec![0; rows + 1];
        // Visiting only the valid rows spares a branch that nothing could predict.
        let mut valid = nulls.map(|nulls| {
            nulls.inner().bit_chunks().iter().chain([nulls.inner().bit_chunks().remainder_bits()])
        });
        for (word, ends) in offsets[1..].chunks_mut(64).enumerate() {
            let all = u64::MAX >> (64 - ends.len());
            let (mut bits, mut end) =
                (valid.as_mut().and_then(Iterator::next).unwrap_or(all), data.len());
            let (has_nulls, mut last_end) = (bits != all, end);
            while bits != 0 {
                let bit = bits.trailing_zeros() as usize;
                bits &= bits - 1;
                write(64 * word + bit, &mut data);
                assert!(data.len() >= end, "a cell is only appended");
                end = data.len();
                ends[bit] = end;
            }
            if has_nulls {
                for end in ends {
                    last_end = last_end.max(*end);
                    *end = last_end;
                }
            }
        }
        Self { data: data.into(), offsets, nulls: nulls.cloned() }
    }

    /// How many rows there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The cell in `row`, unless it is null.
    #[inline]
    pub fn get(&self, row: usize) -> Option<Padded<'_>> {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)).then(|| self.cell(row))
    }

    /// Every cell, with `None` for null.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<Padded<'_>>> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// All the cells, back to back.
    pub fn bytes(&self) -> &[u8] {
        &self.data
    }

    /// The rows that are not null and hold exactly `text`.
    pub fn rows_equal_to<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
        // Counting has no branches, and nearly always shows that there is none.
        let lens = || self.offsets[1..].iter().zip(&self.offsets).map(|(end, start)| end - start);
        let as_long: u32 = lens().map(|len| u32::from(len as u32 == text.len() as u32)).sum();
        let nulls =
            self.nulls.as_ref().filter(|_| text.is_empty()).map_or(0, NullBuffer::null_count);
        let rows = if as_long as usize > nulls { self.len() } else { 0 };
        let is_equal = move |&row: &usize| self.get(row).is_some_and(|cell| *cell == *text);
        (0..rows).filter(is_equal)
    }

    /// The rows in which `find`, a search that returns an offset, finds something. It searches
    /// [`bytes`](Self::bytes), not each cell, so a column with no match costs one call.
    pub fn rows_with(&self, find: impl Fn(&[u8]) -> Option<usize>) -> Vec<usize> {
        let (mut rows, mut row) = (Vec::new(), 0);
        while row < self.len()
            && let Some(found) = find(&self.data[self.offsets[row]..])
        {
            let at = self.offsets[row] + found;
            row += self.offsets[row + 1..].iter().take_while(|&&end| end <= at).count();
            rows.push(row);
            row += 1;
        }
        rows
    }

    /// Replaces the cells in `rows`, which must rise, with what `write` appends for each. Nulls
    /// stay null.
    #[must_use]
    pub fn patch(mut self, rows: &[usize], mut write: impl FnMut(&[u8], &mut Vec<u8>)) -> Self {
        if rows.is_empty() {
            return self;
        }
        let mut data = Vec::with_capacity(self.data.len() + 8 * rows.len() + PADDING);
        let mut offsets = Vec::with_capacity(self.offsets.len());
        let mut next = 0;
        for row in rows.iter().copied().chain([self.len()]) {
            let (kept, start) = (&self.offsets[next..=row], data.len());
            offsets.extend(kept.iter().map(|offset| offset - kept[0] + start));
            data.extend_from_slice(&self.data[kept[0]..self.offsets[row]]);
            if row < self.len()
                && let Some(cell) = self.get(row)
            {
                let start = data.len();
                write(&cell, &mut data);
                assert!(data.len() >= start, "a cell is only appended");
            }
            next = row + 1;
        }
        (self.data, self.offsets) = (data.into(), offsets);
        self
    }

    /// Escapes each cell as the content of a JSON string.
    #[must_use]
    pub fn escape_json(self) -> Self {
        let rows = self.rows_with(|text| json::find_special(text, 0));
        self.patch(&rows, json::escape)
    }

    /// Puts `quote` before and after every cell that is not null.
    #[must_use]
    pub fn quote(self, quote: u8) -> Self {
        let usual_len = self.data.len() / self.len().max(1) + 3;
        Self::from_fn(self.len(), self.nulls.as_ref(), usual_len, |row, out| {
            push_prefix(&[quote], 1, out);
            push_padded(self.cell(row), out);
            push_prefix(&[quote], 1, out);
        })
    }

    /// Gives every null cell the text `null`, so that none is left.
    #[must_use]
    pub fn fill_nulls(mut self, null: &[u8]) -> Self {
        let Some(nulls) = self.nulls.take().filter(|_| !null.is_empty()) else { return self };
        let usual_len = (self.data.len() + nulls.null_count() * null.len()) / self.len().max(1) + 1;
        let null = PaddedBuf::from(null);
        Self::from_fn(self.len(), None, usual_len, |row, out| {
            let cell =
                std::hint::select_unpredictable(nulls.is_valid(row), self.cell(row), null.padded());
            push_padded(cell, out);
        })
    }

    /// The cells as a string column. One that is not UTF-8 becomes a null and a fault.
    pub fn into_strings(self, faults: &mut BadValues) -> StringArray {
        self.into_strings_with(faults, |_| super::reader::NOT_UTF8.into())
    }

    /// Like `into_strings`, where `not_utf8` gives the reason.
    #[allow(unsafe_code)]
    pub(super) fn into_strings_with(
        mut self,
        faults: &mut BadValues,
        not_utf8: impl Fn(&[u8]) -> Reason,
    ) -> StringArray {
        if !self.is_utf8() || self.data.len() > MAX_BYTES {
            self = self.sift(faults, |cell| {
                simdutf8::basic::from_utf8(cell).is_err().then(|| not_utf8(cell))
            });
        }
        let (offsets, data, nulls) = self.into_parts();
        // SAFETY: every cell is UTF-8, by `is_utf8` or else by `sift`; the offsets end at the length
        // of `data`; and `nulls` has a bit for each row.
        unsafe { StringArray::new_unchecked(offsets, data, nulls) }
    }

    /// The cells as a binary column.
    pub fn into_binary(mut self, faults: &mut BadValues) -> BinaryArray {
        if self.data.len() > MAX_BYTES {
            self = self.sift(faults, |_| None);
        }
        let (offsets, data, nulls) = self.into_parts();
        BinaryArray::new(offsets, data, nulls)
    }

    /// The content with its padding, and where each cell starts and ends in it.
    pub(super) fn parts(&self) -> (Padded<'_>, &[usize]) {
        (self.data.padded(), &self.offsets)
    }

    #[inline(always)]
    fn cell(&self, row: usize) -> Padded<'_> {
        self.data.padded().slice(self.offsets[row]..self.offsets[row + 1])
    }

    /// Whether each cell is UTF-8: the whole is, and no cell starts inside a character.
    fn is_utf8(&self) -> bool {
        let data = self.data.padded();
        let inside = |&offset: &usize| data.get(offset).is_some_and(|byte| byte & 0xc0 == 0x80);
        data.is_ascii()
            || simdutf8::basic::from_utf8(&data).is_ok() && !self.offsets.iter().any(inside)
    }

    /// Makes faults of the cells that `refuse` has a reason for, and of those past [`MAX_BYTES`].
    fn sift(&self, faults: &mut BadValues, refuse: impl Fn(&[u8]) -> Option<Reason>) -> Self {
        let mut kept = TextsBuilder::new(self.len());
        for (row, cell) in self.iter().enumerate() {
            let Some(cell) = cell else {
                kept.push_null();
                continue;
            };
            let too_long = kept.data.len() + cell.len() > MAX_BYTES;
            match too_long
                .then(|| "takes its column past 2 GiB in one page".into())
                .or_else(|| refuse(&cell))
            {
                Some(reason) => {
                    faults.push((row, BadValue::new(cell.bytes(), reason)));
                    kept.push_null();
                }
                None => kept.push(cell),
            }
        }
        kept.finish()
    }

    fn into_parts(self) -> (OffsetBuffer<i32>, Buffer, Option<NullBuffer>) {
        let offsets: Vec<i32> = self.offsets.iter().map(|&offset| offset as i32).collect();
        (OffsetBuffer::new(offsets.into()), Buffer::from_vec(Vec::from(self.data)), self.nulls)
    }
}

impl<T: ByteArrayType<Offset = i32>> From<&GenericByteArray<T>> for Texts {
    fn from(array: &GenericByteArray<T>) -> Self {
        let (ends, data) = (array.value_offsets(), array.value_data());
        let cell = |row: usize| &data[ends[row] as usize..ends[row + 1] as usize];
        // Arrow lets a null keep some bytes.
        let nulls = array.nulls();
        if nulls.is_some_and(|nulls| {
            (!nulls.inner()).set_indices().any(|row| ends[row] != ends[row + 1])
        }) {
            return Self::from_fn(array.len(), nulls, 0, |row, out| {
                out.extend_from_slice(cell(row))
            });
        }
        let (start, end) = (ends[0] as usize, ends[array.len()] as usize);
        let mut copy = Vec::with_capacity(end - start + PADDING);
        copy.extend_from_slice(&data[start..end]);
        let offsets = ends.iter().map(|&end| end as usize - start).collect();
        Self { data: copy.into(), offsets, nulls: nulls.cloned() }
    }
}

impl<T: AsRef<[u8]>> FromIterator<Option<T>> for Texts {
    fn from_iter<I: IntoIterator<Item = Option<T>>>(cells: I) -> Self {
        let cells = cells.into_iter();
        let mut texts = TextsBuilder::new(cells.size_hint().0);
        for cell in cells {
            match cell {
                Some(cell) => texts.push_bytes(cell.as_ref()),
                None => texts.push_null(),
            }
        }
        texts.finish()
    }
}

#[inline(always)]
fn push_padded(cell: Padded<'_>, out: &mut Vec<u8>) {
    if cell.len() <= SHORT {
        push_prefix(cell.load::<SHORT>(0), cell.len(), out);
    } else {
        out.extend_from_slice(&cell);
    }
}

/// Builds [`Texts`] a cell at a time.
pub struct TextsBuilder {
    data: Vec<u8>,
    offsets: Vec<usize>,
    nulls: Nulls,
}

impl TextsBuilder {
    /// An empty column with room for about `rows` cells.
    #[inline]
    pub fn new(rows: usize) -> Self {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        Self { data: Vec::with_capacity(rows * SHORT + PADDING), offsets, nulls: Nulls::new(rows) }
    }

    /// Adds a cell.
    #[inline(always)]
    pub fn push(&mut self, cell: Padded<'_>) {
        push_padded(cell, &mut self.data);
        self.offsets.push(self.data.len());
    }

    /// Adds a cell that has no padding.
    #[inline]
    pub fn push_bytes(&mut self, cell: &[u8]) {
        self.push_with(|out| out.extend_from_slice(cell));
    }

    /// Adds a cell of what `write` appends.
    #[inline]
    pub fn push_with(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.data.len();
        write(&mut self.data);
        assert!(self.data.len() >= start, "a cell is only appended");
        self.offsets.push(self.data.len());
    }

    /// Like [`push_with`](Self::push_with), but adds a null if `write` fails.
    #[inline]
    pub fn try_push<E>(
        &mut self,
        write: impl FnOnce(&mut Vec<u8>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (start, row) = (self.data.len(), self.offsets.len() - 1);
        let mut result = Ok(());
        self.push_with(|out| result = write(out).inspect_err(|_| out.truncate(start)));
        result.inspect_err(|_| self.nulls.set(row))
    }

    /// Adds a null.
    #[inline]
    pub fn push_null(&mut self) {
        self.nulls.set(self.offsets.len() - 1);
        self.offsets.push(self.data.len());
    }

    /// The column.
    #[inline]
    pub fn finish(self) -> Texts {
        let nulls = self.nulls.finish(self.offsets.len() - 1);
        Texts { data: self.data.into(), offsets: self.offsets, nulls }
    }
}
