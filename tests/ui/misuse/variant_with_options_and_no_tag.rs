use bulk_core::PluginTask;

#[derive(PluginTask)]
enum Mode {
    Merge(String),
}

fn main() {}
