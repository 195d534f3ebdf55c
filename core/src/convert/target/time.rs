//! To timestamp and date.

use std::iter;

use arrow_array::Date32Array;
use arrow_buffer::NullBuffer;

use super::Target;
use crate::{
    convert::{
        EpochUnit, Exact, Notation, Reason,
        exact::{Excess, Misfit},
    },
    padded::Padded,
    page::{Timestamp, Timestamps, Values},
    time::{Date, Format, SECONDS_PER_DAY as DAY, TimeError, TimeParser, Zone},
};

const DAY_MICROS: i64 = DAY * 1_000_000;
/// The first day of the year 1000, before which a year may have been cut short.
const FULL_YEARS: i32 = -354_285;
const OUT_OF_RANGE: &str = "outside the years 0001 to 9999";

/// What timestamps and dates share: the formats to try in turn, and the meaning of a number.
pub(in crate::convert) struct Times {
    first: TimeParser,
    others: Vec<TimeParser>,
    formats_agree: bool,
    zone: Zone,
    unit: EpochUnit,
    /// The day before which a text has to spell its year with four digits.
    doubted_before: i32,
    pub exact: bool,
}

impl Times {
    fn new(format: &Format, notation: &Notation) -> Self {
        let parser = |format| TimeParser::new(format, &notation.zone, notation.date);
        Self {
            first: parser(format),
            others: notation.other_formats.iter().map(parser).collect(),
            formats_agree: notation.formats_agree,
            zone: notation.zone.clone(),
            unit: notation.unit,
            doubted_before: if notation.text.as_written { FULL_YEARS } else { *Date::DAYS.start() },
            exact: true,
        }
    }

    /// What `parse` makes of `cell` with the first format that fits.
    #[inline(always)]
    fn try_parse<T>(
        &self,
        cell: Padded<'_>,
        parse: impl Fn(&TimeParser) -> Option<T>,
    ) -> Option<T> {
        match (cell.len(), self.others.len()) {
            (0, _) => None,
            (_, 0) => parse(&self.first),
            _ => self.try_several(cell, &parse),
        }
    }

    /// It takes ten times as long to rule a format out as to see that a text is usual for it.
    #[inline(never)]
    fn try_several<T>(
        &self,
        cell: Padded<'_>,
        parse: &dyn Fn(&TimeParser) -> Option<T>,
    ) -> Option<T> {
        let all = || iter::once(&self.first).chain(&self.others);
        let usual = self.formats_agree.then(|| all().find(|parser| parser.is_usual(cell)));
        usual.flatten().map_or_else(|| all().find_map(parse), parse)
    }

    /// Like `try_parse`, and says why if no format fits.
    fn parse<T>(&self, parse: impl Fn(&TimeParser) -> Result<T, TimeError>) -> Result<T, Reason> {
        parse(&self.first).or_else(|error| match &self.others[..] {
            [] => Err(error.to_string().into()),
            others => others.iter().find_map(|other| parse(other).ok()).ok_or_else(|| {
                format!("fits none of the {} formats; by the first: {error}", others.len() + 1)
                    .into()
            }),
        })
    }

    /// Refuses the `24` of `15/01/24` as the year 24, which is what `%Y` makes of it.
    fn check_year(&self, day: i32, cell: &[u8]) -> Result<(), Reason> {
        let is_spelled = || {
            let year = format!("{:04}", Date::from_days(day).year);
            cell.windows(year.len()).any(|digits| digits == year.as_bytes())
        };
        match day >= self.doubted_before || is_spelled() {
            true => Ok(()),
            false => Err("its year has fewer than four digits".into()),
        }
    }

    fn instant(&self, number: Exact) -> Result<Timestamp, Reason> {
        let excess = if self.exact { Excess::Refuse } else { Excess::Cut };
        match number.units_at(self.unit.digits_to_nanos(), excess).map(Timestamp::from_nanos) {
            Ok(Some(instant)) => Ok(instant),
            Err(Misfit::TooFine) => {
                Err("finer than a nanosecond, the finest that a timestamp holds".into())
            }
            _ => {
                Err(format!("{OUT_OF_RANGE}, as {} since 1970; check the unit", self.unit.plural())
                    .into())
            }
        }
    }
}

pub(in crate::convert) struct ToTimestamp(pub Times);

impl ToTimestamp {
    pub fn new(notation: &Notation) -> Self {
        let format = notation.timestamp_format().cloned().unwrap_or_default();
        Self(Times::new(&format, notation))
    }
}

impl Target for ToTimestamp {
    type Value = Timestamp;

    #[inline(always)]
    fn quick(&self, cell: Padded<'_>) -> Option<Timestamp> {
        let time = self.0.try_parse(
            cell,
            #[inline(always)]
            |parser| parser.try_parse(cell),
        );
        time.filter(|time| time.micros() >= i64::from(self.0.doubted_before) * DAY_MICROS)
    }

    fn text(&self, cell: Padded<'_>) -> Result<Timestamp, Reason> {
        let time = self.0.parse(|parser| parser.parse(cell))?;
        self.0.check_year(time.seconds().div_euclid(DAY) as i32, &cell).map(|()| time)
    }

    fn number(&self, number: Exact) -> Result<Timestamp, Reason> {
        self.0.instant(number)
    }

    fn column(&self, values: Vec<Timestamp>, nulls: Option<NullBuffer>) -> Values {
        let mut any_extra = 0;
        let micros = values.iter().map(|value| {
            any_extra |= value.extra_nanos();
            value.micros()
        });
        let micros = micros.collect();
        let extra =
            (any_extra != 0).then(|| values.iter().map(|value| value.extra_nanos()).collect());
        Values::Timestamp(Timestamps::new(micros, extra, nulls))
    }
}

pub(in crate::convert) struct ToDate(pub Times);

impl ToDate {
    pub fn new(notation: &Notation) -> Self {
        Self(Times::new(&notation.format.clone().unwrap_or_else(Format::date), notation))
    }
}

impl Target for ToDate {
    type Value = i32;

    #[inline(always)]
    fn quick(&self, cell: Padded<'_>) -> Option<i32> {
        let day = self.0.try_parse(
            cell,
            #[inline(always)]
            |parser| parser.try_parse_date(cell),
        );
        day.filter(|&day| day >= self.0.doubted_before)
    }

    fn text(&self, cell: Padded<'_>) -> Result<i32, Reason> {
        let day = self.0.parse(|parser| parser.parse_date(cell))?;
        self.0.check_year(day, &cell).map(|()| day)
    }

    /// The day on the zone's clocks at that time since 1970.
    fn number(&self, number: Exact) -> Result<i32, Reason> {
        let Times { zone, exact, .. } = &self.0;
        let instant = self.0.instant(number)?;
        let local = instant.seconds() + i64::from(zone.offset_at(instant.seconds()));
        if !Timestamp::SECONDS.contains(&local) {
            return Err(OUT_OF_RANGE.into());
        }
        let day = local.div_euclid(DAY) as i32;
        if *exact && (instant.seconds(), instant.subsec_nanos()) != (midnight(day, zone), 0) {
            return Err("has a time of day, which a date cannot hold; check `timezone`, or use \
                        `type: timestamp`"
                .into());
        }
        Ok(day)
    }

    fn column(&self, values: Vec<i32>, nulls: Option<NullBuffer>) -> Values {
        Values::Date(Date32Array::new(values.into(), nulls))
    }
}

/// The seconds since 1970 at which `day` starts in `zone`.
pub(in crate::convert) fn midnight(day: i32, zone: &Zone) -> i64 {
    let local = i64::from(day) * DAY;
    local - i64::from(zone.offset_at_local(local))
}
