//! The fast reader, which finds the fields in 64 bytes at once.
//!
//! Each kind of byte becomes a mask with a bit for each place, and the rules become arithmetic on
//! masks. At a record that they do not cover, the scanner stops and leaves it to the lexer.

use bulk_core::padded::Padded;

use super::{
    dialect::{Dialect, Mark},
    fences::{INTRICATE, Offsets},
};
use crate::{
    Newline,
    simd::{Block, Kernel, Level, Vectors},
};

/// A dialect whose delimiter, quote and escape are one byte each.
#[derive(Clone, Copy)]
pub(super) struct Scanner {
    level: Level,
    delimiter: u8,
    quote: Option<u8>,
    escape: Option<u8>,
    /// The first byte of the comment marker.
    comment: Option<u8>,
    trim: bool,
    stray_quotes: bool,
    line_end: Option<Newline>,
}

impl Scanner {
    pub(super) fn new(dialect: &Dialect, level: Level) -> Option<Self> {
        let &[delimiter] = dialect.delimiter.as_bytes() else { return None };
        let byte = |mark: &Option<Mark>| match mark {
            Some(mark) => mark.byte().filter(|&byte| byte != delimiter).map(Some),
            None => Some(None),
        };
        Some(Self {
            level,
            delimiter,
            quote: byte(&dialect.quote)?,
            escape: byte(&dialect.escape)?,
            comment: dialect.comment.as_ref().and_then(|marker| marker.bytes().next()),
            trim: dialect.trim,
            stray_quotes: dialect.stray_quotes,
            line_end: dialect.line_end,
        })
    }

    /// Adds the fences of the lines from `start` on, where the last of one line is the first of the
    /// next, and adds to `lines` the index of each last one. CRLF is two line ends.
    ///
    /// It returns true if it stopped in a record that it cannot read.
    pub(super) fn scan(
        &self,
        dialect: &Dialect,
        text: Padded<'_>,
        start: usize,
        fences: &mut Offsets,
        lines: &mut Offsets,
    ) -> bool {
        fences.push(start as u32);
        self.level.run(Scan { scanner: *self, dialect, text, start, fences, lines })
    }
}

struct Scan<'a> {
    scanner: Scanner,
    dialect: &'a Dialect,
    text: Padded<'a>,
    start: usize,
    fences: &'a mut Offsets,
    lines: &'a mut Offsets,
}

impl Kernel for Scan<'_> {
    type Output = bool;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> bool {
        let Self { scanner, dialect, text, start, fences, lines } = self;
        let mut state = State { field_start: 1, line_start: 1, ..State::default() };
        for base in (start..text.len()).step_by(64) {
            let mut found = state.advance(&scanner, dialect, vectors, text, base);
            let is_final = found.unread != 0 || text.len() - base < 64;
            if is_final {
                let len = (text.len() - base).min(found.unread.trailing_zeros() as usize);
                found.keep_first(len);
            }
            found.record(vectors, base, fences, lines);
            if is_final {
                return base + (found.unread.trailing_zeros() as usize) < text.len();
            }
        }
        false
    }
}

/// What one block holds.
struct Found {
    /// The delimiters and line ends outside quotes.
    separators: u64,
    line_ends: u64,
    /// The separators after a field that has an escape or a doubled quote.
    intricate: u64,
    /// What only the lexer can read. All after the first of them is wrong.
    unread: u64,
}

impl Found {
    #[inline(always)]
    fn keep_first(&mut self, len: usize) {
        let kept = (1 << len) - 1;
        self.separators &= kept;
        self.line_ends &= kept;
        self.intricate &= kept;
    }

    #[inline(always)]
    fn record(
        &self,
        vectors: impl Vectors,
        base: usize,
        fences: &mut Offsets,
        lines: &mut Offsets,
    ) {
        let first = fences.len() as u32;
        // The rank of the lowest of `bits` among the separators.
        let rank = |bits: u64| (self.separators & !bits & bits.wrapping_sub(1)).count_ones();
        let slots = fences.spare();
        vectors.list(self.separators, base as u32 + 1, slots);
        for bits in each_lowest(self.intricate) {
            slots[rank(bits) as usize] |= INTRICATE;
        }
        fences.keep(self.separators.count_ones());

        // Two at a time, whether there or not, spares a branch that nothing could predict.
        let mut bits = self.line_ends;
        for pair in lines.spare().as_chunks_mut::<2>().0 {
            for slot in pair {
                *slot = first + rank(bits);
                bits &= bits.wrapping_sub(1);
            }
            if bits == 0 {
                break;
            }
        }
        lines.keep(self.line_ends.count_ones());
    }
}

/// What carries over from one block to the next. But for `inside`, each is bit 0 of a mask.
#[derive(Default)]
struct State {
    /// All ones inside quotes.
    inside: u64,
    field_start: u64,
    line_start: u64,
    after_return: u64,
    after_close: u64,
    /// After a closing quote and the spaces that follow it.
    after_padding: u64,
    escaped: u64,
    intricate: u64,
}

