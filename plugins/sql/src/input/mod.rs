//! Reads a table or a query, as one task.
//!
//! [`Source::plan`] looks up the columns. A [`Reader`] then fetches batches of rows on a thread
//! for each connection, and the [`stream`] makes chunks of them, which are decoded on all cores.

mod columns;
mod cursor;
mod guard;
mod hooks;
mod options;
mod reader;
mod stream;

use std::sync::{Arc, Mutex};

use bulk_core::{
    Error, Result, Session,
    config::did_you_mean,
    lock,
    plugin::{
        Data, Diff, Input, InputPlan, InputPlugin, InputRequest, InputTask, Outline, Profile,
        Reading, Receipt, TableSource,
    },
    tables::Selection,
};
pub(crate) use options::InputOptions;
use serde::{Deserialize, Serialize};

use self::{
    columns::Columns,
    cursor::{Cursor, Position},
    reader::Reader,
};
use crate::{
    database::Database,
    dialect::{Connection, Dialect, Field, Purpose, Table, TableName, Transaction},
    names::find_table,
    role::Role,
    watch::Watch,
};

/// A database input.
pub(crate) struct Source(Arc<Shared>);

/// What a source shares with the threads that read for it.
struct Shared {
    database: Database,
    options: InputOptions,
    /// A connection whose transaction waits: that of `after_select` for the output to publish, or
    /// that of a preview's `before_setup` to be read in and rolled back.
    held: Mutex<Option<Box<dyn Connection>>>,
}

/// What a run reads.
#[derive(Serialize, Deserialize)]
struct Plan {
    table: Option<TableName>,
    fields: Vec<Field>,
    cursor: Option<Cursor>,
    /// The output writes to the file that is read.
    shares_file: bool,
    /// The query's transaction commits only once the output has.
    commits_last: bool,
    /// JSON keeps the text that the database has.
    #[serde(default)]
    json_as_written: bool,
    /// What each of `fields` is to its table, if that is one of many.
    #[serde(skip)]
    roles: Vec<Role>,
}

impl Source {
    pub fn new(mut database: Database, options: InputOptions) -> Self {
        database.is_private = options.hooks().next().is_some();
        Self(Arc::new(Shared { database, options, held: Mutex::default() }))
    }
}

impl Shared {
    fn dialect(&self) -> &dyn Dialect {
        &*self.database.dialect
    }

    fn watch(&self, session: &Session) -> &Watch {
        &self.database.pool(session, Purpose::Input).watch
    }

    /// Lends the held connection to `work`, or else any other.
    fn with<T>(
        &self,
        session: &Session,
        work: impl FnOnce(&mut dyn Connection) -> Result<T>,
    ) -> Result<T> {
        match &mut *lock(&self.held) {
            Some(connection) => self.watch(session).over(session, &mut **connection, work),
            None => self.database.with(session, Purpose::Input, work),
        }
    }

    /// Runs `before_setup`. A preview leaves its transaction open, never to be committed.
    fn set_up(&self, session: &Session) -> Result<()> {
        let hook = self.options.before_setup.as_deref();
        if !session.is_preview() {
            return hook.map_or(Ok(()), |_| self.with(session, |it| it.hook("before_setup", hook)));
        }
        *lock(&self.held) = Some(self.database.take(session, Purpose::Input)?);
        self.with(session, |connection| {
            let hook = match session.is_check() {
                true => hook.filter(|hook| self.may_check_with(hook)),
                false => self.check_previewable(connection).map(|()| hook)?,
            };
            connection.begin(Transaction::Read)?;
            connection.hook("before_setup", hook)
        })
    }

    fn table(&self, connection: &mut dyn Connection) -> Result<Option<Table>> {
        let Some(name) = &self.options.table else { return Ok(None) };
        if let Some(table) = find_table(connection, name)? {
            return Ok(Some(table));
        }
        let schema = connection.schema().to_owned();
        let others = connection.tables(&schema, "")?;
        let hint = did_you_mean(name, others.iter().map(String::as_str));
        Err(name.error(format_args!("there is no table {:?} in {schema:?}{hint}", name.as_str())))
    }

    /// The job's own query, with `extra` selected as well, and `conditions` added to its `where`.
    fn select(&self, table: &TableName, extra: &str, conditions: &[String]) -> String {
        let select = self.options.select.as_ref().map_or("*", |select| select);
        let mut sql = format!("SELECT {select}\n{extra} {}", self.from(table, conditions));
        if let Some(order_by) = &self.options.order_by {
            sql += &format!(" ORDER BY {}", statement(order_by));
        }
        sql
    }

    /// The clauses that pick the rows of `table` that meet the job's `where` and `conditions`.
    fn from(&self, table: &TableName, conditions: &[String]) -> String {
        let table = self.dialect().table(table);
        // The job's text may end in a comment, and by itself may go on to other clauses.
        let own = self.options.condition.as_ref().map(|own| format!("{}\n", statement(own)));
        match (own, conditions.join(" AND ")) {
            (None, added) if added.is_empty() => format!("FROM {table}"),
            (Some(own), added) if added.is_empty() => format!("FROM {table} WHERE {own}"),
            (None, added) => format!("FROM {table} WHERE {added}"),
            (Some(own), added) => format!("FROM {table} WHERE ({own}) AND {added}"),
        }
    }

    fn query(&self) -> &str {
        self.options.query.as_ref().map_or("", |query| statement(query))
    }

