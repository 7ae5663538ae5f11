//! Ruby's profilers: stackprof, ruby-prof and rbspy.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Report, Shell, assert_has, sample};

const RAW: &str = "samples/writers/pond-raw.json.gz";
const PAIRS: &str = "samples/writers/pond-pairs.json.gz";
const RUBY_PROF: &str = "samples/writers/pond-ruby-prof.callgrind";

/// What stackprof's own report prints.
fn frames(path: &str) -> Vec<Value> {
    let recording: Value = serde_json::from_slice(&sample(path)).unwrap();
    recording["frames"].as_object().unwrap().values().cloned().collect()
}

fn figures<'a>(report: &'a Report, frame: &Value) -> &'a crate::support::Function {
    let file = frame["file"].as_str().filter(|file| !file.is_empty()).unwrap_or("???");
    report.functions.iter().find(|it| it.name == frame["name"] && it.file == file).unwrap()
}

/// By line: the self cost.
fn lines(shell: &Shell, arguments: &str) -> BTreeMap<u64, u64> {
    let mut lines = BTreeMap::new();
    let report = shell.json(&format!("callgrind-report --lines --json --all {arguments}"));
    for row in report["lines"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["file"].as_str().unwrap().ends_with("pond.rb"))
    {
        *lines.entry(row["line"].as_u64().unwrap()).or_default() +=
            row["self"][0].as_u64().unwrap();
    }
    lines
}

#[test]
fn stackprofs_json_has_the_figures_of_its_own_report() {
    for path in [RAW, PAIRS] {
        let report = Report::of(&format!("any2callgrind --strict {path}"));
        let mut by_line = BTreeMap::new();
        for frame in frames(path) {
            let function = figures(&report, &frame);
            let truth = (frame["samples"].to_string(), frame["total_samples"].to_string(), None);
            assert_eq!(
                (function.own[0].to_string(), function.total(), function.calls),
                truth,
                "{frame}"
            );
            for (line, counts) in frame["lines"].as_object().into_iter().flatten() {
                let own = counts[1].as_u64().unwrap();
                if own > 0 && function.file.ends_with("pond.rb") {
                    *by_line.entry(line.parse().unwrap()).or_default() += own;
                }
            }
        }
        assert_eq!(report.events, ["Samples"]);
        assert_eq!(lines(&Shell::new(), path), by_line);
    }
}

#[test]
fn stackprofs_callgrind_form_gives_c_functions_their_samples() {
    let shell = Shell::new();
    let report = shell.report("cat samples/writers/pond-stackprof.callgrind");
    for frame in frames(RAW).iter().filter(|it| it["name"] != "(garbage collection)") {
        assert_eq!(figures(&report, frame).own[0], frame["samples"], "{frame}");
    }
    assert_eq!(report.totals, shell.report(&format!("cat {RAW}")).totals);
    assert_has(
        &shell.ok("callgrind-report samples/writers/pond-stackprof.callgrind").out,
        " Samples\n",
    );
}

#[test]
fn ruby_profs_totals_are_its_own_or_bounds_of_them() {
    let report = Report::of(&format!("cat {RUBY_PROF}"));
    let table = String::from_utf8(sample("samples/writers/pond-ruby-prof.tsv")).unwrap();
    let mut bounds = 0;
    for (method, truth) in table
        .lines()
        .filter_map(|line| line.split_once('\t'))
        .filter(|it| it.0.starts_with("Pond#"))
    {
        let (function, truth) =
            (report.get(&method.replace('#', "::")), truth.parse::<u64>().unwrap());
        // Each line of the file is rounded.
        match function.bound() {
            Some("upper") => assert!(function.inclusive[0] + 5 >= truth, "{method}"),
            _ => assert!(function.total().parse::<u64>().unwrap().abs_diff(truth) <= 5, "{method}"),
        }
        bounds += usize::from(function.bound().is_some());
    }
    assert!(bounds > 0);
}

