//! Options in words, with those that are nested brought into the same list.

use bulk_core::config::{Fallback, OptionInfo, Options, Shape, Variant};

use super::{listed, one_line};

/// One option. Its texts are Markdown, on one line.
pub struct Entry {
    /// Its place in the plugin's mapping, such as `columns[].name`.
    pub path: String,
    pub takes: String,
    /// The default, `required`, or nothing.
    pub default: String,
    pub meaning: String,
    /// Each name that it takes, with its help, if it is a choice.
    pub choices: Vec<String>,
    pub is_ignored: bool,
}

pub fn entries(options: Options) -> Vec<Entry> {
    let mut walk = Walk::default();
    walk.options(options, "", "");
    walk.entries
}

#[derive(Default)]
struct Walk {
    entries: Vec<Entry>,
    /// The names and the help of each mapping and each choice so far, with its path. One that comes
    /// again, perhaps inside itself, is not explained again.
    explained: Vec<(Vec<[&'static str; 2]>, String)>,
}

impl Walk {
    fn options(&mut self, options: Options, prefix: &str, condition: &str) {
        for option in options() {
            let path = format!("{prefix}{}", option.name);
            self.entries.push(entry(option, &path, condition));
            self.inside(self.entries.len() - 1, &(option.shape)(), &path, prefix);
        }
    }

    /// Explains what the option of the entry `at` holds.
    fn inside(&mut self, at: usize, shape: &Shape, path: &str, prefix: &str) {
        match shape {
            Shape::Optional(inner) => self.inside(at, inner, path, prefix),
            Shape::List(inner) => self.inside(at, inner, &format!("{path}[]"), prefix),
            Shape::Entries(inner) => self.inside(at, inner, &format!("{path}.NAME"), prefix),
            Shape::Either(shapes) => shapes.iter().for_each(|it| self.inside(at, it, path, prefix)),
            Shape::Mapping(options)
                if self.is_new(
                    at,
                    options().iter().map(|it| [it.name, it.doc]).collect(),
                    "options",
                ) =>
            {
                self.options(*options, &format!("{path}."), "");
            }
            Shape::Choice(variants)
                if !lists(&self.entries[at].meaning, variants)
                    && self.is_new(
                        at,
                        variants.iter().map(|it| [it.name, it.doc]).collect(),
                        "choices",
                    ) =>
            {
                self.entries[at].choices = variants.iter().map(choice).collect();
                for Variant { name, options, .. } in *variants {
                    let tag = path.strip_prefix(prefix).unwrap_or(path);
                    self.options(*options, prefix, &format!("With `{tag}: {name}`. "));
                }
            }
            _ => {}
        }
    }

    /// Whether no earlier entry has these `members`. If one has, the entry `at` refers to it.
    fn is_new(&mut self, at: usize, members: Vec<[&'static str; 2]>, noun: &str) -> bool {
        let entry = &mut self.entries[at];
        if let Some((_, path)) = self.explained.iter().find(|(known, _)| *known == members) {
            entry.meaning += &format!(" The {noun} are those of `{path}`.");
            return false;
        }
        self.explained.push((members, entry.path.clone()));
        true
    }
}

/// Whether an option's help has its own list of the choices, as it does when it takes only some.
fn lists(help: &str, variants: &[Variant]) -> bool {
    let named = variants.iter().filter(|variant| help.contains(&format!("`{}`", variant.name)));
    named.count() > 2 && variants.iter().all(|variant| (variant.options)().is_empty())
}

fn choice(variant: &Variant) -> String {
    let names = listed([variant.name].iter().chain(variant.aliases)).unwrap_or_default();
    if variant.doc.is_empty() { names } else { format!("{names}: {}", one_line(variant.doc)) }
}

fn entry(option: &OptionInfo, path: &str, condition: &str) -> Entry {
    let shape = (option.shape)();
    let range = match (option.min, option.max) {
        (Some(min), Some(max)) => format!(", {min} to {max}"),
        (Some(min), None) => format!(", at least {min}"),
        (None, Some(max)) => format!(", at most {max}"),
        (None, None) => String::new(),
    };
    let aliases = listed(option.aliases).map(|names| format!(" Also called {names}."));
    Entry {
        path: path.to_owned(),
        takes: takes(&shape) + &range,
        default: match default(option) {
            Some(value) => format!("`{value}`"),
            None if option.is_required() => "required".into(),
            None => String::new(),
        },
        meaning: one_line(&format!("{condition}{}{}", option.doc, aliases.unwrap_or_default())),
        choices: Vec::new(),
        is_ignored: matches!(shape, Shape::Ignored),
    }
}

/// What a shape takes, as a noun.
pub fn takes(shape: &Shape) -> String {
    match shape {
        Shape::Boolean => "true or false".into(),
        Shape::Integer => "a whole number".into(),
        Shape::Number => "a number".into(),
        Shape::String => "a text".into(),
        Shape::Text(form) => (*form).into(),
        Shape::Secret => "a secret text".into(),
        Shape::Choice(_) => "a choice".into(),
        Shape::Optional(inner) => takes(inner),
        Shape::List(inner) => format!("a list, each {}", takes(inner)),
        Shape::Entries(inner) => format!("for each name, {}", takes(inner)),
        Shape::Mapping(_) => "a mapping".into(),
        Shape::Either(shapes) => shapes.iter().map(takes).collect::<Vec<_>>().join(", or "),
        Shape::Any | Shape::Ignored => "any value".into(),
    }
}

/// An option's default as a job writes it, in the part of YAML that JSON shares unless it is a word.
pub fn default(option: &OptionInfo) -> Option<String> {
    Some(match (option.default?, (option.shape)()) {
        (Fallback::Quoted(text), Shape::Choice(_)) | (Fallback::Plain(text), _) => text.into(),
        (Fallback::Quoted(text), _) => serde_json::Value::from(text).to_string(),
        (Fallback::OfType, Shape::Boolean) => "false".into(),
        (Fallback::OfType, Shape::Integer | Shape::Number) => "0".into(),
        (Fallback::OfType, Shape::String | Shape::Secret) => "\"\"".into(),
        // The type alone knows, so the option's help has to say.
        (Fallback::OfType, _) => return None,
    })
}
