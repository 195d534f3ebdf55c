//! What options look like, for help, schemas and reference pages.

/// Lists the options of a struct. It is a function so that a struct can contain itself.
pub type Options = fn() -> Vec<&'static OptionInfo>;

/// One option, as its field declares it.
#[derive(Clone, Copy, Debug)]
pub struct OptionInfo {
    /// The key in a job.
    pub name: &'static str,
    /// Other keys that mean the same.
    pub aliases: &'static [&'static str],
    /// The help, in Markdown.
    pub doc: &'static str,
    /// The values that it takes.
    pub shape: fn() -> Shape,
    /// What it is when left out.
    pub default: Option<Fallback>,
    /// The least number allowed.
    pub min: Option<i128>,
    /// The greatest number allowed.
    pub max: Option<i128>,
    /// Whether it cannot change the rows, so that a run may resume after it has changed.
    pub operational: bool,
}

impl OptionInfo {
    /// The name that stands for options which are only known once the others are loaded.
    pub const ANY_OTHER: &'static str = "*";

    /// Whether a job must set it.
    pub fn is_required(&self) -> bool {
        self.default.is_none() && !matches!((self.shape)(), Shape::Optional(_) | Shape::Ignored)
    }

    /// The name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}

/// The value of an option that is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    /// The [`Default`] of its type.
    OfType,
    /// A number or a boolean, as a job writes it.
    Plain(&'static str),
    /// A text.
    Quoted(&'static str),
}

/// The values that an option takes.
#[derive(Clone, Debug)]
pub enum Shape {
    /// True or false.
    Boolean,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// Any text.
    String,
    /// A text of the form described, such as "a duration".
    Text(&'static str),
    /// A text that is never shown.
    Secret,
    /// One of these names.
    Choice(&'static [Variant]),
    /// This shape, or null.
    Optional(Box<Shape>),
    /// A list of this shape.
    List(Box<Shape>),
    /// A mapping from the job's own names to this shape.
    Entries(Box<Shape>),
    /// A mapping of these options.
    Mapping(Options),
    /// Any one of these shapes, such as a text or a list of texts.
    Either(Vec<Shape>),
    /// Anything.
    Any,
    /// Anything, to no effect.
    Ignored,
}

impl Shape {
    /// The shape inside any optional, list or entries.
    pub fn element(&self) -> &Self {
        match self {
            Self::Optional(inner) | Self::List(inner) | Self::Entries(inner) => inner.element(),
            _ => self,
        }
    }
}

/// One of the names of a [`Shape::Choice`].
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// The name in a job.
    pub name: &'static str,
    /// Other names that mean the same.
    pub aliases: &'static [&'static str],
    /// The help, in Markdown.
    pub doc: &'static str,
    /// The options that choosing it adds to the same mapping.
    pub options: Options,
}
