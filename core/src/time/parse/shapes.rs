//! Lists the usual shapes of a format's text, and compiles each into a [`Layout`].
//!
//! An item can have several forms: a fraction has one to nine digits, and a zone is `Z` or
//! `+09:00`. A shape picks one form of each. It is kept only if the scan is sure to split its text
//! at the same places, so the two readers cannot disagree.

use super::{
    fields::first_short_year,
    layout::{Class, Extras, Lane, Layout, Layouts, Numbers, Pattern, Place, ZonePlace},
};
use crate::time::{
    Date, Format,
    format::{Dialect, Field, Item, Name, Names, Number, Pad},
};

/// Past this many shapes, the unlikely ones are left to the scan.
const MOST_SHAPES: usize = 96;

// Each `base` is a typical member. All but the digits let in a few other bytes, which spell no
// name or sign when the layout reads them.
const DIGIT: Class = Class { base: b'0', span: 9 };
const LETTER: Class = Class { base: b'A', span: 0x3f };
const CAPITAL: Class = Class { base: b'A', span: 0x1f };
const SIGN: Class = Class { base: b'+', span: b'+' ^ b'-' };

/// The layouts of a format. It has none if it holds an item that only the scan reads.
pub fn layouts(format: &Format, default: Date) -> Layouts {
    let mut shapes = vec![Shape::new(default, format.dialect())];
    for item in format.items() {
        shapes = extend(&shapes, item);
    }
    Layouts::new(shapes.into_iter().filter(Shape::is_complete).map(|shape| shape.layout))
}

/// Each of `shapes` followed by each form of `item`, the likeliest first.
fn extend(shapes: &[Shape], item: &Item) -> Vec<Shape> {
    let mut longer = Vec::new();
    for shape in shapes {
        shape.followed_by(item, &mut longer);
    }
    longer.sort_by_key(|shape| shape.rarity);
    longer.truncate(MOST_SHAPES);
    longer
}

/// The start of a layout.
#[derive(Clone)]
struct Shape {
    layout: Layout,
    dialect: Dialect,
    /// How far the forms chosen so far are from the usual ones.
    rarity: u32,
    /// The bytes that may come next without the scan taking them into the last item.
    may_follow: fn(u8) -> bool,
    /// A bit for each lane that has a place.
    lanes: u8,
    twelve_hours: bool,
}

impl Shape {
    fn new(default: Date, dialect: Dialect) -> Self {
        let layout = Layout {
            pattern: Pattern::default(),
            numbers: Numbers::new(default),
            fraction: None,
            zone: None,
            extras: None,
        };
        let may_follow = |_| true;
        Self { layout, dialect, rarity: 0, may_follow, lanes: 0, twelve_hours: false }
    }

    /// The range of a twelve-hour field is checked along with its `AM` or `PM`.
    fn is_complete(&self) -> bool {
        !self.twelve_hours
            || self.layout.extras.as_ref().is_some_and(|extras| extras.half.is_some())
    }

    fn followed_by(&self, item: &Item, shapes: &mut Vec<Self>) {
        let mut form = |rarity: u32, build: &dyn Fn(&mut Self) -> Option<()>| {
            let mut shape = Self { rarity: self.rarity + rarity, ..self.clone() };
            shapes.extend(build(&mut shape).map(|()| shape));
        };
        match *item {
            Item::Literal(ref text) | Item::Space(ref text) => form(0, &|shape| shape.text(text)),
            Item::Number(number) => {
                form(0, &|shape| shape.number(number, number.field.digits()));
                let has_short_form = [Field::Month, Field::Day, Field::Hour, Field::Hour1To12];
                if has_short_form.contains(&number.field) {
                    let is_usual = number.pad != Pad::Zero || number.width == 1;
                    form(if is_usual { 0 } else { 3 }, &|shape| shape.number(number, 1));
                    if number.pad == Pad::Space {
                        form(0, &|shape| shape.spaced_digit(number));
                    }
                }
            }
            Item::Fraction { fewest, most, .. } => {
                for len in fewest..=most.min(9) {
                    form(u32::from(len % 3 != 0), &|shape| shape.fraction(len, most));
                }
            }
            Item::Name(Name { names: Names::HalvesOfDay, .. }) => form(0, &Self::half_of_day),
            Item::Name(Name { names, full, .. }) => {
                for len in 3..=if full { 9 } else { 3 } {
                    form(0, &|shape| shape.name(names, len));
                }
            }
            Item::Offset(_) | Item::ZoneName(_) => {
                form(0, &|shape| shape.offset(Some("")));
                form(0, &|shape| shape.offset(Some(":")));
                form(1, &|shape| shape.offset(None));
                form(0, &Self::zulu);
                if self.dialect != Dialect::Java || matches!(item, Item::ZoneName(_)) {
                    form(0, &|shape| shape.zone_word(3));
                    form(1, &|shape| shape.zone_word(4));
                }
            }
            Item::Padded { .. } | Item::Optional(_) => {}
        }
    }

