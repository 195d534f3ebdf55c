//! Finds a sheet's header among its first rows, and the types of the cells below it.

use std::collections::{BTreeSet, HashMap, HashSet};

use bulk_core::{Error, Result, Type};
use jiff::civil::Time;

use crate::{
    cell::{Cell, Epoch, column_letters},
    workbook::Row,
};

/// How many filled rows may come before a header that has to be found.
const MAX_TITLE_ROWS: usize = 50;

/// Column XFD, where a sheet ends.
const LAST_COLUMN: u32 = 16_383;

/// The size from which a double no longer holds every integer.
pub(crate) const EXACT_INTEGERS: f64 = (1_u64 << 53) as f64;

pub(crate) struct Header {
    /// How many rows there are up to its end, which is the number of its row.
    pub(crate) end: u32,
    /// The name of each column that is used, after its position.
    pub(crate) names: Vec<(u32, String)>,
    /// The same by name, in lower case.
    positions: HashMap<String, u32>,
}

impl Header {
    /// The first of `rows` as a header. A column with no name is called by its letters, and a name
    /// that comes again is numbered.
    fn new(rows: &[Row], epoch: Epoch) -> Self {
        let used: BTreeSet<u32> = rows.iter().flat_map(Row::filled).map(|cell| cell.0).collect();
        let mut positions = HashMap::new();
        let names = used.into_iter().map(|column| {
            let cell = rows[0].get(column).and_then(|cell| cell.text(epoch).ok());
            let text = cell.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
            let text = text.unwrap_or_else(|| column_letters(column));
            let mut name = text.clone();
            for nth in 2.. {
                if *positions.entry(folded(&name)).or_insert(column) == column {
                    break;
                }
                name = format!("{text}_{nth}");
            }
            (column, name)
        });
        Self { end: rows[0].index.saturating_add(1), names: names.collect(), positions }
    }

    /// For a sheet that has no header: every column from A on, called by its letters.
    pub(crate) fn absent(rows: &[Row]) -> Self {
        let last = rows.iter().flat_map(Row::filled).map(|cell| cell.0).max().unwrap_or(0);
        let columns = 0..=last.min(LAST_COLUMN);
        let names: Vec<_> = columns.map(|column| (column, column_letters(column))).collect();
        let positions = names.iter().map(|(column, name)| (folded(name), *column)).collect();
        Self { end: 0, names, positions }
    }

    /// The column called `name`, in any case.
    pub(crate) fn position(&self, name: &str) -> Option<u32> {
        self.positions.get(&folded(name)).copied()
    }

    /// The last filled row among the first `skip` of the sheet.
    pub(crate) fn skipped(rows: &[Row], skip: u32, epoch: Epoch) -> Option<Self> {
        let at = rows.partition_point(|row| row.index < skip).checked_sub(1)?;
        Some(Self::new(&rows[at..], epoch))
    }

    /// The first row that has all of `names`, if those before it are skipped or not full. A row
    /// that has most of them is an error, unless it is skipped, since it would load as data.
    pub(crate) fn naming(
        rows: &[Row],
        names: &[&str],
        skip: u32,
        epoch: Epoch,
    ) -> Result<Option<Self>> {
        let wanted: HashSet<String> = names.iter().map(|name| folded(name)).collect();
        let is_wanted =
            |cell: &Cell| cell.text(epoch).is_ok_and(|it| wanted.contains(&folded(&it)));
        for (at, row) in rows.iter().enumerate().take(MAX_TITLE_ROWS) {
            let found = row.filled().filter(|(_, cell)| is_wanted(cell)).count();
            if found > 0 {
                let header = Self::new(&rows[at..], epoch);
                match names.iter().find(|name| header.position(name).is_none()) {
                    None => return Ok(Some(header)),
                    Some(name) if row.index >= skip && 2 * found > names.len() => {
                        return Err(Error::data(format_args!(
                            "row {} looks like the header, but has no column {name:?}; correct \
                             the name, or set `skip_header_lines` to read columns in order",
                            row.index + 1
                        )));
                    }
                    Some(_) => {}
                }
            }
            if row.index >= skip && row.filled().count() == width(rows) {
                break;
            }
        }
        Ok(None)
    }

    /// The first row that is no title. It is an error if that might be anything but a header.
    pub(crate) fn find(rows: &[Row], epoch: Epoch) -> Result<Self> {
        let width = width(rows);
        let mut top = rows.iter().take(MAX_TITLE_ROWS);
        let first = top.position(|row| !is_title(row, width)).unwrap_or(0);
        let filled = |at: usize| rows[at].filled().count();
        let follows_gap = |at: usize| rows[at].index > rows[at - 1].index + 1;
        // Details of an export come as a label and a value, and the header is the fuller row below.
        let past_details = (first..rows.len().min(MAX_TITLE_ROWS)).find(|at| filled(*at) > 2);
        let rival = past_details.filter(|at| *at > first && rows[*at].is_text());
        let heads_values = |at: &usize| rows.get(at + 1).is_some_and(|next| !next.is_text());
        if let Some(at) = rival.filter(|at| follows_gap(*at)).filter(heads_values) {
            return Ok(Self::new(&rows[at..], epoch));
        }
        let (row, next) = (&rows[first], first + 1);
        let has_rival = rival.filter(heads_values).is_some()
            || rows.get(next).is_some_and(Row::is_text)
                && (width == 1 && follows_gap(next) || filled(next) > filled(first));
        if row.is_text() && !has_rival && !is_title(row, width) {
            return Ok(Self::new(&rows[first..], epoch));
        }
        Err(Error::config(format_args!(
            "row {} may not be the header; set `skip_header_lines` to the number of the header's \
             row, or to 0 if there is none",
            row.index + 1
        )))
    }
}

fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

/// The most cells that are filled in one of the first rows.
fn width(rows: &[Row]) -> usize {
    rows.iter().take(2 * MAX_TITLE_ROWS).map(|row| row.filled().count()).max().unwrap_or(0)
}

fn is_title(row: &Row, width: usize) -> bool {
    2 * row.filled().count() <= width
}

/// The narrowest type that holds all of `cells`.
pub(crate) fn type_of<'a>(cells: impl Iterator<Item = &'a Cell>, epoch: Epoch) -> Type {
    let day_or_instant = |time| if time == Time::midnight() { Type::Date } else { Type::Timestamp };
    let types = cells.filter(|cell| !cell.looks_blank()).filter_map(|cell| match *cell {
        Cell::Boolean(_) => Some(Type::Boolean),
        // A long identifier is refused if it may have lost digits, where a double would hide that.
        Cell::Number(it) if it.fract() == 0.0 && it.abs() < i64::MAX as f64 => Some(Type::Long),
        Cell::Number(_) => Some(Type::Double),
        Cell::Serial(days) if days >= 1.0 => {
            epoch.wall(days).ok().map(|it| day_or_instant(it.time()))
        }
        Cell::Moment(wall) => Some(day_or_instant(wall.time())),
        Cell::Text(_) | Cell::Serial(_) | Cell::Duration(_) => Some(Type::String),
        Cell::Error(_) | Cell::Formula | Cell::Bad(_) => None,
    });
    let wider = |one, other| match (one, other) {
        _ if one == other => one,
        (Type::Long | Type::Double, Type::Long | Type::Double) => Type::Double,
        (Type::Date | Type::Timestamp, Type::Date | Type::Timestamp) => Type::Timestamp,
        _ => Type::String,
    };
    types.reduce(wider).unwrap_or(Type::String)
}
