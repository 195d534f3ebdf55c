//! The JSON Schema of job files, in draft 7, which editors know best.
//!
//! It flags what bulk refuses or warns of, as far as the declarations tell: an unknown plugin or
//! option, a missing option, a value of the wrong shape.

use bulk_core::{
    Registry,
    config::{OptionInfo, Options, PluginTask, Shape, Variant},
    exec::{DEFAULT_EXECUTOR, ExecOptions},
    registry::{Descriptor, Kind},
};
use serde_json::{Map, Value, json};

use super::{options, summary};

/// A text needs no quotes, so an editor may take it for any other scalar.
const SCALAR: [&str; 4] = ["string", "number", "boolean", "null"];

pub fn job(registry: &Registry) -> Value {
    let kinds = [
        Kind::Input,
        Kind::Decoder,
        Kind::Parser,
        Kind::Filter,
        Kind::Formatter,
        Kind::Encoder,
        Kind::Output,
        Kind::Executor,
    ];
    let definitions: Map<_, _> =
        kinds.into_iter().map(|kind| (kind.to_string(), plugins(registry, kind))).collect();
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A bulk job",
        "type": "object",
        "required": ["in"],
        // Other keys may hold anchors.
        "properties": {
            "in": one(Kind::Input),
            "filters": several(Kind::Filter),
            "out": one(Kind::Output),
            "exec": one(Kind::Executor),
            "preview_sample_rows": Walk::default().shape(&Shape::Integer),
        },
        "definitions": definitions,
    })
}

fn one(kind: Kind) -> Value {
    json!({"$ref": format!("#/definitions/{kind}")})
}

fn several(kind: Kind) -> Value {
    json!({"type": "array", "items": one(kind)})
}

/// A mapping whose `type` picks a plugin of `kind`, and with that its other keys.
fn plugins(registry: &Registry, kind: Kind) -> Value {
    let (mut types, mut cases) = (Vec::new(), Vec::new());
    for plugin in registry.of_kind(kind) {
        let names: Vec<_> = plugin.names().flat_map(spellings).collect();
        types.push(json!({"enum": names, "description": summary(plugin)}));
        let by_coordinates = json!({"type": "object", "required": ["name"], "properties": {"name": {"enum": names}}});
        let is_named = json!({"anyOf": [{"enum": names}, by_coordinates]});
        let required: &[_] = if plugin.name == DEFAULT_EXECUTOR { &[] } else { &["type"] };
        let condition = json!({"required": required, "properties": {"type": is_named}});
        cases.push(json!({"if": condition, "then": mapping(plugin)}));
    }
    types
        .push(json!({"type": "object", "required": ["name"], "description": "Maven coordinates."}));
    let mut schema = json!({"type": "object", "properties": {"type": {"anyOf": types}}});
    if kind != Kind::Executor {
        schema["required"] = json!(["type"]);
    }
    if !cases.is_empty() {
        schema["allOf"] = cases.into();
    }
    schema
}

fn mapping(plugin: &Descriptor) -> Value {
    let mut options = (plugin.options)();
    if plugin.kind() == Kind::Executor {
        options.extend(ExecOptions::options());
    }
    let mut schema = Walk::default().mapping(&options);
    let properties = &mut schema["properties"];
    properties["type"] = json!({"description": plugin.doc});
    match plugin.kind() {
        // A seed for `bulk guess` has no parser yet, so that is not required.
        Kind::FileInput => {
            (properties["decoders"], properties["parser"]) =
                (several(Kind::Decoder), one(Kind::Parser));
        }
        Kind::FileOutput => {
            (properties["encoders"], properties["formatter"]) =
                (several(Kind::Encoder), one(Kind::Formatter));
            schema["required"]
                .as_array_mut()
                .into_iter()
                .for_each(|it| it.push("formatter".into()));
        }
        _ => {}
    }
    schema
}

#[derive(Default)]
struct Walk {
    /// The options that the walk is inside, since one may contain itself.
    around: Vec<(&'static str, &'static str)>,
}

