//! What formats read and print. The expected values are worked out by hand.

use super::*;
use crate::{padded::PaddedBuf, page::Timestamp};

fn parser(format: &str, zone: &str) -> TimeParser {
    TimeParser::new(&format.parse().unwrap(), &zone.parse().unwrap(), DefaultDate::default())
}

fn read_in(zone: &str, format: &str, text: &str) -> Result<String, String> {
    let text = PaddedBuf::from(text.as_bytes());
    let value = parser(format, zone).parse(text.padded()).map_err(|error| error.to_string())?;
    Ok(jiff::Timestamp::from_nanosecond(value.nanos()).unwrap().to_string())
}

fn print(format: Option<&str>, zone: &str, value: Timestamp) -> String {
    let format = format.map(|format| format.parse().unwrap());
    let mut text = Vec::new();
    TimePrinter::new(format.as_ref(), &zone.parse().unwrap()).print(value, &mut text);
    String::from_utf8(text).unwrap()
}

/// 2021-07-04 05:06:07.012345678 UTC, a Sunday.
fn sunday() -> Timestamp {
    Timestamp::new(1_625_375_167, 12_345_678).unwrap()
}

#[test]
fn reads_each_kind_of_field() {
    for (format, text, expected) in [
        ("%Y/%m/%d %H:%M", "2024/1/2   3:04", "2024-01-02T03:04:00Z"),
        ("%Y%m%d%H%M%S%L", "20240102030405678", "2024-01-02T03:04:05.678Z"),
        ("%Y年%m月%d日", "2024年4月1日", "2024-04-01T00:00:00Z"),
        ("%F", "2024-02-29 \t", "2024-02-29T00:00:00Z"),
        ("%F", "21-01-02", "0021-01-02T00:00:00Z"),
        ("%D", "12/31/68", "2068-12-31T00:00:00Z"),
        ("%D", "01/01/69", "1969-01-01T00:00:00Z"),
        ("%C%y-%m-%d %k", "1905-06-07  8", "1905-06-07T08:00:00Z"),
        ("%Y-%j", "2024-366", "2024-12-31T00:00:00Z"),
        ("%F %T", "2024-12-31 24:30:00", "2025-01-01T00:30:00Z"),
        ("%F %T", "2016-12-31 23:59:60", "2016-12-31T23:59:59Z"),
        ("ruby:%F %T", "2016-12-31 23:59:60", "2017-01-01T00:00:00Z"),
        ("%B %e, %Y %l:%M %p", "March  5, 2024 12:15 AM", "2024-03-05T00:15:00Z"),
        ("%B %e, %Y %l:%M %p", "dec 25, 2024 12:15 p.m.", "2024-12-25T12:15:00Z"),
        ("%+", "Sun Jul  4 05:06:07 JST 2021", "2021-07-03T20:06:07Z"),
        ("%T.%N", "00:00:00.9999999999", "1970-01-01T00:00:00.999999999Z"),
        ("%-m/%-d/%Y %T.%6N", "3/7/2024 00:00:00.000123", "2024-03-07T00:00:00.000123Z"),
        ("%s.%N", "-0.25", "1969-12-31T23:59:59.75Z"),
        ("%Q", "-1500", "1969-12-31T23:59:58.5Z"),
        ("%G-W%V-%u", "2020-W53-7", "2021-01-03T00:00:00Z"),
        ("%G-W%V", "2025-W01", "2024-12-30T00:00:00Z"),
        ("%Y %U %a", "2021 27 Sun", "2021-07-04T00:00:00Z"),
        ("ruby:%Y %j", "2021 032", "2021-02-01T00:00:00Z"),
        ("java:yyyy/MM/dd[ HH:mm]", "2024/01/02", "2024-01-02T00:00:00Z"),
        ("java:yyyy/MM/dd[ HH:mm]", "2024/01/02 03:04", "2024-01-02T03:04:00Z"),
        ("java:yyMMdd't'HH", "990102T03", "2099-01-02T03:00:00Z"),
        ("java:uuuu-MM-dd hh:mm", "2024-01-02 01:02", "2024-01-02T01:02:00Z"),
        ("java:EEE, dd MMM uuuu hh a Z", "tue, 02 JAN 2024 01 pm -0100", "2024-01-02T14:00:00Z"),
    ] {
        assert_eq!(read_in("UTC", format, text).as_deref(), Ok(expected), "{text} as {format}");
    }
}

