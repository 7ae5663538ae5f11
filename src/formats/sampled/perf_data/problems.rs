//! What went wrong with the samples of a recording, counted until it can be told once.

use crate::formats::input::state::ReadState;

#[derive(Default)]
pub(super) struct SampleProblems {
    /// The number of lost samples. perf states it twice: as they are lost, and when it ends.
    pub lost: [u64; 2],
    pub unreadable: u64,
    pub unwound: u64,
    pub too_deep: u64,
    pub without_unwinder: bool,
}

impl SampleProblems {
    pub(super) fn report(&self, state: &mut ReadState) {
        let warnings = &mut state.warnings;
        if let lost @ 1.. = self.lost[0].max(self.lost[1]) {
            warnings.lost(
                None,
                format_args!("perf lost {lost} samples; record with a lower -F or a larger -m"),
            );
        }
        if self.unreadable > 0 {
            warnings
                .lost(None, format_args!("skipped {} samples that are damaged", self.unreadable));
        }
        if self.without_unwinder {
            warnings.warn(None, "DWARF stacks are unwound only for x86-64 and AArch64, so callers are missing; build with -fno-omit-frame-pointer and record with -g, or run: perf script | perf2callgrind");
        }
        if self.too_deep > self.unwound / 20 {
            warnings.note(format_args!(
                "{}% of the stacks were deeper than perf's copy of them, and lack their outer callers; \
                 record with --call-graph dwarf,65528",
                100 * self.too_deep / self.unwound
            ));
        }
    }
}
