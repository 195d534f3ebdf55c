//! From records to columns.

use std::ops::Range;

use bulk_core::{
    BadValue, Result, Type,
    charset::Charset,
    convert::{BadValues, ColumnSpec, JsonReader, TextOptions, Texts, TextsBuilder, TimeOptions},
    json::{Json, JsonPath, Kind, Pointer, Step, SyntaxError},
    padded::Padded,
    page::Values,
    plugin::{Malformed, Parsed},
    reject::Faults,
};

use crate::{
    escapes::InvalidEscapes,
    members::{Places, RECORD, Span, Walker},
};

/// Where a column's value is in its record.
pub(crate) enum Location {
    Pointer(Pointer),
    Path(JsonPath),
}

impl Location {
    pub(crate) fn member(name: &str) -> Self {
        Self::Pointer([name.to_owned()].into_iter().collect())
    }

    /// A path that names one place is a pointer, which is found without another pass.
    pub(crate) fn path(path: &JsonPath) -> Self {
        let tokens = path.steps().iter().map(|step| match step {
            Step::Member(name) => Some(name.clone()),
            Step::Index(index @ 0..) => Some(index.to_string()),
            _ => None,
        });
        tokens.collect::<Option<_>>().map_or_else(|| Self::Path(path.clone()), Self::Pointer)
    }
}

/// What a column does with a value of another kind.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mismatch {
    ReadText,
    Cast,
    Refuse,
}

struct Column {
    name: String,
    ty: Type,
    place: usize,
    /// A query to run on the value at `place`.
    path: Option<JsonPath>,
    mismatch: Mismatch,
    reader: JsonReader,
    heeds_null_string: bool,
}

/// The compiled columns of a parser.
pub(crate) struct Table {
    columns: Vec<Column>,
    places: Places,
    escapes: InvalidEscapes,
    /// The job's charset, if the parser takes one.
    charset: Option<Charset>,
    null_string: Option<String>,
    /// The place of a member that no column takes, if that is a bad value.
    extra: Option<usize>,
}

impl Table {
    pub(crate) fn new(
        escapes: InvalidEscapes,
        charset: Option<Charset>,
        null_string: Option<String>,
    ) -> Self {
        Self {
            columns: Vec::new(),
            places: Places::new(),
            escapes,
            charset,
            null_string,
            extra: None,
        }
    }

    /// Makes each member of a record that no column takes a bad value, unless it is null.
    pub(crate) fn refuse_extra_members(&mut self) {
        self.extra = Some(self.places.add_extra());
    }

    pub(crate) fn add(
        &mut self,
        spec: &ColumnSpec,
        (time, text): (&TimeOptions, &TextOptions),
        location: Location,
        mismatch: Mismatch,
    ) -> Result<()> {
        let reader = JsonReader::new(spec.ty(), &spec.options.notation(time, text))
            .map_err(|error| error.at(format_args!("column {:?}", spec.name)))?;
        let reader = if mismatch == Mismatch::ReadText { reader } else { reader.casting() };
        let (place, path) = match location {
            Location::Pointer(pointer) => (self.places.add(&pointer), None),
            Location::Path(path) => (RECORD, Some(path)),
        };
        self.columns.push(Column {
            name: spec.name.clone(),
            ty: spec.ty(),
            place,
            path,
            mismatch,
            reader,
            heeds_null_string: spec.heeds_null_string(text),
        });
        Ok(())
    }

    /// Enough text that each column has some hundreds of values.
    pub(crate) fn page_bytes(&self) -> usize {
        (self.columns.len() * (8 << 10)).clamp(256 << 10, 2 << 20)
    }

    pub(crate) fn escapes(&self) -> InvalidEscapes {
        self.escapes
    }
}

/// The records of one page, as they are found.
pub(crate) struct Rows<'a> {
    table: &'a Table,
    pub(crate) walker: Walker<'a>,
    /// For each row, a span for each place.
    spans: Vec<Span>,
    malformed: Vec<Malformed>,
}

/// How much [`Rows`] held at some time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    spans: usize,
    malformed: usize,
}

