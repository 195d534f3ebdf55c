//! A whole job, made fit to show.

use super::{Source, secrecy::Secrets};

/// The text of a job or template with `***` for each secret that it spells out. A variable stays.
pub fn masked(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(stand_in).collect();
    let source = Source::file("", &lines.iter().flat_map(|it| [&it.0, "\n"]).collect::<String>());
    let secrets = Secrets::find(&source);
    let mut shown = String::new();
    for (number, (line, (_, harmless))) in (1..).zip(text.split_inclusive('\n').zip(&lines)) {
        let (mask, mut was_hidden) = (secrets.mask(&source, number), false);
        for (column, letter) in line.chars().enumerate() {
            let is_hidden = mask.get(column) == Some(&None) && !harmless[column];
            match (is_hidden, was_hidden) {
                (false, _) => shown.push(letter),
                (true, false) => shown += "***",
                (true, true) => {}
            }
            was_hidden = is_hidden;
        }
    }
    shown
}

/// A line as YAML of the same length, with letters for each `{{ }}` and spaces for each `{% %}`,
/// and for each character whether it is harmless: it is markup with no literal in it, or a quote
/// around such markup.
fn stand_in(line: &str) -> (String, Vec<bool>) {
    let (mut yaml, mut harmless, mut rest) = (String::new(), Vec::new(), line);
    while let Some(letter) = rest.chars().next() {
        let markup =
            [("{{", "}}", 'x'), ("{%", "%}", ' ')].into_iter().find_map(|(open, close, fill)| {
                Some((&rest[..rest.strip_prefix(open)?.find(close)? + 4], fill))
            });
        let (piece, fill) = markup.unwrap_or((&rest[..letter.len_utf8()], letter));
        rest = &rest[piece.len()..];
        let has_literal = piece.contains(['"', '\'']);
        // Only its own words show whether a tag such as `assign` holds a secret.
        if markup.is_some() && fill == ' ' && has_literal && super::secrecy::sounds_secret(piece) {
            yaml += piece;
        } else {
            yaml.extend(piece.chars().map(|_| fill));
        }
        let is_harmless = match markup {
            Some(_) => !has_literal && !piece.contains("default"),
            None => {
                has_literal
                    && (rest.starts_with("{{")
                        || line[..line.len() - rest.len() - 1].ends_with("}}"))
            }
        };
        harmless.extend(piece.chars().map(|_| is_harmless));
    }
    (yaml, harmless)
}
