//! The attribute and derive macros that declare bulk plugins.
