//! The `bulk` binary.

fn main() -> std::process::ExitCode {
    bulk_cli::main()
}
