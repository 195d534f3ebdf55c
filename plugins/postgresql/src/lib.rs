//! PostgreSQL, as a dialect of [`bulk_plugin_sql`].
//!
//! | Module | Job |
//! |---|---|
//! | `login`, `passfile`, `tls` | From the options and the environment to a server and a user |
//! | `wire`, `error` | Blocking, interruptible calls on the asynchronous driver |
//! | `connection`, `catalogue`, `types` | What the shared code asks of a database |
//! | `copy` | Rows in and out by `COPY`, a column at a time |

mod catalogue;
mod connection;
mod copy;
mod error;
mod login;
mod passfile;
mod tls;
mod types;
mod wire;

use bulk_core::{PluginTask, Result, Session, bulk_plugin};
use bulk_plugin_sql::{
    ServerOptions, SqlInput, SqlOutput,
    dialect::{Class, Connection, Dialect, Features, Purpose, SqlType, TableName},
};

use crate::{connection::Backend, login::Login};

/// The most bytes in a name.
const NAME_BYTES: usize = 63;

/// Reads a table or a query from PostgreSQL.
#[bulk_plugin(input, name = "postgresql", schemes = ["postgresql", "postgres"])]
pub struct PostgresqlInput {
    #[task(flatten)]
    sql: SqlInput<Postgresql>,
}

/// Loads a table in PostgreSQL.
#[bulk_plugin(output, name = "postgresql", schemes = ["postgresql", "postgres"])]
pub struct PostgresqlOutput {
    #[task(flatten)]
    sql: SqlOutput<Postgresql>,
}

bulk_plugin_sql::implement!(PostgresqlInput, PostgresqlOutput);

/// How to reach a PostgreSQL database. What is left out comes from the `PG*` variables.
#[derive(PluginTask)]
pub struct Postgresql {
    #[task(flatten)]
    server: ServerOptions,
    /// The table's schema, which is also the search path. Left out, it is `public`.
    schema: Option<String>,
    /// The role to take on after logging in.
    role_name: Option<String>,
    /// The name that the server shows for the connections. Left out, it is `bulk`.
    #[task(operational)]
    application_name: Option<String>,
    /// How many milliseconds a statement may take. Left out or 0, the server's setting holds.
    #[task(operational)]
    statement_timeout_millis: Option<i32>,
}

impl Dialect for Postgresql {
    fn features(&self) -> Features {
        Features {
            name: "postgresql",
            transactional_ddl: true,
            max_loaders: 8,
            keeps_order: false,
            times_are_text: false,
            sorts_key_by_name: false,
            create_scratch: "CREATE UNLOGGED TABLE",
            insert_override: "OVERRIDING SYSTEM VALUE",
        }
    }

    fn connect(&self, session: &Session, purpose: Purpose) -> Result<Box<dyn Connection>> {
        Ok(Box::new(Backend::open(session, Login::new(self, purpose)?)?))
    }

    fn quote(&self, name: &str) -> String {
        quote(name)
    }

    fn kept_name<'a>(&self, name: &'a str) -> &'a str {
        &name[..name.floor_char_boundary(NAME_BYTES)]
    }

    fn string(&self, text: &str) -> String {
        string(text)
    }

    fn literal(&self, value: &str, ty: &SqlType) -> String {
        match ty.class {
            Class::Timestamp { zoned: true, .. } => string(&format!("{value}+00")),
            _ => string(value),
        }
    }
}

fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn qualified(table: &TableName) -> String {
    let parts: Vec<_> = table.schema.iter().chain([&table.name]).map(|it| quote(it)).collect();
    parts.join(".")
}

/// The `E` form reads the same whatever `standard_conforming_strings` is.
fn string(text: &str) -> String {
    format!("E'{}'", text.replace('\\', "\\\\").replace('\'', "''"))
}
