use bulk_core::bulk_plugin;

#[bulk_plugin(parser, name = "csv", magic = [b""])]
struct Csv;

fn main() {}
