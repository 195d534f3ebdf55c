//! For parsers whose records are lines, ended by LF, CR or CRLF.

use std::{iter, ops::Range};

/// How much of `text` is whole lines, and where each that is not empty is, without its end. If
/// `last`, the final line needs no end.
pub fn split(text: &[u8], last: bool) -> (usize, impl Iterator<Item = Range<usize>>) {
    let whole = || memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1);
    let len = if last { text.len() } else { whole() };
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', &text[..len]).chain(iter::once(len));
    let lines = ends.map(move |end| std::mem::replace(&mut start, end + 1)..end);
    (len, lines.filter(|line| !line.is_empty()))
}

/// Where the first line starts in `window`, which is from anywhere in a file.
pub fn first_start(window: &[u8]) -> Option<usize> {
    let end = memchr::memchr2(b'\n', b'\r', window)?;
    Some(end + if window[end..].starts_with(b"\r\n") { 2 } else { 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_with_no_end_waits_unless_it_is_the_last() {
        let read = |last| {
            let (len, lines) = split(b"a\r\n\nbc\rd", last);
            (len, lines.collect::<Vec<_>>())
        };
        assert_eq!(read(false), (7, vec![0..1, 4..6]));
        assert_eq!(read(true), (8, vec![0..1, 4..6, 7..8]));
        assert_eq!(first_start(b"a\r\nb"), Some(3));
    }
}
