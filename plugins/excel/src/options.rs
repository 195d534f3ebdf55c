//! The parser's options, which follow those of Embulk's `poi_excel`.

use bulk_core::{
    Error, PluginTask, Result, bulk_plugin,
    config::{Entries, FromText, Ignored, Node, Spanned},
    convert::{ColumnSpec, TextOptions, TimeOptions},
};

use crate::{cell::column_index, workbook::Row};

/// Reads the sheets of xlsx, xlsb, xls and ods workbooks.
#[bulk_plugin(
    parser,
    name = "excel",
    alias = "poi_excel",
    extensions = ["xlsx", "xlsm", "xlsb", "xls", "ods"],
    magic = [b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"],
    guess = crate::guess::GUESSER
)]
#[derive(Clone)]
#[task(check = Self::check)]
pub struct ExcelParser {
    /// The sheet to read, where `*` and `?` are wildcards. It may be left out if only one is filled.
    pub(crate) sheet: Option<String>,
    /// More sheets to read, in this order.
    #[task(default)]
    pub(crate) sheets: Vec<String>,
    /// Whether a workbook may lack a sheet that the job names.
    #[task(default)]
    pub(crate) ignore_sheet_not_found: bool,
    /// The columns. Left out, the header names them and the cells below it give their types.
    #[task(default)]
    pub(crate) columns: Vec<ExcelColumn>,
    /// How many rows come before the data. The last of them is the header, and 0 says that there
    /// is none. Left out, the header is looked for.
    pub(crate) skip_header_lines: Option<u32>,
    /// Skips the rows whose first filled cell is one of these texts, such as `Total`.
    #[task(default)]
    skip_rows_labeled: Vec<String>,
    /// What differs in single sheets, by name.
    #[task(default)]
    pub(crate) sheet_options: Entries<SheetOptions>,
    /// The text that stands for null in a text cell, such as `n/a`.
    pub(crate) null_string: Option<String>,
    /// Whether a row with a bad value stops the job. If not, it is skipped.
    #[task(default = true)]
    pub(crate) stop_on_invalid_record: bool,
    /// How cells are read, in columns that do not say.
    #[task(flatten)]
    pub(crate) cells: CellOptions,
    /// How times are spelled in text cells, and the zone of date cells.
    #[task(flatten)]
    pub(crate) time: TimeOptions,
    /// How numbers and booleans are spelled in text cells.
    #[task(flatten)]
    pub(crate) text: TextOptions,
    /// What makes a record. Only `row` is supported.
    record_type: Option<Spanned<String>>,
    /// Has no effect.
    flush_count: Ignored,
}

impl ExcelParser {
    /// Whether `skip_rows_labeled` names a row.
    pub(crate) fn skips(&self, row: &Row) -> bool {
        self.skip_rows_labeled.iter().any(|label| row.label() == Some(label.trim()))
    }

    fn check(&self) -> Result<()> {
        match &self.record_type {
            Some(kind) if kind.as_str() != "row" => {
                Err(kind.error("only `row` is supported; transpose the sheet"))
            }
            _ => Ok(()),
        }
    }
}

/// What differs in one sheet.
#[derive(Clone, Default, PluginTask)]
pub(crate) struct SheetOptions {
    /// How many rows come before the data.
    pub(crate) skip_header_lines: Option<u32>,
    /// What differs in single columns, by name.
    #[task(default)]
    pub(crate) columns: Entries<Reading>,
    /// How cells are read, in columns that do not say.
    #[task(flatten)]
    pub(crate) cells: CellOptions,
}

/// A column to read from a sheet.
#[derive(Clone, PluginTask)]
pub(crate) struct ExcelColumn {
    /// Its name, type and spelling.
    #[task(flatten)]
    pub(crate) spec: ColumnSpec,
    /// Where its values are.
    #[task(flatten)]
    pub(crate) reading: Reading,
}

