//! The filters that change a job's columns and rows.
//!
//! Each checks its options against the schema when it opens, and then works a column at a time.
//! None converts a value itself: they all call [`bulk_core::convert`].
//!
//! | To | Use |
//! |---|---|
//! | Rename, pick or add columns | [`RenameFilter`], [`RemoveColumnsFilter`], [`ColumnFilter`] |
//! | Change values | [`TypecastFilter`], [`TimestampFormatFilter`], [`HashFilter`] |
//! | Derive columns | [`ExpandJsonFilter`], [`AddTimeFilter`] |
//! | Pick rows | [`RowFilter`] |

mod add_time;
mod column;
mod conversion;
mod expand_json;
mod hash;
mod names;
mod regex;
mod remove_columns;
mod rename;
mod rewrite;
mod row;
mod timestamp_format;
mod typecast;

pub use add_time::AddTimeFilter;
pub use column::ColumnFilter;
pub use expand_json::ExpandJsonFilter;
pub use hash::HashFilter;
pub use remove_columns::RemoveColumnsFilter;
pub use rename::RenameFilter;
pub use row::RowFilter;
pub use timestamp_format::TimestampFormatFilter;
pub use typecast::TypecastFilter;
