//! Whether a profile holds what an option asks about.

use crate::model::{Part, SampleDetail};

/// What a profile lacks, and which recordings have it.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Lack {
    #[error(
        "the profile has no times; perf, stackprof, V8's CPU profiles and speedscope record them, and \
         callgrind-merge keeps them only with --keep-parts; choose Callgrind's dumps with --part"
    )]
    Times,
    #[error(
        "only some of the inputs have times; perf, stackprof, V8's CPU profiles and speedscope record them"
    )]
    SomeTimes,
    #[error(
        "a profile of the heap says who held it at its peak and at the end, and not at other times; \
         for Massif and heaptrack, --timeline draws its size"
    )]
    HeapTimes,
    #[error(
        "the profile has no threads; perf, V8's CPU profiles, speedscope, py-spy --threads and \
         Callgrind --separate-threads=yes record them, and callgrind-merge keeps them only with \
         --keep-parts"
    )]
    Threads,
    #[error("only some of the inputs have threads, so a thread's cost in the others is not known")]
    SomeThreads,
    #[error("the profile has no labels; pprof files can have them, and perf's waits have `state`")]
    Labels,
    #[error("there is no part {wanted}; the profile has {count}, which --list-parts shows")]
    Part { wanted: usize, count: usize },
}

/// A profile without cost lacks nothing.
pub(crate) fn require(parts: &[Part], wanted: SampleDetail) -> Result<(), Lack> {
    let parts = || parts.iter().filter(|part| part.has_cost());
    if parts().next().is_none() {
        return Ok(());
    }
    let has_times = |part: &Part| part.samples().is_some_and(|it| it.has_times_for(part.totals()));
    let has_labels = |part: &Part| part.samples().is_some_and(|it| !it.keys().is_empty());
    if wanted.times && !parts().all(has_times) {
        let is_of_heap = parts().any(|part| part.header().peak().is_some());
        Err(match parts().any(Part::has_timed_samples) {
            true => Lack::SomeTimes,
            false if is_of_heap => Lack::HeapTimes,
            false => Lack::Times,
        })
    } else if wanted.threads && parts().all(|part| part.threads().is_empty()) {
        Err(Lack::Threads)
    } else if wanted.labels && !parts().any(has_labels) {
        Err(Lack::Labels)
    } else {
        Ok(())
    }
}
