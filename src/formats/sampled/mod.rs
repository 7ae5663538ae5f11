//! The formats that hold whole stacks of samples.

pub(super) mod folded;
pub(super) mod perf;
pub(super) mod perf_data;
pub(super) mod pprof;
mod sink;
pub(super) mod speedscope;
pub(super) mod stackprof;
pub(super) mod v8;
