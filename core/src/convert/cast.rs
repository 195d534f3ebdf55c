//! Values of one type to values of another.

use super::{
    BadValues, Exact, JsonReader, Notation, Reason, TextWriter, Texts,
    exact::power,
    print::written_units,
    reader::Kind,
    target::{Fixed, Target, midnight, with_target},
};
use crate::{BadValue, Error, Result, Type, page::Values, time::Zone};

/// Converts one column to another type.
///
/// | From | To | |
/// |---|---|---|
/// | string | any | as [`TextReader`](super::TextReader) reads it |
/// | json | any | as [`JsonReader`] reads it; to string, `null` is that text |
/// | any | string, json | as [`TextWriter`] prints it |
/// | boolean | a number | 1 or 0, and back |
/// | a number | a number | by its value; a double's is the one that it prints as |
/// | timestamp | a number | the time since 1970, and back |
/// | date | timestamp, a number | its midnight in the notation's zone, and back |
pub struct Cast {
    to: Type,
    reader: JsonReader,
    writer: TextWriter,
    zone: Zone,
    /// The scale at which nanoseconds are a count of the notation's unit.
    epoch_scale: i32,
    exact: bool,
}

impl Cast {
    /// An exact cast. It is a config error if no value of `from` means one of `to`.
    pub fn new(from: Type, to: Type, notation: &Notation) -> Result<Self> {
        let is_text = |ty| matches!(ty, Type::String | Type::Json);
        let is_time = |ty| matches!(ty, Type::Timestamp | Type::Date);
        let clash = |a, b| a == Type::Binary || a == Type::Boolean && is_time(b);
        if from != to && !is_text(from) && !is_text(to) && (clash(from, to) || clash(to, from)) {
            return Err(Error::config(format_args!("a {from} does not convert to a {to}")));
        }
        let reader = JsonReader::new(to, notation)?;
        Ok(Self {
            to,
            // A JSON number is a time by the column's format, such as `%s` or `%Y%m%d`.
            reader: if is_time(to) { reader } else { reader.casting() },
            writer: TextWriter::new(from, notation),
            zone: notation.zone.clone(),
            epoch_scale: notation.unit.digits_to_nanos(),
            exact: true,
        })
    }

    /// With false, a value that does not fit is made to. Into a long, a number is cut toward zero
    /// and held to the range, NaN is 0, and a time is rounded down. A double is the nearest, a
    /// decimal is rounded, and timestamps and dates drop what is too fine for them.
    #[must_use]
    pub fn exact(mut self, exact: bool) -> Self {
        self.exact = exact;
        if let Kind::Fixed(fixed) = &mut self.reader.text.kind {
            fixed.set_exact(exact);
        }
        self
    }

    /// Converts a column of the type that this cast is from.
    pub fn apply(&self, values: &Values, faults: &mut BadValues) -> Values {
        let text = &self.reader.text;
        match (values, &text.kind) {
            _ if values.ty() == self.to => values.clone(),
            (Values::String(array), _) => text.read(Texts::from(array).iter(), faults),
            (Values::Json(array), Kind::String) => {
                self.reader.read_strings(Texts::from(array).iter(), faults)
            }
            (Values::Json(array), _) => self.reader.read(Texts::from(array).iter(), faults),
            (_, Kind::String) => Values::String(self.writer.write(values).into_strings(faults)),
            // Decimals are JSON numbers already, but not in the canonical spelling.
            (_, Kind::Json) => text.read(self.writer.write_json(values).iter(), faults),
            (Values::Double(doubles), Kind::Fixed(Fixed::Long(target))) => {
                self.each_row(target, values, faults, &|row| target.double(doubles.value(row)))
            }
            (_, Kind::Fixed(fixed)) => with_target!(fixed, |target| {
                self.each_row(target, values, faults, &|row| {
                    target.number(self.number(values, row)?)
                })
            }),
            (_, Kind::Binary) => unreachable!("only text converts to binary"),
        }
    }

    fn each_row<T: Target>(
        &self,
        target: &T,
        values: &Values,
        faults: &mut BadValues,
        convert: &dyn Fn(usize) -> Result<T::Value, Reason>,
    ) -> Values {
        let (rows, nulls) = (values.array().len(), values.array().nulls());
        let rows =
            (0..rows).map(|row| nulls.is_none_or(|nulls| nulls.is_valid(row)).then_some(row));
        let printed = std::cell::LazyCell::new(|| self.writer.write(values));
        let bad =
            |row, reason| BadValue::new(printed.get(row).as_deref().unwrap_or_default(), reason);
        target.collect(
            rows,
            faults,
            |row| convert(row).ok(),
            |row| convert(row).map(Some).map_err(|reason| bad(row, reason)),
        )
    }

    /// The value in `row`, as a number.
    #[inline]
    fn number(&self, values: &Values, row: usize) -> Result<Exact, Reason> {
        match values {
            Values::Boolean(array) => Ok(Exact::new(array.value(row), 0)),
            Values::Long(array) => Ok(Exact::new(array.value(row), 0)),
            Values::Double(array) => Exact::shortest(array.value(row))
                .ok_or_else(|| "not finite, so only a double holds it".into()),
            Values::Decimal(decimals) => {
                let written = decimals.written_scale(row);
                let units =
                    written_units(decimals.units().value(row), decimals.ty().scale, written);
                Ok(Exact::new(units, written.into()))
            }
            Values::Timestamp(instants) => Ok(self.since_epoch(instants.value(row).nanos())),
            Values::Date(days) => {
                Ok(self
                    .since_epoch(i128::from(midnight(days.value(row), &self.zone)) * 1_000_000_000))
            }
            Values::String(_) | Values::Json(_) | Values::Binary(_) => Err("not a number".into()),
        }
    }

    fn since_epoch(&self, nanos: i128) -> Exact {
        match power(self.epoch_scale.unsigned_abs()) {
            Some(unit) if !self.exact && self.to == Type::Long => {
                Exact::new(nanos.div_euclid(unit), 0)
            }
            _ => Exact::new(nanos, self.epoch_scale),
        }
    }
}
