//! What the object stores of bulk have in common.
