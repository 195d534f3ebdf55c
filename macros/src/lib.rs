//! The attribute and derive macros that declare bulk plugins. Use them through `bulk_core`.
//!
//! A declaration goes through four passes, a module each: `attr` reads the attributes, `ast` builds
//! the syntax tree, `valid` refuses what cannot work, and `expand` writes the code. That code is a
//! table of the options and a few calls into `bulk_core::config`, where the loading is done.

mod ast;
mod attr;
mod expand;
mod valid;

use proc_macro::TokenStream;
use quote::quote;
use syn::{DeriveInput, Error, parse_macro_input};

/// Declares a plugin: derives [`PluginTask`] for a struct of options and adds it to the registry.
///
/// The first argument is the kind: `input`, `filter`, `output`, `executor`, `file_input`,
/// `decoder`, `parser`, `formatter`, `encoder` or `file_output`. The struct implements that kind's
/// trait, and its doc comment is the plugin's help.
///
/// | Argument | Meaning |
/// |---|---|
/// | `name = "csv"` | What a job writes as `type`. Required |
/// | `alias = "tsv"` | Another name. May be repeated |
/// | `extensions = ["csv"]` | The file extensions that it claims, without the dot |
/// | `magic = [b"PAR1"]` | The first bytes of the files that it claims |
/// | `schemes = ["s3"]` | The URL schemes that it claims |
/// | `guess = GUESSER` | For a parser, the `guess::Guesser` constant by which it takes part in `bulk guess` |
#[proc_macro_attribute]
pub fn bulk_plugin(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as DeriveInput);
    let descriptor = attr::Plugin::parse(arguments.into())
        .and_then(|plugin| {
            valid::plugin(&plugin, &item)?;
            Ok(expand::plugin(&plugin, &item))
        })
        .unwrap_or_else(Error::into_compile_error);
    quote! {
        #[derive(::bulk_core::PluginTask)]
        #item
        #descriptor
    }
    .into()
}

/// Loads a struct or an enum from a job file, and describes it.
///
/// Each field is an option and its doc comment is the help. An option is required unless it is an
/// `Option` or has a default.
///
/// | `#[task(...)]` | On | Meaning |
/// |---|---|---|
/// | `default` | field | `Default::default()` when left out |
/// | `default = LITERAL` | field | Loaded as if the job said it |
/// | `rename = "where"` | field, variant | The name in the job |
/// | `alias = "old"` | field, variant | Another name. May be repeated |
/// | `range = 1..=9` | field | The whole numbers allowed; either end may be open |
/// | `operational` | field | It cannot change the rows, so a run may resume after it changes |
/// | `flatten` | field | The options of this field's type sit beside the others |
/// | `check = Self::check` | struct | A `fn(&self) -> Result<()>` that runs once it is loaded |
/// | `rename_all = "UPPERCASE"` | enum | How variants are spelled; `snake_case` by default |
/// | `tag = "rule"` | enum | A mapping, whose `rule` picks the variant and its options |
#[proc_macro_derive(PluginTask, attributes(task))]
pub fn derive_plugin_task(item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as DeriveInput);
    ast::Task::from_syn(&item)
        .and_then(|task| {
            valid::task(&task)?;
            Ok(expand::task(&task))
        })
        .unwrap_or_else(|error| expand::fallback(&item, error))
        .into()
}
