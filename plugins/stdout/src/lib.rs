//! An output for bulk that prints its rows.
