//! Random recursive programs, written in every form and put through every filter and view. Each
//! figure is the truth or is marked, and none is marked that the input knows.
//!
//! `SIMULATOR_SEEDS=50 cargo test --test all simulator` tries more runs.

// From a seed to a file and its truth.
mod case;
mod forms;
mod program;
mod truth;

// From the output of a view to its faults.
mod judge;
mod output;
mod paths;
mod pictures;
mod reports;
mod trial;

// Scripts with a line that is to blame.
mod blame;
mod planted;
mod recordings;

use std::collections::BTreeSet;

use crate::support::Random;
use case::{Case, Filter};
use forms::Form;
use pictures::LARGEST_BOX;
use program::function;
use trial::trial;
use truth::Charge;

use crate::support::{Report, Shell};

/// Each form and filter has its own run for a seed, so one seed is 70 runs.
const SEEDS: u64 = 2;

#[track_caller]
fn simulate(filter: Filter) {
    let seeds = std::env::var("SIMULATOR_SEEDS").map_or(SEEDS, |it| it.parse().unwrap());
    let cases = (0..seeds).flat_map(|seed| Form::ALL.map(|form| (seed, form)));
    let failures: Vec<_> =
        cases.filter_map(|(seed, form)| trial(seed, form, filter).err()).collect();
    if let Some(shortest) = failures.iter().min_by_key(|it| it.details.len()) {
        let all: Vec<_> = failures.iter().map(|it| &*it.summary).collect();
        panic!("{}\n\nThe shortest is {}\n{}", all.join("\n"), shortest.summary, shortest.details);
    }
}

#[test]
fn figures_are_true_or_marked_directly() {
    simulate(Filter::None);
}

#[test]
fn figures_are_true_or_marked_after_a_merge() {
    simulate(Filter::Merge);
}

#[test]
fn figures_are_true_or_marked_after_folding_recursion() {
    simulate(Filter::FoldRecursion);
}

#[test]
fn figures_are_true_or_marked_after_folding_stacks() {
    simulate(Filter::FoldStacks);
}

#[test]
fn figures_are_true_or_marked_in_a_sum_of_one_form() {
    simulate(Filter::SumOfOneForm);
}

#[test]
fn figures_are_true_or_marked_in_a_sum_of_two_forms() {
    simulate(Filter::SumOfTwoForms);
}

#[test]
fn figures_are_true_or_marked_after_split_and_merge() {
    simulate(Filter::SplitAndMerge);
}

#[test]
fn figures_are_true_or_marked_after_charging_callers() {
    simulate(Filter::Strip(Charge::Caller));
}

#[test]
fn figures_are_true_or_marked_after_charging_objects() {
    simulate(Filter::Strip(Charge::Object));
}

#[test]
fn figures_are_true_or_marked_after_discarding_cost() {
    simulate(Filter::Strip(Charge::Discard));
}

#[test]
fn figures_are_true_or_marked_under_a_focus() {
    simulate(Filter::Select([1, 0, 0]));
    simulate(Filter::Select([2, 0, 0]));
}

#[test]
fn figures_are_true_or_marked_when_functions_are_ignored() {
    simulate(Filter::Select([0, 1, 0]));
    simulate(Filter::Select([0, 2, 0]));
}

#[test]
fn figures_are_true_or_marked_under_several_selections() {
    simulate(Filter::Select([1, 1, 0]));
    simulate(Filter::Select([1, 0, 2]));
    simulate(Filter::FoldAndSelect);
}

#[test]
fn focus_and_ignore_add_up_and_a_focus_keeps_its_exact_total() {
    for (seed, form) in (0..SEEDS).flat_map(|seed| Form::ALL.map(|form| (seed, form))) {
        let case = Case::new(form, Filter::None, &mut Random::new(seed, "selection"));
        let shell = Shell::with("in", &case.inputs[0].text);
        let report = |options: String| {
            Report::from_json(&shell.ok(&format!("callgrind-report --json in {options}")).out)
        };
        let whole = report(String::new());
        for focus in &whole.functions {
            let (name, what) = (&focus.name, format!("seed {seed}, {form:?}, {}", focus.name));
            let halves = ["focus", "ignore"].map(|option| report(format!("--{option} {name}")));
            for function in &whole.functions {
                let rows = halves.iter().flat_map(|half| half.all(&function.name));
                assert_eq!(rows.map(|row| row.own[0]).sum::<u64>(), function.own[0], "{what}");
            }
            if !focus.inclusive_is_estimate[0] {
                assert_eq!(halves[0].totals, [case.facts.truth.total(name)], "{what}");
            }
        }
    }
}

/// The tests above would pass on runs that are too simple.
#[test]
fn the_runs_often_have_each_hard_shape() {
    const RUNS: u64 = 100;
    let mut seen = Vec::new();
    for seed in 0..RUNS {
        let truth =
            Case::new(Form::Callgrind, Filter::None, &mut Random::new(seed, "")).facts.truth;
        let (names, edges) = (truth.names(), truth.edges());
        let cycles: BTreeSet<_> = names.iter().map(|name| truth.cycle_of(name).len()).collect();
        let is_in_app = |name| function(name).object == function("main").object;
        seen.push([
            ("direct recursion", edges.iter().any(|it| it.0 == it.1)),
            ("a small cycle", cycles.range(2..=LARGEST_BOX).next().is_some()),
            ("a large cycle", cycles.last() > Some(&LARGEST_BOX)),
            ("no recursion", !truth.recurses()),
            ("a callback", edges.iter().any(|it| !is_in_app(it.0) && is_in_app(it.1))),
            ("a called root", names.iter().any(|it| truth.path_total(&[it]) * truth.calls(it) > 0)),
            ("no self cost", truth.paths().iter().any(|path| truth.path_own(path) == 0)),
        ]);
    }
    for (index, (shape, _)) in seen[0].iter().enumerate() {
        let count = seen.iter().filter(|run| run[index].1).count();
        assert!(count >= 10, "only {count} of {RUNS} runs have {shape}");
    }
}
