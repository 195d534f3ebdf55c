//! The formats of a column of dates or times, read off its cells.

use super::cells::Cells;

/// The most spellings in one column.
const MAX_FORMATS: usize = 8;

const LONGEST_TIME: usize = 64;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// Abbreviations that name one zone in one country and another elsewhere.
const DOUBTFUL_ZONES: [&str; 7] = ["AST", "BST", "CAT", "CST", "GST", "IST", "SST"];

/// Stand in a format for two numbers of which either may be the day.
const FIRST: &str = "%1";
const SECOND: &str = "%2";

/// How one cell spells a time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Pattern {
    format: String,
    pub has_clock: bool,
    /// Why the text does not settle the instant, whatever the order of day and month.
    pub doubt: Option<&'static str>,
}

impl Pattern {
    /// The patterns of `cells`, the commonest first, if every cell has one.
    pub fn of_all(cells: &Cells<'_>) -> Option<Vec<Self>> {
        let mut patterns = Vec::<(Self, usize)>::new();
        for (pattern, count) in cells.shapes(Self::of).ok()? {
            match patterns.iter().position(|(known, _)| *known == pattern) {
                Some(at) => patterns[at].1 += count,
                None if patterns.len() == MAX_FORMATS => return None,
                None => patterns.push((pattern, count)),
            }
        }
        patterns.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        // `1/2/2024` beside `3.4.2024` are two habits, which need not share an order.
        let mut marks =
            patterns.iter().filter_map(|(it, _)| it.format.split_once(FIRST)?.1.get(..1));
        let first = marks.next();
        let is_one_habit = marks.all(|mark| Some(mark) == first);
        is_one_habit.then(|| patterns.into_iter().map(|(pattern, _)| pattern).collect())
    }

    /// The pattern of a cell that has a year, a month and a day. Their values are not looked at.
    pub fn of(cell: &str) -> Option<Self> {
        let figures = || cell.bytes().filter(u8::is_ascii_digit).count();
        if !(6..=LONGEST_TIME).contains(&cell.len()) || figures() < 3 {
            return None;
        }
        let (mut pattern, tokens) = (Self::default(), tokens(cell));
        // Each piece of the format, and the pieces that are parts of the date.
        let (mut pieces, mut parts) = (Vec::new(), Vec::new());
        let mut rest = &tokens[..];
        loop {
            rest = match rest {
                [] => break,
                [day, "T", time, rest @ ..] if digits(day) == 8 && digits(time) == 6 => {
                    pattern.format = "%Y%m%dT%H%M%S".into();
                    let rest = pattern.after_seconds(rest)?;
                    pattern.has_clock = true;
                    return (pieces.is_empty() && pattern.zone(rest).is_empty()).then_some(pattern);
                }
                [hour, ":", minute, rest @ ..]
                    if (1..=2).contains(&digits(hour))
                        && digits(minute) == 2
                        && parts.len() > 1 =>
                {
                    let mut clock = Self::default();
                    if rest.first() == Some(&"-") && pieces.last().is_none_or(|it| it != "T") {
                        clock.doubt = Some("what follows the time may be its end or an offset");
                    }
                    let rest = clock.clock(rest).filter(|_| !pattern.has_clock)?;
                    (pattern.has_clock, pattern.doubt) = (true, clock.doubt);
                    pieces.push(clock.format);
                    rest
                }
                [token, rest @ ..] => {
                    if digits(token) > 0 || is_among(MONTHS, token) {
                        parts.push(pieces.len());
                    } else if !is_among(WEEKDAYS, token) && !"T /-.,:_[]年月日".contains(token) {
                        return None;
                    }
                    pieces.push(if is_among(WEEKDAYS, token) { "%a" } else { token }.to_owned());
                    rest
                }
            };
        }
        pattern.name_date(&mut pieces, parts.try_into().ok()?)?;
        Some(Self { format: pieces.concat(), ..pattern })
    }

