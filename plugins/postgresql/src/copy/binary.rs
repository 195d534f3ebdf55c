//! Columns, to rows in the binary format.
//!
//! The rows are measured first. Then each column is written into its place in all of them.

use bulk_core::{
    Type,
    arrow_array::{Array, GenericByteArray, types::ByteArrayType},
    arrow_buffer::NullBuffer,
    convert::TextsBuilder,
    page::Values,
};
use bulk_plugin_sql::dialect::{Class, Field};

use super::{EPOCH_DAYS, EPOCH_MICROS, numeric};

const NULL: [u8; 4] = [0xff; 4];

/// How the values of a field's carrier are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// In the one way that there is, or the widest.
    Plain,
    /// As an integer of two bytes.
    Short,
    /// As an integer or a float of four bytes.
    Half,
    /// As microseconds since midnight.
    Time,
    Jsonb,
    Uuid,
}

impl Shape {
    /// The shapes of a table's fields, unless one of them has none.
    pub fn of_all(fields: &[Field]) -> Option<Vec<Self>> {
        fields.iter().map(Self::of).collect()
    }

    fn of(field: &Field) -> Option<Self> {
        match (field.ty.class, field.ty.declaration.as_str()) {
            (_, "uuid") => Some(Self::Uuid),
            (_, "jsonb") => Some(Self::Jsonb),
            (_, "money" | "bit(1)") | (Class::Other | Class::Number, _) => None,
            (Class::Decimal { .. }, _) if field.ty.class.carrier() == Type::String => None,
            (_, "smallint") => Some(Self::Short),
            (_, "integer" | "oid" | "real") => Some(Self::Half),
            (Class::Time { .. }, _) => Some(Self::Time),
            _ => Some(Self::Plain),
        }
    }

    /// The bytes of each value, if they have to be worked out before they can be measured.
    fn spell(self, values: &Values) -> Option<Values> {
        let cells = |write: &dyn Fn(usize, &mut Vec<u8>)| {
            let (array, mut cells) = (values.array(), TextsBuilder::new(values.array().len()));
            for row in 0..array.len() {
                match array.is_valid(row) {
                    true => cells.push_with(|out| write(row, out)),
                    false => cells.push_null(),
                }
            }
            Some(Values::Binary(cells.finish().into_binary(&mut Vec::new())))
        };
        match (values, self) {
            (Values::Decimal(all), _) => {
                cells(&|row, out| numeric::write(all.units().value(row), all.ty().scale, out))
            }
            (Values::String(all), Self::Uuid) => {
                cells(&|row, out| out.extend(uuid(all.value(row)).unwrap_or_default()))
            }
            (Values::String(all), Self::Jsonb) => cells(&|row, out| {
                const VERSION: u8 = 1;
                out.push(VERSION);
                out.extend_from_slice(all.value(row).as_bytes());
            }),
            _ => None,
        }
    }
}

/// Reads 32 hex digits, perhaps in braces, with or without a hyphen after any group of four.
pub(super) fn uuid(text: &str) -> Option<[u8; 16]> {
    let digits = text.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(text);
    let (mut rest, mut value) = (digits.as_bytes(), 0_u128);
    for group in 0..8 {
        let (digits, after) = rest
            .strip_prefix(b"-")
            .filter(|_| group > 0)
            .unwrap_or(rest)
            .split_first_chunk::<4>()?;
        for digit in digits {
            value = value << 4 | u128::from(char::from(*digit).to_digit(16)?);
        }
        rest = after;
    }
    rest.is_empty().then(|| value.to_be_bytes())
}

/// One pass over the columns of a page.
trait Pass {
    fn fixed<const N: usize>(
        &mut self,
        nulls: Option<&NullBuffer>,
        values: impl Iterator<Item = [u8; N]>,
    );

    fn varied<T: ByteArrayType<Offset = i32>>(&mut self, values: &GenericByteArray<T>);

    fn column(&mut self, values: &Values, shape: Shape) {
        let nulls = values.array().nulls().filter(|nulls| nulls.null_count() > 0);
        match (values, shape) {
            (Values::Boolean(all), _) => {
                self.fixed(nulls, all.values().iter().map(|it| [it.into()]))
            }
            (Values::Long(all), Shape::Short) => {
                self.fixed(nulls, all.values().iter().map(|it| (*it as i16).to_be_bytes()));
            }
            (Values::Long(all), Shape::Half) => {
                self.fixed(nulls, all.values().iter().map(|it| (*it as i32).to_be_bytes()));
            }
            (Values::Long(all), _) => {
                self.fixed(nulls, all.values().iter().map(|it| it.to_be_bytes()))
            }
            (Values::Double(all), Shape::Half) => {
                self.fixed(nulls, all.values().iter().map(|it| (*it as f32).to_be_bytes()));
            }
            (Values::Double(all), _) => {
                self.fixed(nulls, all.values().iter().map(|it| it.to_be_bytes()))
            }
            (Values::Date(all), _) => {
                let days = all.values().iter().map(|it| it.wrapping_sub(EPOCH_DAYS));
                self.fixed(nulls, days.map(i32::to_be_bytes));
            }
            (Values::Timestamp(all), _) => {
                let epoch = if shape == Shape::Time { 0 } else { EPOCH_MICROS };
                let micros = all.micros().values().iter().map(|it| it.wrapping_sub(epoch));
                self.fixed(nulls, micros.map(i64::to_be_bytes));
            }
            (Values::String(all) | Values::Json(all), _) => self.varied(all),
            (Values::Binary(all), _) => self.varied(all),
            (Values::Decimal(_), _) => unreachable!("decimals are spelled before any pass"),
        }
    }
}

