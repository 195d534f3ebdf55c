use bulk_core::testing::{Table, Trial, contract};

const OPTIONS: &str = "{type: NAME}";

#[test]
fn it_keeps_the_contract_of_a_parser() {
    let rows = Table::new("line:string \n one \n two \n three");
    contract::parser(OPTIONS, b"one\r\ntwo\n\nthree", &rows);
}

#[test]
fn a_line_that_is_not_text_is_rejected() {
    let trial = Trial::files([b"one\n\xff\n"]).parser(OPTIONS).set("exec.max_rejects", "1");
    assert_eq!(trial.run().committed().rejects[0]["line"], 2);
}
