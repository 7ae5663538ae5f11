//! Runs work on worker threads, and hands the results to the calling thread in order.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, sync_channel};

use crate::model::has_helpers;

/// The most results that are made in advance: enough to keep the calling thread busy. Each takes
/// memory while it waits.
const MOST_AHEAD: usize = 6;

/// Calls `take` with what `make` gives for each item, in their order.
pub(super) fn in_order<I: Send, T: Send, E>(
    items: impl IntoIterator<Item = I>,
    make: impl Fn(I) -> T + Sync,
    mut take: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    if !has_helpers() {
        return items.into_iter().map(make).try_for_each(take);
    }
    let make = &make;
    let mut take = |result: Receiver<T>| take(result.recv().expect("`make` has not panicked"));
    rayon::in_place_scope_fifo(|scope| {
        let mut waiting = VecDeque::new();
        for item in items {
            let (sender, result) = sync_channel(1);
            scope.spawn_fifo(move |_| _ = sender.send(make(item)));
            waiting.push_back(result);
            if waiting.len() > MOST_AHEAD {
                waiting.pop_front().map_or(Ok(()), &mut take)?;
            }
        }
        waiting.into_iter().try_for_each(take)
    })
}
