//! The names of zones: abbreviations, Windows names and those of the tz database.

use std::sync::LazyLock;

use jiff::tz::{self, TimeZone};

use super::Zone;

/// The names that Ruby knows, by their minutes east of UTC. Each has one meaning.
const NAMES: &[(i32, &str)] = &[
    (-720, "IDLW,Y,DATELINE"),
    (-660, "NT,X,SAMOA"),
    (-600, "AHST,CAT,HAST,HST,W,HAWAIIAN"),
    (-540, "AKST,HADT,HDT,V,YST,ALASKAN"),
    (-480, "AKDT,PST,U,YDT,PACIFIC"),
    (-420, "MST,PDT,T,MOUNTAIN,US MOUNTAIN"),
    (-360, "CST,MDT,S,CANADA CENTRAL,CENTRAL,CENTRAL AMERICA,MEXICO"),
    (-300, "CDT,EST,R,EASTERN,SA PACIFIC,US EASTERN"),
    (-240, "AST,CLT,EDT,Q,ATLANTIC,PACIFIC SA,SA WESTERN"),
    (-210, "NST,NEWFOUNDLAND"),
    (-180, "ADT,ART,BRT,CLST,P,E. SOUTH AMERICA,GREENLAND,SA EASTERN"),
    (-150, "NDT"),
    (-120, "AT,BRST,O,MID-ATLANTIC"),
    (-60, "N,AZORES,CAPE VERDE"),
    (0, "GMT,UT,UTC,WET,Z,GREENWICH"),
    (60, "A,BST,CET,FWT,MET,MEWT,MEZ,SWT,WAT,WEST,CENTRAL EUROPE,CENTRAL EUROPEAN,ROMANCE"),
    (60, "W. CENTRAL AFRICA,W. EUROPE"),
    (120, "B,CEST,EET,FLE,FST,GTB,MEST,MESZ,SAST,SST,E. EUROPE,EGYPT,JERUSALEM,SOUTH AFRICA"),
    (180, "ARAB,BT,C,EAT,EEST,MSK,ARABIC,E. AFRICA,RUSSIAN"),
    (210, "IRAN"),
    (240, "D,MSD,ZP4,ARABIAN,CAUCASUS"),
    (270, "AFGHANISTAN"),
    (300, "E,ZP5,EKATERINBURG,WEST ASIA"),
    (330, "IST,INDIA"),
    (345, "NEPAL"),
    (360, "F,ZP6,CENTRAL ASIA,N. CENTRAL ASIA,SRI LANKA"),
    (390, "MYANMAR"),
    (420, "G,WAST,NORTH ASIA,SE ASIA"),
    (480, "CCT,H,SGT,WADT,CHINA,MALAY PENINSULA,NORTH ASIA EAST,TAIPEI,W. AUSTRALIA"),
    (540, "I,JST,KST,KOREA,TOKYO,YAKUTSK"),
    (570, "AUS CENTRAL,CEN. AUSTRALIA"),
    (600, "EAST,GST,K,AUS EASTERN,E. AUSTRALIA,TASMANIA,VLADIVOSTOK,WEST PACIFIC"),
    (660, "EADT,L,CENTRAL PACIFIC"),
    (720, "FIJI,IDLE,M,NZST,NZT,NEW ZEALAND"),
    (780, "NZDT,TONGA"),
];

/// Names in the tz database that are taken as fixed offsets all the same.
const ALWAYS_FIXED: [&str; 5] = ["UTC", "GMT", "EST", "MST", "HST"];

fn fixed_names() -> impl Iterator<Item = (&'static str, i32)> {
    NAMES
        .iter()
        .flat_map(|&(minutes, names)| names.split(',').map(move |name| (name, minutes * 60)))
}

fn region(name: &str) -> Option<TimeZone> {
    TimeZone::get(name).ok().filter(|rules| !rules.is_unknown())
}

/// The zone that an option names. A region spelled exactly wins, so `CET` has a summer time.
pub fn setting(name: &str) -> Option<Zone> {
    let region = region(name).filter(|_| !ALWAYS_FIXED.contains(&name));
    match (region, phrase(name.as_bytes())) {
        (Some(rules), None) => Some(Zone::region(rules)),
        (Some(rules), _) if rules.iana_name() == Some(name) => Some(Zone::region(rules)),
        (_, offset) => offset.map(Zone::fixed),
    }
}

/// The region whose name is a slip of the fingers away from `name`.
pub fn nearest_region(name: &str) -> Option<String> {
    let name = Some(name).filter(|name| (6..64).contains(&name.len()))?.to_lowercase();
    let distance = |known: &str| strsim::osa_distance(&known.to_lowercase(), &name);
    let nearest = tz::db().available().min_by_key(|known| distance(known.as_str()))?;
    (distance(nearest.as_str()) <= 2).then(|| nearest.as_str().to_owned())
}

/// The offset of a name in any case, which may say that it is standard or daylight time.
pub fn phrase(text: &[u8]) -> Option<i32> {
    let text = std::str::from_utf8(text).ok()?.to_ascii_uppercase();
    let words: Vec<&str> = text.split_ascii_whitespace().collect();
    let (name, shift) = match words.as_slice() {
        [name @ .., "STANDARD", "TIME"] => (name, 0),
        [name @ .., "DAYLIGHT", "TIME"] | [name @ .., "DST"] => (name, 3600),
        name => (name, 0),
    };
    let name = name.join(" ");
    fixed_names().find(|&(known, _)| known == name).map(|(_, offset)| offset + shift)
}

/// The zone that one word of ASCII letters names, as [`setting`] would have it.
#[inline]
pub fn word(word: &[u8]) -> Option<&'static Zone> {
    static FIXED: LazyLock<Words> =
        LazyLock::new(|| Words::new(fixed_names().map(|(name, at)| (name, Zone::fixed(at)))));
    static EXACT: LazyLock<Words> = LazyLock::new(|| {
        let regions: Vec<_> = tz::db().available().collect();
        let names = regions.iter().map(|name| name.as_str()).filter(|name| is_word(name));
        let regions = names.filter_map(|name| Some((name, setting(name)?)));
        Words::new(regions.chain(fixed_names().map(|(name, at)| (name, Zone::fixed(at)))))
    });
    /// Clears the bit that makes each letter lower case.
    const UPPER: u128 = u128::from_ne_bytes([!0x20; 16]);

    let key = Words::key(word)?;
    EXACT.get(key).or_else(|| FIXED.get(key & UPPER))
}

fn is_word(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// A hash table of words, each packed into a number.
struct Words(Vec<Vec<(u128, Zone)>>);

impl Words {
    const BUCKET_BITS: u32 = 9;

    /// Of two equal names, the first counts.
    fn new<'a>(names: impl Iterator<Item = (&'a str, Zone)>) -> Self {
        let mut buckets = vec![Vec::new(); 1 << Self::BUCKET_BITS];
        for (name, zone) in names.filter(|(name, _)| is_word(name)) {
            if let Some(key) = Self::key(name.as_bytes()) {
                buckets[Self::bucket(key)].push((key, zone));
            }
        }
        Self(buckets)
    }

    #[inline]
    fn key(word: &[u8]) -> Option<u128> {
        (word.len() <= 16).then(|| word.iter().fold(0, |key, &byte| key << 8 | u128::from(byte)))
    }

    #[inline]
    fn bucket(key: u128) -> usize {
        ((key as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - Self::BUCKET_BITS)) as usize
    }

    #[inline]
    fn get(&self, key: u128) -> Option<&Zone> {
        self.0[Self::bucket(key)].iter().find(|entry| entry.0 == key).map(|entry| &entry.1)
    }
}