    fn push(&mut self, class: Class, len: usize) -> Option<Place> {
        let may_follow = std::mem::replace(&mut self.may_follow, |_| true);
        self.layout.pattern.push(class, len).filter(|_| may_follow(class.base))
    }

    fn text(&mut self, text: &str) -> Option<()> {
        text.bytes().try_for_each(|base| self.push(Class { base, span: 0 }, 1).map(drop))
    }

    /// Appends digits, of which the scan would take up to `most`.
    fn digits(&mut self, len: usize, most: usize) -> Option<Place> {
        let place = self.push(DIGIT, len).filter(|_| len <= most)?;
        if len < most {
            self.may_follow = |byte| !byte.is_ascii_digit();
        }
        Some(place)
    }

    /// Fails if the field is there twice.
    fn claim(&mut self, lane: Lane) -> Option<()> {
        let is_free = self.lanes & 1 << lane as u8 == 0;
        self.lanes |= 1 << lane as u8;
        is_free.then_some(())
    }

    fn extras(&mut self) -> &mut Extras {
        self.layout.extras.get_or_insert_default()
    }

    fn number(&mut self, number: Number, len: usize) -> Option<()> {
        let mut place = self.digits(len, number.most).filter(|_| len >= number.fewest)?;
        let lane = match number.field {
            Field::Year => {
                self.layout.numbers.place(Lane::Century, Place { at: place.at, len: 2 });
                place = Place { at: place.at + 2, len: 2 };
                Lane::Year
            }
            Field::ShortYear => {
                self.extras().first_short_year = Some(first_short_year(self.dialect));
                Lane::Year
            }
            Field::Month => Lane::Month,
            Field::Day => Lane::Day,
            Field::Hour | Field::Hour1To12 => Lane::Hour,
            Field::Minute => Lane::Minute,
            Field::Second => Lane::Second,
            _ => return None,
        };
        self.twelve_hours |= number.field == Field::Hour1To12;
        self.layout.numbers.place(lane, place);
        self.claim(lane)
    }

    fn spaced_digit(&mut self, number: Number) -> Option<()> {
        self.text(" ")?;
        self.number(number, 1)
    }

    fn fraction(&mut self, len: usize, most: usize) -> Option<()> {
        let place = self.digits(len, most)?;
        first(&mut self.layout.fraction, place)
    }

    fn letters(&mut self, len: usize) -> Option<Place> {
        let place = self.push(LETTER, len)?;
        self.may_follow = |byte| !byte.is_ascii_alphabetic();
        Some(place)
    }

    fn half_of_day(&mut self) -> Option<()> {
        let place = self.letters(2)?;
        first(&mut self.extras().half, place.at)
    }

    fn name(&mut self, names: Names, len: usize) -> Option<()> {
        let place = self.letters(len)?;
        if names == Names::Weekdays {
            return first(&mut self.extras().weekday, place);
        }
        self.extras().month = Some(place);
        self.claim(Lane::Month)
    }

    /// Appends a sign and hours, then any `separator` and minutes.
    fn offset(&mut self, separator: Option<&str>) -> Option<()> {
        let sign = self.push(SIGN, 1)?.at;
        self.digits(2, 2)?;
        let minutes = match separator {
            Some(separator) => Some(self.text(separator).and_then(|()| self.digits(2, 2))?.at),
            None => None,
        };
        self.may_follow = |byte| !matches!(byte, b'0'..=b':' | b'.' | b',' | b'+');
        first(&mut self.layout.zone, ZonePlace::Offset { sign, minutes })
    }

    /// A zone's name may run on for several words, so it must end the text.
    fn zulu(&mut self) -> Option<()> {
        self.text("Z")?;
        self.may_follow = |_| false;
        first(&mut self.layout.zone, ZonePlace::Utc)
    }

    fn zone_word(&mut self, len: usize) -> Option<()> {
        let place = self.push(CAPITAL, len)?;
        self.may_follow = |_| false;
        first(&mut self.layout.zone, ZonePlace::Word(place))
    }
}

/// Fills `slot`, and fails if it was full.
fn first<T>(slot: &mut Option<T>, value: T) -> Option<()> {
    slot.replace(value).is_none().then_some(())
}
