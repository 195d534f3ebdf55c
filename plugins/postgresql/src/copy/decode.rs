//! Rows in the binary format, to columns.
//!
//! A row is a count, and then each field as a length (-1 for NULL) and that many bytes. Decoding
//! keeps a position for each row and moves them all on by one field per column, so that the loop
//! for a column does one thing, and no row waits for the one before it.

use std::{mem::discriminant, sync::Arc};

use bulk_core::{
    BadValue, Error, Result, Type,
    arrow_array::{BooleanArray, Date32Array, Float64Array, Int64Array},
    arrow_buffer::{BooleanBuffer, NullBuffer},
    convert::{BadValues, Texts, TextsBuilder},
    padded::{Padded, PaddedBuf},
    page::{Decimals, Timestamp, Timestamps, Values},
    reject::Faults,
    time::Date,
};
use bulk_plugin_sql::dialect::{BATCH_BYTES, Batch, Field, Form};
use tokio_postgres::{
    Column,
    types::{Kind, Type as Pg},
};

use super::{EPOCH_DAYS, EPOCH_MICROS, malformed, numeric};
use crate::types::{Money, built_in};

const AS_TEXT: &str =
    "to read the column as text, give it `value_type: string` in `column_options`";

/// How to read the columns of one query.
pub(super) struct Decoder(Vec<Reading>);

struct Reading {
    name: String,
    /// The type that arrives.
    arrives: Pg,
    /// What the server is to make of the column, which is written `$`, if it cannot come as it is.
    cast: Option<&'static str>,
    carrier: Type,
}

impl Decoder {
    /// `wanted` was planned earlier, and `actual` is what the query gives now.
    pub fn new(wanted: &[(Field, Form)], actual: &[Column], money: &Money) -> Result<Arc<Self>> {
        let readings = wanted.iter().zip(actual).map(|((field, form), column)| {
            let (ty, carrier) = (column.type_(), form.carrier(field));
            let (_, class) = built_in(ty, column.type_modifier(), money);
            let is_as_planned = *form != Form::Own
                || carrier == Type::String
                || discriminant(&class) == discriminant(&field.ty.class)
                    && class.carrier() == carrier;
            let (arrives, cast) = arrival(ty, *form, carrier);
            let name = field.name.clone();
            (is_as_planned && name == column.name()).then_some(Reading {
                name,
                arrives,
                cast,
                carrier,
            })
        });
        match readings.collect() {
            Some(readings) if wanted.len() == actual.len() => Ok(Arc::new(Self(readings))),
            _ => Err(Error::outdated("the columns of the query changed during the run")),
        }
    }

    /// The query, with the casts that its columns need.
    pub fn query(&self, sql: &str) -> String {
        if self.0.iter().all(|reading| reading.cast.is_none()) {
            return sql.into();
        }
        let names: Vec<_> = (0..self.0.len()).map(|at| format!("c{at}")).collect();
        let cast =
            |(reading, name): (&Reading, &String)| reading.cast.unwrap_or("$").replace('$', name);
        let (casts, names) =
            (self.0.iter().zip(&names).map(cast).collect::<Vec<_>>(), names.join(", "));
        format!("WITH _bulk ({names}) AS ({sql}\n) SELECT {} FROM _bulk", casts.join(", "))
    }
}

/// The type in which a column of type `ty` arrives, and the cast that makes it so.
fn arrival(ty: &Pg, form: Form, carrier: Type) -> (Pg, Option<&'static str>) {
    let is_nested = matches!(ty.kind(), Kind::Array(_) | Kind::Composite(_))
        || *ty == Pg::RECORD
        || ty.name() == "hstore";
    match *ty {
        _ if form == Form::Json && is_nested => (Pg::TEXT, Some("to_json($)")),
        Pg::BIT if carrier == Type::Boolean => (Pg::BOOL, Some("$ = B'1'")),
        Pg::MONEY if carrier != Type::String => (Pg::NUMERIC, Some("$::numeric")),
        _ if carrier != Type::String => (ty.clone(), None),
        Pg::TEXT | Pg::VARCHAR | Pg::BPCHAR | Pg::NAME | Pg::JSON => (Pg::TEXT, None),
        Pg::JSONB | Pg::UUID => (ty.clone(), None),
        Pg::NUMERIC => (Pg::TEXT, Some("$::text")),
        _ if matches!(ty.kind(), Kind::Enum(_)) => (Pg::TEXT, None),
        // A cast to text is not always the text that a client sees, and `IS NULL` is true of a
        // record of NULLs.
        _ => (Pg::TEXT, Some("CASE num_nulls($) WHEN 0 THEN concat($) END")),
    }
}

