use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn charset(name: &str) -> Charset {
    Charset::named(name).unwrap()
}

fn decoded(name: &str, bytes: &[u8]) -> Option<String> {
    String::from_utf8(charset(name).decode(bytes)).ok()
}

fn encoded(name: &str, text: &str) -> Result<Vec<u8>, char> {
    let mut bytes = Vec::new();
    charset(name).encode(text, &mut bytes).map(|()| bytes)
}

#[test]
fn names_ignore_case_and_punctuation() {
    assert_eq!(charset("utf8"), Charset::UTF_8);
    assert_eq!(charset("Windows-31J").name(), "MS932");
    assert_eq!(charset("x-sjis").name(), "Shift_JIS");
    assert_eq!(charset("ISO8859_1").name(), "ISO-8859-1");
    assert_eq!(Charset::named(""), None);
}

#[test]
fn text_and_bytes_correspond_both_ways() {
    let cases: [(&str, &str, &[u8]); 11] = [
        ("Shift_JIS", "〜−\\表", b"\x81\x60\x81\x7C\\\x95\x5C"),
        ("MS932", "～－①髙ｱ", b"\x81\x60\x81\x7C\x87\x40\xFB\xFC\xB1"),
        ("EUC-JP", "〜ｶ鷗", b"\xA1\xC1\x8E\xB6\x8F\xEC\xBF"),
        ("ISO-8859-1", "é\u{80}", b"\xE9\x80"),
        ("windows-1252", "é€", b"\xE9\x80"),
        ("EUC-KR", "한", b"\xC7\xD1"),
        ("GB18030", "中🙂", b"\xD6\xD0\x95\x30\x85\x32"),
        ("Big5", "中十", b"\xA4\xA4\xA4\x51"),
        ("UTF-16LE", "a🙂", b"a\0\x3D\xD8\x42\xDE"),
        ("UTF-16", "a🙂", b"\0a\xD8\x3D\xDE\x42"),
        ("UTF-32", "a🙂", b"\0\0\0a\0\x01\xF6\x42"),
    ];
    for (name, text, bytes) in cases {
        assert_eq!(decoded(name, bytes).as_deref(), Some(text), "{name}");
        assert_eq!(encoded(name, text).as_deref(), Ok(bytes), "{name}");
    }
}

#[test]
fn nothing_is_replaced() {
    assert_eq!(decoded("US-ASCII", b"caf\xE9"), None);
    assert_eq!(decoded("windows-1252", b"\x81"), None);
    assert_eq!(decoded("UTF-16BE", b"\0a\0"), None);
    assert_eq!(encoded("ISO-8859-1", "5 €"), Err('€'));
    assert_eq!(encoded("MS932", "10〜20"), Err('〜'));
    assert_eq!(encoded("MS932", "−1"), Err('−'));
}

#[test]
fn what_only_shift_jis_lacks_suggests_ms932() {
    let jis = charset("Shift_JIS");
    let bad = jis.undecodable(&jis.decode(b"No.\x87\x40"));
    assert_eq!(bad.value, "No.\\x87@");
    assert!(bad.reason.ends_with("`charset: MS932`"));
    assert!(!jis.undecodable(&jis.decode(b"\xFF")).reason.contains("MS932"));
    assert!(jis.unencodable("①").unwrap().reason.ends_with("`charset: MS932`"));
    assert!(jis.unencodable("🙂").unwrap().reason.ends_with("`charset: UTF-8`"));
}

#[test]
fn the_first_bytes_tell_the_form_of_unicode() {
    for name in ["UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"] {
        let marked = encoded(name, "\u{FEFF}a").unwrap();
        assert_eq!(charset("MS932").of_file(&marked).name(), name);
        assert_eq!(Charset::of_unicode(&encoded(name, "{}").unwrap()).name(), name);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 40, ..Default::default() })]

    #[test]
    fn any_bytes_come_back_however_they_are_read(
        name in "Shift_JIS|EUC-JP|GB18030|US-ASCII|windows-1252|UTF-16LE|UTF-32BE",
        some in prop::collection::vec(any::<u8>(), 1..200),
    ) {
        let bytes = some.repeat(40_000 / some.len());
        let mut text = Vec::new();
        charset(&name).decoder(Box::new(&bytes[..])).read_to_end(&mut text).unwrap();
        prop_assert!(text == charset(&name).decode(&bytes));
        prop_assert!(charset(&name).original(&text) == bytes);
    }
}