impl Walk {
    fn mapping(&mut self, options: &[&'static OptionInfo]) -> Value {
        let (mut properties, mut required, mut cases) = (Map::new(), Vec::new(), Vec::new());
        for option in options {
            let schema = self.option(option);
            properties.extend(option.names().map(|name| (name.to_owned(), schema.clone())));
            if option.is_required() && option.aliases.is_empty() {
                required.push(option.name);
            }
            let Shape::Choice(variants) = (option.shape)() else { continue };
            if variants.iter().any(|variant| !(variant.options)().is_empty()) {
                cases.extend(variants.iter().map(|variant| self.case(option, variant, options)));
            }
        }
        let is_open = properties.shift_remove(OptionInfo::ANY_OTHER).is_some() || !cases.is_empty();
        let mut schema = json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": is_open,
        });
        if !cases.is_empty() {
            schema["allOf"] = cases.into();
        }
        schema
    }

    /// The options that a mapping has, beside `others`, when its `tag` names `variant`.
    fn case(&mut self, tag: &OptionInfo, variant: &Variant, others: &[&OptionInfo]) -> Value {
        let mut schema = self.nested(variant.options);
        // The mapping may be a plugin's own, which also has a `type`.
        for name in others.iter().flat_map(|option| option.names()).chain(["type"]) {
            schema["properties"][name] = true.into();
        }
        let is_chosen = json!({tag.name: {"enum": names(variant)}});
        json!({"if": {"required": [tag.name], "properties": is_chosen}, "then": schema})
    }

    fn nested(&mut self, options: Options) -> Value {
        self.mapping(&options())
    }

    fn option(&mut self, option: &'static OptionInfo) -> Value {
        let (shape, key) = ((option.shape)(), (option.name, option.doc));
        let mut schema = json!({});
        if !self.around.contains(&key) {
            self.around.push(key);
            schema = self.shape(&shape);
            self.around.pop();
        }
        schema["description"] =
            format!("{}\n\nIt takes {}.", option.doc, options::takes(&shape)).into();
        if let Some(text) = options::default(option) {
            schema["default"] = serde_json::from_str(&text).unwrap_or(text.into());
        }
        for (keyword, bound) in [("minimum", option.min), ("maximum", option.max)] {
            if let Some(bound) = bound.and_then(serde_json::Number::from_i128) {
                schema[keyword] = bound.into();
            }
        }
        schema
    }

    fn shape(&mut self, shape: &Shape) -> Value {
        match shape {
            Shape::Boolean => json!({
                "type": ["boolean", "integer", "string", "null"],
                "pattern": "^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|[Yy][Ee][Ss]|[Nn][Oo]|[Oo][Nn]|[Oo][Ff][Ff])$",
            }),
            Shape::Integer | Shape::Number => json!({
                "type": ["number", "string", "null"],
                "pattern": "^ *([-+]?[0-9.][0-9A-Fa-fx_.+-]*)? *$",
            }),
            Shape::String | Shape::Text(_) | Shape::Secret => json!({"type": SCALAR}),
            Shape::Choice(variants) => {
                let choice = |it: &Variant| json!({"enum": names(it), "description": it.doc});
                json!({"anyOf": variants.iter().map(choice).collect::<Value>()})
            }
            Shape::Optional(inner) => json!({"anyOf": [self.shape(inner), {"type": "null"}]}),
            Shape::List(inner) => json!({"type": "array", "items": self.shape(inner)}),
            Shape::Entries(inner) => {
                json!({"type": "object", "additionalProperties": self.shape(inner)})
            }
            Shape::Mapping(options) => self.nested(*options),
            Shape::Either(shapes) => {
                json!({"anyOf": shapes.iter().map(|it| self.shape(it)).collect::<Value>()})
            }
            Shape::Any => json!({}),
            Shape::Ignored => json!({"deprecationMessage": "This has no effect."}),
        }
    }
}

fn names(variant: &Variant) -> Vec<Value> {
    [variant.name].iter().chain(variant.aliases).copied().flat_map(spellings).collect()
}

/// A name as a text, and as what YAML makes of it without quotes, such as the output `null`.
fn spellings(name: &str) -> impl Iterator<Item = Value> + use<> {
    [name.into()].into_iter().chain(serde_json::from_str::<Value>(name).ok())
}