/// Rows as they arrive. Copying each at once lets the driver use its buffer again.
pub(super) struct Arrivals {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Arrivals {
    pub fn new() -> Self {
        // With room for the row that fills it.
        Self { bytes: Vec::with_capacity(BATCH_BYTES + BATCH_BYTES / 16), ends: Vec::new() }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.bytes.len() + size_of_val(&self.ends[..]) >= BATCH_BYTES
    }

    #[inline]
    pub fn push(&mut self, row: &[u8]) {
        self.bytes.extend_from_slice(row);
        self.ends.push(self.bytes.len());
    }

    /// The batch, unless no row has arrived.
    pub fn finish(self, decoder: &Arc<Decoder>) -> Option<Box<dyn Batch>> {
        let (decoder, bytes, ends) = (decoder.clone(), self.bytes.into(), self.ends);
        (!ends.is_empty()).then(|| Box::new(Rows { decoder, bytes, ends }) as _)
    }
}

/// Rows, back to back.
struct Rows {
    decoder: Arc<Decoder>,
    bytes: PaddedBuf,
    ends: Vec<usize>,
}

impl Batch for Rows {
    fn rows(&self) -> usize {
        self.ends.len()
    }

    fn bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&self.ends[..])
    }

    fn decode(&self, faults: &mut Faults) -> Result<Vec<Values>> {
        let starts = [0].iter().chain(&self.ends).take(self.ends.len());
        let positions = starts.map(|start| start + size_of::<u16>()).collect();
        let mut fields = Fields { bytes: self.bytes.padded(), positions };
        let column = |it: &Reading| faults.in_column(&it.name, |faults| fields.column(it, faults));
        let columns = self.decoder.0.iter().map(column).collect();
        if fields.positions == self.ends { Ok(columns) } else { Err(malformed()) }
    }
}

/// Where the next field of each row is. A position may run past the end, where all reads as junk
/// that the check after the last column throws away.
struct Fields<'a> {
    bytes: Padded<'a>,
    positions: Vec<usize>,
}

impl<'a> Fields<'a> {
    fn column(&mut self, reading: &Reading, faults: &mut BadValues) -> Values {
        let longs =
            |(values, nulls): (Vec<i64>, _)| Values::Long(Int64Array::new(values.into(), nulls));
        let doubles = |(values, nulls): (Vec<f64>, _)| {
            Values::Double(Float64Array::new(values.into(), nulls))
        };
        match (&reading.arrives, reading.carrier) {
            (&Pg::BOOL, _) => {
                let (values, nulls) = self.fixed(|[byte]| byte != 0);
                Values::Boolean(BooleanArray::new(values.into(), nulls))
            }
            (&Pg::INT2, _) => longs(self.fixed(|it| i16::from_be_bytes(it).into())),
            (&Pg::INT4, _) => longs(self.fixed(|it| i32::from_be_bytes(it).into())),
            (&Pg::OID, _) => longs(self.fixed(|it| u32::from_be_bytes(it).into())),
            (&Pg::INT8, _) => longs(self.fixed(i64::from_be_bytes)),
            (&Pg::FLOAT4, _) => doubles(self.fixed(|it| f32::from_be_bytes(it).into())),
            (&Pg::FLOAT8, _) => doubles(self.fixed(f64::from_be_bytes)),
            (&Pg::DATE, _) => self.dates(faults),
            (&Pg::TIME, _) => self.timestamps(0, faults),
            (_, Type::Timestamp) => self.timestamps(EPOCH_MICROS, faults),
            (_, Type::Decimal(ty)) => {
                let units = self.each().enumerate().map(|(row, field)| {
                    let bad =
                        |value| BadValue::new(value, format!("does not fit a decimal; {AS_TEXT}"));
                    numeric::read(&field?, ty.scale).map_err(|it| faults.push((row, bad(it)))).ok()
                });
                let (units, valid): (_, Vec<_>) =
                    units.map(|it| (it.unwrap_or(0), it.is_some())).unzip();
                Values::Decimal(Decimals::new(ty, units, None, nulls(valid.into())))
            }
            (&Pg::BYTEA, _) => Values::Binary(self.texts(TextsBuilder::push).into_binary(faults)),
            (&Pg::UUID, _) => Values::String(self.texts(push_uuid).into_strings(faults)),
            (&Pg::JSONB, _) => Values::String(self.texts(push_jsonb).into_strings(faults)),
            _ => Values::String(self.texts(TextsBuilder::push).into_strings(faults)),
        }
    }

