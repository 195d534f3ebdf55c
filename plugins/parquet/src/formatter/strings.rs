//! Byte strings, read a word at a time from the buffer that holds them back to back.

use bulk_core::arrow_array::{Array, BinaryArray};

use super::{bounds::Bounds, packing};

/// One value, and what follows it in its buffer.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    onward: &'a [u8],
    len: usize,
}

impl<'a> Cell<'a> {
    #[inline]
    pub(super) fn len(self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn bytes(self) -> &'a [u8] {
        &self.onward[..self.len]
    }

    /// The first 16 bytes, padded with zeros, as a little-endian number.
    #[inline]
    pub(super) fn head(self) -> u128 {
        const MASKS: [u128; 17] = {
            let mut masks = [u128::MAX; 17];
            let mut len = 0;
            while len < 16 {
                masks[len] = (1 << (8 * len)) - 1;
                len += 1;
            }
            masks
        };
        let word = self.onward.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 16];
            padded[..self.onward.len()].copy_from_slice(self.onward);
            padded
        });
        u128::from_le_bytes(word) & MASKS[self.len.min(16)]
    }
}

/// Shows `visit` each value that is not null, while it returns true. Says whether it always did.
#[inline]
pub(super) fn all<'a>(array: &'a BinaryArray, mut visit: impl FnMut(Cell<'a>) -> bool) -> bool {
    let (data, offsets) = (array.value_data(), array.value_offsets());
    let mut filled = array.nulls().map(|nulls| nulls.valid_indices());
    let mut rows = 0..array.len();
    // One loop for both kinds of column, so that `visit` has one caller and is inlined.
    while let Some(row) = filled.as_mut().map_or_else(|| rows.next(), Iterator::next) {
        let (start, end) = (offsets[row] as usize, offsets[row + 1] as usize);
        if !visit(Cell { onward: &data[start..], len: end - start }) {
            return false;
        }
    }
    true
}

/// At least the bytes that [`plain`] appends.
pub(super) fn plain_len(array: &BinaryArray) -> usize {
    let offsets = array.value_offsets();
    (offsets[array.len()] - offsets[0]) as usize + 4 * array.len()
}

/// Appends each value after its length, and widens `bounds` to hold them.
pub(super) fn plain(array: &BinaryArray, bounds: &mut Bounds, page: &mut Vec<u8>) {
    /// A value up to this long is copied as a block of this size, which needs no call.
    const BLOCK: usize = 32;
    let mut at = page.len();
    page.resize(at + plain_len(array) + BLOCK, 0);
    let room = page.as_mut_slice();
    all(array, |cell| {
        bounds.add_string(cell);
        let (len, rest) = room[at..].split_at_mut(4);
        len.copy_from_slice(&(cell.len as u32).to_le_bytes());
        match cell.onward.first_chunk::<BLOCK>() {
            Some(block) if cell.len <= BLOCK => rest[..BLOCK].copy_from_slice(block),
            _ => rest[..cell.len].copy_from_slice(cell.bytes()),
        }
        at += 4 + cell.len;
        true
    });
    page.truncate(at);
}

/// Appends the lengths of at least one value and then their bytes, as `DELTA_LENGTH_BYTE_ARRAY`, and
/// widens `bounds` to hold them. `lengths` is scratch.
pub(super) fn delta_length(
    arrays: &[BinaryArray],
    bounds: &mut Bounds,
    lengths: &mut Vec<i64>,
    page: &mut Vec<u8>,
) {
    for array in arrays {
        all(array, |cell| {
            bounds.add_string(cell);
            lengths.push(cell.len as i64);
            true
        });
    }
    packing::deltas(lengths, page);
    let mut lengths = lengths.iter();
    for array in arrays {
        let offsets = array.value_offsets();
        let bytes = &array.value_data()[offsets[0] as usize..offsets[array.len()] as usize];
        // Arrow lets a null take up bytes, though it seldom does.
        if lengths.by_ref().take(array.len() - array.null_count()).sum::<i64>()
            == bytes.len() as i64
        {
            page.extend_from_slice(bytes);
        } else {
            array.iter().flatten().for_each(|value| page.extend_from_slice(value));
        }
    }
}
