//! The rule that replaces by regular expression, as Java's `replaceAll` does.

use bulk_core::{PluginTask, Result, config::Spanned};
use fancy_regex::Regex;

use crate::regex::{self, Dialect};

#[derive(PluginTask)]
pub struct RegexReplace {
    /// A regular expression, in Java's syntax.
    #[task(rename = "match")]
    pattern: Spanned<String>,
    /// What stands in for each match. `$1` or `${name}` is a group, and `\$` is a dollar sign.
    replace: Spanned<String>,
}

impl RegexReplace {
    pub fn apply(&self, names: &[String]) -> Result<Vec<String>> {
        let regex =
            regex::compile(&self.pattern, Dialect::Java).map_err(|why| self.pattern.error(why))?;
        let template = template(&self.replace, &regex).map_err(|why| self.replace.error(why))?;
        let replace = |name: &String| match regex.try_replacen(name, 0, template.as_str()) {
            Ok(new) => Ok(new.into_owned()),
            Err(error) => Err(self.pattern.error(format_args!("on the name {name:?}: {error}"))),
        };
        names.iter().map(replace).collect()
    }
}

/// Puts each group in braces, since the regex crates would read `$1_a` as the group `1_a`.
fn template(replacement: &str, regex: &Regex) -> Result<String, String> {
    let mut template = String::new();
    let mut chars = replacement.chars();
    while let Some(c) = chars.next() {
        match c {
            '$' => {
                let (group, rest) = group(chars.as_str(), regex)?;
                template += &format!("${{{group}}}");
                chars = rest.chars();
            }
            '\\' => match chars.next().ok_or("a final backslash escapes nothing; write `\\\\`")? {
                '$' => template += "$$",
                escaped => template.push(escaped),
            },
            _ => template.push(c),
        }
    }
    Ok(template)
}

/// The group that `text` starts with. A number takes digits for as long as it names a group.
fn group<'a>(text: &'a str, regex: &Regex) -> Result<(usize, &'a str), String> {
    if let Some((name, rest)) = text.strip_prefix('{').and_then(|text| text.split_once('}')) {
        let group = regex.capture_names().position(|known| known == Some(name));
        return Ok((group.ok_or_else(|| format!("`match` has no group named {name:?}"))?, rest));
    }
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if digits == 0 {
        return Err("a `$` names a group, as in `$1`; for a dollar sign, write `\\$`".into());
    }
    (1..=digits)
        .filter_map(|len| Some((text[..len].parse().ok()?, &text[len..])))
        .rfind(|&(group, _)| group < regex.captures_len())
        .ok_or_else(|| format!("`match` has no group {}", &text[..1]))
}
