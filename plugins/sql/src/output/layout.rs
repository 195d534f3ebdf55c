//! The columns that rows are written to, and the encoding of pages for them.

use std::sync::atomic::{AtomicU64, Ordering};

use bulk_core::{
    BadValue, Error, Result, Schema, Type,
    arrow_array::Int64Array,
    page::{Page, Values},
    plugin::{Block, Note, PageEncoder},
    reject::{Faults, Rejects},
};

use super::{
    columns::conversion,
    options::OutputOptions,
    plan::Plan,
    staging::{BLOCK, ROW, Work},
};
use crate::{
    convert::Conversion,
    dialect::{Class, Dialect, Field, NewColumn, RowEncoder, SqlType, Table, TableName},
    names::{Names, listed},
};

/// Where blocks go, and what is in them. It is read from the catalogue once the staging tables
/// exist, since only the server knows what a job's own `type` means.
pub(super) struct Layout {
    pub table: TableName,
    /// The loaded columns, and then the tags if rows have any.
    pub fields: Vec<Field>,
    /// The sets of columns that rows are merged on.
    pub keys: Vec<Vec<String>>,
    /// Whether an index finds a row by the first of those.
    pub is_indexed: bool,
    columns: Vec<Written>,
    /// For each of `keys`, the columns in which a NULL would match no row.
    key_columns: Vec<Vec<usize>>,
    encoder: Box<dyn RowEncoder>,
    /// The next block's tag. It starts at random, so that no two processes use the same.
    tags: AtomicU64,
}

struct Written {
    source: usize,
    /// The input's name for it.
    name: String,
    conversion: Conversion,
}

/// What an appender needs to know of a block.
pub(super) struct Label {
    pub tag: u64,
    pub rows: u64,
}

impl Layout {
    pub fn read(work: &mut Work<'_>, options: &OutputOptions, schema: &Schema) -> Result<Self> {
        let Work { dialect, plan, .. } = *work;
        let is_direct = plan.mode.is_direct();
        let shaped = plan.successor.as_ref().filter(|_| !is_direct).map(|_| plan.successor_name());
        let shaped = work.existing(shaped.as_ref().unwrap_or(&plan.target))?;
        let mut fields = loaded_fields(work, &shaped)?;

        let mut columns = Vec::new();
        for (loaded, field) in plan.columns.iter().zip(&mut fields) {
            let column = &schema[loaded.source];
            let conversion =
                conversion(work.connection, options, column, field).map_err(|error| {
                    error.at(format_args!(
                        "column {:?}, of type {}",
                        field.name, field.ty.declaration
                    ))
                })?;
            columns.push(Written { source: loaded.source, name: column.name.clone(), conversion });
        }
        let upserts = plan.upsert_clause(dialect).is_some();
        let keys =
            if plan.mode.merges() { merge_keys(dialect, plan, &shaped)? } else { Vec::new() };
        let key_columns = keys.iter().map(|key| {
            let counts = |field: &Field| key.contains(&field.name) && !(upserts && field.numbered);
            (0..fields.len()).filter(|&at| counts(&fields[at])).collect()
        });
        let key_columns = key_columns.collect();
        let is_in_key = |name| keys.first().is_some_and(|key| key.contains(name));
        let is_indexed = shaped.unique_keys.iter().any(|unique| unique.iter().all(is_in_key));

        let table = match &plan.loose {
            Some(loose) => loose.table.clone(),
            None if is_direct && plan.mode.merges() && !upserts => {
                TableName { schema: None, name: plan.scratch("block").name }
            }
            None => shaped.name.clone(),
        };
        if table != shaped.name {
            let long =
                NewColumn { ty: Type::Long, source: None, same_dialect: false, is_key: false };
            let (declaration, jdbc_name) = (work.connection.declare(long)?, "BIGINT".into());
            let ty = SqlType { declaration, jdbc_name, class: Class::LONG };
            fields.extend([BLOCK, ROW].map(|tag| Field::new(tag, ty.clone())));
        }
        let (encoder, tags) = (work.connection.encoder(&fields)?, fastrand::u64(..1 << 52).into());
        Ok(Self { table, fields, keys, is_indexed, columns, key_columns, encoder, tags })
    }

    pub fn is_tagged(&self) -> bool {
        self.fields.len() > self.columns.len()
    }

