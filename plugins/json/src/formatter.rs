//! The `jsonl` formatter.

use bulk_core::{
    Error, Result, Schema, Type, bulk_plugin,
    charset::Charset,
    config::{FromText, Spanned},
    convert::{Cast, Notation, PrintOptions, TextWriter, join_rows},
    json::write_string,
    page::{Page, Values},
    plugin::{Block, Formatter, FormatterPlugin, Framing, PageEncoder},
    reject::{Faults, Rejects},
    time::{Format, Zone},
};

/// Writes each row as a JSON object on a line of its own.
#[bulk_plugin(formatter, name = "jsonl", extensions = ["jsonl", "ndjson"])]
pub struct JsonlFormatter {
    /// The charset: UTF-8, or a form of UTF-16 or UTF-32.
    #[task(default = "UTF-8", alias = "charset")]
    encoding: Spanned<Charset>,
    /// What ends each row: LF, CRLF, CR, NUL, or NO for nothing.
    #[task(default = "LF")]
    newline: Newline,
    /// String columns that hold JSON text, to be written as the values that they spell.
    #[task(default)]
    json_columns: Vec<Spanned<String>>,
    /// The format of timestamps as a Java pattern, in place of `default_timestamp_format`.
    date_format: Option<JavaPattern>,
    /// The zone that timestamps are printed in, in place of `default_timezone`.
    timezone: Option<Zone>,
    #[task(flatten)]
    print: PrintOptions,
}

struct Newline(&'static [u8]);

impl FromText for Newline {
    const EXPECTED: &str = "LF, CRLF, CR, NUL or NO";

    fn from_text(text: &str) -> Result<Self, String> {
        Ok(Self(match &*text.to_ascii_uppercase() {
            "LF" => b"\n",
            "CRLF" => b"\r\n",
            "CR" => b"\r",
            "NUL" => b"\0",
            "NO" => b"",
            _ => return Err(format!("expected {}", Self::EXPECTED)),
        }))
    }
}

struct JavaPattern(Format);

impl FromText for JavaPattern {
    const EXPECTED: &str = "a Java pattern such as yyyy-MM-dd HH:mm:ss";

    fn from_text(text: &str) -> Result<Self, String> {
        if text.contains("%Y") {
            return Err(format!(
                "expected {}; `default_timestamp_format` takes % directives",
                Self::EXPECTED
            ));
        }
        format!("java:{text}").parse().map(Self)
    }
}

impl FormatterPlugin for JsonlFormatter {
    fn open(&self, schema: &Schema) -> Result<Box<dyn Formatter>> {
        if !self.encoding.name().starts_with("UTF-") {
            return Err(self.encoding.error("JSON is written in UTF-8, UTF-16 or UTF-32"));
        }
        for name in &self.json_columns {
            schema.require(name)?;
        }
        let mut print = self.print.clone();
        print.default_timezone = self.timezone.clone().unwrap_or(print.default_timezone);
        if let Some(JavaPattern(format)) = &self.date_format {
            print.default_timestamp_format = Some(format.clone());
        }
        let mut members = Vec::new();
        for (column, writer) in schema.iter().zip(print.writers(schema)?) {
            let mut lead = vec![if members.is_empty() { b'{' } else { b',' }];
            write_string(column.name.as_bytes(), &mut lead);
            lead.push(b':');
            let embeds = column.ty == Type::String
                && self.json_columns.iter().any(|name| **name == column.name);
            let embed = embeds
                .then(|| Cast::new(Type::String, Type::Json, &Notation::default()))
                .transpose()?;
            let (name, is_number) = (column.name.clone(), column.is_number);
            members.push(Member { name, lead, embed, is_number, writer });
        }
        let close: &[u8] = if members.is_empty() { b"{}" } else { b"}" };
        Ok(Box::new(Jsonl {
            members,
            row_end: [close, self.newline.0].concat(),
            charset: *self.encoding,
        }))
    }
}

struct Jsonl {
    members: Vec<Member>,
    row_end: Vec<u8>,
    charset: Charset,
}

struct Member {
    name: String,
    /// What stands before the value: `,"name":`.
    lead: Vec<u8>,
    embed: Option<Cast>,
    is_number: bool,
    writer: TextWriter,
}

impl Jsonl {
    /// Appends the rows in UTF-8.
    fn write(&self, page: &Page, out: &mut Vec<u8>) {
        let (mut leads, mut texts) = (Vec::new(), Vec::new());
        let mut closing: &[u8] = b"";
        for (Member { lead, writer, is_number, .. }, values) in
            self.members.iter().zip(page.columns())
        {
            // Where every cell is a string, the quotes are part of the fixed text around it.
            let (quote, cells): (&[u8], _) = match values {
                Values::String(all) if *is_number => {
                    let is_word = |&row: &usize| {
                        values.array().is_valid(row) && !is_json_number(all.value(row))
                    };
                    let words: Vec<_> = (0..page.rows()).filter(is_word).collect();
                    (b"", writer.write(values).patch(&words, write_string).fill_nulls(b"null"))
                }
                Values::String(_) if values.array().null_count() == 0 => {
                    (b"\"", writer.write(values).escape_json())
                }
                _ => (b"", writer.write_json(values).fill_nulls(b"null")),
            };
            leads.push([closing, lead, quote].concat());
            texts.push(cells);
            closing = quote;
        }
        let columns: Vec<_> = leads.iter().map(Vec::as_slice).zip(&texts).collect();
        join_rows(&columns, &[closing, &self.row_end].concat(), page.rows(), out);
    }
}

/// Whether `text` is a number with no exponent, as JSON spells one. `NaN` is not.
fn is_json_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0'))
}

impl Formatter for Jsonl {
    fn encoder(&self, buffer: Vec<u8>) -> Box<dyn PageEncoder + '_> {
        Box::new(Encoder { format: self, bytes: buffer })
    }

    fn framing(&self) -> Box<dyn Framing + '_> {
        Box::new(Mark(self.charset))
    }
}

/// Starts a file with its charset's byte order mark, if it has one.
struct Mark(Charset);

impl Framing for Mark {
    fn head(&mut self) -> Result<Vec<u8>> {
        Ok(self.0.bom().to_vec())
    }
}

struct Encoder<'a> {
    format: &'a Jsonl,
    bytes: Vec<u8>,
}

impl PageEncoder for Encoder<'_> {
    fn push(&mut self, page: Page, rejects: &mut Rejects) -> Result<()> {
        let Jsonl { members, charset, .. } = self.format;
        let mut faults = Faults::default();
        let columns =
            members.iter().zip(page.columns()).map(|(member, values)| match &member.embed {
                Some(cast) => faults.in_column(&member.name, |faults| cast.apply(values, faults)),
                None => values.clone(),
            });
        let columns = columns.collect();
        let page = rejects.remove(page.with_columns(columns), faults);

        let start = self.bytes.len();
        self.format.write(&page, &mut self.bytes);
        if *charset != Charset::UTF_8 {
            let text = String::from_utf8(self.bytes.split_off(start)).map_err(Error::bug)?;
            charset.encode(&text, &mut self.bytes).map_err(Error::bug)?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Block> {
        Ok(self.bytes.into())
    }
}
