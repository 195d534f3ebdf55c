//! SQLite's errors, as bulk's.

use bulk_core::{Error, ErrorKind};
use rusqlite::ErrorCode::*;

/// SQLite's own message, without the statement, and what to do about it.
pub(crate) fn error(error: rusqlite::Error) -> Error {
    let (code, message) = match error {
        rusqlite::Error::SqlInputError { error, msg, .. } => (Some(error.code), msg),
        other => (other.sqlite_error_code(), other.to_string()),
    };
    let kind = match code {
        Some(ConstraintViolation | TypeMismatch | TooBig | DatabaseCorrupt) => ErrorKind::Data,
        Some(
            DatabaseBusy
            | DatabaseLocked
            | FileLockingProtocolFailed
            | SchemaChanged
            | DiskFull
            | SystemIoFailure
            | OutOfMemory
            | OperationInterrupted,
        ) => ErrorKind::Temporary,
        _ => ErrorKind::Config,
    };
    Error::new(kind, message)
}
