use bulk_core::testing::contract;

fn decode(file: &[u8]) -> Vec<u8> {
    let byte = |digits| u8::from_str_radix(str::from_utf8(digits).unwrap(), 16).unwrap();
    file.trim_ascii_end().chunks(2).map(byte).collect()
}

#[test]
fn it_keeps_the_contract_of_an_encoder() {
    contract::encoder("{type: NAME}", decode);
}
