//! The blocks that `web/data/catalog.js` and `web/data/patterns.js` read.

use std::ops::RangeFrom;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::block::Block;
use crate::analysis::page::{Catalog, Entry};
use crate::model::Symbols;
use crate::names::{Keep, Owner, Spellings, labels, printable, shown_name};

#[derive(Serialize)]
struct Texts {
    labels: Vec<String>,
    /// Empty where it equals the label.
    names: Vec<String>,
    files: Vec<String>,
    groups: Vec<String>,
}

pub(super) fn names(catalog: &Catalog, full_names: bool) -> String {
    let symbols = &catalog.symbols;
    let functions = Vec::from_iter(symbols.functions());
    let mut labels = labels(symbols, &functions, full_names);
    if !full_names {
        number_namesakes(symbols, &mut labels);
    }
    let names = functions.iter().zip(&labels).map(|(&function, label)| {
        Some(printable(symbols.name_of(function))).filter(|name| name != label).unwrap_or_default()
    });
    let by_function = |of: fn(&Entry) -> usize| {
        functions.iter().map(move |function| catalog.entries.get(function).map_or(0, of))
    };
    Block::default()
        .column("owners", by_function(owner))
        .column("isRecorded", by_function(|entry| entry.is_recorded.into()))
        .steps("homes", by_function(|entry| entry.home.index()))
        .steps("package", by_function(|entry| entry.groups[0]))
        .steps("object", by_function(|entry| entry.groups[1]))
        .steps("file", by_function(|entry| entry.groups[2]))
        .steps("class", by_function(|entry| entry.groups[3]))
        .column("isForeign", symbols.files().map(|file| catalog.foreign_files.contains(&file)))
        .finish(Texts {
            names: names.map(String::from).collect(),
            labels,
            files: symbols.files().map(|file| printable(symbols.file(file)).into()).collect(),
            groups: catalog.group_names.iter().map(|name| printable(name).into()).collect(),
        })
}

/// Among all functions, it can take a line of template arguments to tell two apart, which would bury
/// their name. Those get a number instead, and the page shows the full name on request.
fn number_namesakes(symbols: &Symbols, labels: &mut [String]) {
    const LONGEST_DETAIL: usize = 32;
    let taken: FxHashSet<String> = labels.iter().cloned().collect();
    let mut numbers: FxHashMap<String, RangeFrom<usize>> = FxHashMap::default();
    for (function, label) in symbols.functions().zip(labels) {
        let name = printable(&shown_name(symbols, function, Keep::NAME)).into_owned();
        if label.len() > name.len() + LONGEST_DETAIL {
            let numbers = numbers.entry(name.clone()).or_insert(1..);
            let mut numbered = numbers.map(|number| format!("{name} #{number}"));
            *label = numbered.find(|it| !taken.contains(it)).expect("the numbers do not end");
        }
    }
}

/// 0 is for a frame that is no function.
fn owner(entry: &Entry) -> usize {
    match entry.owner {
        Owner::User => 1,
        Owner::Package(_) => 2,
        Owner::System(_) => 3,
    }
}

pub(super) fn spellings(Catalog { symbols, .. }: &Catalog) -> String {
    let functions = Vec::from_iter(symbols.functions());
    let spellings = functions.par_iter().map(|&function| Spellings::new(symbols, function));
    Block::default().finish(spellings.collect::<Vec<_>>())
}
