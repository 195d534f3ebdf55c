//! Structs, lists and maps as JSON, built from the leaves up, a column at a time.

use std::{ops::Range, slice};

use bulk_core::{
    Type,
    arrow_array::{Array, StructArray, cast::AsArray},
    arrow_buffer::OffsetBuffer,
    convert::{BadValues, Notation, TextWriter, Texts, TextsBuilder},
    json::write_string,
    page::Values,
    time::Zone,
};

use super::leaf::{Leaf, from_text};

pub(super) fn read(
    array: &dyn Array,
    leaves: &[Leaf],
    zone: &Zone,
    faults: &mut BadValues,
) -> Values {
    let texts = Walk { leaves: leaves.iter(), zone }.json(array, faults);
    // Only a decimal prints in a way that JSON respells, and only a document adds to the depth.
    match leaves
        .iter()
        .any(|it| matches!(it, Leaf::Decimal(_) | Leaf::WideDecimal { .. } | Leaf::Json))
    {
        true => from_text(Type::Json, texts, faults),
        false => Values::Json(texts.into_strings(faults)),
    }
}

/// A walk through an array, which meets its leaves in the order of the schema.
struct Walk<'a> {
    leaves: slice::Iter<'a, Leaf>,
    zone: &'a Zone,
}

impl Walk<'_> {
    fn json(&mut self, array: &dyn Array, faults: &mut BadValues) -> Texts {
        if let Some(array) = array.as_struct_opt() {
            self.objects(array, faults)
        } else if let Some(array) = array.as_list_opt::<i32>() {
            let elements = self.items(array.values(), array.offsets(), faults);
            join(array, *b"[]", spans(array.offsets()), |_, at, out| write(&elements, at, out))
        } else if let Some(array) = array.as_map_opt() {
            let keys = self.items(array.keys(), array.offsets(), faults);
            let values = self.items(array.values(), array.offsets(), faults);
            join(array, *b"{}", spans(array.offsets()), |_, at, out| {
                match keys.get(at).as_deref().unwrap_or(b"null") {
                    string @ [b'"', ..] => out.extend_from_slice(string),
                    other => write_string(other, out),
                }
                out.push(b':');
                write(&values, at, out);
            })
        } else {
            let leaf = self.leaves.next().unwrap_or(&Leaf::Null);
            let values = leaf.read(array, self.zone, faults);
            let writer = TextWriter::new(values.ty(), &Notation::default());
            match leaf {
                Leaf::WideDecimal { .. } => writer.write(&values),
                _ => writer.write_json(&values),
            }
        }
    }

    fn objects(&mut self, array: &StructArray, faults: &mut BadValues) -> Texts {
        let members: Vec<_> = array.columns().iter().map(|it| self.json(it, faults)).collect();
        let label = |name: &str| {
            let mut label = Vec::new();
            write_string(name.as_bytes(), &mut label);
            label.push(b':');
            label
        };
        let labels: Vec<_> = array.column_names().into_iter().map(label).collect();
        let all = |_| 0..members.len();
        join(array, *b"{}", all, |row, member, out| {
            out.extend_from_slice(&labels[member]);
            write(&members[member], row, out);
        })
    }

    /// The items of lists that end at `offsets`. A bad item is a fault in the row of its list.
    fn items(&mut self, items: &dyn Array, offsets: &[i32], faults: &mut BadValues) -> Texts {
        let mut found = Vec::new();
        let texts = self.json(items, &mut found);
        let row = |item: usize| offsets[1..].partition_point(|&end| end as usize <= item);
        faults.extend(found.into_iter().map(|(item, bad)| (row(item), bad)));
        texts
    }
}

fn spans(offsets: &OffsetBuffer<i32>) -> impl Fn(usize) -> Range<usize> {
    |row| offsets[row] as usize..offsets[row + 1] as usize
}

/// For each row that is not null, its `parts` between `brackets`, with commas between them.
fn join(
    array: &dyn Array,
    brackets: [u8; 2],
    parts: impl Fn(usize) -> Range<usize>,
    write_part: impl Fn(usize, usize, &mut Vec<u8>),
) -> Texts {
    let mut texts = TextsBuilder::new(array.len());
    for row in 0..array.len() {
        if array.is_null(row) {
            texts.push_null();
            continue;
        }
        texts.push_with(|out| {
            out.push(brackets[0]);
            for (nth, part) in parts(row).enumerate() {
                out.extend((nth > 0).then_some(b','));
                write_part(row, part, out);
            }
            out.push(brackets[1]);
        });
    }
    texts.finish()
}

fn write(texts: &Texts, row: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(texts.get(row).as_deref().unwrap_or(b"null"));
}
