use bulk_core::PluginTask;

#[derive(PluginTask)]
struct Options {
    #[task(range = 1..10)]
    level: u32,
}

fn main() {}
