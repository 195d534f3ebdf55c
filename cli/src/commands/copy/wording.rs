//! Messages that are written for a job file, in terms of this command's flags.

use bulk_core::Error;

/// The words of messages that are meant for a job file, and the same for this command.
const FLAGS: [(&str, &str); 9] = [
    (
        "use `insert` or `merge`, or set `if_exists: replace`",
        "use `--mode append` or `merge`, or add `--set out.if_exists=replace`",
    ),
    ("with `out.table`", "with `--set out.table=NAME`"),
    ("`out.if_exists`", "`--mode`"),
    ("`merge_keys`", "`--key`"),
    ("`in` matches no file, so there is nothing to guess from", "the source matches no file"),
    ("make `in` match", "make the source match"),
    ("set `parser.type`", "name the format with `--from`"),
    (" in the seed", " (as `--set in.parser.OPTION=VALUE`)"),
    ("; give the column ", "; with `--column 'NAME={...}'`, give the column "),
];

fn in_flags(message: &str) -> String {
    FLAGS.iter().fold(message.to_owned(), |message, (option, flag)| message.replace(option, flag))
}

pub fn warn(doubt: &str) {
    tracing::warn!("{}", in_flags(doubt));
}

pub fn reworded(error: Error) -> Error {
    let mut message = in_flags(error.message());
    if message.contains("The type was guessed") {
        message += " Give it with `--column NAME=TYPE`, or use `--strings`.";
    }
    error.with_message(message)
}
