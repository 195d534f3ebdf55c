use bulk_core::{
    charset::Charset,
    config,
    guess::{Draft, Excerpt, Guesser, MAX_COLUMNS, Sample},
    padded::PaddedBuf,
    page::Values,
    plugin::{Parser, ParserPlugin, RecordLayout},
};

use crate::{LtsvParser, guess::GUESSER};

/// The values of the labels `a` and `b`, unless the line is a bad record.
type Record = Option<[Option<String>; 2]>;

/// Reads `text` as it arrives up to `cut`, and then to its end.
fn read(layout: &dyn RecordLayout, text: &[u8], cut: usize) -> Vec<Record> {
    let (buffer, mut start, mut records) = (PaddedBuf::from(text), 0, Vec::new());
    for (end, last) in [(cut, false), (text.len(), true)] {
        let parsed = layout.reader().parse(buffer.padded().slice(start..end), last).unwrap();
        let [Values::String(a), Values::String(b)] = &parsed.columns[..] else { unreachable!() };
        let values = a.iter().zip(b).map(|(a, b)| Some([a, b].map(|it| it.map(str::to_owned))));
        let mut found: Vec<_> = parsed.rows.iter().map(|row| row.start).zip(values).collect();
        parsed.faults.into_rows().iter().for_each(|fault| found[fault.row].1 = None);
        found.extend(parsed.malformed.iter().map(|it| (it.record.start, None)));
        found.sort();
        records.extend(found.into_iter().map(|(_, record)| record));
        start += parsed.len;
    }
    assert_eq!(start, text.len());
    records
}

/// The format as the manual states it.
fn plainly(line: &[u8]) -> Record {
    let mut values = [None, None];
    for field in line.split(|it| *it == b'\t').filter(|it| !it.trim_ascii().is_empty()) {
        let colon = field.iter().position(|it| *it == b':')?;
        let label = str::from_utf8(&field[..colon]).ok()?;
        if let Some(slot) = ["a", "b"].iter().position(|it| *it == label) {
            values[slot] = Some(&field[colon + 1..]).filter(|value| *value != b"-");
        }
    }
    let [a, b] = values.map(|it| it.map(|it| String::from_utf8(it.to_vec())).transpose().ok());
    Some([a?, b?])
}

#[test]
fn any_bytes_are_read_as_the_manual_says_at_any_cut() {
    let options = "{null_string: '-', columns: [{name: a, type: string}, {name: b, type: string}]}";
    let plugin: LtsvParser = config::from_yaml(options).unwrap();
    let schema = plugin.schema(&mut std::iter::empty()).unwrap();
    let Parser::Text(parser) = plugin.open(&schema).unwrap() else { unreachable!() };
    let layout = parser.head(PaddedBuf::default().padded(), true).unwrap().unwrap().layout;
    let pieces: Vec<_> = b"a:|\ta:|\tb:|\tc:|:|\t|\n|\r\n|\r| |-|x|\xc3\xa9|\xff|\0"
        .split(|it| *it == b'|')
        .collect();
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..5000 {
        let text = (0..rng.usize(..16)).map(|_| pieces[rng.usize(..pieces.len())]);
        let text = text.collect::<Vec<_>>().concat();
        let lines = text.split(|it| b"\r\n".contains(it)).filter(|it| !it.trim_ascii().is_empty());
        let expected: Vec<_> = lines.map(plainly).collect();
        let found = read(&*layout, &text, rng.usize(..=text.len()));
        assert_eq!(found, expected, "{}", text.escape_ascii());
    }
}

#[test]
fn too_many_labels_are_not_guessed() {
    let head = (0..MAX_COLUMNS).map(|n| format!("id:1\tkey{n}:2\n")).collect();
    let file = Excerpt { name: "a.log".into(), head, whole: true, later: Vec::new() };
    let sample = Sample { files: vec![file], charset: Charset::UTF_8 };
    let Guesser::Text { guess, .. } = GUESSER else { unreachable!() };
    let error = guess(&sample, &mut Draft::new(None)).unwrap_err();
    assert!(error.message().starts_with("a.log: the lines have over 10000 labels"), "{error}");
}
