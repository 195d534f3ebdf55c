//! What a cell holds, in whichever kind of workbook.

use bulk_core::BadValue;
use calamine::{CellErrorType, Data};
use jiff::{
    SignedDuration,
    civil::{self, DateTime, Time},
};

const DAY_MILLIS: f64 = 86_400_000.0;

/// The value of a cell that is not blank. `T` holds a text, or says where it is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell<T = String> {
    Text(T),
    Boolean(bool),
    Number(f64),
    /// A number that is shown as a date or a time of day: days since the [`Epoch`].
    Serial(f64),
    /// A date that is stored as one.
    Moment(DateTime),
    /// A length of time, in days.
    Duration(f64),
    Error(CellErrorType),
    /// A formula whose result was not saved.
    Formula,
    /// What the job's options make a bad value.
    Bad(Box<BadValue>),
}

impl Cell {
    pub(crate) fn new(data: Data) -> Option<Self> {
        let days = |time: SignedDuration| Self::Duration(time.as_secs_f64() * 1000.0 / DAY_MILLIS);
        Some(match data {
            Data::Empty => return None,
            Data::String(text) => Self::Text(text),
            Data::Bool(value) => Self::Boolean(value),
            Data::Int(number) => Self::Number(number as f64),
            Data::Float(number) => Self::Number(number),
            Data::DateTime(time) if time.is_duration() => Self::Duration(time.as_f64()),
            Data::DateTime(time) => Self::Serial(time.as_f64()),
            Data::DateTimeIso(text) => {
                // Spreadsheets have no zones, whatever a writer appends.
                let wall = text.trim_end_matches('Z');
                let time = || wall.parse().map(|it| days(Time::midnight().duration_until(it)));
                wall.parse().map(Self::Moment).or_else(|_| time()).unwrap_or(Self::Text(text))
            }
            Data::DurationIso(text) => text.parse().map_or(Self::Text(text), days),
            Data::Error(error) => Self::Error(error),
        })
    }
}

impl<T> Cell<T> {
    /// The same value, with its text held as `hold` has it.
    pub(crate) fn with_text<'a, U>(&'a self, hold: impl FnOnce(&'a T) -> U) -> Cell<U> {
        match self {
            Self::Text(text) => Cell::Text(hold(text)),
            Self::Boolean(value) => Cell::Boolean(*value),
            Self::Number(number) => Cell::Number(*number),
            Self::Serial(days) => Cell::Serial(*days),
            Self::Moment(wall) => Cell::Moment(*wall),
            Self::Duration(days) => Cell::Duration(*days),
            Self::Error(error) => Cell::Error(error.clone()),
            Self::Formula => Cell::Formula,
            Self::Bad(bad) => Cell::Bad(bad.clone()),
        }
    }
}

impl<T: AsRef<str>> Cell<T> {
    /// Whether a person sees nothing in it.
    pub(crate) fn looks_blank(&self) -> bool {
        matches!(self, Self::Text(text) if text.as_ref().trim().is_empty())
    }

    /// The value as text that keeps all of it. An `Err` is the reason why there is none.
    pub(crate) fn text(&self, epoch: Epoch) -> Result<String, &'static str> {
        let moment = |wall: DateTime| match wall.time() == Time::midnight() {
            true => wall.date().to_string(),
            false => format!("{} {}", wall.date(), wall.time()),
        };
        Ok(match self {
            Self::Text(text) => text.as_ref().to_owned(),
            Self::Boolean(value) => value.to_string(),
            Self::Number(number) => shortest(*number),
            Self::Serial(days) if (0.0..1.0).contains(days) => clock(*days),
            Self::Serial(days) => moment(epoch.wall(*days)?),
            Self::Moment(wall) => moment(*wall),
            Self::Duration(days) => clock(*days),
            Self::Error(error) => error.to_string(),
            Self::Formula | Self::Bad(_) => String::new(),
        })
    }
}

/// The shortest digits that read back as `number`, with an exponent only if it is extreme.
pub(crate) fn shortest(number: f64) -> String {
    let plain = number == 0.0 || (1e-9..1e21).contains(&number.abs());
    if plain { number.to_string() } else { format!("{number:E}") }
}

/// `number` to the 15 digits that a spreadsheet shows. What lies beyond is an artefact of binary
/// arithmetic, as in 0.1 + 0.2.
pub(crate) fn as_shown(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

/// `days` as hours, minutes and seconds.
fn clock(days: f64) -> String {
    let millis = (days.abs() * DAY_MILLIS).round() as u64;
    let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, millis / 1000);
    let fraction = format!(".{:03}", millis % 1000);
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// The day from which a workbook counts its dates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Epoch {
    Year1900,
    Year1904,
}

impl Epoch {
    /// The wall clock after `days`, to the millisecond, which is as fine as spreadsheets go.
    pub(crate) fn wall(self, days: f64) -> Result<DateTime, &'static str> {
        const NO_DATE: &str = "not a date from 1900 to 9999; read the column as a double";
        let millis = (days * DAY_MILLIS).round();
        // Excel counts a 29 February 1900, which there was not.
        let start = match (self, millis / DAY_MILLIS) {
            (Self::Year1904, 0.0..3e6) => civil::date(1904, 1, 1),
            (Self::Year1900, 0.0..60.0) => civil::date(1899, 12, 31),
            (Self::Year1900, 61.0..3e6) => civil::date(1899, 12, 30),
            _ => return Err(NO_DATE),
        };
        let elapsed = SignedDuration::from_millis(millis as i64);
        DateTime::from(start).checked_add(elapsed).map_err(|_| NO_DATE)
    }
}

/// The position, from 0, of the column with these letters.
pub(crate) fn column_index(letters: &str) -> Option<u32> {
    let digit = |letter: char| letter.to_digit(36)?.checked_sub(9).filter(|&digit| digit > 0);
    let add = |number: u32, letter| number.checked_mul(26)?.checked_add(digit(letter)?);
    letters.chars().try_fold(0, add)?.checked_sub(1)
}

/// The letters of the column at `index`.
pub(crate) fn column_letters(index: u32) -> String {
    let before = (index / 26).checked_sub(1).map(column_letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (index % 26) as u8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serial_numbers_are_dates_in_both_systems() {
        let text = |days, epoch| Cell::<String>::Serial(days).text(epoch).ok();
        let expected = [
            (0.5, Some("12:00:00")),
            (1.0, Some("1900-01-01")),
            (59.0, Some("1900-02-28")),
            (60.0, None),
            (61.0, Some("1900-03-01")),
            (45_293.127_835_648_2, Some("2024-01-02 03:04:05")),
            (45_293.999_999_999_9, Some("2024-01-03")),
            (2_958_465.0, Some("9999-12-31")),
            (2_958_466.0, None),
            (-1.0, None),
            (f64::NAN, None),
        ];
        for (days, date) in expected {
            assert_eq!(text(days, Epoch::Year1900).as_deref(), date, "{days}");
        }
        assert_eq!(text(43_831.0, Epoch::Year1904).unwrap(), "2024-01-02");
    }

    #[test]
    fn columns_have_letters() {
        for (index, letters) in [(0, "A"), (25, "Z"), (26, "AA"), (701, "ZZ"), (16_383, "XFD")] {
            assert_eq!(
                (column_letters(index).as_str(), column_index(letters)),
                (letters, Some(index))
            );
        }
        assert_eq!(["", "A9", "ZZZZZZZZ"].map(column_index), [None; 3]);
    }
}
