//! The reference for a terminal.

use bulk_core::Registry;
use unicode_width::UnicodeWidthStr;

use super::{Page, by_kind, listed, summary};

const WIDTH: usize = 100;

pub fn index(registry: &Registry) -> String {
    let width = registry.plugins().map(|plugin| plugin.name.len()).max().unwrap_or(0);
    let mut text = String::new();
    for (kind, plugins) in by_kind(registry) {
        text += &format!("{kind}\n");
        for plugin in plugins {
            text += &wrapped(&format!("  {:width$}  ", plugin.name), &summary(plugin));
        }
        text += "\n";
    }
    text + "`bulk plugins NAME` explains a plugin's options, and `bulk plugins exec` those of `exec`.\n"
}

pub fn page(page: &Page) -> String {
    let mut paragraphs = Vec::new();
    for section in &page.sections {
        paragraphs.push(format!("{}: {}\n", page.name, section.title.to_lowercase()));
        paragraphs.extend(section.about.iter().map(|paragraph| wrapped("  ", paragraph)));
        let (ignored, options): (Vec<_>, Vec<_>) =
            section.options.iter().partition(|it| it.is_ignored);
        for option in options {
            let default = match option.default.as_str() {
                "" => String::new(),
                "required" => "; required".into(),
                value => format!("; default {value}"),
            };
            let head = format!("  {}  ({}{default})\n", option.path, option.takes);
            let choices = option.choices.iter().map(|choice| wrapped("      - ", choice));
            paragraphs.push(
                [head, wrapped("      ", &option.meaning)].into_iter().chain(choices).collect(),
            );
        }
        let ignored = listed(ignored.iter().map(|option| &option.path));
        paragraphs
            .extend(ignored.map(|it| wrapped("  ", &format!("Accepted, with no effect: {it}."))));
    }
    paragraphs.join("\n")
}

/// The words of `text` in lines, the first after `lead` and the others as far in.
fn wrapped(lead: &str, text: &str) -> String {
    let mut lines = vec![lead.to_owned()];
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() == lead.len() || line.width() + word.width() <= WIDTH => {
                *line += word;
                *line += " ";
            }
            _ => lines.push(format!("{:1$}{word} ", "", lead.len())),
        }
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}
