//! What holds for every profile.

use std::collections::BTreeMap;

use callgrind_tools::formats::{self, Input, ReadOptions, Reader};
use callgrind_tools::graph::CallGraph;
use callgrind_tools::model::{Detail, Grouping, Profile};
use callgrind_tools::names::{Fold, Pattern};
use callgrind_tools::transform::{
    Charge, FoldOptions, SplitBy, StripOptions, fold, merge, split, strip,
};
use proptest::prelude::*;

use crate::support::generate::{Activation, FUNCTIONS, activation, check, profile, runs};
use crate::support::{canonical, parse, profile_samples, records, sample};

fn sum(files: &[Vec<u8>]) -> Profile {
    let mut options = ReadOptions::default();
    options.grouping = Grouping::Sum;
    let mut reader = Reader::new(options);
    files.iter().for_each(|file| _ = reader.read(Input::open(&file[..]).unwrap()).unwrap());
    reader.finish().unwrap()
}

#[test]
fn write_then_read_is_the_identity() {
    check(200, runs(), |runs| {
        let before = profile(&runs);
        let after = parse(canonical(&before));
        assert_eq!(records(&after), records(&before));
        assert!(
            after.parts.iter().map(|it| it.header()).eq(before.parts.iter().map(|it| it.header()))
        );
        assert_eq!(canonical(&after), canonical(&before));
    });
}

#[test]
fn merging_the_canonical_form_changes_no_byte() {
    let law = |file: Vec<u8>| {
        let once = canonical(&sum(&[file]));
        assert!(canonical(&sum(std::slice::from_ref(&once))) == once);
    };
    check(200, runs(), |runs| law(canonical(&profile(&runs))));
    profile_samples()
        .iter()
        .filter(|path| !path.contains("empty-table"))
        .for_each(|path| law(sample(path)));
}

#[test]
fn order_and_grouping_of_merges_change_no_cost() {
    check(100, [runs(), runs(), runs()], |runs| {
        let [a, b, c] = runs.map(|runs| canonical(&profile(&runs)));
        let all = records(&parse([&a[..], &b, &c].concat()));
        assert_eq!(records(&sum(&[c.clone(), a.clone(), b.clone()])), all);
        assert_eq!(records(&sum(&[canonical(&sum(&[b, c])), a])), all);
    });
}

#[test]
fn split_then_merge_restores_every_cost_and_call() {
    let ways =
        prop::sample::select(&[SplitBy::Part, SplitBy::Thread, SplitBy::Program, SplitBy::Object]);
    check(200, (runs(), ways), |(runs, by)| {
        let mut whole = profile(&runs);
        let (before, split) =
            (records(&merge(whole.clone()).unwrap()), split(whole.clone(), by).unwrap());
        whole.symbols = split.symbols;
        let mut files = Vec::new();
        for piece in split.pieces {
            whole.parts = vec![piece.part];
            files.push(canonical(&whole));
        }
        assert_eq!(records(&sum(&files)), before);
    });
}

/// Each kind of fold alone, that of the views, and all together.
fn folds() -> impl Iterator<Item = FoldOptions> {
    let (kinds, details) =
        ([0, 1, 2, 3, 4, 8, 16, 31], [Detail::Instruction, Detail::Line, Detail::Function]);
    kinds.into_iter().zip(details.into_iter().cycle()).map(|(bits, detail): (u8, _)| {
        let mut options = FoldOptions::default();
        let Fold { recursion, contexts, templates, clones, .. } = &mut options.fold;
        let flags = [recursion, contexts, templates, clones, &mut options.drop_stacks];
        flags.into_iter().enumerate().for_each(|(bit, flag)| *flag = bits >> bit & 1 == 1);
        options.detail = detail;
        options.grouping = if bits == 2 { Grouping::Parts } else { Grouping::Sum };
        options
    })
}

#[test]
fn a_readers_early_folding_equals_the_transform() {
    let law = |file: &[u8], name: &str| {
        let whole = formats::read(file).unwrap().0;
        for options in folds() {
            let mut early = ReadOptions::default();
            (early.fold, early.detail) = (options.fold, options.detail);
            (early.grouping, early.drop_stacks) = (options.grouping, options.drop_stacks);
            let mut reader = Reader::new(early);
            reader.read(Input::open(file).unwrap()).unwrap();
            let [early, late] = [reader.finish(), fold(&whole, &options)]
                .map(|profile| String::from_utf8_lossy(&canonical(&profile.unwrap())).into_owned());
            // A reader that adds up perf's threads does not look at their ids.
            let is_id = |line: &str| line.starts_with("pid:") || line.starts_with("thread:");
            let lines = |text| str::lines(text).filter(|line| !is_id(line));
            assert!(lines(&early).eq(lines(&late)), "{name} {options:?}");
        }
    };
    check(100, runs(), |runs| law(&canonical(&profile(&runs)), "generated"));
    profile_samples().iter().for_each(|path| law(&sample(path), path));
}

