//! One file: its footer, and its columns by name.

use std::{
    collections::HashMap,
    fmt,
    ops::Range,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
};

use bulk_core::{Error, Result, Type, plugin::Content};
use parquet::{
    basic::{LogicalType, Repetition},
    errors::ParquetError,
    file::metadata::{
        ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader,
        ParquetStatisticsPolicy,
    },
    schema::types::{Type as Field, TypePtr},
};

use super::{leaf::Leaf, window::Source};

/// The most levels in a column's schema, where a list or a map takes two.
const MAX_DEPTH: usize = 100;

/// The footer's length and the magic bytes, which end a file.
const TRAILER: u64 = 8;

pub(super) struct ParquetFile {
    pub(super) source: Arc<Source>,
    pub(super) metadata: ParquetMetaData,
    /// The position of the top-level column of each name, unless there are several.
    positions: HashMap<String, Option<usize>>,
    /// The position of each top-level column's first leaf.
    first_leaves: HashMap<usize, usize>,
}

/// A top-level column.
pub(super) struct Root {
    /// Its schema, without what would make the library convert its values.
    pub(super) bare: TypePtr,
    /// What each of its leaves holds, in order.
    pub(super) leaves: Vec<Leaf>,
    /// Where they are among the file's leaves.
    pub(super) positions: Range<usize>,
}

impl Root {
    pub(super) fn is_nested(&self) -> bool {
        self.bare.is_group() || self.bare.get_basic_info().repetition() == Repetition::REPEATED
    }

    /// The type of its values, unless it is stored with none.
    pub(super) fn ty(&self) -> Option<Type> {
        if self.is_nested() { Some(Type::Json) } else { self.leaves[0].ty() }
    }
}

impl ParquetFile {
    pub(super) fn open(content: Content) -> Result<Self> {
        let source = Source::open(content)?;
        let footer = footer(&source)?;
        let options = ParquetMetaDataOptions::new()
            .with_column_stats_policy(ParquetStatisticsPolicy::SkipAll);
        let metadata = guard(&source, || {
            ParquetMetaDataReader::decode_metadata_with_options(&footer, Some(&options))
        })?;
        let schema = metadata.file_metadata().schema_descr();
        let mut positions = HashMap::new();
        for (at, field) in schema.root_schema().get_fields().iter().enumerate() {
            positions
                .entry(field.name().to_owned())
                .and_modify(|it| *it = None)
                .or_insert(Some(at));
        }
        let leaves = (0..schema.num_columns()).rev();
        let first_leaves = leaves.map(|leaf| (schema.get_column_root_idx(leaf), leaf)).collect();
        let file = Self { source, metadata, positions, first_leaves };
        file.check()?;
        Ok(file)
    }

    /// Checks what the rest of the parser relies on.
    fn check(&self) -> Result<()> {
        let groups = self.metadata.row_groups();
        let rows: i128 = groups.iter().map(|group| i128::from(group.num_rows().max(0))).sum();
        let stated = self.metadata.file_metadata().num_rows();
        if rows != stated.into() || groups.iter().any(|group| group.num_rows() < 0) {
            return Err(damaged(&self.source, "its row groups do not add up to its rows"));
        }
        let filled = groups.iter().filter(|group| group.num_rows() > 0);
        let inside = |chunk: &ColumnChunkMetaData| {
            let range = byte_range(chunk);
            chunk.file_path().is_none() && range.start < range.end && range.end <= self.source.size
        };
        if !filled.flat_map(|group| group.columns()).all(inside) {
            return Err(damaged(&self.source, "it places a column outside itself"));
        }
        Ok(())
    }

    fn fields(&self) -> &[TypePtr] {
        self.metadata.file_metadata().schema().get_fields()
    }

    /// The names of the top-level columns, in order.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.fields().iter().map(|field| field.name())
    }

    /// The top-level column called `name`, if it is stored.
    pub(super) fn root(&self, name: &str) -> Result<Option<Root>> {
        let refuse = |why: &dyn fmt::Display| {
            Error::data(format_args!("column {name:?} {why}; list the others in `columns`"))
                .at(&self.source.name)
        };
        let Some(&position) = self.positions.get(name) else { return Ok(None) };
        let position = position.ok_or_else(|| refuse(&"shares its name with another"))?;
        let Some(&first) = self.first_leaves.get(&position) else { return Ok(None) };
        let mut leaves = Vec::new();
        let bare = strip(&self.fields()[position], 0, &mut leaves).map_err(|why| refuse(&why))?;
        Ok(Some(Root { bare, positions: first..first + leaves.len(), leaves }))
    }
}

fn footer(source: &Source) -> Result<bytes::Bytes> {
    let end = source.size.saturating_sub(TRAILER);
    let refuse = |why| Err(Error::data(why).at(&source.name));
    match *source.read(end..source.size)? {
        [a, b, c, d, b'P', b'A', b'R', b'1'] => {
            let start = end.checked_sub(u32::from_le_bytes([a, b, c, d]).into());
            source.read(start.ok_or_else(|| damaged(source, "its footer is too long"))?..end)
        }
        [.., b'P', b'A', b'R', b'E'] => refuse("the Parquet file is encrypted; decrypt it first"),
        _ => refuse(
            "it does not end as a Parquet file does, so it is cut short or of another kind; \
             `path_match_pattern` can leave other files out",
        ),
    }
}

/// `field` without the annotations of its leaves, whose meanings are added to `leaves`.
fn strip(field: &Field, depth: usize, leaves: &mut Vec<Leaf>) -> Result<TypePtr, String> {
    let info = field.get_basic_info();
    if depth >= MAX_DEPTH {
        return Err(format!("is nested more than {MAX_DEPTH} levels deep"));
    } else if matches!(info.logical_type_ref(), Some(LogicalType::Variant(_))) {
        return Err("is a VARIANT, which bulk does not read".into());
    } else if !info.has_repetition() {
        return Err("does not say whether it repeats".into());
    }
    let bare = if let Field::GroupType { fields, .. } = field {
        let fields = fields.iter().map(|field| strip(field, depth + 1, leaves));
        Field::group_type_builder(info.name())
            .with_repetition(info.repetition())
            .with_converted_type(info.converted_type())
            .with_logical_type(info.logical_type_ref().cloned())
            .with_fields(fields.collect::<Result<_, _>>()?)
            .build()
    } else {
        leaves.push(Leaf::of(field));
        Leaf::bare(field)
    };
    bare.map(Arc::new).map_err(|why| format!("has a type that cannot be read ({why})"))
}

/// Where a column's pages are in one row group. It is empty if the footer makes no sense.
pub(super) fn byte_range(chunk: &ColumnChunkMetaData) -> Range<u64> {
    let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
    match (u64::try_from(start), u64::try_from(chunk.compressed_size())) {
        (Ok(start), Ok(len)) => start..start + len,
        _ => 0..0,
    }
}

/// Calls the library, which may fail or panic on a damaged file.
pub(super) fn guard<T>(
    source: &Source,
    call: impl FnOnce() -> Result<T, ParquetError>,
) -> Result<T> {
    let why = match panic::catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(why)) => why.to_string(),
        Err(_) => "its contents contradict each other".to_owned(),
    };
    let cause = why.rsplit("error: ").next().unwrap_or_default();
    Err(source.failure.get().cloned().unwrap_or_else(|| damaged(source, cause.escape_debug())))
}

pub(super) fn damaged(source: &Source, why: impl fmt::Display) -> Error {
    Error::data(format_args!("the Parquet file cannot be read: {why}")).at(&source.name)
}
