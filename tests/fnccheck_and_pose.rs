//! `fnccheck2callgrind` and `pose2callgrind`.

use std::collections::BTreeMap;

use crate::support::{Report, Shell, assert_has, assert_lacks, expected, sh};

/// A callgrind file cannot carry the inclusive cost of a cycle's member, or of `overflow`.
const WITHOUT_INCLUSIVE: [&str; 5] = ["is_even", "is_odd", "IsEven", "IsOdd", "overflow"];
/// Nor how often a root was called.
const ROOTS: [&str; 2] = ["main", "overflow"];

fn check_samples(format: &str) {
    let mut reports = BTreeMap::new();
    for [file, unit, name, own, inclusive, calls] in expected(format) {
        let convert = || Report::of(&format!("{format}2callgrind samples/{format}/{file}"));
        let report = reports.entry(file.clone()).or_insert_with(convert);
        let cost = |text: &str| {
            text.replace('.', "").parse::<u64>().unwrap() * if unit == "s" { 10_000 } else { 1 }
        };
        assert_eq!(report.events, [if unit == "cycles" { "Cycles" } else { "Microseconds" }]);
        if name == "(total)" {
            assert_eq!(report.totals, [cost(&own)], "{file}");
            continue;
        }
        let truth =
            (cost(&own), cost(&inclusive).min(report.totals[0]), calls.parse::<u64>().unwrap());
        let mut found: Vec<_> =
            report.all(&name).iter().map(|function| function.figures()).collect();
        if name == "partial" || found.is_empty() {
            // The table sums the rows of this name, and an inner one is within the outer.
            found = vec![
                found
                    .iter()
                    .fold((0, 0, 0), |sum, it| (sum.0 + it.0, sum.1.max(it.1), sum.2 + it.2)),
            ];
        }
        let agrees = |found: &(u64, u64, u64)| {
            found.0 == truth.0
                && (found.1 == truth.1 || WITHOUT_INCLUSIVE.contains(&&*name))
                && (found.2 == truth.2 || ROOTS.contains(&&*name))
        };
        assert!(found.iter().any(agrees), "{file}: {name} is {found:?}, not {truth:?}");
    }
}

#[test]
fn every_fnccheck_sample_has_its_true_figures() {
    check_samples("fnccheck");
}

#[test]
fn every_pose_sample_has_its_true_figures() {
    check_samples("pose");
}

#[test]
fn only_calls_that_were_not_measured_are_estimates() {
    assert_has(
        &sh("fnccheck2callgrind samples/fnccheck/reconstructed-1.4-demo.txt"),
        "# mark: estimated-cost",
    );
    assert_lacks(&sh("pose2callgrind samples/pose/full.txt"), "# mark:");
}

#[test]
fn raw_data_gets_the_command_that_dumps_it() {
    let shell = Shell::new();
    assert_has(
        &shell.error("fnccheck2callgrind samples/fnccheck/raw-1.1.5-demo.out"),
        "fncdump +calls -no-decoration",
    );
    assert_has(&shell.error("callgrind-report samples/fnccheck/raw-3.0-demo.fc"), "fcdump");
}

#[test]
fn pose_columns_are_found_by_heading() {
    let swap =
        r#"awk -F'\t' -v OFS='\t' 'NF > 9 { t = $5; $5 = $6; $6 = t } 1' samples/pose/full.txt"#;
    assert_eq!(
        sh(&format!("{swap} | pose2callgrind")),
        sh("pose2callgrind samples/pose/full-cr.txt")
    );
}

#[test]
fn what_is_cut_or_cannot_be_trusted_draws_a_warning() {
    let warning = |script| Shell::new().ok(script).err;
    assert_has(&warning("head -6 samples/pose/full.txt | pose2callgrind"), "cut short");
    assert_has(
        &warning("head -6 samples/fnccheck/reconstructed-1.4-demo.txt | fnccheck2callgrind"),
        "cut short",
    );
    assert_has(&warning("pose2callgrind samples/pose/overflow.txt"), "overflow");
    assert_has(
        &warning("fnccheck2callgrind samples/fnccheck/v3-sites-wrong-counts.txt"),
        "warning",
    );
}

#[test]
fn the_bound_of_an_array_is_no_index() {
    let text = "|------|\n| 0.1| 10| 1.0| 100| 1| 1.0| main\n| 0.9| 90| 0.9| 90| 1| 0.9| f\n\
        | 0.1| 0| 0.1| 0| 1| 0.0| g\n\nCall-graph:\n'main' [0] calls:\n  f(int (*) [2], int) [1]\n";
    let report = Shell::with("in", text).report("fnccheck2callgrind in");
    assert_eq!((report.get("f").calls, report.get("g").calls), (Some(1), Some(0)));
}
