use bulk_core::testing::{Table, Trial, contract};

const OPTIONS: &str = "{type: NAME, column: card}";

#[test]
fn it_keeps_the_contract_of_a_filter() {
    let cards = Table::new("card:string \n 41111111 \n 12 \n NULL");
    let masked = Table::new("card:string \n ****1111 \n 12 \n NULL");
    contract::filter(OPTIONS, &cards, &masked);
}

#[test]
fn a_column_of_numbers_is_refused() {
    let outcome = Trial::rows(&Table::new("card:long")).filter(OPTIONS).run();
    assert!(outcome.report.error.unwrap().message().contains("expected a column of strings"));
}
