//! Local file input and output for bulk.
//!
//! [`FileInput`] finds files by prefix or by glob, and leaves the choice among them to the cursor
//! that all stores share. [`FileOutput`] stages its files in a hidden folder beside their final
//! names, and gives them those names at commit.

mod earlier;
mod input;
mod output;
mod path;
mod search;
mod source;
mod staging;
mod system;

pub use bulk_plugin_storage::{IfExists, SequenceFormat};
pub use input::FileInput;
pub use output::FileOutput;
pub use path::LocalPath;
