//! `bulk new`.

use std::path::PathBuf;

use bulk_core::Result;
use clap::Args;

use super::print;
use crate::{
    Context,
    scaffold::{self, Plugin, Template},
};

/// Create a small working plugin and its tests, in a checkout of bulk or as a crate of its own
#[derive(Args)]
pub struct NewCommand {
    /// The part that it plays in a job
    kind: Template,
    /// What a job writes as its `type`
    name: String,
    /// Create a crate in this folder, with the plugin and a custom binary
    #[arg(long, value_name = "DIR")]
    standalone: Option<PathBuf>,
    /// Built-in features of the custom binary, besides csv, file and stdout; `default` is all
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "standalone")]
    features: Vec<String>,
    /// The checkout or Git URL of bulk to build on [default: the checkout around the working
    /// folder, or else the one that this program was built from]
    #[arg(long, value_name = "PATH|URL", requires = "standalone")]
    source: Option<String>,
}

impl NewCommand {
    pub fn execute(self, context: &Context) -> Result<()> {
        let plugin = Plugin::new(self.kind, self.name, &context.registry)?;
        print(&match &self.standalone {
            Some(folder) => {
                scaffold::standalone(&plugin, folder, &self.features, self.source.as_deref())?
            }
            None => scaffold::in_checkout(&plugin)?,
        })
    }
}
