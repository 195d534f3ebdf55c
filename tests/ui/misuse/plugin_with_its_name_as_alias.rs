use bulk_core::bulk_plugin;

#[bulk_plugin(parser, name = "csv", alias = "csv")]
struct Csv;

fn main() {}
