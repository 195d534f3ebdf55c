//! The tables in which rows wait, out of sight, to be published.
//!
//! A *successor* has the target's final shape, and is renamed into place, so its rows are written
//! once. A *loose* table has the loaded columns, no constraint, and two tags on each row: the block
//! that it came in, and its place in that. Publishing takes only the blocks that the reports name,
//! in their order, so a failed or repeated attempt at a task does no harm.

use std::collections::HashMap;

use bulk_core::{Error, Result, plugin::OutputReport};

use super::{
    definition::{declarations, in_full},
    options::OutputOptions,
    plan::{Plan, Successor},
};
use crate::{
    database::whole,
    dialect::{Connection, Dialect, Table, TableName},
};

/// The tag that names a row's block.
pub(super) const BLOCK: &str = "_bulk_block";

/// The tag that orders a row in its block.
pub(super) const ROW: &str = "_bulk_row";

/// The blocks of one output, each by its tag and with its number of rows.
pub(super) type Blocks = Vec<(u64, u64)>;

/// A connection at work on one plan.
pub(super) struct Work<'a> {
    pub dialect: &'a dyn Dialect,
    pub plan: &'a Plan,
    pub connection: &'a mut dyn Connection,
}

/// Tagged rows, as a query gets at them. Their table is called `_bulk_s`.
pub(super) struct Rows {
    /// The table that holds them.
    pub table: TableName,
    /// What follows `FROM`.
    pub from: String,
    /// The expressions that put them in order, if they need sorting.
    pub order: Vec<String>,
}

impl Rows {
    pub fn order_by(&self) -> String {
        if self.order.is_empty() {
            String::new()
        } else {
            format!("ORDER BY {}", self.order.join(", "))
        }
    }
}

