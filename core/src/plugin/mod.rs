//! What a plugin implements.
//!
//! A job is an [`InputPlugin`], any number of [`FilterPlugin`]s and an [`OutputPlugin`], run by an
//! [`ExecutorPlugin`]. Core makes an input of a [`FileInputPlugin`], its [`DecoderPlugin`]s and a
//! [`ParserPlugin`], and an output of a [`FormatterPlugin`], its [`EncoderPlugin`]s and a
//! [`FileOutputPlugin`].
//!
//! The traits follow the way that rows travel:
//!
//! ```text
//! Cutter           ->  Chunk -> PageFilter -> PageEncoder  ->  Appender
//! in order, cheap      a page at a time, on all cores          in order, cheap
//! ```
//!
//! A cutter and an appender have a thread of their own, and may wait on a disk or a socket.
//! Everything between them runs on the one pool, and should only compute.

mod data;
mod decoder;
mod executor;
mod file_input;
mod file_output;
mod filter;
mod formatter;
mod input;
mod outline;
mod output;
mod parser;
mod tables;
mod target;

pub use data::{Data, Diff, Receipt};
pub use decoder::{Content, Contents, DecoderPlugin};
pub use executor::ExecutorPlugin;
pub use file_input::{FileEntry, FileInputPlugin, Listing, LoadedFile, Reader, SourceFile};
pub use file_output::{FileOutputPlugin, FileSink};
pub use filter::{Filter, FilterPlugin, OrderedFilter, PageFilter};
pub use formatter::{EncoderPlugin, Formatter, FormatterPlugin, Framing};
pub use input::{
    Chunk, Chunks, Cutter, Input, InputPlan, InputPlugin, InputRequest, InputTask, PageSink,
    Reading, Seam,
};
pub use outline::Outline;
pub use output::{Appender, Block, Note, Output, OutputPlugin, PageEncoder};
pub use parser::{
    FileParser, Head, Malformed, Parsed, Parser, ParserPlugin, RecordLayout, RecordReader,
    TextParser,
};
pub use tables::{Effect, Profile, TableSource, TableTarget, TargetTable};
pub use target::{Lease, Needs, OutputReport, OutputRequest, Target, Unpublished};
