//! Conversions between a column's own type and what a dialect carries.
//!
//! Types convert by the table in core. This adds what is particular to databases: their limits,
//! their wall clocks, and `exact: false`.

pub(crate) mod clock;
pub(crate) mod numbers;

use bulk_core::{
    Column, PluginTask, Result, Type,
    arrow_array::{BooleanArray, Float64Array, types::Float64Type},
    convert::{BadValues, Cast, Notation},
    page::Values,
    plugin::Data,
    time::Format,
};
use serde::{Deserialize, Serialize};

use crate::dialect::SqlType;

/// What a message says when `exact: false` would let the value through.
const OR_ROUND: &str = "set `exact: false` to round or cut it";

/// How a value is read from or handed to the database.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PluginTask)]
pub(crate) enum ValueType {
    /// As the column's type suggests.
    #[default]
    Coalesce,
    /// As the column's type suggests.
    Coerce,
    /// As it is, for the server to convert.
    Pass,
    /// As NULL, whatever it is.
    Null,
    /// As a boolean.
    Boolean,
    /// As an integer.
    Byte,
    /// As an integer.
    Short,
    /// As an integer.
    Int,
    /// As an integer.
    Long,
    /// As a float.
    Float,
    /// As a float.
    Double,
    /// As an exact number.
    Decimal,
    /// As text.
    String,
    /// As text.
    Nstring,
    /// As JSON.
    Json,
    /// As a day.
    Date,
    /// As a time of day.
    Time,
    /// As an instant.
    Timestamp,
}

impl ValueType {
    /// The type that it stands for, if it means the same for every column.
    pub fn ty(self) -> Option<Type> {
        match self {
            Self::Boolean => Some(Type::Boolean),
            Self::Byte | Self::Short | Self::Int | Self::Long => Some(Type::Long),
            Self::Float | Self::Double => Some(Type::Double),
            Self::String | Self::Nstring => Some(Type::String),
            Self::Json => Some(Type::Json),
            Self::Date => Some(Type::Date),
            Self::Timestamp => Some(Type::Timestamp),
            Self::Coalesce | Self::Coerce | Self::Pass | Self::Null => None,
            Self::Decimal | Self::Time => None,
        }
    }
}

/// The type that a column was read from, which a database input leaves in [`Column::native`].
#[derive(Serialize, Deserialize)]
pub(crate) struct Native {
    pub dialect: String,
    pub sql_type: SqlType,
}

impl Native {
    pub fn store(dialect: &str, sql_type: &SqlType) -> Result<Data> {
        Data::new(Self { dialect: dialect.into(), sql_type: sql_type.clone() })
    }

    pub fn of(column: &Column) -> Option<Self> {
        column.native.read().ok()
    }
}

/// The notation that reads a timestamp in any of the usual ISO 8601 spellings, in UTC.
pub fn iso_notation() -> Notation {
    let clocks = ["%H:%M:%S.%N", "%H:%M:%S", "%H:%M"];
    let spellings = [" ", "T"].into_iter().flat_map(|between| {
        let zoned = move |clock| ["", " %z"].map(|zone| format!("%Y-%m-%d{between}{clock}{zone}"));
        clocks.into_iter().flat_map(zoned)
    });
    let mut formats = spellings.filter_map(|format| format.parse().ok()).chain([Format::date()]);
    Notation {
        default_timestamp_format: formats.next(),
        other_formats: formats.collect(),
        formats_agree: true,
        ..Notation::default()
    }
}

/// One step of a column's conversion. A value that it finds bad becomes a fault.
type Step = Box<dyn Fn(Values, &mut BadValues) -> Values + Send + Sync>;

/// A column's conversion, built a step at a time.
pub(crate) struct Conversion {
    /// The type that the steps so far end in.
    pub ty: Type,
    pub exact: bool,
    /// What a message advises for a value that does not cast, if not what core advises.
    advice: Option<String>,
    steps: Vec<Step>,
}

