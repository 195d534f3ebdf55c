//! Says what is wrong with a record, and which option is the likely cause.

use std::ops::Range;

use bulk_core::{BadValue, charset::Charset, plugin::Malformed};

use super::{MatchBy, dialect::Dialect, format::Column, layout::Layout, lexer::Break};

const SKIP_HEADER: &str = "; if this line is a title or a header, raise `skip_header_lines`";

/// A sound `record` has `count` fields, which is not allowed.
pub(super) fn miscounted(
    layout: &Layout,
    text: &[u8],
    record: Range<usize>,
    count: usize,
) -> Malformed {
    let (width, written) = (layout.binding.width, &text[record.clone()]);
    let advice = cause(layout, written).unwrap_or_else(|| {
        let advice = match count < width {
            true if layout.is_first(written) && count == 1 => SKIP_HEADER,
            true => "; set `allow_optional_columns: true` to load the missing ones as null",
            false if width == 1 && layout.rules.match_by == MatchBy::Header => {
                "; if a title stands above the header, set `skip_header_lines` to the header's line"
            }
            false if follows_space(layout, written) => {
                "; a quote after a space needs `trim_if_not_quoted: true`"
            }
            false => {
                "; quote any value that holds the delimiter, or set `allow_extra_columns: true`"
            }
        };
        advice.into()
    });
    let plural = if count == 1 { "" } else { "s" };
    let reason = format!("the record has {count} field{plural} instead of {width}{advice}");
    malformed(record.start, record, None, reason)
}

/// The record that starts with `line` breaks in its quoted `field`.
pub(super) fn broken(
    layout: &Layout,
    text: &[u8],
    line: Range<usize>,
    how: Break,
    field: usize,
) -> Malformed {
    let closes_in_line = how.trailing.is_some_and(|trailing| trailing < line.end);
    let (what, otherwise) = match closes_in_line {
        true => (
            "text follows a closing quote",
            "; double the quotes inside a value, or see `quotes_in_quoted_fields`",
        ),
        false => (
            "the quote that opens on this line is not closed",
            "; close it, or set `quote: null` if quotes are data",
        ),
    };
    let advice = cause(layout, &text[line.clone()]).unwrap_or_else(|| otherwise.into());
    let column = layout.binding.fields.iter().position(|&bound| bound == Some(field));
    let column = column.filter(|_| how.opened < line.end).map(|it| &layout.rules.columns[it]);
    malformed(how.opened, line, column, format!("{what}{advice}"))
}

/// Adds what the parser knows to the reason why `cell`, in `record`, does not convert.
pub(super) fn bad_value(
    layout: &Layout,
    column: &Column,
    record: &[u8],
    cell: &[u8],
    bad: &mut BadValue,
) {
    if str::from_utf8(cell).is_err() {
        *bad = layout.rules.charset.undecodable(cell);
    } else if is_wide(record) {
        bad.reason += WIDE;
    } else if cell.trim_ascii().eq_ignore_ascii_case(column.name.as_bytes())
        || layout.is_first(record) && !record.iter().any(u8::is_ascii_digit)
    {
        bad.reason += SKIP_HEADER;
    } else if cell.trim_ascii().is_empty() && layout.dialect.trim {
        bad.reason += "; if the whole row is blank, set `skip_blank_rows: true`";
    } else if cell.starts_with(b" ") && !cell.trim_ascii().is_empty() && !layout.dialect.trim {
        bad.reason += "; if spaces pad the fields, set `trim_if_not_quoted: true`";
    }
}

/// Why `text` is no header, if something shows it. It `fits` if it has a field for each column.
pub(super) fn no_header(
    text: &[u8],
    charset: Charset,
    dialect: &Dialect,
    fits: bool,
) -> Option<&'static str> {
    let text = String::from_utf8_lossy(text.trim_ascii());
    let is_one_line = dialect.next_line_end(text.as_bytes(), 0).is_none();
    // DOS ends a text with 0x1A.
    let is_binary = |it: char| {
        it.is_ascii_control()
            && !(it.is_whitespace() || it == '\x1a' || dialect.delimiter.contains(it))
    };
    // Read in the wrong units, a line feed becomes a part of another character.
    let hides_break = |it: char| u32::from(it).to_le_bytes().contains(&b'\n');
    if MARKUP.iter().any(|start| text.starts_with(start)) {
        Some("it holds JSON, XML or HTML, so leave it out or use another parser")
    } else if fits {
        None
    } else if text.contains(is_binary) {
        Some("it does not read as text, so check `decoders` and `charset`")
    } else if is_one_line && text.contains(['\r', '\n']) {
        Some("its lines do not end as `line_delimiter_recognized` says")
    } else if is_one_line && !charset.extends_ascii() && text.contains(hides_break) {
        Some("it is not in the job's `charset`")
    } else {
        None
    }
}

/// How documents start that are often saved as one line.
const MARKUP: [&str; 6] = ["{\"", "[{", "<?xml", "<!DOCTYPE", "<!doctype", "<html"];

const WIDE: &str = "; the file seems to be UTF-16, so set `charset` to UTF-16LE or UTF-16BE";

/// A mistake in the dialect that would explain why `record` has the wrong shape.
fn cause(layout: &Layout, record: &[u8]) -> Option<String> {
    let dialect = &layout.dialect;
    let quote = dialect.quote.as_ref().filter(|_| dialect.escape.is_none());
    let is_escaped =
        |at: usize| quote.is_some_and(|quote| record[at + 1..].starts_with(quote.bytes()));
    if is_wide(record) {
        Some(WIDE.into())
    } else if memchr::memchr_iter(b'\\', record).any(is_escaped) {
        Some("; if a backslash escapes the quote, set `escape: '\\'`".into())
    } else {
        other_delimiter(record, dialect, |count| count == layout.binding.width && count > 1)
    }
}

/// Advice to use a usual delimiter that gives `record` a number of fields that `fits`.
pub(super) fn other_delimiter(
    record: &[u8],
    dialect: &Dialect,
    fits: impl Fn(usize) -> bool,
) -> Option<String> {
    let usual = [(",", "','"), ("\t", "\"\\t\""), (";", "';'"), ("|", "'|'")];
    let splits = |delimiter: &str| {
        let other = Dialect { delimiter: delimiter.into(), ..dialect.clone() };
        let first = other.records(record, true).next();
        first.and_then(|first| first.values).is_some_and(|values| fits(values.len()))
    };
    let (_, spelled) = usual.into_iter().find(|&(delimiter, _)| {
        delimiter != dialect.delimiter
            && record.contains(&delimiter.as_bytes()[0])
            && splits(delimiter)
    })?;
    Some(format!("; the file seems to need `delimiter: {spelled}`"))
}

/// Whether about every other byte is zero, as when UTF-16 is read as bytes.
fn is_wide(record: &[u8]) -> bool {
    !record.is_empty() && 3 * memchr::memchr_iter(0, record).count() >= record.len()
}

/// Whether a quote that was meant to open a field stands after a space.
fn follows_space(layout: &Layout, record: &[u8]) -> bool {
    let Dialect { delimiter, quote: Some(quote), trim: false, .. } = &layout.dialect else {
        return false;
    };
    memchr::memmem::find(record, &[delimiter.as_bytes(), b" ", quote.bytes()].concat()).is_some()
}

fn malformed(
    at: usize,
    record: Range<usize>,
    column: Option<&Column>,
    reason: String,
) -> Malformed {
    Malformed {
        record: record.start as u32..record.end as u32,
        at: at as u32,
        column: column.map(|column| column.name.clone()),
        bad: BadValue { value: String::new(), reason },
        fatal: false,
    }
}
