//! `bulk plugins`.

use bulk_core::Result;
use clap::Args;

use super::print;
use crate::{
    Context,
    reference::{self, markdown, text},
};

/// List the plugins in this build, or explain the options of one
#[derive(Args)]
pub struct PluginsCommand {
    /// The plugin, or `exec` for the options of that section
    name: Option<String>,
    /// Print a reference page in Markdown
    #[arg(long)]
    markdown: bool,
}

impl PluginsCommand {
    pub fn execute(self, context: &Context) -> Result<()> {
        let registry = &context.registry;
        print(&match (self.name, self.markdown) {
            (None, false) => text::index(registry),
            (None, true) => markdown::index(registry),
            (Some(name), false) => text::page(&reference::page(registry, &name)?),
            (Some(name), true) => markdown::page(&reference::page(registry, &name)?),
        })
    }
}
