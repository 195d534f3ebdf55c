use bulk_core::PluginTask;

#[derive(PluginTask)]
struct Options(u32);

fn main() {}
