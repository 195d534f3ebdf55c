use bulk_core::testing::contract;

#[test]
fn it_keeps_the_contract_of_a_decoder() {
    let options = "{type: NAME, from: _}";
    contract::decoder(options, b"one_two_three", b"one two three");
}
