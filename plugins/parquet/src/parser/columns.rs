//! The job's columns, as one file holds them.

use std::{collections::HashSet, sync::Arc};

use bulk_core::{
    Column, Error, Result, Schema, Type,
    arrow_array::{Array, RecordBatch},
    config::did_you_mean,
    convert::{BadValues, Cast},
    page::{Page, Values},
    reject::Faults,
    time::Zone,
};
use parquet::{
    arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels},
    schema::types::{SchemaDescriptor, Type as Field},
};

use super::{
    ParquetColumn, ParquetParser,
    file::{ParquetFile, Root, guard},
    leaf::Leaf,
    nested,
};

/// What to read of a file, and how to make pages of it.
pub(super) struct Projection {
    pub(super) file: ParquetFile,
    /// The library's plan for the columns that are read.
    pub(super) levels: FieldLevels,
    /// Where each leaf of that plan is among the file's.
    pub(super) leaves: Vec<usize>,
    schema: Schema,
    /// `None` for a column that is null throughout.
    readers: Vec<Option<ColumnReader>>,
}

impl Projection {
    pub(super) fn new(file: ParquetFile, options: &ParquetParser, schema: &Schema) -> Result<Self> {
        let at_file = |error: Error| error.at(&file.source.name);
        if options.columns.is_empty() {
            refuse_new_columns(&file, schema).map_err(at_file)?;
        }
        let mut readers = Vec::new();
        for (at, column) in schema.iter().enumerate() {
            let entry = options.columns.get(at).cloned();
            let entry = entry.unwrap_or_else(|| ParquetColumn::named(&column.name));
            readers.push(match file.root(&column.name)? {
                Some(root) => ColumnReader::new(root, &entry, column, options).map_err(at_file)?,
                None if options.allow_optional_columns => None,
                None => return Err(at_file(missing(&file, &column.name))),
            });
        }
        let roots = || readers.iter().flatten().map(|reader| &reader.root);
        let levels = guard(&file.source, || {
            let fields = roots().map(|root| root.bare.clone()).collect();
            let read = Field::group_type_builder("schema").with_fields(fields).build()?;
            let read = SchemaDescriptor::new(Arc::new(read));
            parquet_to_arrow_field_levels(&read, ProjectionMask::all(), None)
        })?;
        let leaves = roots().flat_map(|root| root.positions.clone()).collect();
        Ok(Self { file, levels, leaves, schema: schema.clone(), readers })
    }

    /// The page of a batch that has `before` rows of the file before it.
    pub(super) fn page(&self, batch: &RecordBatch, before: u64) -> (Page, Faults) {
        let (mut arrays, mut faults) = (batch.columns().iter(), Faults::default());
        let columns = self.schema.iter().zip(&self.readers).map(|(column, reader)| {
            match reader.as_ref().and_then(|reader| Some((reader, arrays.next()?))) {
                Some((reader, array)) => {
                    faults.in_column(&column.name, |bad| reader.read(array, bad))
                }
                None => Values::null(column.ty, batch.num_rows()),
            }
        });
        let (name, numbers) = (self.file.source.name.clone(), before + 1..);
        let page = Page::new(name, numbers.take(batch.num_rows()), &self.schema, columns.collect());
        (page, faults)
    }
}

fn refuse_new_columns(file: &ParquetFile, schema: &Schema) -> Result<()> {
    let known: HashSet<&str> = schema.iter().map(|column| column.name.as_str()).collect();
    file.names().find(|name| !known.contains(name)).map_or(Ok(()), |name| {
        Err(Error::data(format_args!(
            "column {name:?} is not in the first file; list the columns to read in `columns`"
        )))
    })
}

fn missing(file: &ParquetFile, name: &str) -> Error {
    let hint = did_you_mean(name, file.names());
    Error::data(format_args!("there is no column {name:?}{hint}"))
        .note("`allow_optional_columns: true` makes a column null in the files that lack it")
}

struct ColumnReader {
    root: Root,
    /// The zone of timestamps that are stored with none.
    zone: Zone,
    cast: Option<Cast>,
}

impl ColumnReader {
    fn new(
        mut root: Root,
        entry: &ParquetColumn,
        column: &Column,
        options: &ParquetParser,
    ) -> Result<Option<Self>> {
        let (name, to) = (&column.name, column.ty);
        // Some writers do not mark their text, so it is the job that tells text from bytes.
        if entry.type_name.is_some()
            && !root.is_nested()
            && let leaf @ (Leaf::Text | Leaf::Binary) = &mut root.leaves[0]
        {
            *leaf = if to == Type::Binary { Leaf::Binary } else { Leaf::Text };
        }
        let Some(from) = root.ty() else { return Ok(None) };
        let is_number = |ty| matches!(ty, Type::Long | Type::Double | Type::Decimal(_));
        if from != to && entry.type_name.is_none() && !(is_number(from) && is_number(to)) {
            return Err(Error::data(format_args!(
                "column {name:?} is a {from}, where an earlier file makes it a {to}; \
                 give it a `type` in `columns`"
            )));
        }
        let notation = entry.notation(&options.time);
        let cast = (from != to).then(|| Cast::new(from, to, &notation)).transpose();
        let cast = cast.map_err(|error| error.at(format_args!("column {name:?}")))?;
        Ok(Some(Self { root, zone: notation.zone, cast }))
    }

    fn read(&self, array: &dyn Array, faults: &mut BadValues) -> Values {
        let values = match self.root.is_nested() {
            true => nested::read(array, &self.root.leaves, &self.zone, faults),
            false => self.root.leaves[0].read(array, &self.zone, faults),
        };
        match &self.cast {
            Some(cast) => cast.apply(&values, faults),
            None => values,
        }
    }
}
