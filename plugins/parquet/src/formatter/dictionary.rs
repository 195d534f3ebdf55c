//! The dictionary of one column in one row group.
//!
//! Every column starts with one. Its first values are the sample: unless they repeat as those of a
//! small set would, the dictionary is dropped. If it fills later on, it is closed, and the pages
//! after that do without. Keys follow the order of the values, so no hash shows in the file.

use bulk_core::arrow_array::BinaryArray;
use foldhash::HashMap;

use super::{bounds::Bounds, strings};

/// The most bytes of entries, since a reader holds them for as long as it reads the column.
const MAX_BYTES: usize = 1 << 20;

/// The entries from which a lack of repeats says something.
const SAMPLE: usize = 1024;

pub(super) struct Dictionary {
    entries: Entries,
    /// `None` once closed.
    index: Option<Index>,
    /// The values in the pages that use it.
    keyed: usize,
}

/// The key of each entry.
#[derive(Default)]
struct Index {
    numbers: HashMap<i64, u32>,
    /// Strings of up to 15 bytes, with their length in the 16th.
    short: HashMap<(u64, u64), u32>,
    long: HashMap<Box<[u8]>, u32>,
}

struct Entries {
    /// The dictionary's page.
    plain: Vec<u8>,
    len: usize,
    limit: usize,
}

impl Entries {
    /// Adds an entry after `seen` values, and gives its key, unless the dictionary does not pay.
    fn add(&mut self, parts: [&[u8]; 2], seen: usize) -> Option<u32> {
        // Draws from a set of `limit` values repeat about len² / (2 · limit) times on the way to
        // `len` different ones. Half of that leaves room for chance.
        let repeats = seen - self.len;
        let too_varied = self.len >= SAMPLE && repeats * 4 * self.limit < self.len * self.len;
        let bytes = self.plain.len() + parts[0].len() + parts[1].len();
        if too_varied || self.len >= self.limit || bytes > MAX_BYTES {
            return None;
        }
        parts.iter().for_each(|part| self.plain.extend_from_slice(part));
        self.len += 1;
        Some(self.len as u32 - 1)
    }
}

impl Dictionary {
    /// A dictionary of at most `limit` entries.
    pub(super) fn new(limit: usize) -> Self {
        let entries = Entries { plain: Vec::new(), len: 0, limit };
        Self { entries, index: Some(Index::default()), keyed: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len
    }

    /// The entries in plain encoding, if any page uses them.
    pub(super) fn entries(&self) -> Option<&[u8]> {
        (self.keyed > 0).then_some(&self.entries.plain)
    }

    /// Finds the `keys` of a page of numbers, each of `width` bytes, and says whether to use them.
    pub(super) fn key_numbers(
        &mut self,
        numbers: &[i64],
        width: usize,
        keys: &mut Vec<u32>,
        last: bool,
    ) -> bool {
        let Self { entries, index: Some(index), keyed } = self else { return false };
        keys.clear();
        if index.numbers.is_empty() {
            index.numbers.reserve(numbers.len().min(entries.limit).min(SAMPLE));
        }
        let complete = numbers.iter().all(|&number| {
            let key = index.numbers.get(&number).copied().or_else(|| {
                let key =
                    entries.add([&number.to_le_bytes()[..width], &[]], *keyed + keys.len())?;
                index.numbers.insert(number, key);
                Some(key)
            });
            key.map(|key| keys.push(key)).is_some()
        });
        self.settle(complete, keys.len(), last)
    }

    /// Finds the `keys` of a page of strings, and says whether to use them. `bounds` is widened to
    /// hold each new entry.
    pub(super) fn key_strings(
        &mut self,
        arrays: &[BinaryArray],
        bounds: &mut Bounds,
        keys: &mut Vec<u32>,
        last: bool,
    ) -> bool {
        let Self { entries, index: Some(index), keyed } = self else { return false };
        keys.clear();
        let complete = arrays.iter().all(|array| {
            strings::all(array, |cell| {
                let short = (cell.len() < 16).then(|| {
                    let tagged = cell.head() | (cell.len() as u128) << 120;
                    (tagged as u64, (tagged >> 64) as u64)
                });
                let known = match &short {
                    Some(short) => index.short.get(short),
                    None => index.long.get(cell.bytes()),
                };
                let key = known.copied().or_else(|| {
                    let len = (cell.len() as u32).to_le_bytes();
                    let key = entries.add([&len, cell.bytes()], *keyed + keys.len())?;
                    bounds.add_string(cell);
                    match short {
                        Some(short) => index.short.insert(short, key),
                        None => index.long.insert(cell.bytes().into(), key),
                    };
                    Some(key)
                });
                key.map(|key| keys.push(key)).is_some()
            })
        });
        self.settle(complete, keys.len(), last)
    }

    /// Decides on a page that found `count` keys: one for each of its values if `complete`.
    fn settle(&mut self, complete: bool, count: usize, last: bool) -> bool {
        let only_page = last && self.keyed == 0;
        if !complete || (only_page && 2 * self.entries.len > count) {
            self.index = None;
            return false;
        }
        self.keyed += count;
        count > 0
    }
}
