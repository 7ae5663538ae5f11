//! What each stack holds, as blocks come and go.
//!
//! The peak is known only at the end, and a growing heap has a new one with each block. So nothing is
//! copied then. A site saves what it holds when it first changes after a peak, and one that has not
//! changed since still holds just that.

use rustc_hash::FxHashMap;

use crate::formats::Cause;
use crate::model::{HeapSize, HeapSizes, Overflow};

/// The nanoseconds between two ticks of the clock.
const TICK: u64 = 10_000_000;

/// The number of a trace, which is heaptrack's word for a stack.
pub(super) type TraceId = u32;

/// The figures of one stack.
#[derive(Default)]
pub(super) struct Site {
    pub trace: TraceId,
    held: u64,
    /// What it held at the peak that has the number `saved_for`.
    saved: u64,
    saved_for: u64,
    allocated: u64,
    allocations: u64,
    temporary: u64,
}

impl Site {
    #[inline]
    fn save(&mut self, peak_number: u64) {
        if self.saved_for != peak_number {
            (self.saved, self.saved_for) = (self.held, peak_number);
        }
    }

    /// The number of its blocks, and its costs in the order of the events.
    pub(super) fn figures(&self) -> (u64, [u64; 5]) {
        (
            self.allocations,
            [self.saved, self.allocated, self.allocations, self.held, self.temporary],
        )
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    /// By kind of block, which is a size and a stack. Apart, the two take no padding.
    sizes_of_kinds: Vec<u64>,
    sites_of_kinds: Vec<u32>,
    sites: Vec<Site>,
    site_of_trace: FxHashMap<TraceId, u32>,
    held: u64,
    /// All bytes so far. It bounds every other sum, so only this one can overflow.
    allocated: u64,
    peak_number: u64,
    /// The kind of the block that the latest event has allocated.
    latest: Option<u64>,
    /// The latest tick of the clock, and the largest size since.
    at_tick: HeapSize,
    highest: u64,
    allocated_at_tick: u64,
    heap_sizes: HeapSizes,
}

impl Ledger {
    pub(super) fn add_kind(&mut self, size: u64, trace: TraceId) {
        let site = self.site_of_trace.entry(trace).or_insert_with(|| {
            self.sites.push(Site { trace, ..Site::default() });
            (self.sites.len() - 1) as u32
        });
        self.sizes_of_kinds.push(size);
        self.sites_of_kinds.push(*site);
    }

    /// `sign` is `+` for an allocation, and `-` for a release.
    #[inline]
    pub(super) fn apply(&mut self, sign: u8, kind: u64) -> Result<(), Cause> {
        let index = usize::try_from(kind).ok().filter(|&it| it < self.sizes_of_kinds.len());
        let index = index.ok_or_else(|| Cause::invalid("no `a` line has defined this block"))?;
        let size = self.sizes_of_kinds[index];
        let site = &mut self.sites[self.sites_of_kinds[index] as usize];
        site.save(self.peak_number);
        if sign == b'-' {
            site.held = (site.held.checked_sub(size))
                .ok_or_else(|| Cause::invalid("this frees a block that was not allocated"))?;
            site.temporary += u64::from(self.latest.take() == Some(kind));
            self.held -= size;
            return Ok(());
        }
        self.allocated = self.allocated.checked_add(size).ok_or(Overflow)?;
        site.held += size;
        site.allocated += size;
        site.allocations += 1;
        self.held += size;
        self.latest = Some(kind);
        if self.held > self.highest {
            self.highest = self.held;
            self.peak_number += u64::from(self.held > self.heap_sizes.peak.bytes);
        }
        Ok(())
    }

    /// The clock stands still while heaptrack waits, above all at its start, and so does the program.
    /// What happened during a long tick is therefore put at its end.
    pub(super) fn tick(&mut self, milliseconds: u64) {
        let time = milliseconds.saturating_mul(1_000_000).max(self.at_tick.time);
        if time - self.at_tick.time > 2 * TICK {
            self.heap_sizes.add(self.at_tick);
            self.at_tick.time = time - TICK;
        }
        self.end_tick();
        (self.at_tick, self.highest) = (HeapSize { time, bytes: self.held }, self.held);
        self.allocated_at_tick = self.allocated;
    }

    pub(super) fn has_changed_since_tick(&self) -> bool {
        (self.allocated, self.held) != (self.allocated_at_tick, self.at_tick.bytes)
    }

    fn end_tick(&mut self) {
        let size = HeapSize { bytes: self.highest, ..self.at_tick };
        self.heap_sizes.add(size);
        if size.bytes > self.heap_sizes.peak.bytes {
            self.heap_sizes.peak = size;
        }
    }

    pub(super) fn finish(mut self) -> (HeapSizes, Vec<Site>) {
        self.end_tick();
        self.sites.iter_mut().for_each(|site| site.save(self.peak_number));
        (self.heap_sizes, self.sites)
    }
}
