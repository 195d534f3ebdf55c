//! The types that an option can have, and how a scalar becomes each.

use std::path::PathBuf;

use serde_json::Value;

use super::{Loader, Node, Shape, scalar};

/// A type that an option can have.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of an option",
    note = "add `#[derive(PluginTask)]` to it, or implement `bulk_core::config::FromText`"
)]
pub trait Setting: Sized {
    /// The values that it takes.
    fn shape() -> Shape;

    /// Loads it, or tells the loader what is wrong and returns `None`.
    fn load(node: &Node, loader: &mut Loader) -> Option<Self>;

    /// Its value when the option is left out and has no default. `None` makes the option required.
    fn absent() -> Option<Self> {
        None
    }
}

/// An option type that is read from the text of a scalar.
pub trait FromText: Sized {
    /// What the text must be, to follow the word "expected": "a time zone".
    const EXPECTED: &'static str;

    /// Reads the text, or says what is wrong with it and what to change.
    fn from_text(text: &str) -> Result<Self, String>;
}

#[diagnostic::do_not_recommend]
impl<T: FromText> Setting for T {
    fn shape() -> Shape {
        Shape::Text(T::EXPECTED)
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        match T::from_text(loader.text(node, T::EXPECTED)?) {
            Ok(value) => Some(value),
            // The reason may quote the text.
            Err(_) if node.place().is_secret() => loader.expected(node, T::EXPECTED),
            Err(reason) => loader.mistake(node, reason),
        }
    }
}

/// An option type that `#[task(range = ...)]` can bound.
#[diagnostic::on_unimplemented(message = "`range` needs a whole number, and `{Self}` is not one")]
pub trait Whole {
    /// The number, if there is one.
    fn whole(&self) -> Option<i128>;
}

impl Setting for String {
    fn shape() -> Shape {
        Shape::String
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        loader.text(node, "a text").map(Self::from)
    }
}

impl FromText for PathBuf {
    const EXPECTED: &'static str = "a path";

    fn from_text(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }
}

impl Setting for bool {
    fn shape() -> Shape {
        Shape::Boolean
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        let word = node.text().and_then(scalar::boolean);
        let value = word.or_else(|| Some(plain_integer(node)? != 0));
        let value = value.or_else(|| loader.expected(node, "true or false"))?;
        loader.record(value);
        Some(value)
    }
}

impl Setting for char {
    fn shape() -> Shape {
        Shape::Text("one character")
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        let expected = "one character, such as ',' or \"\\t\" in double quotes";
        let value = match (loader.text(node, expected)?, plain_integer(node)) {
            (_, Some(code)) => u32::try_from(code).ok().and_then(Self::from_u32),
            ("", _) => Some('\0'),
            (text, _) => text.parse().ok(),
        };
        let value = value.or_else(|| loader.expected(node, expected))?;
        loader.record(value.to_string());
        Some(value)
    }
}

impl Setting for f64 {
    fn shape() -> Shape {
        Shape::Number
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        let value = scalar::float(loader.text(node, "a number")?.trim());
        let value = value.or_else(|| Some(plain_integer(node)? as Self));
        let value = value.or_else(|| loader.expected(node, "a number"))?;
        loader.record(value);
        Some(value)
    }
}

/// A whole number without quotes, where null is zero.
fn plain_integer(node: &Node) -> Option<i128> {
    let text = node.text().filter(|_| !node.is_quoted())?;
    if scalar::typed(text).is_null() { Some(0) } else { scalar::integer(text) }
}

/// A whole number from `min` to `max`. Digits in quotes are decimal, and a fraction is dropped.
fn integer(node: &Node, loader: &mut Loader, min: i128, max: i128) -> Option<i128> {
    let number = match node.text().map(str::trim) {
        Some("") => Some(0),
        Some(text) if node.is_quoted() => text.parse().ok(),
        Some(text) => plain_integer(node).or_else(|| Some(scalar::float(text)? as i128)),
        None => None,
    };
    match number {
        None => loader.expected(node, "a whole number"),
        Some(..0) if min == 0 => loader.expected(node, "a whole number that is not negative"),
        Some(number) if number < min || number > max => {
            loader.expected(node, &format!("a whole number from {min} to {max}"))
        }
        Some(number) => {
            loader.record(serde_json::Number::from_i128(number).map_or(Value::Null, Value::Number));
            Some(number)
        }
    }
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Setting for $integer {
            fn shape() -> Shape {
                Shape::Integer
            }

            fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
                integer(node, loader, Self::MIN as i128, Self::MAX as i128).map(|it| it as Self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Whole for $integer {
            fn whole(&self) -> Option<i128> {
                Some(*self as i128)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

impl<T: Setting> Setting for Option<T> {
    fn shape() -> Shape {
        Shape::Optional(Box::new(T::shape()))
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        // `NULL` is a text where any text will do, as in `null_string`, and elsewhere it is null.
        let takes_text = matches!(T::shape(), Shape::String | Shape::Secret | Shape::Any);
        if node.is_null() || !takes_text && node.text().is_some() && node.to_json().is_null() {
            return Some(None);
        }
        T::load(node, loader).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: Whole> Whole for Option<T> {
    fn whole(&self) -> Option<i128> {
        self.as_ref()?.whole()
    }
}

impl<T: Setting> Setting for Vec<T> {
    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        loader.list(node, Loader::load)
    }
}

impl Setting for Node {
    fn shape() -> Shape {
        Shape::Any
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        // As YAML, since `1.10` and `1.1` may differ to the plugin.
        loader.record(node.to_yaml());
        Some(node.clone())
    }
}
