use bulk_core::bulk_plugin;

#[bulk_plugin(parser, name = "csv", name = "tsv")]
struct Csv;

fn main() {}
