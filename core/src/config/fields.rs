//! Loading a mapping of options, key by key.

use sha2::{Digest, Sha256};

use super::suggest::is_near_miss;
use super::{Fallback, Loader, Node, OptionInfo, Options, Setting, Shape, Variant, Whole};
use crate::Result;

/// A set of options that share a mapping. `#[derive(PluginTask)]` implements it.
#[diagnostic::on_unimplemented(note = "add `#[derive(PluginTask)]` to a struct of options")]
pub trait PluginTask: Sized {
    /// Its own options.
    const OPTIONS: &'static [OptionInfo];

    /// The options of each field that is flattened into it.
    const FLATTENED: &'static [Options];

    /// Takes its options from a mapping that may hold others too.
    fn take(fields: &mut Fields<'_>) -> Option<Self>;

    /// All of its options.
    fn options() -> Vec<&'static OptionInfo> {
        Self::OPTIONS.iter().chain(Self::FLATTENED.iter().flat_map(|options| options())).collect()
    }
}

/// A mapping that is being loaded. It remembers what was asked for, to judge the keys left over.
pub struct Fields<'a> {
    node: &'a Node,
    entries: &'a [(Node, Node)],
    pub(crate) loader: &'a mut Loader,
    taken: Vec<bool>,
    /// Options that the mapping does not set, which a key left over may have meant.
    unset: Vec<&'static str>,
    /// Those of them that are required.
    missing: Vec<&'static str>,
    /// Whether the mapping's `type` or tag failed, so that its other options are not known.
    abandoned: bool,
}

impl<'a> Fields<'a> {
    pub(super) fn new(node: &'a Node, loader: &'a mut Loader) -> Self {
        let entries = node.entries().unwrap_or_default();
        let (taken, unset, missing) = (vec![false; entries.len()], Vec::new(), Vec::new());
        Self { node, entries, loader, taken, unset, missing, abandoned: false }
    }

    /// Loads an option, or its declared default if it is left out.
    pub fn get<T: Setting>(&mut self, option: &OptionInfo) -> Option<T> {
        self.get_or(option, T::absent)
    }

    /// Loads an option, or the default of its type if it is left out.
    pub fn get_or_default<T: Setting + Default>(&mut self, option: &OptionInfo) -> Option<T> {
        self.get_or(option, || Some(T::default()))
    }

    fn get_or<T: Setting>(&mut self, option: &OptionInfo, absent: fn() -> Option<T>) -> Option<T> {
        let given: Vec<_> = option.names().filter_map(|name| self.claim(name)).collect();
        if given.is_empty() && !matches!(T::shape(), Shape::Ignored) {
            self.unset.extend(option.names());
        }
        let default = match option.default {
            Some(Fallback::Plain(text)) => Some(Node::scalar(text, false, self.node.place())),
            Some(Fallback::Quoted(text)) => Some(Node::scalar(text, true, self.node.place())),
            _ => None,
        };
        let (name, node) = match (&given[..], &default) {
            ([(key, value)], _) => (key.key(), value.clone()),
            ([(first, _), (second, _), ..], _) => {
                let message = format!("`{}` is another name for `{}`", second.key(), first.key());
                return self.loader.mistake(second, format_args!("{message}; keep one"));
            }
            ([], Some(default)) => (option.name, default.clone()),
            ([], None) => return absent().or_else(|| self.lacks(option.name)),
        };
        self.loader.under(name, |loader| match &default {
            _ if option.operational || given.is_empty() => loader.unrecorded(|it| it.load(&node)),
            Some(default) => loader.load_in_place_of(&node, default),
            None => loader.load(&node),
        })
    }

    /// Passes on a loaded value, unless the job set it outside the option's range.
    pub fn in_range<T: Whole>(&mut self, option: &OptionInfo, value: T) -> Option<T> {
        let given = option.names().find_map(|name| self.claim(name));
        let (Some((key, node)), Some(number)) = (given, value.whole()) else { return Some(value) };
        let expected = match (option.min, option.max) {
            (Some(min), Some(max)) if number < min || number > max => format!("{min} to {max}"),
            (Some(min), None) if number < min => format!("at least {min}"),
            (None, Some(max)) if number > max => format!("at most {max}"),
            _ => return Some(value),
        };
        self.loader.under(key.key(), |loader| loader.expected(node, &expected))
    }

