use bulk_core::bulk_plugin;

#[bulk_plugin(parser, name = "csv", extensions = [".csv"])]
struct Csv;

fn main() {}
