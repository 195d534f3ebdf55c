use bulk_core::PluginTask;

#[derive(PluginTask)]
enum Mode {}

fn main() {}
