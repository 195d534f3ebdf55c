//! The plugins of a build, found by name or by what they claim.
//!
//! `#[bulk_plugin]` submits a [`Descriptor`] when its crate is linked. A [`Registry`] is a plain
//! value made from those, and a plugin is built only when a job names it.

use std::fmt;
use std::sync::Arc;

#[doc(hidden)]
pub use inventory::submit;

use crate::config::{Fields, Options, PluginTask, did_you_mean};
use crate::guess::Guesser;
use crate::plugin::{
    DecoderPlugin, EncoderPlugin, ExecutorPlugin, FileInputPlugin, FileOutputPlugin, FilterPlugin,
    FormatterPlugin, InputPlugin, OutputPlugin, ParserPlugin,
};
use crate::{Error, Result};

/// Makes a plugin from its options, or tells the loader what is wrong with them.
pub type Build<P> = fn(&mut Fields<'_>) -> Option<Arc<P>>;

/// The trait object of one kind of plugin, such as `dyn ParserPlugin`.
pub trait OfKind {
    /// The kind.
    const KIND: Kind;

    /// The constructor, if it makes this kind.
    fn select(constructor: Constructor) -> Option<Build<Self>>;
}

macro_rules! kinds {
    ($($kind:ident $word:ident $noun:literal $plugin:ident,)*) => {
        /// The part that a plugin plays in a job.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $(#[doc = concat!("See [`", stringify!($plugin), "`].")] $kind,)*
        }

        impl fmt::Display for Kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $(Self::$kind => $noun,)* })
            }
        }

        /// Makes a plugin of one kind from its options.
        #[derive(Clone, Copy, Debug)]
        pub enum Constructor {
            $(#[doc = concat!("See [`", stringify!($plugin), "`].")] $kind(Build<dyn $plugin>),)*
        }

        impl Constructor {
            $(
                #[doc = concat!("The constructor of `P` as ", $noun, ".")]
                pub const fn $word<P: $plugin + PluginTask + 'static>() -> Self {
                    Self::$kind(|fields| Some(Arc::new(P::take(fields)?)))
                }
            )*

            /// The kind that it makes.
            pub fn kind(self) -> Kind {
                match self { $(Self::$kind(_) => Kind::$kind,)* }
            }
        }

        $(impl OfKind for dyn $plugin {
            const KIND: Kind = Kind::$kind;

            fn select(constructor: Constructor) -> Option<Build<Self>> {
                if let Constructor::$kind(build) = constructor { Some(build) } else { None }
            }
        })*
    };
}

kinds! {
    Input input "input" InputPlugin,
    FileInput file_input "file input" FileInputPlugin,
    Decoder decoder "decoder" DecoderPlugin,
    Parser parser "parser" ParserPlugin,
    Filter filter "filter" FilterPlugin,
    Formatter formatter "formatter" FormatterPlugin,
    Encoder encoder "encoder" EncoderPlugin,
    FileOutput file_output "file output" FileOutputPlugin,
    Output output "output" OutputPlugin,
    Executor executor "executor" ExecutorPlugin,
}

impl Kind {
    /// The kind whose names this one shares: `in.type` names an input or a file input.
    pub fn namespace(self) -> Self {
        match self {
            Self::FileInput => Self::Input,
            Self::FileOutput => Self::Output,
            other => other,
        }
    }
}

/// A plugin, as `#[bulk_plugin]` declares it.
#[derive(Debug)]
pub struct Descriptor {
    /// What a job writes as `type`.
    pub name: &'static str,
    /// Other names that mean the same.
    pub aliases: &'static [&'static str],
    /// The help, in Markdown.
    pub doc: &'static str,
    /// The file extensions that it claims, without the dot.
    pub extensions: &'static [&'static str],
    /// The first bytes of the files that it claims.
    pub magic: &'static [&'static [u8]],
    /// The URL schemes that it claims.
    pub schemes: &'static [&'static str],
    /// How it guesses its options, if it is a parser that does.
    pub guesser: Option<Guesser>,
    /// Its options.
    pub options: Options,
    /// Makes it from its options.
    pub constructor: Constructor,
}

inventory::collect!(Descriptor);

impl Descriptor {
    /// Every plugin that is linked into this program, in no order.
    pub fn linked() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Self>.into_iter()
    }

    /// The part that it plays.
    pub fn kind(&self) -> Kind {
        self.constructor.kind()
    }

    /// The name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    /// Whether it claims a file or a URL.
    pub fn claims(&self, claim: Claim<'_>) -> bool {
        let among = |words: &[&str], word| words.iter().any(|it| it.eq_ignore_ascii_case(word));
        match claim {
            Claim::Extension(extension) => among(self.extensions, extension),
            Claim::Scheme(scheme) => among(self.schemes, scheme),
            Claim::Magic(start) => self.magic.iter().any(|magic| start.starts_with(magic)),
        }
    }

    /// What it claims of the same sort as `claim`.
    fn claims_like(&self, claim: Claim<'_>) -> Vec<String> {
        match claim {
            Claim::Extension(_) => self.extensions.iter().map(|it| format!(".{it}")).collect(),
            Claim::Scheme(_) => self.schemes.iter().map(|it| format!("{it}://")).collect(),
            Claim::Magic(_) => self.magic.iter().map(|it| it.escape_ascii().to_string()).collect(),
        }
    }
}

