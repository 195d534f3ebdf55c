//! The second pass: a declaration as a tree, with each name spelled as a job spells it.

use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Fields, Ident, LitStr, Result, Type};

use crate::attr::{Attrs, Site};

/// A type that derives `PluginTask`.
pub struct Task<'a> {
    pub ident: &'a Ident,
    pub attrs: Attrs,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    Struct(Vec<Field<'a>>),
    Enum(Vec<Variant<'a>>),
}

pub struct Field<'a> {
    pub ident: &'a Ident,
    pub name: LitStr,
    pub attrs: Attrs,
    pub ty: &'a Type,
}

pub struct Variant<'a> {
    pub ident: &'a Ident,
    pub name: LitStr,
    pub attrs: Attrs,
    /// The struct of options that it holds.
    pub options: Option<&'a Type>,
}

impl<'a> Task<'a> {
    pub fn from_syn(item: &'a DeriveInput) -> Result<Self> {
        let ident = &item.ident;
        if let Some(parameter) = item.generics.params.first() {
            return Err(Error::new_spanned(parameter, "a type of options cannot be generic"));
        }
        match &item.data {
            Data::Struct(data) => {
                let attrs = Attrs::parse(&item.attrs, Site::Struct)?;
                let fields = data.fields.iter().map(Field::from_syn).collect::<Result<_>>()?;
                Ok(Self { ident, attrs, body: Body::Struct(fields) })
            }
            Data::Enum(data) => {
                let attrs = Attrs::parse(&item.attrs, Site::Enum)?;
                let variants = data.variants.iter();
                let variants = variants.map(|it| Variant::from_syn(it, attrs.rename_all.as_ref()));
                let body = Body::Enum(variants.collect::<Result<_>>()?);
                Ok(Self { ident, attrs, body })
            }
            Data::Union(_) => Err(Error::new_spanned(ident, "options are a struct or an enum")),
        }
    }
}

impl<'a> Field<'a> {
    fn from_syn(field: &'a syn::Field) -> Result<Self> {
        let unnamed = || Error::new_spanned(&field.ty, "an option needs a name: use named fields");
        let ident = field.ident.as_ref().ok_or_else(unnamed)?;
        let attrs = Attrs::parse(&field.attrs, Site::Field)?;
        let own_name = || LitStr::new(&ident.unraw().to_string(), ident.span());
        Ok(Self {
            ident,
            name: attrs.rename.clone().unwrap_or_else(own_name),
            attrs,
            ty: &field.ty,
        })
    }
}

impl<'a> Variant<'a> {
    fn from_syn(variant: &'a syn::Variant, style: Option<&LitStr>) -> Result<Self> {
        let ident = &variant.ident;
        let options = match &variant.fields {
            Fields::Unit => None,
            Fields::Unnamed(fields) if fields.unnamed.len() == 1 => Some(&fields.unnamed[0].ty),
            _ => {
                let message = "a variant holds nothing, or one struct that derives `PluginTask`";
                return Err(Error::new_spanned(ident, message));
            }
        };
        let attrs = Attrs::parse(&variant.attrs, Site::Variant)?;
        let own_name = LitStr::new(&respell(&ident.to_string(), style)?, ident.span());
        Ok(Self { ident, name: attrs.rename.clone().unwrap_or(own_name), attrs, options })
    }
}

/// Spells a CamelCase name in the style that `rename_all` gives.
fn respell(name: &str, style: Option<&LitStr>) -> Result<String> {
    let mut snake = String::new();
    for (index, letter) in name.char_indices() {
        if index > 0 && letter.is_uppercase() {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    match style.map(LitStr::value).as_deref() {
        None | Some("snake_case") => Ok(snake),
        Some("SCREAMING_SNAKE_CASE") => Ok(snake.to_uppercase()),
        Some("kebab-case") => Ok(snake.replace('_', "-")),
        Some("lowercase") => Ok(name.to_lowercase()),
        Some("UPPERCASE") => Ok(name.to_uppercase()),
        Some(_) => Err(Error::new_spanned(
            style,
            "expected one of: snake_case, SCREAMING_SNAKE_CASE, kebab-case, lowercase, UPPERCASE",
        )),
    }
}
