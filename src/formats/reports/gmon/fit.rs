//! Whether a `gmon.out` was written by this build of its executable.
//!
//! The data holds no build id. But each of its arcs says that a call near one address entered the
//! function at another, and in another build the code there rarely agrees.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Executable;
use super::data::{Arc, Data};
use crate::formats::symbols::elf::Destination;

/// The first sign that the data is of another build.
pub(super) fn find_mismatch(executable: &Executable, data: &Data) -> Option<&'static str> {
    if !data.histograms.iter().all(|histogram| executable.could_have_sampled(&histogram.range)) {
        return Some("it covers other addresses than the code has");
    }
    // An address beyond the histogram lies in a shared library that was built with `-pg`.
    let is_covered =
        |address| data.histograms.iter().all(|histogram| histogram.range.contains(&address));
    let arcs = || data.arcs.iter().filter(|arc| is_covered(arc.to));
    if arcs().any(|arc| executable.symbols.index_at(arc.to).is_none()) {
        return Some("it has calls to addresses where no function is");
    } else if !executable.code.is_decoded() {
        return None;
    }
    // The callee's address in an arc is where its call of `mcount` returns to.
    let Some(mcounts) = arcs().map(|arc| executable.code.callee_before(arc.to)).collect() else {
        return Some("it has calls that enter a function at another place than the code does");
    };
    let mut calls = CallChecker { executable, mcounts, tail_calls: FxHashMap::default() };
    let mut within_program = arcs().filter(|arc| is_covered(arc.from));
    (!within_program.all(|arc| calls.could_make(arc)))
        .then_some("it has calls that the code does not make")
}

/// Whether two functions could have swapped addresses without [`find_mismatch`] noticing: they have
/// the same size, and their call sites are so close that the data does not tell them apart.
pub(in crate::formats) fn could_hide_a_swap(executable: &Executable, bytes: &[u8]) -> bool {
    let Ok(data) = Data::parse(bytes, executable.target) else { return false };
    let mut callee_by_site_and_size = FxHashMap::default();
    data.arcs.iter().any(|arc| {
        let Some(Range { start, end }) =
            executable.symbols.at(arc.to).map(|symbol| symbol.range.clone())
        else {
            return false;
        };
        *callee_by_site_and_size.entry((arc.from, end - start)).or_insert(start) != start
    })
}

struct CallChecker<'a> {
    executable: &'a Executable,
    /// The ways in which functions call `mcount`.
    mcounts: FxHashSet<Destination>,
    /// By function: the answer of [`may_tail_call`](Self::may_tail_call).
    tail_calls: FxHashMap<u64, bool>,
}

impl CallChecker<'_> {
    fn could_make(&mut self, arc: &Arc) -> bool {
        let executable = self.executable;
        let start_of = |address| executable.symbols.at(address).map(|symbol| symbol.range.start);
        executable.return_addresses(arc.from).any(|end| match executable.code.callee_before(end) {
            // A signal handler or a coroutine has no call. Its return address is the start of a
            // helper function in the C library.
            None => start_of(end) == Some(end) && self.may_tail_call(end),
            Some(Destination::Computed) => true,
            Some(known) if self.mcounts.contains(&known) => false,
            Some(Destination::Slot(_)) => true,
            Some(Destination::Address(callee)) => {
                start_of(callee) == start_of(arc.to) || self.may_tail_call(callee)
            }
        })
    }

    /// Whether a function may make a tail call: a jump to another function, which then seems to be
    /// called by the first one's caller. A function that was built without `-pg`, such as a stub or
    /// a thunk, is assumed to.
    fn may_tail_call(&mut self, address: u64) -> bool {
        let Self { executable, mcounts, tail_calls } = self;
        let Some(function) = executable.symbols.at(address) else { return true };
        *tail_calls.entry(function.range.start).or_insert_with(|| {
            let ends = || executable.ends_within(&function.range);
            let calls_mcount = |end| {
                executable.code.callee_before(end).is_some_and(|callee| mcounts.contains(&callee))
            };
            let leaves = |end| match executable.code.jump_before(end) {
                Some(Destination::Address(target)) => {
                    !function.range.contains(&target)
                        && executable
                            .symbols
                            .at(target)
                            .is_some_and(|symbol| symbol.range.start == target)
                }
                other => other.is_some(),
            };
            !ends().any(calls_mcount) || ends().any(leaves)
        })
    }
}
