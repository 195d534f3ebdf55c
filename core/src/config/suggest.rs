//! Suggestions for misspelled names.

/// Whether two names are at most one slip apart, letter case aside: a character added, dropped or
/// changed, or two swapped.
pub(super) fn is_near_miss(typed: &str, name: &str) -> bool {
    distance(typed, name, 1).is_some()
}

/// "; did you mean `x`?" for the name that is closest to what was typed, or nothing if none is close.
pub fn did_you_mean<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let close = |name: &'a str| Some((distance(typed, name, (name.len() / 4).clamp(1, 3))?, name));
    match names.into_iter().filter_map(close).min_by_key(|(distance, _)| *distance) {
        Some((_, name)) => format!("; did you mean `{}`?", name.escape_debug()),
        None => String::new(),
    }
}

fn distance(typed: &str, name: &str, limit: usize) -> Option<usize> {
    (typed.chars().count().abs_diff(name.chars().count()) <= limit)
        .then(|| strsim::osa_distance(&typed.to_lowercase(), &name.to_lowercase()))
        .filter(|distance| *distance <= limit)
}
