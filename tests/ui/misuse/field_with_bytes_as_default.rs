use bulk_core::PluginTask;

#[derive(PluginTask)]
struct Options {
    #[task(default = b"a")]
    quote: String,
}

fn main() {}
