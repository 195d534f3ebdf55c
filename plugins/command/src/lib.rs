//! Shell command input and output for bulk.
//!
//! [`CommandInput`] reads what a command prints, and [`CommandOutput`] feeds one. Each command runs
//! in a process group of its own, which ends with the run, however that ends.

mod input;
mod output;
mod process;
mod shell;

pub use input::CommandInput;
pub use output::CommandOutput;
