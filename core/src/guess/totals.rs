//! What gives away a row of totals.

use super::{look::UNITS, number::Separators};
use crate::convert::TextOptions;

/// How far a total with a fraction may be off, as a share, since a spreadsheet rounds what it shows.
const ROUNDING: f64 = 1e-3;

/// Whether a cell is what a row of sums calls itself.
pub fn is_total_label(cell: &str) -> bool {
    let labels =
        ["total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale", "合計"];
    labels.contains(&&*cell.trim().trim_end_matches(':').to_lowercase())
}

/// How a number stands to those above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sum {
    /// It is their sum.
    Equal,
    /// It is more than all their sizes together, as it is if they are only some of its parts.
    Beyond,
    /// It is neither.
    Unrelated,
}

impl Sum {
    /// Compares `total` with the filled cells above it, if all are numbers. With fewer than two
    /// that are not zero, there is nothing to sum.
    pub fn of<'a>(total: &'a str, above: impl Iterator<Item = &'a str>) -> Option<Self> {
        let bare =
            |cell: &'a str| cell.trim_matches(|c: char| c.is_whitespace() || UNITS.contains(&c));
        let mut cells: Vec<_> = above.map(bare).collect();
        cells.retain(|cell| cell.contains(|c: char| c.is_ascii_digit()));
        let read = |separators: Separators| {
            let number = |cell| separators.plain(cell)?.parse::<f64>().ok();
            let total = number(bare(total))?;
            Some((total, cells.iter().map(|cell| number(cell)).collect::<Option<Vec<_>>>()?))
        };
        let (total, parts) = Separators::all(&TextOptions::default()).find_map(read)?;
        let (sum, size) = (parts.iter().sum::<f64>(), parts.iter().map(|it| it.abs()).sum::<f64>());
        let slack = if parts.iter().all(|it| it.fract() == 0.0) { 0.0 } else { ROUNDING };
        Some(match parts.iter().filter(|it| **it != 0.0).count() {
            ..2 => Self::Unrelated,
            _ if total != 0.0 && (total - sum).abs() <= slack * total.abs() => Self::Equal,
            _ if total.abs() > size => Self::Beyond,
            _ => Self::Unrelated,
        })
    }
}
