//! Excel and OpenDocument workbooks, read with `calamine`.
//!
//! [`ExcelParser`] reads the chosen sheets of a `workbook` in order, on a thread of its own. The
//! `header` and the job's `options` give the `layout` of each sheet, and workers convert the cells
//! of each `column` through the conversion table.

mod batch;
mod cell;
mod column;
mod guess;
mod header;
mod kind;
mod layout;
mod merged;
mod options;
mod parser;
mod sheet;
mod workbook;

pub use options::ExcelParser;
