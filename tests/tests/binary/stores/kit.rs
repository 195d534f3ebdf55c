//! A store, under the suites that core offers to any plugin.

use bulk_core::testing::{contract, files_in};

use super::Site;

pub fn it_keeps_the_contract_of_a_file_input(site: &Site) {
    contract::file_input(|folder| {
        site.store.clear();
        // This makes the folder, which a store may need even for a listing of nothing.
        site.store.put("in/other", b"other");
        for (number, bytes) in files_in(folder).iter().enumerate() {
            site.store.put(&format!("in/part{number}"), bytes);
        }
        site.section(&site.prefix("in/part"))
    });
}

pub fn it_keeps_the_contract_of_a_file_output(site: &Site) {
    let place = |_: &_| {
        site.store.clear();
        site.section(&site.numbered("out/r"))
    };
    contract::file_output(place, |_| site.store.files().into_values().collect());
    assert_eq!(site.store.leftovers(), [""; 0]);
}
