use std::fs;
use std::path::Path;

use bulk_core::testing::{Table, contract};

/// The id in each line, which starts like `[Long(7), `.
fn ids(folder: &Path) -> Table {
    let log = fs::read_to_string(folder.join("log")).unwrap_or_default();
    let ids = log.lines().map(|line| line.split(['(', ')']).nth(1).unwrap());
    Table::new(&ids.fold("id:long".to_owned(), |table, id| table + "\n" + id))
}

#[test]
fn it_keeps_the_contract_of_an_output() {
    let options = |at: &Path| format!("{{type: NAME, path: {:?}}}", at.join("log"));
    contract::output(options, ids);
}
