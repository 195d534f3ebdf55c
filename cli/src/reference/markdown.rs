//! The reference as the pages in `docs/reference`.

use bulk_core::Registry;

use super::{EXEC, Page, by_kind, listed, options::Entry, summary};

pub fn index(registry: &Registry) -> String {
    let mut text = head("Reference", "bulk plugins --markdown");
    text += &format!(
        "\nEach plugin's options. [`{EXEC}`]({EXEC}.md) has those that any job may set.\n"
    );
    for (kind, plugins) in by_kind(registry) {
        text += &format!("\n## {kind}\n\n| Plugin | What it does |\n|---|---|\n");
        for plugin in plugins {
            let (name, anchor) = (plugin.name, plugin.kind().to_string().replace(' ', "-"));
            text += &row(&[&format!("[`{name}`]({name}.md#{anchor})"), &summary(plugin)]);
        }
    }
    text
}

pub fn page(page: &Page) -> String {
    let name = page.name;
    let mut text = head(&format!("`{name}`"), &format!("bulk plugins {name} --markdown"));
    for section in &page.sections {
        text += &format!("\n## {}\n\n{}\n", section.title, section.about.join("\n\n"));
        let (ignored, options): (Vec<_>, Vec<_>) =
            section.options.iter().partition(|it| it.is_ignored);
        if !options.is_empty() {
            text += "\n| Option | Takes | Default | Meaning |\n|---|---|---|---|\n";
        }
        for Entry { path, takes, default, meaning, choices, .. } in options {
            let meaning = [meaning].into_iter().chain(choices).cloned().collect::<Vec<_>>();
            text += &row(&[&format!("`{path}`"), takes, default, &meaning.join("<br>")]);
        }
        if let Some(ignored) = listed(ignored.iter().map(|option| &option.path)) {
            text += &format!("\nAccepted, with no effect: {ignored}.\n");
        }
    }
    text
}

fn head(title: &str, command: &str) -> String {
    format!("<!-- Made by `{command}`. To change it, change the doc comments. -->\n\n# {title}\n")
}

fn row(cells: &[&str]) -> String {
    cells.iter().map(|cell| format!("| {} ", cell.replace('|', "\\|"))).collect::<String>() + "|\n"
}