impl<'a> Rows<'a> {
    pub(crate) fn new(table: &'a Table) -> Self {
        let walker = Walker::new(&table.places, table.escapes);
        Self { table, walker, spans: Vec::new(), malformed: Vec::new() }
    }

    /// Takes the value at `at` as a record, and returns its end. After an error, rewind.
    #[inline]
    pub(crate) fn record(
        &mut self,
        text: Padded<'_>,
        at: usize,
        array_hint: &str,
    ) -> Result<usize, SyntaxError> {
        if text.get(at) != Some(&b'{') {
            let end = self.walker.scanner(text).value(at)?;
            let kind = Kind::of(&text[at..]);
            let hint = if kind == Kind::Array { array_hint } else { "" };
            self.reject(
                at..end,
                format!("the record is {}, not an object{hint}", kind.described()),
            );
            return Ok(end);
        }
        let first = self.spans.len();
        self.spans.resize(first + self.table.places.len(), Span::default());
        self.walker.walk(text, at, RECORD, &mut self.spans[first..])
    }

    /// Rejects a record whose syntax is sound.
    #[cold]
    pub(crate) fn reject(&mut self, record: Range<usize>, reason: String) {
        let record = record.start as u32..record.end as u32;
        let bad = BadValue::new("", reason);
        self.malformed.push(Malformed {
            at: record.start,
            record,
            column: None,
            bad,
            fatal: false,
        });
    }

    /// Rejects a record that is not JSON, and shows a little of it from `at`.
    #[cold]
    pub(crate) fn reject_syntax(
        &mut self,
        text: &[u8],
        record: Range<usize>,
        at: usize,
        reason: String,
        fatal: bool,
    ) {
        let shown = text[at..record.end]
            .split(|&byte| matches!(byte, b'\n' | b'\r'))
            .next()
            .unwrap_or_default();
        let cut = (16..shown.len()).find(|&cut| shown[cut] & 0xc0 != 0x80).unwrap_or(shown.len());
        let bad = BadValue::new(&shown[..cut], reason);
        let record = record.start as u32..record.end as u32;
        self.malformed.push(Malformed { record, at: at as u32, column: None, bad, fatal });
    }

    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        Mark { spans: self.spans.len(), malformed: self.malformed.len() }
    }

    /// Forgets what was found since `mark`.
    pub(crate) fn rewind(&mut self, mark: Mark) {
        self.spans.truncate(mark.spans);
        self.malformed.truncate(mark.malformed);
    }

    /// Converts the rows, which lie in the first `len` bytes of `text`, and starts afresh.
    pub(crate) fn finish(&mut self, text: Padded<'_>, len: usize) -> Parsed {
        let rows = self.spans.chunks_exact(self.table.places.len());
        let mut faults = Faults::default();
        if simdutf8::basic::from_utf8(&text[..len]).is_err() {
            rows.clone()
                .enumerate()
                .for_each(|(row, spans)| self.check_utf8(text, row, spans, &mut faults));
        }
        if let Some(extra) = self.table.extra {
            for (row, spans) in rows.clone().enumerate().filter(|(_, it)| it[extra].end != 0) {
                self.refuse_extra(text, row, spans[RECORD], &mut faults);
            }
        }
        let convert = |column: &Column| {
            let cells = rows.clone().map(|spans| cell(text, spans[column.place]));
            faults.in_column(&column.name, |faults| column.read(cells, self.table, faults))
        };
        let columns = self.table.columns.iter().map(convert).collect();
        let rows = rows.map(|spans| spans[RECORD].start..spans[RECORD].end).collect();
        self.spans.clear();
        let malformed = std::mem::take(&mut self.malformed);
        Parsed { len, rows, columns, faults, malformed, filtered: 0 }
    }

    fn refuse_extra(&self, text: Padded<'_>, row: usize, record: Span, faults: &mut Faults) {
        let record = cell(text, record).and_then(|it| str::from_utf8(it.bytes()).ok());
        for (name, value) in record.into_iter().flat_map(|it| Json::new(it).members()) {
            let name = name.string().unwrap_or_default();
            if value.kind() != Kind::Null && !self.table.places.wants(&name) {
                let bad = BadValue::new(value.text(), "no column takes this member; add one");
                faults.add(row, Some(&name), bad);
            }
        }
    }

    /// A record is bad if any of it is not UTF-8, even a member that no column takes.
    fn check_utf8(&self, text: Padded<'_>, row: usize, spans: &[Span], faults: &mut Faults) {
        let broken =
            |place: usize| cell(text, spans[place]).filter(|cell| str::from_utf8(cell).is_err());
        let Some(record) = broken(RECORD) else { return };
        let column = self
            .table
            .columns
            .iter()
            .find(|column| column.place != RECORD && broken(column.place).is_some());
        let value = column.and_then(|column| broken(column.place)).map_or(&[][..], Padded::bytes);
        let reason = match self.table.charset {
            Some(charset) => charset.undecodable(&record).reason,
            None => "the text is not Unicode, as JSON must be; convert the file, or read it with \
                     `type: jsonl` and its `charset`"
                .into(),
        };
        faults.add(row, column.map(|column| column.name.as_str()), BadValue::new(value, reason));
    }
}

