//! `fnccheck2callgrind` and `pose2callgrind`.

use std::collections::BTreeMap;

use crate::support::{Report, Shell, assert_has, assert_lacks, expected, sh};

/// FunctionCheck's calls do not give the inclusive cost of a cycle's member.
const WITHOUT_INCLUSIVE: [&str; 2] = ["is_even", "is_odd"];
/// No call is recorded into these.
const WITHOUT_CALLS: [&str; 2] = ["main", "overflow"];

/// The cycles that the emulator, and so the table, counts twice in an inclusive cost.
fn counted_twice(file: &str, name: &str) -> u64 {
    match (file, name) {
        // The one interrupt of this run, which is below `interrupts` too.
        ("partial.txt", "partial" | "functions") => 2000,
        // Nested calls: `overflow` has no children, so its total is its self cost.
        ("overflow.txt", "overflow") => 541_000 - 301_000,
        _ => 0,
    }
}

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
        let inclusive = (cost(&inclusive) - counted_twice(&file, &name)).min(report.totals[0]);
        let truth = (cost(&own), inclusive, calls.parse::<u64>().unwrap());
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
                && (found.2 == truth.2 || WITHOUT_CALLS.contains(&&*name))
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

/// Rows of index, parent, name, self cost and inclusive cost, each called twice.
fn pose(rows: &[(u8, i8, &str, u64, u64)]) -> Shell {
    let mut text =
        "index\tparent\tfunction name\tcount\tonly cycles\tplus kids cycles\n".to_owned();
    for (index, parent, name, own, inclusive) in rows {
        text += &format!("{index}\t{parent}\t{name}\t2\t{own}\t{inclusive}\n");
    }
    Shell::with("in", text + "\tcycles counted:\t\t0\n")
}

#[test]
fn pose_rows_are_stacks_in_any_order() {
    let shell = pose(&[
        (4, 2, "x", 60, 60),
        (3, 1, "lib", 0, 40),
        (2, 0, "lib", 0, 60),
        (5, 3, "y", 40, 40),
        (0, -1, "a", 0, 60),
        (1, -1, "b", 0, 40),
    ]);
    let ran = shell.ok("pose2callgrind in | callgrind2folded");
    assert_eq!((&*ran.out, &*ran.err), ("a;lib;x 60\nb;lib;y 40\n", ""));
    assert_eq!(shell.report("callgrind-strip --drop-function lib in").get("x").calls, Some(2));
}

#[test]
fn overflow_hangs_below_the_rows_that_lack_its_cycles() {
    let shell = pose(&[(0, -1, "main", 1, 33), (1, 0, "f", 2, 22), (2, -1, "overflow", 30, 50)]);
    assert_eq!(
        shell.ok("callgrind2folded in").out,
        "main 1\nmain;f 2\nmain;f;overflow 20\nmain;overflow 10\n"
    );
    assert_has(&shell.ok("pose2callgrind in").out, "# mark: estimated-count");
}

#[test]
fn pose_rows_that_are_no_whole_tree_give_pairs_and_a_note() {
    let in_a_loop = [(0, 1, "main", 1, 3), (1, 0, "f", 2, 3), (2, -1, "g", 4, 4)];
    let without_a_parent = [(0, -1, "main", 1, 7), (1, 0, "f", 2, 6), (3, 2, "g", 4, 4)];
    let unexplained = [(0, -1, "main", 1, 6), (1, 0, "f", 2, 5), (2, -1, "overflow", 4, 4)];
    for rows in [in_a_loop, without_a_parent, unexplained] {
        let ran = pose(&rows).ok("pose2callgrind in");
        assert_has(&ran.err, "only pairs");
        assert_lacks(&ran.out, "# stack:");
        assert_has(&ran.out, "totals: 7\n");
    }
}
