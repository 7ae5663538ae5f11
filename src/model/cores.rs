//! Sharing work with other cores.

/// With fewer records than this, starting the threads takes longer than the work.
const FEWEST_RECORDS: usize = 10_000;

/// Whether this thread may hand work to the pool and wait for it. One of the pool must not, since the
/// others may all be waiting too. The first call starts the pool.
pub(crate) fn has_helpers() -> bool {
    rayon::current_thread_index().is_none() && rayon::current_num_threads() > 1
}

/// Runs `here` on this thread, and `there` on another if the work is about enough `records`.
pub(crate) fn side_by_side<A, B: Send>(
    records: usize,
    here: impl FnOnce() -> A,
    there: impl FnOnce() -> B + Send,
) -> (A, B) {
    if records < FEWEST_RECORDS || !has_helpers() {
        return (here(), there());
    }
    let mut other = None;
    let own = rayon::in_place_scope(|scope| {
        scope.spawn(|_| other = Some(there()));
        here()
    });
    (own, other.expect("the scope has waited for it"))
}
