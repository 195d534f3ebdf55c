//! The delimiter, the quoting, comments and padding: each is tried, and the most regular table wins.

use bulk_core::{
    Error, Result,
    guess::{Draft, Excerpt, Look, Sample},
};
use serde_json::json;

use super::row::{Row, commonest, usual_width};
use crate::parser::{
    dialect::{Dialect, Mark},
    header::sep_line,
};

/// Of two that fit equally well, the later wins, as the less likely to stand in text.
const DELIMITERS: [&str; 4] = [",", "|", ";", "\t"];

/// How many records choose the delimiter.
const TRIAL_ROWS: usize = 500;

/// A quote and an escape.
type Quoting = (Option<char>, Option<char>);

/// Sets the options of the dialect, and gives it with the records of the first file.
pub(super) fn guess<'a>(sample: &'a Sample, draft: &mut Draft) -> Result<(Dialect, Vec<Row<'a>>)> {
    let file = &sample.files[0];
    let given: (Option<Option<char>>, Option<Option<char>>) =
        (draft.given("quote")?, draft.given("escape")?);
    let seeded = |(quote, escape): Quoting| (given.0.unwrap_or(quote), given.1.unwrap_or(escape));
    let mut dialect = Dialect {
        comment: draft
            .given::<Option<String>>("comment_line_marker")?
            .flatten()
            .filter(|it| !it.is_empty()),
        line_end: draft.given("line_delimiter_recognized")?.flatten(),
        trim: true,
        ..quoted(&Dialect::default(), seeded((Some('"'), None)))
    };
    let declared = sep_line(file.head.as_bytes()).map(|(delimiter, _)| delimiter.to_string());
    let stated = declared.or(draft.given("delimiter")?).filter(|it| !it.is_empty());
    dialect.delimiter = stated.unwrap_or_else(|| delimiter(&dialect, file).into());
    draft.set("delimiter", dialect.delimiter.as_str());

    let (quote, escape) = seeded(quoting(&dialect, sample));
    if quote != Some('"') {
        draft.set("quote", json!(quote));
    }
    escape.iter().for_each(|escape| draft.set("escape", json!(escape)));
    let trim = draft.given("trim_if_not_quoted")?;
    dialect = Dialect { trim: trim == Some(true), ..quoted(&dialect, (quote, escape)) };
    let mut rows: Vec<_> = Row::all(&dialect, &file.head, file.whole).collect();
    if !draft.is_given("quote") {
        check_quotes_across_lines(&dialect, file, &rows)?;
    }

    let before = dialect.clone();
    if !draft.is_given("comment_line_marker") && has_comments(&rows) {
        // Further on, a record may start with `#77` or `#ff0000`.
        let mut firsts = rows.iter().filter_map(|row| row.cells.first());
        let is_spaced = firsts.all(|cell| !cell.starts_with('#') || cell.starts_with("# "));
        let marker = if is_spaced { "# " } else { "#" };
        dialect.comment = Some(marker.into());
        draft.set("comment_line_marker", marker);
        draft.doubt(format_args!(
            "lines that start with {marker:?} are left out as comments; if some are records, set \
             `comment_line_marker` in the seed"
        ));
    }
    let is_open = trim.is_none() && !draft.is_given("quotes_in_quoted_fields");
    if is_open && is_padded(&rows, quote, draft.keeps_text()) {
        dialect.trim = true;
        draft.set("trim_if_not_quoted", true);
        draft.doubt(
            "the spaces around fields are dropped as padding; to keep them, set \
             `trim_if_not_quoted: false` in the seed",
        );
    }
    if dialect != before {
        rows = Row::all(&dialect, &file.head, file.whole).collect();
    }
    Ok((dialect, rows))
}

fn quoted(dialect: &Dialect, (quote, escape): Quoting) -> Dialect {
    let escape = escape.filter(|escape| quote.is_some_and(|quote| quote != *escape));
    Dialect { quote: quote.map(Mark::from), escape: escape.map(Mark::from), ..dialect.clone() }
}

fn trial<'a>(dialect: &Dialect, file: &'a Excerpt) -> Vec<Row<'a>> {
    Row::all(dialect, &file.head, file.whole).filter(|it| !it.is_blank()).take(TRIAL_ROWS).collect()
}

fn delimiter(base: &Dialect, file: &Excerpt) -> &'static str {
    let with = |delimiter: &str| Dialect { delimiter: delimiter.into(), ..base.clone() };
    // The share of records that have the usual width, then the share of cells that are no words.
    let score = |dialect: Dialect| {
        let rows = trial(&dialect, file);
        let width = Some(usual_width(&rows)).filter(|width| *width > 1)?;
        let regular: Vec<_> = rows.iter().filter(|row| row.cells.len() == width).collect();
        let cells = || regular.iter().take(20).flat_map(|row| &row.cells);
        let values = cells().filter(|cell| Look::of(cell) != Look::Text).count();
        Some((1000 * regular.len() / rows.len(), 1000 * values / cells().count()))
    };
    let best = DELIMITERS.into_iter().filter(|it| file.head.contains(it)).filter_map(|delimiter| {
        let escaped =
            Dialect { escape: base.quote.as_ref().map(|_| '\\'.into()), ..with(delimiter) };
        Some((score(with(delimiter)).max(score(escaped))?, delimiter))
    });
    let best = best.max_by_key(|(score, _)| *score).map_or(",", |(_, delimiter)| delimiter);
    if best == "," && is_one_column(&trial(&with(";"), file)) { ";" } else { best }
}

