//! What the plugins declare, as help, as reference pages and as a JSON Schema.

pub mod markdown;
mod options;
pub mod schema;
pub mod text;

use bulk_core::{
    Error, Registry, Result,
    config::{PluginTask, did_you_mean},
    exec::ExecOptions,
    registry::{Descriptor, Kind},
};

use options::Entry;

/// The name of the page for the options that every executor takes.
const EXEC: &str = "exec";

/// All that goes by one name, such as the `csv` parser and the `csv` formatter.
pub struct Page {
    name: &'static str,
    sections: Vec<Section>,
}

/// One plugin.
struct Section {
    title: String,
    /// Paragraphs of Markdown.
    about: Vec<String>,
    options: Vec<Entry>,
}

/// The page of the plugins that have this name or alias.
pub fn page(registry: &Registry, name: &str) -> Result<Page> {
    if name == EXEC {
        let about = vec!["The options of a job's `exec`, beside those of its executor.".into()];
        let options = options::entries(ExecOptions::options);
        let sections = vec![Section { title: "Any executor".into(), about, options }];
        return Ok(Page { name: EXEC, sections });
    }
    let Some(named) = registry.plugins().find(|plugin| plugin.names().any(|it| it == name)) else {
        let known = registry.plugins().flat_map(Descriptor::names).chain([EXEC]);
        let advice = registry.feature_for(name).unwrap_or_else(|| did_you_mean(name, known));
        let name = name.escape_debug();
        return Err(Error::config(format_args!("there is no plugin named `{name}`{advice}")));
    };
    let plugins = registry.plugins().filter(|plugin| plugin.name == named.name);
    Ok(Page { name: named.name, sections: plugins.map(section).collect() })
}

fn section(plugin: &Descriptor) -> Section {
    let extensions = plugin.extensions.iter().map(|it| format!(".{it}"));
    let claims = extensions.chain(plugin.schemes.iter().map(|it| format!("{it}:")));
    let facts = [
        Some(format!("A job names it in {}.", place(plugin.kind()))),
        listed(plugin.aliases).map(|names| format!("It is also called {names}.")),
        listed(claims).map(|claims| format!("It claims {claims}.")),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    Section {
        title: capitalized(plugin.kind()),
        about: plugin.doc.split("\n\n").map(str::to_owned).chain([facts]).collect(),
        options: options::entries(plugin.options),
    }
}

fn place(kind: Kind) -> &'static str {
    match kind {
        Kind::Input => "`in`",
        Kind::FileInput => "`in`, with a `parser` and any `decoders`",
        Kind::Decoder => "`in.decoders`",
        Kind::Parser => "`in.parser`",
        Kind::Filter => "`filters`",
        Kind::Formatter => "`out.formatter`",
        Kind::Encoder => "`out.encoders`",
        Kind::FileOutput => "`out`, with a `formatter` and any `encoders`",
        Kind::Output => "`out`",
        Kind::Executor => "`exec`",
    }
}

/// The plugins of each kind that has any, in the order that rows pass through them.
fn by_kind(registry: &Registry) -> Vec<(String, Vec<&'static Descriptor>)> {
    let plugins: Vec<_> = registry.plugins().collect();
    let kinds = plugins.chunk_by(|one, other| one.kind() == other.kind());
    kinds.map(|plugins| (capitalized(plugins[0].kind()) + "s", plugins.to_vec())).collect()
}

/// The first sentence of a plugin's help.
fn summary(plugin: &Descriptor) -> String {
    let text = one_line(plugin.doc);
    text.split_inclusive(". ").next().unwrap_or_default().trim_end().to_owned()
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn capitalized(kind: Kind) -> String {
    let noun = kind.to_string();
    noun[..1].to_uppercase() + &noun[1..]
}

/// The words as code, with commas between them, if there are any.
fn listed(words: impl IntoIterator<Item = impl std::fmt::Display>) -> Option<String> {
    words.into_iter().map(|word| format!("`{word}`")).reduce(|all, next| format!("{all}, {next}"))
}
