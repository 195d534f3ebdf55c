//! An option that holds a key, or says where it is.

use std::{fs, path::PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use bulk_core::{
    Error, PluginTask, Result,
    config::{Loader, Node, Secret, Setting, Shape},
};

/// A path, `{content: TEXT}` or `{base64: DATA}`.
pub(crate) enum KeyFile {
    Path(PathBuf),
    Text(Secret),
}

#[derive(PluginTask)]
struct Inline {
    /// The key's text.
    content: Option<Secret>,
    /// The key's text, in Base64.
    base64: Option<Secret>,
}

impl Setting for KeyFile {
    fn shape() -> Shape {
        Shape::Either(vec![PathBuf::shape(), Inline::shape()])
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        if node.entries().is_none() {
            return loader.load(node).map(Self::Path);
        }
        let Inline { content, base64 } = loader.load(node)?;
        let decoded = || {
            let bytes = BASE64_STANDARD.decode(base64?.expose().replace(char::is_whitespace, ""));
            String::from_utf8(bytes.ok()?).ok().map(Secret::new)
        };
        let text = content.or_else(decoded).map(Self::Text);
        text.or_else(|| loader.mistake(node, "expected a key in `content` or `base64`"))
    }
}

impl KeyFile {
    /// The path is not quoted, since a key may have been pasted in its place.
    pub(crate) fn text(&self) -> Result<Secret> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::Path(path) => fs::read_to_string(path)
                .map(Secret::new)
                .map_err(|why| Error::io("cannot read the key file", why)),
        }
    }
}
