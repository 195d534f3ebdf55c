//! Ruby's `strftime` and `strptime` directives.

use super::item::{Case, Field, Item, Name, Names, Number, Offset, Pad, push_char};
use crate::time::calendar::Weeks;

const MAX_WIDTH: usize = 256;

/// Compiles a pattern. What is not a directive is literal text.
pub fn compile(mut pattern: &str) -> Result<Vec<Item>, String> {
    let mut items = Vec::new();
    while let Some(c) = pattern.chars().next() {
        pattern = &pattern[c.len_utf8()..];
        if c == '%'
            && let Some((directive, rest)) = Directive::read(pattern)
            && let Some(expansion) = directive.items()
        {
            if directive.width > Some(MAX_WIDTH) {
                return Err(format!("the width of `%{}` is over {MAX_WIDTH}", directive.letter));
            }
            items.extend(expansion);
            pattern = rest;
        } else {
            push_char(&mut items, c, c.is_ascii_whitespace() || c == '\x0b');
        }
    }
    Ok(items)
}

/// What follows a `%`: flags, a width, colons or a modifier, and a letter.
struct Directive {
    pad: Option<Pad>,
    upper: bool,
    swap_case: bool,
    width: Option<usize>,
    colons: usize,
    letter: char,
}

impl Directive {
    fn read(text: &str) -> Option<(Self, &str)> {
        let (flags, text) = split_run(text, |c| "-0_^#".contains(c));
        let (width, text) = split_run(text, |c| c.is_ascii_digit());
        let (colons, text) = split_run(text, |c| c == ':');
        let mut rest = text.chars();
        let letter = match rest.next()? {
            'E' => rest.next().filter(|&c| "cCxXyY".contains(c))?,
            'O' => rest.next().filter(|&c| "deHImMSuUVwWy".contains(c))?,
            letter => letter,
        };
        let pad = flags.chars().rev().find_map(|flag| match flag {
            '0' => Some(Pad::Zero),
            '_' => Some(Pad::Space),
            _ => None,
        });
        let directive = Self {
            pad: if flags.contains('-') { Some(Pad::None) } else { pad },
            upper: flags.contains('^'),
            swap_case: flags.contains('#'),
            width: (!width.is_empty()).then(|| width.parse().unwrap_or(usize::MAX)),
            colons: colons.len(),
            letter,
        };
        Some((directive, rest.as_str()))
    }

    fn items(&self) -> Option<Vec<Item>> {
        if self.letter == 'z' {
            return Some(vec![Item::Offset(self.offset()?)]);
        }
        if self.colons > 0 {
            return None;
        }
        if let Some(number) = self.number() {
            return Some(vec![number]);
        }
        let items = self.composite().or_else(|| Some(vec![self.text()?]))?;
        Some(match (self.width, self.pad) {
            (None, _) | (_, Some(Pad::None)) => items,
            (Some(width), Some(Pad::Zero)) => vec![Item::Padded { items, width, fill: b'0' }],
            (Some(width), _) => vec![Item::Padded { items, width, fill: b' ' }],
        })
    }

    fn number(&self) -> Option<Item> {
        let field = match self.letter {
            'L' | 'N' => {
                let digits = self.width.unwrap_or(if self.letter == 'L' { 3 } else { 9 });
                return Some(Item::Fraction { digits, fewest: 1, most: usize::MAX });
            }
            'Y' => Field::Year,
            'C' => Field::Century,
            'y' => Field::ShortYear,
            'G' => Field::WeekYear(Weeks::Iso),
            'g' => Field::ShortWeekYear(Weeks::Iso),
            'm' => Field::Month,
            'V' => Field::Week(Weeks::Iso),
            'U' => Field::Week(Weeks::FromSunday),
            'W' => Field::Week(Weeks::FromMonday),
            'd' | 'e' => Field::Day,
            'j' => Field::DayOfYear,
            'u' => Field::IsoWeekday,
            'w' => Field::Weekday,
            'H' | 'k' => Field::Hour,
            'I' | 'l' => Field::Hour1To12,
            'M' => Field::Minute,
            'S' => Field::Second,
            's' => Field::EpochSeconds,
            'Q' => Field::EpochMillis,
            _ => return None,
        };
        let usual_pad = if "ekl".contains(self.letter) { Pad::Space } else { Pad::Zero };
        let usual_width = if "sQ".contains(self.letter) { 1 } else { field.digits() };
        let width = self.width.unwrap_or(usual_width);
        let most = if field.is_unbounded() { usize::MAX } else { width.max(field.digits()) };
        let pad = self.pad.unwrap_or(usual_pad);
        Some(Item::Number(Number { field, width, pad, fewest: 1, most }))
    }

    fn text(&self) -> Option<Item> {
        let case = match self.letter {
            'p' | 'Z' if self.swap_case => Case::Lower,
            _ if self.upper || self.swap_case => Case::Upper,
            'P' => Case::Lower,
            _ => Case::Usual,
        };
        let name = |names, full| Item::Name(Name { names, full, case });
        Some(match self.letter {
            'B' => name(Names::Months, true),
            'b' | 'h' => name(Names::Months, false),
            'A' => name(Names::Weekdays, true),
            'a' => name(Names::Weekdays, false),
            'p' | 'P' => name(Names::HalvesOfDay, false),
            'Z' => Item::ZoneName(case),
            'n' => Item::Space("\n".into()),
            't' => Item::Space("\t".into()),
            '%' => Item::Literal("%".into()),
            _ => return None,
        })
    }

    fn composite(&self) -> Option<Vec<Item>> {
        let mut items = compile(match self.letter {
            'F' => "%Y-%m-%d",
            'D' | 'x' => "%m/%d/%y",
            'T' | 'X' => "%H:%M:%S",
            'R' => "%H:%M",
            'r' => "%I:%M:%S %p",
            'c' => "%a %b %e %H:%M:%S %Y",
            'v' => "%e-%b-%Y",
            '+' => "%a %b %e %H:%M:%S %Z %Y",
            _ => return None,
        })
        .ok()?;
        for item in &mut items {
            if let (Item::Name(name), true) = (item, self.upper) {
                name.case = Case::Upper;
            }
        }
        Some(items)
    }

    fn offset(&self) -> Option<Offset> {
        let &(fewest, most) = [(2, 2), (2, 2), (3, 3), (1, 3)].get(self.colons)?;
        Some(Offset {
            fewest,
            most,
            colons: self.colons > 0,
            zulu: false,
            width: self.width.unwrap_or(0),
            pad: if self.pad == Some(Pad::Space) { Pad::Space } else { Pad::Zero },
        })
    }
}

fn split_run(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}
