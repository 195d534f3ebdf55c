//! Records that are one line each, so that a broken one costs only its line.

use std::sync::Arc;

use bulk_core::{
    Result,
    charset::Charset,
    lines,
    padded::Padded,
    plugin::{Head, Parsed, RecordLayout, RecordReader, TextParser},
};

use crate::rows::{Rows, Table};

#[derive(Clone)]
pub(crate) struct Lines {
    pub(crate) table: Arc<Table>,
    pub(crate) charset: Charset,
    pub(crate) max_record_bytes: usize,
}

impl TextParser for Lines {
    fn max_record_bytes(&self) -> usize {
        self.max_record_bytes
    }

    fn page_bytes(&self) -> usize {
        self.table.page_bytes()
    }

    fn charset(&self, first: &[u8]) -> Charset {
        self.charset.of_file(first)
    }

    fn head(&self, _text: Padded<'_>, _last: bool) -> Result<Option<Head>> {
        Ok(Some(Head { len: 0, layout: Arc::new(self.clone()) }))
    }
}

impl RecordLayout for Lines {
    fn guess_start(&self, window: &[u8]) -> Option<usize> {
        lines::first_start(window)
    }

    fn reader(&self) -> Box<dyn RecordReader + '_> {
        Box::new(Reader(Rows::new(&self.table)))
    }
}

struct Reader<'a>(Rows<'a>);

impl RecordReader for Reader<'_> {
    fn parse(&mut self, text: Padded<'_>, last: bool) -> Result<Parsed> {
        const HINT: &str = "; if records are not one to a line, use `type: json`";
        let rows = &mut self.0;
        let (len, lines) = lines::split(&text, last);
        for line in lines {
            let to_line_end = text.slice(0..line.end);
            let (scanner, mark) = (rows.walker.scanner(to_line_end), rows.mark());
            let start = scanner.space(line.start);
            if start == line.end {
                continue;
            }
            let error = match rows.record(to_line_end, start, HINT).map(|end| scanner.space(end)) {
                Ok(end) if end == line.end => continue,
                Ok(end) => scanner.expected(end, "the end of the line"),
                Err(error) => error,
            };
            rows.rewind(mark);
            let at = error.at;
            rows.reject_syntax(&text, line, at, format!("{error}{HINT}"), false);
        }
        Ok(rows.finish(text, len))
    }
}
