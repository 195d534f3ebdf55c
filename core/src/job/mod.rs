//! Jobs: a [`JobFile`] is what was written, and a [`Job`] is the plugins that it names, each with
//! its options checked.

mod file;
mod plugins;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use file::JobFile;
pub(crate) use plugins::{FileInput, plugin};

use crate::config::{Fields, Loader, Node};
use crate::exec::{ExecOptions, Route};
use crate::plugin::{ExecutorPlugin, FilterPlugin, InputPlugin, OutputPlugin};
use crate::registry::Registry;
use crate::{Result, Schema, Session};

/// How many rows a preview shows, unless the job says.
const PREVIEW_SAMPLE_ROWS: usize = 15;

/// A job that is ready to run. Loading it touches nothing outside its file.
pub struct Job {
    /// Where the rows come from.
    pub input: Arc<dyn InputPlugin>,
    /// The name of the input plugin.
    pub input_type: String,
    /// What the rows pass through, in order.
    pub filters: Vec<Arc<dyn FilterPlugin>>,
    /// Where they go.
    pub output: Arc<dyn OutputPlugin>,
    /// The name of the output plugin.
    pub output_type: String,
    /// What runs the tasks.
    pub executor: Arc<dyn ExecutorPlugin>,
    /// The options of `exec` that hold for any executor.
    pub exec: ExecOptions,
    /// How many rows a preview shows.
    pub preview_sample_rows: usize,
    /// The plugins and options of `in`, `filters` and `out` that bear on the rows, by path. It holds
    /// no secret, and does not depend on the order of options or on how a value is spelled. An option
    /// that has its declared default is left out.
    pub identity: serde_json::Value,
    /// A line for each unknown key, for the caller to log.
    pub warnings: Vec<String>,
    /// What it was loaded from, for a worker to do the same.
    pub(crate) root: Node,
}

impl Job {
    /// Builds the job's plugins. All the mistakes in its options come in one error.
    pub fn load(file: &JobFile, registry: &Registry) -> Result<Self> {
        let (job, warnings) = load_root(file, |fields| {
            let head = JobInput::take(fields, registry);
            let output = fields.required("out", |it, node| plugins::output(it, node, registry));
            let (head, (output_type, output)) = (head?, output?);
            let identity = fields.loader.identity();
            Some(Self {
                input: head.input,
                input_type: identity["in.type"].as_str().unwrap_or_default().to_owned(),
                filters: head.filters,
                output,
                output_type: output_type.to_owned(),
                executor: head.executor,
                exec: head.exec,
                preview_sample_rows: head.preview_sample_rows,
                identity,
                root: file.root().clone(),
                warnings: Vec::new(),
            })
        })?;
        Ok(Self { warnings, ..job })
    }

    /// Compiles the filters for the input's `schema`.
    pub(crate) fn route(&self, session: &Session, schema: &Schema) -> Result<Route> {
        let input = (schema, self.input.skips_invalid());
        Route::open(session, input, &self.filters, self.exec.max_rejects)
    }
}

/// A job without its output, which is all that a preview needs.
pub struct JobInput {
    /// Where the rows come from.
    pub input: Arc<dyn InputPlugin>,
    /// What they pass through, in order.
    pub filters: Vec<Arc<dyn FilterPlugin>>,
    /// What runs the tasks.
    pub executor: Arc<dyn ExecutorPlugin>,
    /// The options of `exec` that hold for any executor.
    pub exec: ExecOptions,
    /// How many rows a preview shows.
    pub preview_sample_rows: usize,
    /// A line for each unknown key, for the caller to log.
    pub warnings: Vec<String>,
}

impl JobInput {
    /// Builds the job's input and filters. `out` may be anything, or missing.
    pub fn load(file: &JobFile, registry: &Registry) -> Result<Self> {
        let (head, warnings) = load_root(file, |fields| {
            fields.optional("out", |_, _| ());
            Self::take(fields, registry)
        })?;
        Ok(Self { warnings, ..head })
    }

    fn take(fields: &mut Fields<'_>, registry: &Registry) -> Option<Self> {
        let input = fields.required("in", |loader, node| plugins::input(loader, node, registry));
        let filters = plugins::list(fields, "filters", registry);
        let exec = plugins::executor(fields, registry);
        let rows = fields.optional("preview_sample_rows", |loader, node| {
            loader.unrecorded(|loader| loader.load(node))
        });
        let (executor, exec) = exec?;
        Some(Self {
            input: input?,
            filters: filters?,
            executor,
            exec,
            preview_sample_rows: rows.unwrap_or(Some(PREVIEW_SAMPLE_ROWS))?,
            warnings: Vec::new(),
        })
    }
}

/// Loads the top-level mapping, where jobs also park the anchors that they use below.
fn load_root<T>(
    file: &JobFile,
    take: impl FnOnce(&mut Fields<'_>) -> Option<T>,
) -> Result<(T, Vec<String>)> {
    let mut loader = Loader::default();
    let value = loader.mapping(file.root(), |fields| {
        let value = take(fields);
        fields.allow_anchors();
        value
    });
    loader.finish(value)
}
