//! Printing timestamps and dates.
//!
//! [`render`] defines what each item prints. Where items of a fixed width stand together, a
//! [`Stencil`] prints them all at once.

mod render;
mod stencil;

use render::Moment;
use stencil::Stencil;

use super::{
    Format, Zone,
    calendar::SECONDS_PER_DAY,
    format::{Item, Pad},
};
use crate::page::Timestamp;

/// The start of 1973, by when every region's offset was whole minutes.
const END_OF_MEAN_TIME: i64 = 94_694_400;

/// Prints in one format and zone. Build it once for a column.
#[derive(Clone, Debug)]
pub struct TimePrinter {
    zone: Zone,
    usual: Program,
    /// For values with nanoseconds, where the format is the default.
    fine: Option<Program>,
    /// Before this second the default format may meet an offset that is not whole minutes.
    odd_offsets_end: i64,
    /// For dates, which no zone moves.
    date: Program,
}

#[derive(Clone, Debug)]
struct Program {
    format: Format,
    steps: Vec<Step>,
}

#[derive(Clone, Debug)]
enum Step {
    Stencil(Stencil),
    Item(Item),
}

impl TimePrinter {
    /// A printer that shows instants on the clocks of `zone`.
    ///
    /// With no format, a timestamp prints as `%Y-%m-%d %H:%M:%S.%6N %z`, with nine digits or the
    /// offset's seconds when it needs them, and a date prints as `%Y-%m-%d`.
    pub fn new(format: Option<&Format>, zone: &Zone) -> Self {
        let program = |default, zone| {
            Program::new(format.cloned().unwrap_or_else(|| Format::built_in(default)), zone)
        };
        Self {
            zone: zone.clone(),
            usual: program("%F %T.%6N %z", zone),
            fine: format.is_none().then(|| program("%F %T.%9N %z", zone)),
            odd_offsets_end: match (format, zone.fixed_offset()) {
                (None, None) => END_OF_MEAN_TIME,
                (None, Some(offset)) if offset % 60 != 0 => i64::MAX,
                _ => i64::MIN,
            },
            date: program("%F", Zone::UTC),
        }
    }

    /// Appends an instant.
    #[inline(always)]
    pub fn print(&self, value: Timestamp, out: &mut Vec<u8>) {
        let program = match &self.fine {
            Some(fine) if value.extra_nanos() != 0 => fine,
            _ => &self.usual,
        };
        program.run(value.seconds(), value.subsec_nanos(), &self.zone, out);
        if value.seconds() < self.odd_offsets_end {
            self.finish_offset(value, out);
        }
    }

    /// Appends the seconds that `%z` has left out, without which the text is another instant.
    #[inline(never)]
    fn finish_offset(&self, value: Timestamp, out: &mut Vec<u8>) {
        let seconds = (self.zone.offset_at(value.seconds()).unsigned_abs() % 60) as u8;
        if seconds != 0 {
            out.extend([b'0' + seconds / 10, b'0' + seconds % 10]);
        }
    }

    /// Appends a date, given in days since 1970. Its time of day is midnight, UTC.
    #[inline(always)]
    pub fn print_date(&self, days: i32, out: &mut Vec<u8>) {
        self.date.run(i64::from(days) * SECONDS_PER_DAY, 0, Zone::UTC, out);
    }

    /// False if no value can print `byte`, so that a writer need not look for it.
    pub fn may_print(&self, byte: u8) -> bool {
        self.usual.format.items().iter().any(|item| may_print(item, byte))
    }

    /// Prints without stencils.
    #[cfg(test)]
    pub(super) fn print_plainly(&self, value: Timestamp, out: &mut Vec<u8>) {
        let moment = Moment::new(value.seconds(), value.subsec_nanos(), &self.zone);
        render::items(self.usual.format.items(), &moment, out);
    }
}

impl Program {
    fn new(format: Format, zone: &Zone) -> Self {
        let mut steps = Vec::new();
        for item in format.items() {
            if let Some(Step::Stencil(stencil)) = steps.last_mut()
                && stencil.push(item, zone)
            {
                continue;
            }
            let mut stencil = Stencil::default();
            let fits = stencil.push(item, zone);
            steps.push(if fits { Step::Stencil(stencil) } else { Step::Item(item.clone()) });
        }
        Self { format, steps }
    }

    #[inline(always)]
    fn run(&self, seconds: i64, nanos: u32, zone: &Zone, out: &mut Vec<u8>) {
        match self.steps.as_slice() {
            [Step::Stencil(stencil)] if Stencil::suits(seconds) => {
                stencil.print(&Moment::new(seconds, nanos, zone), out);
            }
            _ => self.run_steps(seconds, nanos, zone, out),
        }
    }

    #[inline(never)]
    fn run_steps(&self, seconds: i64, nanos: u32, zone: &Zone, out: &mut Vec<u8>) {
        let moment = &Moment::new(seconds, nanos, zone);
        if !Stencil::suits(seconds) {
            return render::items(self.format.items(), moment, out);
        }
        for step in &self.steps {
            match step {
                Step::Stencil(stencil) => stencil.print(moment, out),
                Step::Item(item) => render::item(item, moment, out),
            }
        }
    }
}

fn may_print(item: &Item, byte: u8) -> bool {
    let is_numeric = |pad| byte.is_ascii_digit() || (byte == b' ' && pad == Pad::Space);
    match item {
        Item::Literal(text) | Item::Space(text) => text.as_bytes().contains(&byte),
        Item::Number(number) => {
            is_numeric(number.pad) || (byte == b'-' && number.field.range().contains(&-1))
        }
        Item::Fraction { .. } => byte.is_ascii_digit(),
        Item::Name(_) => byte.is_ascii_alphabetic(),
        Item::Offset(offset) => is_numeric(offset.pad) || b"+-:Z".contains(&byte),
        Item::ZoneName(_) => byte.is_ascii_alphanumeric() || b"+-:".contains(&byte),
        Item::Padded { fill, .. } if byte == *fill => true,
        Item::Padded { items, .. } | Item::Optional(items) => {
            items.iter().any(|item| may_print(item, byte))
        }
    }
}
