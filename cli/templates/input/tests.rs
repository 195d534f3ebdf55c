use bulk_core::testing::{Table, contract};

#[test]
fn it_keeps_the_contract_of_an_input() {
    let rows = Table::new(
        "id:long | label:string
         1       | row 1
         2       | row 2",
    );
    contract::input("{type: NAME, count: 2}", &rows);
    contract::input("{type: NAME, count: 0}", &Table::default());
}
