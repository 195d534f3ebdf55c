use bulk_core::bulk_plugin;

#[bulk_plugin(parser, name = "csv")]
enum Csv {
    Strict,
}

fn main() {}