#[inline(always)]
fn cell(text: Padded<'_>, Span { start, end }: Span) -> Option<Padded<'_>> {
    (end != 0).then(|| text.slice(start as usize..end as usize))
}

impl Column {
    fn read<'a>(
        &self,
        cells: impl ExactSizeIterator<Item = Option<Padded<'a>>>,
        table: &Table,
        faults: &mut BadValues,
    ) -> Values {
        let Table { escapes, null_string, .. } = table;
        let null_string = null_string.as_deref().filter(|_| self.heeds_null_string);
        let is_direct = !escapes.are_allowed() && null_string.is_none() && self.path.is_none();
        if is_direct && self.mismatch != Mismatch::Refuse {
            return self.reader.read(cells, faults);
        }
        let mut texts: Texts = match escapes.are_allowed() {
            true => cells.map(|cell| Some(escapes.repair(&cell?))).collect(),
            false => cells.map(|cell| cell.map(Padded::bytes)).collect(),
        };
        if let Some(path) = &self.path {
            texts = extract(path, &texts);
        }
        let is_null = |cell: &Padded<'_>| {
            let is = |null| str::from_utf8(cell).is_ok_and(|cell| Json::new(cell).is_string(null));
            null_string.is_some_and(is)
        };
        let cells = texts.iter().map(|cell| cell.filter(|cell| !is_null(cell)));
        if self.mismatch == Mismatch::Refuse {
            let cells = cells.clone().enumerate();
            faults.extend(
                cells.filter_map(|(row, cell)| Some((row, self.check_kind(&cell?).err()?))),
            );
        }
        self.reader.read(cells, faults)
    }

    /// Checks that a value needs no cast. Times and json take any kind.
    fn check_kind(&self, cell: &[u8]) -> Result<(), BadValue> {
        let kind = Kind::of(cell);
        let is_integer = || !cell.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
        let fits = match self.ty {
            Type::Boolean => kind == Kind::Boolean,
            Type::Long => kind == Kind::Number && is_integer(),
            Type::Double => kind == Kind::Number && !is_integer(),
            Type::Decimal(_) => kind == Kind::Number,
            Type::String | Type::Binary => kind == Kind::String,
            Type::Timestamp | Type::Date | Type::Json => true,
        };
        if fits || kind == Kind::Null {
            return Ok(());
        }
        Err(BadValue::new(
            cell,
            format!("not written as a {}; to convert it, set `typecast: true`", self.ty),
        ))
    }
}

/// What `path` gives in each record.
fn extract(path: &JsonPath, records: &Texts) -> Texts {
    let mut found = TextsBuilder::new(records.len());
    let mut value = Vec::new();
    for record in records.iter() {
        value.clear();
        match record.and_then(|record| simdutf8::basic::from_utf8(record.bytes()).ok()) {
            Some(record) if path.extract(Json::new(record), &mut value) => found.push_bytes(&value),
            _ => found.push_null(),
        }
    }
    found.finish()
}
