//! YAML text to a tree of nodes, and back. No other module knows YAML's syntax.

mod read;
mod relax;
#[cfg(test)]
mod tests;
mod write;

pub(super) use read::read;
pub(super) use write::write;
