//! Guesses the columns: the labels, in order of first appearance.

use bulk_core::{
    Result,
    guess::{Draft, Excerpt, Field, Guesser, Habits, Holds, Sample},
};
use foldhash::{HashMap, HashSet};

use crate::Separator;

pub(crate) const GUESSER: Guesser = Guesser::Text { recognizes, guess };

/// Whether the first lines each have several fields, all with distinct labels.
fn recognizes(sample: &Sample) -> bool {
    let is_label = |label: &str| {
        label.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && label.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c))
    };
    let is_record = |line: &str| {
        let mut labels = HashSet::default();
        let mut fields = line.trim_end().split('\t').map(|field| field.split_once(':'));
        fields.all(|it| it.is_some_and(|(label, _)| is_label(label) && labels.insert(label)))
    };
    let lines = || sample.files[0].lines().take(20);
    lines().any(|line| line.trim_end().contains('\t')) && lines().all(is_record)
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
        fields[place].cells.push(value.trim_matches(' ').into());
    }
    draft.set("charset", sample.charset.name());
    draft.set_columns(&fields, Habits { has_null_string: true, expects_point: true })
}