/// Where a column's values are, and how they are read.
#[derive(Clone, Default, PluginTask)]
pub(crate) struct Reading {
    /// `cell_value`, which it is if left out; `sheet_name`, `row_number` or `column_number`;
    /// `constant` for null, or `constant.TEXT`.
    pub(crate) value: Option<Value>,
    /// The sheet's column: `C` or `3`; `+`, `-`, `=` or `+2` from the entry before; or `+name`,
    /// `-name` or `=name` from another. Left out, it is under its name in the header, or the next.
    #[task(alias = "column_number")]
    pub(crate) cell_column: Option<Spanned<String>>,
    /// A row whose cell is the value in every record.
    #[task(range = 1..=1048576)]
    pub(crate) cell_row: Option<u32>,
    /// A cell that is the value in every record: `B3` or `Sheet1!B3`.
    pub(crate) cell_address: Option<Address>,
    /// How its cells are read.
    #[task(flatten)]
    pub(crate) cells: CellOptions,
}

impl Reading {
    /// These options, with what they leave out taken from `base`.
    pub(crate) fn over(self, base: &Self) -> Self {
        let base = base.clone();
        Self {
            value: self.value.or(base.value),
            cell_column: self.cell_column.or(base.cell_column),
            cell_row: self.cell_row.or(base.cell_row),
            cell_address: self.cell_address.or(base.cell_address),
            cells: self.cells.over(&base.cells),
        }
    }
}

/// How cells are read.
#[derive(Clone, Default, PluginTask)]
#[task(check = Self::check)]
pub(crate) struct CellOptions {
    /// What an error such as `#DIV/0!` gives: `exception`, a bad value, which it is if left out;
    /// `constant` for null; `constant.TEXT`; or `error_code`.
    pub(crate) on_cell_error: Option<Fallback>,
    /// What a formula with no saved result gives: `exception`, `constant` or `constant.TEXT`.
    pub(crate) on_evaluate_error: Option<Fallback>,
    /// What a cell that does not convert gives: `exception`, `constant` or `constant.TEXT`.
    pub(crate) on_convert_error: Option<Fallback>,
    /// Whether the blank cells of a merged range repeat its value: `true` or `false`. Left out,
    /// they do, but a number that would be repeated is a bad value.
    pub(crate) search_merged_cell: Option<Repeats>,
    /// How a number becomes a string, such as `%.2f` or `%05.0f`.
    pub(crate) numeric_format: Option<NumberFormat>,
    /// Has no effect: a formula gives the result that was saved with it.
    formula_handling: Ignored,
    /// Not supported.
    formula_replace: Option<Node>,
}

impl CellOptions {
    fn check(&self) -> Result<()> {
        let others = [&self.on_evaluate_error, &self.on_convert_error];
        if others.contains(&&Some(Fallback::Code)) {
            return Err(Error::config("only `on_cell_error` takes `error_code`"));
        }
        self.formula_replace.as_ref().map_or(Ok(()), |option| {
            Err(option.error("bulk reads the saved results of formulas, and cannot change them"))
        })
    }

    /// These options, with what they leave out taken from `base`.
    pub(crate) fn over(self, base: &Self) -> Self {
        let base = base.clone();
        Self {
            on_cell_error: self.on_cell_error.or(base.on_cell_error),
            on_evaluate_error: self.on_evaluate_error.or(base.on_evaluate_error),
            on_convert_error: self.on_convert_error.or(base.on_convert_error),
            search_merged_cell: self.search_merged_cell.or(base.search_merged_cell),
            numeric_format: self.numeric_format.or(base.numeric_format),
            ..self
        }
    }
}

/// `constant` as null, or `constant.TEXT` as the text.
fn constant(text: &str) -> Option<Option<String>> {
    let rest = text.strip_prefix("constant")?;
    if rest.is_empty() { Some(None) } else { rest.strip_prefix('.').map(|it| Some(it.to_owned())) }
}

fn expected<T: FromText>() -> String {
    format!("expected {}", T::EXPECTED)
}

#[derive(Clone, PartialEq)]
pub(crate) enum Value {
    Cell,
    SheetName,
    RowNumber,
    ColumnNumber,
    Constant(Option<String>),
}

impl FromText for Value {
    const EXPECTED: &str =
        "cell_value, sheet_name, row_number, column_number, constant or constant.TEXT";

    fn from_text(text: &str) -> Result<Self, String> {
        match text {
            "cell_value" => Ok(Self::Cell),
            "sheet_name" => Ok(Self::SheetName),
            "row_number" => Ok(Self::RowNumber),
            "column_number" => Ok(Self::ColumnNumber),
            _ => constant(text).map(Self::Constant).ok_or_else(expected::<Self>),
        }
    }
}