    pub fn encoder(&self, block: Vec<u8>) -> Encoder<'_> {
        let label = Label { tag: self.tags.fetch_add(1, Ordering::Relaxed), rows: 0 };
        Encoder { layout: self, block, label }
    }

    /// The values of a page as the table takes them, and those that it does not.
    fn convert(&self, page: &Page) -> (Vec<Values>, Faults) {
        let mut faults = Faults::default();
        let each = self.columns.iter().zip(&self.fields).enumerate();
        let converted = each.map(|(at, (column, field))| {
            faults.in_column(&column.name, |faults| {
                let values = column.conversion.apply(page.columns()[column.source].clone(), faults);
                self.encoder.check(at, &values, faults);
                if !field.nullable {
                    let bad = || BadValue::new("", "is null, and the column is NOT NULL");
                    faults.extend(null_rows(&values).map(|row| (row, bad())));
                }
                values
            })
        });
        let converted: Vec<_> = converted.collect();
        self.check_keys(&converted, &mut faults);
        (converted, faults)
    }

    /// A row with a NULL in every key matches no other, and would be added again by every run.
    fn check_keys(&self, columns: &[Values], faults: &mut Faults) {
        let Some((first, others)) = self.key_columns.split_first() else { return };
        for &at in first {
            let is_null =
                |row, key: &[usize]| key.iter().any(|&at| columns[at].array().is_null(row));
            for row in
                null_rows(&columns[at]).filter(|&row| others.iter().all(|it| is_null(row, it)))
            {
                let bad = BadValue::new("", "is null, and a row cannot be merged on a null key");
                faults.add(row, Some(&self.columns[at].name), bad);
            }
        }
    }
}

fn null_rows(values: &Values) -> impl Iterator<Item = usize> + '_ {
    let nulls = values.array().nulls().filter(|nulls| nulls.null_count() > 0);
    nulls.into_iter().flat_map(|nulls| (0..nulls.len()).filter(|&row| nulls.is_null(row)))
}

/// The plan's columns in the `shaped` table, or in the loose one for those yet to be added.
fn loaded_fields(work: &mut Work<'_>, shaped: &Table) -> Result<Vec<Field>> {
    let plan = work.plan;
    let adds = plan.columns.iter().any(|column| column.added.is_some());
    let loose = plan.loose.as_ref().filter(|_| adds).map(|loose| work.existing(&loose.table));
    let loose = loose.transpose()?.map_or(Vec::new(), |loose| loose.fields);
    let known: Vec<_> = shaped.fields.iter().chain(&loose).collect();
    let names = Names::new(known.iter().map(|field| field.name.as_str()));
    let field = |name| {
        names.find(name)?.map(|at| known[at].clone()).ok_or_else(|| {
            Error::outdated(format_args!("the table {} has lost its column {name:?}", plan.target))
        })
    };
    plan.names().map(field).collect()
}

/// The keys by which rows are merged into `table`: one, unless the dialect goes by any unique key.
pub(super) fn merge_keys(
    dialect: &dyn Dialect,
    plan: &Plan,
    table: &Table,
) -> Result<Vec<Vec<String>>> {
    let is_loaded = |key: &&Vec<String>| key.iter().all(|name| plan.names().any(|it| it == name));
    let (keys, advice) = match (plan.upsert_clause(dialect), &plan.merge_keys) {
        (None, Some(keys)) => return Ok(vec![keys.clone()]),
        (None, None) => (std::slice::from_ref(&table.primary_key), "set `merge_keys`".into()),
        (Some(_), None) => (&table.unique_keys[..], "add one".into()),
        (Some(_), Some(wanted)) => {
            let is_wanted = |key: &Vec<String>| {
                key.len() == wanted.len() && key.iter().all(|name| wanted.contains(name))
            };
            let has_it = table.unique_keys.iter().any(is_wanted);
            (
                if has_it { &table.unique_keys[..] } else { &[] },
                format!("add one on {}", listed(wanted)),
            )
        }
    };
    let keys: Vec<_> =
        keys.iter().filter(|key| !key.is_empty()).filter(is_loaded).cloned().collect();
    if keys.is_empty() {
        return Err(Error::config(format_args!(
            "the table {} has no unique key to merge these columns on; {advice}",
            plan.target
        )));
    }
    Ok(keys)
}

pub(super) struct Encoder<'a> {
    layout: &'a Layout,
    block: Vec<u8>,
    label: Label,
}

impl PageEncoder for Encoder<'_> {
    fn push(&mut self, page: Page, rejects: &mut Rejects) -> Result<()> {
        let (columns, faults) = self.layout.convert(&page);
        let page = rejects.remove(page.with_columns(columns), faults);
        let (mut columns, rows) = (page.columns().to_vec(), page.rows());
        if self.layout.is_tagged() {
            let (tag, first) = (self.label.tag.cast_signed(), self.label.rows.cast_signed());
            columns.push(Values::Long(Int64Array::from_value(tag, rows)));
            columns.push(Values::Long(Int64Array::from_iter_values(first..first + rows as i64)));
        }
        if rows > 0 {
            self.layout.encoder.encode(&columns, rows, &mut self.block);
        }
        self.label.rows += rows as u64;
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Block> {
        Ok(Block { bytes: self.block, note: Note::new(self.label) })
    }
}
