//! The binary form of `numeric`: a count, a weight, a sign and a scale, then digits in base 10,000.
//!
//! The weight is the power of 10,000 that the first digit stands for.

const BASE: u16 = 10_000;
const PLUS: u16 = 0;
const MINUS: u16 = 0x4000;
const NAN: u16 = 0xc000;

/// The value times ten to the power of `scale`, or else what it is instead.
pub(super) fn read(bytes: &[u8], scale: u8) -> Result<i128, &'static str> {
    const TOO_WIDE: &str = "a wider number";
    let (words, _) = bytes.as_chunks::<2>();
    let [_count, weight, sign, _scale, digits @ ..] = words else { return Err(TOO_WIDE) };
    let is_negative = match u16::from_be_bytes(*sign) {
        PLUS => false,
        MINUS => true,
        NAN => return Err("NaN"),
        _ => return Err("Infinity"),
    };
    // The power of ten, counted in units, at which the digit in hand ends.
    let mut power = 4 * (i32::from(i16::from_be_bytes(*weight)) + 1) + i32::from(scale);
    let mut units = 0_u128;
    for digit in digits {
        let digit = u16::from_be_bytes(*digit);
        power -= 4;
        let (base, digit) = match power {
            0.. => (BASE, digit),
            -3..0 if digit.is_multiple_of(10_u16.pow(power.unsigned_abs())) => {
                let cut = 10_u16.pow(power.unsigned_abs());
                (BASE / cut, digit / cut)
            }
            _ => return Err(TOO_WIDE),
        };
        units = units
            .checked_mul(base.into())
            .and_then(|it| it.checked_add(digit.into()))
            .ok_or(TOO_WIDE)?;
    }
    let shift = if digits.is_empty() { 0 } else { power.max(0).unsigned_abs() };
    let units = 10_u128.checked_pow(shift).and_then(|factor| units.checked_mul(factor));
    let units = units.and_then(|units| i128::try_from(units).ok()).ok_or(TOO_WIDE)?;
    Ok(if is_negative { -units } else { units })
}

/// Appends the number that is `units` divided by ten to the power of `scale`.
pub(super) fn write(units: i128, scale: u8, out: &mut Vec<u8>) {
    // The last digit is filled up with zeros, so that the point falls between two digits.
    let zeros = u32::from(scale).next_multiple_of(4) - u32::from(scale);
    let (mut rest, last) = divide(units.unsigned_abs(), BASE / 10_u16.pow(zeros));
    let (mut digits, mut count) = ([last * 10_u16.pow(zeros); 11], 1);
    while rest > 0 {
        (rest, digits[count]) = divide(rest, BASE);
        count += 1;
    }
    let weight = count as i16 - 1 - i16::from(scale.div_ceil(4));
    let head =
        [count as u16, weight.cast_unsigned(), if units < 0 { MINUS } else { PLUS }, scale.into()];
    for word in head.iter().chain(digits[..count].iter().rev()) {
        out.extend_from_slice(&word.to_be_bytes());
    }
}

/// The quotient and the remainder. Most numbers fit 64 bits, where dividing is many times faster.
#[inline(always)]
fn divide(number: u128, by: u16) -> (u128, u16) {
    match u64::try_from(number) {
        Ok(number) => ((number / u64::from(by)).into(), (number % u64::from(by)) as u16),
        Err(_) => (number / u128::from(by), (number % u128::from(by)) as u16),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn bytes(words: &[u16]) -> Vec<u8> {
        words.iter().flat_map(|word| word.to_be_bytes()).collect()
    }

    #[test]
    fn what_numeric_send_gives_is_read() {
        assert_eq!(read(&bytes(&[3, 1, 0x4000, 2, 1, 2345, 6700]), 2), Ok(-1_234_567));
        assert_eq!(read(&bytes(&[1, 2, 0, 1, 5]), 1), Ok(5_000_000_000));
        assert_eq!(read(&bytes(&[1, 0xfffe, 0, 9, 10]), 9), Ok(100));
        assert_eq!(read(&bytes(&[0, 0, 0, 38]), 38), Ok(0));
        assert_eq!(read(&bytes(&[0, 0, 0xc000, 0]), 2), Err("NaN"));
        assert!(read(&bytes(&[2, 0, 0, 3, 1, 50]), 2).is_err());
        assert!(read(&bytes(&[1, 10, 0, 0, 1]), 0).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_is_written_reads_back(units: i128, digits in 0..=38_u32, scale in 0..=38_u8) {
            let (units, mut out) = (units % 10_i128.pow(digits), Vec::new());
            write(units, scale, &mut out);
            prop_assert_eq!(read(&out, scale), Ok(units));
        }
    }
}
