//! Refusing a JSON document that will not fit in memory, before the process aborts on it.

use std::hint::black_box;

use memchr::memchr_iter;

use crate::formats::Cause;

/// The bytes that a reader may need for each object, array and value, as measured on documents
/// that have little else. That includes the spare room of growing vectors, so most need half or less.
pub(in crate::formats) struct Footprint {
    pub object: usize,
    pub array: usize,
    pub value: usize,
}

impl Footprint {
    /// Reserves that much for a moment, without touching it.
    pub(in crate::formats) fn require(&self, text: &[u8]) -> Result<(), Cause> {
        let marks = [(b'{', self.object), (b'[', self.array), (b',', self.value)];
        let needs =
            marks.map(|(mark, bytes)| memchr_iter(mark, text).count().saturating_mul(bytes));
        let (need, mut room) = (needs.into_iter().fold(0, usize::saturating_add), Vec::<u8>::new());
        black_box(&mut room).try_reserve_exact(need).map_err(|_| {
            let gibibytes = need.saturating_add(text.len()) as f64 / f64::from(1 << 30);
            Cause::invalid(format_args!(
                "reading it may take {gibibytes:.1} GiB of memory, which is more than this process can get"
            ))
        })
    }
}
