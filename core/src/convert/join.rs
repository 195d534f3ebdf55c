//! Turns columns of text into rows.
#![allow(unsafe_code)]

use std::ptr;

use super::Texts;
use crate::padded::{PADDING, PaddedBuf};

/// One column, as the copying loop needs it.
struct Source<'a> {
    before: PaddedBuf,
    data: *const u8,
    offsets: &'a [usize],
}

/// Appends `rows` rows. In each, every column gives its fixed text and then its cell (nothing for a
/// null), and `row_end` follows.
///
/// # Panics
///
/// If a column does not have `rows` rows.
pub fn join_rows(columns: &[(&[u8], &Texts)], row_end: &[u8], rows: usize, out: &mut Vec<u8>) {
    let times_rows = |text: &[u8]| text.len().saturating_mul(rows);
    let mut total = times_rows(row_end);
    let sources: Vec<_> = columns
        .iter()
        .map(|&(before, texts)| {
            assert_eq!(texts.len(), rows, "columns differ in length");
            total = total.saturating_add(times_rows(before)).saturating_add(texts.bytes().len());
            let (data, offsets) = texts.parts();
            Source { before: before.into(), data: data.as_padded_ptr(), offsets }
        })
        .collect();
    let row_end = PaddedBuf::from(row_end);
    out.reserve(total.saturating_add(PADDING));
    // SAFETY: the offsets of `Texts` rise from zero to the length of its data, one more than it has
    // rows, so each cell lies in padded memory and the copies add up to `total`. `out` has room
    // for that and for the last copy's excess, and every byte below its new length is written.
    unsafe {
        let mut to = out.as_mut_ptr().add(out.len());
        for row in 0..rows {
            for source in &sources {
                let start = *source.offsets.get_unchecked(row);
                let end = *source.offsets.get_unchecked(row + 1);
                to = copy::<16>(source.before.padded().as_padded_ptr(), source.before.len(), to);
                to = copy::<32>(source.data.add(start), end - start, to);
            }
            to = copy::<16>(row_end.padded().as_padded_ptr(), row_end.len(), to);
        }
        out.set_len(out.len() + total);
    }
}

/// Copies `len` bytes in whole blocks, and returns where they end.
///
/// # Safety
///
/// `len + BLOCK` bytes must be readable at `from` and writable at `to`, apart from each other.
#[inline(always)]
unsafe fn copy<const BLOCK: usize>(from: *const u8, len: usize, to: *mut u8) -> *mut u8 {
    const { assert!(BLOCK <= PADDING) };
    // SAFETY: every block starts at or below `len`.
    unsafe {
        ptr::copy_nonoverlapping(from, to, BLOCK);
        let mut done = BLOCK;
        while done < len {
            ptr::copy_nonoverlapping(from.add(done), to.add(done), BLOCK);
            done += BLOCK;
        }
        to.add(len)
    }
}
