//! Finds the wanted values in a record, checking all of it on the way.
//!
//! Records mostly spell the same members in the same order. So the walker remembers each *lead*,
//! the text from the end of one value to the start of the next (`,"name":`), and which lead
//! followed it last time. A right prediction checks the syntax and finds the column in one compare.

use bulk_core::{
    json::{Json, Pointer, Scanner, SyntaxError},
    padded::Padded,
};
use foldhash::HashMap;

use crate::escapes::InvalidEscapes;

/// The place of the record itself, which is no other place's child.
pub(crate) const RECORD: usize = 0;

/// The most leads that are remembered, and the longest.
const MAX_LEADS: usize = 4096;
const MAX_LEAD_LEN: usize = 256;

/// Where a value is in the text. It is empty if the record has no such value.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

/// The places in a record that columns want, as a tree. A place is an index into it.
pub(crate) struct Places(Vec<Children>);

#[derive(Default)]
struct Children {
    by_name: HashMap<String, usize>,
    by_index: HashMap<usize, usize>,
    /// The place of the first member that has none of its own, if such members are looked for.
    extra: Option<usize>,
}

impl Places {
    pub(crate) fn new() -> Self {
        Self(vec![Children::default()])
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds the place of the first member of the record that no column wants.
    pub(crate) fn add_extra(&mut self) -> usize {
        let place = self.0.len();
        self.0.push(Children::default());
        *self.0[RECORD].extra.insert(place)
    }

    /// Whether a column wants the record's member called `name`, or a part of it.
    pub(crate) fn wants(&self, name: &str) -> bool {
        self.0[RECORD].by_name.contains_key(name)
    }

    /// The place that `pointer` names, which is added if it is new.
    pub(crate) fn add(&mut self, pointer: &Pointer) -> usize {
        pointer.tokens().iter().fold(RECORD, |parent, token| {
            let next = self.0.len();
            let children = &mut self.0[parent];
            let place = *children.by_name.entry(token.clone()).or_insert(next);
            children.by_index.extend(Pointer::index(token).map(|index| (index, place)));
            self.0.resize_with(next.max(place + 1), Children::default);
            place
        })
    }
}

/// What follows a lead.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    /// A value that some column wants whole.
    Leaf(u32),
    /// A value that columns want parts of.
    Branch(u32),
    Unwanted,
    /// Nothing: the lead closes the object.
    End,
}

struct Lead {
    /// The first 32 bytes, and which of their bits count.
    head: [u64; 4],
    mask: [u64; 4],
    tail: Box<[u8]>,
    len: usize,
    next: Next,
    /// The lead that came after this one last time.
    successor: usize,
}

impl Lead {
    /// The lead that matches nothing, and whose successor is never set.
    const UNKNOWN: usize = 0;

    fn new(text: &[u8], next: Next) -> Self {
        let (head, tail) = text.split_at(text.len().min(32));
        let padded = |fill: fn(u8) -> u8| {
            words(&std::array::from_fn(|at| head.get(at).map_or(0, |&byte| fill(byte))))
        };
        let (head, mask) = (padded(|byte| byte), padded(|_| u8::MAX));
        Self { head, mask, tail: tail.into(), len: text.len(), next, successor: Self::UNKNOWN }
    }

    fn unknown() -> Self {
        Self { head: [1; 4], ..Self::new(b"", Next::End) }
    }

    #[inline(always)]
    fn is_at(&self, text: Padded<'_>, at: usize) -> bool {
        let found = words(text.load(at));
        let differs = |word: usize| found[word] & self.mask[word] ^ self.head[word];
        differs(0) | differs(1) | differs(2) | differs(3) == 0
            && at + self.len <= text.len()
            && (self.len <= 32 || text[at + 32..at + self.len] == *self.tail)
    }
}

#[inline(always)]
fn words(bytes: &[u8; 32]) -> [u64; 4] {
    let eights = bytes.as_chunks().0;
    let word = u64::from_le_bytes;
    [word(eights[0]), word(eights[1]), word(eights[2]), word(eights[3])]
}

/// One thread's reader of records.
pub(crate) struct Walker<'a> {
    places: &'a Places,
    escapes: InvalidEscapes,
    /// [`Lead::UNKNOWN`], then one for each place whose successor opens that object, then the rest.
    leads: Vec<Lead>,
    /// For each place, its leads by their text.
    known: Vec<HashMap<Box<[u8]>, usize>>,
}

impl<'a> Walker<'a> {
    pub(crate) fn new(places: &'a Places, escapes: InvalidEscapes) -> Self {
        let leads = (0..=places.len()).map(|_| Lead::unknown()).collect();
        Self { places, escapes, leads, known: vec![HashMap::default(); places.len()] }
    }

