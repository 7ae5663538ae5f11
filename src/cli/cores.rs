//! Using fewer cores under a limit on the address space, as `ulimit -v` sets it.

use std::num::NonZero;
use std::thread::available_parallelism;

use rustix::process::{Resource, getrlimit};

/// glibc reserves 64 MiB of addresses for each thread. The threads get an eighth of the limit.
const LIMIT_PER_THREAD: u64 = 512 << 20;

pub(super) fn fit_address_space() {
    let Some(limit) = getrlimit(Resource::As).current else { return };
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
    let usual = asked.or(available_parallelism().ok()).map_or(1, NonZero::get);
    let most = usize::try_from(limit / LIMIT_PER_THREAD).unwrap_or(usize::MAX);
    // It fails only if the pool is running already.
    _ = rayon::ThreadPoolBuilder::new().num_threads(usual.min(most).max(1)).build_global();
}
