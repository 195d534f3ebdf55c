//! A connection, as the shared code uses it.

use bulk_core::{Error, ErrorKind, Result, Session, page::Timestamp, plugin::Profile, time::Zone};
use bulk_plugin_sql::dialect::{
    Batch, Connection, Field, Interrupt, Load, NewColumn, Purpose, Read, RowEncoder, Split, Table,
    TableName, Transaction, Writer,
};

use crate::{catalogue, copy, login::Login, qualified, quote, string, types::Money, wire::Wire};

/// One of the server's processes, and what is known of its session.
pub(crate) struct Backend {
    wire: Wire,
    schema: String,
    zone: Option<Zone>,
    money: Money,
    lookup: catalogue::Lookup,
    /// What began the open transaction.
    begun: Option<String>,
}

impl Backend {
    pub fn open(session: &Session, login: Login, purpose: Purpose) -> Result<Self> {
        let mut wire = Wire::open(session, &login)?;
        let (setup, badge) = (login.setup(), catalogue::BADGE);
        let sql = format!("{setup}; SELECT 0::money, pg_try_advisory_lock_shared({badge}, 0)");
        // The server calls an unknown role or zone a bad value.
        let zero = wire.value(&sql).map_err(|error| match error.kind() {
            ErrorKind::Data => Error::config(error),
            _ => error,
        })?;
        let money = Money::from_zero(&zero);
        let (writes, prepares) = (purpose != Purpose::Input, session.member().is_some());
        let lookup = catalogue::Lookup { writes, prepares, is_prepared: false };
        Ok(Self { wire, schema: login.schema, zone: login.zone, money, lookup, begun: None })
    }

    /// Calls an advisory lock function, whose key is a hash of `name`.
    fn advise(&mut self, function: &str, name: &str) -> Result<bool> {
        let hash = format!("encode(sha256({}), 'hex')", string(name));
        let sql = format!("SELECT {function}(('x' || left({hash}, 16))::bit(64)::bigint)");
        Ok(self.wire.value(&sql)? == "t")
    }
}

impl Connection for Backend {
    fn execute(&mut self, sql: &str) -> Result<()> {
        self.wire.execute(sql)
    }

    fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>> {
        self.wire.query(sql)
    }

    fn is_alive(&mut self) -> bool {
        // Even a failed transaction takes an empty statement.
        self.wire.execute("").is_ok()
    }

    fn interrupter(&self) -> Interrupt {
        self.wire.interrupter()
    }

    fn begin(&mut self, transaction: Transaction<'_>) -> Result<()> {
        const SNAPSHOT: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ";
        let locks = match transaction {
            Transaction::Claim(emptied) => catalogue::bar_writers(&mut self.wire, emptied)?,
            _ => String::new(),
        };
        let begin = self.begun.insert(match transaction {
            Transaction::Read | Transaction::Claim(_) => SNAPSHOT.into(),
            Transaction::Join(statements) => format!("{SNAPSHOT}; {statements}"),
            Transaction::Write(None) => "BEGIN".into(),
            Transaction::Write(Some(level)) => format!("BEGIN ISOLATION LEVEL {}", level.sql()),
        });
        self.wire.execute(&format!("{begin}; {locks}"))
    }

    fn carry_on(&mut self) -> Result<()> {
        // The two are equal only in the first statement of a transaction.
        const IS_ALONE: &str = "SELECT transaction_timestamp() = statement_timestamp()";
        match &self.begun {
            Some(begin) if self.wire.value(IS_ALONE)? == "t" => self.wire.execute(begin),
            _ => Ok(()),
        }
    }

    fn commit(&mut self) -> Result<()> {
        self.begun = None;
        // Alone, `COMMIT` would roll a failed transaction back and call that a success.
        self.wire.execute("SELECT; COMMIT")
    }

    fn rollback(&mut self) -> Result<()> {
        self.begun = None;
        self.wire.execute("ROLLBACK")
    }

    fn try_lock(&mut self, name: &str) -> Result<bool> {
        self.advise("pg_try_advisory_lock", name)
    }

    fn unlock(&mut self, name: &str) -> Result<()> {
        self.advise("pg_advisory_unlock", name).map(drop)
    }

    fn schema(&self) -> &str {
        &self.schema
    }

