//! What a column cannot hold, beyond what its class says.

use std::collections::HashSet;

use bulk_core::{convert::BadValues, page::Values, time::Date};
use bulk_plugin_sql::dialect::{Class, SqlType, refuse};

use crate::types::{Declared, Flavor};

/// 838:59:59, in microseconds.
const LONGEST_TIME: i64 = 3_020_399_000_000;

/// What the server's `latin1` has for the bytes from 0x80 to 0x9F.
const LATIN1_EXTRAS: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

const WIDEN: &str = "give the column another `type` in `column_options`, or alter it";

pub(super) struct Limits {
    ty: SqlType,
    /// The labels of an `ENUM` or a `SET`, in lower case if the column ignores case.
    labels: HashSet<String>,
    ignores_case: bool,
    last_timestamp: i64,
}

impl Limits {
    pub fn new(ty: &SqlType, flavor: &Flavor) -> Self {
        let declared = Declared::new(&ty.declaration);
        let ignores_case = declared.collation.is_some_and(|name| name.ends_with("_ci"));
        let fold = |label: String| if ignores_case { label.to_lowercase() } else { label };
        let labels = declared.labels().into_iter().map(fold).collect();
        Self { ty: ty.clone(), labels, ignores_case, last_timestamp: flavor.last_timestamp }
    }

    pub fn check(&self, values: &Values, faults: &mut BadValues) {
        const NEGATIVE: &str = "is negative, and the column is unsigned";
        let declared = Declared::new(&self.ty.declaration);
        match (values, self.ty.class) {
            (Values::Double(all), _) => {
                let reason = "is not a finite number, which MySQL cannot hold";
                refuse(values, faults, reason, |row| !all.value(row).is_finite());
                if declared.is_unsigned {
                    refuse(values, faults, NEGATIVE, |row| all.value(row) < 0.0);
                }
            }
            (Values::Decimal(all), _) if matches!(declared.name, "bigint" | "bit") => {
                let reason = "is outside the column's range, 0 to 18446744073709551615";
                refuse(values, faults, reason, |row| {
                    u64::try_from(all.units().value(row)).is_err()
                });
            }
            (Values::Decimal(all), _) if declared.is_unsigned => {
                refuse(values, faults, NEGATIVE, |row| all.units().value(row) < 0);
            }
            (Values::String(all), Class::Decimal { .. }) if declared.is_unsigned => {
                refuse(values, faults, NEGATIVE, |row| all.value(row).starts_with('-'));
            }
            (Values::Date(all), _) if declared.name == "year" => {
                let reason = "is not the first day of a year from 1901 to 2155, as a YEAR is";
                refuse(values, faults, reason, |row| {
                    !matches!(
                        Date::from_days(all.value(row)),
                        Date { year: 1901..=2155, month: 1, day: 1 }
                    )
                });
            }
            (Values::Timestamp(all), Class::Time { .. }) => {
                let reason = "is outside the range of a TIME, -838:59:59 to 838:59:59";
                refuse(values, faults, reason, |row| all.micros().value(row).abs() > LONGEST_TIME);
            }
            (Values::Timestamp(all), Class::Timestamp { zoned: true, .. }) => {
                let reason = format!("is outside the range of a TIMESTAMP; {WIDEN} to a DATETIME");
                let range = 1..=self.last_timestamp;
                refuse(values, faults, reason, |row| !range.contains(&all.value(row).seconds()));
            }
            (Values::String(_), Class::Text { .. }) => self.check_text(declared, values, faults),
            _ => {}
        }
    }

    fn check_text(&self, declared: Declared<'_>, values: &Values, faults: &mut BadValues) {
        let Values::String(all) = values else { return };
        let is_label = |text: &str| {
            self.labels.contains(text)
                || self.ignores_case && self.labels.contains(&text.to_lowercase())
        };
        // The server would take a number for the label at that place.
        let is_known = |text: &str| match declared.name {
            "set" => text.is_empty() || text.split(',').all(is_label),
            _ => is_label(text),
        };
        if !self.labels.is_empty() {
            let reason = "is not among the column's labels";
            return refuse(values, faults, reason, |row| !is_known(all.value(row)));
        }
        let charset = declared.charset().unwrap_or_default();
        if let Some(most) = declared.max_bytes() {
            let size = |text: &str| {
                if charset.starts_with("utf8") { text.len() } else { text.chars().count() }
            };
            let reason = format!(
                "is longer than the {most} bytes that the column holds; {WIDEN} to LONGTEXT"
            );
            refuse(values, faults, reason, |row| size(all.value(row)) as u64 > most);
        }
        let holds: fn(char) -> bool = match charset {
            "ascii" => |letter| letter.is_ascii(),
            "latin1" => {
                |it| matches!(it, '\0'..='\x7f' | '\u{a0}'..='\u{ff}') || LATIN1_EXTRAS.contains(it)
            }
            "utf8" | "utf8mb3" | "ucs2" => |letter| letter <= '\u{ffff}',
            _ => return,
        };
        if !all.value_data().is_ascii() {
            let reason =
                format!("has a character that the column's character set, {charset}, lacks");
            refuse(values, faults, reason, |row| !all.value(row).chars().all(holds));
        }
    }
}
