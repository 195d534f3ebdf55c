//! Guesses where a record starts, in text from the middle of a file.

use super::{
    fences::Offsets,
    layout::Layout,
    lexer::{Item, Lexer},
};

/// How many records are read to judge a place.
const SAMPLE: usize = 8;

/// In a window this long, any line is a better guess than none.
const AMPLE: usize = 1 << 20;

/// The first line of `window` starts either a record or the rest of a quoted value.
///
/// Read as the latter, it nearly always breaks at the next opening quote unless that is what it is.
/// So the end of that reading is preferred, if there is one and the records after it are as good.
pub(super) fn record_start(layout: &Layout, window: &[u8]) -> Option<usize> {
    // The first byte may be the second half of a CRLF.
    let line = layout.dialect.next_line_end(window, window.len().min(1))?.end;
    let after_value = Lexer::new(&layout.dialect, window, false).record_after_quotes(line);
    let (line_score, sampled) = score(layout, window, line);
    match after_value.map(|start| (start, score(layout, window, start))) {
        // A record that does not end in the window counts for neither.
        Some((start, (good, read))) if good > 0 && good * sampled >= line_score * read => {
            Some(start)
        }
        _ => (line_score > 0 || window.len() >= AMPLE).then_some(line),
    }
}

/// How many of the first records from `at` have a good shape, and out of how many.
fn score(layout: &Layout, window: &[u8], mut at: usize) -> (usize, usize) {
    let mut lexer = Lexer::new(&layout.dialect, window, false);
    let (mut fences, mut good, mut read) = (Offsets::default(), 0, 0);
    while read < SAMPLE
        && let Some((item, next)) = lexer.item(at, &mut fences)
    {
        good += usize::from(item == Item::Record && layout.allows(fences.len() - 1));
        read += usize::from(item != Item::Nothing);
        fences.clear();
        at = next;
    }
    (good, read)
}
