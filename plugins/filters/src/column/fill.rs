//! Puts a default in the place of nulls.

use bulk_core::{
    arrow_array::{ArrowPrimitiveType, BooleanArray, PrimitiveArray},
    arrow_buffer::NullBuffer,
    convert::{BadValues, Texts},
    page::{Decimals, Timestamps, Values},
};

/// `values` with each null replaced by the one value in `default`, which has the same type.
pub fn nulls(values: Values, default: &Values, bad: &mut BadValues) -> Values {
    let Some(nulls) = values.array().nulls().filter(|_| default.array().is_valid(0)) else {
        return values;
    };
    match (&values, default) {
        (Values::Boolean(all), Values::Boolean(one)) => {
            let (bits, valid) = (all.values(), nulls.inner());
            let bits = if one.value(0) { bits | &!valid } else { bits & valid };
            Values::Boolean(BooleanArray::new(bits, None))
        }
        (Values::Long(all), Values::Long(one)) => Values::Long(numbers(all, one, nulls).into()),
        (Values::Double(all), Values::Double(one)) => {
            Values::Double(numbers(all, one, nulls).into())
        }
        (Values::Date(all), Values::Date(one)) => Values::Date(numbers(all, one, nulls).into()),
        (Values::Timestamp(all), Values::Timestamp(one)) => {
            let extra = all.extra_nanos().or(one.extra_nanos()).map(|_| {
                choose(nulls, |row| all.value(row).extra_nanos(), one.value(0).extra_nanos())
            });
            let micros = numbers(all.micros(), one.micros(), nulls);
            Values::Timestamp(Timestamps::new(micros, extra, None))
        }
        (Values::Decimal(all), Values::Decimal(one)) => {
            let scales = (!all.ty().padded)
                .then(|| choose(nulls, |row| all.written_scale(row), one.written_scale(0)));
            let units = numbers(all.units(), one.units(), nulls);
            Values::Decimal(Decimals::new(all.ty(), units, scales, None))
        }
        (Values::String(all), Values::String(one)) => {
            Values::String(Texts::from(all).fill_nulls(one.value(0).as_bytes()).into_strings(bad))
        }
        (Values::Json(all), Values::Json(one)) => {
            Values::Json(Texts::from(all).fill_nulls(one.value(0).as_bytes()).into_strings(bad))
        }
        (Values::Binary(all), Values::Binary(one)) => {
            Values::Binary(Texts::from(all).fill_nulls(one.value(0)).into_binary(bad))
        }
        _ => unreachable!("a default is read as its column's type"),
    }
}

fn numbers<T: ArrowPrimitiveType>(
    all: &PrimitiveArray<T>,
    one: &PrimitiveArray<T>,
    nulls: &NullBuffer,
) -> Vec<T::Native> {
    let values = &all.values()[..];
    choose(nulls, |row| values[row], one.value(0))
}

fn choose<T: Copy>(nulls: &NullBuffer, value: impl Fn(usize) -> T, default: T) -> Vec<T> {
    let mut chosen = vec![default; nulls.len()];
    nulls.valid_indices().for_each(|row| chosen[row] = value(row));
    chosen
}
