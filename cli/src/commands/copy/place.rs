//! From a path or a URL to the plugins that claim it.

use bulk_core::{
    Error, Registry, Result,
    registry::{Claim, Descriptor, Kind},
};
use serde_json::{Map, Value, json};

/// The plugin for a path that no other claims.
const LOCAL: &str = "file";

/// The format of standard output, unless a flag says.
const STREAM_FORMAT: &str = "csv";

/// One end of a copy.
pub struct Place {
    pub plugin: &'static Descriptor,
    /// The options of `in` or `out` that say where it is, and in what format.
    pub options: Map<String, Value>,
    /// A file's name, less its folder.
    name: Option<String>,
}

impl Place {
    /// What SOURCE and `--from` name. What they leave open of a file is for the guess.
    pub fn source(text: &str, format: Option<&str>, registry: &Registry) -> Result<Self> {
        let text = if text == "-" { "/dev/stdin" } else { text };
        let mut place = Self::find(Kind::Input, text, format, registry)?;
        if let Some(format) = format.filter(|_| !place.is_database()) {
            // Decoders are always found by their first bytes.
            let (word, _) = layers(format, Kind::Decoder, registry);
            if let Some(word) = word {
                place
                    .options
                    .insert("parser".into(), format_options(Kind::Parser, word, registry)?);
            }
        }
        Ok(place)
    }

    /// What TARGET and `--to` name.
    pub fn target(text: &str, format: Option<&str>, registry: &Registry) -> Result<Self> {
        let (text, format) = match text {
            "-" => ("/dev/stdout", format.or(Some(STREAM_FORMAT))),
            _ => (text, format),
        };
        let mut place = Self::find(Kind::Output, text, format, registry)?;
        let Some(name) = place.name.as_deref().filter(|_| !place.is_database()) else {
            return Ok(place);
        };
        if name.is_empty() {
            return Err(Error::config("the target is a folder; add the name of the file to write"));
        }
        let extensions = name.split_once('.').map_or("", |(_, extensions)| extensions);
        let (named, mut encoders) = layers(extensions, Kind::Encoder, registry);
        let (given, more) = layers(format.unwrap_or_default(), Kind::Encoder, registry);
        if !more.is_empty() {
            encoders = more;
        }
        let advice = "Name the format with --to, as in `--to jsonl` or `--to csv.gz`.";
        let word =
            given.or(named).ok_or_else(|| Error::config("the target's name shows no format"));
        let formatter = word.and_then(|word| format_options(Kind::Formatter, word, registry));
        let mut formatter = formatter.map_err(|error| error.note(advice))?;
        if formatter["type"] == "csv" {
            formatter["newline"] = "LF".into();
        }
        place.options.insert("formatter".into(), formatter);
        if !encoders.is_empty() {
            let encoders = encoders.iter().map(|name| json!({"type": name}));
            place.options.insert("encoders".into(), encoders.collect());
        }
        Ok(place)
    }

    /// Whether it holds tables rather than files.
    pub fn is_database(&self) -> bool {
        matches!(self.plugin.kind(), Kind::Input | Kind::Output)
    }

    /// The name of one file without its extensions, unless it is a glob or a device.
    pub fn stem(&self) -> Option<&str> {
        let path = self.options.get("path")?.as_str()?;
        let stem = self.name.as_deref()?.split_once('.')?.0;
        (!stem.is_empty() && !stem.contains(['*', '?', '[']) && !path.starts_with("/dev/"))
            .then_some(stem)
    }

    fn find(kind: Kind, text: &str, format: Option<&str>, registry: &Registry) -> Result<Self> {
        let text = text.strip_prefix("file://").unwrap_or(text);
        let scheme = scheme_of(text, kind, registry);
        let is_http = scheme.is_some_and(|it| it.to_ascii_lowercase().starts_with("http"));
        let path = text.split(|c| is_http && matches!(c, '?' | '#')).next().unwrap_or(text);
        let name = path.rsplit('/').next().unwrap_or(path);
        let plugin = match scheme {
            Some(scheme) => registry.claimant(kind, Claim::Scheme(scheme))?,
            None => {
                let extension = format.or(name.rsplit_once('.').map(|(_, extension)| extension));
                let claims =
                    |it: &&Descriptor| extension.is_some_and(|e| it.claims(Claim::Extension(e)));
                registry
                    .of_kind(kind)
                    .find(claims)
                    .map_or_else(|| registry.find(kind, LOCAL), Ok)?
            }
        };
        let is_url = scheme.is_some() && plugin.kind() == kind;
        if is_url && format.is_some() {
            return Err(Error::config("a database has no format; remove --from or --to"));
        }
        let options = [("type", plugin.name), (if is_url { "url" } else { "path" }, text)];
        let options = options.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        Ok(Self { plugin, options, name: (!is_url).then(|| name.to_owned()) })
    }
}

/// The scheme of a URL. Without `//`, as in `sqlite:shop.db`, it is one only if a plugin claims it.
fn scheme_of<'a>(text: &'a str, kind: Kind, registry: &Registry) -> Option<&'a str> {
    let (scheme, rest) = text.strip_prefix("jdbc:").unwrap_or(text).split_once(':')?;
    let is_word = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let is_claimed = || registry.of_kind(kind).any(|it| it.claims(Claim::Scheme(scheme)));
    (is_word && (rest.starts_with("//") || is_claimed())).then_some(scheme)
}

/// Splits extensions such as `csv.gz` into the format and the `codecs` after it, last first.
fn layers<'a>(
    extensions: &'a str,
    codecs: Kind,
    registry: &Registry,
) -> (Option<&'a str>, Vec<&'static str>) {
    let mut found = Vec::new();
    for word in extensions.rsplit('.').filter(|word| !word.is_empty()) {
        match registry.claimant(codecs, Claim::Extension(word)) {
            Ok(codec) => found.push(codec.name),
            Err(_) => return (Some(word), found),
        }
    }
    (None, found)
}

/// The parser or formatter that claims `word` as an extension, or else has it as its name.
fn format_options(kind: Kind, word: &str, registry: &Registry) -> Result<Value> {
    let claimant = registry.claimant(kind, Claim::Extension(word));
    let plugin = claimant.or_else(|error| registry.find(kind, word).map_err(|_| error))?;
    let mut options = json!({"type": plugin.name});
    if word.eq_ignore_ascii_case("tsv") {
        options["delimiter"] = "\t".into();
    }
    Ok(options)
}
