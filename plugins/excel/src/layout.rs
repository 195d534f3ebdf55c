//! Where the job's columns are in one sheet.

use bulk_core::{Error, Result, Schema, config::Spanned, convert::ColumnSpec};

use crate::{
    cell::{Cell, Epoch, column_index, column_letters},
    header::Header,
    options::{Address, ExcelColumn, ExcelParser, Reading, Value},
    workbook::Row,
};

pub(crate) struct Layout {
    /// The index of the first row of data.
    pub(crate) first_row: u32,
    /// The job's columns, with every option that applies to them in this sheet.
    pub(crate) columns: Vec<ExcelColumn>,
    pub(crate) sources: Vec<Source>,
    /// The columns that the header names, in order, if the job reads all that there is.
    pub(crate) whole: Option<Vec<u32>>,
}

/// Where a column's value comes from.
pub(crate) enum Source {
    Column(u32),
    RowNumber,
    Address(Address),
    Constant(Option<Cell>),
}

/// The header of a sheet that starts with `rows`, for a job that lists no columns.
pub(crate) fn header(
    options: &ExcelParser,
    sheet: &str,
    rows: &[Row],
    epoch: Epoch,
) -> Result<Header> {
    let Some(skip) = skip(options, sheet) else { return Header::find(rows, epoch) };
    Ok(Header::skipped(rows, skip, epoch).unwrap_or_else(|| Header::absent(rows)))
}

fn skip(options: &ExcelParser, sheet: &str) -> Option<u32> {
    let own = options.sheet_options.get(sheet).and_then(|own| own.skip_header_lines);
    own.or(options.skip_header_lines)
}

impl Layout {
    /// The layout of a sheet that starts with `rows`, of which there is at least one.
    pub(crate) fn new(
        options: &ExcelParser,
        schema: &Schema,
        sheet: &str,
        rows: &[Row],
        epoch: Epoch,
    ) -> Result<Self> {
        let columns = columns(options, schema, sheet)?;
        let stated = skip(options, sheet);
        let skip = stated.unwrap_or(0);
        let by_row = columns.iter().filter(|column| reads_each_row(&column.reading));
        let names: Vec<&str> = by_row.clone().map(|column| column.spec.name.as_str()).collect();
        let (header, whole) = if options.columns.is_empty() {
            let header = header(options, sheet, rows, epoch)?;
            check_same_names(&header, &names)?;
            let whole = header.names.iter().map(|(column, _)| *column).collect();
            (Some(header), Some(whole))
        } else if stated == Some(0) {
            (None, None)
        } else {
            (Header::naming(rows, &names, skip, epoch)?, None)
        };
        let by_name = by_row.clone().all(|column| column.reading.cell_column.is_none());
        let positions = positions(&columns, header.as_ref().filter(|_| by_name))?;
        if by_name
            && header.is_none()
            && let Some(header) = Header::skipped(rows, skip, epoch)
        {
            check_no_name_is_elsewhere(&header, &columns, &positions)?;
        }
        let sources = columns.iter().zip(positions).map(|(it, at)| source(&it.reading, sheet, at));
        let sources = sources.collect();
        let first_row = header.map_or(skip, |header| skip.max(header.end));
        Ok(Self { first_row, columns, sources, whole })
    }
}

fn columns(options: &ExcelParser, schema: &Schema, sheet: &str) -> Result<Vec<ExcelColumn>> {
    let own = options.sheet_options.get(sheet).cloned().unwrap_or_default();
    if let Some((name, _)) = own.columns.iter().find(|(name, _)| schema.position(name).is_none()) {
        return Err(name.error("there is no such column"));
    }
    let cells = own.cells.over(&options.cells);
    let columns = schema.iter().enumerate().map(|(at, column)| {
        let ExcelColumn { spec, reading } =
            options.columns.get(at).cloned().unwrap_or_else(|| ExcelColumn {
                spec: ColumnSpec::new(&column.name, column.ty),
                reading: Reading::default(),
            });
        let mut reading = own.columns.get(&column.name).cloned().unwrap_or_default().over(&reading);
        reading.cells = reading.cells.over(&cells);
        ExcelColumn { spec, reading }
    });
    Ok(columns.collect())
}

fn reads_a_cell(reading: &Reading) -> bool {
    reading.value.as_ref().is_none_or(|value| *value == Value::Cell)
}

