//! Keeps, drops and adds values inside JSON documents, in one walk over each.

use bulk_core::{
    arrow_array::{Array, StringArray},
    convert::{BadValues, TextsBuilder},
    json::{self, Json, JsonPath, Kind, Step},
};

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Member(String),
    Index(usize),
    All,
}

/// Where an item stands in its object or array.
#[derive(Clone, Copy)]
enum Place<'a> {
    Name(Json<'a>),
    Index(usize),
}

impl Key {
    /// The steps of a path, if each is one that can be edited.
    pub fn all(path: &JsonPath) -> Result<Vec<Self>, &'static str> {
        let key = |step: &Step| match step {
            Step::Member(name) => Some(Self::Member(name.clone())),
            Step::Index(index) => usize::try_from(*index).ok().map(Self::Index),
            Step::All => Some(Self::All),
            _ => None,
        };
        let keys: Option<Vec<Self>> = path.steps().iter().map(key).collect();
        keys.filter(|keys| keys.len() < json::MAX_DEPTH)
            .ok_or("a path here may hold only single names, indexes from 0, and `[*]`")
    }

    fn matches(&self, place: Place<'_>) -> bool {
        match (self, place) {
            (Self::Member(name), Place::Name(found)) => found.is_string(name),
            (Self::Index(index), Place::Index(found)) => *index == found,
            (key, _) => *key == Self::All,
        }
    }

    /// The kind of value that has this key.
    fn parent(&self) -> Kind {
        if matches!(self, Self::Member(_)) { Kind::Object } else { Kind::Array }
    }

    /// Whether a value of this kind can have the key.
    fn suits(&self, kind: Kind) -> bool {
        *self == Self::All || self.parent() == kind
    }
}

/// Where the value under a key comes from.
pub struct Source {
    /// Another key of the same parent, to copy.
    sibling: Option<Key>,
    /// The JSON text for when there is nothing to copy.
    default: String,
}

impl Source {
    pub fn new(sibling: Option<Key>, default: Option<&str>) -> Result<Self, json::SyntaxError> {
        let mut text = Vec::new();
        json::compact(default.unwrap_or("null").as_bytes(), &mut text)?;
        Ok(Self { sibling, default: String::from_utf8_lossy(&text).into_owned() })
    }

    /// An empty parent for `child`.
    fn parent_of(child: &Key) -> Self {
        let default = if child.parent() == Kind::Object { "{}" } else { "[]" };
        Self { sibling: None, default: default.into() }
    }
}

/// A key that the result has.
struct Wanted {
    key: Key,
    /// The key as a JSON string, if it is a member.
    name: String,
    source: Source,
}

impl Wanted {
    /// Adds a key to a list that lacks it.
    fn enlist(list: &mut Vec<Self>, key: &Key, source: Source) {
        let mut name = Vec::new();
        if let Key::Member(member) = key {
            json::write_string(member.as_bytes(), &mut name);
        }
        if list.iter().all(|wanted| wanted.key != *key) {
            list.push(Self {
                key: key.clone(),
                name: String::from_utf8_lossy(&name).into(),
                source,
            });
        }
    }

    /// The value among `items` under the source's key, or else under `own`.
    fn item<'a>(&'a self, items: &[Item<'a>], own: Option<&Key>) -> Item<'a> {
        let key = self.source.sibling.as_ref().or(own);
        let found = key.and_then(|key| items.iter().rfind(|(place, _)| key.matches(*place)));
        let place = match self.key {
            Key::Index(index) => Place::Index(index),
            _ => Place::Name(Json::new(&self.name)),
        };
        (place, found.map_or(Json::new(&self.source.default), |&(_, value)| value))
    }
}

type Item<'a> = (Place<'a>, Json<'a>);

/// The edits to one object or array, and to those inside it.
#[derive(Default)]
pub struct Edits {
    /// If there are any, only these stay, in this order.
    kept: Vec<Wanted>,
    dropped: Vec<Key>,
    added: Vec<Wanted>,
    inside: Vec<(Key, Edits)>,
}

impl Edits {
    /// Keeps a path, and so its parents.
    pub fn keep(&mut self, keys: &[Key], source: Source) {
        self.want(keys, source, |edits| &mut edits.kept);
    }

    /// Adds a path where it is absent, and its parents where they are.
    pub fn add(&mut self, keys: &[Key], source: Source) {
        self.want(keys, source, |edits| &mut edits.added);
    }

    pub fn drop(&mut self, keys: &[Key]) {
        if let Some((last, parents)) = keys.split_last() {
            parents.iter().fold(self, Self::child).dropped.push(last.clone());
        }
    }

    fn want(&mut self, keys: &[Key], source: Source, list: fn(&mut Self) -> &mut Vec<Wanted>) {
        match keys {
            [] => {}
            [key] => Wanted::enlist(list(self), key, source),
            [key, rest @ ..] => {
                Wanted::enlist(list(self), key, Source::parent_of(&rest[0]));
                self.child(key).want(rest, source, list);
            }
        }
    }

    fn child(&mut self, key: &Key) -> &mut Self {
        let at = self.inside.iter().position(|(known, _)| known == key).unwrap_or_else(|| {
            self.inside.push((key.clone(), Self::default()));
            self.inside.len() - 1
        });
        &mut self.inside[at].1
    }