#[test]
fn a_zone_in_the_text_beats_the_setting() {
    for (zone, expected) in [
        ("Z", "12:00:00"),
        ("+09", "03:00:00"),
        ("-03:30", "15:30:00"),
        ("+09:00:30", "02:59:30"),
        ("gmt+9", "03:00:00"),
        ("+930", "02:30:00"),
        ("+5.75", "06:15:00"),
        ("jst", "03:00:00"),
        ("Japan", "03:00:00"),
        ("PDT", "19:00:00"),
        ("EST dst", "16:00:00"),
        ("CET", "10:00:00"),
        ("cet", "11:00:00"),
        ("W. Europe Daylight Time", "10:00:00"),
    ] {
        for format in ["%F %T %z", "ruby:%F %T %Z"] {
            let read = read_in("Asia/Kathmandu", format, &format!("2021-07-01 12:00:00 {zone}"));
            assert_eq!(read, Ok(format!("2021-07-01T{expected}Z")), "{zone}");
        }
    }
}

#[test]
fn a_skipped_time_moves_forward_and_a_repeated_one_is_the_earlier() {
    let read = |text| read_in("America/New_York", "%F %R", text).unwrap();
    assert_eq!(read("2021-03-14 02:30"), "2021-03-14T07:30:00Z");
    assert_eq!(read("2021-11-07 01:30"), "2021-11-07T05:30:00Z");
}

#[test]
fn a_bad_text_is_told_what_was_expected() {
    let outside = "it is outside the years 0001 to 9999";
    for (format, text, reason) in [
        ("%F", "", "the text is empty"),
        ("%F", " 2024-01-02", "expected a year up to 9999 at character 1"),
        ("%F", "2024/01/02", "expected `-` at character 5"),
        ("%Y年%m", "2024年13", "expected a month from 1 to 12 at character 6"),
        ("%F %T", "2024-01-02", "expected an hour from 0 to 24 at the end"),
        ("%F", "2024-01-02 10:11", "text is left over at character 12"),
        ("%T", "03:04:05+09:00", "text is left over at character 9"),
        ("%T %z", "03:04:05 +1900", "expected a zone such as `+09:00` or `UTC` at character 10"),
        ("ruby:%T %z", "03:04:05 XYZ", "expected a zone such as `+09:00` or `UTC` at character 10"),
        ("%F", "1900-02-29", "there is no such date"),
        ("%Y-%j", "2023-366", "there is no such date"),
        ("%G-W%V", "2021-W53", "there is no such date"),
        ("%H %p", "13 AM", "there is no such time of day"),
        ("%F", "0000-12-31", outside),
        ("%F %T %z", "9999-12-31 23:59:59 -0100", outside),
        ("%s", "1609556645123", &format!("{outside}; `%Q` reads milliseconds")),
        ("%Q", "99999999999999999999999", outside),
        ("java:MM", "1", "expected a month from 1 to 12 in 2 digits at character 1"),
        ("java:HH X", "01 JST", "expected an offset such as `+09:00` or `Z` at character 4"),
        ("java:HH:mm:ss", "23:59:60", "there is no such time of day"),
        ("java:E uuuu-MM-dd", "Mon 2021-07-04", "the date is on another day of the week"),
    ] {
        let expected = format!("it does not fit the format `{format}`: {reason}");
        assert_eq!(read_in("UTC", format, text), Err(expected));
    }
}

#[test]
fn the_default_date_fills_each_missing_part() {
    let date = "2019-06-15".parse().unwrap();
    for (format, text, days) in [("%R", "08:30", 18_062), ("%Y-%m", "2021-02", 18_673)] {
        let parser = TimeParser::new(&format.parse().unwrap(), &Zone::default(), date);
        assert_eq!(parser.parse_date(PaddedBuf::from(text.as_bytes()).padded()), Ok(days));
    }
}

