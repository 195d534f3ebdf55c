use bulk_core::testing::contract;

#[test]
fn it_keeps_the_contract_of_an_executor() {
    contract::executor("{type: NAME, pause: 1ms}");
}
