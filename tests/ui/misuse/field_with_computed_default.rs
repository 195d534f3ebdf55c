use bulk_core::PluginTask;

#[derive(PluginTask)]
struct Options {
    #[task(default = LEVEL)]
    level: u32,
}

fn main() {}
