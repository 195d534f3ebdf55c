use bulk_core::PluginTask;

struct Level;

#[derive(PluginTask)]
struct Options {
    level: Level,
}

fn main() {}
