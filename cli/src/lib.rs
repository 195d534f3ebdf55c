//! The bulk command.
