//! What the file stores of bulk have in common.
//!
//! A store's input lists what is there, and [`ListingOptions::select`] decides which of those files
//! the run loads. [`next_diff`] then moves the cursor past them. The input implements [`Store`].
//!
//! A store's output has [`Names`], and [`Names::place`] decides what becomes of the files that
//! earlier runs left, which it sees through [`Earlier`]. A store that can rename is a
//! [`FileSystem`]: its files wait in a [`Staging`] folder until [`publish()`] gives them their names.
//!
//! [`PipeReader`] and [`PipeWriter`] wait on another process without keeping a run from stopping,
//! and [`decompress`] gives every codec the same buffering and the same messages.

mod compressed;
mod cursor;
mod forward;
mod glob;
mod key_file;
mod listing;
mod memory;
mod names;
mod pipe;
mod placement;
mod publish;
mod sequence;
mod settings;
mod staging;

pub use self::glob::Step;
pub use compressed::{Compressed, Decompressed, Streams, decompress};
pub use cursor::next_diff;
pub use forward::Made;
pub use key_file::KeyFile;
pub use listing::{Found, ListingOptions, Store, changed_while_read};
pub use names::Names;
pub use pipe::{PipeReader, PipeWriter};
pub use placement::{Earlier, IfExists, OnMissingUpload, Placement};
pub use publish::publish;
pub use sequence::SequenceFormat;
pub use settings::{OneOrMany, Pattern};
pub use staging::{Entry, FileSystem, Staging, if_present};

/// A path's folder, with its final slash, and its name.
pub fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}
