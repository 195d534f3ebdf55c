use bulk_core::PluginTask;

#[derive(PluginTask)]
struct Options {
    #[task(range = 9)]
    level: u32,
}

fn main() {}
