//! What a run would do, as text.

use bulk_core::{Check, Column, printable};
use unicode_width::UnicodeWidthStr;

/// The lines for one transaction: its columns, its cursor and its actions.
pub fn lines(check: &Check, has_diff: bool) -> Vec<String> {
    let mut lines = table(&columns(check));
    lines.push(match (&check.input.cursor, has_diff) {
        (Some(cursor), true) => format!("Cursor: {cursor}"),
        (Some(cursor), false) => format!("Cursor, if run with -c: {cursor}"),
        (None, _) => "Cursor: none, so each run reads everything".to_owned(),
    });
    let actions = check.input.actions.iter().chain(&check.output.actions);
    let actions: Vec<_> = actions.map(|action| format!("  {action}")).collect();
    if !actions.is_empty() {
        lines.push("A run would:".to_owned());
    }
    lines.extend(actions);
    if !check.not_copied.is_empty() {
        lines.push(format!("Not copied: {}", check.not_copied.join(", ")));
    }
    lines
}

/// A row for each column that is loaded, and then for each that the filters take away. A column is
/// followed through the filters by its name.
fn columns(Check { input, read, loaded, output, .. }: &Check) -> Vec<[String; 3]> {
    let plain = |column: &Column| format!("{} {}", column.name, column.ty);
    let source = |at: usize| input.columns.get(at).cloned().flatten().unwrap_or(plain(&read[at]));
    let mut is_loaded = vec![false; read.len()];
    let mut rows = Vec::new();
    for (at, column) in loaded.iter().enumerate() {
        let is_origin = |&it: &usize| !is_loaded[it] && read[it].name == column.name;
        let origin = (at.min(read.len())..read.len()).chain(0..read.len()).find(is_origin);
        origin.inspect(|&origin| is_loaded[origin] = true);
        let target = output.columns.get(at).cloned().unwrap_or(Some(plain(column)));
        rows.push([
            origin.map_or("(from a filter)".to_owned(), source),
            column.ty.to_string(),
            target.unwrap_or("(not loaded)".to_owned()),
        ]);
    }
    let dropped = (0..read.len()).filter(|&at| !is_loaded[at]);
    rows.extend(dropped.map(|at| [source(at), read[at].ty.to_string(), "(to a filter)".into()]));
    rows
}

fn table(rows: &[[String; 3]]) -> Vec<String> {
    if rows.is_empty() {
        return Vec::new();
    }
    let heading = ["Source", "Type", "Target"].map(String::from);
    let rows: Vec<_> = [&heading]
        .into_iter()
        .chain(rows)
        .map(|row| row.each_ref().map(|it| printable(it)))
        .collect();
    let widths = [0, 1].map(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0));
    let line = |[source, ty, target]: &[String; 3]| {
        let [first, second] =
            [widths[0] - source.width(), widths[1] - ty.width()].map(|it| " ".repeat(it));
        format!("{source}{first}  {ty}{second}  {target}")
    };
    rows.iter().map(line).collect()
}
