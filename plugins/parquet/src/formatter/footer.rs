//! What goes around the row groups of a file.
//!
//! The library serializes a footer only as a whole, from structures that are many times its size.
//! So each row group is serialized as it comes, in a footer of its own, and cut out of that. In
//! Thrift's compact protocol a footer is:
//!
//! ```text
//! version, schema | number of rows, head of the list | row groups | writer, column orders, end
//! ```

use std::mem;

use bulk_core::{
    Error, Result,
    plugin::{Framing, Note},
};
use parquet::{
    file::metadata::{FileMetaData, ParquetMetaData, ParquetMetaDataWriter, RowGroupMetaData},
    schema::types::SchemaDescPtr,
};

use super::{
    packing::{varint, zigzag},
    unwritable,
};

const MAGIC: &[u8] = b"PAR1";
const WRITER: &str = concat!("bulk version ", env!("CARGO_PKG_VERSION"));

// A field starts with its type, and in the high four bits the step from the last field's id.
const NEXT_FIELD: u8 = 0x10;
const I64: u8 = 6;
const TEXT: u8 = 8;
const LIST: u8 = 9;
const STRUCT: u8 = 12;
const END: u8 = 0;

pub(super) struct Footer {
    schema: SchemaDescPtr,
    /// The version and the schema, serialized.
    opening: Vec<u8>,
    /// The row groups, serialized.
    groups: Vec<u8>,
    count: usize,
    rows: i64,
    /// Where the next block starts in the file.
    offset: i64,
}

impl Footer {
    pub(super) fn new(schema: SchemaDescPtr) -> Self {
        let offset = MAGIC.len() as i64;
        Self { schema, opening: Vec::new(), groups: Vec::new(), count: 0, rows: 0, offset }
    }

    /// The library's footer for `groups`, up to the end of the last.
    fn serialize(&self, groups: Vec<RowGroupMetaData>) -> Result<Vec<u8>> {
        let file = FileMetaData::new(1, 0, Some(WRITER.into()), None, self.schema.clone(), None);
        let mut bytes = Vec::new();
        ParquetMetaDataWriter::new(&mut bytes, &ParquetMetaData::new(file, groups))
            .finish()
            .map_err(unwritable)?;
        bytes.truncate(bytes.len() - self.closing().len() - size_of::<u32>() - MAGIC.len());
        Ok(bytes)
    }

    /// The writer's name, and `TYPE_ORDER` for each column. The library would give doubles a newer
    /// order, of the same length, which makes older readers ignore their bounds or refuse the file.
    fn closing(&self) -> Vec<u8> {
        let columns = self.schema.num_columns();
        let mut bytes = vec![2 * NEXT_FIELD + TEXT];
        varint(WRITER.len() as u64, &mut bytes);
        bytes.extend(WRITER.bytes());
        start_structs(columns, &mut bytes);
        bytes.extend([NEXT_FIELD + STRUCT, END, END].repeat(columns));
        bytes.push(END);
        bytes
    }
}

impl Framing for Footer {
    fn head(&mut self) -> Result<Vec<u8>> {
        if self.schema.num_columns() == 0 {
            return Err(Error::config("a Parquet file needs a column, and the job leaves none"));
        }
        self.opening = self.serialize(Vec::new())?;
        self.opening.truncate(self.opening.len() - counts(0, 0).len());
        Ok(MAGIC.to_vec())
    }

    fn add(&mut self, len: usize, note: Note) -> Result<()> {
        let group = moved(note.take()?, self.offset).map_err(unwritable)?;
        let rows = group.num_rows();
        let bytes = self.serialize(vec![group])?;
        let group = bytes[self.opening.len()..].strip_prefix(counts(rows, 1).as_slice());
        self.groups.extend(group.ok_or_else(|| Error::bug("a Parquet footer has another layout"))?);
        self.count += 1;
        self.rows += rows;
        self.offset += len as i64;
        Ok(())
    }

    fn tail(&mut self) -> Result<Vec<u8>> {
        let mut bytes = mem::take(&mut self.groups);
        bytes.splice(..0, [self.opening.as_slice(), &counts(self.rows, self.count)].concat());
        bytes.extend(self.closing());
        let len = i32::try_from(bytes.len()).map_err(|_| {
            Error::data("the Parquet file has too many row groups; raise `exec.min_output_tasks`")
        })?;
        bytes.extend(len.to_le_bytes());
        bytes.extend(MAGIC);
        Ok(bytes)
    }
}

/// The metadata of a row group that is written at `offset`.
fn moved(group: RowGroupMetaData, offset: i64) -> parquet::errors::Result<RowGroupMetaData> {
    let mut group = group.into_builder().set_file_offset(offset);
    for column in group.take_columns() {
        let (dictionary, data) = (column.dictionary_page_offset(), column.data_page_offset());
        let column = column
            .into_builder()
            .set_dictionary_page_offset(dictionary.map(|start| offset + start))
            .set_data_page_offset(offset + data);
        group = group.add_column_metadata(column.build()?);
    }
    group.build()
}

/// What comes between the schema and the first row group.
fn counts(rows: i64, groups: usize) -> Vec<u8> {
    let mut bytes = vec![NEXT_FIELD + I64];
    varint(zigzag(rows), &mut bytes);
    start_structs(groups, &mut bytes);
    bytes
}

/// Starts the next field, which is a list of `len` structs.
fn start_structs(len: usize, bytes: &mut Vec<u8>) {
    bytes.extend([NEXT_FIELD + LIST, (len.min(15) as u8) << 4 | STRUCT]);
    if len >= 15 {
        varint(len as u64, bytes);
    }
}
