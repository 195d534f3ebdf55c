//! A plan, as a person reads it.

/// What an input or an output would do by its plan, for `bulk check`. It holds no secret.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// What a run does, each of which reads like "create the table orders".
    pub actions: Vec<String>,
    /// What each column of the schema is there, such as `id BIGINT`, or `None` if it is left out.
    /// It is empty where that would only repeat the schema.
    pub columns: Vec<Option<String>>,
    /// What an input's cursor follows, and where it stands.
    pub cursor: Option<String>,
}

impl Outline {
    /// The outline of these actions.
    pub fn of(actions: impl IntoIterator<Item = String>) -> Self {
        Self { actions: actions.into_iter().collect(), ..Self::default() }
    }

    /// The first few of `names`, and how many more there are.
    pub fn some_of(names: impl ExactSizeIterator<Item = String>) -> String {
        const SHOWN: usize = 3;
        let more = names.len().saturating_sub(SHOWN);
        let shown = names.take(SHOWN).collect::<Vec<_>>().join(", ");
        if more == 0 { shown } else { format!("{shown} and {more} more") }
    }
}
