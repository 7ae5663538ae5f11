//! Functions that share a name and a file, in several inputs that each saw only some of them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Report, Shell, assert_has};

/// A V8 profile with one sample of 10 µs in a function `run` at each line and column.
fn profile(starts: &[(u32, u32)]) -> String {
    let node = |(id, &(line, column)): (usize, &(u32, u32))| {
        json!({"id": id, "callFrame":
            {"functionName": "run", "url": "app.js", "lineNumber": line - 1, "columnNumber": column - 1}})
    };
    let nodes: Vec<Value> = starts.iter().enumerate().map(node).collect();
    let count = starts.len();
    json!({"nodes": nodes, "startTime": 0, "endTime": 10 * (count + 1),
        "samples": Vec::from_iter(0..count), "timeDeltas": vec![10; count]})
    .to_string()
}

fn self_costs(report: &Report) -> BTreeMap<&str, u64> {
    report.functions.iter().map(|function| (&*function.name, function.own[0])).collect()
}

#[track_caller]
fn assert_sum(shell: &Shell, files: [&str; 2], expected: &[(&str, u64)]) {
    let [a, b] = files;
    for script in [
        format!("callgrind-merge {a} {b}"),
        format!("callgrind-merge {b} {a}"),
        format!("RAYON_NUM_THREADS=1 callgrind-merge {a} {b}"),
        format!("any2callgrind {a} {b}"),
        format!("callgrind-strip {a} {b}"),
        format!("callgrind2pprof {a} {b}"),
    ] {
        let report = shell.report(&script);
        assert_eq!(self_costs(&report), expected.iter().copied().collect(), "{script}");
    }
}

#[test]
fn a_function_has_one_name_although_one_input_lacks_its_namesake() {
    let shell = Shell::with("a", profile(&[(5, 1), (40, 1)])).and("b", profile(&[(40, 1)]));
    assert_sum(&shell, ["a", "b"], &[("run:5", 10), ("run:40", 20)]);
    let piped = shell.report("callgrind-merge <(cat a) <(cat b)");
    assert_eq!(self_costs(&piped), [("run:5", 10), ("run:40", 20)].into());
}

#[test]
fn columns_tell_namesakes_apart_across_inputs() {
    let shell = Shell::with("a", profile(&[(1, 7), (2, 1)])).and("b", profile(&[(1, 90)]));
    assert_sum(&shell, ["a", "b"], &[("run:1:7", 10), ("run:1:90", 10), ("run:2", 10)]);
}

#[test]
fn namesakes_in_different_threads_of_a_process_stay_apart() {
    let files =
        ["CPU.20260101.120000.55.0.001.cpuprofile", "CPU.20260101.120000.55.1.002.cpuprofile"];
    let shell = Shell::with(files[0], profile(&[(5, 1)])).and(files[1], profile(&[(40, 1)]));
    assert_sum(&shell, files, &[("run:5", 10), ("run:40", 10)]);
}

#[test]
fn a_function_that_moved_between_two_versions_stays_one() {
    let shell = Shell::with("a", profile(&[(5, 1)])).and("b", profile(&[(7, 1)]));
    assert_sum(&shell, ["a", "b"], &[("run", 20)]);
    shell.ok("any2callgrind a > stored");
    assert_sum(&shell, ["stored", "b"], &[("run", 20)]);
}

#[test]
fn diff_finds_a_function_although_only_one_side_caught_its_namesake() {
    let shell = Shell::with("a", profile(&[(5, 1), (40, 1)])).and("b", profile(&[(40, 1)]));
    for (files, status) in [("a b", "gone"), ("b a", "new")] {
        let table = shell.ok(&format!("callgrind-diff {files}")).out;
        assert_has(&table, &format!("{status}  run:5\n"));
        assert_has(&table, "1 function unchanged");
    }
}

#[test]
fn diff_takes_no_namesakes_for_moved_above_a_line_that_has_not() {
    let file = |line| format!("events: X\nfl=a.js\nfn=f:{line}\n1 5\nfn=g:50\n1 1\n");
    let unchanged = |old, new| {
        let table = Shell::with("a", file(old)).and("b", file(new)).ok("callgrind-diff a b").out;
        table.lines().last().unwrap().to_owned()
    };
    assert_eq!(unchanged(9, 20), "1 function unchanged");
    assert_eq!(unchanged(59, 70), "2 functions unchanged");
}

/// Two runs that use different parts of Python's library, and their sum as pstats has it.
const TWO_RUNS: &str = r#"
import cProfile, pstats
cProfile.run("import argparse; argparse.ArgumentParser().format_help()", "a")
cProfile.run("p = argparse.ArgumentParser(); p.add_subparsers().add_parser('x'); p.parse_args(['x'])", "b")
for (file, line, name), (_, calls, *_) in pstats.Stats("a", "b").stats.items():
    if file.endswith("argparse.py") and name == "__init__":
        print(f"{name}:{line}", calls)
"#;

#[test]
#[ignore = "needs python3"]
fn a_sum_of_python_runs_has_the_functions_of_pstats() {
    let shell = Shell::with("runs.py", TWO_RUNS);
    let mut expected: Vec<_> = shell.ok("python3 runs.py").out.lines().map(String::from).collect();
    let report = shell.report("callgrind-merge a b");
    let mut found: Vec<_> = (report.functions.iter())
        .filter(|it| it.file.ends_with("argparse.py") && it.name.starts_with("__init__"))
        .map(|it| format!("{} {}", it.name, it.calls.unwrap()))
        .collect();
    expected.sort();
    found.sort();
    assert!(expected.len() > 5, "{expected:?}");
    assert_eq!(found, expected);
}
