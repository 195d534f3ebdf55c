//! Splits lines into labelled values.

use std::{ops::Range, sync::Arc};

use bulk_core::{
    BadValue, Result, Type,
    charset::Charset,
    convert::{BadValues, TextReader},
    lines,
    padded::Padded,
    page::Values,
    plugin::{Head, Malformed, Parsed, RecordLayout, RecordReader, TextParser},
};
use bulk_plugin_storage::Pattern;
use foldhash::HashMap;

use crate::LtsvParser;

/// The compiled parser.
#[derive(Clone)]
pub(crate) struct Ltsv(Arc<Compiled>);

struct Compiled {
    columns: Vec<Column>,
    /// The slot of each wanted label. Columns of one name share it.
    slots: HashMap<Vec<u8>, usize>,
    delimiter: u8,
    label_delimiter: u8,
    allows_extra: bool,
    null_pattern: Option<Pattern>,
    charset: Charset,
    max_record_bytes: usize,
}

struct Column {
    name: String,
    slot: usize,
    /// Whether spaces around a value are dropped, as in every type but string.
    trims: bool,
    null_string: Option<String>,
    reader: TextReader,
}

impl Ltsv {
    pub(crate) fn new(options: &LtsvParser) -> Result<Self> {
        let (mut columns, mut slots, charset) = (Vec::new(), HashMap::default(), options.charset);
        for spec in options.columns.iter().map(|column| column.spec()) {
            let reader = spec.reader(&options.time, &options.text)?;
            let reader = reader.with_charset_reason(move |cell| charset.undecodable(cell).reason);
            let next = slots.len();
            let slot = *slots.entry(spec.name.clone().into_bytes()).or_insert(next);
            columns.push(Column {
                trims: spec.ty() != Type::String,
                null_string: options
                    .null_string
                    .clone()
                    .filter(|_| spec.heeds_null_string(&options.text)),
                name: spec.name,
                slot,
                reader,
            });
        }
        Ok(Self(Arc::new(Compiled {
            columns,
            slots,
            delimiter: options.delimiter.0,
            label_delimiter: options.label_delimiter.0,
            allows_extra: options.allow_extra_labels,
            null_pattern: options.null_value_pattern.clone(),
            charset,
            max_record_bytes: options.max_record_size.bytes() as usize,
        })))
    }
}

impl TextParser for Ltsv {
    fn max_record_bytes(&self) -> usize {
        self.0.max_record_bytes
    }

    fn charset(&self, first: &[u8]) -> Charset {
        self.0.charset.of_file(first)
    }

    fn head(&self, _text: Padded<'_>, _last: bool) -> Result<Option<Head>> {
        Ok(Some(Head { len: 0, layout: Arc::new(self.clone()) }))
    }
}

impl RecordLayout for Ltsv {
    fn guess_start(&self, window: &[u8]) -> Option<usize> {
        lines::first_start(window)
    }

    fn reader(&self) -> Box<dyn RecordReader + '_> {
        // A regular expression that threads share makes them wait for its scratch space.
        Box::new(Reader {
            format: &self.0,
            null_pattern: self.0.null_pattern.clone(),
            values: Vec::new(),
        })
    }
}

struct Reader<'a> {
    format: &'a Compiled,
    null_pattern: Option<Pattern>,
    /// For each row, where each slot's value is. A label comes first, so no value ends at zero.
    values: Vec<Range<u32>>,
}

