use bulk_core::PluginTask;

#[derive(PluginTask)]
#[task(rename_all = "Title Case")]
enum Mode {
    Insert,
}

fn main() {}