    #[inline(always)]
    pub(crate) fn scanner<'t>(&self, text: Padded<'t>) -> Scanner<'t> {
        Scanner::new(text.bytes()).allow_any_escape(self.escapes.are_allowed())
    }

    /// Steps over the value at `at`, which is at `place`, and notes in `spans` where it and the
    /// places inside it are. It recurses only as deep as the job's own pointers go.
    pub(crate) fn walk(
        &mut self,
        text: Padded<'_>,
        at: usize,
        place: usize,
        spans: &mut [Span],
    ) -> Result<usize, SyntaxError> {
        let (scanner, children) = (self.scanner(text), &self.places.0[place]);
        let end = match scanner.byte(at) {
            b'{' if !children.by_name.is_empty() => self.object(text, at, place, spans)?,
            b'[' if !children.by_index.is_empty() => self.array(text, at, place, spans)?,
            _ => scanner.value(at)?,
        };
        spans[place] = Span { start: at as u32, end: end as u32 };
        Ok(end)
    }

    #[inline(always)]
    fn object(
        &mut self,
        text: Padded<'_>,
        mut at: usize,
        place: usize,
        spans: &mut [Span],
    ) -> Result<usize, SyntaxError> {
        let scanner = self.scanner(text);
        let mut previous = place + 1;
        loop {
            let predicted = self.leads[previous].successor;
            let lead = &self.leads[predicted];
            let next;
            (previous, at, next) = match lead.is_at(text, at) {
                true => (predicted, at + lead.len, lead.next),
                false => self.learn(text, at, place, previous)?,
            };
            if next == Next::End {
                return Ok(at);
            }
            let start = if scanner.byte(at) > b' ' { at } else { scanner.space(at) };
            // Of members with one name, the first counts.
            at = match next {
                Next::Branch(child) if spans[child as usize].end == 0 => {
                    self.walk(text, start, child as usize, spans)?
                }
                _ => scanner.value(start)?,
            };
            if let Next::Leaf(child) = next
                && let span @ Span { end: 0, .. } = &mut spans[child as usize]
            {
                *span = Span { start: start as u32, end: at as u32 };
            }
        }
    }

    /// Reads the lead at `at`, which was not predicted. Returns it, its end and what follows.
    #[inline(never)]
    fn learn(
        &mut self,
        text: Padded<'_>,
        at: usize,
        place: usize,
        previous: usize,
    ) -> Result<(usize, usize, Next), SyntaxError> {
        let scanner = self.scanner(text);
        let (name, more) = match previous == place + 1 {
            true => scanner.first_item(at, b'}'),
            false => scanner.next_item(at, b'}')?,
        };
        let (name_end, end) = if more { scanner.name(name)? } else { (name, name) };
        let spelled = &text[at..end];
        let lead = match self.known[place].get(spelled) {
            Some(&lead) => lead,
            None => {
                let next = if more { self.member(place, &text[name..name_end]) } else { Next::End };
                if self.leads.len() > MAX_LEADS + 2 * self.places.len()
                    || spelled.len() > MAX_LEAD_LEN
                {
                    return Ok((Lead::UNKNOWN, end, next));
                }
                self.known[place].insert(spelled.into(), self.leads.len());
                self.leads.push(Lead::new(spelled, next));
                self.leads.len() - 1
            }
        };
        if previous != Lead::UNKNOWN {
            self.leads[previous].successor = lead;
        }
        Ok((lead, end, self.leads[lead].next))
    }

    /// What the member of `place` is whose name is the JSON string `name`.
    fn member(&self, place: usize, name: &[u8]) -> Next {
        let repaired = self.escapes.are_allowed().then(|| self.escapes.repair(name));
        let name = str::from_utf8(repaired.as_deref().unwrap_or(name)).ok();
        let child =
            name.and_then(|name| self.places.0[place].by_name.get(&*Json::new(name).string()?));
        match child {
            Some(&child) if self.places.0[child].by_name.is_empty() => Next::Leaf(child as u32),
            Some(&child) => Next::Branch(child as u32),
            None => self.places.0[place].extra.map_or(Next::Unwanted, |it| Next::Leaf(it as u32)),
        }
    }

    #[inline(never)]
    fn array(
        &mut self,
        text: Padded<'_>,
        at: usize,
        place: usize,
        spans: &mut [Span],
    ) -> Result<usize, SyntaxError> {
        let scanner = self.scanner(text);
        let (mut at, mut more) = scanner.first_item(at, b']');
        let mut index = 0;
        while more {
            let end = match self.places.0[place].by_index.get(&index) {
                Some(&child) => self.walk(text, at, child, spans)?,
                None => scanner.value(at)?,
            };
            (at, more) = scanner.next_item(end, b']')?;
            index += 1;
        }
        Ok(at)
    }
}
