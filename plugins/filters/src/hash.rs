//! The `hash` filter.

use bulk_core::{
    Column, Error, PluginTask, Result, Schema, Session, Type, bulk_plugin,
    config::{FromText, Secret, Spanned},
    convert::{BadValues, Cast, Notation, TextsBuilder},
    page::{Timestamps, Values},
    plugin::{Filter, FilterPlugin},
    reject::Faults,
    time::{TimePrinter, Zone},
};
use hmac::{EagerHash, Hmac, KeyInit};
use sha2::digest::FixedOutput;

use crate::names::Unmatched;

/// Replaces values with the digest of their text, in lower-case hex.
#[bulk_plugin(filter, name = "hash")]
pub struct HashFilter {
    /// What to hash.
    columns: Vec<Entry>,
    #[task(flatten)]
    unmatched: Unmatched,
}

#[derive(PluginTask)]
#[task(check = Self::check)]
struct Entry {
    /// The column.
    name: Spanned<String>,
    /// `MD2`, `MD5`, `SHA-1`, `SHA-224`, `SHA-256`, `SHA-384` or `SHA-512`; or, with a key,
    /// `HmacMD5`, `HmacSHA1`, `HmacSHA224`, `HmacSHA256`, `HmacSHA384` or `HmacSHA512`.
    #[task(default = "SHA-256")]
    algorithm: Algorithm,
    /// The key of an `Hmac` algorithm. Without one, short values can be found by trying them all.
    secret_key: Option<Secret>,
    /// A new name for the column.
    new_name: Option<String>,
}

impl Entry {
    fn check(&self) -> Result<()> {
        match (self.algorithm, &self.secret_key) {
            (Algorithm::Keyed(_), None) => {
                Err(Error::config("an `Hmac` algorithm needs `secret_key`"))
            }
            (Algorithm::Plain(_), Some(_)) => Err(Error::config(
                "this algorithm would not use `secret_key`; set `algorithm: HmacSHA256`, or remove \
                 the key to keep the digests that it gives now",
            )),
            _ => Ok(()),
        }
    }

    fn digest(&self) -> Digest {
        match self.algorithm {
            Algorithm::Plain(start) => start(),
            Algorithm::Keyed(start) => start(self.secret_key.as_ref().map_or("", Secret::expose)),
        }
    }
}

/// Appends the digest of a text.
type Digest = Box<dyn Fn(&[u8], &mut Vec<u8>) + Send + Sync>;

#[derive(Clone, Copy)]
enum Algorithm {
    Plain(fn() -> Digest),
    Keyed(fn(&str) -> Digest),
}

impl FromText for Algorithm {
    const EXPECTED: &str = "a hash algorithm";

    fn from_text(text: &str) -> Result<Self, String> {
        use {md5::Md5, sha1::Sha1, sha2::*};
        Ok(match text.to_ascii_lowercase().replace('-', "").as_str() {
            "md2" => Self::Plain(plain::<md2::Md2>),
            "md5" => Self::Plain(plain::<Md5>),
            "sha" | "sha1" => Self::Plain(plain::<Sha1>),
            "sha224" => Self::Plain(plain::<Sha224>),
            "sha256" => Self::Plain(plain::<Sha256>),
            "sha384" => Self::Plain(plain::<Sha384>),
            "sha512" => Self::Plain(plain::<Sha512>),
            "hmacmd5" => Self::Keyed(keyed::<Md5>),
            "hmacsha1" => Self::Keyed(keyed::<Sha1>),
            "hmacsha224" => Self::Keyed(keyed::<Sha224>),
            "hmacsha256" => Self::Keyed(keyed::<Sha256>),
            "hmacsha384" => Self::Keyed(keyed::<Sha384>),
            "hmacsha512" => Self::Keyed(keyed::<Sha512>),
            _ => {
                return Err("expected MD2, MD5, SHA-1, SHA-224, SHA-256, SHA-384 or SHA-512, or \
                            one with a key, such as HmacSHA256"
                    .into());
            }
        })
    }
}

fn plain<D: FixedOutput + Default + Clone + Send + Sync + 'static>() -> Digest {
    starting_from(D::default())
}

fn keyed<D: EagerHash<Core: Send + Sync> + 'static>(key: &str) -> Digest {
    starting_from(Hmac::<D>::new_from_slice(key.as_bytes()).expect("HMAC takes any key"))
}

fn starting_from(state: impl FixedOutput + Clone + Send + Sync + 'static) -> Digest {
    Box::new(move |text, out| {
        let hex = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
        let digest = state.clone().chain(text).finalize_fixed();
        out.extend(digest.iter().flat_map(|byte| [hex(byte >> 4), hex(byte & 0xf)]));
    })
}

/// Hashes one column.
struct Hasher {
    digest: Digest,
    to_string: Cast,
    /// For a timestamp whose fraction needs 0, 3, 6 and 9 digits.
    printers: [TimePrinter; 4],
}

impl Hasher {
    fn new(ty: Type, digest: Digest) -> Result<Self> {
        let printers = ["", ".%3N", ".%6N", ".%9N"].map(|fraction| {
            TimePrinter::new(format!("%F %T{fraction} UTC").parse().ok().as_ref(), &Zone::default())
        });
        Ok(Self { digest, to_string: Cast::new(ty, Type::String, &Notation::default())?, printers })
    }

    fn apply(&self, values: &Values, bad: &mut BadValues) -> Values {
        let mut digests = TextsBuilder::new(values.array().len());
        let mut push = |text: Option<&[u8]>| match text {
            Some(text) => digests.push_with(|out| (self.digest)(text, out)),
            None => digests.push_null(),
        };
        match values {
            Values::Binary(bytes) => bytes.iter().for_each(push),
            Values::Timestamp(instants) => self.each_printed(instants, push),
            _ => match self.to_string.apply(values, bad) {
                Values::String(texts) => {
                    texts.iter().for_each(|text| push(text.map(str::as_bytes)))
                }
                _ => unreachable!("the cast is to string"),
            },
        }
        Values::String(digests.finish().into_strings(bad))
    }

    fn each_printed(&self, instants: &Timestamps, mut visit: impl FnMut(Option<&[u8]>)) {
        let mut text = Vec::new();
        for instant in instants.iter() {
            text.clear();
            visit(instant.map(|instant| {
                let is_needed = |unit: &&u32| !instant.subsec_nanos().is_multiple_of(**unit);
                let groups = [1_000_000_000, 1_000_000, 1000].iter().filter(is_needed).count();
                self.printers[groups].print(instant, &mut text);
                text.as_slice()
            }));
        }
    }
}

impl FilterPlugin for HashFilter {
    fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        let mut schema = input.to_vec();
        let mut hashers = Vec::new();
        for entry in &self.columns {
            for at in self.unmatched.columns(input, &entry.name)? {
                schema[at] =
                    Column::new(entry.new_name.as_ref().unwrap_or(&entry.name), Type::String);
                hashers.push((at, Hasher::new(input[at].ty, entry.digest())?));
            }
        }
        let input = input.clone();
        let filter = Filter::parallel(move |page, rejects| {
            let (mut columns, mut faults) = (page.columns().to_vec(), Faults::default());
            for &(at, ref hasher) in &hashers {
                columns[at] =
                    faults.in_column(&input[at].name, |bad| hasher.apply(&page.columns()[at], bad));
            }
            Ok(rejects.remove(page.with_columns(columns), faults))
        });
        Ok((schema.into_iter().collect(), filter))
    }
}
