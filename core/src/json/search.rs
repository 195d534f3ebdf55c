//! Finds the bytes that a JSON string cannot hold as they are, sixteen at a time.

const BLOCK: usize = 16;

/// The position of the first quote, backslash or control character at or after `from`.
#[inline(always)]
pub(crate) fn find_special(text: &[u8], from: usize) -> Option<usize> {
    let mut at = from;
    while let Some(block) = text.get(at..).and_then(<[u8]>::first_chunk) {
        if let Some(found) = first_special(block) {
            return Some(at + found);
        }
        at += BLOCK;
    }
    find_in_tail(text, at)
}

#[inline(never)]
fn find_in_tail(text: &[u8], at: usize) -> Option<usize> {
    text.get(at..)?.iter().copied().position(is_special).map(|found| at + found)
}

#[inline(always)]
fn is_special(byte: u8) -> bool {
    matches!(byte, b'"' | b'\\' | ..b' ')
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline(always)]
fn first_special(block: &[u8; BLOCK]) -> Option<usize> {
    use std::arch::x86_64::*;
    // SAFETY: every x86-64 processor has SSE2, and the unaligned load reads exactly `block`.
    let found = unsafe {
        let bytes = _mm_loadu_si128(block.as_ptr().cast());
        let quotes = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(b'"'.cast_signed()));
        let backslashes = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(b'\\'.cast_signed()));
        let controls = _mm_cmpeq_epi8(bytes, _mm_min_epu8(bytes, _mm_set1_epi8(0x1f)));
        _mm_movemask_epi8(_mm_or_si128(_mm_or_si128(quotes, backslashes), controls))
    };
    (found != 0).then(|| found.trailing_zeros() as usize)
}

#[cfg(not(target_arch = "x86_64"))]
use first_special_portable as first_special;

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn first_special_portable(block: &[u8; BLOCK]) -> Option<usize> {
    // The compiler turns this into vector compares.
    let found = u128::from_le_bytes(block.map(|byte| if is_special(byte) { 0xff } else { 0 }));
    (found != 0).then(|| found.trailing_zeros() as usize / 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_judged_alike_at_every_position() {
        for byte in 0..=u8::MAX {
            for at in 0..40 {
                let mut text = [0xe3; 40];
                text[at] = byte;
                let expected = (byte < 0x20 || byte == 0x22 || byte == 0x5c).then_some(at);
                assert_eq!(find_special(&text, 0), expected);
                assert_eq!(find_special(&text, at + 1), None);
                let block = text.first_chunk().unwrap();
                assert_eq!(first_special_portable(block), expected.filter(|&at| at < BLOCK));
            }
        }
    }
}