    /// The index of the variant that the option `name` picks.
    pub fn tag(&mut self, name: &'static str, variants: &[Variant]) -> Option<usize> {
        self.required(name, |loader, node| loader.choose(node, variants)).or_else(|| self.abandon())
    }

    /// Records the failure of a struct's own check, at the mapping if it names no place itself.
    pub fn check(&mut self, outcome: Result<()>) -> Option<()> {
        let Err(error) = outcome else { return Some(()) };
        let names = |node: &Node| error.message().contains(&format!("{}: ", node.place()));
        match self.node.any(&names) {
            true => self.loader.fail(self.node, |_| error),
            false => self.loader.mistake(self.node, error),
        }
    }

    /// A hash of what the mapping says for these `options`. Equal hashes mean equal values.
    pub fn digest(&self, options: &[&OptionInfo]) -> String {
        let names = options.iter().flat_map(|option| option.names());
        let values: Vec<_> = names.map(|name| self.node.get(name).map(Node::to_yaml)).collect();
        Sha256::digest(format!("{values:?}")).iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// Loads the value of a key, if the mapping has it.
    pub(crate) fn optional<T>(
        &mut self,
        name: &'static str,
        load: impl FnOnce(&mut Loader, &Node) -> T,
    ) -> Option<T> {
        let Some((_, node)) = self.claim(name) else {
            self.unset.push(name);
            return None;
        };
        Some(self.loader.under(name, |loader| load(loader, node)))
    }

    /// Loads the value of a key that the mapping must have.
    pub(crate) fn required<T>(
        &mut self,
        name: &'static str,
        load: impl FnOnce(&mut Loader, &Node) -> Option<T>,
    ) -> Option<T> {
        self.optional(name, load).unwrap_or_else(|| self.lacks(name))
    }

    /// Lets the keys pass whose values hold an anchor.
    pub(crate) fn allow_anchors(&mut self) {
        for (taken, (_, value)) in self.taken.iter_mut().zip(self.entries) {
            *taken = *taken || value.holds_anchor();
        }
    }

    /// Gives up on the rest of the mapping, after a mistake that leaves its options unknown.
    pub(crate) fn abandon<T>(&mut self) -> Option<T> {
        self.abandoned = true;
        None
    }

    /// The mapping itself.
    pub(crate) fn node(&self) -> &'a Node {
        self.node
    }

    fn claim(&mut self, name: &str) -> Option<&'a (Node, Node)> {
        let index = self.entries.iter().position(|(key, _)| key.key() == name)?;
        self.taken[index] = true;
        Some(&self.entries[index])
    }

    fn lacks<T>(&mut self, name: &'static str) -> Option<T> {
        self.missing.push(name);
        None
    }

    /// Reports the keys left over, then the required options that none of them was meant to be.
    pub(super) fn finish(mut self) {
        let left_over = self.entries.iter().zip(&self.taken).filter(|(_, taken)| !**taken);
        for ((key, _), _) in left_over.filter(|((key, _), _)| !key.place().source.lenient) {
            let name = if key.place().is_secret() { "***" } else { key.key() };
            let unknown = format!("unknown option `{}`", name.escape_debug());
            if let Some(meant) = self.unset.iter().find(|option| is_near_miss(name, option)) {
                self.missing.retain(|option| option != meant);
                self.loader.mistake::<()>(key, format_args!("{unknown}; did you mean `{meant}`?"));
            } else if !self.abandoned {
                let suggestion = super::did_you_mean(name, self.unset.iter().copied());
                self.loader.warn(key, format_args!("{unknown} has no effect{suggestion}"));
            }
        }
        for name in self.missing {
            self.loader.mistake::<()>(self.node, format_args!("the option `{name}` is required"));
        }
    }
}