    /// A column of `N` bytes a value. NULLs cost no branch, since nothing could predict it.
    #[inline(never)]
    fn fixed<const N: usize, T: Copy + Default>(
        &mut self,
        read: impl Fn([u8; N]) -> T,
    ) -> (Vec<T>, Option<NullBuffer>) {
        let (bytes, rows) = (self.bytes, self.positions.len());
        let mut values = vec![T::default(); rows];
        let words =
            self.positions.chunks_mut(64).zip(values.chunks_mut(64)).map(|(positions, values)| {
                let mut word = 0_u64;
                for (bit, (position, value)) in positions.iter_mut().zip(values).enumerate() {
                    let at = bytes.len().min(*position);
                    let is_valid = *bytes.load(at) == (N as u32).to_be_bytes();
                    *value = std::hint::select_unpredictable(
                        is_valid,
                        read(*bytes.load(at + 4)),
                        T::default(),
                    );
                    *position += 4 + N * usize::from(is_valid);
                    word |= u64::from(is_valid) << bit;
                }
                word.to_le()
            });
        let valid = BooleanBuffer::new(words.collect(), 0, rows);
        (values, nulls(valid))
    }

    /// The next field of each row.
    #[inline(always)]
    fn each(&mut self) -> impl ExactSizeIterator<Item = Option<Padded<'a>>> {
        let bytes = self.bytes;
        self.positions.iter_mut().map(move |position| {
            let len = usize::try_from(i32::from_be_bytes(*bytes.load(bytes.len().min(*position))));
            let start = *position + 4;
            *position = start + len.unwrap_or(0);
            (len.is_ok() && *position <= bytes.len()).then(|| bytes.slice(start..*position))
        })
    }

    #[inline(never)]
    fn texts(&mut self, push: impl Fn(&mut TextsBuilder, Padded<'a>)) -> Texts {
        let mut texts = TextsBuilder::new(self.positions.len());
        for field in self.each() {
            match field {
                Some(field) => push(&mut texts, field),
                None => texts.push_null(),
            }
        }
        texts.finish()
    }

    fn dates(&mut self, faults: &mut BadValues) -> Values {
        let (mut days, nulls) = self.fixed(|it| i32::from_be_bytes(it).saturating_add(EPOCH_DAYS));
        let ends = (i32::MIN + EPOCH_DAYS, i32::MAX);
        let nulls = keep_years(&mut days, nulls, |day| Date::DAYS.contains(&day), ends, faults);
        Values::Date(Date32Array::new(days.into(), nulls))
    }

    fn timestamps(&mut self, epoch: i64, faults: &mut BadValues) -> Values {
        let (mut micros, nulls) = self.fixed(|it| i64::from_be_bytes(it).saturating_add(epoch));
        let range =
            Timestamp::SECONDS.start() * 1_000_000..(Timestamp::SECONDS.end() + 1) * 1_000_000;
        let ends = (i64::MIN + epoch, i64::MAX);
        let nulls = keep_years(&mut micros, nulls, |it| range.contains(&it), ends, faults);
        Values::Timestamp(Timestamps::new(micros, None, nulls))
    }
}

fn nulls(valid: BooleanBuffer) -> Option<NullBuffer> {
    Some(NullBuffer::new(valid)).filter(|nulls| nulls.null_count() > 0)
}

/// Makes nulls and faults of the values that do not fit. `infinities` are the two that have names.
fn keep_years<T: Copy + Default + Ord>(
    values: &mut [T],
    nulls: Option<NullBuffer>,
    fits: impl Fn(T) -> bool,
    infinities: (T, T),
    faults: &mut BadValues,
) -> Option<NullBuffer> {
    if values.iter().fold(true, |all, value| all & fits(*value)) {
        return nulls;
    }
    let kept = NullBuffer::from_iter(values.iter().map(|value| fits(*value)));
    for (row, value) in values.iter_mut().enumerate().filter(|(_, value)| !fits(**value)) {
        let shown = match std::mem::take(value) {
            value if value == infinities.0 => "-infinity",
            value if value == infinities.1 => "infinity",
            value if value < T::default() => "a time BC",
            _ => "a time after 9999",
        };
        faults.push((
            row,
            BadValue::new(shown, format!("is outside the years 0001 to 9999; {AS_TEXT}")),
        ));
    }
    NullBuffer::union(nulls.as_ref(), Some(&kept))
}

/// The first byte is the format's version.
fn push_jsonb(texts: &mut TextsBuilder, field: Padded<'_>) {
    texts.push(field.slice(field.len().min(1)..field.len()));
}

fn push_uuid(texts: &mut TextsBuilder, field: Padded<'_>) {
    const PLACES: [usize; 16] = [0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34];
    let mut text = [b'-'; 36];
    for (byte, at) in field.load::<16>(0).iter().zip(PLACES) {
        text[at..at + 2].copy_from_slice(&super::hex(*byte));
    }
    texts.push_bytes(&text);
}
