//! The first pass: reads the arguments of `#[bulk_plugin]` and `#[task]`, and doc comments.

use proc_macro2::{Span, TokenStream};
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, Parser};
use syn::{
    Attribute, Error, Expr, ExprLit, ExprPath, ExprRange, Ident, Lit, LitByteStr, LitStr, Meta,
    Result, Token, bracketed,
};

const KINDS: &str = "input, filter, output, executor, file_input, decoder, parser, formatter, \
                     encoder, file_output";

/// The arguments of `#[bulk_plugin]`.
pub struct Plugin {
    pub kind: Ident,
    pub name: LitStr,
    pub aliases: Vec<LitStr>,
    pub extensions: Vec<LitStr>,
    pub magic: Vec<LitByteStr>,
    pub schemes: Vec<LitStr>,
    pub guess: Option<ExprPath>,
}

impl Plugin {
    pub fn parse(arguments: TokenStream) -> Result<Self> {
        let (mut kind, mut name, mut aliases) = (None, None, Vec::new());
        let (mut extensions, mut magic, mut schemes, mut guess) = (None, None, None, None);
        let expected_kind = format!("the first argument is the kind of plugin, one of: {KINDS}");
        let parser = syn::meta::parser(|meta| {
            let word = meta.path.require_ident()?;
            if kind.is_none() {
                if !KINDS.split(", ").any(|kind| word == kind) {
                    return Err(Error::new_spanned(word, &expected_kind));
                }
                return once(&mut kind, word.clone(), &meta);
            }
            match word.to_string().as_str() {
                "name" => once(&mut name, meta.value()?.parse()?, &meta),
                "alias" => meta.value()?.parse().map(|alias| aliases.push(alias)),
                "extensions" => once(&mut extensions, list(&meta)?, &meta),
                "magic" => once(&mut magic, list(&meta)?, &meta),
                "schemes" => once(&mut schemes, list(&meta)?, &meta),
                "guess" => once(&mut guess, meta.value()?.parse()?, &meta),
                _ => Err(unknown(
                    word,
                    "a plugin",
                    &["name, alias, extensions, magic, schemes, guess"],
                )),
            }
        });
        parser.parse2(arguments)?;
        let kind = kind.ok_or_else(|| Error::new(Span::call_site(), expected_kind))?;
        let unnamed = "add `name = \"...\"`, which is what a job writes as `type`";
        Ok(Self {
            name: name.ok_or_else(|| Error::new_spanned(&kind, unnamed))?,
            kind,
            aliases,
            extensions: extensions.unwrap_or_default(),
            magic: magic.unwrap_or_default(),
            schemes: schemes.unwrap_or_default(),
            guess,
        })
    }
}

/// What a `#[task]` attribute is attached to.
#[derive(Clone, Copy)]
pub enum Site {
    Struct,
    Field,
    Enum,
    Variant,
}

impl Site {
    /// Its name, and the arguments that it takes.
    fn grammar(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Struct => ("a struct", &["check"]),
            Self::Field => {
                ("a field", &["default", "rename", "alias", "range", "operational", "flatten"])
            }
            Self::Enum => ("an enum", &["rename_all", "tag"]),
            Self::Variant => ("a variant", &["rename", "alias"]),
        }
    }
}

/// The arguments of every `#[task]` on one item, and its doc comment.
#[derive(Default)]
pub struct Attrs {
    pub doc: String,
    /// Each argument's name as written, for errors to point at.
    pub words: Vec<Ident>,
    /// `Some(None)` is `default` with no value.
    pub default: Option<Option<Lit>>,
    pub rename: Option<LitStr>,
    pub aliases: Vec<LitStr>,
    pub range: Option<ExprRange>,
    pub operational: Option<()>,
    pub flatten: Option<()>,
    pub check: Option<ExprPath>,
    pub rename_all: Option<LitStr>,
    pub tag: Option<LitStr>,
}

impl Attrs {
    pub fn parse(attributes: &[Attribute], site: Site) -> Result<Self> {
        let mut attrs = Self { doc: doc(attributes), ..Self::default() };
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("task")) {
            attribute.parse_nested_meta(|meta| attrs.argument(&meta, site))?;
        }
        Ok(attrs)
    }

    fn argument(&mut self, meta: &ParseNestedMeta, site: Site) -> Result<()> {
        let word = meta.path.require_ident()?;
        let (owner, allowed) = site.grammar();
        self.words.push(word.clone());
        match allowed.iter().find(|allowed| word == allowed).copied() {
            Some("default") => once(&mut self.default, default(meta)?, meta),
            Some("rename") => once(&mut self.rename, meta.value()?.parse()?, meta),
            Some("alias") => meta.value()?.parse().map(|alias| self.aliases.push(alias)),
            Some("range") => once(&mut self.range, range(meta)?, meta),
            Some("operational") => once(&mut self.operational, (), meta),
            Some("flatten") => once(&mut self.flatten, (), meta),
            Some("check") => once(&mut self.check, meta.value()?.parse()?, meta),
            Some("rename_all") => once(&mut self.rename_all, meta.value()?.parse()?, meta),
            Some("tag") => once(&mut self.tag, meta.value()?.parse()?, meta),
            _ => Err(unknown(word, owner, allowed)),
        }
    }
}

/// The text of a doc comment.
pub fn doc(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        },
        _ => None,
    });
    let lines = lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

fn default(meta: &ParseNestedMeta) -> Result<Option<Lit>> {
    if !meta.input.peek(Token![=]) {
        return Ok(None);
    }
    let expected =
        "a default is a string, a character, a number or a boolean, as a job would say it";
    match meta.value()?.parse().map_err(|error| Error::new(error.span(), expected))? {
        literal @ (Lit::Str(_) | Lit::Char(_) | Lit::Int(_) | Lit::Float(_) | Lit::Bool(_)) => {
            Ok(Some(literal))
        }
        other => Err(Error::new_spanned(other, expected)),
    }
}

fn range(meta: &ParseNestedMeta) -> Result<ExprRange> {
    match meta.value()?.parse()? {
        Expr::Range(range) => Ok(range),
        other => Err(Error::new_spanned(other, "expected a range, such as `1..=9` or `1..`")),
    }
}

fn list<T: Parse>(meta: &ParseNestedMeta) -> Result<Vec<T>> {
    let items;
    let value = meta.value()?;
    bracketed!(items in value);
    Ok(items.parse_terminated(T::parse, Token![,])?.into_iter().collect())
}

fn once<T>(slot: &mut Option<T>, value: T, meta: &ParseNestedMeta) -> Result<()> {
    match slot.replace(value) {
        Some(_) => Err(Error::new_spanned(&meta.path, "this argument is given twice")),
        None => Ok(()),
    }
}

fn unknown(word: &Ident, owner: &str, allowed: &[&str]) -> Error {
    let allowed = allowed.join(", ");
    Error::new_spanned(word, format!("{owner} does not take `{word}`; it takes: {allowed}"))
}