    fn now(&mut self) -> Result<Timestamp> {
        let micros =
            self.wire.value("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint")?;
        let now = micros.parse().ok().and_then(|micros: i128| Timestamp::from_nanos(micros * 1000));
        now.ok_or_else(|| Error::config("the server's clock is outside the years 0001 to 9999"))
    }

    fn zone(&mut self) -> Result<Option<Zone>> {
        Ok(self.zone.clone())
    }

    fn tables(&mut self, schema: &str, prefix: &str) -> Result<Vec<String>> {
        catalogue::tables(&mut self.wire, schema, prefix)
    }

    fn table(&mut self, name: &TableName) -> Result<Option<Table>> {
        catalogue::table(&mut self.wire, name, &self.money, &mut self.lookup)
    }

    fn home(&mut self) -> Result<String> {
        self.wire.value(
            "SELECT extract(epoch FROM pg_postmaster_start_time()) || current_database()::text",
        )
    }

    fn profiles(&mut self) -> Result<Vec<Profile>> {
        catalogue::profiles(&mut self.wire, &self.schema)
    }

    fn empty_all(&mut self, tables: &[&TableName]) -> Result<bool> {
        catalogue::truncate(&mut self.wire, tables)
    }

    fn advance_sequences(&mut self, table: &TableName) -> Result<()> {
        catalogue::advance_sequences(&mut self.wire, table)
    }

    fn shut_out(&mut self, table: &TableName) -> Result<Option<String>> {
        catalogue::shut_out(&mut self.wire, table)
    }

    fn describe(&mut self, sql: &str) -> Result<Vec<Field>> {
        catalogue::describe(&mut self.wire, sql, &self.money)
    }

    fn declare(&mut self, column: NewColumn<'_>) -> Result<String> {
        catalogue::declare(&mut self.wire, column)
    }

    fn create_twin(&mut self, table: &Table, twin: &TableName) -> Result<()> {
        let (table, twin) = (qualified(&table.name), qualified(twin));
        self.wire.execute(&format!("CREATE TABLE {twin} (LIKE {table} INCLUDING ALL)"))
    }

    fn rename(&mut self, tables: &[(&TableName, &TableName)]) -> Result<()> {
        let mut statements = Vec::new();
        for (from, to) in tables {
            statements.push(format!(
                "ALTER TABLE {} RENAME TO {}",
                qualified(from),
                quote(&to.name)
            ));
            statements.extend(catalogue::rename_namesakes(&mut self.wire, from, &to.name)?);
        }
        self.wire.execute(&statements.join("; "))
    }

    fn analyze(&mut self, table: &TableName, columns: &[&str]) -> Result<()> {
        let columns = Vec::from_iter(columns.iter().map(|name| quote(name))).join(", ");
        self.wire.execute(&format!("ANALYZE {} ({columns})", qualified(table)))
    }

    fn prefer_indexes(&mut self) -> Result<()> {
        // A scan that cannot be avoided then seems so dear that the server would compile the query.
        self.wire.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
    }

    fn read(
        &mut self,
        read: Read<'_>,
        sink: &mut dyn FnMut(Box<dyn Batch>) -> Result<()>,
    ) -> Result<()> {
        copy::read(&mut self.wire, read, &self.money, sink)
    }

    fn split(&mut self, table: &TableName, bytes: u64) -> Result<Option<Split>> {
        catalogue::split(&mut self.wire, table, bytes)
    }

    fn writers(&mut self, table: &TableName) -> Result<Option<Vec<Writer>>> {
        catalogue::writers(&mut self.wire, table)
    }

    fn watch_reads(&mut self, unguarded: Option<&TableName>) -> Result<Option<String>> {
        catalogue::watch_reads(&mut self.wire, unguarded)
    }

    fn encoder(&mut self, fields: &[Field]) -> Result<Box<dyn RowEncoder>> {
        let labels = catalogue::labels(&mut self.wire, fields)?;
        Ok(Box::new(copy::Encoder::new(fields, labels, &self.money)))
    }

    fn load(&mut self, load: Load<'_>) -> Result<()> {
        if self.begun.is_some() || !load.is_staging {
            return copy::load(&mut self.wire, load);
        }
        self.wire.execute("BEGIN; SET LOCAL synchronous_commit = off")?;
        let loaded = copy::load(&mut self.wire, load);
        loaded.and(self.wire.execute("COMMIT"))
    }
}
