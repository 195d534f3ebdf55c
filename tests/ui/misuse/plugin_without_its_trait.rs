use bulk_core::bulk_plugin;

#[bulk_plugin(executor, name = "remote")]
struct Remote;

fn main() {}
