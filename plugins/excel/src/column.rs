//! Converts a column of cells.
//!
//! Text cells are read as a text file's would be, and numbers and booleans are spelled for the same
//! reader. Only dates go round it, since a column's format may not hold all of one.

use std::borrow::Cow;

use bulk_core::{
    BadValue, Result, Type,
    convert::{BadValues, TextReader, Texts},
    page::{Timestamp, Values},
    time::Zone,
};
use calamine::CellErrorType;
use jiff::civil::{self, DateTime, Time};

use crate::{
    cell::{Cell, Epoch, as_shown, shortest},
    header::EXACT_INTEGERS,
    options::{CellOptions, ExcelColumn, ExcelParser, Fallback},
};

pub(crate) struct Converter {
    ty: Type,
    reader: TextReader,
    options: CellOptions,
    null_string: Option<String>,
    zone: Zone,
    epoch: Epoch,
    /// Whether the column has a format of its own, which a number such as 20240102 may be in.
    has_format: bool,
    decimal_comma: bool,
}

impl Converter {
    pub(crate) fn new(column: &ExcelColumn, options: &ExcelParser, epoch: Epoch) -> Result<Self> {
        let notation = column.spec.options.notation(&options.time, &options.text);
        let (point, group) = (notation.text.decimal_separator, notation.text.thousands_separator);
        Ok(Self {
            ty: column.spec.ty(),
            reader: column.spec.reader(&options.time, &options.text)?,
            options: column.reading.cells.clone(),
            null_string: options
                .null_string
                .clone()
                .filter(|_| column.spec.heeds_null_string(&options.text)),
            zone: notation.zone,
            epoch,
            has_format: notation.format.is_some(),
            decimal_comma: point == Some(',') || group == Some('.'),
        })
    }

    pub(crate) fn read(&self, cells: &[Option<Cell<&str>>], faults: &mut BadValues) -> Values {
        let mut found = Vec::new();
        let mut values = self.convert(cells, &mut found);
        if let Some(Fallback::Constant(text)) = &self.options.on_convert_error
            && !found.is_empty()
        {
            let mut cells = cells.to_vec();
            for (row, _) in found.drain(..) {
                if !matches!(cells[row], Some(Cell::Error(_) | Cell::Formula | Cell::Bad(_))) {
                    cells[row] = text.as_deref().map(Cell::Text);
                }
            }
            values = self.convert(&cells, &mut found);
        }
        faults.append(&mut found);
        values
    }

    fn convert(&self, cells: &[Option<Cell<&str>>], faults: &mut BadValues) -> Values {
        let spelled = cells.iter().enumerate().map(|(row, cell)| {
            let text = self.spell(cell.as_ref()?).map_err(|bad| faults.push((row, bad))).ok()??;
            Some(match text {
                Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
                Cow::Owned(text) => Cow::Owned(text.into_bytes()),
            })
        });
        let (texts, mut unread): (Texts, _) = (spelled.collect(), Vec::new());
        let values = self.reader.read(texts.iter(), &mut unread);
        let values = match values {
            Values::Timestamp(read) => Values::Timestamp(self.with_dates(
                read.iter(),
                cells,
                |wall| self.instant(wall),
                faults,
            )),
            Values::Date(read) => Values::Date(self.with_dates(read.iter(), cells, day, faults)),
            values => values,
        };
        faults.extend(unread.into_iter().filter(|(row, _)| values.array().is_null(*row)));
        values
    }

    /// The text to read for `cell`. It is `None` for a null, and for a date in a column of them.
    fn spell<'a>(&'a self, cell: &Cell<&'a str>) -> Result<Option<Cow<'a, str>>, BadValue> {
        let is_time = matches!(self.ty, Type::Timestamp | Type::Date);
        let is_number = matches!(self.ty, Type::Long | Type::Double | Type::Decimal(_));
        let text = match cell {
            Cell::Text(text) if self.null_string.as_deref() == Some(*text) => return Ok(None),
            Cell::Text(text) if self.ty == Type::String => return Ok(Some((*text).into())),
            Cell::Text(text) => return Ok(Some(text.trim().into())),
            Cell::Bad(bad) => return Err((**bad).clone()),
            Cell::Error(error) => return self.stand_in(&self.options.on_cell_error, Some(error)),
            Cell::Formula => return self.stand_in(&self.options.on_evaluate_error, None),
            Cell::Number(number) if is_time => {
                return Ok(self.has_format.then(|| shortest(*number).into()));
            }
            Cell::Serial(_) | Cell::Moment(_) | Cell::Duration(_) if is_time => return Ok(None),
            Cell::Boolean(value) if is_number => Ok(u8::from(*value).to_string()),
            Cell::Number(number) => self.number(*number),
            Cell::Serial(days) | Cell::Duration(days) if is_number => self.number(*days),
            Cell::Boolean(_) => cell.text(self.epoch),
            Cell::Serial(_) | Cell::Moment(_) | Cell::Duration(_) => cell
                .text(self.epoch)
                .map(|text| if self.ty == Type::Json { format!("\"{text}\"") } else { text }),
        };
        text.map(|text| Some(text.into())).map_err(|reason| self.bad(cell, reason))
    }

