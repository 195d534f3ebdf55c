//! Black-box tests of the bulk binary.
