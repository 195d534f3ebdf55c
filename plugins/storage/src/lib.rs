//! What the file stores of bulk have in common.
