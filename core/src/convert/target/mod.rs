//! The columns of the conversion table: what each fixed-width type makes of text and of a number.

mod boolean;
mod number;
mod time;

use arrow_buffer::NullBuffer;
pub(super) use boolean::ToBoolean;
pub(super) use number::{ToDecimal, ToDouble, ToLong};
pub(super) use time::{ToDate, ToTimestamp, midnight};

use super::{BadValues, Exact, Reason, nulls::Nulls};
use crate::{BadValue, padded::Padded, page::Values};

/// A fixed-width type, as the result of a conversion.
pub(super) trait Target {
    type Value: Copy + Default;

    /// Reads the usual spellings. `None` leaves the cell to [`text`](Self::text), which must agree
    /// wherever this has an answer.
    fn quick(&self, cell: Padded<'_>) -> Option<Self::Value>;

    /// Reads any text that is not empty.
    fn text(&self, cell: Padded<'_>) -> Result<Self::Value, Reason>;

    /// Converts a number of another type.
    fn number(&self, number: Exact) -> Result<Self::Value, Reason>;

    /// Converts a JSON number.
    fn json_number(&self, text: &[u8]) -> Result<Self::Value, Reason> {
        self.number(Exact::parse(text).ok_or("not a number")?)
    }

    fn column(&self, values: Vec<Self::Value>, nulls: Option<NullBuffer>) -> Values;

    /// Converts a column. A cell that `quick` has no answer for goes to `careful`, which stays out
    /// of the loop's code.
    #[inline(always)]
    fn collect<C: Copy>(
        &self,
        cells: impl ExactSizeIterator<Item = Option<C>>,
        faults: &mut BadValues,
        quick: impl Fn(C) -> Option<Self::Value>,
        careful: impl Fn(C) -> Result<Option<Self::Value>, BadValue>,
    ) -> Values {
        let mut values = vec![Self::Value::default(); cells.len()];
        let mut nulls = Nulls::new(values.len());
        for (row, (cell, slot)) in cells.zip(&mut values).enumerate() {
            match cell {
                None => nulls.set(row),
                Some(cell) => match quick(cell) {
                    Some(value) => *slot = value,
                    None => settle(&careful, cell, row, slot, &mut nulls, faults),
                },
            }
        }
        let nulls = nulls.finish(values.len());
        self.column(values, nulls)
    }
}

#[cold]
#[inline(never)]
fn settle<C, T>(
    careful: &impl Fn(C) -> Result<Option<T>, BadValue>,
    cell: C,
    row: usize,
    slot: &mut T,
    nulls: &mut Nulls,
    faults: &mut BadValues,
) {
    match careful(cell) {
        Ok(Some(value)) => *slot = value,
        Ok(None) => nulls.set(row),
        Err(bad) => {
            nulls.set(row);
            faults.push((row, bad));
        }
    }
}

/// Any of the fixed-width targets.
pub(super) enum Fixed {
    Boolean(ToBoolean),
    Long(ToLong),
    Double(ToDouble),
    Decimal(ToDecimal),
    Timestamp(ToTimestamp),
    Date(ToDate),
}

/// Evaluates `$body`, compiled once for each kind of [`Fixed`], with `$target` bound to it.
macro_rules! with_target {
    ($fixed:expr, |$target:ident| $body:expr) => {
        match $fixed {
            Fixed::Boolean($target) => $body,
            Fixed::Long($target) => $body,
            Fixed::Double($target) => $body,
            Fixed::Decimal($target) => $body,
            Fixed::Timestamp($target) => $body,
            Fixed::Date($target) => $body,
        }
    };
}
pub(super) use with_target;

impl Fixed {
    /// Whether a number that does not fit is refused, or else cut or rounded.
    pub fn set_exact(&mut self, exact: bool) {
        match self {
            Self::Boolean(_) => {}
            Self::Long(target) => target.exact = exact,
            Self::Double(target) => target.exact = exact,
            Self::Decimal(target) => target.exact = exact,
            Self::Timestamp(ToTimestamp(times)) | Self::Date(ToDate(times)) => times.exact = exact,
        }
    }
}
