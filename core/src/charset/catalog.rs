//! The charsets, their names, and how each differs from its nearest relative on the web.

use encoding_rs::{self as web, Encoding};

use super::{
    table::{Amendment, Table},
    wide::{
        Order::{Big, Little},
        Wide::{self, Utf16, Utf32},
    },
};

pub(super) struct Definition {
    pub(super) name: &'static str,
    /// Other names, with a space between each.
    aliases: &'static str,
    pub(super) scheme: Scheme,
    /// What is written at the start of a file.
    pub(super) bom: &'static [u8],
}

pub(super) enum Scheme {
    Utf8,
    Wide(Wide),
    Table(Table),
}

const fn wide(
    name: &'static str,
    aliases: &'static str,
    form: Wide,
    bom: &'static [u8],
) -> Definition {
    Definition { name, aliases, scheme: Scheme::Wide(form), bom }
}

const fn table(
    name: &'static str,
    aliases: &'static str,
    base: &'static Encoding,
    amend: Amendment,
) -> Definition {
    Definition { name, aliases, scheme: Scheme::Table(Table::new(base, amend)), bom: b"" }
}

pub(super) static UTF_8: Definition =
    Definition { name: "UTF-8", aliases: "unicode-1-1-utf-8", scheme: Scheme::Utf8, bom: b"" };
pub(super) static UTF_16BE: Definition = wide("UTF-16BE", "UnicodeBigUnmarked", Utf16(Big), b"");
pub(super) static UTF_16LE: Definition =
    wide("UTF-16LE", "UnicodeLittleUnmarked", Utf16(Little), b"");
pub(super) static UTF_32BE: Definition = wide("UTF-32BE", "", Utf32(Big), b"");
pub(super) static UTF_32LE: Definition = wide("UTF-32LE", "", Utf32(Little), b"");
pub(super) static SHIFT_JIS: Definition =
    table("Shift_JIS", "SJIS MS_Kanji csShiftJIS", web::SHIFT_JIS, shift_jis);
pub(super) static MS932: Definition =
    table("MS932", "windows-31j windows-932 CP932 csWindows31J", web::SHIFT_JIS, windows);

static OTHERS: [Definition; 41] = [
    wide("UTF-16", "Unicode UnicodeBig", Utf16(Big), b"\xFE\xFF"),
    wide("x-UTF-16LE-BOM", "UnicodeLittle", Utf16(Little), b"\xFF\xFE"),
    wide("UTF-32", "", Utf32(Big), b""),
    wide("x-UTF-32BE-BOM", "", Utf32(Big), b"\0\0\xFE\xFF"),
    wide("x-UTF-32LE-BOM", "", Utf32(Little), b"\xFF\xFE\0\0"),
    table("EUC-JP", "eucjis csEUCPkdFmtJapanese", web::EUC_JP, euc_jp),
    table("EUC-KR", "KSC5601 KS_C_5601-1987 csEUCKR", web::EUC_KR, euc_kr),
    table("x-windows-949", "MS949", web::EUC_KR, same),
    table("GB2312", "EUC-CN GB2312-80 GB2312-1980", web::GBK, gb2312),
    table("GBK", "CP936 windows-936", web::GBK, gbk),
    table("GB18030", "GB18030-2000 GB18030-2022", web::GB18030, gb18030),
    table("Big5", "csBig5", web::BIG5, big5),
    table("x-windows-950", "MS950", web::BIG5, ms950),
    table("US-ASCII", "ASCII ISO646-US ANSI_X3.4-1968 csASCII us", web::WINDOWS_1252, |_, _| None),
    table("ISO-8859-1", "8859_1 latin1 l1 CP819 IBM819 csISOLatin1", web::WINDOWS_1252, iso),
    table("ISO-8859-2", "8859_2 latin2 l2", web::ISO_8859_2, same),
    table("ISO-8859-3", "8859_3 latin3 l3", web::ISO_8859_3, same),
    table("ISO-8859-4", "8859_4 latin4 l4", web::ISO_8859_4, same),
    table("ISO-8859-5", "8859_5 cyrillic", web::ISO_8859_5, same),
    table("ISO-8859-6", "8859_6 arabic", web::ISO_8859_6, same),
    table("ISO-8859-7", "8859_7 greek", web::ISO_8859_7, same),
    table("ISO-8859-8", "8859_8 hebrew", web::ISO_8859_8, same),
    table("ISO-8859-9", "8859_9 latin5 l5", web::WINDOWS_1254, iso),
    table("ISO-8859-13", "8859_13", web::ISO_8859_13, same),
    table("ISO-8859-15", "8859_15 latin9 latin0 l9", web::ISO_8859_15, same),
    table("ISO-8859-16", "latin10 l10", web::ISO_8859_16, same),
    table("windows-1250", "CP1250", web::WINDOWS_1250, windows),
    table("windows-1251", "CP1251", web::WINDOWS_1251, windows),
    table("windows-1252", "CP1252", web::WINDOWS_1252, windows),
    table("windows-1253", "CP1253", web::WINDOWS_1253, windows),
    table("windows-1254", "CP1254", web::WINDOWS_1254, windows),
    table("windows-1255", "CP1255", web::WINDOWS_1255, windows),
    table("windows-1256", "CP1256", web::WINDOWS_1256, windows),
    table("windows-1257", "CP1257", web::WINDOWS_1257, windows),
    table("windows-1258", "CP1258", web::WINDOWS_1258, windows),
    table("x-windows-874", "MS874", web::WINDOWS_874, windows),
    table("TIS-620", "", web::WINDOWS_874, |code, web| web.filter(|_| code >= 0xA0)),
    table("KOI8-R", "KOI8", web::KOI8_R, same),
    table("KOI8-U", "", web::KOI8_U, koi8_u),
    table("IBM866", "CP866", web::IBM866, same),
    table("x-MacRoman", "macintosh", web::MACINTOSH, same),
];

