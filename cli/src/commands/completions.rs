//! `bulk completions`.

use bulk_core::Result;
use clap::Args;
use clap_complete::Shell;

use super::print;
use crate::arguments::Arguments;

/// Print a script that completes commands and flags in a shell
#[derive(Args)]
pub struct CompletionsCommand {
    /// The shell
    shell: Shell,
}

impl CompletionsCommand {
    pub fn execute(self) -> Result<()> {
        // The generator panics if it cannot write, so it is not given standard output.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::grammar(), "bulk", &mut script);
        print(&String::from_utf8_lossy(&script))
    }
}
