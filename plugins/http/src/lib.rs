//! HTTP input for bulk.
//!
//! [`HttpInput`] turns its parameters and its pager into a list of requests, each of which is a
//! task. A reply is read as a stream, and goes on after a broken connection. One file of a format
//! that is not read from the start is read by ranges.

mod braces;
mod exchange;
mod input;
mod pace;
mod params;
mod reply;
mod request;

pub use input::HttpInput;
