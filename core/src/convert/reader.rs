//! Text to values.

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64};

use super::{
    BadValues, Notation, Reason, Texts, TextsBuilder,
    numerals::Numerals,
    target::{
        Fixed, Target, ToBoolean, ToDate, ToDecimal, ToDouble, ToLong, ToTimestamp, with_target,
    },
};
use crate::{BadValue, Result, Type, json, padded::Padded, page::Values};

pub(super) const NOT_UTF8: &str = "not valid UTF-8; set `charset` to the encoding of the file";

type Explain = dyn Fn(&[u8]) -> String + Send + Sync;

/// Reads one column from text.
///
/// Empty text is null in every type but string. Cells need not be UTF-8: those that are not are
/// bad values.
pub struct TextReader {
    pub(super) kind: Kind,
    charset_reason: Option<Box<Explain>>,
}

#[allow(clippy::large_enum_variant, reason = "there is one for a column, and it is read per cell")]
pub(super) enum Kind {
    Fixed(Fixed),
    String,
    Json,
    Binary,
}

impl TextReader {
    /// A reader of `ty`. It is a config error if the notation contradicts itself.
    pub fn new(ty: Type, notation: &Notation) -> Result<Self> {
        let (numerals, exact) = (Numerals::new(&notation.text)?, true);
        let kind = match ty {
            Type::Boolean => Kind::Fixed(Fixed::Boolean(ToBoolean::new(&notation.text)?)),
            Type::Long => Kind::Fixed(Fixed::Long(ToLong { numerals, exact })),
            Type::Double => Kind::Fixed(Fixed::Double(ToDouble { numerals, exact })),
            Type::Decimal(ty) => Kind::Fixed(Fixed::Decimal(ToDecimal { numerals, ty, exact })),
            Type::Timestamp => Kind::Fixed(Fixed::Timestamp(ToTimestamp::new(notation))),
            Type::Date => Kind::Fixed(Fixed::Date(ToDate::new(notation))),
            Type::String => Kind::String,
            Type::Json => Kind::Json,
            Type::Binary => Kind::Binary,
        };
        Ok(Self { kind, charset_reason: None })
    }

    /// Lets `reason` say what is wrong with a cell that is not UTF-8.
    #[must_use]
    pub fn with_charset_reason(
        mut self,
        reason: impl Fn(&[u8]) -> String + Send + Sync + 'static,
    ) -> Self {
        self.charset_reason = Some(Box::new(reason));
        self
    }

    /// Converts a column, where `None` is null.
    pub fn read<'a>(
        &self,
        cells: impl ExactSizeIterator<Item = Option<Padded<'a>>>,
        faults: &mut BadValues,
    ) -> Values {
        match &self.kind {
            Kind::Fixed(fixed) => {
                with_target!(fixed, |target| self.read_fixed(target, cells, faults))
            }
            Kind::String => Values::String(self.strings(copy(cells), faults)),
            Kind::Json => {
                let cells = cells.map(|cell| cell.filter(|cell| !cell.trim_ascii().is_empty()));
                let texts = self.rewrite(cells, faults, |cell, out| {
                    json::compact(cell, out).map_err(|error| error.to_string().into())
                });
                Values::Json(self.strings(texts, faults))
            }
            Kind::Binary => {
                let cells = cells.map(|cell| cell.filter(|cell| !cell.is_empty()));
                Values::Binary(self.rewrite(cells, faults, decode_base64).into_binary(faults))
            }
        }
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
            |cell| target.quick(cell),
            |cell| match cell.len() {
                0 => Ok(None),
                _ => target.text(cell).map(Some).map_err(|reason| self.bad(&cell, reason)),
            },
        )
    }

    /// A column of what `write` makes of each cell.
    pub(super) fn rewrite<'a>(
        &self,
        cells: impl ExactSizeIterator<Item = Option<Padded<'a>>>,
        faults: &mut BadValues,
        write: impl Fn(&[u8], &mut Vec<u8>) -> Result<(), Reason>,
    ) -> Texts {
        let mut texts = TextsBuilder::new(cells.len());
        for (row, cell) in cells.enumerate() {
            match cell {
                None => texts.push_null(),
                Some(cell) => {
                    if let Err(reason) = texts.try_push(|out| write(&cell, out)) {
                        faults.push((row, self.bad(&cell, reason)));
                    }
                }
            }
        }
        texts.finish()
    }

    pub(super) fn strings(&self, texts: Texts, faults: &mut BadValues) -> arrow_array::StringArray {
        texts.into_strings_with(faults, |cell| self.not_utf8(cell))
    }

    /// The fault for `cell`. A wrong charset explains it better than any other reason.
    #[cold]
    pub(super) fn bad(&self, cell: &[u8], reason: Reason) -> BadValue {
        BadValue::new(cell, if str::from_utf8(cell).is_ok() { reason } else { self.not_utf8(cell) })
    }

    fn not_utf8(&self, cell: &[u8]) -> Reason {
        self.charset_reason.as_ref().map_or(NOT_UTF8.into(), |reason| reason(cell).into())
    }
}

#[inline(never)]
fn copy<'a>(cells: impl ExactSizeIterator<Item = Option<Padded<'a>>>) -> Texts {
    let mut texts = TextsBuilder::new(cells.len());
    for cell in cells {
        match cell {
            Some(cell) => texts.push(cell),
            None => texts.push_null(),
        }
    }
    texts.finish()
}

pub(super) fn decode_base64(text: &[u8], out: &mut Vec<u8>) -> Result<(), Reason> {
    let reason = "not base64, which is how text spells a binary value; use `type: string`";
    BASE64.decode_vec(text, out).map_err(|_| reason.into())
}
