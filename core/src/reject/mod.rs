//! Rows that cannot be loaded.
//!
//! A plugin lists a page's bad values as [`Faults`] and hands them to [`Rejects`], which takes the
//! rows out. Rejects travel with their chunk, and count only once its start is verified.

mod chunk;
mod record;
mod value;

pub use chunk::Rejects;
pub(crate) use record::Record;
pub use value::{BadValue, Fault, Faults};
