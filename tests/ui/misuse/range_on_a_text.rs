use bulk_core::PluginTask;

#[derive(PluginTask)]
struct Options {
    #[task(range = 1..=9)]
    name: String,
}

fn main() {}
