//! Parquet's encodings of numbers.

use std::iter::zip;

use bulk_core::arrow_buffer::BooleanBufferBuilder;

/// Appends the definition levels of a data page: which of its rows are `filled`.
pub(super) fn levels(filled: &BooleanBufferBuilder, nulls: usize, page: &mut Vec<u8>) {
    let start = page.len();
    page.extend([0; 4]);
    if nulls == 0 || nulls == filled.len() {
        varint(2 * filled.len() as u64, page);
        page.push(u8::from(nulls == 0));
    } else {
        varint(2 * filled.as_slice().len() as u64 + 1, page);
        page.extend_from_slice(filled.as_slice());
    }
    let len = (page.len() - start - 4) as u32;
    page[start..start + 4].copy_from_slice(&len.to_le_bytes());
}

/// Appends the `bytes` of each number, as `PLAIN`.
pub(super) fn plain<T: Copy, const N: usize>(
    numbers: &[T],
    bytes: impl Fn(T) -> [u8; N],
    page: &mut Vec<u8>,
) {
    let start = page.len();
    page.resize(start + N * numbers.len(), 0);
    for (room, &number) in page[start..].as_chunks_mut().0.iter_mut().zip(numbers) {
        *room = bytes(number);
    }
}

/// Appends keys into a dictionary of `entries`, as `RLE_DICTIONARY`.
pub(super) fn keys(keys: &[u32], entries: usize, page: &mut Vec<u8>) {
    /// Runs are looked for in whole blocks, which is quick. Compression finds the shorter ones.
    const BLOCK: usize = 64;
    let width = bits(entries as u64 - 1).max(1);
    page.push(width as u8);
    let constant = |block: &[u32]| block.iter().all(|&key| key == block[0]).then_some(block[0]);
    let mut rest = keys;
    while !rest.is_empty() {
        let repeated = constant(&rest[..rest.len().min(BLOCK)]);
        let alike = rest.chunks(BLOCK).take_while(|block| constant(block) == repeated);
        let (run, after) = rest.split_at(alike.map(<[u32]>::len).sum());
        if let Some(key) = repeated {
            varint(2 * run.len() as u64, page);
            page.extend_from_slice(&key.to_le_bytes()[..width.div_ceil(8)]);
        } else {
            varint(2 * run.len().div_ceil(8) as u64 + 1, page);
            pack(run, width, run.len().next_multiple_of(8), page);
        }
        rest = after;
    }
}

/// Appends at least one number, as `DELTA_BINARY_PACKED`. Differences are taken in 64 bits, so the
/// numbers of a 32-bit column must be within 2³⁰ of zero, as dates and nine digits are.
pub(super) fn deltas(numbers: &[i64], page: &mut Vec<u8>) {
    const BLOCK: usize = 256;
    const PARTS: usize = 4;
    const PART: usize = BLOCK / PARTS;
    for header in [BLOCK as u64, PARTS as u64, numbers.len() as u64, zigzag(numbers[0])] {
        varint(header, page);
    }
    let mut deltas = [0u64; BLOCK];
    for (before, block) in numbers.chunks(BLOCK).zip(numbers[1..].chunks(BLOCK)) {
        let deltas = &mut deltas[..block.len()];
        let mut least = i64::MAX;
        for (delta, (before, number)) in deltas.iter_mut().zip(zip(before, block)) {
            *delta = number.wrapping_sub(*before).cast_unsigned();
            least = least.min(delta.cast_signed());
        }
        varint(zigzag(least), page);
        let widths = page.len();
        page.extend([0; PARTS]);
        for (at, excess) in deltas.chunks_mut(PART).enumerate() {
            excess.iter_mut().for_each(|delta| *delta = delta.wrapping_sub_signed(least));
            let width = bits(excess.iter().fold(0, |all, one| all | one));
            let width = if width > MAX_WIDTH { 64 } else { width };
            page[widths + at] = width as u8;
            pack(excess, width, PART, page);
        }
    }
}

/// The most bits that fit in a word after part of a byte.
const MAX_WIDTH: usize = 56;

/// Appends `values` of `width` bits each, and zeros up to `count` of them, a multiple of eight.
/// The width is at most [`MAX_WIDTH`], or 64.
#[inline]
fn pack<T: Copy + Into<u64>>(values: &[T], width: usize, count: usize, page: &mut Vec<u8>) {
    let (start, len) = (page.len(), count / 8 * width);
    page.resize(start + len + 8, 0);
    let room = &mut page[start..];
    match width {
        0 => {}
        1..=7 => pack_by::<8, T>(values, width, room),
        8..=14 => pack_by::<4, T>(values, width, room),
        15..=28 => pack_by::<2, T>(values, width, room),
        29..=MAX_WIDTH => pack_by::<1, T>(values, width, room),
        _ => zip(room.as_chunks_mut().0, values).for_each(|(to, &n)| *to = n.into().to_le_bytes()),
    }
    page.truncate(start + len);
}

/// Packs `N` values to a store, which together have at most [`MAX_WIDTH`] bits.
#[inline(always)]
fn pack_by<const N: usize, T: Copy + Into<u64>>(values: &[T], width: usize, room: &mut [u8]) {
    let (mut at, mut word, mut used) = (0, 0, 0);
    let mut store = |group: &[T]| {
        word |= group.iter().rev().fold(0, |all, &value| all << width | value.into()) << used;
        room[at..at + 8].copy_from_slice(&word.to_le_bytes());
        used += N * width;
        at += used / 8;
        word >>= used & !7;
        used %= 8;
    };
    let (groups, rest) = values.as_chunks::<N>();
    groups.iter().for_each(|group| store(group));
    store(rest);
}

fn bits(number: u64) -> usize {
    (u64::BITS - number.leading_zeros()) as usize
}

pub(super) fn zigzag(number: i64) -> u64 {
    ((number << 1) ^ (number >> 63)) as u64
}

pub(super) fn varint(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}
