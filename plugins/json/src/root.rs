//! Where the records are in each top-level value.

use bulk_core::json::{Json, JsonPath, Pointer, Scanner, Step, SyntaxError};

/// What a value at the root gives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spread {
    /// It is one record.
    Whole,
    /// It must be an array, and each element is a record.
    Elements,
    /// An array gives its elements, and any other value is one record.
    IfArray,
    /// An array gives its elements, and an object its members' values.
    Children,
}

/// The way from a top-level value to its roots.
pub(crate) enum Way {
    /// Through objects only, so that it can be followed before the value has ended.
    Members(Vec<String>),
    /// By a search of the whole value.
    Search(Search),
}

pub(crate) enum Search {
    Pointer(Pointer),
    Path(JsonPath),
}

pub(crate) struct Root {
    pub(crate) way: Way,
    pub(crate) spread: Spread,
    /// Whether a file that starts with an array is read as if `spread` were [`Spread::IfArray`].
    pub(crate) unwraps: bool,
}

impl Root {
    pub(crate) fn of_pointer(pointer: &Pointer, flatten: bool) -> Self {
        let tokens = pointer.tokens();
        let way = match tokens.iter().any(|token| Pointer::index(token).is_some()) {
            true => Way::Search(Search::Pointer(pointer.clone())),
            false => Way::Members(tokens.to_vec()),
        };
        let spread = if flatten { Spread::Elements } else { Spread::Whole };
        Self { way, spread, unwraps: !flatten && tokens.is_empty() }
    }

    pub(crate) fn of_path(path: &JsonPath) -> Self {
        let (steps, spread) = match path.steps() {
            [steps @ .., Step::All] => (steps, Spread::Children),
            steps => (steps, Spread::IfArray),
        };
        let names = steps.iter().map(|step| match step {
            Step::Member(name) => Some(name.clone()),
            _ => None,
        });
        let (way, spread) = match names.collect() {
            Some(names) => (Way::Members(names), spread),
            None if path.is_definite() => {
                (Way::Search(Search::Path(path.clone())), Spread::IfArray)
            }
            None => (Way::Search(Search::Path(path.clone())), Spread::Whole),
        };
        Self { way, spread, unwraps: false }
    }
}

impl Search {
    /// The roots in a whole value, or `None` if the way leads through something that is missing.
    pub(crate) fn find<'a>(&self, value: Json<'a>) -> Option<Vec<Json<'a>>> {
        match self {
            Self::Pointer(pointer) => Some(vec![pointer.find(value)?]),
            Self::Path(path) => {
                let mut found = Vec::new();
                path.find(value, &mut found);
                (!found.is_empty() || path.extract(value, &mut Vec::new())).then_some(found)
            }
        }
    }
}

/// Steps from the start of a top-level value to the start of its root, unless it has none.
#[inline]
pub(crate) fn enter(
    names: &[String],
    scanner: Scanner<'_>,
    text: &[u8],
    mut at: usize,
) -> Result<Option<usize>, SyntaxError> {
    for wanted in names {
        match text.get(at) {
            Some(b'{') => {}
            Some(_) => return Ok(None),
            None => return Err(scanner.expected(at, "a value")),
        }
        let mut item = scanner.first_item(at, b'}');
        at = loop {
            let (name, true) = item else { return Ok(None) };
            let (name_end, value) = scanner.name(name)?;
            if str::from_utf8(&text[name..name_end])
                .is_ok_and(|name| Json::new(name).is_string(wanted))
            {
                break value;
            }
            item = scanner.next_item(scanner.value(value)?, b'}')?;
        };
    }
    Ok(Some(at))
}

/// Steps from the end of a root to the end of its top-level value.
#[inline]
pub(crate) fn leave(
    names: &[String],
    scanner: Scanner<'_>,
    mut at: usize,
) -> Result<usize, SyntaxError> {
    for _ in names {
        let mut item = scanner.next_item(at, b'}')?;
        while let (name, true) = item {
            item = scanner.next_item(scanner.value(scanner.name(name)?.1)?, b'}')?;
        }
        at = item.0;
    }
    Ok(at)
}
