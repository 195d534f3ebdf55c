//! The third pass: refuses declarations that parse but cannot work.

use std::collections::HashSet;
use std::iter::once;

use quote::ToTokens;
use syn::{Data, DeriveInput, Error, LitStr, RangeLimits, Result};

use crate::ast::{Body, Field, Task, Variant};
use crate::attr::Plugin;

pub fn plugin(plugin: &Plugin, item: &DeriveInput) -> Result<()> {
    if !matches!(item.data, Data::Struct(_)) || !item.generics.params.is_empty() {
        return refuse(&item.ident, "a plugin is a struct of its options, with no generics");
    }
    if let Some(guess) = plugin.guess.as_ref().filter(|_| plugin.kind != "parser") {
        return refuse(guess, "only a parser guesses; a decoder is found by its `magic`");
    }
    distinct(once(&plugin.name).chain(&plugin.aliases))?;
    let bare = |text: String| {
        let letter = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        text.starts_with(letter) && text.chars().all(|c| letter(c) || "_-+.".contains(c))
    };
    let words = once(&plugin.name).chain(&plugin.aliases).chain(&plugin.extensions);
    if let Some(word) = words.chain(&plugin.schemes).find(|word| !bare(word.value())) {
        return refuse(word, "expected a bare word in lower case, such as \"csv\" or \"s3\"");
    }
    match plugin.magic.iter().find(|magic| magic.value().is_empty()) {
        Some(magic) => refuse(magic, "empty magic bytes would claim every file"),
        None => Ok(()),
    }
}

pub fn task(task: &Task) -> Result<()> {
    match &task.body {
        Body::Struct(fields) => {
            fields.iter().try_for_each(field)?;
            let own = fields.iter().filter(|field| field.attrs.flatten.is_none());
            distinct(own.flat_map(|field| once(&field.name).chain(&field.attrs.aliases)))
        }
        Body::Enum(variants) => choice(task, variants),
    }
}

fn field(Field { attrs, .. }: &Field) -> Result<()> {
    if attrs.flatten.is_some()
        && let Some(word) = attrs.words.iter().find(|word| *word != "flatten")
    {
        let message = format!("`{word}` cannot go with `flatten`: put it on the inner fields");
        return refuse(word, &message);
    }
    match &attrs.range {
        Some(range) if range.end.is_some() && matches!(range.limits, RangeLimits::HalfOpen(_)) => {
            refuse(range, "name the greatest value allowed, with `..=`")
        }
        _ => Ok(()),
    }
}

fn choice(task: &Task, variants: &[Variant]) -> Result<()> {
    if variants.is_empty() {
        return refuse(task.ident, "an enum with no variants leaves a job nothing to choose");
    }
    if task.attrs.tag.is_none()
        && let Some(variant) = variants.iter().find(|variant| variant.options.is_some())
    {
        let message = "a variant with options needs `#[task(tag = \"...\")]` on its enum";
        return refuse(variant.ident, message);
    }
    distinct(variants.iter().flat_map(|it| once(&it.name).chain(&it.attrs.aliases)))
}

fn distinct<'a>(mut names: impl Iterator<Item = &'a LitStr>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(name.value())) {
        Some(name) => refuse(name, &format!("the name `{}` is used twice", name.value())),
        None => Ok(()),
    }
}

fn refuse(culprit: impl ToTokens, message: &str) -> Result<()> {
    Err(Error::new_spanned(culprit, message))
}
