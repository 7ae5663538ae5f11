//! Sorting where its speed does not matter.
//!
//! The standard sort is compiled anew for each closure, at about 7 KB of machine code each time. Over
//! a hundred of those were a sixth of a release build. These all go through one copy.

use std::cmp::Ordering;

/// Stable sorts, like those of a slice without `cold_`.
pub(crate) trait ColdSort<T> {
    fn cold_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn cold_sort(&mut self)
    where
        T: Ord,
    {
        self.cold_sort_by(T::cmp);
    }

    /// Works out each key once.
    fn cold_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> ColdSort<T> for [T] {
    fn cold_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let order = sorted_indexes(self.len(), &|a, b| compare(&self[a], &self[b]));
        arrange(order, &mut |a, b| self.swap(a, b));
    }

    fn cold_sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        if self.len() < 2 {
            return;
        }
        // A loop is less to compile than `collect`.
        let mut keys = Vec::with_capacity(self.len());
        for item in &*self {
            keys.push(key(item));
        }
        let order = sorted_indexes(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
        arrange(order, &mut |a, b| self.swap(a, b));
    }
}

#[inline(never)]
fn sorted_indexes(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order = Vec::from_iter(0..length);
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Moves the item at `order[place]` to `place`, one cycle of the permutation after another.
#[inline(never)]
fn arrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut order[place], place);
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::ColdSort;

    proptest! {
        #[test]
        fn it_sorts_as_the_standard_stable_sort_does(items: Vec<(u8, u16)>) {
            let [mut expected, mut by_key, mut by_order] = [(); 3].map(|()| items.clone());
            expected.sort_by_key(|item| item.0 % 8);
            by_key.cold_sort_by_key(|item| item.0 % 8);
            by_order.cold_sort_by(|a, b| (a.0 % 8).cmp(&(b.0 % 8)));
            prop_assert_eq!([by_key, by_order], [expected.clone(), expected]);
        }
    }
}
