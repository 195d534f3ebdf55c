//! Seeded properties: the quick paths equal the general ones, and nothing panics.

use fastrand::Rng;

use super::*;
use crate::{padded::PaddedBuf, page::Timestamp};

const ZONES: [&str; 6] = ["UTC", "+09:00", "-03:30", "America/New_York", "Asia/Kolkata", "CET"];

#[rustfmt::skip]
const DIRECTIVES: &[&str] = &[
    "%Y", "%y", "%m", "%d", "%H", "%M", "%S", "%F", "%T", "%D", "%r", "%e", "%-d", "%-m", "%I",
    "%l", "%p", "%P", "%b", "%^b", "%B", "%a", "%A", "%N", "%L", "%6N", "%z", "%:z", "%Z",
];
#[rustfmt::skip]
const RARE_DIRECTIVES: &[&str] = &[
    "%C", "%j", "%s", "%Q", "%G", "%g", "%V", "%U", "%W", "%u", "%w", "%c", "%+", "%12N", "%3d",
    "%1m", "%_6Y", "%10B", "%012F", "%:::z", "%_9z", "%_z", "%n", "%%", "%", "%E", "%5",
];
#[rustfmt::skip]
const LETTERS: &[&str] = &[
    "uuuu", "yy", "y", "MM", "M", "MMM", "MMMM", "dd", "d", "EEE", "HH", "H", "hh", "a", "mm", "ss",
    "SSS", "S", "X", "XXX", "xx", "z", "'T'",
];
const RARE_LETTERS: &[&str] = &["YYYY", "ww", "Q", "DDD", "kk", "K", "n", "[", "]", "'", "#"];
const SEPARATORS: &[&str] = &["", "", " ", " ", "-", "/", ":", ".", ",", "+", "Z", "e", "0", "年"];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn any_format(rng: &mut Rng) -> Option<Format> {
    let prefix = pick(rng, &["", "", "ruby:", "java:"]);
    let (usual, rare) =
        if prefix == "java:" { (LETTERS, RARE_LETTERS) } else { (DIRECTIVES, RARE_DIRECTIVES) };
    let mut pattern = prefix.to_owned();
    for _ in 0..rng.usize(1..7) {
        let parts = if rng.u8(..8) == 0 { rare } else { usual };
        pattern.extend([pick(rng, parts), pick(rng, SEPARATORS)]);
    }
    pattern.parse().ok()
}

fn any_instant(rng: &mut Rng) -> Timestamp {
    let (first, last) = Timestamp::SECONDS.into_inner();
    let ranges = [(first, last), (0, 1 << 31), (first, first + 86_400), (last - 86_400, last)];
    let (from, to) = pick(rng, &ranges);
    Timestamp::new(rng.i64(from..=to), rng.u32(..1_000_000_000)).unwrap()
}

fn damage(rng: &mut Rng, text: &mut Vec<u8>) {
    let likely = pick(rng, b"0000123456999 +,-.:/ZAaPpMm[`\0");
    let byte = if rng.u8(..8) == 0 { rng.u8(..) } else { likely };
    match (rng.usize(..=text.len()), rng.u8(..4)) {
        (at, 0) if at < text.len() => drop(text.remove(at)),
        (at, 1 | 2) if at < text.len() => text[at] = byte,
        (at, _) => text.insert(at, byte),
    }
}

#[test]
fn layouts_read_as_the_scan_does() {
    let mut rng = Rng::with_seed(1);
    let mut quick = 0;
    for _ in 0..1500 {
        let Some(format) = any_format(&mut rng) else { continue };
        let zone = pick(&mut rng, &ZONES).parse().unwrap();
        let date = pick(&mut rng, &["1970-01-01", "2024-01-31"]).parse().unwrap();
        let parser = TimeParser::new(&format, &zone, date);
        let printer = TimePrinter::new(Some(&format), &zone);
        for _ in 0..12 {
            let mut text = Vec::new();
            printer.print(any_instant(&mut rng), &mut text);
            for _ in 0..4 {
                let buffer = PaddedBuf::from(&[&text[..], b"0123456789"].concat()[..]);
                let padded = buffer.padded().slice(0..text.len());
                quick += usize::from(parser.check_layouts(padded));
                assert_eq!(parser.parse(padded).ok(), parser.try_parse(padded));
                assert!(parser.parse_date(padded).ok().is_none_or(|day| Date::DAYS.contains(&day)));
                damage(&mut rng, &mut text);
            }
        }
    }
    assert!(quick > 3000, "only {quick} texts had a layout");
}