/// Something about a file or a URL by which a plugin can be found.
#[derive(Clone, Copy, Debug)]
pub enum Claim<'a> {
    /// A file extension without the dot, in any letter case.
    Extension(&'a str),
    /// The first bytes of a file.
    Magic(&'a [u8]),
    /// A URL scheme, in any letter case.
    Scheme(&'a str),
}

impl fmt::Display for Claim<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Extension(extension) => write!(f, "`.{}` files", extension.escape_debug()),
            Self::Magic(_) => f.write_str("a file that starts like this one"),
            Self::Scheme(scheme) => write!(f, "`{}://` URLs", scheme.escape_debug()),
        }
    }
}

/// The plugins that a job may name.
#[derive(Clone, Debug)]
pub struct Registry {
    /// By kind, then by name.
    plugins: Vec<&'static Descriptor>,
    /// Plugins that this build lacks, each with the Cargo feature that adds it.
    left_out: Vec<(&'static str, &'static str)>,
}

impl Registry {
    /// The registry of every plugin that is linked into this program.
    pub fn new() -> Result<Self> {
        Self::of(Descriptor::linked())
    }

    /// A registry of chosen plugins. Two of one kind and name are an error.
    pub fn of(plugins: impl IntoIterator<Item = &'static Descriptor>) -> Result<Self> {
        let mut plugins: Vec<_> = plugins.into_iter().collect();
        plugins.sort_by_key(|plugin| (plugin.kind(), plugin.name));
        let names = |it: &&Descriptor| std::iter::repeat(it.kind().namespace()).zip(it.names());
        let mut names: Vec<_> = plugins.iter().flat_map(names).collect();
        names.sort();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some([(kind, name), _]) => {
                Err(Error::bug(format!("this build has two {kind} plugins named `{name}`")))
            }
            _ => Ok(Self { plugins, left_out: Vec::new() }),
        }
    }

    /// Names the plugins that were left out of this build, as (plugin, Cargo feature) pairs, so that
    /// a job that needs one is told which feature to enable.
    #[must_use]
    pub fn left_out(mut self, pairs: &[(&'static str, &'static str)]) -> Self {
        self.left_out.extend(pairs);
        self
    }

    /// Every plugin, by kind and then by name.
    pub fn plugins(&self) -> impl Iterator<Item = &'static Descriptor> + Clone {
        self.plugins.iter().copied()
    }

    /// The plugins of a kind. File inputs count as inputs, and file outputs as outputs.
    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &'static Descriptor> + Clone {
        self.plugins().filter(move |it| it.kind() == kind || it.kind().namespace() == kind)
    }

    /// The plugin of a kind that has this name or alias.
    pub fn find(&self, kind: Kind, name: &str) -> Result<&'static Descriptor> {
        let named = |plugin: &&Descriptor| plugin.names().any(|known| known == name);
        self.of_kind(kind).find(named).ok_or_else(|| {
            let unknown = format!("there is no {kind} plugin named `{}`", name.escape_debug());
            let suggestion = did_you_mean(name, self.of_kind(kind).flat_map(Descriptor::names));
            let advice = self.feature_for(name).unwrap_or_else(|| {
                if !suggestion.is_empty() {
                    return suggestion;
                }
                let names: Vec<_> = self.of_kind(kind).map(|plugin| plugin.name).collect();
                format!("; this build has {}", listed(&names))
            });
            Error::config(unknown + &advice)
        })
    }

    /// The one plugin of a kind that claims a file or a URL. When none or several do, the error
    /// lists those considered.
    pub fn claimant(&self, kind: Kind, claim: Claim<'_>) -> Result<&'static Descriptor> {
        let claimants: Vec<_> = self.of_kind(kind).filter(|it| it.claims(claim)).collect();
        let message = match claimants[..] {
            [only] => return Ok(only),
            [] => {
                let feature = match claim {
                    Claim::Extension(word) | Claim::Scheme(word) => self.feature_for(word),
                    Claim::Magic(_) => None,
                };
                let headline = format!("no {kind} plugin claims {claim}");
                let reasons = self.of_kind(kind).map(|plugin| {
                    format!("\n  {} claims {}", plugin.name, listed(&plugin.claims_like(claim)))
                });
                [headline].into_iter().chain(feature).chain(reasons).collect()
            }
            _ => {
                let names: Vec<_> = claimants.iter().map(|plugin| plugin.name).collect();
                format!("several {kind} plugins claim {claim}; name one of {}", listed(&names))
            }
        };
        Err(Error::config(message))
    }

    /// The end of the message that `name` is unknown, if this build has left it out.
    pub fn feature_for(&self, name: &str) -> Option<String> {
        let (_, feature) = self.left_out.iter().find(|(plugin, _)| *plugin == name)?;
        Some(format!(" in this build; build bulk with the Cargo feature `{feature}`"))
    }
}

fn listed<S: std::borrow::Borrow<str>>(words: &[S]) -> String {
    if words.is_empty() { "none".into() } else { words.join(", ") }
}
