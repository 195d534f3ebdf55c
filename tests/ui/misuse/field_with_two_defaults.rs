use bulk_core::PluginTask;

#[derive(PluginTask)]
struct Options {
    #[task(default = 1, default = 2)]
    level: u32,
}

fn main() {}
