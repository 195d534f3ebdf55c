use bulk_core::PluginTask;

#[derive(PluginTask)]
struct Options {
    #[task(check = Self::check)]
    level: u32,
}

fn main() {}
