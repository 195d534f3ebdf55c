use bulk_core::PluginTask;

#[derive(PluginTask)]
union Options {
    level: u32,
}

fn main() {}