    /// Replaces the three `parts` of a date by their directives.
    fn name_date(&mut self, pieces: &mut [String], parts: [usize; 3]) -> Option<()> {
        let between = |nth: usize| pieces[parts[nth] + 1..parts[nth + 1]].concat();
        let (mark, other) = (between(0), between(1));
        let is_marked = mark == other && matches!(mark.trim_end(), "/" | "-" | ".");
        let directives = match parts.map(|at| digits(&pieces[at])) {
            [4, 1 | 2, 1 | 2] if is_marked || mark == "年" => ["%Y", "%m", "%d"],
            [4, 0, 1 | 2] => ["%Y", "%b", "%d"],
            [1 | 2, 1 | 2, 4] if is_marked => [FIRST, SECOND, "%Y"],
            [1 | 2, 0, 4] => ["%d", "%b", "%Y"],
            [0, 1 | 2, 4] => ["%b", "%d", "%Y"],
            [1 | 2, 1 | 2, 2] if is_marked && mark == "/" => [FIRST, SECOND, "%y"],
            [2, 2, 2] if is_marked => [FIRST, SECOND, "%y"],
            [1 | 2, 0, 2] => ["%d", "%b", "%y"],
            _ => return None,
        };
        if directives[2] == "%y" {
            self.doubt = Some("its years have two digits, and `%y` reads 69 to 99 as 19xx");
        }
        parts.into_iter().zip(directives).for_each(|(at, directive)| pieces[at] = directive.into());
        Some(())
    }

    /// Takes what follows the minutes of a time of day.
    fn clock<'a>(&mut self, mut rest: &'a [&'a str]) -> Option<&'a [&'a str]> {
        self.format = "%H:%M".into();
        if let [":", second, after @ ..] = rest
            && digits(second) == 2
        {
            self.format += ":%S";
            rest = self.after_seconds(after)?;
        }
        let is =
            |token: &str, words: [&str; 2]| words.iter().any(|it| token.eq_ignore_ascii_case(it));
        let (space, next) = spaced(rest);
        let after_half = match next {
            [half, after @ ..] if is(half, ["am", "pm"]) => Some(after),
            [half, ".", "m" | "M", ".", after @ ..] if is(half, ["a", "p"]) => Some(after),
            _ => None,
        };
        if let Some(after) = after_half {
            self.format = format!("{}{space}%p", self.format.replace("%H", "%I"));
            rest = after;
        }
        Some(self.zone(rest))
    }

    /// Takes a fraction. One that is finer than a timestamp fits no pattern.
    fn after_seconds<'a>(&mut self, rest: &'a [&'a str]) -> Option<&'a [&'a str]> {
        match rest {
            [point @ ("." | ","), fraction, after @ ..] if digits(fraction) > 0 => {
                self.format.extend([point, "%N"]);
                (digits(fraction) <= 9).then_some(after)
            }
            _ => Some(rest),
        }
    }

    /// Takes a zone, if one comes next.
    fn zone<'a>(&mut self, rest: &'a [&'a str]) -> &'a [&'a str] {
        let (space, start) = spaced(rest);
        let mut after = start;
        if let [name, more @ ..] = after
            // A lone `A` or `P` is more likely half a day than a military zone.
            && (*name == "Z" || (2..=5).contains(&name.len()))
            && name.bytes().all(|it| it.is_ascii_uppercase())
        {
            if DOUBTFUL_ZONES.contains(name) {
                self.doubt = Some("it names a zone by letters that mean several");
            }
            after = more;
        }
        after = match after {
            ["+" | "-", hours, ":", minutes, more @ ..] if digits(hours) * digits(minutes) > 0 => {
                more
            }
            ["+" | "-", hours, more @ ..] if digits(hours) > 0 => more,
            _ => after,
        };
        if after.len() == start.len() {
            return rest;
        }
        self.format.extend([space, "%z"]);
        after
    }

    /// The format, with the day or else the month first where the text does not show which.
    pub fn format(&self, day_first: bool) -> String {
        let [first, second] = if day_first { ["%d", "%m"] } else { ["%m", "%d"] };
        self.format.replace(FIRST, first).replace(SECOND, second)
    }
}

/// Runs of digits, runs of ASCII letters, and single other characters.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let is_same = |c: char| {
            first.is_ascii_digit() && c.is_ascii_digit()
                || first.is_ascii_alphabetic() && c.is_ascii_alphabetic()
        };
        let len = text.find(|c| !is_same(c)).unwrap_or(text.len()).max(first.len_utf8());
        let (token, rest) = text.split_at(len);
        tokens.push(token);
        text = rest;
    }
    tokens
}

/// How many digits a token has.
fn digits(token: &str) -> usize {
    if token.starts_with(|c: char| c.is_ascii_digit()) { token.len() } else { 0 }
}

fn spaced<'a>(tokens: &'a [&'a str]) -> (&'a str, &'a [&'a str]) {
    match tokens {
        [space @ (" " | "\u{a0}" | "\u{202f}"), rest @ ..] => (space, rest),
        _ => ("", tokens),
    }
}

/// Whether a token is one of `names` or its first three letters.
fn is_among(names: &str, token: &str) -> bool {
    let is =
        |name: &str| token.eq_ignore_ascii_case(name) || token.eq_ignore_ascii_case(&name[..3]);
    token.len() >= 3 && names.split(' ').any(is)
}
