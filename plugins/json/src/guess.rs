//! Guesses the columns: the top-level members of the records, in order of first appearance.

use std::{borrow::Cow, collections::HashMap};

use bulk_core::{
    Result, Type,
    guess::{Draft, Excerpt, Field, Guesser, Habits, Holds, MAX_COLUMNS, Sample},
    json::{Json, Kind, Pointer, Problem, Scanner},
};

pub(crate) const JSON: Guesser =
    Guesser::Text { recognizes: |sample| sample.is_unicode() && is_json(sample), guess };

/// `json` reads only Unicode.
pub(crate) const JSONL: Guesser = Guesser::Text {
    recognizes: |sample| !sample.is_unicode() && is_json(sample),
    guess: |sample, draft| {
        draft.set("charset", sample.charset.name());
        guess(sample, draft)
    },
};

/// Whether the text opens an object, or is an array and not the first field of a line.
fn is_json(sample: &Sample) -> bool {
    let mut text = sample.files[0].head.trim_start();
    // JSON under a comment or a code fence is no table, and the parser says what is wrong with it.
    while ["//", "# ", "```"].iter().any(|mark| text.starts_with(mark)) {
        text = text.trim_start_matches(|c| c != '\n' && c != '\r').trim_start();
    }
    let opens_object = |text: &str| {
        text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']))
    };
    let is_array = || match Scanner::new(text.as_bytes()).value(0) {
        Ok(end) => text[end..].lines().next().is_none_or(|rest| rest.trim().is_empty()),
        Err(error) => error.problem == Problem::TooDeep,
    };
    opens_object(text)
        || text.strip_prefix('[').is_some_and(|rest| opens_object(rest.trim_start()) || is_array())
}

fn guess(sample: &Sample, draft: &mut Draft) -> Result<()> {
    let root = draft.given::<Option<Pointer>>("root")?.flatten();
    let values = sample.files.iter().flat_map(|file| values(file, root.is_none()));
    let values = values.filter_map(|it| root.as_ref().map_or(Some(it), |root| root.find(it)));
    let mut records = Vec::new();
    for value in values {
        match value.kind() {
            Kind::Array => records.extend(value.elements()),
            _ => records.push(value),
        }
    }
    records.retain(|record| record.kind() == Kind::Object);

    let (mut columns, mut places) = (Vec::<(Cow<'_, str>, Vec<Json<'_>>)>::new(), HashMap::new());
    for (nth, (key, value)) in records.iter().flat_map(|record| record.members().enumerate()) {
        let name = key.string().unwrap_or_default();
        let place = match columns.get(nth) {
            Some((usual, _)) if *usual == name => nth,
            _ => *places.entry(name.clone()).or_insert(columns.len()),
        };
        // Such records are maps, and stay whole.
        if place == MAX_COLUMNS {
            draft.doubt(format_args!(
                "the records have over {MAX_COLUMNS} names, so none is a column"
            ));
            return Ok(());
        } else if place == columns.len() {
            columns.push((name, Vec::new()));
        }
        columns[place].1.extend((value.kind() != Kind::Null).then_some(value));
    }
    let is_list = |value: &Json<'_>| {
        value.kind() == Kind::Array && value.elements().any(|it| it.kind() == Kind::Object)
    };
    if let Some((name, _)) = columns.iter().find(|(_, values)| values.first().is_some_and(is_list))
        && records.len() == sample.files.len()
        && !draft.has_columns()
        && root.is_none()
    {
        draft.doubt(format_args!(
            "each file is one record; for a row from each object in {name:?}, set `root: {:?}` \
             and `flatten_json_array: true` in the seed",
            format!("/{}", name.replace('~', "~0").replace('/', "~1"))
        ));
    }
    let mut fields: Vec<_> = columns.iter().map(|(name, values)| field(name, values)).collect();
    for late in draft.take_late_fields(&fields).into_iter().map(late_field) {
        match places.get(&*late.name) {
            Some(&place) => fields[place] = late,
            None => fields.push(late),
        }
    }
    let keeps_all = !draft.has_columns() && !fields.is_empty();
    if keeps_all {
        draft.set("allow_extra_members", false);
    }
    draft.set_columns(&fields, Habits { has_null_string: true, expects_point: true })?;
    // A member that has only been null may be of any kind further on.
    let unseen = fields.iter().enumerate().filter(|(_, it)| keeps_all && it.cells.is_empty());
    unseen.for_each(|(place, _)| draft.set_in_column(place, "typecast", false));
    Ok(())
}

/// The sound values at the top of a file or, if `opens_array`, in the array that it is.
fn values(file: &Excerpt, opens_array: bool) -> Vec<Json<'_>> {
    let (text, scanner) = (&*file.head, Scanner::new(file.head.as_bytes()));
    let (mut values, mut at) = (Vec::new(), scanner.space(0));
    let in_array = opens_array && scanner.byte(at) == b'[';
    at = scanner.space(at + usize::from(in_array));
    while at < text.len() {
        match scanner.value(at) {
            Ok(end) => {
                values.push(Json::new(&text[at..end]));
                at = scanner.space(end);
                at = scanner.space(at + usize::from(scanner.byte(at) == b','));
            }
            Err(error) if error.problem == Problem::Truncated => break,
            Err(error) => {
                let line_end =
                    text.as_bytes()[error.at..].iter().position(|it| b"\n\r".contains(it));
                at = line_end.map_or(text.len(), |end| scanner.space(error.at + end));
            }
        }
    }
    // Further on, a record can be found only if each has a line to itself.
    if !values.is_empty() && !values.iter().any(|value| value.text().contains(['\n', '\r'])) {
        let lines = file.later.iter().flat_map(|text| text.split(['\n', '\r']));
        let lines = lines.map(|line| line.trim().trim_end_matches(','));
        let is_sound = |line: &&str| Scanner::new(line.as_bytes()).value(0) == Ok(line.len());
        values.extend(lines.filter(|line| line.starts_with('{')).filter(is_sound).map(Json::new));
    }
    values
}

/// The field of a member that had no value in the sample, from the start of its JSON text.
fn late_field<'a>((name, start): (String, String)) -> Field<'a> {
    let holds = match Kind::of(start.as_bytes()) {
        Kind::Array | Kind::Object => Holds::Only(Type::Json),
        Kind::Boolean => Holds::Only(Type::Boolean),
        Kind::Number => Holds::Numbers,
        Kind::String | Kind::Null => Holds::Strings,
    };
    Field { name, holds, cells: vec![start.trim_matches('"').to_owned().into()] }
}

fn field<'a>(name: &str, values: &[Json<'a>]) -> Field<'a> {
    let has = |kind| values.iter().any(|value| value.kind() == kind);
    let holds = match [Kind::Boolean, Kind::Number, Kind::String].map(has) {
        _ if has(Kind::Array) || has(Kind::Object) => Holds::Only(Type::Json),
        [true, false, false] => Holds::Only(Type::Boolean),
        [false, true, false] => Holds::Numbers,
        [false, false, _] => Holds::Strings,
        _ => Holds::Text,
    };
    let cells = values.iter().map(|value| value.string().unwrap_or(value.text().into()));
    Field { name: name.to_owned(), holds, cells: cells.collect() }
}
