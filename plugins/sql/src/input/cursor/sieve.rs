//! Holds back the rows that an earlier run loaded, and notes what the next run has to know.

use std::{collections::HashMap, sync::Mutex};

use bulk_core::{
    Type,
    convert::{Notation, TextWriter},
    lock,
    page::Values,
};

use super::{
    Cursor, Position, Window,
    key::{Key, KeyColumn},
};
use crate::{
    dialect::{Field, Form},
    names::digest,
};

/// The most rows that a window knows by their hashes. Of more it knows only the count.
pub(super) const MOST_HASHES: u64 = 100_000;

/// What is known of a row that a query gives, as its last column says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    New = 0,
    /// It is in the last run's window, and loaded if its hash is there.
    Doubtful = 1,
    Loaded = 2,
}

impl Fate {
    /// What is added to a fate if the row is in this run's window.
    pub const REMEMBERED: u8 = 4;
}

/// What every batch of an incremental read passes through, on any core.
pub(in crate::input) struct Sieve {
    key: Vec<KeyColumn>,
    /// How many columns the result has, without the mark.
    columns: usize,
    /// The positions of the columns that the last run's hashes, and this run's, are of.
    hashed: [Vec<usize>; 2],
    next: Option<Window>,
    /// Whether the next `last_record` is the greatest key among the rows.
    ranks: bool,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    /// How many loaded rows with each hash have yet to be met.
    loaded: HashMap<u64, u32>,
    remembered: Vec<u64>,
    last_record: Option<Key>,
    /// How `last_record` ranks, once it is that of a row.
    rank: Option<Vec<i128>>,
}

impl Sieve {
    /// A sieve for rows that end in a mark, if any need one.
    pub(super) fn marked(
        cursor: &Cursor,
        result: &[Field],
        last_record: Option<Key>,
        next: Option<Window>,
    ) -> Self {
        let positions = |window: Option<&Window>| {
            let names = window.into_iter().flat_map(|window| &window.hashed);
            names.filter_map(|name| result.iter().position(|field| field.name == *name)).collect()
        };
        let mut loaded = HashMap::new();
        let hashes = cursor.window.as_ref().and_then(|window| window.hashes.as_deref());
        for digits in hashes.unwrap_or_default().as_bytes().chunks(16) {
            if let Ok(hash) = u64::from_str_radix(&String::from_utf8_lossy(digits), 16) {
                *loaded.entry(hash).or_default() += 1;
            }
        }
        Self {
            key: cursor.columns.clone(),
            columns: result.len(),
            hashed: [positions(cursor.window.as_ref()), positions(next.as_ref())],
            next,
            ranks: false,
            tally: Mutex::new(Tally { loaded, last_record, ..Tally::default() }),
        }
    }

    /// A sieve that finds the greatest key among rows in any order, unless only the server knows
    /// how their keys compare.
    pub(super) fn ranking(cursor: &Cursor, fetched: &[(Field, Form)]) -> Option<Self> {
        let ranks = cursor.columns.iter().all(|column| {
            let (field, form) = &fetched[column.position];
            let is_ordinal = !matches!(form.carrier(field), Type::String | Type::Double);
            is_ordinal && *form == column.form()
        });
        let plain = || Self::marked(cursor, &[], cursor.last_record.clone(), None);
        ranks.then(|| Self { columns: fetched.len(), ranks, ..plain() })
    }

    /// Takes the mark off a batch. Returns the rows that are new, unless all are.
    pub fn sift(&self, fetched: &mut Vec<Values>) -> Option<Vec<u32>> {
        if self.ranks {
            self.rank(fetched);
        }
        let Values::String(marks) = fetched.split_off(self.columns).pop()? else { return None };
        let marks = marks.iter().map(|mark| mark.and_then(|it| it.parse().ok()).unwrap_or(0));
        let marks: Vec<u8> = marks.collect();
        let rows = |is: &dyn Fn(u8) -> bool| -> Vec<u32> {
            (0..).zip(&marks).filter(|&(_, &mark)| is(mark)).map(|(row, _)| row).collect()
        };
        let fated = |fate: Fate| rows(&|mark| mark % Fate::REMEMBERED == fate as u8);
        let (mut new, doubtful) = (fated(Fate::New), fated(Fate::Doubtful));
        let doubts = hashes(fetched, &self.hashed[0], &doubtful);
        let remembered = hashes(fetched, &self.hashed[1], &rows(&|mark| mark >= Fate::REMEMBERED));

        let mut tally = lock(&self.tally);
        tally.remembered.extend(remembered);
        for (row, hash) in doubtful.into_iter().zip(doubts) {
            match tally.loaded.get_mut(&hash) {
                Some(unmet @ 1..) => *unmet -= 1,
                _ => new.push(row),
            }
        }
        new.sort_unstable();
        (new.len() < marks.len()).then_some(new)
    }

    fn rank(&self, fetched: &[Values]) {
        let key = || self.key.iter().map(|column| (column, &fetched[column.position]));
        let rank = |row| key().map(move |(_, values)| ordinal(values, row));
        let known = (0..fetched[0].array().len()).filter(|&row| rank(row).all(|it| it.is_some()));
        let Some(row) = known.max_by(|&a, &b| rank(a).cmp(rank(b))) else { return };
        let (rank, mut tally) = (rank(row).collect(), lock(&self.tally));
        if rank > tally.rank {
            tally.rank = rank;
            tally.last_record = key().map(|(column, values)| column.print(values, row)).collect();
        }
    }

    /// Where the next run starts, once every batch has been through.
    pub fn position(&self) -> Position {
        let (mut tally, mut window) = (lock(&self.tally), self.next.clone());
        if let Some(Window { hashes: Some(hashes), rows, .. }) = &mut window {
            tally.remembered.sort_unstable();
            hashes.extend(tally.remembered.iter().map(|hash| format!("{hash:016x}")));
            *rows = tally.remembered.len() as u64;
        }
        let json = |key: &Key| self.key.iter().zip(key).map(|(it, value)| it.json(value)).collect();
        Position { last_record: tally.last_record.as_ref().map(json), window }
    }
}

/// A number that orders the value in `row` among those of its column.
fn ordinal(values: &Values, row: usize) -> Option<i128> {
    match values {
        _ if values.array().is_null(row) => None,
        Values::Long(longs) => Some(longs.value(row).into()),
        Values::Decimal(decimals) => Some(decimals.units().value(row)),
        Values::Date(days) => Some(days.value(row).into()),
        Values::Timestamp(instants) => Some(instants.value(row).nanos()),
        _ => None,
    }
}

/// The hash of the text of `columns`, for each of `rows`.
pub(super) fn hashes(fetched: &[Values], columns: &[usize], rows: &[u32]) -> Vec<u64> {
    if rows.is_empty() {
        return Vec::new();
    }
    let texts = columns.iter().map(|&column| {
        let values = fetched[column].take(rows);
        TextWriter::new(values.ty(), &Notation::default()).write(&values)
    });
    let texts: Vec<_> = texts.collect();
    let cells = |row| texts.iter().map(move |texts| texts.get(row).map(|text| text.bytes()));
    (0..rows.len()).map(|row| digest(cells(row))).collect()
}
