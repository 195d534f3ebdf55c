use bulk_core::PluginTask;

#[derive(PluginTask)]
struct Options<T> {
    level: T,
}

fn main() {}
