//! Joins file plugins into an input and an output.

mod checksum;
mod cutter;
mod piece;
mod remote;
pub(crate) mod replay;
mod source;
mod split;
mod spool;
mod stream;
mod target;
mod text;

pub use checksum::checksum;
pub use remote::Fetching;
pub use source::FileSource;
pub(crate) use spool::spool;
pub use target::FileTarget;
