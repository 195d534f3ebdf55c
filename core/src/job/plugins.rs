//! Builds the plugin that a mapping names by its `type`.

use std::sync::Arc;

use crate::config::{Fields, Loader, Node, PluginTask};
use crate::exec::{DEFAULT_EXECUTOR, ExecOptions};
use crate::files::{FileSource, FileTarget};
use crate::plugin::{DecoderPlugin, ExecutorPlugin, FileInputPlugin, InputPlugin, OutputPlugin};
use crate::registry::{Constructor, Descriptor, Kind, OfKind, Registry};
use crate::{JobFile, Result};

/// An input, or a file input joined to its decoders and parser.
pub fn input(
    loader: &mut Loader,
    node: &Node,
    registry: &Registry,
) -> Option<Arc<dyn InputPlugin>> {
    loader.mapping(node, |fields| {
        let plugin = descriptor(fields, Kind::Input, registry)?;
        let Constructor::FileInput(files) = plugin.constructor else {
            return build(fields, plugin);
        };
        let files = files(fields);
        let decoders = list(fields, "decoders", registry);
        let parser = fields.required("parser", |loader, node| one(loader, node, registry));
        Some(Arc::new(FileSource::new(files?, decoders?, parser?)) as Arc<dyn InputPlugin>)
    })
}

/// The part of `in` that comes before the parser.
pub(crate) struct FileInput {
    pub files: Arc<dyn FileInputPlugin>,
    pub decoders: Vec<Arc<dyn DecoderPlugin>>,
}

impl FileInput {
    /// That of a job whose `parser` may be incomplete, unless its input has no files.
    pub fn load(job: &JobFile, registry: &Registry) -> Result<Option<Self>> {
        let node = job.root().get("in").ok_or_else(|| job.root().error("`in` is required"))?;
        let take = |fields: &mut Fields<'_>| {
            let plugin = descriptor(fields, Kind::Input, registry)?;
            let Constructor::FileInput(files) = plugin.constructor else {
                return build::<dyn InputPlugin>(fields, plugin).map(|_| None);
            };
            let (files, decoders) = (files(fields), list(fields, "decoders", registry));
            fields.optional("parser", |_, _| ());
            Some(Some(Self { files: files?, decoders: decoders? }))
        };
        let mut loader = Loader::default();
        let input = loader.under("in", |loader| loader.mapping(node, take));
        Ok(loader.finish(input)?.0)
    }
}

/// The plugin that a mapping describes, by itself.
pub(crate) fn plugin<P: OfKind + ?Sized>(node: &Node, registry: &Registry) -> Result<Arc<P>> {
    let mut loader = Loader::default();
    let plugin = one(&mut loader, node, registry);
    Ok(loader.finish(plugin)?.0)
}

/// An output, or a file output joined to its formatter and encoders, with the plugin's name.
pub fn output(
    loader: &mut Loader,
    node: &Node,
    registry: &Registry,
) -> Option<(&'static str, Arc<dyn OutputPlugin>)> {
    loader.mapping(node, |fields| {
        let plugin = descriptor(fields, Kind::Output, registry)?;
        let Constructor::FileOutput(files) = plugin.constructor else {
            return Some((plugin.name, build(fields, plugin)?));
        };
        let files = files(fields);
        let formatter = fields.required("formatter", |loader, node| one(loader, node, registry));
        let encoders = list(fields, "encoders", registry);
        let output: Arc<dyn OutputPlugin> =
            Arc::new(FileTarget::new(files?, formatter?, encoders?));
        Some((plugin.name, output))
    })
}

/// The executor and the options that it shares `exec` with, from the job's top-level mapping.
pub fn executor(
    root: &mut Fields<'_>,
    registry: &Registry,
) -> Option<(Arc<dyn ExecutorPlugin>, ExecOptions)> {
    let take = |fields: &mut Fields<'_>| {
        let options = ExecOptions::take(fields);
        let default = Node::scalar(DEFAULT_EXECUTOR, true, fields.node().place());
        let find = |loader: &mut Loader, node: &Node| named(loader, node, Kind::Executor, registry);
        let plugin = fields.optional("type", find).unwrap_or_else(|| find(fields.loader, &default));
        let plugin = plugin.or_else(|| fields.abandon())?;
        Some((build(fields, plugin)?, options?))
    };
    let load = |loader: &mut Loader, node: &Node| loader.unrecorded(|it| it.mapping(node, take));
    let empty = Node::mapping(Vec::new(), root.node().place());
    root.optional("exec", load).unwrap_or_else(|| load(root.loader, &empty))
}

/// The plugins that are listed under `key`, if any.
pub fn list<P: OfKind + ?Sized>(
    fields: &mut Fields<'_>,
    key: &'static str,
    registry: &Registry,
) -> Option<Vec<Arc<P>>> {
    let each = |loader: &mut Loader, node: &Node| one(loader, node, registry);
    fields.optional(key, |loader, node| loader.list(node, each)).unwrap_or(Some(Vec::new()))
}

fn one<P: OfKind + ?Sized>(
    loader: &mut Loader,
    node: &Node,
    registry: &Registry,
) -> Option<Arc<P>> {
    loader.mapping(node, |fields| {
        let plugin = descriptor(fields, P::KIND, registry)?;
        build(fields, plugin)
    })
}

fn build<P: OfKind + ?Sized>(fields: &mut Fields<'_>, plugin: &Descriptor) -> Option<Arc<P>> {
    P::select(plugin.constructor)?(fields)
}

fn descriptor(
    fields: &mut Fields<'_>,
    kind: Kind,
    registry: &Registry,
) -> Option<&'static Descriptor> {
    let plugin = fields.required("type", |loader, node| named(loader, node, kind, registry));
    plugin.or_else(|| fields.abandon())
}

/// A `type` is a name, or a mapping of Maven coordinates of which only `name` counts.
fn named(
    loader: &mut Loader,
    node: &Node,
    kind: Kind,
    registry: &Registry,
) -> Option<&'static Descriptor> {
    let node = node.get("name").unwrap_or(node);
    // `null` is a name here: that of the output that keeps nothing.
    let name = node.text().filter(|name| !name.is_empty());
    let name = name.or_else(|| loader.expected(node, "the name of a plugin"))?;
    match registry.find(kind, name) {
        Ok(plugin) => {
            loader.record(plugin.name);
            Some(plugin)
        }
        Err(error) => loader.mistake(node, error),
    }
}
