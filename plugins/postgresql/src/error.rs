//! What the driver's errors mean to a job.

use std::{error::Error as _, io};

use bulk_core::{Error, ErrorKind};
use bulk_plugin_sql::dialect::brief;
use tokio_postgres::error::{DbError, SqlState};

pub(crate) fn explain(error: &tokio_postgres::Error) -> Error {
    if let Some(refusal) = error.as_db_error() {
        return Error::new(kind(refusal.code()), message(refusal));
    }
    let cause = error.source().map_or(error.to_string(), ToString::to_string);
    let network = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    match network.map(io::Error::kind) {
        _ if is_tls(error) => Error::config(format_args!(
            "TLS failed: {cause}; check `host`, `ssl` and `ssl_root_cert`"
        )),
        Some(io::ErrorKind::InvalidInput) => Error::config(format_args!("{error}: {cause}")),
        Some(_) => Error::temporary(format_args!("the connection failed: {cause}")),
        None if error.is_closed() => lost(),
        None if cause == "password missing" => Error::config(
            "the server asks for a password; set `password` or PGPASSWORD, or add it to ~/.pgpass",
        ),
        None if cause == "server does not support TLS" => {
            Error::config("the server does not offer TLS, which `ssl` demands")
        }
        None => Error::config(format_args!("{error}: {cause}")),
    }
}

pub(crate) fn lost() -> Error {
    Error::temporary("the connection to the server was lost")
}

/// Whether the two ends could not agree on TLS, as opposed to losing each other.
pub(crate) fn is_tls(error: &tokio_postgres::Error) -> bool {
    let network = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    network.and_then(io::Error::get_ref).is_some_and(|cause| cause.is::<rustls::Error>())
}

fn kind(code: &SqlState) -> ErrorKind {
    let is_busy = [
        SqlState::LOCK_NOT_AVAILABLE,
        SqlState::OBJECT_IN_USE,
        SqlState::IDLE_IN_TRANSACTION_SESSION_TIMEOUT,
    ];
    match code.code().get(..2).unwrap_or_default() {
        _ if is_busy.contains(code) => ErrorKind::Temporary,
        // The connection, a rollback, resources, an operator, the system, an old snapshot, a fault.
        "08" | "40" | "53" | "57" | "58" | "72" | "XX" => ErrorKind::Temporary,
        // A value, a constraint, a limit, or an exception in a trigger or a routine.
        "09" | "21" | "22" | "23" | "27" | "2F" | "38" | "39" | "44" | "54" | "P0" => {
            ErrorKind::Data
        }
        _ => ErrorKind::Config,
    }
}

fn message(refusal: &DbError) -> String {
    let mut message = String::new();
    // The context of a `COPY` is `COPY table, line 1, column name: "value"`.
    let copied = refusal.where_().filter(|context| context.starts_with("COPY "));
    if let Some((_, column)) = copied.and_then(|context| context.split_once(", column ")) {
        message = format!("column {:?}: ", column.split_once(": ").map_or(column, |it| it.0));
    }
    message += &brief(refusal.message());
    // The detail of these is the whole row.
    let shows_row = [
        SqlState::NOT_NULL_VIOLATION,
        SqlState::CHECK_VIOLATION,
        SqlState::WITH_CHECK_OPTION_VIOLATION,
    ];
    let detail = refusal.detail().filter(|_| !shows_row.contains(refusal.code()));
    for more in detail.into_iter().chain(refusal.hint()) {
        message = format!("{message}\n{}", brief(more));
    }
    message
}
