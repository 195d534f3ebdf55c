//! Records which rows are null, at no cost to those that are not.

use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};

pub(super) struct Nulls {
    /// A bit for each row, clear where it is null. Empty until one is.
    valid: Vec<u8>,
    expected_rows: usize,
}

impl Nulls {
    pub fn new(expected_rows: usize) -> Self {
        Self { valid: Vec::new(), expected_rows }
    }

    #[inline]
    pub fn set(&mut self, row: usize) {
        if row / 8 >= self.valid.len() {
            self.cover(self.expected_rows.max(row + 1));
        }
        self.valid[row / 8] &= !(1 << (row % 8));
    }

    pub fn finish(mut self, rows: usize) -> Option<NullBuffer> {
        if self.valid.is_empty() {
            return None;
        }
        self.cover(rows);
        Some(NullBuffer::new(BooleanBuffer::new(Buffer::from_vec(self.valid), 0, rows)))
    }

    #[cold]
    fn cover(&mut self, rows: usize) {
        self.valid.resize(rows.div_ceil(8), u8::MAX);
    }
}