/// The size of each row, beyond what all rows have.
struct Sizes {
    common: usize,
    own: Vec<usize>,
}

impl Pass for Sizes {
    fn fixed<const N: usize>(
        &mut self,
        nulls: Option<&NullBuffer>,
        _: impl Iterator<Item = [u8; N]>,
    ) {
        self.common += 4;
        match nulls {
            Some(nulls) => nulls.valid_indices().for_each(|row| self.own[row] += N),
            None => self.common += N,
        }
    }

    fn varied<T: ByteArrayType<Offset = i32>>(&mut self, values: &GenericByteArray<T>) {
        self.common += 4;
        let len = |ends: &[i32]| (ends[1] - ends[0]) as usize;
        let ends = values.value_offsets();
        match values.nulls() {
            Some(nulls) => nulls.valid_indices().for_each(|row| self.own[row] += len(&ends[row..])),
            None => self.own.iter_mut().zip(ends.windows(2)).for_each(|(own, it)| *own += len(it)),
        }
    }
}

/// Where the next field of each row goes.
struct Fields<'a> {
    block: &'a mut [u8],
    positions: Vec<usize>,
}

impl Fields<'_> {
    #[inline(always)]
    fn put<V: AsRef<[u8]>>(&mut self, nulls: Option<&NullBuffer>, values: impl Iterator<Item = V>) {
        for (row, (position, value)) in self.positions.iter_mut().zip(values).enumerate() {
            let (at, value) = (*position, value.as_ref());
            if nulls.is_some_and(|nulls| nulls.is_null(row)) {
                self.block[at..at + 4].copy_from_slice(&NULL);
                *position += 4;
            } else {
                let (len, field) = self.block[at..at + 4 + value.len()].split_at_mut(4);
                len.copy_from_slice(&(value.len() as u32).to_be_bytes());
                field.copy_from_slice(value);
                *position += 4 + value.len();
            }
        }
    }
}

impl Pass for Fields<'_> {
    #[inline(never)]
    fn fixed<const N: usize>(
        &mut self,
        nulls: Option<&NullBuffer>,
        values: impl Iterator<Item = [u8; N]>,
    ) {
        self.put(nulls, values);
    }

    #[inline(never)]
    fn varied<T: ByteArrayType<Offset = i32>>(&mut self, values: &GenericByteArray<T>) {
        let (data, ends) = (values.value_data(), values.value_offsets().windows(2));
        self.put(values.nulls(), ends.map(|ends| &data[ends[0] as usize..ends[1] as usize]));
    }
}

pub(super) fn encode(shapes: &[Shape], columns: &[Values], rows: usize, block: &mut Vec<u8>) {
    let spell = |(values, &shape): (&Values, &Shape)| {
        (shape.spell(values).unwrap_or(values.clone()), shape)
    };
    let columns: Vec<_> = columns.iter().zip(shapes).map(spell).collect();
    let count = (columns.len() as u16).to_be_bytes();

    let mut sizes = Sizes { common: count.len(), own: vec![0; rows] };
    columns.iter().for_each(|(values, shape)| sizes.column(values, *shape));
    let (mut positions, mut end) = (sizes.own, block.len());
    for position in &mut positions {
        (*position, end) = (end, end + sizes.common + *position);
    }

    block.resize(end, 0);
    for position in &mut positions {
        block[*position..][..count.len()].copy_from_slice(&count);
        *position += count.len();
    }
    let mut fields = Fields { block, positions };
    columns.iter().for_each(|(values, shape)| fields.column(values, *shape));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uuid_is_read_in_the_spellings_that_the_server_takes() {
        let expected = 0xa0ee_bc99_9c0b_4ef8_bb6d_6bb9_bd38_0a11_u128.to_be_bytes();
        for text in [
            "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11",
            "a0eebc999c0b4ef8bb6d6bb9bd380a11",
            "{a0ee-bc99-9c0b4ef8-bb6d6bb9-bd380a11}",
        ] {
            assert_eq!(uuid(text), Some(expected), "{text}");
        }
        let digits = "a0eebc999c0b4ef8bb6d6bb9bd380a11";
        for text in
            [format!("-{digits}"), format!("{digits}-"), format!("{{{digits}"), digits[1..].into()]
        {
            assert_eq!(uuid(&text), None, "{text}");
        }
    }
}
