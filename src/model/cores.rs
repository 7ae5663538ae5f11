//! Doing two things at once.

/// With fewer records than this, starting the threads takes longer than the work.
const FEWEST_RECORDS: usize = 10_000;

/// Runs `here` on this thread, and `there` on another if the work is about enough `records`.
pub(crate) fn side_by_side<A, B: Send>(
    records: usize,
    here: impl FnOnce() -> A,
    there: impl FnOnce() -> B + Send,
) -> (A, B) {
    if records < FEWEST_RECORDS {
        return (here(), there());
    }
    let mut other = None;
    let own = rayon::in_place_scope(|scope| {
        scope.spawn(|_| other = Some(there()));
        here()
    });
    (own, other.expect("the scope has waited for it"))
}
