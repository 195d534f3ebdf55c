use bulk_core::bulk_plugin;

#[bulk_plugin(reader, name = "csv")]
struct Csv;

fn main() {}
