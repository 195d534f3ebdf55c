//! The `add_time` filter.

use std::sync::Arc;

use bulk_core::{
    Column, Error, PluginTask, Result, Schema, Session, Type,
    arrow_array::Array,
    bulk_plugin,
    config::{Node, Spanned},
    convert::{BadValues, ColumnOptions, Notation, Texts, TypeName},
    json::Json,
    page::{Page, Timestamp, Values},
    plugin::{Filter, FilterPlugin, OrderedFilter, PageFilter},
    reject::{Faults, Rejects},
    time::{DefaultDate, Format, Zone},
};

use crate::{
    conversion::{Conversion, Unit},
    names,
    rewrite::Nulled,
};

/// Appends a column of times, taken from another column or from the job.
#[bulk_plugin(filter, name = "add_time")]
pub struct AddTimeFilter {
    /// The new column. An input column of its name gets `_` added to its own.
    to_column: ToColumn,
    /// Takes each row's time from a column.
    from_column: Option<FromColumn>,
    /// Takes the times from the job, in place of `from_column`.
    from_value: Option<Spanned<FromValue>>,
    /// With false, a row whose time is bad is skipped; under `json_key`, it gets null.
    #[task(default = true)]
    stop_on_invalid_record: bool,
}

#[derive(PluginTask)]
struct ToColumn {
    /// The column's name.
    name: Spanned<String>,
    /// `timestamp`, `long` or `date`.
    #[task(rename = "type", default = "timestamp")]
    type_name: Spanned<TypeName>,
    /// What a long counts since 1970: `sec`, `milli`, `micro` or `nano`.
    #[task(default = "sec")]
    unix_timestamp_unit: Unit,
}

#[derive(PluginTask)]
struct FromColumn {
    /// A column of text, numbers, timestamps, dates or json.
    name: Spanned<String>,
    /// For a json column, the top-level member that holds the time.
    json_key: Option<String>,
    #[task(flatten)]
    spelling: Spelling,
}

#[derive(PluginTask)]
struct FromValue {
    /// Where the times come from.
    #[task(default = "fixed_time")]
    mode: Mode,
    /// The time, for `fixed_time`: text, or a number since 1970.
    value: Option<Node>,
    /// The first time, for `incremental_time`.
    from: Option<Node>,
    /// The last time, for `incremental_time`.
    to: Option<Node>,
    #[task(flatten)]
    spelling: Spelling,
}

/// Where the times come from.
#[derive(Clone, Copy, PluginTask)]
enum Mode {
    /// `value`, for every row.
    #[task(rename = "fixed_time")]
    Fixed,
    /// When the job began, for every row.
    #[task(rename = "upload_time")]
    Upload,
    /// A second more for each row of a task, from `from` to `to` and round again.
    #[task(rename = "incremental_time")]
    Incremental,
}

#[derive(PluginTask)]
struct Spelling {
    /// What a number counts since 1970: `sec`, `milli`, `micro` or `nano`.
    #[task(default = "sec")]
    unix_timestamp_unit: Unit,
    /// The format of text.
    #[task(default = "%Y-%m-%d %H:%M:%S %z", alias = "format")]
    timestamp_format: Format,
    /// The zone of text that names none.
    timezone: Option<Zone>,
    /// Stands in for `timezone`.
    #[task(default = "UTC")]
    default_timezone: Zone,
    /// The date of text that has none.
    date: Option<DefaultDate>,
    /// Stands in for `date`.
    #[task(default = "1970-01-01")]
    default_date: DefaultDate,
}

impl Spelling {
    fn notation(&self) -> Notation {
        Notation {
            format: Some(self.timestamp_format.clone()),
            zone: self.timezone.as_ref().unwrap_or(&self.default_timezone).clone(),
            date: self.date.unwrap_or(self.default_date),
            unit: self.unix_timestamp_unit.0,
            ..Notation::default()
        }
    }

    /// The time that an option gives, as text or as a number.
    fn instant(&self, node: &Node) -> Result<Timestamp> {
        let json = Values::Json(vec![node.to_json().to_string()].into());
        let notation = self.notation();
        let mut bad = BadValues::new();
        let read = Conversion::time(Type::Json, &notation, Type::Timestamp, &notation)?;
        match (read.apply(&json, &mut bad), bad.pop()) {
            (_, Some((_, bad))) => Err(node.error(bad.reason)),
            (Values::Timestamp(one), None) if one.micros().is_valid(0) => Ok(one.value(0)),
            _ => Err(node.error("expected a time")),
        }
    }
}

impl ToColumn {
    fn ty(&self) -> Result<Type> {
        match *self.type_name {
            name @ (TypeName::Timestamp | TypeName::Long | TypeName::Date) => {
                Ok(ColumnOptions::default().ty(name))
            }
            _ => Err(self.type_name.error("expected `timestamp`, `long` or `date`")),
        }
    }

    /// A date is the day in the zone that the time was read in.
    fn conversion(&self, from: Type, spelling: &Spelling) -> Result<Conversion> {
        let reading = spelling.notation();
        let writing = Notation { unit: self.unix_timestamp_unit.0, ..reading.clone() };
        Conversion::time(from, &reading, self.ty()?, &writing)
    }

