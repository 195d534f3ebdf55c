//! One connection to a file.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Once,
    time::{Duration, SystemTime},
};

use bulk_core::{Error, Result, Type, durable, page::Timestamp, plugin::Profile, time::Zone};
use bulk_plugin_sql::dialect::{
    Batch, Class, Connection, Field, Interrupt, Load, NewColumn, Purpose, Read, RowEncoder,
    SqlType, Table, TableName, Transaction, Writer,
};
use rusqlite::{OpenFlags, fallible_iterator::FallibleIterator, ffi, types::ValueRef};

use crate::{catalogue, error::error, load, lock::Lock, quote, read, types};

/// `EXTRA` also syncs the removal of the journal, which is what commits.
const SETTINGS: &str = "PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON; \
                        PRAGMA cache_size = -32768";

/// Up to this many rows, copying a table is quicker than renaming it among hundreds of others.
const COPIED_ROWS: usize = 20_000;

pub(crate) struct File {
    db: rusqlite::Connection,
    path: PathBuf,
    purpose: Purpose,
    busy_timeout: Duration,
    /// The file is missing, and an empty database in memory stands in until something is written.
    is_unborn: bool,
    /// What began the open transaction.
    begun: Option<&'static str>,
    /// Whether it serves many tables, one after another.
    pub serves_many: bool,
    /// After `db`, so that they are released once its transaction has ended.
    locks: HashMap<String, Lock>,
}

impl File {
    pub fn open(path: PathBuf, purpose: Purpose, busy_timeout: Duration) -> Result<Self> {
        stop_counting_memory();
        let unreadable = |why| Error::io(format_args!("cannot open {}", path.display()), why);
        let (is_unborn, busy_timeout) = match purpose {
            Purpose::Input => (path.metadata().map(|_| false).map_err(unreadable)?, busy_timeout),
            Purpose::Output { lock_wait } => {
                Lock::sweep(&path);
                (!path.try_exists().map_err(unreadable)?, lock_wait.unwrap_or(busy_timeout))
            }
        };
        let db = match is_unborn {
            true => rusqlite::Connection::open_in_memory().map_err(error)?,
            false => connect(&path, OpenFlags::empty(), busy_timeout)?,
        };
        Ok(Self {
            db,
            path,
            purpose,
            busy_timeout,
            is_unborn,
            begun: None,
            serves_many: false,
            locks: HashMap::new(),
        })
    }

    /// The connection, to a file that exists.
    fn born(&mut self) -> Result<&rusqlite::Connection> {
        if self.is_unborn {
            let folder = durable::folder_of(&self.path);
            durable::create_folders(folder)
                .map_err(|why| Error::io(format_args!("cannot make {}", folder.display()), why))?;
            self.db = connect(&self.path, OpenFlags::SQLITE_OPEN_CREATE, self.busy_timeout)?;
            self.is_unborn = false;
        }
        Ok(&self.db)
    }

    /// Renames a small, plain table by copying it, and says whether it was one. `ALTER TABLE` parses
    /// the whole schema, which for each of many tables takes quadratic time.
    fn move_small(&mut self, from: &str, to: &str) -> Result<bool> {
        let Some(definition) = catalogue::definition(&self.db, from).map_err(error)? else {
            return Ok(false);
        };
        let (name, from, to) = (from.replace('\'', "''"), quote(from), quote(to));
        let hindrance = format!(
            "SELECT 1 FROM pragma_table_xinfo('{name}', 'main') WHERE hidden \
             UNION ALL SELECT * FROM (SELECT 1 FROM main.{from} LIMIT 1 OFFSET {COPIED_ROWS})"
        );
        if !self.query(&hindrance)?.is_empty() {
            return Ok(false);
        }
        self.execute(&format!(
            "CREATE TABLE main.{to} {definition}; INSERT INTO main.{to} SELECT * FROM main.{from}; \
             DROP TABLE main.{from}"
        ))?;
        Ok(true)
    }
}

