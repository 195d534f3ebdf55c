//! Options that name a key.

use std::{
    fs,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use bulk_core::{
    Error, Result,
    config::{Loader, Node, Secret, Setting, Shape},
};

/// A key, as the path of its file, `{content: TEXT}` or `{base64: DATA}`.
#[derive(Clone, Debug)]
pub enum KeyFile {
    /// The file, which is read when the key is needed.
    Path(PathBuf),
    /// The key itself.
    Text(Secret),
}

impl KeyFile {
    /// The file, unless the job holds the key itself.
    pub fn path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    /// The key. An error does not quote the path, which may be a key in the wrong place.
    pub fn text(&self) -> Result<Secret> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::Path(path) => fs::read_to_string(path).map(Secret::new).map_err(|why| {
                Error::config(format_args!(
                    "cannot read the file: {why}; a key in the job goes under `content`"
                ))
            }),
        }
    }
}

impl Setting for KeyFile {
    fn shape() -> Shape {
        Shape::Either(vec![Shape::Secret, Shape::Entries(Box::new(Shape::Secret))])
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        let key = match (node.entries(), node.get("content"), node.get("base64")) {
            (None, ..) => {
                return loader.load::<Secret>(node).map(|it| Self::Path(it.expose().into()));
            }
            (_, Some(text), None) => Some(loader.load(text)?),
            (_, None, Some(data)) => {
                let data: String =
                    loader.load::<Secret>(data)?.expose().split_whitespace().collect();
                let bytes = BASE64_STANDARD.decode(data).ok();
                bytes.and_then(|bytes| String::from_utf8(bytes).ok()).map(Secret::new)
            }
            _ => None,
        };
        let expected = "expected a path, {content: TEXT} or {base64: DATA}";
        key.map(Self::Text).or_else(|| loader.mistake(node, expected))
    }
}