#[test]
fn no_zone_moves_a_date() {
    let text = PaddedBuf::from(&b"1970-01-02 01:00 +0900"[..]);
    assert_eq!(parser("%F %R %z", "-11:00").parse_date(text.padded()), Ok(1));
    let mut text = Vec::new();
    TimePrinter::new(None, &"-11:00".parse().unwrap()).print_date(1, &mut text);
    assert_eq!(text, b"1970-01-02");
}

#[test]
fn prints_each_directive() {
    for (format, expected) in [
        ("%Y %C %y %m %d %e %j", "2021 20 21 07 04  4 185"),
        ("%B %b %A %a %p %P", "July Jul Sunday Sun AM am"),
        ("%H %k %I %l %M %S", "05  5 05  5 06 07"),
        ("%L %N %1N %6N %12N", "012 012345678 0 012345 012345678000"),
        ("%u %w %U %W %G-W%V %g", "7 0 27 26 2021-W26 21"),
        ("%s %Q", "1625375167 1625375167012"),
        ("%c|%v|%+", "Sun Jul  4 05:06:07 2021| 4-Jul-2021|Sun Jul  4 05:06:07 UTC 2021"),
        ("%-m %_d %0e %3d %05Y %10B %12F", "7  4 04 004 02021       July   2021-07-04"),
        ("%^a %#b %#p %^P %^v %Ey", "SUN JUL am AM  4-JUL-2021 21"),
        ("%q %5-d %Ed %% %", "%q %5-d %Ed % %"),
        ("java:uuuu-MM-dd'T'HH:mm:ss.SSSXXX", "2021-07-04T05:06:07.012Z"),
        ("java:EEEE MMMM d yy Q h 'o''clock' a[ x]", "Sunday July 4 21 3 5 o'clock AM +00"),
    ] {
        assert_eq!(print(Some(format), "UTC", sunday()), expected);
    }
}

#[test]
fn prints_zones() {
    for (zone, format, expected) in [
        ("America/New_York", "%R %z %Z", "01:06 -0400 EDT"),
        ("Asia/Kolkata", "%:z %::z %:::z", "+05:30 +05:30:00 +05:30"),
        ("JST", "%Z %:::z %-z %10z %_10z", "+09:00 +09 +0900 +000000900       +900"),
        ("-03:30", "java:X XX XXXXX Z", "-0330 -0330 -03:30 -0330"),
    ] {
        assert_eq!(print(Some(format), zone, sunday()), expected);
    }
}

#[test]
fn the_default_format_prints_nanoseconds_when_there_are_some() {
    assert_eq!(print(None, "UTC", sunday()), "2021-07-04 05:06:07.012345678 +0000");
    let last = Timestamp::new(*Timestamp::SECONDS.end(), 999_999_000).unwrap();
    assert_eq!(print(None, "UTC", last), "9999-12-31 23:59:59.999999 +0000");
    assert_eq!(print(None, "Asia/Tokyo", last), "10000-01-01 08:59:59.999999 +0900");
}

#[test]
fn a_bad_pattern_is_refused() {
    let deep = format!("java:{}", "[".repeat(10_000));
    for (pattern, message) in [
        ("%99999999999999999999999Y", "the width of `%Y` is over 256"),
        ("java:yyyy-MM-ddTHH", "`T` is not a supported pattern; if it is text, write `'T'`"),
        ("java:HH 'h", "a `'` is never closed"),
        ("java:HH]", "a `]` has no `[` before it"),
        (&deep, "`[` is nested more than 16 deep"),
    ] {
        assert_eq!(pattern.parse::<Format>(), Err(message.to_owned()));
    }
}

#[test]
fn the_default_format_keeps_the_seconds_of_an_offset() {
    let value = Timestamp::new(0, 0).unwrap();
    let text = print(None, "Africa/Monrovia", value);
    assert_eq!(text, "1969-12-31 23:15:30.000000 -004430");
    assert_eq!(read_in("UTC", "%F %T.%N %z", &text).unwrap(), "1970-01-01T00:00:00Z");
    assert_eq!(print(None, "Asia/Tokyo", value), "1970-01-01 09:00:00.000000 +0900");
}