#[test]
fn everyday_texts_have_a_layout() {
    for (format, text) in [
        ("%Y-%m-%d %H:%M:%S.%N %z", "2024-01-02 03:04:05.123456789 +0000"),
        ("%Y-%m-%d %H:%M:%S.%N %z", "2024-01-02 03:04:05.5 UTC"),
        ("%FT%T.%L%:z", "2024-02-29T03:04:05.120Z"),
        ("%Y%m%d%H%M%S", "20240102030405"),
        ("%m/%d/%y %I:%M %p", "1/2/24 3:04 PM"),
        ("%d/%b/%Y:%T %z", "10/Oct/2023:13:55:36 -0700"),
        ("%A, %B %e, %Y", "Sunday, September  1, 2024"),
        ("java:uuuu-MM-dd'T'HH:mm:ssXXX", "2024-01-02T03:04:05+09:00"),
    ] {
        let parser = TimeParser::new(&format.parse().unwrap(), &Zone::default(), <_>::default());
        assert!(parser.check_layouts(PaddedBuf::from(text.as_bytes()).padded()), "{text}");
    }
}

#[test]
fn stencils_print_as_the_items_do_and_only_the_bytes_they_admit() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let Some(format) = any_format(&mut rng) else { continue };
        let printer = TimePrinter::new(Some(&format), &pick(&mut rng, &ZONES).parse().unwrap());
        let (mut quick, mut plain) = (Vec::new(), Vec::new());
        for _ in 0..10 {
            let instant = any_instant(&mut rng);
            printer.print(instant, &mut quick);
            printer.print_plainly(instant, &mut plain);
        }
        assert_eq!(str::from_utf8(&quick).unwrap(), str::from_utf8(&plain).unwrap(), "{format:?}");
        assert!(quick.iter().all(|&byte| printer.may_print(byte)), "{format:?}");
    }
}

#[test]
fn what_is_printed_reads_back() {
    let mut rng = Rng::with_seed(3);
    for format in [
        "%F %T.%N %::z",
        "%A %B %-d %Y %l:%M:%S.%12N %P %:::z",
        "%G-W%V-%u %T,%N%::z",
        "%Y %U %w %T.%N %::z",
        "%N%j%_6Y %T %::z",
        "java:YYYY ww E kk:mm:ss n XXXXX",
    ] {
        let format: Format = format.parse().unwrap();
        let parser = TimeParser::new(&format, &"JST".parse().unwrap(), DefaultDate::default());
        for zone in ZONES {
            let printer = TimePrinter::new(Some(&format), &zone.parse().unwrap());
            for _ in 0..200 {
                let (instant, mut text) = (any_instant(&mut rng), Vec::new());
                printer.print(instant, &mut text);
                let read = parser.parse(PaddedBuf::from(&text[..]).padded());
                assert_eq!(read, Ok(instant), "{}", String::from_utf8_lossy(&text));
            }
        }
    }
}

#[test]
fn no_setting_panics() {
    let mut rng = Rng::with_seed(4);
    let mut accepted = 0;
    for _ in 0..3000 {
        let mut text =
            pick(&mut rng, &["+9:30", "UT+5.5", "-0330", "PST", "1-1-1", "%_5::z"]).into();
        (0..rng.u8(..4)).for_each(|_| damage(&mut rng, &mut text));
        let text = String::from_utf8_lossy(&text);
        let (format, date) = (text.parse().unwrap_or_default(), text.parse().unwrap_or_default());
        let zone = zone::read(text.as_bytes()).map(|(zone, _)| zone.into_owned());
        accepted += usize::from(zone.is_some());
        assert!(zone.iter().all(|zone| zone.offset_at(0).abs() <= 18 * 3600), "{text}");
        TimeParser::new(&format, &zone.unwrap_or_default(), date);
    }
    assert!(accepted > 500);
}
