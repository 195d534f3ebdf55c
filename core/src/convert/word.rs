//! Decimal digits, eight at a time in a little-endian word: the first digit is the lowest byte.

/// Each power of ten that a `u64` holds.
pub(super) const POWERS: [u64; 20] = {
    let mut powers = [1; 20];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// XOR with this turns ASCII digits into their values, and back.
pub(super) const ZEROS: u64 = 0x3030_3030_3030_3030;

/// The top bit of the first byte that is above 9. Later bytes may be marked too.
#[inline(always)]
pub(super) fn above_nine(values: u64) -> u64 {
    (values.wrapping_add(0x7676_7676_7676_7676) | values) & 0x8080_8080_8080_8080
}

/// How many ASCII digits `bytes` starts with.
#[inline(always)]
pub(crate) fn leading_digits(bytes: [u8; 8]) -> usize {
    above_nine(u64::from_le_bytes(bytes) ^ ZEROS).trailing_zeros() as usize / 8
}

/// The number that eight digit values spell.
#[inline(always)]
pub(crate) fn join_digits(values: u64) -> u64 {
    let pairs = values.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// The eight digit values of a number below 10^8.
#[inline(always)]
pub(crate) fn split_digits(number: u64) -> u64 {
    // Each step halves every lane at once, dividing by a multiplication and a shift.
    let high = (number * 109_951_163) >> 40;
    let fours = high | (number - high * 10_000) << 32;
    let high = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let pairs = high | (fours - high * 100) << 16;
    let high = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
    high | (pairs - high * 10) << 8
}
