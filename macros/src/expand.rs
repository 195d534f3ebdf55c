//! The last pass: writes the table of options, the loader and the registry's descriptor.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{DeriveInput, Error, Expr, Ident, Lit, LitStr, Type};

use crate::ast::{Body, Field, Task, Variant};
use crate::attr::{self, Attrs, Plugin};

pub fn plugin(plugin: &Plugin, item: &DeriveInput) -> TokenStream {
    let Plugin { kind, name, aliases, extensions, magic, schemes, guess } = plugin;
    let guesser = match guess {
        Some(guesser) => quote!(::core::option::Option::Some(#guesser)),
        None => quote!(::core::option::Option::None),
    };
    let (ident, doc) = (&item.ident, attr::doc(&item.attrs));
    quote! {
        ::bulk_core::registry::submit! {
            ::bulk_core::registry::Descriptor {
                name: #name,
                aliases: &[#(#aliases),*],
                doc: #doc,
                extensions: &[#(#extensions),*],
                magic: &[#(#magic),*],
                schemes: &[#(#schemes),*],
                guesser: #guesser,
                options: <#ident as ::bulk_core::config::PluginTask>::options,
                constructor: ::bulk_core::registry::Constructor::#kind::<#ident>(),
            }
        }
    }
}

pub fn task(task: &Task) -> TokenStream {
    let impls = match (&task.body, &task.attrs.tag) {
        (Body::Struct(fields), _) => structure(task, fields),
        (Body::Enum(variants), Some(tag)) => tagged(task, tag, variants),
        (Body::Enum(variants), None) => choice(task.ident, variants),
    };
    in_scope(impls)
}

/// The error, with an empty implementation so that it is the only one reported.
pub fn fallback(item: &DeriveInput, error: Error) -> TokenStream {
    let mut tokens = error.into_compile_error();
    if item.generics.params.is_empty() {
        tokens.extend(in_scope(mapping(&item.ident, &[], &[], quote!(None))));
    }
    tokens
}

/// Gives the code a short path to core, and `Option` whatever the user's module calls so.
fn in_scope(impls: TokenStream) -> TokenStream {
    quote! {
        const _: () = {
            use ::bulk_core::config as __config;
            use ::core::option::Option::{self, None, Some};
            #impls
        };
    }
}

fn structure(task: &Task, fields: &[Field]) -> TokenStream {
    let (mut options, mut flattened, mut loads) = (Vec::new(), Vec::new(), Vec::new());
    for Field { name, attrs, ty, .. } in fields {
        if attrs.flatten.is_some() {
            flattened.push(quote!(<#ty as __config::PluginTask>::options));
            loads.push(quote!(<#ty as __config::PluginTask>::take(fields)));
            continue;
        }
        let index = options.len();
        let info = quote!(&<Self as __config::PluginTask>::OPTIONS[#index]);
        options.push(option(name, attrs, quote!(<#ty as __config::Setting>::shape)));
        let load = match attrs.default {
            Some(None) => quote!(fields.get_or_default::<#ty>(#info)),
            _ => quote!(fields.get::<#ty>(#info)),
        };
        loads.push(match attrs.range {
            Some(_) => quote!(#load.and_then(|value| fields.in_range::<#ty>(#info, value))),
            None => load,
        });
    }
    let idents = fields.iter().map(|field| field.ident);
    let indexes = (0..fields.len()).map(syn::Index::from);
    let ignored = fields.iter().filter(|field| is_ignored(field.ty)).map(|field| field.ident);
    let check = task.attrs.check.iter();
    // Every field is loaded before any `?`, so that all the mistakes are found in one pass.
    let take = quote! {
        let _loaded = (#(#loads,)*);
        let task = Self { #(#idents: _loaded.#indexes?,)* };
        #(let _ = &task.#ignored;)*
        #(fields.check(#check(&task))?;)*
        Some(task)
    };
    mapping(task.ident, &options, &flattened, take)
}

/// Nothing reads a field of type `Ignored`, so the loader does, to keep it from being dead code.
fn is_ignored(ty: &Type) -> bool {
    matches!(ty, Type::Path(ty) if ty.path.segments.last().is_some_and(|it| it.ident == "Ignored"))
}

fn tagged(task: &Task, tag: &LitStr, variants: &[Variant]) -> TokenStream {
    let (table, arms) = (variant_table(variants), variant_arms(variants));
    let option = option(tag, &task.attrs, quote!(|| __config::Shape::Choice(VARIANTS)));
    let take = quote!(match fields.tag(#tag, VARIANTS)? { #arms });
    let impls = mapping(task.ident, &[option], &[], take);
    quote!(#table #impls)
}

fn choice(ident: &Ident, variants: &[Variant]) -> TokenStream {
    let (table, arms) = (variant_table(variants), variant_arms(variants));
    quote! {
        #table
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        impl __config::Setting for #ident {
            fn shape() -> __config::Shape {
                __config::Shape::Choice(VARIANTS)
            }
            fn load(node: &__config::Node, loader: &mut __config::Loader) -> Option<Self> {
                match loader.choose(node, VARIANTS)? { #arms }
            }
        }
    }
}

fn variant_table(variants: &[Variant]) -> TokenStream {
    let rows = variants.iter().map(|Variant { name, attrs, options, .. }| {
        let Attrs { aliases, doc, .. } = attrs;
        let options = match options {
            Some(ty) => quote!(<#ty as __config::PluginTask>::options),
            None => quote!(::std::vec::Vec::new),
        };
        quote! {
            __config::Variant { name: #name, aliases: &[#(#aliases),*], doc: #doc, options: #options }
        }
    });
    quote!(const VARIANTS: &[__config::Variant] = &[#(#rows),*];)
}

fn variant_arms(variants: &[Variant]) -> TokenStream {
    let arms =
        variants.iter().enumerate().map(|(index, Variant { ident, options, .. })| match options {
            Some(ty) => {
                quote!(#index => <#ty as __config::PluginTask>::take(fields).map(Self::#ident))
            }
            None => quote!(#index => Some(Self::#ident)),
        });
    quote!(#(#arms,)* _ => None)
}

/// The implementations for a type that is loaded from a mapping.
fn mapping(
    ident: &Ident,
    options: &[TokenStream],
    flattened: &[TokenStream],
    take: TokenStream,
) -> TokenStream {
    quote! {
        #[automatically_derived]
        impl __config::PluginTask for #ident {
            const OPTIONS: &'static [__config::OptionInfo] = &[#(#options),*];
            const FLATTENED: &'static [__config::Options] = &[#(#flattened),*];
            fn take(fields: &mut __config::Fields<'_>) -> Option<Self> {
                #take
            }
        }
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        impl __config::Setting for #ident {
            fn shape() -> __config::Shape {
                __config::Shape::Mapping(<Self as __config::PluginTask>::options)
            }
            fn load(node: &__config::Node, loader: &mut __config::Loader) -> Option<Self> {
                loader.mapping(node, <Self as __config::PluginTask>::take)
            }
        }
    }
}

fn option(name: &LitStr, attrs: &Attrs, shape: TokenStream) -> TokenStream {
    let Attrs { aliases, doc, range, .. } = attrs;
    let default = match &attrs.default {
        None => quote!(None),
        Some(None) => quote!(Some(__config::Fallback::OfType)),
        Some(Some(literal)) => {
            let (style, text) = match literal {
                Lit::Str(text) => (quote!(Quoted), text.value()),
                Lit::Char(letter) => (quote!(Quoted), letter.value().to_string()),
                Lit::Int(number) => (quote!(Plain), number.base10_digits().to_owned()),
                Lit::Float(number) => (quote!(Plain), number.base10_digits().to_owned()),
                other => (quote!(Plain), other.to_token_stream().to_string()),
            };
            quote!(Some(__config::Fallback::#style(#text)))
        }
    };
    let bound = |end: Option<&Expr>| match end {
        Some(Expr::Lit(number)) => quote!(Some(#number)),
        Some(constant) => quote!(Some((#constant) as i128)),
        None => quote!(None),
    };
    let min = bound(range.as_ref().and_then(|range| range.start.as_deref()));
    let max = bound(range.as_ref().and_then(|range| range.end.as_deref()));
    let operational = attrs.operational.is_some();
    quote! {
        __config::OptionInfo {
            name: #name,
            aliases: &[#(#aliases),*],
            doc: #doc,
            shape: #shape,
            default: #default,
            min: #min,
            max: #max,
            operational: #operational,
        }
    }
}
