//! What the driver's errors mean to a job.

use bulk_core::{Error, ErrorKind};
use bulk_plugin_sql::dialect::brief;
use mysql_async::{DriverError, IoError, ServerError};
use rustls::CertificateError::NotValidForNameContext;

pub(crate) fn explain(error: &mysql_async::Error) -> Error {
    use mysql_async::Error::{Driver, Io, Server};
    let tls = |why: &dyn std::fmt::Display| {
        Error::config(format_args!("TLS failed: {why}; check `host`, `ssl` and `ssl_root_cert`"))
    };
    match error {
        Server(refusal) => Error::new(kind(refusal), message(refusal.code, &refusal.message)),
        Io(IoError::Tls(why)) => tls(why),
        Io(IoError::Io(why)) if is_tls(error) => tls(why),
        Io(IoError::Io(why)) => Error::temporary(format_args!("the connection failed: {why}")),
        Driver(DriverError::ConnectionClosed | DriverError::PacketOutOfOrder) => lost(),
        Driver(DriverError::NoClientSslFlagFromServer) => {
            Error::config("the server does not offer TLS, which `ssl` demands")
        }
        Driver(DriverError::CleartextPluginDisabled) => Error::config(
            "the server asks for the password itself, which is sent only under `ssl: true`",
        ),
        Driver(DriverError::LocalInfile(_)) => Error::config(
            "the server asks for a local file, and bulk never sends one; read it with `type: file`",
        ),
        Driver(DriverError::StmtParamsMismatch { .. } | DriverError::MixedParams) => {
            Error::config("the query has a `?` or a `:name` that nothing gives a value to")
        }
        Driver(why) => Error::config(why),
        other => Error::config(other),
    }
}

pub(crate) fn lost() -> Error {
    Error::temporary("the connection to the server was lost")
}

/// Whether the two ends could not agree on TLS, as opposed to losing each other.
pub(crate) fn is_tls(error: &mysql_async::Error) -> bool {
    let mysql_async::Error::Io(IoError::Io(why)) = error else { return false };
    why.get_ref().is_some_and(|cause| cause.is::<rustls::Error>())
}

/// A host that the server's certificate names, if its only fault is not to name the one asked for.
pub(crate) fn certified_host(error: &mysql_async::Error) -> Option<String> {
    let mysql_async::Error::Io(IoError::Io(why)) = error else { return None };
    let rustls::Error::InvalidCertificate(NotValidForNameContext { presented, .. }) =
        why.get_ref()?.downcast_ref()?
    else {
        return None;
    };
    presented.iter().find_map(|name| {
        let host = name.strip_prefix("DnsName(").or(name.strip_prefix("IpAddress("))?;
        Some(host.trim_matches([')', '"']).replace('*', "any"))
    })
}

/// The server's words, which may quote a value, and the number to look them up by.
pub(crate) fn message(code: u16, text: &str) -> String {
    format!("{} (error {code})", brief(text))
}

/// Many errors have the catch-all state `HY000`, and are told apart only by their numbers.
fn kind(refusal: &ServerError) -> ErrorKind {
    match (refusal.code, refusal.state.get(..2).unwrap_or_default()) {
        // A bad handshake, an ambiguous name, a count of columns, a login that is not supported.
        (1043 | 1052 | 1136 | 1222 | 1241 | 1251, _) => ErrorKind::Config,
        // A packet too large, a missing value, a bad one, a check, no partition for the value.
        (1153 | 1301 | 1364 | 1366 | 1369 | 1526 | 3819, _) => ErrorKind::Data,
        // No room on the disk, in memory, for locks or for connections.
        (3 | 1021 | 1030 | 1037 | 1038 | 1040 | 1041 | 1114 | 1135 | 1203 | 1206 | 1226, _)
        // A conflict with another transaction, or a wait that was too long.
        | (1020 | 1180 | 1205 | 1412 | 1615 | 1969 | 3024 | 3058 | 3101 | 3572 | 4031, _)
        // A server that is read-only, as during a failover.
        | (1290 | 1836, _)
        // The connection, a rollback, a statement that was killed.
        | (_, "08" | "40" | "70") => ErrorKind::Temporary,
        // A cut value, a subquery's rows, a bad value, a constraint, a view's check, a signal.
        (_, "01" | "21" | "22" | "23" | "44" | "45") => ErrorKind::Data,
        _ => ErrorKind::Config,
    }
}
