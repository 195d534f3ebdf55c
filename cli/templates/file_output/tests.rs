use std::path::Path;

use bulk_core::testing::{contract, files_in};

/// The files in the batches that show.
fn published(folder: &Path) -> Vec<Vec<u8>> {
    let batches = folder.read_dir().unwrap().map(Result::unwrap);
    let shown = batches.filter(|batch| !batch.file_name().to_string_lossy().starts_with('.'));
    shown.flat_map(|batch| files_in(&batch.path())).collect()
}

#[test]
fn it_keeps_the_contract_of_a_file_output() {
    let options = |folder: &Path| format!("{{type: NAME, folder: {folder:?}}}");
    contract::file_output(options, published);
}
