use bulk_core::bulk_plugin;

#[bulk_plugin]
struct Csv;

fn main() {}
