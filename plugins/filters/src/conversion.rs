//! Casts in a row, for a value that goes through another type on its way.

use bulk_core::{
    Result, Type,
    config::FromText,
    convert::{BadValues, Cast, EpochUnit, JsonReader, Notation, TextWriter, Texts},
    page::Values,
};

/// Converts a column, and by default leaves it as it is.
#[derive(Default)]
pub struct Conversion(Vec<Step>);

enum Step {
    Cast(Cast),
    /// From json to timestamp, where a number is a time since 1970.
    JsonTime(JsonReader),
    /// From string to a JSON string.
    Quote(TextWriter),
}

impl Conversion {
    pub fn cast(from: Type, to: Type, notation: &Notation, exact: bool) -> Result<Self> {
        let step = Step::Cast(Cast::new(from, to, notation)?.exact(exact));
        Ok(Self(if from == to { Vec::new() } else { vec![step] }))
    }

    /// Takes each value as a time that is spelled as in `reading`, and spells it as in `writing`.
    /// What is too fine for the result is dropped, as it is by a format.
    pub fn time(from: Type, reading: &Notation, to: Type, writing: &Notation) -> Result<Self> {
        let instants = match (from, to) {
            // No zone moves a date.
            (Type::Date, Type::Date | Type::String) => return Self::cast(from, to, writing, false),
            (Type::String, Type::Date) => return Self::cast(from, to, reading, false),
            (Type::Json, _) => {
                Self(vec![Step::JsonTime(JsonReader::new(Type::Timestamp, reading)?.casting())])
            }
            _ => Self::cast(from, Type::Timestamp, reading, false)?,
        };
        Ok(instants.then(Self::cast(Type::Timestamp, to, writing, false)?))
    }

    /// Makes JSON values. Unlike a cast, it quotes a string and does not parse it.
    pub fn embed(from: Type) -> Result<Self> {
        let notation = Notation::default();
        match from {
            Type::String => Ok(Self(vec![Step::Quote(TextWriter::new(from, &notation))])),
            _ => Self::cast(from, Type::Json, &notation, true),
        }
    }

    pub fn then(mut self, next: Self) -> Self {
        self.0.extend(next.0);
        self
    }

    /// A bad value becomes null, and an entry in `bad`.
    pub fn apply(&self, values: &Values, bad: &mut BadValues) -> Values {
        self.0.iter().fold(values.clone(), |values, step| match (step, &values) {
            (Step::Cast(cast), _) => cast.apply(&values, bad),
            (Step::JsonTime(reader), Values::Json(json)) => {
                reader.read(Texts::from(json).iter(), bad)
            }
            (Step::Quote(writer), _) => Values::Json(writer.write_json(&values).into_strings(bad)),
            (Step::JsonTime(_), _) => unreachable!("the step is made only for json"),
        })
    }
}

/// What a number counts when it stands for a time.
#[derive(Clone, Copy)]
pub struct Unit(pub EpochUnit);

impl FromText for Unit {
    const EXPECTED: &str = "`second`, `millisecond`, `microsecond` or `nanosecond`";

    fn from_text(text: &str) -> Result<Self, String> {
        Ok(Self(match text.to_ascii_lowercase().replace('_', "").as_str() {
            "second" | "sec" => EpochUnit::Second,
            "millisecond" | "milli" | "msec" | "ms" => EpochUnit::Milli,
            "microsecond" | "micro" | "usec" | "us" => EpochUnit::Micro,
            "nanosecond" | "nano" | "nsec" | "ns" => EpochUnit::Nano,
            _ => return Err(format!("expected {}", Self::EXPECTED)),
        }))
    }
}
