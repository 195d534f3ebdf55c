use bulk_core::PluginTask;

#[derive(PluginTask)]
struct Options {
    #[task(defualt)]
    level: u32,
}

fn main() {}
