//! The dictionary of one column in one row group.
//!
//! Every column starts with one. Its first values are the sample: unless they repeat as those of a
//! small set would, the dictionary is dropped. If it fills later on, it is closed, and the pages
//! after that do without. Keys follow the order of the values, so no hash shows in the file.

use std::{hash::Hash, hint::black_box};

use bulk_core::arrow_array::{Array, BinaryArray};
use foldhash::HashMap;

use super::{bounds::Bounds, strings};

/// The most bytes of entries, since a reader holds them for as long as it reads the column.
const MAX_BYTES: usize = 1 << 20;

/// A lack of repeats says something once this many were to be expected.
const TELLING_REPEATS: usize = 32;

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

impl Index {
    /// Reads every entry, if a page of `values` will want most of them. They have left the cache
    /// since the last page, and fetching them in a row takes a third of the time of missing each.
    fn warm(&self, values: usize) {
        if values >= self.numbers.len() + self.short.len() + self.long.len() {
            let inline = self.numbers.values().chain(self.short.values()).copied();
            let boxed = self.long.keys().map(|bytes| u32::from(bytes[0]));
            black_box(inline.chain(boxed).fold(0, |all, one| all ^ one));
        }
    }
}

/// The key that `index` has for `value`, or else the one that `add` gives it.
#[inline(always)]
fn key_of<T: Hash + Eq>(
    index: &mut HashMap<T, u32>,
    value: T,
    add: impl FnOnce() -> Option<u32>,
) -> Option<u32> {
    index.get(&value).copied().or_else(|| add().inspect(|&key| _ = index.insert(value, key)))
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
        let (repeats, expected) = (seen - self.len, self.len * self.len / (2 * self.limit.max(1)));
        let too_varied = expected >= TELLING_REPEATS && 2 * repeats < expected;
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
            index.numbers.reserve(numbers.len().min(entries.limit).min(512));
        }
        index.warm(numbers.len());
        let complete = numbers.iter().all(|&number| {
            let add = || entries.add([&number.to_le_bytes()[..width], &[]], *keyed + keys.len());
            key_of(&mut index.numbers, number, add).map(|key| keys.push(key)).is_some()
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
        index.warm(arrays.iter().map(Array::len).sum());
        let complete = arrays.iter().all(|array| {
            strings::all(array, |cell| {
                let mut add = || {
                    let len = (cell.len() as u32).to_le_bytes();
                    let key = entries.add([&len, cell.bytes()], *keyed + keys.len());
                    key.inspect(|_| bounds.add_string(cell))
                };
                let key = if cell.len() < 16 {
                    let tagged = cell.head() | (cell.len() as u128) << 120;
                    key_of(&mut index.short, (tagged as u64, (tagged >> 64) as u64), add)
                } else {
                    let known = index.long.get(cell.bytes()).copied();
                    known.or_else(|| key_of(&mut index.long, cell.bytes().into(), &mut add))
                };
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
