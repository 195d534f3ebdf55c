use bulk_core::PluginTask;

#[derive(PluginTask)]
struct Options {
    level: u32,
    #[task(alias = "level")]
    strength: u32,
}

fn main() {}
