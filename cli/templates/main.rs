//! `bulk`, with the `NAME` plugin and the built-in ones that `Cargo.toml` lists.

// A plugin is registered by being linked.
use bulk_plugin_NAME as _;

fn main() -> std::process::ExitCode {
    bulk_cli::main()
}
