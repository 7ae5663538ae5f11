//! Sorting many long names.
//!
//! The contexts of a function share most of their name, and comparing two costs a wait for memory
//! and a walk along that. So names are sorted by a word of their bytes at a time, and only those
//! that have been equal so far look at the next.

use rayon::Scope;

use super::cores::has_helpers;

/// Fewer names than this are quicker to compare.
const FEWEST: usize = 4;

/// Fewer are not worth handing to another core.
const FEWEST_SHARED: usize = 500;

/// The word that an item is sorted by next, and its index.
type Item = (u64, u32);

/// The indexes of `names`, by their `group` and then by name.
pub(super) fn sorted_by_name(
    names: &[&[u8]],
    group: impl Fn(u32) -> u64,
) -> impl Iterator<Item = u32> {
    let mut items = Vec::from_iter((0..names.len() as u32).map(|index| (group(index), index)));
    match items.len() < 10 * FEWEST_SHARED || !has_helpers() {
        true => sort(&mut items, 0, names, None),
        false => rayon::in_place_scope(|scope| sort(&mut items, 0, names, Some(scope))),
    }
    items.into_iter().map(|(_, index)| index)
}

/// The words of `items` hold what comes before byte `known` of their names, and all before that is equal.
fn sort<'a>(items: &'a mut [Item], known: usize, names: &'a [&[u8]], scope: Option<&Scope<'a>>) {
    let mut pending = vec![(items, known)];
    while let Some((items, known)) = pending.pop() {
        items.sort_unstable_by_key(|&(word, _)| word);
        let (all, next) = (items.len(), known + size_of::<u64>());
        let rest = |index: u32| names[index as usize].get(known..).unwrap_or_default();
        for equal in items.chunk_by_mut(|a, b| a.0 == b.0) {
            if equal.len() < FEWEST || equal.iter().all(|&(_, index)| rest(index).is_empty()) {
                equal.sort_unstable_by_key(|&(_, index)| (names[index as usize], index));
                continue;
            }
            equal.iter_mut().for_each(|(word, index)| *word = first_word(rest(*index)));
            match scope.filter(|_| (FEWEST_SHARED..all).contains(&equal.len())) {
                Some(scope) => scope.spawn(move |scope| sort(equal, next, names, Some(scope))),
                None => pending.push((equal, next)),
            }
        }
    }
}

/// It sorts as the bytes do, with zeros past their end.
#[inline]
fn first_word(bytes: &[u8]) -> u64 {
    let padded = || std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0));
    u64::from_be_bytes(bytes.first_chunk().copied().unwrap_or_else(padded))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::sorted_by_name;

    proptest! {
        #[test]
        fn it_sorts_as_the_standard_sort_does(
            items in vec((0..2_u64, 0..20_usize, vec(0..2_u8, 0..12)), 0..200),
        ) {
            let item = |(group, common, end): (_, _, Vec<u8>)| (group, [vec![7; common], end].concat());
            let items = Vec::from_iter(items.into_iter().map(item));
            let mut expected = Vec::from_iter(0..items.len() as u32);
            expected.sort_by_key(|&index| &items[index as usize]);
            let names = Vec::from_iter(items.iter().map(|(_, name)| &name[..]));
            let sorted = sorted_by_name(&names, |index| items[index as usize].0);
            prop_assert_eq!(Vec::from_iter(sorted), expected);
        }
    }
}
