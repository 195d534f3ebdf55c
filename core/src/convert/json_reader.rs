//! JSON values to values.

use super::{
    BadValues, Exact, Notation, Reason, TextReader, TextsBuilder,
    reader::{Kind, decode_base64},
    target::{Fixed, Target, with_target},
};
use crate::{
    Result, Type,
    json::{self, write_canonical},
    padded::{Padded, PaddedBuf},
    page::Values,
};

const HALF_A_PAIR: &str = "has an escape for half of a surrogate pair, which is no character; \
                           repair it, or use `type: json`";

/// Reads one column from JSON values.
///
/// A json column takes any value as it is. In the others, `null` is null, a string is read as its
/// content, a number goes into a numeric column by its value, and all else is read as its text.
pub struct JsonReader {
    pub(super) text: TextReader,
    is_numeric: bool,
    /// Whether a number converts by its value, not its text.
    by_value: bool,
    /// Whether reading a number's text, where that works, gives the same.
    text_agrees: bool,
    takes_booleans: bool,
}

impl JsonReader {
    /// A reader of `ty`. It is a config error if the notation contradicts itself.
    pub fn new(ty: Type, notation: &Notation) -> Result<Self> {
        let is_numeric = matches!(ty, Type::Long | Type::Double | Type::Decimal(_));
        let has_point = super::numerals::Numerals::new(&notation.text)?.point == b'.';
        Ok(Self {
            text: TextReader::new(ty, notation)?,
            is_numeric,
            by_value: is_numeric,
            text_agrees: has_point || !is_numeric,
            takes_booleans: false,
        })
    }

    /// Converts numbers and booleans as a cast would: in a timestamp or date column a number is a
    /// time since 1970, and in a numeric column a boolean is 1 or 0.
    #[must_use]
    pub fn casting(mut self) -> Self {
        self.by_value = true;
        self.text_agrees &=
            !matches!(self.text.kind, Kind::Fixed(Fixed::Timestamp(_) | Fixed::Date(_)));
        self.takes_booleans = self.is_numeric;
        self
    }

    /// Converts a column. Each cell must be one valid value with no space around it.
    pub fn read<'a>(
        &self,
        cells: impl ExactSizeIterator<Item = Option<Padded<'a>>>,
        faults: &mut BadValues,
    ) -> Values {
        let cells = cells.map(|cell| cell.filter(|cell| cell.load::<1>(0) != b"n"));
        match &self.text.kind {
            Kind::Fixed(fixed) => {
                with_target!(fixed, |target| self.read_fixed(target, cells, faults))
            }
            Kind::String => self.read_strings(cells, faults),
            Kind::Json => {
                let texts = self.text.rewrite(cells, faults, |cell, out| {
                    write_canonical(cell, out);
                    Ok(())
                });
                Values::Json(self.text.strings(texts, faults))
            }
            Kind::Binary => {
                let texts = self.text.rewrite(cells, faults, |cell, out| {
                    let mut text = Vec::new();
                    write_text(cell, &mut text).and_then(|()| decode_base64(&text, out))
                });
                Values::Binary(texts.into_binary(faults))
            }
        }
    }

    /// A string column in which `null` too is text.
    #[inline(never)]
    pub(super) fn read_strings<'a>(
        &self,
        cells: impl ExactSizeIterator<Item = Option<Padded<'a>>>,
        faults: &mut BadValues,
    ) -> Values {
        let mut texts = TextsBuilder::new(cells.len());
        for (row, cell) in cells.enumerate() {
            match cell.map(|cell| (cell, plain_content(cell))) {
                None => texts.push_null(),
                Some((_, Some(content))) => texts.push(content),
                Some((cell, None)) => {
                    if let Err(reason) = texts.try_push(|out| write_text(&cell, out)) {
                        faults.push((row, self.text.bad(&cell, reason)));
                    }
                }
            }
        }

        Values::String(self.text.strings(texts.finish(), faults))
    }

    #[inline(never)]
    fn read_fixed<'a>(
        &self,
        target: &impl Target,
        cells: impl ExactSizeIterator<Item = Option<Padded<'a>>>,
        faults: &mut BadValues,
    ) -> Values {
        target.collect(
            cells,
            faults,
            #[inline(always)]
            |cell| {
                let is_bare = self.text_agrees && !matches!(cell.load(0), b"\"" | b"[" | b"{");
                // No quick spelling has a backslash, so a string with an escape is left to `convert`.
                target.quick(if is_bare { cell } else { content(cell)? })
            },
            |cell| {
                let shown = content(cell).unwrap_or(cell);
                self.convert(target, cell).map_err(|reason| self.text.bad(&shown, reason))
            },
        )
    }

    fn convert<T: Target>(&self, target: &T, cell: Padded<'_>) -> Result<Option<T::Value>, Reason> {
        match json::Kind::of(&cell) {
            json::Kind::Number if self.by_value => target.json_number(&cell).map(Some),
            json::Kind::Boolean if self.takes_booleans => {
                target.number(Exact::new(cell[0] == b't', 0)).map(Some)
            }
            _ => {
                let mut text = Vec::with_capacity(cell.len() + crate::padded::PADDING);
                write_text(&cell, &mut text)?;
                let text = PaddedBuf::from(text);
                (!text.is_empty()).then(|| target.text(text.padded())).transpose()
            }
        }
    }
}

/// What stands between the quotes of a string.
#[inline(always)]
fn content(cell: Padded<'_>) -> Option<Padded<'_>> {
    (cell.len() >= 2 && cell[0] == b'"').then(|| cell.slice(1..cell.len() - 1))
}

/// The content of a string that has no escapes.
#[inline(always)]
fn plain_content(cell: Padded<'_>) -> Option<Padded<'_>> {
    let content = content(cell)?;
    let first_special = match content.len() {
        ..48 => json::find_special(content.load::<48>(0), 0),
        _ => json::find_special(&cell[1..], 0),
    };
    (first_special == Some(content.len())).then_some(content)
}

/// Appends the content of a string, or the canonical text of any other value.
fn write_text(cell: &[u8], out: &mut Vec<u8>) -> Result<(), Reason> {
    match cell {
        [b'"', content @ .., b'"'] => {
            json::unescape(content, out).then_some(()).ok_or(HALF_A_PAIR.into())
        }
        _ => {
            write_canonical(cell, out);
            Ok(())
        }
    }
}
