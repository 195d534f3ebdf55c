//! An output for bulk that discards its rows.
