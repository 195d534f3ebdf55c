//! The values of a cursor, as `last_record` spells them and as SQL does.

use std::time::Duration;

use bulk_core::{
    Result, Type,
    config::Spanned,
    convert::{Notation, TextWriter},
    page::Values,
};
use jiff::{SignedDuration, civil::DateTime, tz::Offset};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    convert::numbers::Number,
    dialect::{Class, Connection, Dialect, Field, Form, TableName},
    input::options::Lookback,
};

/// A value for each of a cursor's first columns, in the one spelling that `last_record` has.
pub(super) type Key = Vec<String>;

/// A column of a cursor.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct KeyColumn {
    pub field: Field,
    /// Where it is in the result.
    pub position: usize,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Number,
    Date,
    Wall,
    Instant,
    /// A date or a time that is compared as the text that it is stored as.
    TimeText,
    Text,
}

/// Checks the `last_record` of a job or a diff, and puts it in the usual spelling.
pub(super) fn read(columns: &[KeyColumn], given: &Spanned<Vec<String>>) -> Result<Key> {
    if given.len() != columns.len() {
        let wanted = columns.len();
        return Err(given.error(format_args!("expected {wanted}: a value for each cursor column")));
    }
    let values = columns.iter().zip(given.iter()).map(|(column, text)| {
        let name = &column.field.name;
        column.read(text).map_err(|wanted| given.error(format_args!("{name:?} needs {wanted}")))
    });
    values.collect()
}

/// A time in UTC if it names a zone, and otherwise as it is written.
fn clock(text: &str) -> Option<DateTime> {
    let instant = text.parse().map(|instant| Offset::UTC.to_datetime(instant));
    instant.or_else(|_| text.trim_end_matches('Z').parse()).ok()
}

/// A time of a key, as a dialect takes it.
fn in_sql(time: &str) -> String {
    time.replace('T', " ").replace('Z', "")
}

impl KeyColumn {
    pub fn new(field: &Field, position: usize, times_are_text: bool) -> Result<Self, String> {
        let kind = match field.ty.class {
            Class::Date | Class::Timestamp { .. } if times_are_text => Kind::TimeText,
            Class::Date => Kind::Date,
            Class::Timestamp { zoned, .. } => [Kind::Wall, Kind::Instant][usize::from(zoned)],
            Class::Flag { .. } | Class::Integer { .. } | Class::Double => Kind::Number,
            Class::Decimal { .. } | Class::Number => Kind::Number,
            Class::Text { .. } | Class::Time { .. } | Class::Other => Kind::Text,
            Class::Boolean | Class::Float | Class::Binary { .. } | Class::Json => {
                return Err(format!(
                    "{:?} is of type {}, which a cursor cannot follow; set `incremental_columns` \
                     to a number, a time or a text",
                    field.name, field.ty.declaration
                ));
            }
        };
        Ok(Self { field: field.clone(), position, kind })
    }

    pub fn is_time(&self) -> bool {
        !matches!(self.kind, Kind::Number | Kind::Text)
    }

    /// How to fetch it for [`print`](Self::print).
    pub fn form(&self) -> Form {
        if matches!(self.kind, Kind::Text | Kind::TimeText) { Form::Text } else { Form::Own }
    }

