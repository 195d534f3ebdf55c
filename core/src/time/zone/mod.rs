//! Time zones: fixed offsets, and regions of the tz database that is compiled in.

pub(super) mod machine;
mod names;
mod region;
mod token;

use std::{str::FromStr, sync::Arc};

use jiff::tz::TimeZone;
use region::Region;

pub(super) use {names::word, token::read};

/// A time zone. The default is UTC, never the machine's zone. It is cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone(Rules);

#[derive(Clone, Debug, PartialEq)]
enum Rules {
    /// Seconds east of UTC.
    Fixed(i32),
    Region(Arc<Region>),
}

impl Zone {
    pub(super) const UTC: &Self = &Self(Rules::Fixed(0));

    /// The seconds that the zone's clocks are ahead of UTC, at `seconds` since 1970.
    #[inline]
    pub fn offset_at(&self, seconds: i64) -> i32 {
        match &self.0 {
            Rules::Fixed(offset) => *offset,
            Rules::Region(region) => region.offset_at(seconds),
        }
    }

    /// The offset to take from a wall-clock time, in seconds since 1970, to get its instant.
    ///
    /// A time that the clocks skipped or showed twice gets the offset from before the change.
    #[inline]
    pub fn offset_at_local(&self, seconds: i64) -> i32 {
        match &self.0 {
            Rules::Fixed(offset) => *offset,
            Rules::Region(region) => region.offset_at_local(seconds),
        }
    }

    /// The offset, if the zone is a fixed offset and not a region.
    pub fn fixed_offset(&self) -> Option<i32> {
        match self.0 {
            Rules::Fixed(offset) => Some(offset),
            Rules::Region(_) => None,
        }
    }

    /// Appends a region's abbreviation at an instant. A fixed offset has none.
    pub(super) fn push_abbreviation(&self, seconds: i64, out: &mut Vec<u8>) {
        if let Rules::Region(region) = &self.0 {
            region.push_abbreviation(seconds, out);
        }
    }

    fn fixed(offset: i32) -> Self {
        Self(Rules::Fixed(offset))
    }

    fn region(rules: TimeZone) -> Self {
        Self(Rules::Region(Arc::new(Region::new(rules))))
    }
}

impl Default for Zone {
    fn default() -> Self {
        Self::UTC.clone()
    }
}

impl FromStr for Zone {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let offset = token::offset(text.as_bytes()).filter(|&(_, len)| len == text.len());
        let zone = match offset {
            Some((offset, _)) => offset.map(Self::fixed),
            None => names::setting(text),
        };
        zone.ok_or_else(|| {
            let advice = match names::nearest_region(text) {
                Some(name) => format!("did you mean `{name}`?"),
                None => "use a region such as `Asia/Tokyo`, or an offset such as `+09:00`".into(),
            };
            format!("there is no such time zone; {advice}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const JULY_2021: i64 = 1_625_140_800;

    #[test]
    fn settings_resolve_in_order() {
        for (text, minutes) in [
            ("UTC", 0),
            ("Z", 0),
            ("+09:00", 540),
            ("-0330", -210),
            ("GMT+9", 540),
            ("+930", 570),
            ("+5.5", 330),
            ("Etc/GMT+9", -540),
            ("EST", -300),
            ("PDT", -420),
            ("EST5EDT", -240),
            ("CET", 120),
            ("cet", 60),
            ("ROC", 480),
            ("asia/tokyo", 540),
            ("Pacific  Daylight Time", -420),
            ("E. South America Standard Time", -180),
        ] {
            assert_eq!(text.parse::<Zone>().unwrap().offset_at(JULY_2021), minutes * 60, "{text}");
        }
    }

    #[test]
    fn unknown_settings_are_refused_with_advice() {
        for text in ["", "Asia/Atlantis", "+19:00", "+09:60", "+09:00x", "Etc/Unknown"] {
            assert!(text.parse::<Zone>().is_err(), "{text}");
        }
        let message = "Asia/Tokio".parse::<Zone>().unwrap_err();
        assert_eq!(message, "there is no such time zone; did you mean `Asia/Tokyo`?");
    }
}
