//! A whole job, made fit to show.

use std::{collections::HashSet, iter, ops::Range};

use super::{
    Source,
    place::line_starts,
    secrecy::{Secrets, sounds_secret},
};

/// The text of a job or template with `***` for each secret that it spells out. A variable stays.
pub fn masked(text: &str) -> String {
    // The lines and columns have to be those that YAML counts.
    let text = text.trim_start_matches('\u{feff}');
    let bounds = [line_starts(text), vec![text.len()]].concat();
    let written: Vec<_> = bounds.windows(2).map(|line| &text[line[0]..line[1]]).collect();
    let lines: Vec<_> =
        written.iter().map(|it| stand_in(it.trim_end_matches(['\r', '\n']))).collect();
    let source = Source::file("", &lines.iter().flat_map(|it| [&it.0, "\n"]).collect::<String>());
    let secrets = Secrets::find(&source);
    // For each byte, whether it stands in the place of a secret, and whether it is hidden.
    let (mut placed, mut hidden) = (Vec::new(), Vec::new());
    for (number, (line, (_, harmless))) in (1..).zip(written.iter().zip(&lines)) {
        let mask = secrets.mask(&source, number);
        for (column, letter) in line.chars().enumerate() {
            let is_placed = mask.get(column) == Some(&None);
            placed.extend(iter::repeat_n(is_placed, letter.len_utf8()));
            hidden.extend(iter::repeat_n(is_placed && !harmless[column], letter.len_utf8()));
        }
    }
    assigned_secrets(text, &placed).into_iter().for_each(|secret| hidden[secret].fill(true));
    let show = |(at, letter): (usize, char)| match (hidden[at], at > 0 && hidden[at - 1]) {
        (false, _) => &text[at..at + letter.len_utf8()],
        (true, false) => "***",
        (true, true) => "",
    };
    text.char_indices().map(show).collect()
}

/// What `assign` and `capture` give to variables that sound secret, or that end up in a secret.
fn assigned_secrets(text: &str, placed: &[bool]) -> Vec<Range<usize>> {
    let words = |inner: Range<usize>| {
        let words = text[inner].split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(|word| !word.is_empty())
    };
    let insides = |open: &'static str, close: &'static str| {
        let starts = text.rmatch_indices(open).map(|(at, _)| at + 2);
        starts.filter_map(move |start| Some(start..start + text[start..].find(close)?))
    };
    let printed = insides("{{", "}}").filter(|inner| placed[inner.start]);
    let mut names: HashSet<_> = printed.flat_map(words).collect();
    let (mut secrets, mut capture_end) = (Vec::new(), 0);
    // From the end, since a variable is set before it is used.
    for tag in insides("{%", "%}") {
        let mut parts = words(tag.clone());
        let (verb, name) = (parts.next(), parts.next());
        let is_secret = name.is_some_and(|name| names.contains(name) || sounds_secret(name));
        match verb {
            Some("endcapture") => capture_end = tag.start - 2,
            Some("capture") if is_secret && tag.end + 2 <= capture_end => {
                names.extend(words(tag.end + 2..capture_end));
                secrets.push(tag.end + 2..capture_end);
            }
            Some("assign") if is_secret => {
                names.extend(parts);
                let code = text[tag.clone()].trim_end_matches([' ', '-']);
                let value = code.split_once('=').map_or("", |it| it.1.trim_start());
                if value.contains(['"', '\'']) || value.starts_with(char::is_numeric) {
                    secrets.push(tag.start + code.len() - value.len()..tag.start + code.len());
                }
            }
            _ => {}
        }
    }
    secrets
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
        if markup.is_some() && fill == ' ' && has_literal && sounds_secret(piece) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_whatever_ends_the_lines_or_starts_the_file() {
        for end in ["\n", "\r\n", "\r"] {
            let text = format!("token: maple{end}a: 1{end}password: maple\nb: 2{end}");
            let expected = text.replace("maple", "***");
            assert_eq!(masked(&text), expected);
            assert_eq!(masked(&format!("\u{feff}{text}")), expected);
        }
    }
}
