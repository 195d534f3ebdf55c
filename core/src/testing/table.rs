//! Rows as text, which a test can write inline and compare.

use std::{fmt, iter};

use serde_json::Deserializer;

use crate::{
    Column, DecimalType, Error, Result, Schema, Type,
    config::from_yaml,
    convert::{ColumnOptions, Notation, TextReader, TextWriter, Texts, TypeName},
    page::Values,
    reject::Faults,
};

/// Each cell's text, or `None` for null.
type Row = Vec<Option<String>>;

/// Columns and rows.
///
/// The first line of its text has each column as `name:type`, and each later line is a row, with
/// `|` between the cells. Values are spelled as bulk prints them, and null is `NULL`. A cell in
/// double quotes is a JSON string, which can hold any text. A decimal's type may be `decimal(10,2)`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Table {
    schema: Schema,
    rows: Vec<Row>,
}

impl Table {
    /// The table that `text` spells.
    #[track_caller]
    pub fn new(text: &str) -> Self {
        let written = Self::split(text).expect("a table");
        let mut faults = Faults::default();
        let columns = written.to_columns(&mut faults);
        assert!(faults.is_empty(), "the table has bad values: {:?}", faults.into_rows());
        Self::of_columns(&written.schema, &columns)
    }

    /// A column of each type after a unique `id`, with plain values, extreme ones and nulls.
    pub fn every_type() -> Self {
        Self::new(
            r#"id:long | boolean:boolean | long:long | double:double | string:string | timestamp:timestamp | json:json | decimal:decimal(18,4) | date:date | binary:binary
            1 | true  | 42                   | 0.1       | plain | 2025-03-14 09:26:53.0 +0000 | {"a":[1,null]} | 19.99 | 2025-03-14 | YnVsaw==
            2 | false | -9223372036854775808 | -1.0E300  | " \"é\",|\t\\\n😀" | 0001-01-01 00:00:00.0 +0000 | "\"text\"" | -99999999999999.9999 | 0001-01-01 | AAr/
            3 | true  | 9223372036854775807  | 4.9E-300  | "" | 9999-12-31 23:59:59.999999 +0000 | [] | 0.0001 | 9999-12-31 | AA==
            4 | NULL  | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL"#,
        )
    }

    /// The columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Each row's cells as text, with `None` for null.
    pub fn rows(&self) -> &[Vec<Option<String>>] {
        &self.rows
    }

    /// The columns that have these names, in that order.
    #[must_use]
    #[track_caller]
    pub fn select<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Self {
        let position = |name| self.schema.position(name).unwrap_or_else(|| panic!("no `{name}`"));
        let kept: Vec<_> = names.into_iter().map(position).collect();
        let rows = self.rows.iter().map(|row| kept.iter().map(|&at| row[at].clone()).collect());
        let schema = kept.iter().map(|&at| self.schema[at].clone()).collect();
        Self { schema, rows: rows.collect() }
    }

    /// The rows of these tables one after another, under the columns of the first.
    pub fn join(tables: impl IntoIterator<Item = Self>) -> Self {
        let append = |mut all: Self, next: Self| {
            all.rows.extend(next.rows);
            all
        };
        tables.into_iter().reduce(append).unwrap_or_default()
    }

    /// The same columns with other rows, whose cells are not checked.
    pub(super) fn with_rows(&self, rows: impl IntoIterator<Item = Row>) -> Self {
        Self { schema: self.schema.clone(), rows: rows.into_iter().collect() }
    }

    /// The same values under the names of `other`.
    pub(super) fn renamed(self, other: &Schema) -> Self {
        let columns = iter::zip(other.iter(), self.schema.iter());
        Self {
            schema: columns.map(|(named, it)| Column::new(&named.name, it.ty)).collect(),
            ..self
        }
    }

    /// The table in `text`, with each cell as it is written.
    pub(super) fn split(text: &str) -> Result<Self> {
        let mut lines = text.lines().filter(|line| !line.trim().is_empty()).map(cells);
        let header = lines.next().transpose()?.unwrap_or_default();
        let schema =
            header.iter().flatten().map(|cell| column(cell)).collect::<Result<Schema>>()?;
        let rows = lines.collect::<Result<Vec<_>>>()?;
        match rows.iter().find(|row| row.len() != schema.len()) {
            Some(row) => Err(Error::data(format_args!("{row:?} does not fit the columns"))),
            None => Ok(Self { schema, rows }),
        }
    }

