//! The names that views show: as short as possible, but no two the same.

use bstr::BStr;
use rustc_hash::FxHashMap;

use super::nameless::is_address;
use super::{Declaration, Keep, base_name, path_tail, printable, shown_name};
use crate::model::{FileId, FunctionId, IndexSet, ObjectId, Symbols};

/// A printable label for each of `functions`, which differs from those of other functions.
pub(crate) fn labels(symbols: &Symbols, functions: &[FunctionId], full_names: bool) -> Vec<String> {
    let mut distinct = IndexSet::default();
    let places: Vec<usize> =
        functions.iter().map(|&function| distinct.insert_full(function).0).collect();
    let labels = distinct_labels(symbols, &distinct, full_names);
    places.into_iter().map(|place| printable(&labels[place]).into_owned()).collect()
}

/// Starts with short names. Equal labels get the first detail that tells some of them apart, until
/// all differ.
fn distinct_labels(
    symbols: &Symbols,
    functions: &IndexSet<FunctionId>,
    full_names: bool,
) -> Vec<Vec<u8>> {
    let name = |index: usize| symbols.name_of(functions[index]);
    let shortened = |index, keep| shown_name(symbols, functions[index], keep);
    let first =
        |index| if full_names { name(index).to_vec() } else { shortened(index, Keep::NAME) };
    let mut labels = Labels::new((0..functions.len()).map(first).collect());
    if !full_names {
        for keep in [Keep::PARAMETERS, Keep::TEMPLATE_ARGUMENTS, Keep::BOTH] {
            labels.refine(|index| shortened(index, keep));
        }
        labels.refine(|index| Declaration::parse(name(index)).render(Keep::NAME));
        labels.refine(|index| name(index).to_vec());
    }
    for (label, &function) in labels.texts.iter_mut().zip(functions) {
        // An address means nothing without its object.
        if is_address(label) && symbols.function(function).object != ObjectId::UNKNOWN {
            *label = [label, &b" ("[..], base_name(symbols.object_of(function)), b")"].concat();
        }
    }
    labels.alike = look_alikes(&labels.texts, labels.alike.iter().flatten().copied());
    for place in [file_or_object, Symbols::object_of] {
        let stems: FxHashMap<_, _> = labels
            .alike
            .iter()
            .flatten()
            .map(|&index| (index, labels.texts[index].clone()))
            .collect();
        for components in [1, 2, usize::MAX] {
            labels.refine(|index| {
                let tail = path_tail(place(symbols, functions[index]), components);
                [&stems[&index][..], b" (", tail, b")"].concat()
            });
        }
    }
    labels.texts
}

fn file_or_object(symbols: &Symbols, function: FunctionId) -> &BStr {
    match symbols.function(function).file {
        FileId::UNKNOWN => symbols.object_of(function),
        file => symbols.file(file),
    }
}

struct Labels {
    texts: Vec<Vec<u8>>,
    /// The groups of indexes whose texts are equal.
    alike: Vec<Vec<usize>>,
}

impl Labels {
    fn new(texts: Vec<Vec<u8>>) -> Self {
        Self { alike: look_alikes(&texts, 0..texts.len()), texts }
    }

    /// Gives each group its longer texts, if those are not all equal too.
    fn refine(&mut self, longer: impl Fn(usize) -> Vec<u8>) {
        for group in &self.alike {
            let candidates: Vec<_> = group.iter().map(|&index| longer(index)).collect();
            if candidates.iter().any(|candidate| *candidate != candidates[0]) {
                for (&index, text) in group.iter().zip(candidates) {
                    self.texts[index] = text;
                }
            }
        }
        self.alike = look_alikes(&self.texts, self.alike.iter().flatten().copied());
    }
}

fn look_alikes(labels: &[Vec<u8>], among: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut groups: FxHashMap<&[u8], Vec<usize>> = FxHashMap::default();
    for index in among {
        groups.entry(&labels[index]).or_default().push(index);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}