impl RecordReader for Reader<'_> {
    fn parse(&mut self, text: Padded<'_>, last: bool) -> Result<Parsed> {
        let (len, lines) = lines::split(&text, last);
        let mut parsed = Parsed { len, ..Parsed::default() };
        self.values.clear();
        for line in lines.filter(|line| !text[line.clone()].trim_ascii_start().is_empty()) {
            let (record, first) = (line.start as u32..line.end as u32, self.values.len());
            self.values.resize(first + self.format.slots.len(), 0..0);
            let row = parsed.rows.len();
            let mut extra = Vec::new();
            match self.format.split(&text, line, &mut self.values[first..], &mut extra) {
                Ok(()) => {
                    parsed.rows.push(record);
                    for (label, value) in extra {
                        let bad = BadValue::new(value, "no column takes this label; add one");
                        parsed.faults.add(row, Some(&String::from_utf8_lossy(label)), bad);
                    }
                }
                Err(bad) => {
                    self.values.truncate(first);
                    parsed.malformed.push(Malformed {
                        at: record.start,
                        record,
                        column: None,
                        bad,
                        fatal: false,
                    });
                }
            }
        }
        for column in &self.format.columns {
            let values =
                parsed.faults.in_column(&column.name, |faults| self.read(text, column, faults));
            parsed.columns.push(values);
        }
        Ok(parsed)
    }
}

impl Reader<'_> {
    fn read(&self, text: Padded<'_>, column: &Column, faults: &mut BadValues) -> Values {
        let mut undecided = BadValues::new();
        let rows = self.values.chunks_exact(self.format.slots.len()).enumerate();
        let cells = rows.map(|(row, values)| {
            let Range { start, end } = values[column.slot];
            let cell = (end != 0).then(|| text.slice(start as usize..end as usize))?;
            let cell = if column.trims { trim(cell) } else { cell };
            let is_null = self.is_null(column, &cell).unwrap_or_else(|| {
                let reason = "`null_value_pattern` backtracks too much on this value; simplify it";
                undecided.push((row, BadValue::new(&*cell, reason)));
                true
            });
            (!is_null).then_some(cell)
        });
        let values = column.reader.read(cells, faults);
        faults.append(&mut undecided);
        values
    }

    /// Whether `cell` stands for null, unless the pattern cannot tell.
    #[inline]
    fn is_null(&self, column: &Column, cell: &[u8]) -> Option<bool> {
        match &self.null_pattern {
            _ if column.null_string.as_ref().is_some_and(|null| null.as_bytes() == cell) => {
                Some(true)
            }
            Some(pattern) => str::from_utf8(cell).map_or(Some(false), |it| pattern.is_in(it).ok()),
            None => Some(false),
        }
    }
}

fn trim(cell: Padded<'_>) -> Padded<'_> {
    let end = cell.trim_ascii_end().len();
    cell.slice(end - cell[..end].trim_ascii_start().len()..end)
}

impl Compiled {
    /// Notes where the wanted values of a line are. Of fields with one label, the last counts.
    /// The labels and values that may not be dropped go to `extra`.
    fn split<'t>(
        &self,
        text: &'t [u8],
        line: Range<usize>,
        values: &mut [Range<u32>],
        extra: &mut Vec<(&'t [u8], &'t [u8])>,
    ) -> Result<(), BadValue> {
        let ends =
            memchr::memchr_iter(self.delimiter, &text[line.clone()]).map(|end| line.start + end);
        let mut start = line.start;
        for end in ends.chain([line.end]) {
            let field = &text[start..end];
            match field.iter().position(|&byte| byte == self.label_delimiter) {
                Some(len) => match self.slots.get(&field[..len]) {
                    Some(&slot) => values[slot] = (start + len + 1) as u32..end as u32,
                    None if !field[..len].is_ascii() && str::from_utf8(&field[..len]).is_err() => {
                        return Err(self.charset.undecodable(&field[..len]));
                    }
                    None if self.allows_extra => {}
                    None => extra.push((&field[..len], field[len + 1..].trim_ascii())),
                },
                None if field.trim_ascii().is_empty() => {}
                None => {
                    let shown = if field.len() < line.len() { field } else { b"" };
                    return Err(BadValue::new(
                        shown,
                        "a field has no label; check `delimiter` and `label_delimiter`",
                    ));
                }
            }
            start = end + 1;
        }
        Ok(())
    }
}
