//! What a test asks of the interposer, and what it is told. Both sides compile this file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The environment variable that holds the [`Orders`], as JSON.
pub const ORDERS: &str = "BULK_INTERPOSER";

/// What to do to a process.
#[derive(Serialize, Deserialize)]
pub struct Orders {
    /// The file that gets each [`Call`], as a line of JSON.
    pub trace: PathBuf,
    /// What goes wrong, if anything.
    pub fault: Option<Fault>,
}

/// Something that goes wrong at one call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    /// The calls that are counted.
    pub among: Vec<Kind>,
    /// Which of them, from 0.
    pub nth: usize,
    /// What happens to it.
    pub effect: Effect,
}

/// What happens to a call.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Effect {
    /// The process is killed before it.
    Kill,
    /// Half of the bytes are written, and the process is killed.
    Tear,
    /// It fails with this `errno`.
    Fail(i32),
    /// It and every counted call after it fail with this `errno`.
    FailFrom(i32),
    /// The process gets this signal, and then the call takes so many milliseconds.
    Signal(i32, u64),
}

/// What a call does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Writes to standard error.
    #[default]
    Log,
    /// Opens a file, and creates it if it is missing.
    Create,
    /// Writes to a file.
    Write,
    /// Sets a file's length.
    Truncate,
    /// Makes a file or a folder durable.
    Sync,
    /// Moves a name.
    Rename,
    /// Gives a file a second name.
    Link,
    /// Removes a file or a folder.
    Remove,
    /// Makes a folder.
    MakeFolder,
}

/// One call. Paths are relative to the working folder, and calls outside that are left alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Call {
    /// What it does.
    pub kind: Kind,
    /// What it is done to.
    pub path: PathBuf,
    /// The new name, for a rename or a link.
    pub to: PathBuf,
    /// Where a write starts, or the length that is set.
    pub offset: Option<u64>,
    /// What is written.
    pub bytes: Vec<u8>,
    /// Whether the fault struck it.
    pub struck: bool,
    /// Whether it was made, and succeeded.
    pub done: bool,
}
