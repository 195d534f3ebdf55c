//! Joins file plugins into an input and an output.

mod checksum;
mod cutter;
mod piece;
pub(crate) mod replay;
mod source;
mod split;
mod spool;
mod target;
mod text;

pub use checksum::checksum;
pub use source::FileSource;
pub(crate) use spool::spool;
pub use target::FileTarget;