#[test]
fn only_the_authors_methods_are_mine() {
    for path in [RAW, PAIRS, RUBY_PROF] {
        let report = Report::of(&format!("callgrind-strip --mine {path}"));
        assert!(report.names().iter().any(|name| name.ends_with("ripple")));
        for function in report.functions.iter().filter(|it| !it.name.starts_with('(')) {
            assert!(
                function.file.ends_with("pond.rb") || function.file.ends_with("(erb)"),
                "{function:?}"
            );
        }
    }
}

#[test]
fn rbspys_c_functions_and_gems_are_not_mine() {
    let stacks =
        "<main> - /pond/pond.rb:9;label - /pond/pond.rb:2;to_s [c function] - (unknown):0 70
<main> - /pond/pond.rb:9;label - /pond/pond.rb:3;parse - /gems/rack-2.1.0/lib/rack.rb:5 30\n";
    let shell = Shell::with("in", stacks);
    let report = shell.report("callgrind-strip --mine in");
    assert_eq!((report.names(), report.get("label").own[0]), (vec!["label", "<main>"], 100));
    assert_eq!(lines(&shell, "--mine in"), [(2, 70), (3, 30)].into());
}

/// `main` calls `a` 60 times and `c` 10 times at line 4, and `b` 30 times at line 5.
fn recording() -> Value {
    let leaf = |name, samples| json!({"name": name, "file": "<cfunc>", "line": null, "samples": samples, "total_samples": samples});
    json!({"mode": "cpu", "samples": 110, "gc_samples": 0, "missed_samples": 0, "frames": {
        "1": {"name": "main", "file": "/pond.rb", "line": 3, "samples": 10, "total_samples": 110,
            "edges": {"2": 60, "3": 30, "4": 10}, "lines": {"4": [74, 4], "5": [36, 6]}},
        "2": leaf("a", 60), "3": leaf("b", 30), "4": leaf("c", 10)},
        "raw": [2, 1, 2, 60, 2, 1, 3, 30, 2, 1, 4, 10, 1, 1, 10],
        "raw_timestamp_deltas": vec![1000; 110]})
}

#[test]
fn a_call_gets_its_line_only_where_the_sums_leave_no_choice() {
    let mut recording = recording();
    let of = |recording: &Value| lines(&Shell::with("in", recording.to_string()), "--mine in");
    assert_eq!(of(&recording), [(4, 74), (5, 36)].into());
    // Now `a` must be called from both lines.
    recording["frames"]["1"]["lines"] = json!({"4": [54, 4], "5": [56, 6]});
    assert_eq!(of(&recording), [(4, 4), (5, 6)].into());
    recording["raw_lines"] = json!([2, 7, 0, 60, 2, 8, 0, 30, 2, 8, 0, 10, 1, 9, 10]);
    assert_eq!(of(&recording), [(7, 60), (8, 40), (9, 10)].into());
}

#[test]
fn samples_have_times_and_their_shared_lines_are_marked_in_a_selection() {
    let shell = Shell::with("in", recording().to_string());
    assert_eq!(shell.report("any2callgrind in --time 55ms..65ms").names(), ["a", "b", "main"]);
    let marks = |options| {
        let report =
            shell.json(&format!("any2callgrind in | callgrind-report --lines --json {options}"));
        report["lines"][0]["self_is_estimate"] == true
    };
    assert_eq!((marks(""), marks("--time 105ms..")), (false, true));
}

#[test]
fn a_damaged_recording_is_refused_with_the_cause() {
    for (key, value, cause) in [
        ("raw", json!([2, 1]), "ends within a stack"),
        ("raw", json!([u64::MAX, 1]), "ends within a stack"),
        ("raw", json!([1, 9, 1]), "frame 9 is used but not defined"),
        ("raw", json!([0, 1]), "without frames"),
        ("raw_lines", json!([1]), "differ in length"),
    ] {
        let mut recording = recording();
        recording[key] = value;
        assert_has(&Shell::with("in", recording.to_string()).error("callgrind-report in"), cause);
    }
}
