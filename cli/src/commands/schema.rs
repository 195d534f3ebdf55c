//! `bulk schema`.

use bulk_core::Result;
use clap::Args;

use super::print;
use crate::{Context, reference::schema};

/// Print a JSON Schema for job files, with which an editor completes and checks them
#[derive(Args)]
pub struct SchemaCommand {}

impl SchemaCommand {
    pub fn execute(self, context: &Context) -> Result<()> {
        print(&format!("{:#}\n", schema::job(&context.registry)))
    }
}
