use bulk_core::PluginTask;

#[derive(PluginTask)]
enum Mode {
    Insert,
    #[task(rename = "insert")]
    Append,
}

fn main() {}
