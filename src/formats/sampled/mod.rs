//! The formats that hold whole stacks of samples.

pub(super) mod broken_stacks;
pub(super) mod folded;
mod fractions;
pub(super) mod jfr;
pub(super) mod perf;
pub(super) mod perf_data;
pub(super) mod pprof;
mod sink;
pub(super) mod speedscope;
mod stack_starts;
pub(super) mod stackprof;
pub(super) mod trace;
pub(super) mod v8;
