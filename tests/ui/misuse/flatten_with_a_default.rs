use bulk_core::PluginTask;

#[derive(PluginTask)]
struct Inner;

#[derive(PluginTask)]
struct Options {
    #[task(flatten, default)]
    inner: Inner,
}

fn main() {}
