use arrow_array::{Array, StringArray};
use proptest::prelude::*;

use super::*;

type Cells = Vec<Option<Vec<u8>>>;

fn cells(
    bytes: &'static [u8],
    len: usize,
    rows: std::ops::Range<usize>,
) -> impl Strategy<Value = Cells> {
    let cell = prop::collection::vec(prop::sample::select(bytes), 0..len);
    prop::collection::vec(prop::option::weighted(0.8, cell), rows)
}

fn contents(texts: &Texts) -> Cells {
    texts.iter().map(|cell| cell.map(|cell| cell.to_vec())).collect()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_character_cut_between_cells_is_no_string(cells in cells(b"aa\xc3\xa9", 3, 0..6)) {
        let mut faults = Vec::new();
        let strings = Texts::from_iter(cells.clone()).into_strings(&mut faults);
        strings.to_data().validate_full().unwrap();
        let decoded: Vec<_> = cells.iter().map(|cell| cell.as_deref().map(str::from_utf8)).collect();
        prop_assert!(strings.iter().eq(decoded.iter().map(|cell| (*cell)?.ok())));
        let bad = (0..cells.len()).filter(|&row| matches!(decoded[row], Some(Err(_))));
        prop_assert!(faults.iter().map(|fault| fault.0).eq(bad));
    }

    #[test]
    fn editing_a_column_is_editing_each_cell(cells in cells(b"abcdefghijklmnopqrstuvw,", 40, 0..20)) {
        let texts = Texts::from_iter(cells.clone());
        let rows = texts.rows_with(|text| memchr::memchr(b',', text));
        let edited = texts.patch(&rows, |cell, out| out.extend([b"<", cell].concat())).quote(b'\'').fill_nulls(b"-");
        let expected = cells.iter().map(|cell| match cell {
            Some(cell) if cell.contains(&b',') => Some([b"'<", &cell[..], b"'"].concat()),
            Some(cell) => Some([b"'", &cell[..], b"'"].concat()),
            None => Some(b"-".to_vec()),
        });
        prop_assert_eq!(contents(&edited), expected.collect::<Cells>());
    }

    #[test]
    fn joining_rows_is_concatenation(
        columns in prop::collection::vec(("[a-z]{0,40}", cells(b"0123456789", 100, 5..6)), 0..4),
        row_end in "[A-Z]{0,20}",
    ) {
        let mut expected = b"earlier".to_vec();
        for row in 0..5 {
            for (before, cells) in &columns {
                expected.extend(before.bytes().chain(cells[row].iter().flatten().copied()));
            }
            expected.extend(row_end.bytes());
        }
        let texts: Vec<Texts> = columns.iter().map(|(_, cells)| cells.iter().cloned().collect()).collect();
        let parts: Vec<_> = columns.iter().map(|(before, _)| before.as_bytes()).zip(&texts).collect();
        let mut out = b"earlier".to_vec();
        join_rows(&parts, row_end.as_bytes(), 5, &mut out);
        prop_assert_eq!(out, expected);
    }
}

#[test]
fn bytes_outside_a_slice_or_under_a_null_are_left_out() {
    let (offsets, data, _) = StringArray::from(vec!["a", "b", "hidden", "c"]).into_parts();
    let array = StringArray::new(offsets, data, Some(vec![true, true, false, true].into()));
    assert_eq!(Texts::from(&array.slice(1, 3)).bytes(), b"bc");
    assert_eq!(contents(&Texts::from(&array.slice(1, 1))), [Some(b"b".to_vec())]);
}
