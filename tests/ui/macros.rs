//! Pins the message and the token of each compile error. `TRYBUILD=overwrite` records new ones.

#[test]
fn each_misuse_of_the_macros_gets_a_clear_error() {
    trybuild::TestCases::new().compile_fail("misuse/*.rs");
}
