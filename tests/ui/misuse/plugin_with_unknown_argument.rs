use bulk_core::bulk_plugin;

#[bulk_plugin(parser, name = "csv", extension = ["csv"])]
struct Csv;

fn main() {}