/// What stands in for a cell that has no value of its column's type.
#[derive(Clone, PartialEq)]
pub(crate) enum Fallback {
    Bad,
    Code,
    Constant(Option<String>),
}

impl FromText for Fallback {
    const EXPECTED: &str = "exception, error_code, constant or constant.TEXT";

    fn from_text(text: &str) -> Result<Self, String> {
        match text {
            "exception" | "default" => Ok(Self::Bad),
            "error_code" => Ok(Self::Code),
            _ => constant(text).map(Self::Constant).ok_or_else(expected::<Self>),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Repeats(pub(crate) bool);

impl FromText for Repeats {
    const EXPECTED: &str = "true or false";

    fn from_text(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "hash_search" | "tree_search" | "linear_search" => Ok(Self(true)),
            "false" | "none" => Ok(Self(false)),
            _ => Err(expected::<Self>()),
        }
    }
}

/// A cell, counted from 0.
#[derive(Clone)]
pub(crate) struct Address {
    pub(crate) sheet: Option<String>,
    pub(crate) row: u32,
    pub(crate) column: u32,
}

impl FromText for Address {
    const EXPECTED: &str = "a cell such as B3 or Sheet1!B3";

    fn from_text(text: &str) -> Result<Self, String> {
        let (sheet, cell) = text.rsplit_once('!').map_or((None, text), |it| (Some(it.0), it.1));
        let sheet = sheet.map(|sheet| sheet.trim_matches('\'').replace("''", "'"));
        let cell = cell.replace('$', "");
        let place = cell.find(|c: char| c.is_ascii_digit()).and_then(|at| {
            Some((cell[at..].parse::<u32>().ok()?.checked_sub(1)?, column_index(&cell[..at])?))
        });
        place.map(|(row, column)| Self { sheet, row, column }).ok_or_else(expected::<Self>)
    }
}

/// A pattern of `printf` with a fixed number of places.
#[derive(Clone, Copy)]
pub(crate) struct NumberFormat {
    zeros: bool,
    width: usize,
    places: usize,
}

impl FromText for NumberFormat {
    const EXPECTED: &str = "a pattern such as %.2f or %05.0f";

    fn from_text(text: &str) -> Result<Self, String> {
        let parse = || {
            let sizes = text.strip_prefix('%')?.strip_suffix('f')?;
            let (width, places) = sizes.split_once('.').unwrap_or((sizes, "6"));
            let [wide, places] = [&format!("0{width}"), places].map(|it| it.parse::<u8>().ok());
            Some(Self {
                zeros: width.starts_with('0'),
                width: wide?.into(),
                places: places?.into(),
            })
        };
        parse().ok_or_else(expected::<Self>)
    }
}

impl NumberFormat {
    /// A number whose shortest digits are halfway is rounded away from zero, as in Java and Excel.
    pub(crate) fn apply(self, number: f64) -> String {
        let Self { zeros, width, places } = self;
        let digits = number.to_string();
        let halfway = digits
            .split_once('.')
            .is_some_and(|it| it.1.len() == places + 1 && it.1.ends_with('5'));
        let number = if halfway { number.abs().next_up().copysign(number) } else { number };
        if zeros { format!("{number:0width$.places$}") } else { format!("{number:width$.places$}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_format_pads_and_rounds_halves_away_from_zero() {
        let format = |pattern, number| NumberFormat::from_text(pattern).unwrap().apply(number);
        assert_eq!(format("%.2f", 2.675), "2.68");
        assert_eq!(format("%.0f", -2.5), "-3");
        assert_eq!(format("%05.0f", 123.0), "00123");
        assert_eq!(format("%6.1f", 0.24), "   0.2");
        assert_eq!(format("%f", 1.0), "1.000000");
        assert!(["%d", "%,.2f", "0.00"].iter().all(|it| NumberFormat::from_text(it).is_err()));
    }

    #[test]
    fn an_address_may_name_its_sheet() {
        let Address { sheet, row, column } = Address::from_text("'Q1 ''24'!$AB$3").unwrap();
        assert_eq!((sheet.as_deref(), row, column), (Some("Q1 '24"), 2, 27));
        assert!(["B0", "3", "B", "B3C"].iter().all(|it| Address::from_text(it).is_err()));
    }
}
