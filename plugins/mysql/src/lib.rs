//! MySQL and MariaDB, as a dialect of [`bulk_plugin_sql`].
//!
//! | Module | Job |
//! |---|---|
//! | `login` | From the options to a server, a user and TLS |
//! | `wire`, `error` | Blocking, interruptible calls on the asynchronous driver |
//! | `connection`, `catalogue`, `types`, `clock` | What the shared code asks of a database |
//! | `read`, `instants` | Rows out, by the binary protocol, with exact times in any zone |
//! | `load` | Rows in, by `LOAD DATA LOCAL` or else by `INSERT` |

mod catalogue;
mod clock;
mod connection;
mod error;
mod instants;
mod load;
mod login;
mod read;
mod types;
mod wire;

use bulk_core::{PluginTask, Result, Session, bulk_plugin};
use bulk_plugin_sql::{
    ServerOptions, SqlInput, SqlOutput,
    dialect::{Class, Connection, Dialect, Features, Purpose, SqlType, TableName},
};

use crate::{connection::Client, login::Login};

/// Reads a table or a query from MySQL or MariaDB.
#[bulk_plugin(input, name = "mysql", alias = "mariadb", schemes = ["mysql", "mariadb"])]
pub struct MysqlInput {
    #[task(flatten)]
    sql: SqlInput<Mysql>,
}

/// Loads a table in MySQL or MariaDB.
#[bulk_plugin(output, name = "mysql", alias = "mariadb", schemes = ["mysql", "mariadb"])]
pub struct MysqlOutput {
    #[task(flatten)]
    sql: SqlOutput<Mysql>,
}

bulk_plugin_sql::implement!(MysqlInput, MysqlOutput);

/// How to reach a MySQL or MariaDB database.
#[derive(PluginTask)]
pub struct Mysql {
    #[task(flatten)]
    server: ServerOptions,
    /// Whether `DATETIME` columns are not in the server's zone. They are then in UTC, but an input
    /// on a machine in another zone needs `source_timezone`.
    #[task(default)]
    use_legacy_datetime_code: bool,
}

impl Dialect for Mysql {
    fn features(&self) -> Features {
        Features {
            name: "mysql",
            transactional_ddl: false,
            max_loaders: 4,
            keeps_order: false,
            times_are_text: false,
            sorts_key_by_name: true,
            create_scratch: "CREATE TABLE",
            insert_override: "",
        }
    }

    fn connect(&self, session: &Session, purpose: Purpose) -> Result<Box<dyn Connection>> {
        Ok(Box::new(Client::open(session, Login::new(self, purpose)?, purpose)?))
    }

    fn quote(&self, name: &str) -> String {
        quote(name)
    }

    fn numbering(&self) -> &'static str {
        "AUTO_INCREMENT"
    }

    fn string(&self, text: &str) -> String {
        string(text)
    }

    fn literal(&self, value: &str, ty: &SqlType) -> String {
        match ty.class {
            Class::Timestamp { zoned: true, .. } => instants::literal(value),
            Class::Date if ty.declaration.starts_with("year") => format!("YEAR({})", string(value)),
            // Labels sort by their places, but would compare with text as text.
            _ if ty.declaration.starts_with("enum") => {
                let labels = types::Declared::new(&ty.declaration).labels();
                labels.iter().position(|label| label == value).map_or(0, |at| at + 1).to_string()
            }
            _ => string(value),
        }
    }

    fn compare_instant(&self, column: &str, operator: &str, utc: &str) -> Option<String> {
        Some(instants::compare(column, operator, utc))
    }

    fn upsert_clause(&self, columns: &[&str], rule: &[String]) -> Option<String> {
        Some(upsert_clause(columns, rule))
    }
}

fn upsert_clause(columns: &[&str], rule: &[String]) -> String {
    let overwrite = |name: &&str| format!("{0} = VALUES({0})", quote(name));
    let changes = match rule {
        [] => columns.iter().map(overwrite).collect(),
        rule => rule.to_vec(),
    };
    format!("ON DUPLICATE KEY UPDATE {}", changes.join("\n, "))
}

fn quote(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

fn qualified(table: &TableName) -> String {
    let database = table.schema.as_deref().map_or(String::new(), |name| quote(name) + ".");
    database + &quote(&table.name)
}

/// What a backslash means depends on `sql_mode`, so text that has one is spelled in hexadecimal.
fn string(text: &str) -> String {
    if !text.contains('\\') {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut digits = Vec::new();
    push_hex(text.as_bytes(), &mut digits);
    format!("_utf8mb4 X'{}'", String::from_utf8_lossy(&digits))
}

fn push_hex(bytes: &[u8], out: &mut Vec<u8>) {
    let digit = |value: u8| b"0123456789ABCDEF"[usize::from(value)];
    out.extend(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
}
