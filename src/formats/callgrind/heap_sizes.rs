//! The size of the heap over a run, as the value of one line: `CLOCK PEAK TIME,BYTES …`.

use bstr::ByteSlice;

use crate::formats::input::fields::{decimal, words};
use crate::model::{Clock, HeapSize, HeapSizes};

pub(super) fn spell(heap: &HeapSizes) -> String {
    let sizes = [&heap.peak].into_iter().chain(heap.sizes());
    let sizes = sizes.map(|HeapSize { time, bytes }| format!(" {time},{bytes}"));
    [heap.clock.name().to_owned()].into_iter().chain(sizes).collect()
}

pub(super) fn parse(text: &[u8]) -> Option<HeapSizes> {
    let size = |word: &[u8]| {
        let (time, bytes) = word.split_once_str(",")?;
        Some(HeapSize { time: decimal(time)?, bytes: decimal(bytes)? })
    };
    let mut words = words(text);
    let name = words.next()?;
    let mut heap = HeapSizes::new(Clock::ALL.into_iter().find(|it| it.name().as_bytes() == name)?);
    heap.peak = size(words.next()?)?;
    for word in words {
        heap.add(size(word)?);
    }
    Some(heap)
}