    /// A value in the usual spelling, or else what it has to be.
    pub fn read(&self, text: &str) -> Result<String, &'static str> {
        let spelled = |format: &str| clock(text).map(|clock| clock.strftime(format).to_string());
        match self.kind {
            Kind::Number => Number::parse(text).map(|it| it.to_string()).ok_or("a number"),
            Kind::Date => spelled("%Y-%m-%d").ok_or("a date such as 2024-01-02"),
            Kind::Wall => {
                spelled("%Y-%m-%dT%H:%M:%S%.6f").ok_or("a time such as 2024-01-02T03:04:05")
            }
            Kind::Instant => {
                spelled("%Y-%m-%dT%H:%M:%S%.6fZ").ok_or("a time such as 2024-01-02T03:04:05Z")
            }
            Kind::Text | Kind::TimeText if text.contains('\0') => Err("text with no NUL"),
            Kind::Text | Kind::TimeText => Ok(text.into()),
        }
    }

    /// The value in `row` of a column that was fetched in this one's form, if it can be a key.
    pub fn print(&self, values: &Values, row: usize) -> Option<String> {
        let format = "%Y-%m-%dT%H:%M:%S.%6N".parse().ok().filter(|_| values.ty() != Type::Date);
        let writer = TextWriter::new(values.ty(), &Notation { format, ..Notation::default() });
        let texts = writer.write(&values.take(&[row as u32]));
        self.read(&String::from_utf8_lossy(&texts.get(0)?)).ok()
    }

    /// A value as the diff has it.
    pub fn json(&self, value: &str) -> Value {
        let whole = value.parse::<i64>().ok().filter(|_| self.kind == Kind::Number);
        whole.map_or_else(|| value.into(), Value::from)
    }

    pub fn literal(&self, dialect: &dyn Dialect, value: &str) -> String {
        match self.kind {
            // After a minus, another would start a comment.
            Kind::Number if value.starts_with('-') => format!("({value})"),
            Kind::Number => value.into(),
            Kind::Wall | Kind::Instant => dialect.literal(&in_sql(value), &self.field.ty),
            Kind::Date | Kind::Text | Kind::TimeText => dialect.literal(value, &self.field.ty),
        }
    }

    /// Fails if the rows of `table`, or else of a query, cannot be compared exactly with `value`.
    pub fn check(
        &self,
        connection: &mut dyn Connection,
        value: &str,
        table: Option<&TableName>,
    ) -> Result<()> {
        if self.kind == Kind::Instant {
            connection.check_instant(&in_sql(value), table)
        } else {
            Ok(())
        }
    }

    /// The condition that the column stands to `value` as `operator` says.
    pub fn compare(&self, dialect: &dyn Dialect, operator: &str, value: &str) -> String {
        let name = dialect.quote(&self.field.name);
        let special = (self.kind == Kind::Instant)
            .then(|| dialect.compare_instant(&name, operator, &in_sql(value)));
        special
            .flatten()
            .unwrap_or_else(|| format!("{name} {operator} {}", self.literal(dialect, value)))
    }

    /// The seconds since 1970 of a time, and whether they are those of a wall clock.
    pub fn seconds(&self, value: &str) -> Option<(i64, bool)> {
        let clock = clock(value).filter(|_| self.is_time())?;
        let since = clock.duration_since(jiff::civil::date(1970, 1, 1).into());
        Some((since.as_secs(), self.kind == Kind::Wall))
    }

    pub fn check_lookback(&self, lookback: &Spanned<Lookback>) -> Result<()> {
        let name = &self.field.name;
        match (**lookback, self.kind) {
            (Lookback::Time(_), Kind::Number) => {
                Err(lookback.error(format_args!("{name:?} is a number, so this must be one too")))
            }
            (_, Kind::Text) => {
                Err(lookback.error(format_args!("{name:?} is text, so this can only be 0")))
            }
            _ => Ok(()),
        }
    }

    /// A value that is at least `lookback` before `value`.
    pub fn before(&self, value: &str, lookback: Lookback) -> Option<String> {
        let time = match (lookback, self.kind) {
            (Lookback::Amount(amount), Kind::Number) => {
                let (whole, fraction) = value.split_once('.').unwrap_or((value, ""));
                let floor = whole.parse::<i128>().ok()? - i128::from(!fraction.is_empty());
                return Some(floor.checked_sub(amount.into())?.to_string());
            }
            (Lookback::Amount(seconds), _) => Duration::from_secs(seconds),
            (Lookback::Time(time), _) => time,
        };
        let earlier = clock(value)?.saturating_sub(SignedDuration::try_from(time).ok()?);
        let earlier = earlier.max(jiff::civil::date(1, 1, 1).into());
        match self.kind {
            // The day alone sorts before every spelling of a time in it.
            Kind::TimeText if earlier.time() == jiff::civil::Time::MIN || value.len() <= 10 => {
                Some(earlier.date().to_string())
            }
            Kind::TimeText => {
                let between = if value.contains('T') { 'T' } else { ' ' };
                Some(format!("{}{between}{}", earlier.date(), earlier.strftime("%H:%M:%S")))
            }
            _ => self.read(&earlier.to_string()).ok(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::SqlType;

    fn column(class: Class, times_are_text: bool) -> KeyColumn {
        let ty = SqlType { declaration: String::new(), jdbc_name: String::new(), class };
        KeyColumn::new(&Field::new("k", ty), 0, times_are_text).unwrap()
    }

    #[test]
    fn last_record_is_put_in_one_spelling() {
        let instant = column(Class::Timestamp { zoned: true, digits: 6 }, false);
        for text in ["2024-01-02T12:04:05.5+09:00", "2024-01-02 03:04:05.500Z"] {
            assert_eq!(instant.read(text).as_deref(), Ok("2024-01-02T03:04:05.500000Z"));
        }
        let last = "9999-12-31T23:59:59.999999Z";
        assert_eq!(instant.read(last).as_deref(), Ok(last));
        assert_eq!(column(Class::LONG, false).read("1 OR true"), Err("a number"));
    }

    #[test]
    fn lookback_never_falls_short() {
        let minutes = Lookback::Time(Duration::from_secs(600));
        let before = |class, is_text, value, by| column(class, is_text).before(value, by).unwrap();
        assert_eq!(before(Class::Number, false, "-2.5", Lookback::Amount(10)), "-13");
        assert_eq!(before(Class::Date, false, "2024-03-01", minutes), "2024-02-29");
        let wall = Class::Timestamp { zoned: false, digits: 6 };
        assert_eq!(before(wall, true, "2024-03-01T10:00:00.5", minutes), "2024-03-01T09:50:00");
    }
}