    fn append_to(&self, input: &Schema) -> Result<Schema> {
        let mut columns = input.to_vec();
        for at in (0..input.len()).filter(|&at| input[at].name == *self.name) {
            let mut name = format!("{}_", self.name);
            while columns.iter().any(|column| column.name == name) {
                name.push('_');
            }
            columns[at].name = name;
        }
        columns.push(Column::new(self.name.as_str(), self.ty()?));
        Ok(columns.into_iter().collect())
    }
}

impl AddTimeFilter {
    fn copier(&self, from: &FromColumn, input: &Schema) -> Result<Filter> {
        let source = names::column(input, &from.name)?;
        let ty = input[source].ty;
        if ty == Type::Json && from.json_key.is_none() {
            return Err(from.name.error("this is a json column, so `json_key` must name a member"));
        }
        let json_key = from.json_key.clone().filter(|_| ty == Type::Json);
        Ok(Filter::Parallel(Box::new(Copier {
            source,
            name: input[source].name.clone(),
            nulled: (json_key.is_some() && !self.stop_on_invalid_record).then(Nulled::default),
            json_key,
            conversion: self
                .to_column
                .conversion(ty, &from.spelling)
                .map_err(names::at(&from.name))?,
        })))
    }

    fn counter(&self, from: &Spanned<FromValue>, session: &Session) -> Result<Filter> {
        let instant = |node| from.spelling.instant(node);
        let (first, last) = match (from.mode, &from.value, &from.from, &from.to) {
            (Mode::Upload, ..) => (session.time(), session.time()),
            (Mode::Fixed, Some(value), None, None) => (instant(value)?, instant(value)?),
            (Mode::Fixed, ..) => return Err(from.error("`fixed_time` takes `value` alone")),
            (Mode::Incremental, None, Some(first), Some(last)) => (instant(first)?, instant(last)?),
            (Mode::Incremental, ..) => {
                return Err(from.error("`incremental_time` takes `from` and `to`, and no `value`"));
            }
        };
        if last < first {
            return Err(from.error("`to` is before `from`"));
        }
        let counter = Counter {
            name: self.to_column.name.as_str().into(),
            conversion: Arc::new(self.to_column.conversion(Type::Timestamp, &from.spelling)?),
            first,
            period: ((last.nanos() - first.nanos()) / 1_000_000_000) as i64 + 1,
            next: 0,
        };
        Ok(match counter.period {
            1 => Filter::parallel(move |page, rejects| counter.clone().apply(page, rejects)),
            _ => Filter::Ordered(Box::new(move || Box::new(counter.clone()))),
        })
    }
}

impl FilterPlugin for AddTimeFilter {
    fn open(&self, session: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        let schema = self.to_column.append_to(input)?;
        match (&self.from_column, &self.from_value) {
            (Some(from), None) => Ok((schema, self.copier(from, input)?)),
            (None, Some(from)) => Ok((schema, self.counter(from, session)?)),
            _ => {
                Err(Error::config("`add_time` takes exactly one of `from_column` and `from_value`"))
            }
        }
    }

    fn skips_invalid(&self) -> bool {
        !self.stop_on_invalid_record
    }
}

/// Takes each row's time from a column.
struct Copier {
    source: usize,
    name: String,
    json_key: Option<String>,
    conversion: Conversion,
    /// Set if a bad value becomes null.
    nulled: Option<Nulled>,
}

impl Copier {
    fn times(&self, source: &Values, bad: &mut BadValues) -> Values {
        let (Values::Json(documents), Some(key)) = (source, &self.json_key) else {
            return self.conversion.apply(source, bad);
        };
        let members = documents.iter().map(|text| Some(Json::new(text?).member(key)?.text()));
        let members = Values::Json(members.collect::<Texts>().into_strings(bad));
        self.conversion.apply(&members, bad)
    }
}

impl PageFilter for Copier {
    fn apply(&self, page: Page, rejects: &mut Rejects) -> Result<Page> {
        let mut faults = Faults::default();
        let convert = |bad: &mut BadValues| self.times(&page.columns()[self.source], bad);
        let times = match &self.nulled {
            Some(nulled) => nulled.in_column(&self.name, convert),
            None => faults.in_column(&self.name, convert),
        };
        Ok(rejects.remove(append(page, times), faults))
    }
}

/// Gives each row the next of `period` times that are a second apart.
#[derive(Clone)]
struct Counter {
    name: Arc<str>,
    conversion: Arc<Conversion>,
    first: Timestamp,
    period: i64,
    next: i64,
}

impl OrderedFilter for Counter {
    fn apply(&mut self, page: Page, rejects: &mut Rejects) -> Result<Page> {
        let (seconds, nanos) = (self.first.seconds(), self.first.subsec_nanos());
        let instants = (0..page.rows()).map(|_| {
            let step = self.next;
            self.next = if step + 1 == self.period { 0 } else { step + 1 };
            Timestamp::new(seconds + step, nanos)
        });
        let (instants, mut faults) = (Values::Timestamp(instants.collect()), Faults::default());
        let times = faults.in_column(&self.name, |bad| self.conversion.apply(&instants, bad));
        Ok(rejects.remove(append(page, times), faults))
    }
}

fn append(page: Page, values: Values) -> Page {
    let columns = page.columns().iter().cloned().chain([values]).collect();
    page.with_columns(columns)
}
