use bulk_core::PluginTask;

#[derive(PluginTask)]
#[task(tag = "mode")]
enum Mode {
    Merge { key: String },
}

fn main() {}
