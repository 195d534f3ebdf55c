//! Guesses the columns: the labels, in order of first appearance.

use bulk_core::{
    Error, Result,
    guess::{Draft, Excerpt, Field, Guesser, Habits, Holds, MAX_COLUMNS, Sample},
};
use foldhash::{HashMap, HashSet};

use crate::Separator;

pub(crate) const GUESSER: Guesser = Guesser::Text { recognizes, guess };

/// Whether the first line and most of the next ones are records. A damaged line among them is for
/// the parser to name, since as a table the file would lose its first record to the header.
fn recognizes(sample: &Sample) -> bool {
    let lines = sample.files[0].lines().map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let records: Vec<_> = lines.take(20).map(is_record).collect();
    records.first() == Some(&true) && 2 * records.iter().filter(|is| **is).count() >= records.len()
}

/// Whether a line has several labels and no field without one. Times of day, URLs and the letters
/// of drives have colons too.
fn is_record(line: &str) -> bool {
    let labels = line.split('\t').filter(|field| !field.trim().is_empty()).map(|field| {
        let (label, value) = field.split_once(':')?;
        let is_name = label.chars().all(|c| c.is_alphanumeric() || "_.-@ ".contains(c));
        (is_name && !value.starts_with("//") && !(label.len() == 1 && value.starts_with('\\')))
            .then_some(label)
    });
    labels.collect::<Option<HashSet<_>>>().is_some_and(|labels| {
        labels.len() > 1 && labels.iter().any(|label| label.starts_with(|c: char| !c.is_numeric()))
    })
}

fn guess(sample: &Sample, draft: &mut Draft) -> Result<()> {
    let separator = |option, usual| -> Result<char> {
        Ok(draft.given::<Separator>(option)?.map_or(usual, |Separator(byte)| byte.into()))
    };
    let (delimiter, colon) = (separator("delimiter", '\t')?, separator("label_delimiter", ':')?);
    let (mut fields, mut places) = (Vec::new(), HashMap::default());
    let pairs = sample.files.iter().flat_map(Excerpt::lines).flat_map(|line| line.split(delimiter));
    for (label, value) in pairs.filter_map(|pair| pair.split_once(colon)) {
        let place = *places.entry(label).or_insert_with(|| {
            fields.push(Field { name: label.to_owned(), holds: Holds::Text, cells: Vec::new() });
            fields.len() - 1
        });
        if place == MAX_COLUMNS && !draft.has_columns() {
            let why = format!(
                "the lines have over {MAX_COLUMNS} labels; list those to read in `columns`"
            );
            return Err(Error::config(why).at(&sample.files[0].name));
        }
        fields[place].cells.push(value.trim_matches(' ').into());
    }
    let late =
        |(name, value): (_, String)| Field { name, holds: Holds::Text, cells: vec![value.into()] };
    fields.extend(draft.take_late_fields(&fields).into_iter().map(late));
    if !draft.has_columns() {
        draft.set("allow_extra_labels", false);
    }
    draft.set("charset", sample.charset.name());
    draft.set_columns(&fields, Habits { has_null_string: true, expects_point: true })
}
