//! The profilers of Go, Python, Node and PHP, against the true values of their samples.

use std::collections::BTreeMap;

use crate::support::{Function, Report, Shell, assert_has, expected, sh};

fn check_all_rows(script: impl Fn(&str) -> String) {
    let mut reports = BTreeMap::new();
    for [file, event, name, source, own, total] in expected("modern") {
        let report = reports
            .entry(file.clone())
            .or_insert_with(|| Report::from_json(&sh(&script(&format!("samples/modern/{file}")))));
        let what = format!("{name} in {file}, {event}");
        let column = report.events.iter().position(|it| *it == event).expect(&what);
        let found = if name == "(all)" {
            [report.totals[column]; 2]
        } else {
            let mut functions = report.functions.iter();
            let is_it =
                |it: &&Function| it.name == name && (source.is_empty() || it.file == source);
            let function = functions.find(is_it).expect(&what);
            assert!(!function.inclusive_is_estimate[column], "{what} is marked");
            [function.own[column], function.inclusive[column]]
        };
        assert_eq!(found.map(|it| it.to_string()), [own, total], "{what}");
    }
}

#[test]
fn samples_have_their_true_figures() {
    check_all_rows(|path| format!("callgrind-report --strict --json {path}"));
}

#[test]
fn samples_keep_their_figures_from_a_pipe_through_any2callgrind() {
    check_all_rows(|path| {
        format!("zcat {path} | any2callgrind | callgrind-report --strict --json")
    });
}

#[test]
fn any2callgrind_has_the_options_of_the_other_converters() {
    let shell = Shell::with("in", "main;f 1\n");
    shell.ok("any2callgrind --program app -d out in");
    assert_eq!(shell.list("out"), ["callgrind.out.app"]);
    let perf = "--keep-parts --separate-callers 2 --no-demangle samples/perf/stacks.txt.gz";
    assert_eq!(sh(&format!("any2callgrind {perf}")), sh(&format!("perf2callgrind {perf}")));
    assert_has(&shell.error("perf2callgrind samples/modern/blog.prof.gz"), "any2callgrind");
}

#[test]
fn diff_matches_namesakes_whose_lines_have_moved() {
    let file =
        |first, second| format!("events: X\nfl=a.js\nfn=f:{first}\n1 1\nfn=f:{second}\n1 50\n");
    let shell = Shell::with("old", file(9, 20)).and("new", file(20, 31));
    assert_has(&shell.ok("callgrind-diff old new").out, "2 functions unchanged");
}
