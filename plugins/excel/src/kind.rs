//! Which kind of workbook a file is, and whether it is sound enough to give to the library.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek},
};

use calamine::{Ods, Reader, Sheets, Xls, Xlsb, Xlsx};
use memchr::memmem;

/// The most bytes in an xls file, or in one part of a zipped workbook once it is unpacked.
const MAX_BYTES: u64 = 4 << 30;

/// The most bytes between two tags, all of which the library would hold at once.
const MAX_TEXT_BYTES: usize = 64 << 20;

pub(crate) type Failure = Box<dyn std::error::Error>;

/// The element that an xlsx sheet has for each merged range.
const MERGE_TAG: &[u8] = b"mergeCell";

pub(crate) struct Opened {
    pub(crate) sheets: Sheets<BufReader<File>>,
    /// If not, no sheet has a merged range. To ask the library costs a pass over the whole sheet.
    pub(crate) may_merge: bool,
}

/// Tells the kind of workbook by its contents, since names mislead.
pub(crate) fn open(mut file: BufReader<File>, size: u64) -> Result<Opened, Failure> {
    match file.fill_buf()? {
        [0xd0, 0xcf, 0x11, 0xe0, ..] if size > MAX_BYTES => Err("it is larger than 4 GiB".into()),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => match Xlsx::new(&mut file) {
            Err(calamine::XlsxError::Password) => Err("it is protected by a password".into()),
            _ => Ok(Opened { sheets: Sheets::Xls(Xls::new(rewound(file)?)?), may_merge: true }),
        },
        [b'P', b'K', ..] => {
            let (mut archive, mut has_merge_tag) = (zip::ZipArchive::new(&mut file)?, false);
            // The library stops short of the end of a part, where its checksum is tested.
            for at in 0..archive.len() {
                let part = archive.by_index(at)?;
                let (size, is_xml) = (part.size(), part.name()?.to_lowercase().ends_with(".xml"));
                has_merge_tag |= check_part(part, size, is_xml)?;
            }
            let has = |part| archive.index_for_name(part).is_some();
            let sheets = match (has("content.xml"), has("xl/workbook.bin")) {
                (true, _) => Sheets::Ods(Ods::new(rewound(file)?)?),
                (_, true) => Sheets::Xlsb(Xlsb::new(rewound(file)?)?),
                _ => Sheets::Xlsx(Xlsx::new(rewound(file)?)?),
            };
            Ok(Opened { may_merge: has_merge_tag || matches!(sheets, Sheets::Xlsb(_)), sheets })
        }
        _ => Err("it is not xlsx, xlsb, xls or ods, whatever its name; \
                  text needs another parser, and `path_match_pattern` can leave other files out"
            .into()),
    }
}

/// Reads a part of a zipped workbook to its end, and refuses one that is past the limits. Says
/// whether it has the [`MERGE_TAG`].
fn check_part(part: impl Read, size: u64, is_xml: bool) -> Result<bool, Failure> {
    let (mut part, mut read, mut text) = (BufReader::with_capacity(64 << 10, part), 0, 0);
    // Each read is searched after the end of the one before, in which the tag may start.
    let (mut window, mut has_tag) = (Vec::new(), false);
    while size.max(read) <= MAX_BYTES {
        let bytes = part.fill_buf()?;
        let len = bytes.len();
        text = if is_xml && !bytes.contains(&b'<') { text + len } else { 0 };
        if len == 0 {
            return Ok(has_tag);
        } else if text > MAX_TEXT_BYTES {
            return Err("a text in it unpacks to more than 64 MiB".into());
        }
        window.drain(..window.len().saturating_sub(MERGE_TAG.len()));
        window.extend_from_slice(bytes);
        has_tag = has_tag || memmem::find(&window, MERGE_TAG).is_some();
        read += len as u64;
        part.consume(len);
    }
    Err("a part of it unpacks to more than 4 GiB".into())
}

fn rewound(mut file: BufReader<File>) -> io::Result<BufReader<File>> {
    file.rewind().map(|()| file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merged_range_is_seen_wherever_a_read_ends() {
        for (xml, expected) in
            [("<a/><x:mergeCell ref='A1:B2'/>", true), ("<merge/><Cell/>", false)]
        {
            for (at, step) in (0..xml.len()).flat_map(|at| [(at, 0), (at, 1), (at, 5)]) {
                let (first, rest) = xml.as_bytes().split_at(at);
                let (second, third) = rest.split_at(step.min(rest.len()));
                let found = check_part(first.chain(second).chain(third), 0, true).unwrap();
                assert_eq!(found, expected, "{xml} cut at {at}");
            }
        }
    }
}
