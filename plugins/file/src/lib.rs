//! Local file input and output for bulk.