impl State {
    #[inline(always)]
    fn advance(
        &mut self,
        scanner: &Scanner,
        dialect: &Dialect,
        vectors: impl Vectors,
        text: Padded<'_>,
        base: usize,
    ) -> Found {
        let block: &Block = text.load(base);
        let breaks = self.breaks(scanner.line_end, vectors, block, &text[base..]);
        let candidates = vectors.equal(block, scanner.delimiter) | breaks;
        let spaces = if scanner.trim { vectors.equal(block, b' ') & !candidates } else { 0 };
        let mut starts = shift(candidates, &mut self.field_start);
        if scanner.trim {
            starts = skip(spaces, starts, &mut self.field_start);
        }

        let (mut quotes, mut escapes) = (0, 0);
        if let Some(quote) = scanner.quote {
            quotes = vectors.equal(block, quote);
        }
        if let Some(escape) = scanner.escape {
            escapes = vectors.equal(block, escape);
            // Outside quotes an escape means nothing, but then neither does the quote after it.
            quotes &= !self.escaped(escapes);
        }
        let (inside, inner, mut ends) = if scanner.stray_quotes {
            let separator_follows =
                quotes >> 63 == 1 && base + 64 < text.len() && dialect.separates(&text, base + 64);
            self.pair_loosely(quotes, starts, candidates >> 1 | u64::from(separator_follows) << 63)
        } else {
            self.pair(vectors, quotes, starts)
        };
        if scanner.trim {
            ends |= std::mem::take(&mut self.after_padding);
            ends = skip(spaces, ends, &mut self.after_padding);
        }

        let (separators, line_ends) = (candidates & !inside, breaks & !inside);
        let mut unread = ends & !separators;
        if let Some(marker) = scanner.comment {
            unread |= shift(line_ends, &mut self.line_start) & vectors.equal(block, marker);
        }
        let intricate = inner | escapes & inside | std::mem::take(&mut self.intricate);
        let intricate = skip(!separators, intricate, &mut self.intricate);
        Found { separators, line_ends, intricate, unread }
    }

    /// The bytes that end a line, inside quotes or not. `rest` is the text from `block` on.
    #[inline(always)]
    fn breaks(
        &mut self,
        only: Option<Newline>,
        vectors: impl Vectors,
        block: &Block,
        rest: &[u8],
    ) -> u64 {
        let (returns, feeds) = (vectors.equal(block, b'\r'), vectors.equal(block, b'\n'));
        let Some(only) = only else { return returns | feeds };
        let feeds = if rest.len() < 64 { feeds & ((1 << rest.len()) - 1) } else { feeds };
        let before_feed = feeds >> 1 | u64::from(rest.get(64) == Some(&b'\n')) << 63;
        let pairs = returns & before_feed | feeds & shift(returns, &mut self.after_return);
        match only {
            Newline::Crlf => pairs,
            Newline::Lf => feeds & !pairs,
            Newline::Cr => returns & !pairs,
        }
    }

    /// The bytes that follow an escape which is not itself escaped.
    #[inline(always)]
    fn escaped(&mut self, escapes: u64) -> u64 {
        let (mut left, mut active) = (escapes & !self.escaped, 0);
        while left != 0 {
            let escape = lowest(left);
            active |= escape;
            left &= !(escape | escape << 1);
        }
        shift(active, &mut self.escaped)
    }

    /// Pairs up the quotes, and gives the bytes inside them, the second of each doubled quote, and
    /// the byte after each closing one. A doubled quote counts as closing and opening again.
    #[inline(always)]
    fn pair(&mut self, vectors: impl Vectors, mut quotes: u64, starts: u64) -> (u64, u64, u64) {
        loop {
            let inside = vectors.parity(quotes) ^ self.inside;
            let mut carry = self.after_close;
            let (opening, after_close) = (quotes & inside, shift(quotes & !inside, &mut carry));
            let stray = opening & !starts & !after_close;
            if stray == 0 {
                (self.inside, self.after_close) = ((inside as i64 >> 63) as u64, carry);
                return (inside, opening & after_close, after_close & !opening);
            }
            // The first is data, as in `5" disk`, and has upset the pairing of the rest.
            quotes ^= lowest(stray);
        }
    }

    /// Like `pair`, where only a quote at one of the `lasts` of a field closes.
    #[inline(always)]
    fn pair_loosely(&mut self, quotes: u64, starts: u64, lasts: u64) -> (u64, u64, u64) {
        let (mut inside, mut left) = (self.inside, quotes);
        loop {
            let turn = lowest(left & if self.inside == 0 { starts } else { lasts });
            if turn == 0 {
                return (inside, quotes & inside, 0);
            }
            let after = turn.wrapping_neg() << 1;
            // Neither the opening nor the closing quote counts as inside.
            inside ^= if self.inside == 0 { after } else { after | turn };
            (self.inside, left) = (!self.inside, left & after);
        }
    }
}

/// Moves each bit to the next place, with `carry` coming in at the first and taking the last.
#[inline(always)]
fn shift(bits: u64, carry: &mut u64) -> u64 {
    bits << 1 | std::mem::replace(carry, bits >> 63)
}

/// Moves each bit that is in a run of `runs` to the place after that run, or into `carry`.
#[inline(always)]
fn skip(runs: u64, bits: u64, carry: &mut u64) -> u64 {
    let (sum, overflow) = runs.overflowing_add(bits & runs);
    *carry |= u64::from(overflow);
    (sum | bits) & !runs
}

#[inline(always)]
fn lowest(bits: u64) -> u64 {
    bits & bits.wrapping_neg()
}

/// `bits`, and again without its lowest bit, until none is left.
#[inline(always)]
fn each_lowest(bits: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)))
        .take_while(|&bits| bits != 0)
}