    fn number(&self, number: f64) -> Result<String, &'static str> {
        let text = match (self.ty, self.options.numeric_format) {
            (Type::String, Some(format)) => return Ok(format.apply(number)),
            (Type::Double, _) => shortest(number),
            _ if number.abs() >= EXACT_INTEGERS && as_shown(number) != number => {
                return Err("a number cell holds 15 digits, so the last of these may be wrong; \
                            store it as text, or read the column as a double");
            }
            (Type::Long | Type::Decimal(_), _) if number.fract() != 0.0 => {
                shortest(as_shown(number))
            }
            (Type::Long | Type::Decimal(_), _) => shortest(number),
            _ => return Ok(shortest(number)),
        };
        Ok(if self.decimal_comma { text.replace('.', ",") } else { text })
    }

    /// What the job puts in the place of an error, or else of a formula with no result.
    fn stand_in<'a>(
        &self,
        fallback: &'a Option<Fallback>,
        error: Option<&CellErrorType>,
    ) -> Result<Option<Cow<'a, str>>, BadValue> {
        match (fallback, error) {
            (Some(Fallback::Constant(text)), _) => Ok(text.as_deref().map(Cow::from)),
            (Some(Fallback::Code), Some(error)) if self.ty == Type::String => {
                Ok(Some(error.to_string().into()))
            }
            (Some(Fallback::Code), Some(error)) => Ok(Some(code(error).to_string().into())),
            (_, Some(error)) => Err(BadValue::new(
                error.to_string(),
                "the cell holds an error; correct it, or set `on_cell_error: constant` for null",
            )),
            (_, None) => Err(BadValue::new(
                "",
                "the formula has no saved result; open the workbook in a spreadsheet and save it, \
                 or set `on_evaluate_error: constant` for null",
            )),
        }
    }

    /// What was `read` from text, and elsewhere the value of each cell that counts days.
    fn with_dates<T, C: FromIterator<Option<T>>>(
        &self,
        read: impl Iterator<Item = Option<T>>,
        cells: &[Option<Cell<&str>>],
        convert: impl Fn(DateTime) -> Result<T, &'static str>,
        faults: &mut BadValues,
    ) -> C {
        let values = read.zip(cells).enumerate().map(|(row, (read, cell))| {
            let cell = cell.as_ref()?;
            let wall = match *cell {
                _ if read.is_some() => return read,
                Cell::Number(days) | Cell::Serial(days) | Cell::Duration(days) => {
                    match self.ty == Type::Date && (0.0..1.0).contains(&days) {
                        true => Err("a time with no date; read the column as a string"),
                        false => self.epoch.wall(days),
                    }
                }
                Cell::Moment(wall) => Ok(wall),
                _ => return None,
            };
            let value = wall.and_then(&convert);
            value.map_err(|reason| faults.push((row, self.bad(cell, reason)))).ok()
        });
        values.collect()
    }

    fn instant(&self, wall: DateTime) -> Result<Timestamp, &'static str> {
        let seconds = seconds(wall);
        let offset = self.zone.offset_at_local(seconds);
        Timestamp::new(seconds - i64::from(offset), wall.subsec_nanosecond().cast_unsigned())
            .ok_or(OUT_OF_RANGE)
    }

    fn bad(&self, cell: &Cell<&str>, reason: &str) -> BadValue {
        let shown = match (cell.text(self.epoch), cell) {
            (Err(_), Cell::Serial(days)) => shortest(*days),
            (text, _) => text.unwrap_or_default(),
        };
        BadValue::new(shown, reason)
    }
}

const OUT_OF_RANGE: &str = "outside the years 0001 to 9999";

/// The whole seconds since 1970 on a wall clock.
fn seconds(wall: DateTime) -> i64 {
    let days = civil::date(1970, 1, 1).duration_until(wall.date());
    days.as_secs() + Time::midnight().duration_until(wall.time()).as_secs()
}

fn day(wall: DateTime) -> Result<i32, &'static str> {
    match wall.time() == Time::midnight() {
        true if wall.year() < 1 => Err(OUT_OF_RANGE),
        true => Ok((seconds(wall) / 86_400) as i32),
        false => Err("has a time of day; read the column as a timestamp"),
    }
}

/// The number that a workbook stores for an error. Newer errors are stored as `#VALUE!`.
fn code(error: &CellErrorType) -> u8 {
    match error {
        CellErrorType::Null => 0,
        CellErrorType::Div0 => 7,
        CellErrorType::Ref => 23,
        CellErrorType::Name => 29,
        CellErrorType::Num => 36,
        CellErrorType::NA => 42,
        CellErrorType::GettingData => 43,
        _ => 15,
    }
}
