//! JSON Pointer (RFC 6901).

use std::{fmt, str::FromStr};

use super::{Json, Kind};
use crate::config::FromText;

/// The place of one value inside another, such as `/user/phones/0`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pointer(Vec<String>);

impl Pointer {
    /// The member names or array indexes, from the outside in.
    pub fn tokens(&self) -> &[String] {
        &self.0
    }

    /// The value at this place in `value`. Of members with one name, it takes the first.
    pub fn find<'a>(&self, value: Json<'a>) -> Option<Json<'a>> {
        self.0.iter().try_fold(value, |value, token| match value.kind() {
            Kind::Array => value.elements().nth(Self::index(token)?),
            _ => value.member(token),
        })
    }

    /// The array index that `token` spells, if any.
    pub fn index(token: &str) -> Option<usize> {
        token.parse().ok().filter(|_| token == "0" || !token.starts_with(['0', '+']))
    }
}

impl FromIterator<String> for Pointer {
    fn from_iter<I: IntoIterator<Item = String>>(tokens: I) -> Self {
        Self(tokens.into_iter().collect())
    }
}

impl FromStr for Pointer {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if !text.is_empty() && !text.starts_with('/') {
            return Err("a JSON Pointer starts with `/`, as in `/user/name`".into());
        }
        Ok(text
            .split('/')
            .skip(1)
            .map(|token| token.replace("~1", "/").replace("~0", "~"))
            .collect())
    }
}

impl FromText for Pointer {
    const EXPECTED: &str = "a JSON Pointer";

    fn from_text(text: &str) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|token| write!(f, "/{}", token.replace('~', "~0").replace('/', "~1")))
    }
}