pub(super) fn find(name: &str) -> Option<&'static Definition> {
    let key =
        |name: &str| name.to_ascii_lowercase().trim_start_matches("x-").replace(['-', '_'], "");
    let wanted = key(name);
    let named = [&UTF_8, &UTF_16BE, &UTF_16LE, &UTF_32BE, &UTF_32LE, &SHIFT_JIS, &MS932];
    named.into_iter().chain(&OTHERS).find(|it| {
        key(it.name) == wanted || it.aliases.split_whitespace().any(|alias| key(alias) == wanted)
    })
}

fn same(_: u32, web: Option<char>) -> Option<char> {
    web
}

/// The web fills the gaps in a Windows code page with control characters.
fn windows(_: u32, web: Option<char>) -> Option<char> {
    web.filter(|c| !c.is_control())
}

/// ISO 8859 has control characters where Windows has letters.
fn iso(code: u32, web: Option<char>) -> Option<char> {
    if code < 0xA0 { char::from_u32(code) } else { web }
}

fn koi8_u(code: u32, web: Option<char>) -> Option<char> {
    match code {
        0xAE => Some('╝'),
        0xBE => Some('╬'),
        _ => web,
    }
}

/// The seven characters of JIS X 0208 that Windows takes for others.
fn jis(windows: char) -> char {
    match windows {
        '\u{2015}' => '\u{2014}',
        '\u{FF5E}' => '\u{301C}',
        '\u{2225}' => '\u{2016}',
        '\u{FF0D}' => '\u{2212}',
        '\u{FFE0}' => '¢',
        '\u{FFE1}' => '£',
        '\u{FFE2}' => '¬',
        other => other,
    }
}

/// The rows that vendors added belong to MS932 alone.
fn shift_jis(code: u32, web: Option<char>) -> Option<char> {
    match code {
        0x80 | 0x8740..0x8800 | 0xED40.. => None,
        _ => web.map(jis),
    }
}

fn euc_jp(code: u32, web: Option<char>) -> Option<char> {
    match code {
        0xADA1..=0xADFE | 0xF9A1..=0xFCFE => None,
        0x8F_0000.. => web,
        _ => web.map(jis),
    }
}

/// Whether both bytes of a code are in the upper range, to which EUC keeps.
fn is_euc(code: u32) -> bool {
    matches!(code.to_be_bytes(), [0, 0, 0xA1..=0xFF, 0xA1..=0xFF])
}

fn euc_kr(code: u32, web: Option<char>) -> Option<char> {
    if code == 0xA2E8 { Some('㉾') } else { web.filter(|_| is_euc(code)) }
}

fn gb2312(code: u32, web: Option<char>) -> Option<char> {
    match code {
        0xA1A4 => Some('\u{30FB}'),
        0xA1AA => Some('\u{2015}'),
        0xA2A1..=0xA2B0 | 0xA2E3 | 0xA6D9..=0xA6FE | 0xA8BB..=0xA8C4 | 0xFE00.. => None,
        _ => web.filter(|c| is_euc(code) && !('\u{E000}'..='\u{F8FF}').contains(c)),
    }
}

fn gbk(code: u32, web: Option<char>) -> Option<char> {
    if code == 0xA892 { Some('♁') } else { gb18030(code, web) }
}

fn gb18030(code: u32, web: Option<char>) -> Option<char> {
    match code {
        0x80 => None,
        0xA3A0 => Some('\u{E5E5}'),
        _ => web,
    }
}

/// The web's Big5 has Hong Kong's characters in the areas that are left to the user.
fn ms950(code: u32, web: Option<char>) -> Option<char> {
    match code {
        0xF9FE => Some('▓'),
        0xA140..=0xA3BF | 0xA3E1..=0xC67E | 0xC940..=0xF9FD => web,
        _ => None,
    }
}

fn big5(code: u32, web: Option<char>) -> Option<char> {
    Some(match code {
        0xA1C3 | 0xA1C5 | 0xA3E1 | 0xF9D6.. => return None,
        0xA145 => '\u{2022}',
        0xA14E => '\u{FF64}',
        0xA15A => '\u{FF3F}',
        0xA1C2 => '\u{203E}',
        0xA1E3 => '\u{223C}',
        0xA1F2 => '\u{2641}',
        0xA1F3 => '\u{2609}',
        0xA1FE => '\u{2571}',
        0xA240 => '\u{2572}',
        0xA241 => '\u{FF0F}',
        0xA242 => '\u{FF3C}',
        0xA244 => '¥',
        0xA246 => '¢',
        0xA247 => '£',
        _ => return ms950(code, web),
    })
}
