//! The contract that every database dialect keeps. Another joins it as a variant of [`Database`].

mod cursors;
mod modes;
mod sqlite;
mod tables;
mod values;

use std::ops::Deref;

use bulk_tests::{Engine, Lease, Outcome, Sandbox};
use rusqlite::{fallible_iterator::FallibleIterator, types::ValueRef};

/// An empty database, and a sandbox to run jobs on it in.
struct Database {
    sandbox: Sandbox,
    server: Option<Lease>,
}

impl Database {
    fn sqlite() -> Self {
        Self { sandbox: Sandbox::default(), server: None }
    }

    fn postgresql() -> Self {
        Self { server: Some(Engine::Postgresql.lease()), ..Self::sqlite() }
    }

    fn mysql() -> Self {
        Self { server: Some(Engine::Mysql.lease()), ..Self::sqlite() }
    }

    /// The one of three things that is for this database.
    fn pick<T>(&self, sqlite: T, postgresql: T, mysql: T) -> T {
        match self.server.as_ref().map(|server| server.engine) {
            None => sqlite,
            Some(Engine::Postgresql) => postgresql,
            Some(Engine::Mysql) => mysql,
        }
    }

    /// Runs statements that have names in double quotes. Rows come back with `|` between columns
    /// and a space between rows.
    #[track_caller]
    fn sql(&self, statements: &str) -> String {
        let quotes = self.pick("", "", "SET sql_mode = concat(@@sql_mode, ',ANSI_QUOTES'); ");
        let rows = match &self.server {
            Some(server) => server.sql(&format!("{quotes}{statements}")),
            None => sqlite_sql(self, statements),
        };
        rows.lines().collect::<Vec<_>>().join(" ")
    }

    /// The names of the tables, without that of the markers.
    fn tables(&self) -> String {
        let names = self.pick(
            "SELECT name FROM sqlite_schema WHERE type = 'table'",
            "SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'",
            "SELECT table_name AS name FROM information_schema.tables WHERE table_schema = 'cases'",
        );
        self.sql(&format!(
            "SELECT name FROM ({names}) AS t WHERE name <> '_bulk_commits' ORDER BY 1"
        ))
    }

    /// An `in` or an `out` with these `options`.
    fn section(&self, options: &str) -> String {
        let file = || format!("type: sqlite, path: {}", self.path("cases.db").display());
        let reach = self.server.as_ref().map_or_else(file, |server| server.options(server.port));
        format!("{{{reach}, {options}}}")
    }

    /// Writes a job that loads `in/`, whose columns are given as `id: long, v: string`.
    fn load_job(&self, columns: &str, out: &str) {
        let columns = columns.split(", ").map(|it| it.rsplit_once(": ").unwrap());
        let columns: Vec<_> =
            columns.map(|(name, ty)| format!("{{name: {name}, type: {ty}}}")).collect();
        let parser = format!("{{type: csv, columns: [{}]}}", columns.join(", "));
        self.job(
            &format!("{{type: file, path_prefix: in/, parser: {parser}}}"),
            &self.section(out),
        );
    }

    fn job(&self, input: &str, output: &str) {
        self.write("job.yml", format!("in: {input}\nout: {output}\nexec: {{retry_limit: 0}}\n"));
    }

    /// Loads one file of the columns `id` and `v`.
    fn load(&self, rows: &str, out: &str) -> Outcome {
        self.write("in/a.csv", rows);
        self.load_job("id: long, v: string", out);
        self.bulk("run job.yml")
    }

    /// Copies from one table to another.
    fn copy(&self, input: &str, output: &str, flags: &str) -> Outcome {
        self.job(&self.section(input), &self.section(output));
        self.bulk(&format!("run job.yml {flags}"))
    }

    /// The rows that an input gives, with a space between them.
    #[track_caller]
    fn dump(&self, input: &str, flags: &str) -> String {
        self.job(&self.section(input), "{type: stdout}");
        let rows = self.bulk(&format!("run job.yml {flags}")).exits(0).stdout;
        rows.lines().collect::<Vec<_>>().join(" ")
    }
}

impl Deref for Database {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// Runs statements on the file `cases.db`, and prints the rows as a server's client does.
#[track_caller]
fn sqlite_sql(sandbox: &Sandbox, statements: &str) -> String {
    let db = rusqlite::Connection::open(sandbox.path("cases.db")).unwrap();
    let (mut batch, mut printed) = (rusqlite::Batch::new(&db, statements), String::new());
    while let Some(mut statement) = batch.next().unwrap() {
        let columns = statement.column_count();
        let mut rows = statement.query([]).unwrap();
        while let Some(row) = rows.next().unwrap() {
            let cells = (0..columns).map(|at| match row.get_ref_unwrap(at) {
                ValueRef::Null => "NULL".into(),
                ValueRef::Integer(integer) => integer.to_string(),
                ValueRef::Real(real) => format!("{real:?}"),
                ValueRef::Text(text) | ValueRef::Blob(text) => String::from_utf8_lossy(text).into(),
            });
            printed += &(cells.collect::<Vec<_>>().join("|") + "\n");
        }
    }
    printed
}

/// Makes a test of each function for each database.
macro_rules! for_databases {
    ($($test:ident),+ $(,)?) => {
        for_databases!(@on sqlite: $($test),+);
        for_databases!(@on postgresql: $($test),+);
        for_databases!(@on mysql: $($test),+);
    };
    (@on $database:ident: $($test:ident),+) => {
        mod $database {
            $(
                #[test]
                fn $test() {
                    super::$test(&super::Database::$database());
                }
            )+
        }
    };
}
use for_databases;
