//! Text that servers take and give in the same way.

use bulk_core::printable;

/// The most characters of a server's message, which may quote a value of any length.
const LONGEST: usize = 400;

/// A server's message on one line, cut short and safe to print.
pub fn brief(message: &str) -> String {
    let line = message.replace('\n', " ");
    match line.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", printable(&line[..end])),
        None => printable(&line),
    }
}

/// The pattern for `LIKE ... ESCAPE '!'` that matches what starts with `prefix`.
pub fn like_prefix(prefix: &str) -> String {
    prefix.replace('!', "!!").replace('_', "!_").replace('%', "!%") + "%"
}
