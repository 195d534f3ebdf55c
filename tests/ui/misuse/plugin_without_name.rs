use bulk_core::bulk_plugin;

#[bulk_plugin(parser)]
struct Csv;

fn main() {}