fn strip_options() -> impl Strategy<Value = StripOptions> {
    let names =
        prop::sample::subsequence(&["main", "helper", "qsort", "sin", "fib", "std::*"], 0..4);
    let charges = prop::sample::select(&[Charge::Caller, Charge::Object, Charge::Discard]);
    (names, charges, any::<[bool; 2]>()).prop_map(|(names, charge, [system, keeps_app])| {
        let mut options = StripOptions::default();
        options.drop.functions = names.into_iter().map(Pattern::new).collect();
        options.keep.objects.extend(keeps_app.then(|| Pattern::new("app")));
        (options.charge, options.system) = (charge, system);
        options
    })
}

#[test]
fn strip_keeps_the_totals_and_leaves_no_removed_function() {
    check(500, (runs(), strip_options()), |(runs, options)| {
        let before = profile(&runs);
        let stripped = strip(before.clone(), &options).unwrap();
        let is_removed = |function| stripped.removed.iter().any(|it| it.function == function);
        for (old, new) in before.parts.iter().zip(&stripped.profile.parts) {
            let mut totals = old.totals().to_vec();
            for (_, body) in
                old.bodies().filter(|&(it, _)| options.charge == Charge::Discard && is_removed(it))
            {
                body.costs().for_each(|(_, costs)| {
                    totals.iter_mut().zip(costs).for_each(|(total, cost)| *total -= cost)
                });
            }
            assert_eq!(new.totals(), totals);
            let graph = CallGraph::new(new);
            for function in graph.nodes().map(|node| graph.function(node)) {
                let name = stripped.profile.symbols.name_of(function);
                assert!(
                    !is_removed(function)
                        && !options.drop.functions.iter().any(|it| it.matches_function(name))
                );
            }
        }
    });
}

#[test]
fn stripping_twice_equals_stripping_once() {
    check(500, (runs(), strip_options()), |(runs, options)| {
        let once = canonical(&strip(profile(&runs), &options).unwrap().profile);
        let twice = canonical(&strip(parse(&once), &options).unwrap().profile);
        assert_eq!(String::from_utf8_lossy(&twice), String::from_utf8_lossy(&once));
    });
}

/// Charges each activation to the nearest kept one on its stack.
fn charge(
    activation: &Activation,
    mut owner: Option<usize>,
    dropped: &[&str],
    sums: &mut BTreeMap<Option<usize>, u64>,
) {
    if dropped.iter().all(|name| name.as_bytes() != FUNCTIONS[activation.function][2]) {
        owner = Some(activation.function);
    }
    *sums.entry(owner).or_default() += activation.costs[0];
    activation.callees.iter().for_each(|callee| charge(callee, owner, dropped, sums));
}

#[test]
fn what_strip_does_not_call_an_estimate_is_the_truth() {
    let dropped = prop::sample::subsequence(&["helper", "qsort", "malloc", "sin"], 1..4);
    let exact_cases = std::cell::Cell::new(0);
    check(1000, (activation(), dropped), |(callee, dropped)| {
        let main = Activation { function: 0, line: 1, costs: [1, 1], callees: vec![callee] };
        let mut truth = BTreeMap::new();
        charge(&main, None, &dropped, &mut truth);
        let mut options = StripOptions::default();
        options.drop.functions = dropped.iter().map(Pattern::new).collect();
        let stripped = strip(profile(&[vec![main]]), &options).unwrap();
        if !stripped.has_estimated_callbacks {
            exact_cases.set(exact_cases.get() + 1);
            let Profile { symbols, parts, .. } = stripped.profile;
            for (id, body) in parts[0].bodies() {
                let is_it = |[_, file, name]: &[&[u8]; 3]| {
                    symbols.name_of(id) == *name
                        && (file.is_empty() || symbols.file_of(id) == *file)
                };
                let own: u64 = body.costs().filter_map(|(_, costs)| costs.first()).sum();
                assert_eq!(
                    own,
                    truth[&FUNCTIONS.iter().position(is_it)],
                    "{}",
                    symbols.name_of(id)
                );
            }
        }
    });
    assert!(exact_cases.get() > 300);
}

#[test]
fn no_cost_exceeds_the_total_in_any_sample() {
    for path in profile_samples() {
        let profile = sum(&[sample(&path)]);
        for part in &profile.parts {
            let graph = CallGraph::new(part);
            for event in part.header().event_names() {
                let costs = graph.costs(&part.header().metric(event).unwrap());
                assert_eq!(
                    graph.nodes().map(|node| costs.own(node)).sum::<u64>(),
                    costs.total(),
                    "{path}"
                );
                let edges = (0..graph.edges().len()).filter_map(|edge| costs.edge(edge));
                let mut all = graph.nodes().map(|node| costs.inclusive(node)).chain(edges);
                assert!(all.all(|cost| cost.value <= costs.total()), "{path}");
            }
        }
    }
}
