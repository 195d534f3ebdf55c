//! `sequence_format`: Java's printf, given a task number and a file number.

use bulk_core::config::FromText;
use serde::{Deserialize, Serialize};

/// The part of an output file's name that holds its number, such as `%03d.%02d.`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SequenceFormat {
    pattern: String,
    /// The text before the first task number. A task has one file, so the file number is text too.
    head: String,
    /// Each task number, and the text after it.
    fields: Vec<(Field, String)>,
}

/// How a number that outgrows its width is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Overflow {
    /// As printf does, so that 1000 sorts before 999.
    Plain,
    /// After an `x` for each extra digit, so that names sort as their numbers do.
    Sorted,
}

impl SequenceFormat {
    pub(crate) fn format(&self, task: usize, overflow: Overflow) -> String {
        let fields = self.fields.iter().map(|(field, after)| field.format(task, overflow) + after);
        fields.fold(self.head.clone(), |text, field| text + &field)
    }

    /// The text that is the same for every task, up to where it may differ.
    pub(crate) fn head(&self) -> &str {
        &self.head
    }

    /// Whether each task gets a text of its own.
    pub(crate) fn varies(&self) -> bool {
        !self.fields.is_empty()
    }

    /// The task numbers that `text`, which follows the head, might start with.
    pub(crate) fn leading_numbers(&self, text: &str) -> impl Iterator<Item = usize> {
        let radix = self.fields.first().map_or(10, |(field, _)| field.radix());
        let digits = text.chars().skip_while(move |c| !c.is_digit(radix));
        digits.map_while(move |c| c.to_digit(radix)).scan(0u32, move |number, digit| {
            *number = number.checked_mul(radix)?.checked_add(digit)?;
            Some(*number as usize)
        })
    }

    fn push_text(&mut self, text: &str) {
        self.fields.last_mut().map_or(&mut self.head, |(_, after)| after).push_str(text);
    }
}

impl FromText for SequenceFormat {
    const EXPECTED: &'static str = "a printf pattern such as %03d.%02d.";

    fn from_text(pattern: &str) -> Result<Self, String> {
        let mut format = Self { pattern: pattern.into(), head: String::new(), fields: Vec::new() };
        let (mut rest, mut unnumbered, mut previous) = (pattern, 1.., 0);
        while let Some((text, after)) = rest.split_once('%') {
            format.push_text(text);
            let end = after.find(|c: char| c.is_ascii_alphabetic() || c == '%');
            let spec;
            (spec, rest) = after.split_at(end.map_or(after.len(), |end| end + 1));
            if spec == "%" {
                format.push_text("%");
                continue;
            }
            let (argument, field) = match (spec.split_once('$'), spec.strip_prefix('<')) {
                (Some((argument, field)), _) => (argument.parse().ok(), field),
                (None, Some(field)) => (Some(previous), field),
                (None, None) => (unnumbered.next(), spec),
            };
            let field = Field::parse(field).ok_or_else(|| {
                format!("%{spec} does not print a number; use one such as %03d, or %% for a %")
            })?;
            previous = argument.unwrap_or(0);
            match previous {
                1 => format.fields.push((field, String::new())),
                2 => format.push_text(&field.format(0, Overflow::Plain)),
                _ => return Err(format!("%{spec} is neither the task nor the file number")),
            }
        }
        format.push_text(rest);
        Ok(format)
    }
}

impl TryFrom<String> for SequenceFormat {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        Self::from_text(&pattern)
    }
}

impl From<SequenceFormat> for String {
    fn from(format: SequenceFormat) -> Self {
        format.pattern
    }
}

/// One conversion, such as `03d`.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Field {
    flags: String,
    width: usize,
    conversion: char,
}

impl Field {
    fn parse(spec: &str) -> Option<Self> {
        let conversion = spec.chars().next_back()?;
        let allowed = match conversion {
            'd' => "-0+ ,(",
            'x' | 'X' | 'o' => "-0",
            's' | 'S' => "-",
            _ => return None,
        };
        let spec = &spec[..spec.len() - 1];
        let width = spec.trim_start_matches(|c| allowed.contains(c));
        let flags = &spec[..spec.len() - width.len()];
        if width.starts_with(['0', '+']) {
            return None;
        }
        // No file name is longer than a `u8` counts.
        let width: u8 = if width.is_empty() { 0 } else { width.parse().ok()? };
        let paddings = flags.matches(['-', '0']).count();
        let field = Self { flags: flags.into(), width: width.into(), conversion };
        (paddings <= usize::from(width > 0)).then_some(field)
    }

    fn radix(&self) -> u32 {
        match self.conversion {
            'x' | 'X' => 16,
            'o' => 8,
            _ => 10,
        }
    }

    fn format(&self, number: usize, overflow: Overflow) -> String {
        let has = |flag| self.flags.contains(flag);
        let mut digits = match self.conversion {
            'x' => format!("{number:x}"),
            'X' => format!("{number:X}"),
            'o' => format!("{number:o}"),
            _ => number.to_string(),
        };
        if has(',') {
            (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
        }
        let sign = ["+", " "].into_iter().find(|sign| self.flags.contains(sign)).unwrap_or("");
        let room = self.width.saturating_sub(sign.len()).max(1);
        let padding = room.saturating_sub(digits.len());
        match overflow {
            Overflow::Sorted if digits.len() > room => {
                [sign, &"x".repeat(digits.len() - room), &digits].concat()
            }
            _ if has('0') => [sign, &"0".repeat(padding), &digits].concat(),
            _ if has('-') => [sign, &digits, &" ".repeat(padding)].concat(),
            _ => [&" ".repeat(padding), sign, &digits].concat(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_print_as_in_java() {
        for (pattern, task, text) in [
            ("%03d.%02d.", 7, "007.00."),
            ("%03d.%02d.", 1234, "1234.00."),
            ("part%2$d_%1$04d.", 1, "part0_0001."),
            ("%2$d-%d-%<d", 5, "0-5-5"),
            ("%s_%-3d|%%", 12, "12_0  |%"),
            ("%04X.%o", 255, "00FF.0"),
            ("%+04d", 7, "+007"),
            ("%,10d", 1_234_567, " 1,234,567"),
            ("", 3, ""),
        ] {
            let format = SequenceFormat::from_text(pattern).unwrap();
            assert_eq!(format.format(task, Overflow::Plain), text, "{pattern}");
        }
    }

    #[test]
    fn what_java_refuses_is_refused() {
        let patterns = ["%q.", "%", "%03", "%d%d%d", "%3$d", "%0d", "%-03d", "%<d", "%.2d", "%é"];
        for pattern in patterns.into_iter().chain(["%05s", "%f", "%99999999999d"]) {
            assert!(SequenceFormat::from_text(pattern).is_err(), "{pattern}");
        }
    }

    #[test]
    fn sorted_names_ascend_past_their_width() {
        for pattern in ["%03d.%02d.", "%d_z", "%02x", "%3d~"] {
            let format = SequenceFormat::from_text(pattern).unwrap();
            let names = (0..10_100).map(|task| format.format(task, Overflow::Sorted));
            assert!(names.is_sorted_by(|a, b| a < b), "{pattern}");
        }
    }
}
