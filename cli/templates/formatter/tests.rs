use bulk_core::testing::{Table, Trial, contract};

const OPTIONS: &str = "{type: NAME}";

/// The id in each line, which starts like `id=7 `.
fn ids(file: &[u8]) -> Table {
    let lines = str::from_utf8(file).unwrap().lines();
    let ids = lines.map(|line| line.split(['=', ' ']).nth(1).unwrap());
    Table::new(&ids.fold("id:long".to_owned(), |table, id| table + "\n" + id))
}

#[test]
fn it_keeps_the_contract_of_a_formatter() {
    contract::formatter(OPTIONS, ids);
}

#[test]
fn texts_are_quoted_and_nulls_are_not() {
    let rows = Table::new("id:long | name:string \n 1 | Ada \n 2 | NULL");
    let outcome = Trial::rows(&rows).formatter(OPTIONS).run().committed();
    assert_eq!(outcome.files, [b"id=1 name=\"Ada\"\nid=2 name=null\n"]);
}