/// SQLite takes a lock to count each allocation, which costs a load a fifth of its writer's time.
#[expect(unsafe_code)]
fn stop_counting_memory() {
    static ONCE: Once = Once::new();
    // SAFETY: The option takes one `int`. Every connection here waits for this call, and SQLite
    // refuses it harmlessly if the program has opened one of its own before.
    ONCE.call_once(|| _ = unsafe { ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0) });
}

fn connect(path: &Path, flags: OpenFlags, busy_timeout: Duration) -> Result<rusqlite::Connection> {
    let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let open = || {
        let db = rusqlite::Connection::open_with_flags(path, flags)?;
        db.busy_timeout(busy_timeout.min(Duration::from_millis(i32::MAX as u64)))?;
        db.execute_batch(SETTINGS).map(|()| db)
    };
    open().map_err(|why| error(why).at(path.display()))
}

fn run(db: &rusqlite::Connection, sql: &str) -> rusqlite::Result<()> {
    let mut statements = rusqlite::Batch::new(db, sql);
    while let Some(mut statement) = statements.next()? {
        let mut rows = statement.query([])?;
        while rows.next()?.is_some() {}
    }
    Ok(())
}

impl Connection for File {
    fn execute(&mut self, sql: &str) -> Result<()> {
        run(self.born()?, sql).map_err(error)
    }

    fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>> {
        let text = |value: ValueRef<'_>| match value {
            ValueRef::Null => None,
            ValueRef::Integer(integer) => Some(integer.to_string()),
            ValueRef::Real(real) => Some(real.to_string()),
            ValueRef::Text(text) | ValueRef::Blob(text) => {
                Some(String::from_utf8_lossy(text).into())
            }
        };
        let mut statement = self.db.prepare(sql).map_err(error)?;
        let columns = 0..statement.column_count();
        let rows = statement
            .query_map([], |row| columns.clone().map(|at| row.get_ref(at).map(text)).collect());
        rows.and_then(Iterator::collect).map_err(error)
    }

    fn is_alive(&mut self) -> bool {
        !self.is_unborn
    }

    fn interrupter(&self) -> Interrupt {
        let handle = self.db.get_interrupt_handle();
        Box::new(move || handle.interrupt())
    }

    fn begin(&mut self, transaction: Transaction<'_>) -> Result<()> {
        let writes = matches!(transaction, Transaction::Write(_));
        if writes && self.serves_many && !self.db.is_autocommit() {
            // The table is published in the transaction that has staged it.
            return Ok(());
        }
        let begin = if writes { "BEGIN IMMEDIATE" } else { "BEGIN" };
        self.begun = Some(begin);
        self.execute(begin)
    }

    fn carry_on(&mut self) -> Result<()> {
        self.begun.filter(|_| self.db.is_autocommit()).map_or(Ok(()), |begin| self.execute(begin))
    }

    fn commit(&mut self) -> Result<()> {
        self.begun = None;
        self.execute("COMMIT")
    }

    fn rollback(&mut self) -> Result<()> {
        self.begun = None;
        if self.db.is_autocommit() { Ok(()) } else { self.execute("ROLLBACK") }
    }

    fn try_lock(&mut self, name: &str) -> Result<bool> {
        self.born()?;
        let Some(lock) = Lock::take(&self.path, name)? else { return Ok(false) };
        self.locks.insert(name.into(), lock);
        Ok(true)
    }

    fn unlock(&mut self, name: &str) -> Result<()> {
        self.locks.remove(name);
        Ok(())
    }

    fn schema(&self) -> &str {
        catalogue::SCHEMA
    }

    fn now(&mut self) -> Result<Timestamp> {
        let since = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Ok(Timestamp::from_nanos(since.as_nanos().cast_signed()).unwrap_or_default())
    }

    fn zone(&mut self) -> Result<Option<Zone>> {
        Ok(Some(Zone::default()))
    }

    fn tables(&mut self, _: &str, prefix: &str) -> Result<Vec<String>> {
        catalogue::tables(&self.db, prefix).map_err(error)
    }

    fn table(&mut self, name: &TableName) -> Result<Option<Table>> {
        let table = catalogue::table(&self.db, &name.name, self.purpose != Purpose::Input);
        table.map_err(|why| error(why).at(self.path.display()))
    }

    fn profiles(&mut self) -> Result<Vec<Profile>> {
        catalogue::profiles(&self.db).map_err(|why| error(why).at(self.path.display()))
    }

    fn empty_all(&mut self, tables: &[&TableName]) -> Result<bool> {
        let deletes: String =
            tables.iter().map(|it| format!("DELETE FROM main.{};", quote(&it.name))).collect();
        // The keys are then checked by the commit.
        self.execute(&format!("PRAGMA defer_foreign_keys = ON; {deletes}")).map(|()| true)
    }

    fn describe(&mut self, sql: &str) -> Result<Vec<Field>> {
        read::describe(&self.db, sql).map_err(error)
    }

    fn declare(&mut self, column: NewColumn<'_>) -> Result<String> {
        Ok(types::declare(column))
    }

    fn class_for(&self, ty: &SqlType, values: Type) -> Class {
        if types::is_untyped(ty) { types::class_for(values) } else { ty.class }
    }

    fn create_twin(&mut self, table: &Table, twin: &TableName) -> Result<()> {
        let definition = catalogue::definition(&self.db, &table.name.name).map_err(error)?;
        let changed = || Error::outdated(format_args!("the table {} has changed", table.name));
        self.execute(&format!(
            "CREATE TABLE {} {}",
            quote(&twin.name),
            definition.ok_or_else(changed)?
        ))
    }

    fn rename(&mut self, tables: &[(&TableName, &TableName)]) -> Result<()> {
        if let [(from, to)] = tables
            && self.serves_many
            && !self.db.is_autocommit()
            && self.move_small(&from.name, &to.name)?
        {
            return Ok(());
        }
        let renames = tables.iter().map(|(from, to)| {
            format!("ALTER TABLE main.{} RENAME TO {};", quote(&from.name), quote(&to.name))
        });
        // Otherwise a view of the table that was just dropped would stop its successor's renaming.
        self.execute(&format!(
            "PRAGMA legacy_alter_table = ON; SAVEPOINT renaming; {} RELEASE renaming; \
             PRAGMA legacy_alter_table = OFF",
            renames.collect::<String>()
        ))
    }

    fn read(
        &mut self,
        read: Read<'_>,
        sink: &mut dyn FnMut(Box<dyn Batch>) -> Result<()>,
    ) -> Result<()> {
        if !read.shares_file {
            return read::read(&self.db, read, sink);
        }
        // Reading a temporary table takes no lock on the file.
        let columns: Vec<_> = (0..read.columns.len()).map(|at| format!("c{at}")).collect();
        self.execute(&format!("CREATE TEMPORARY TABLE _bulk_spool ({})", columns.join(", ")))?;
        self.execute(&format!("INSERT INTO temp._bulk_spool {}", read.sql))?;
        self.execute("COMMIT; BEGIN")?;
        read::read(&self.db, Read { sql: "SELECT * FROM temp._bulk_spool", ..read }, sink)
    }

    /// There is one writer at a time, so an open one began after every row that shows.
    fn writers(&mut self, _: &TableName) -> Result<Option<Vec<Writer>>> {
        Ok(Some(Vec::new()))
    }

    fn encoder(&mut self, fields: &[Field]) -> Result<Box<dyn RowEncoder>> {
        Ok(Box::new(load::Encoder::new(fields)))
    }

    fn load(&mut self, load: Load<'_>) -> Result<()> {
        let is_alone = self.born()?.is_autocommit();
        if is_alone {
            self.begin(Transaction::Write(None))?;
        }
        match load::insert(&self.db, load).map_err(error) {
            Ok(()) if is_alone => self.commit(),
            Err(error) if is_alone => self.rollback().and(Err(error)),
            outcome => outcome,
        }
    }
}