/// Whether `lines` are a name above values such as `1,5` or `Smith, J`, whose commas part no fields.
fn is_one_column(lines: &[Row<'_>]) -> bool {
    let Some(lines) = lines
        .iter()
        .map(|it| it.cells.first().filter(|_| it.cells.len() == 1))
        .collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    let [name, values @ ..] = &lines[..] else { return false };
    let is_text = |text: &str| Look::of(text) == Look::Text;
    let is_phrase = |line: &str| {
        line.split(", ").all(|part| is_text(part) && !part.contains([',', '"']))
            && line.matches(',').count() < 2
    };
    is_text(name)
        && !name.contains(',')
        && values.iter().any(|line| line.contains(','))
        && (values.iter().all(|line| !is_text(line)) || values.iter().all(|line| is_phrase(line)))
}

/// The quoting of RFC 4180, unless another reads more of the records.
fn quoting(base: &Dialect, sample: &Sample) -> Quoting {
    let file = &sample.files[0];
    let has = |text: &str| sample.files.iter().any(|file| file.head.contains(text));
    let faults = |quoting: Quoting| {
        let dialect = quoted(base, quoting);
        let width = usual_width(&trial(&dialect, file));
        let rows = sample.files.iter().flat_map(|file| Row::all(&dialect, &file.head, file.whole));
        rows.filter(|row| !row.is_blank() && row.cells.len() != width).count()
    };
    let bare = trial(&quoted(base, (None, None)), file);
    let rows_with = |quote: char| {
        let is_wrapped = |it: &str| it.len() > 1 && it.starts_with(quote) && it.ends_with(quote);
        bare.iter().filter(|row| row.cells.iter().any(|it| is_wrapped(it))).count()
    };
    let has_no_pairs = rows_with('"') == 0;
    let mut options = vec![(Some('"'), None)];
    if has_no_pairs && bare.iter().flat_map(|row| &row.cells).any(|cell| cell.starts_with('\'')) {
        let at = if 2 * rows_with('\'') >= bare.len() { 0 } else { 1 };
        options.insert(at, (Some('\''), None));
        options.extend(has("\\'").then_some((Some('\''), Some('\\'))));
    }
    options.extend(has("\\\"").then_some((Some('"'), Some('\\'))));
    // Between tabs, a quote that does not pair up is text. Between commas it is damage.
    options.extend((has_no_pairs && base.delimiter != "," && has("\"")).then_some((None, None)));
    match options[..] {
        [only] => only,
        _ => options.into_iter().min_by_key(|quoting| faults(*quoting)).unwrap_or_default(),
    }
}

/// Refuses quotes that join lines of which each is a whole record by itself. Between commas they
/// are taken at their word, since text has commas and its writers quote it.
fn check_quotes_across_lines(dialect: &Dialect, file: &Excerpt, rows: &[Row<'_>]) -> Result<()> {
    if dialect.delimiter == "," {
        return Ok(());
    }
    let breaks = |cell: &str| cell.bytes().any(|byte| matches!(byte, b'\n' | b'\r'));
    let joined = rows.iter().find(|row| row.cells.iter().any(|cell| breaks(cell)));
    let width = usual_width(rows);
    let Some(joined) = joined.filter(|_| width > 1) else { return Ok(()) };
    let bare = quoted(dialect, (None, None));
    let above = rows.iter().take_while(|row| row.end < joined.end).last().map_or(0, |row| row.end);
    let mut lines = Row::all(&bare, &file.head[above..], file.whole);
    if !lines.all(|line| line.cells.len() == width || line.is_blank()) {
        return Ok(());
    }
    Err(Error::config(format_args!(
        "{}: the lines up to line {} may be one record with a quoted value, or several with quotes \
         in their text; set `quote` in the seed to the quote, or to null",
        file.name,
        joined.line(&file.head)
    )))
}

/// Whether some lines start with `#`, and none of those could be a record.
fn has_comments(rows: &[Row<'_>]) -> bool {
    let is_marked = |row: &&Row<'_>| row.cells.first().is_some_and(|cell| cell.starts_with('#'));
    let widest = rows.iter().filter(is_marked).map(|row| row.cells.len()).max();
    let others = rows.iter().filter(|row| !is_marked(row) && row.is_filled());
    widest.is_some_and(|widest| widest < commonest(others.map(|row| row.cells.len())))
}

/// Whether spaces around cells are layout: they stand before a quote or, unless the job
/// `keeps_text`, around a number or in most of a column. A text's stray spaces are part of its value.
fn is_padded(rows: &[Row<'_>], quote: Option<char>, keeps_text: bool) -> bool {
    let width = usual_width(rows);
    let rows: Vec<_> = rows.iter().filter(|it| it.cells.len() >= width && it.is_filled()).collect();
    let is_value = |cell: &str| !matches!(Look::of(cell), Look::Text | Look::Empty);
    let opens_quote = |cell: &str| {
        cell.starts_with(' ') && quote.is_some_and(|quote| cell.trim_start().starts_with(quote))
    };
    let mut columns = vec![Vec::new(); width];
    for (cell, at) in rows.iter().flat_map(|row| row.cells.iter().zip(0..width)) {
        if matches!(cell.as_bytes(), [b' ', ..] | [.., b' ']) {
            columns[at].push(&**cell);
        }
    }
    columns.iter().enumerate().any(|(at, padded)| {
        let cells = || rows.iter().map(|row| &*row.cells[at]);
        let has_gap = padded.iter().any(|cell| cell.trim().is_empty());
        padded.iter().any(|cell| opens_quote(cell))
            || !keeps_text
                && (padded.len() > 1 && 2 * padded.len() > rows.len()
                    || padded.iter().any(|cell| is_value(cell))
                    || has_gap && cells().any(is_value))
    })
}