fn reads_each_row(reading: &Reading) -> bool {
    reads_a_cell(reading) && reading.cell_row.is_none() && reading.cell_address.is_none()
}

/// The sheet's column for each of the job's.
fn positions(columns: &[ExcelColumn], header: Option<&Header>) -> Result<Vec<u32>> {
    let mut positions = Vec::new();
    let mut last = -1;
    for ExcelColumn { spec, reading } in columns {
        if let Some(text) = &reading.cell_column {
            let earlier = |name: &str| {
                let at = columns.iter().position(|column| column.spec.name == name)?;
                positions.get(at).copied().map(i64::from)
            };
            last = resolve(text, last, earlier)?.into();
        } else if reads_a_cell(reading) && reading.cell_address.is_none() {
            let named = header.and_then(|header| header.position(&spec.name));
            last = named.map_or(last + 1, i64::from);
        }
        positions.push(last.clamp(0, u32::MAX.into()) as u32);
    }
    Ok(positions)
}

/// The column that a `cell_column` means, after the one at `last`.
fn resolve(
    text: &Spanned<String>,
    last: i64,
    earlier: impl Fn(&str) -> Option<i64>,
) -> Result<u32> {
    let step = |sign: i64, rest: &str| match rest.trim() {
        "" => Some(last + sign),
        rest => rest.parse::<u32>().map_or_else(
            |_| Some(earlier(rest)? + sign),
            |count| Some(last + sign * i64::from(count)),
        ),
    };
    let position = match text.split_at_checked(1) {
        Some(("+", rest)) => step(1, rest),
        Some(("-", rest)) => step(-1, rest),
        Some(("=", rest)) => step(0, rest),
        _ => {
            column_index(text).map(i64::from).or(text.parse::<u32>().ok().map(|n| i64::from(n) - 1))
        }
    };
    position.and_then(|position| position.try_into().ok()).ok_or_else(|| {
        text.error("expected a column such as C or 3, or +, - or = and perhaps an earlier name")
    })
}

fn source(reading: &Reading, sheet: &str, column: u32) -> Source {
    let text = |text: &str| Cell::Text(text.to_owned());
    let in_row = reading.cell_row.map(|row| Address { sheet: None, row: row - 1, column });
    match (&reading.value, reading.cell_address.clone().or(in_row)) {
        (None | Some(Value::Cell), Some(address)) => Source::Address(address),
        (None | Some(Value::Cell), None) => Source::Column(column),
        (Some(Value::RowNumber), _) => Source::RowNumber,
        (Some(Value::ColumnNumber), _) => {
            Source::Constant(Some(Cell::Number(f64::from(column) + 1.0)))
        }
        (Some(Value::SheetName), _) => Source::Constant(Some(text(sheet))),
        (Some(Value::Constant(constant)), _) => Source::Constant(constant.as_deref().map(text)),
    }
}

fn check_same_names(header: &Header, names: &[&str]) -> Result<()> {
    let found = names.iter().map(|name| header.position(name).ok_or(name));
    let found: Vec<u32> = found.collect::<Result<_, _>>().map_err(|name| {
        Error::data(format_args!(
            "the header has no column {name:?}, unlike that of the first sheet"
        ))
    })?;
    header.names.iter().find(|(column, _)| !found.contains(column)).map_or(Ok(()), |(_, name)| {
        Err(Error::data(format_args!(
            "column {name:?} is not in the first sheet; list the columns to read in `columns`"
        )))
    })
}

/// A header that has only some of the job's names cannot place its columns, but it can show that
/// reading from left to right would put values under the wrong name.
fn check_no_name_is_elsewhere(
    header: &Header,
    columns: &[ExcelColumn],
    positions: &[u32],
) -> Result<()> {
    for (ExcelColumn { spec, reading }, &read) in columns.iter().zip(positions) {
        if reads_each_row(reading)
            && let Some(named) = header.position(&spec.name)
            && named != read
            && column_index(&spec.name) != Some(named)
        {
            return Err(Error::data(format_args!(
                "the header has {:?} in column {}, but the job reads it from column {}; \
                 name every column as the header does, or set `cell_column`",
                spec.name,
                column_letters(named),
                column_letters(read)
            )));
        }
    }
    Ok(())
}
