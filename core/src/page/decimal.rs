//! Exact numbers as a column.

use arrow_array::Decimal128Array;
use arrow_buffer::{NullBuffer, ScalarBuffer};

use crate::DecimalType;

/// A column of exact numbers, each an integer count of the type's smallest unit.
#[derive(Clone, Debug, PartialEq)]
pub struct Decimals {
    ty: DecimalType,
    units: Decimal128Array,
    written_scales: Option<ScalarBuffer<u8>>,
}

impl Decimals {
    /// A column from its parts, which must be of one length and fit `ty`.
    ///
    /// `written_scales` has, for a type that is not padded, each value's digits after the point.
    pub fn new(
        ty: DecimalType,
        units: Vec<i128>,
        written_scales: Option<Vec<u8>>,
        nulls: Option<NullBuffer>,
    ) -> Self {
        let data_type = arrow_schema::DataType::Decimal128(ty.precision, ty.scale.cast_signed());
        Self {
            ty,
            units: Decimal128Array::new(units.into(), nulls).with_data_type(data_type),
            written_scales: written_scales.map(Into::into),
        }
    }

    /// The precision and scale.
    pub fn ty(&self) -> DecimalType {
        self.ty
    }

    /// Each value times ten to the power of the type's scale, and the nulls.
    pub fn units(&self) -> &Decimal128Array {
        &self.units
    }

    /// How many digits the value in `row` prints after the point.
    #[inline]
    pub fn written_scale(&self, row: usize) -> u8 {
        self.written_scales.as_ref().map_or(self.ty.scale, |scales| scales[row])
    }
}