impl Conversion {
    pub fn new(ty: Type, exact: bool, advice: Option<String>) -> Self {
        Self { ty, exact, advice, steps: Vec::new() }
    }

    pub fn apply(&self, values: Values, faults: &mut BadValues) -> Values {
        self.steps.iter().fold(values, |values, step| step(values, faults))
    }

    /// Adds a step that gives values of `ty`.
    pub fn then(
        &mut self,
        ty: Type,
        step: impl Fn(Values, &mut BadValues) -> Values + Send + Sync + 'static,
    ) {
        self.ty = ty;
        self.steps.push(Box::new(step));
    }

    /// Adds a step that only finds faults.
    pub fn check(&mut self, check: impl Fn(&Values, &mut BadValues) + Send + Sync + 'static) {
        self.then(self.ty, move |values, faults| {
            check(&values, faults);
            values
        });
    }

    /// Adds a cast, unless the values are of that type already.
    pub fn cast(&mut self, to: Type, notation: &Notation) -> Result<()> {
        match (self.ty, to) {
            (from, to) if from == to => {}
            (Type::Json, Type::String) => self.then(to, |values, _| match values {
                Values::Json(text) => Values::String(text),
                other => other,
            }),
            _ => {
                let (cast, exact) = (Caster::new(self.ty, to, notation)?, self.exact);
                let advice = self.advice.clone();
                self.then(to, move |values, faults| {
                    cast.apply(&values, exact, advice.as_deref(), faults)
                });
            }
        }
        Ok(())
    }
}

/// A cast, both exact and as `exact: false` has it.
struct Caster {
    to: Type,
    strict: Cast,
    loose: Cast,
}

impl Caster {
    fn new(from: Type, to: Type, notation: &Notation) -> Result<Self> {
        // Whether a number is true is a matter of its sign, which the nearest double keeps.
        let is_number = matches!(from, Type::Long | Type::Double | Type::Decimal(_));
        let loosely = if is_number && to == Type::Boolean { Type::Double } else { to };
        let strict = Cast::new(from, to, notation)?;
        Ok(Self { to, strict, loose: Cast::new(from, loosely, notation)?.exact(false) })
    }

    fn apply(
        &self,
        values: &Values,
        exact: bool,
        advice: Option<&str>,
        faults: &mut BadValues,
    ) -> Values {
        let mut misfits = Vec::new();
        let strict = self.strict.apply(values, &mut misfits);
        if misfits.is_empty() {
            return strict;
        }
        let loose = self.loosely(values);
        for (row, mut bad) in misfits {
            // A loose cast holds a number to the range of a long, which is no rounding.
            let is_clamped = matches!(&loose, Values::Long(longs)
                if [i64::MIN, i64::MAX].contains(&longs.value(row)));
            let rounds = loose.array().is_valid(row) && !is_clamped;
            if rounds && !exact {
                continue;
            }
            if let Some(advice) = advice {
                let fault = bad.reason.split("; ").next().unwrap_or_default();
                bad.reason = format!("{fault}; {advice}");
            }
            if rounds {
                bad.reason = format!("{}, or {OR_ROUND}", bad.reason);
            }
            faults.push((row, bad));
        }
        if exact { strict } else { loose }
    }

    /// Makes values fit as Embulk's database plugins do. Those that still do not are null.
    fn loosely(&self, values: &Values) -> Values {
        if let (Values::Double(doubles), Type::Long) = (values, self.to) {
            let rounded: Float64Array = doubles.unary::<_, Float64Type>(f64::round);
            return self.strict.apply(&Values::Double(rounded), &mut Vec::new());
        }
        match (self.loose.apply(values, &mut Vec::new()), self.to) {
            (Values::Double(numbers), Type::Boolean) => {
                Values::Boolean(BooleanArray::from_unary(&numbers, |number| number > 0.0))
            }
            (loose, _) => loose,
        }
    }
}