    pub(super) fn of_columns(schema: &Schema, columns: &[Values]) -> Self {
        let mut rows = vec![Row::new(); columns.first().map_or(0, |it| it.array().len())];
        for values in columns {
            let texts = TextWriter::new(values.ty(), &Notation::default()).write(values);
            for (row, text) in iter::zip(&mut rows, texts.iter()) {
                row.push(text.map(|text| String::from_utf8_lossy(&text).into_owned()));
            }
        }
        Self { schema: schema.clone(), rows }
    }

    pub(super) fn to_columns(&self, faults: &mut Faults) -> Vec<Values> {
        let read = |(at, column): (usize, &Column)| {
            let texts: Texts = self.rows.iter().map(|row| row[at].as_ref()).collect();
            let reader = TextReader::new(column.ty, &Notation::default());
            let reader = reader.expect("the default notation fits every type");
            faults.in_column(&column.name, |bad| reader.read(texts.iter(), bad))
        };
        self.schema.iter().enumerate().map(read).collect()
    }

    /// The header and then each row, with every cell spelled.
    pub(super) fn lines(&self) -> impl Iterator<Item = Vec<String>> {
        let header = self.schema.iter().map(|Column { name, ty, .. }| match ty {
            Type::Decimal(ty) if ty.padded => {
                format!("{name}:decimal({},{})", ty.precision, ty.scale)
            }
            _ => format!("{name}:{ty}"),
        });
        let header = header.map(|cell| spelled(Some(&cell))).collect();
        let rows =
            self.rows.iter().map(|row| row.iter().map(|it| spelled(it.as_deref())).collect());
        iter::once(header).chain(rows)
    }
}

/// The text that [`Table::new`] reads, with the columns aligned.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.lines().collect();
        let width =
            |at: usize| lines.iter().map(|line| line[at].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.schema.len()).map(|at| width(at).min(80)).collect();
        lines.iter().try_for_each(|line| {
            let cells = iter::zip(line, &widths).map(|(cell, width)| format!("{cell:width$}"));
            writeln!(f, "{}", cells.collect::<Vec<_>>().join(" | ").trim_end())
        })
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

fn cells(line: &str) -> Result<Row> {
    let (mut row, mut rest) = (Row::new(), Some(line));
    while let Some(text) = rest.map(str::trim_start) {
        let mut quoted = Deserializer::from_str(text).into_iter::<String>();
        let string = text.starts_with('"').then(|| quoted.next()).flatten();
        let string = string.transpose().map_err(|why| Error::data(why).at(line))?;
        let text = &text[quoted.byte_offset()..];
        let (plain, after) = text.split_once('|').unzip();
        let plain = Some(plain.unwrap_or(text).trim()).filter(|plain| *plain != "NULL");
        row.push(string.or(plain.map(str::to_owned)));
        rest = after;
    }
    Ok(row)
}

fn spelled(cell: Option<&str>) -> String {
    let Some(text) = cell else { return "NULL".into() };
    let is_plain = !matches!(text, "" | "NULL")
        && text.trim() == text
        && !text.starts_with('"')
        && !text.contains(|c: char| c == '|' || c.is_control());
    if is_plain { text.into() } else { serde_json::Value::from(text).to_string() }
}

fn column(cell: &str) -> Result<Column> {
    let mistake = || Error::data(format_args!("expected `name:type`, not {cell:?}"));
    let (name, ty) = cell.rsplit_once(':').ok_or_else(mistake)?;
    let ty = match ty.strip_prefix("decimal(").and_then(|it| it.strip_suffix(')')) {
        Some(digits) => {
            let (precision, scale) = digits.split_once(',').ok_or_else(mistake)?;
            let (precision, scale) = (from_yaml(precision)?, from_yaml(scale)?);
            Type::Decimal(DecimalType { precision, scale, padded: true })
        }
        None => ColumnOptions::default().ty(from_yaml::<TypeName>(ty)?),
    };
    Ok(Column::new(name, ty))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_reads_what_it_prints() {
        let table = Table::every_type();
        assert_eq!(table.rows()[1][4].as_deref(), Some(" \"é\",|\t\\\n😀"));
        assert_eq!(Table::new(&table.to_string()), table);
    }

    #[test]
    fn values_are_compared_and_not_their_spelling() {
        let table = Table::new("n:long|ok:boolean|s:string \n +07|yes|\"NULL\"");
        assert_eq!(
            table.to_string(),
            "n:long | ok:boolean | s:string\n7      | true       | \"NULL\"\n"
        );
    }
}
