use bulk_core::testing::contract;

#[test]
fn it_keeps_the_contract_of_a_file_input() {
    contract::file_input(|folder| {
        let mut files: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
        files.sort();
        format!("{{type: NAME, files: {files:?}}}")
    });
}
