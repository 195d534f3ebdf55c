//! The charset of files that do not state one.

use std::iter;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use simdutf8::basic::from_utf8;

use super::sample::{Bytes, inner_lines};
use crate::{charset::Charset, lines};

/// How much text outside ASCII the detector is shown, which is plenty for it and bounds its time.
const EVIDENCE_BYTES: usize = 32 << 10;

pub(super) fn detect(files: &[Bytes]) -> Charset {
    let unicode = files.first().map_or(Charset::UTF_8, |file| Charset::of_unicode(&file.head));
    if unicode != Charset::UTF_8 {
        return unicode;
    }
    let (mut evidence, mut is_ascii) = (Vec::new(), true);
    for file in files.iter().filter(|file| Charset::of_bom(&file.head).is_none()) {
        // A head that is not the whole file may end in half a character.
        let last_plain = file.head.iter().rposition(|byte| *byte < b'0').filter(|_| !file.whole);
        let head = &file.head[..last_plain.unwrap_or(file.head.len())];
        let later = file.later.iter().map(|window| inner_lines(window));
        let parts: Vec<_> = iter::once(head).chain(later).collect();
        if parts.iter().all(|part| part.is_ascii()) {
            continue;
        } else if parts.iter().all(|it| from_utf8(it).is_ok()) || is_mostly_utf8(&parts) {
            return Charset::UTF_8;
        }
        let lines = parts.iter().flat_map(|it| lines::split(it, true).1.map(|line| &it[line]));
        for line in lines.filter(|line| !line.is_ascii()) {
            if evidence.len() >= EVIDENCE_BYTES {
                break;
            }
            is_ascii = false;
            let words = without_signs(line);
            if !words.is_ascii() {
                evidence.extend(words.iter().chain(b"\n"));
            }
        }
    }
    if is_ascii {
        return Charset::UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&evidence[..evidence.len().min(EVIDENCE_BYTES)], false);
    // The web's names stand for the wider Windows charsets.
    let name = match detector.guess(None, Utf8Detection::Deny).name() {
        "Shift_JIS" => "MS932",
        "EUC-KR" => "MS949",
        "Big5" => "MS950",
        name => name,
    };
    Charset::named(name).unwrap_or_default()
}

/// A line without the signs that go with figures, as in `£5`, `36½` and `16 µm`. The detector weighs
/// letters, and would take such a sign for a letter of another script.
fn without_signs(line: &[u8]) -> Vec<u8> {
    let is_letter = |at: usize| line.get(at).is_some_and(|it| *it > b'@');
    let is_sign = |at: usize| match line[at] {
        _ if at > 0 && is_letter(at - 1) => false,
        0xB0 | 0xB5 => line.get(at + 1).is_none_or(u8::is_ascii),
        0xA0..=0xBF => !is_letter(at + 1),
        _ => false,
    };
    (0..line.len()).map(|at| if is_sign(at) { b' ' } else { line[at] }).collect()
}

/// Whether text is UTF-8 with at most a few bad bytes. A run stops at those, whereas any other
/// charset would garble the rest without a word.
fn is_mostly_utf8(parts: &[&[u8]]) -> bool {
    let (mut sound, mut broken) = (0, 0);
    for chunk in parts.iter().flat_map(|part| part.utf8_chunks()) {
        sound += chunk.valid().bytes().filter(|byte| *byte >= 0xC0).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    sound > 2 * broken
}
