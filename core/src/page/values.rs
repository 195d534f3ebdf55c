//! One column's values in a page.

use arrow_array::{
    Array, ArrowPrimitiveType, BinaryArray, BooleanArray, Date32Array, Float64Array,
    GenericByteArray, Int64Array, PrimitiveArray, StringArray, builder::GenericByteBuilder,
    types::ByteArrayType,
};
use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::{Decimals, Timestamps};
use crate::Type;

/// The values of one column, as an Arrow array. Cloning is cheap.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// [`Type::Boolean`].
    Boolean(BooleanArray),
    /// [`Type::Long`].
    Long(Int64Array),
    /// [`Type::Double`].
    Double(Float64Array),
    /// [`Type::String`].
    String(StringArray),
    /// [`Type::Timestamp`].
    Timestamp(Timestamps),
    /// [`Type::Json`], each value as the compact text that it prints as, unless the output
    /// [takes it as written](crate::plugin::Needs::json_as_written).
    Json(StringArray),
    /// [`Type::Decimal`].
    Decimal(Decimals),
    /// [`Type::Date`], in days since 1970.
    Date(Date32Array),
    /// [`Type::Binary`].
    Binary(BinaryArray),
}

impl Values {
    /// A column of `rows` nulls.
    pub fn null(ty: Type, rows: usize) -> Self {
        let nulls = || Some(NullBuffer::new_null(rows));
        match ty {
            Type::Boolean => Self::Boolean(BooleanArray::new_null(rows)),
            Type::Long => Self::Long(Int64Array::new_null(rows)),
            Type::Double => Self::Double(Float64Array::new_null(rows)),
            Type::String => Self::String(StringArray::new_null(rows)),
            Type::Timestamp => Self::Timestamp(Timestamps::new(vec![0; rows], None, nulls())),
            Type::Json => Self::Json(StringArray::new_null(rows)),
            Type::Decimal(ty) => Self::Decimal(Decimals::new(ty, vec![0; rows], None, nulls())),
            Type::Date => Self::Date(Date32Array::new_null(rows)),
            Type::Binary => Self::Binary(BinaryArray::new_null(rows)),
        }
    }

    /// The type of the values.
    pub fn ty(&self) -> Type {
        match self {
            Self::Boolean(_) => Type::Boolean,
            Self::Long(_) => Type::Long,
            Self::Double(_) => Type::Double,
            Self::String(_) => Type::String,
            Self::Timestamp(_) => Type::Timestamp,
            Self::Json(_) => Type::Json,
            Self::Decimal(values) => Type::Decimal(values.ty()),
            Self::Date(_) => Type::Date,
            Self::Binary(_) => Type::Binary,
        }
    }

    /// The Arrow array, which has the length and the nulls. For timestamps it is the microseconds.
    pub fn array(&self) -> &dyn Array {
        match self {
            Self::Boolean(array) => array,
            Self::Long(array) => array,
            Self::Double(array) => array,
            Self::String(array) | Self::Json(array) => array,
            Self::Timestamp(values) => values.micros(),
            Self::Decimal(values) => values.units(),
            Self::Date(array) => array,
            Self::Binary(array) => array,
        }
    }

    /// The values in `rows`, in that order.
    pub fn take(&self, rows: &[u32]) -> Self {
        let nulls = self.array().nulls().map(|nulls| NullBuffer::new(bits(nulls.inner(), rows)));
        match self {
            Self::Boolean(array) => {
                Self::Boolean(BooleanArray::new(bits(array.values(), rows), nulls))
            }
            Self::Long(array) => Self::Long(numbers(array, rows, nulls)),
            Self::Double(array) => Self::Double(numbers(array, rows, nulls)),
            Self::Date(array) => Self::Date(numbers(array, rows, nulls)),
            Self::String(array) => Self::String(strings(array, rows)),
            Self::Json(array) => Self::Json(strings(array, rows)),
            Self::Binary(array) => Self::Binary(strings(array, rows)),
            Self::Timestamp(values) => Self::Timestamp(Timestamps::new(
                pick(values.micros().values(), rows),
                values.extra_nanos().map(|extra| pick(extra, rows)),
                nulls,
            )),
            Self::Decimal(values) => {
                let scales = rows.iter().map(|&row| values.written_scale(row as usize));
                let scales = (!values.ty().padded).then(|| scales.collect());
                let units = pick(values.units().values(), rows);
                Self::Decimal(Decimals::new(values.ty(), units, scales, nulls))
            }
        }
    }
}

fn pick<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

fn bits(bits: &BooleanBuffer, rows: &[u32]) -> BooleanBuffer {
    BooleanBuffer::collect_bool(rows.len(), |at| bits.value(rows[at] as usize))
}

fn numbers<T: ArrowPrimitiveType>(
    array: &PrimitiveArray<T>,
    rows: &[u32],
    nulls: Option<NullBuffer>,
) -> PrimitiveArray<T> {
    PrimitiveArray::new(pick(array.values(), rows).into(), nulls)
}

fn strings<T: ByteArrayType>(array: &GenericByteArray<T>, rows: &[u32]) -> GenericByteArray<T> {
    let mut taken = GenericByteBuilder::with_capacity(rows.len(), array.value_data().len());
    for row in rows.iter().map(|&row| row as usize) {
        taken.append_option(array.is_valid(row).then(|| array.value(row)));
    }
    taken.finish()
}
