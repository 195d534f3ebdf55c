//! As much of Markdown as the manual's tests need.

/// A fenced block.
pub struct Block<'a> {
    /// The words after the opening fence: the language, and then any marks.
    pub words: Vec<&'a str>,
    pub text: String,
}

/// The fenced blocks of a page, in order.
pub fn blocks(page: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut lines) = (Vec::new(), page.lines());
    while let Some(line) = lines.next() {
        let Some((indent, words)) = opening(line) else { continue };
        let body = lines.by_ref().take_while(|line| line.trim() != "```");
        let text = body.map(|line| format!("{}\n", line.strip_prefix(indent).unwrap_or(line)));
        blocks.push(Block { words: words.split_whitespace().collect(), text: text.collect() });
    }
    blocks
}

/// A page without its fenced blocks.
pub fn prose(page: &str) -> String {
    let mut is_fenced = false;
    let is_prose = |line: &&str| {
        is_fenced ^= opening(line).is_some();
        !is_fenced && opening(line).is_none()
    };
    page.lines().filter(is_prose).collect::<Vec<_>>().join("\n")
}

/// What a link may have after its `#`.
pub fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

fn opening(line: &str) -> Option<(&str, &str)> {
    line.split_once("```").filter(|(indent, _)| indent.trim().is_empty())
}