    /// Edits each document that is not null.
    pub fn apply(&self, documents: &StringArray, bad: &mut BadValues) -> StringArray {
        let (mut edited, mut stack) = (TextsBuilder::new(documents.len()), Vec::new());
        for document in documents {
            match document {
                Some(text) => edited.push_with(|out| self.write(Json::new(text), &mut stack, out)),
                None => edited.push_null(),
            }
        }
        edited.finish().into_strings(bad)
    }

    /// Appends `value`, edited. `stack` lends room for its items, and is left as it was.
    fn write<'a>(&'a self, value: Json<'a>, stack: &mut Vec<Item<'a>>, out: &mut Vec<u8>) {
        let [open, close] = match value.kind() {
            Kind::Object => *b"{}",
            Kind::Array => *b"[]",
            _ => return out.extend_from_slice(value.text().as_bytes()),
        };
        let base = stack.len();
        stack.extend(value.members().map(|(name, value)| (Place::Name(name), value)));
        stack.extend(value.elements().enumerate().map(|(at, value)| (Place::Index(at), value)));
        let first = stack.len();
        self.push_results(value.kind(), base, stack);
        out.push(open);
        for at in first..stack.len() {
            let (place, value) = stack[at];
            out.extend((at > first).then_some(b','));
            if let Place::Name(name) = place {
                out.extend_from_slice(name.text().as_bytes());
                out.push(b':');
            }
            let edits = self.inside.iter().filter(|(key, _)| key.matches(place));
            write_through(edits.map(|(_, edits)| edits), value, stack, out);
        }
        out.push(close);
        stack.truncate(base);
    }

    /// Pushes the items of the result, given those of the original from `base` on.
    fn push_results<'a>(&'a self, kind: Kind, base: usize, stack: &mut Vec<Item<'a>>) {
        let first = stack.len();
        if self.kept.is_empty() || self.kept.iter().any(|wanted| wanted.key == Key::All) {
            for at in base..first {
                if !self.dropped.iter().any(|key| key.matches(stack[at].0)) {
                    stack.push(stack[at]);
                }
            }
        } else {
            for wanted in self.kept.iter().filter(|wanted| wanted.key.suits(kind)) {
                stack.push(wanted.item(&stack[base..first], Some(&wanted.key)));
            }
        }
        for wanted in self.added.iter().filter(|wanted| wanted.key.suits(kind)) {
            let is_there = stack[first..].iter().any(|(place, _)| wanted.key.matches(*place));
            if !is_there && wanted.key != Key::All {
                stack.push(wanted.item(&stack[base..first], None));
            }
        }
    }
}

/// Appends `value` after each of `edits` in turn. There are two when `[*]` and `[0]` both match.
fn write_through<'a>(
    mut edits: impl Iterator<Item = &'a Edits>,
    value: Json<'a>,
    stack: &mut Vec<Item<'a>>,
    out: &mut Vec<u8>,
) {
    let start = out.len();
    match edits.next() {
        Some(first) => first.write(value, stack, out),
        None => out.extend_from_slice(value.text().as_bytes()),
    }
    for next in edits {
        let edited = out.split_off(start);
        next.write(Json::new(&String::from_utf8_lossy(&edited)), &mut Vec::new(), out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each edit is `keep`, `drop` or `add`, a path, and perhaps a default.
    fn edit(list: &[&str], document: &str) -> String {
        let mut edits = Edits::default();
        for line in list {
            let words: Vec<&str> = line.split(' ').collect();
            let keys = Key::all(&words[1].parse().unwrap()).unwrap();
            let source = Source::new(None, words.get(2).copied()).unwrap();
            match words[0] {
                "keep" => edits.keep(&keys, source),
                "add" => edits.add(&keys, source),
                _ => edits.drop(&keys),
            }
        }
        edits.apply(&vec![document].into(), &mut Vec::new()).value(0).to_owned()
    }

    #[test]
    fn keeping_a_path_keeps_its_parents_and_nothing_else() {
        let list = ["keep $.b.y", "keep $.a[*].k", "keep $.c.z 0"];
        assert_eq!(
            edit(&list, r#"{"a":[{"k":1,"l":2},3],"b":{"x":1,"y":2},"d":4}"#),
            r#"{"b":{"y":2},"a":[{"k":1},3],"c":{"z":0}}"#
        );
        assert_eq!(edit(&["keep $[2]", "keep $[0]"], "[1,2]"), "[null,1]");
    }

    #[test]
    fn adding_makes_parents_and_leaves_what_is_there() {
        let list = ["add $.a 9", "add $.b.c[0] 9", "add $.d[*].e 9"];
        assert_eq!(
            edit(&list, r#"{"a":null,"d":[{}]}"#),
            r#"{"a":null,"d":[{"e":9}],"b":{"c":[9]}}"#
        );
        assert_eq!(edit(&list, "5"), "5");
    }

    #[test]
    fn dropping_takes_every_match() {
        let list = ["drop $[*].a", "drop $[0].b", "drop $[1]", "drop $[2].c[*]"];
        assert_eq!(edit(&list, r#"[{"a":1,"b":2,"\u0061":3},0,{"c":[1]}]"#), r#"[{},{"c":[]}]"#);
    }
}
