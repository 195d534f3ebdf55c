//! A connection, as the shared code uses it.

use bulk_core::{Result, Session, Type, page::Timestamp, plugin::Profile, time::Zone};
use bulk_plugin_sql::dialect::{
    Batch, Class, Connection, Field, Hazards, Interrupt, Load, NewColumn, Purpose, Read,
    RowEncoder, SqlType, Table, TableName, Transaction, Writer,
};

use crate::{
    catalogue::{self, BADGE, Lookout, Referrers},
    clock::{self, WallZone},
    instants,
    load::{self, Encoder},
    login::Login,
    qualified, read, string,
    types::{self, AsNumbers, Flavor},
    wire::Wire,
};

/// What every session needs, whatever the server's defaults are. A reader may be held up by a slow
/// target, and a connection that holds a lock may be idle for as long as the load takes.
const SETTINGS: &str = "SET NAMES utf8mb4, autocommit = 1, completion_type = 0, \
    sql_select_limit = 18446744073709551615, net_write_timeout = 604800, wait_timeout = 604800";

/// What keeps an output from changing a value. Without the second mode, an id of 0 is renumbered.
const STRICTNESS: &str = "default_storage_engine = InnoDB, sql_safe_updates = 0, sql_notes = 1, \
    sql_mode = CONCAT(REPLACE(@@sql_mode, 'EMPTY_STRING_IS_NULL', 'STRICT_ALL_TABLES'), \
    ',STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO')";

/// A session on the server, and what is known of both.
pub(crate) struct Client {
    wire: Wire,
    database: String,
    purpose: Purpose,
    flavor: Flavor,
    zone: WallZone,
    /// The session's `time_zone`, as it was before any hook.
    time_zone: String,
    numbers: AsNumbers,
    transport: load::Transport,
    lookout: Lookout,
    /// Whether it serves many tables, for all of which `referrers` is looked up once.
    serves_many: bool,
    referrers: Option<Referrers>,
    in_transaction: bool,
}

impl Client {
    pub fn open(session: &Session, login: Login, purpose: Purpose) -> Result<Self> {
        let mut wire = Wire::open(session, &login)?;
        if let Some(variables) = &login.variables {
            let set = wire.execute(&format!("SET {variables}"));
            set.map_err(|error| error.at("the property `sessionVariables`"))?;
        }
        let [version, charset, infile, time_zone, packet] = wire.row(&format!(
            "{}; SELECT VERSION(), @@character_set_database, @@local_infile, @@time_zone, \
             @@max_allowed_packet, GET_LOCK(CONCAT('{BADGE}', CONNECTION_ID()), 0)",
            settings(purpose)
        ))?;
        Ok(Self {
            wire,
            database: login.database,
            purpose,
            flavor: Flavor::new(&version, &charset),
            zone: login.zone,
            time_zone,
            numbers: login.numbers,
            transport: load::Transport {
                has_infile: login.allows_infile && infile == "1",
                max_packet: packet.parse().unwrap_or(usize::MAX),
            },
            lookout: Lookout::default(),
            serves_many: session.member().is_some(),
            referrers: None,
            in_transaction: false,
        })
    }

    fn end(&mut self, verb: &str) -> Result<()> {
        self.in_transaction = false;
        self.wire.execute(&format!("{verb}; SET autocommit = 1"))
    }
}

fn settings(purpose: Purpose) -> String {
    match purpose {
        Purpose::Input => SETTINGS.into(),
        Purpose::Output { lock_wait: None } => format!("{SETTINGS}, {STRICTNESS}"),
        Purpose::Output { lock_wait: Some(wait) } => format!(
            "{SETTINGS}, {STRICTNESS}, lock_wait_timeout = {0}, innodb_lock_wait_timeout = {0}",
            wait.as_secs().max(1)
        ),
    }
}

impl Connection for Client {
    fn execute(&mut self, sql: &str) -> Result<()> {
        self.wire.execute(sql)
    }

    fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>> {
        self.wire.query(sql)
    }

    fn is_alive(&mut self) -> bool {
        self.wire.execute("DO 0").is_ok()
    }

    fn interrupter(&self) -> Interrupt {
        self.wire.interrupter()
    }

    fn begin(&mut self, transaction: Transaction<'_>) -> Result<()> {
        let (level, snapshot) = match transaction {
            Transaction::Write(level) => (level.map(|level| level.sql()), ""),
            // A `DELETE` sees past any snapshot, so the rows and their gaps are locked as read.
            Transaction::Claim(_) => (Some("SERIALIZABLE"), ""),
            Transaction::Read | Transaction::Join(_) => {
                (Some("REPEATABLE READ"), "WITH CONSISTENT SNAPSHOT")
            }
        };
        // It is set for the session, to hold for the transaction that follows DDL too.
        let level = level
            .map_or(String::new(), |it| format!("SET SESSION TRANSACTION ISOLATION LEVEL {it};"));
        self.in_transaction = true;
        self.wire.execute(&format!("SET autocommit = 0; {level} START TRANSACTION {snapshot}"))
    }

    fn carry_on(&mut self) -> Result<()> {
        if self.in_transaction { self.wire.execute("SET autocommit = 0") } else { Ok(()) }
    }

    fn commit(&mut self) -> Result<()> {
        self.end("COMMIT")
    }

    fn rollback(&mut self) -> Result<()> {
        self.end("ROLLBACK")
    }

    fn try_lock(&mut self, name: &str) -> Result<bool> {
        Ok(self.wire.row(&format!("SELECT GET_LOCK({}, 0)", string(name)))? == ["1"])
    }

    fn unlock(&mut self, name: &str) -> Result<()> {
        self.wire.execute(&format!("DO RELEASE_LOCK({})", string(name)))
    }

    fn schema(&self) -> &str {
        &self.database
    }

    fn now(&mut self) -> Result<Timestamp> {
        clock::now(&mut self.wire)
    }

    fn zone(&mut self) -> Result<Option<Zone>> {
        let zone = match &self.zone {
            WallZone::Unstated => return Ok(None),
            WallZone::Named(zone) => zone.clone(),
            WallZone::Server => clock::server_zone(&mut self.wire, &self.time_zone)?,
        };
        self.zone = WallZone::Named(zone.clone());
        Ok(Some(zone))
    }

    fn check_instant(&mut self, utc: &str, table: Option<&TableName>) -> Result<()> {
        instants::check_cursor(&mut self.wire, utc, table, self.flavor.is_mariadb)
    }

    fn tables(&mut self, schema: &str, prefix: &str) -> Result<Vec<String>> {
        catalogue::tables(&mut self.wire, schema, prefix)
    }

    fn table(&mut self, name: &TableName) -> Result<Option<Table>> {
        let Some(mut table) = catalogue::table(&mut self.wire, name)? else { return Ok(None) };
        if self.purpose == Purpose::Input {
            self.numbers.apply(&mut table.fields);
        } else if !table.is_view && !name.name.starts_with("_bulk_") {
            let schema = name.schema.as_deref().unwrap_or(&self.database);
            let known = self.referrers.take().filter(|_| self.serves_many);
            let referrers =
                known.map_or_else(|| catalogue::referrers(&mut self.wire, schema), Ok)?;
            catalogue::add_dependents(
                &mut self.wire,
                &mut table,
                self.referrers.insert(referrers),
            )?;
        }
        Ok(Some(table))
    }

    fn demands_keys(&mut self) -> Result<bool> {
        let demands = self.wire.query(
            "SHOW VARIABLES WHERE value = 'ON' \
             AND variable_name IN ('sql_require_primary_key', 'innodb_force_primary_key')",
        );
        Ok(!demands?.is_empty())
    }

