//! SQLite, as a dialect of `bulk-plugin-sql`. The library is compiled in.
//!
//! SQLite has five kinds of value, and any column may hold any of them. So a column's declared
//! type is taken as a promise, which each value is checked against as it is read. What SQLite has
//! no kind for is stored as text: dates, times, JSON, NaN, and decimals of more than 15 digits.

mod catalogue;
mod connection;
mod error;
mod load;
mod lock;
mod read;
mod types;

use std::{path::PathBuf, time::Duration};

use bulk_core::{
    Error, PluginTask, Result, Session, bulk_plugin,
    config::{Secret, Spanned},
    durable,
};
use bulk_plugin_sql::{
    SqlInput, SqlOutput,
    dialect::{Class, Connection, Dialect, Features, Purpose, SqlType},
};

/// Reads a table or a query from an SQLite file.
#[bulk_plugin(input, name = "sqlite", schemes = ["sqlite"], extensions = ["sqlite", "sqlite3", "db"])]
pub struct SqliteInput {
    #[task(flatten)]
    sql: SqlInput<Sqlite>,
}

/// Loads a table in an SQLite file, and creates either if it is missing.
#[bulk_plugin(output, name = "sqlite", schemes = ["sqlite"], extensions = ["sqlite", "sqlite3", "db"])]
pub struct SqliteOutput {
    #[task(flatten)]
    sql: SqlOutput<Sqlite>,
}

bulk_plugin_sql::implement!(SqliteInput, SqliteOutput);

/// An SQLite file.
#[derive(PluginTask)]
#[task(check = Self::check)]
pub struct Sqlite {
    /// The database's file.
    path: Option<PathBuf>,
    /// The file as a URL, in place of `path`: `sqlite:shop.db` or `sqlite:///data/shop.db`.
    url: Option<Spanned<Secret>>,
    /// How long to wait while another program has the file locked.
    #[task(default = "30s", operational)]
    busy_timeout: Duration,
}

impl Sqlite {
    fn check(&self) -> Result<()> {
        self.path().map(drop)
    }

    /// The path is absolute, so that SQLite takes no name for anything but a file.
    fn path(&self) -> Result<PathBuf> {
        let path = match (&self.path, &self.url) {
            (Some(path), _) => path.clone(),
            (None, Some(url)) => file_of(url.expose())
                .ok_or_else(|| url.error("expected `sqlite:FILE`, with no `?` after it"))?,
            (None, None) => return Err(Error::config("set `path` to the database's file")),
        };
        let path = durable::resolve(&path);
        let folder = durable::folder_of(&path).canonicalize().ok();
        let real = folder.zip(path.file_name()).map(|(folder, name)| Ok(folder.join(name)));
        let real = real.unwrap_or_else(|| std::path::absolute(&path));
        real.map_err(|why| Error::io(format_args!("cannot find {path:?}"), why))
    }
}

fn file_of(url: &str) -> Option<PathBuf> {
    let file = url.strip_prefix("jdbc:").unwrap_or(url).strip_prefix("sqlite:")?;
    let file = file.strip_prefix("file:").unwrap_or(file);
    let file = file.strip_prefix("//").unwrap_or(file);
    (!file.is_empty() && file != ":memory:" && !file.contains('?')).then(|| file.into())
}

impl Dialect for Sqlite {
    fn features(&self) -> Features {
        Features {
            name: "sqlite",
            transactional_ddl: true,
            max_loaders: 1,
            keeps_order: true,
            times_are_text: true,
            sorts_key_by_name: false,
            create_scratch: "CREATE TABLE",
            insert_override: "",
        }
    }

    fn connect(&self, session: &Session, purpose: Purpose) -> Result<Box<dyn Connection>> {
        let mut file = connection::File::open(self.path()?, purpose, self.busy_timeout)?;
        file.serves_many = session.member().is_some();
        Ok(Box::new(file))
    }

    fn file(&self) -> Option<String> {
        Some(self.path().ok()?.display().to_string())
    }

    fn quote(&self, name: &str) -> String {
        quote(name)
    }

    fn literal(&self, value: &str, ty: &SqlType) -> String {
        // Nothing converts text for a comparison with an expression, whose type is not known.
        let is_unknown = ty.declaration.is_empty() && ty.class == Class::Other;
        match value.parse::<i64>() {
            Ok(number) if is_unknown => format!("({number})"),
            _ => self.string(value),
        }
    }
}

/// In double quotes, a name that is no column's would be taken for a text.
fn quote(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}