impl Work<'_> {
    /// Makes the staging tables, or for a direct mode gets the target ready.
    pub fn prepare(&mut self, options: &OutputOptions, has_kept_tasks: bool) -> Result<()> {
        let Self { dialect, plan, .. } = *self;
        if plan.mode.is_direct() {
            return self.prepare_target(options, has_kept_tasks);
        }
        let name = plan.successor_name();
        if plan.loose.is_some() {
            // A run that this one resumes has made one too, and left no rows in it that count.
            self.drop(&name)?;
        }
        match &plan.successor {
            Some(Successor::Defined(columns)) => self.create(&name, columns, options)?,
            Some(Successor::Twin) => {
                let target = self.existing(&plan.target)?;
                self.connection.create_twin(&target, &name)?;
            }
            None => {}
        }
        let Some(loose) = &plan.loose else { return Ok(()) };
        let types = match &loose.declarations {
            Some(types) => types.clone(),
            None => declarations(&self.existing(&name)?, &plan.columns),
        };
        let (create, table) = (dialect.features().create_scratch, dialect.table(&loose.table));
        let columns = self.tagged(&types)?;
        self.connection.execute(&format!("{create} IF NOT EXISTS {table} {columns}"))
    }

    fn prepare_target(&mut self, options: &OutputOptions, has_kept_tasks: bool) -> Result<()> {
        let plan = self.plan;
        // The hook may empty the table, which would lose the rows of the tasks that are kept.
        let hook = plan.script.before_load.as_deref().filter(|_| !has_kept_tasks);
        self.connection.hook("before_load", hook)?;
        match (self.connection.table(&plan.target)?, &plan.successor) {
            (Some(table), _) => self.add_columns(&table),
            (None, Some(Successor::Defined(columns))) => {
                self.create(&plan.target, columns, options)
            }
            (None, _) => Err(vanished(&plan.target)),
        }
    }

    fn create(&mut self, name: &TableName, columns: &str, options: &OutputOptions) -> Result<()> {
        let sql =
            format!("CREATE TABLE {} {}", self.dialect.table(name), in_full(columns, options));
        let place = || format!("cannot create the table {}", self.plan.target);
        self.connection.execute(&sql).map_err(|error| error.at(place()))
    }

    /// The columns of a loose table, in parentheses, where the loaded ones are of these `types`.
    pub fn tagged(&mut self, types: &[impl AsRef<str>]) -> Result<String> {
        let key = match self.connection.demands_keys()? {
            true => format!(", PRIMARY KEY ({BLOCK}, {ROW})"),
            false => String::new(),
        };
        let columns = self.plan.names().zip(types);
        let columns =
            columns.map(|(name, ty)| format!("{} {}", self.dialect.quote(name), ty.as_ref()));
        let columns = columns.collect::<Vec<_>>().join(", ");
        Ok(format!("({columns}, {BLOCK} BIGINT, {ROW} BIGINT{key})"))
    }

    /// Adds the columns that `table` lacks and the job wants.
    pub fn add_columns(&mut self, table: &Table) -> Result<()> {
        for column in &self.plan.columns {
            if let Some(ty) = &column.added
                && table.fields.iter().all(|field| field.name != column.name)
            {
                tracing::info!("adding the column {:?} to {}", column.name, table.name);
                let (table, name) =
                    (self.dialect.table(&table.name), self.dialect.quote(&column.name));
                self.connection.execute(&format!("ALTER TABLE {table} ADD COLUMN {name} {ty}"))?;
            }
        }
        Ok(())
    }

    /// A table that the plan counts on.
    pub fn existing(&mut self, name: &TableName) -> Result<Table> {
        self.connection.table(name)?.ok_or_else(|| vanished(name))
    }

    pub fn drop(&mut self, table: &TableName) -> Result<()> {
        self.connection.execute(&format!("DROP TABLE IF EXISTS {}", self.dialect.table(table)))
    }

    pub fn delete_all(&mut self, table: &TableName) -> Result<()> {
        self.connection.execute(&format!("DELETE FROM {}", self.dialect.table(table)))
    }

    /// How many rows of each block are in the loose table.
    pub fn staged_blocks(&mut self) -> Result<HashMap<u64, u64>> {
        let Some(loose) = &self.plan.loose else { return Ok(HashMap::new()) };
        if self.connection.table(&loose.table)?.is_none() {
            return Ok(HashMap::new());
        }
        let table = self.dialect.table(&loose.table);
        let sql = format!("SELECT {BLOCK}, count(*) FROM {table} GROUP BY {BLOCK}");
        self.connection
            .query(&sql)?
            .iter()
            .map(|row| Ok((whole(&row[0])?, whole(&row[1])?)))
            .collect()
    }

    /// The rows of the reported blocks in the loose table, once they are known to be all there.
    pub fn reported_rows(&mut self, loose: &TableName, reports: &[&OutputReport]) -> Result<Rows> {
        self.existing(loose)?;
        let blocks = reports.iter().map(|report| report.receipt.data.read::<Blocks>());
        let blocks = blocks.collect::<Result<Vec<_>>>()?.concat();
        let (table, loose) = (loose.clone(), format!("{} AS _bulk_s", self.dialect.table(loose)));
        // One block needs no list, unless that has to show whether `before_load` rolls back.
        let list = (blocks.len() > 1 || self.plan.script.before_load.is_some())
            .then(|| self.list_blocks(&blocks))
            .transpose()?;
        let reported = match (&list, blocks.first()) {
            (Some(list), _) => format!("{loose} WHERE {BLOCK} IN (SELECT tag FROM {list})"),
            (None, Some((tag, _))) => format!("{loose} WHERE {BLOCK} = {tag}"),
            (None, None) => format!("{loose} WHERE 1 = 0"),
        };
        let staged = self.connection.count(&format!("SELECT count(*) FROM {reported}"))?;
        check_count(staged, reports)?;
        let (from, order) = match list {
            _ if !self.plan.sorts => (reported, Vec::new()),
            None => (reported, vec![ROW.into()]),
            Some(list) => (
                format!("{loose} JOIN {list} AS _bulk_o ON _bulk_o.tag = {BLOCK}"),
                vec!["_bulk_o.place".into(), ROW.into()],
            ),
        };
        Ok(Rows { table, from, order })
    }

    /// Makes a table of each block's tag and place, and returns its quoted name.
    fn list_blocks(&mut self, blocks: &Blocks) -> Result<String> {
        let name = self.plan.scratch("order");
        let (create, list) = (self.dialect.features().create_scratch, self.dialect.table(&name));
        self.drop(&name)?;
        self.connection
            .execute(&format!("{create} {list} (tag BIGINT PRIMARY KEY, place BIGINT)"))?;
        let places = blocks.iter().enumerate().map(|(place, (tag, _))| format!("({tag}, {place})"));
        for places in Vec::from_iter(places).chunks(5000) {
            self.connection.execute(&format!("INSERT INTO {list} VALUES {}", places.join(", ")))?;
        }
        Ok(list)
    }

    /// Whether the list of blocks is still there, which the open transaction has made for
    /// [`reported_rows`](Self::reported_rows).
    pub fn has_order(&mut self) -> Result<bool> {
        let order = self.plan.scratch("order");
        let any = format!("SELECT 1 FROM {} LIMIT 1", self.dialect.table(&order));
        Ok(self.connection.table(&order)?.is_some() && !self.connection.query(&any)?.is_empty())
    }
}

fn vanished(table: &TableName) -> Error {
    Error::outdated(format_args!("the table {table} was dropped during the run"))
}

/// A crash of the server empties an unlogged table, and may lose the last commits to any other.
pub(super) fn check_count(staged: u64, reports: &[&OutputReport]) -> Result<()> {
    let written: u64 = reports.iter().map(|report| report.rows).sum();
    if staged == written {
        return Ok(());
    }
    Err(Error::outdated(format_args!(
        "{written} rows were staged, but the server has {staged}, as it may after a crash"
    )))
}