    fn look_up(
        &self,
        session: &Session,
        connection: &mut dyn Connection,
        request: &InputRequest<'_>,
    ) -> Result<Plan> {
        let table = self.table(connection)?;
        let sql = match &table {
            Some(table) => self.select(&table.name, "", &[]),
            None => cursor::unbound(self.query(), &self.options)?,
        };
        let fields = connection.describe(&sql)?;
        if fields.is_empty() {
            return Err(Error::config("the query gives no columns; write one that selects rows"));
        }
        let cursor = self.options.incremental;
        let cursor = cursor.then(|| Cursor::plan(self, table.as_ref(), &fields, request));
        let file = self.dialect().file();
        let shares_file = file.is_some() && file.as_deref() == request.target_file;
        if shares_file && self.options.after_select.is_some() {
            return Err(Error::config(
                "`after_select` would keep the file locked until the output has written to it; \
                 move the statement to `out.after_load`",
            ));
        }
        // A preview never runs the hook.
        if !session.is_preview() || session.is_check() {
            self.check_after_select(connection, table.as_ref())?;
        }
        let is_as_stored = self.options.select.as_ref().is_none_or(|it| reader::is_names(it));
        let roles = table.as_ref().filter(|_| is_as_stored).map(|it| Role::of_each(it, &fields));
        Ok(Plan {
            roles: roles.unwrap_or_default(),
            table: table.map(|table| table.name),
            fields,
            cursor: cursor.transpose()?,
            shares_file,
            commits_last: self.options.after_select.is_some(),
            json_as_written: request.json_as_written,
        })
    }

    fn columns(&self, session: &Session, plan: &Plan) -> Result<Columns> {
        let dialect = self.dialect().features().name;
        self.with(session, |it| Columns::new(it, dialect, &self.options, plan))
    }
}

/// SQL without the `;` at its end.
fn statement(sql: &str) -> &str {
    sql.trim_end_matches(|c: char| c == ';' || c.is_whitespace())
}

impl InputPlugin for Source {
    fn plan(&self, session: &Session, request: &InputRequest<'_>) -> Result<InputPlan> {
        let Self(source) = self;
        source.database.check_reach(session)?;
        if source.options.tables.is_some() {
            return Err(Error::config("this reads one table; set `table` in place of `tables`"));
        }
        *lock(&source.held) = None;
        source.set_up(session)?;
        let plan =
            source.with(session, |connection| source.look_up(session, connection, request))?;
        let has_cursor = plan.cursor.is_some();
        // From one cursor, two transactions read different rows, so their tasks must differ.
        let task = Data::new((&plan.table, &plan.cursor, has_cursor.then(|| session.id())))?;
        let roles = session.member().map_or(&[][..], |_| &plan.roles);
        Ok(InputPlan {
            schema: Role::attach(roles, &source.columns(session, &plan)?.schema)?,
            tasks: vec![InputTask { bytes: None, repeatable: !plan.commits_last, data: task }],
            has_cursor,
            sources: source.dialect().file().into_iter().collect(),
            reading: Reading { follows_rows: has_cursor, holds_locks: plan.commits_last },
            data: Data::new(plan)?,
        })
    }

    fn outline(&self, plan: &InputPlan) -> Result<Outline> {
        let (Plan { table, fields, cursor, .. }, options) = (plan.data.read()?, &self.0.options);
        let hook = |name: &str, sql: &Option<String>| sql.as_ref().map(|_| format!("run `{name}`"));
        let read =
            table.map_or("read the query's rows".into(), |it| format!("read the table {it}"));
        let actions = [
            hook("before_setup", &options.before_setup),
            hook("before_select", &options.before_select),
            Some(read),
            hook("after_select", &options.after_select),
        ];
        let column = |it: &Field| Some(format!("{} {}", it.name, it.ty.declaration));
        Ok(Outline {
            actions: actions.into_iter().flatten().collect(),
            columns: fields.iter().map(column).collect(),
            cursor: cursor.as_ref().map(Cursor::outline),
        })
    }

    fn open(&self, session: &Session, plan: &InputPlan) -> Result<Box<dyn Input>> {
        let plan = plan.data.read()?;
        let columns = self.0.columns(session, &plan)?;
        Ok(Box::new(stream::Opened(Arc::new(Reader { source: self.0.clone(), plan, columns }))))
    }

    fn next_diff(&self, _: &InputPlan, receipts: &[&Receipt]) -> Result<Diff> {
        let position = receipts.first().map(|receipt| receipt.data.read::<Option<Position>>());
        position.transpose()?.flatten().map_or(Ok(Diff::default()), Position::into_diff)
    }

    fn commit(&self, session: &Session, plan: &InputPlan) -> Result<()> {
        if !plan.data.read::<Plan>()?.commits_last || session.is_cleanup() {
            return Ok(());
        }
        let held = lock(&self.0.held).take();
        let committed = held.map(|mut connection| connection.commit());
        let why = match committed {
            Some(Ok(())) => return Ok(()),
            Some(Err(error)) => error.to_string(),
            None => "its run was interrupted".into(),
        };
        Err(Error::data(format_args!(
            "the rows are loaded, but `after_select` may not have run: {why}. Do what it does if \
             the source still needs that, and then run `bulk cleanup` on this job to go on"
        )))
    }

    fn cleanup(&self, _: &Session, _: &InputPlan) -> Result<()> {
        *lock(&self.0.held) = None;
        self.0.database.release();
        Ok(())
    }

    fn local_files(&self, _: &Session) -> Result<Vec<String>> {
        Ok(Vec::from_iter(self.0.dialect().file()))
    }

    fn tables(&self) -> Option<(&Selection, &dyn TableSource)> {
        Some((self.0.options.tables.as_ref()?, self))
    }
}

impl TableSource for Source {
    fn most_at_once(&self) -> usize {
        self.0.options.max_connections
    }

    fn list(&self, session: &Session) -> Result<Vec<Profile>> {
        self.0.database.profiles(session, Purpose::Input)
    }
}