    fn home(&mut self) -> Result<String> {
        Ok(self.wire.row::<3>("SELECT @@hostname, @@port, @@datadir")?.join(" "))
    }

    fn profiles(&mut self) -> Result<Vec<Profile>> {
        catalogue::profiles(&mut self.wire, &self.database)
    }

    /// InnoDB checks foreign keys row by row, even those by which a table points at itself.
    fn empty_all(&mut self, tables: &[&TableName]) -> Result<bool> {
        let deletes: String =
            tables.iter().map(|it| format!("DELETE FROM {};", qualified(it))).collect();
        let sql = format!("SET foreign_key_checks = 0; {deletes} SET foreign_key_checks = DEFAULT");
        self.wire.execute(&sql).map(|()| true)
    }

    fn defer_keys(&mut self, table: &TableName) -> Result<bool> {
        let keys = catalogue::foreign_keys(&mut self.wire, table)?;
        if keys.iter().all(|key| key.parent != *table) {
            return Ok(false);
        }
        self.wire.execute("SET foreign_key_checks = 0").map(|()| true)
    }

    fn check_keys(&mut self, table: &TableName) -> Result<()> {
        self.wire.execute("SET foreign_key_checks = DEFAULT")?;
        let keys = catalogue::foreign_keys(&mut self.wire, table)?;
        keys.iter().try_for_each(|key| key.check(&mut self.wire, table))
    }

    fn describe(&mut self, sql: &str) -> Result<Vec<Field>> {
        let mut fields = catalogue::describe(&mut self.wire, sql)?;
        self.numbers.apply(&mut fields);
        Ok(fields)
    }

    fn declare(&mut self, column: NewColumn<'_>) -> Result<String> {
        let source = column.source.filter(|_| column.same_dialect);
        let kept = source.map(|it| catalogue::redeclare(&mut self.wire, it, column.is_key));
        Ok(kept.transpose()?.flatten().unwrap_or_else(|| self.flavor.declare(column)))
    }

    fn class_for(&self, ty: &SqlType, values: Type) -> Class {
        types::class_for(ty, values)
    }

    fn create_twin(&mut self, table: &Table, twin: &TableName) -> Result<()> {
        let (table, twin) = (qualified(&table.name), qualified(twin));
        self.wire.execute(&format!("CREATE TABLE {twin} LIKE {table}"))
    }

    fn rename(&mut self, tables: &[(&TableName, &TableName)]) -> Result<()> {
        let pairs =
            tables.iter().map(|(from, to)| format!("{} TO {}", qualified(from), qualified(to)));
        self.wire.execute(&format!("RENAME TABLE {}", pairs.collect::<Vec<_>>().join(", ")))
    }

    fn read(
        &mut self,
        read: Read<'_>,
        sink: &mut dyn FnMut(Box<dyn Batch>) -> Result<()>,
    ) -> Result<()> {
        read::stream(&mut self.wire, &self.flavor, read, sink)
    }

    fn writers(&mut self, _: &TableName) -> Result<Option<Vec<Writer>>> {
        self.lookout.writers(&mut self.wire, self.in_transaction)
    }

    fn hazards(&mut self, words: &[&str]) -> Result<Hazards> {
        catalogue::hazards(&mut self.wire, words)
    }

    fn encoder(&mut self, fields: &[Field]) -> Result<Box<dyn RowEncoder>> {
        Ok(Box::new(Encoder::new(fields, &self.flavor)))
    }

    fn load(&mut self, load: Load<'_>) -> Result<()> {
        if self.in_transaction {
            return self.transport.send(&mut self.wire, load);
        }
        // A statement that only warns would commit by itself.
        self.wire.execute("START TRANSACTION")?;
        let sent = self.transport.send(&mut self.wire, load);
        let ended = self.wire.execute(if sent.is_ok() { "COMMIT" } else { "ROLLBACK" });
        sent.and(ended)
    }
}
