//! Pages: batches of rows, held a column at a time.

mod decimal;
mod timestamp;
mod values;

pub use decimal::Decimals;
pub use timestamp::{Timestamp, Timestamps};
pub use values::Values;
