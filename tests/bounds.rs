//! Totals that are known only from one side, and levels that contradict themselves.

use crate::support::{Report, Shell, assert_has, assert_lacks, sh};

/// The stacks `main a b a b 40`, `main a 50` and `main 10`, with each call counted in full.
const NESTED: &str = "events: Ir
fn=main\n1 10\ncfn=a\ncalls=1 0\n1 90
fn=a\n1 50\ncfn=b\ncalls=2 0\n1 80
fn=b\n1 40\ncfn=a\ncalls=1 0\n1 40\n";

const LATE_START: &str = "samples/recursion/late-start.callgrind";

#[test]
fn an_upper_bound_has_its_sign_in_every_view() {
    let shell = Shell::with("in", NESTED);
    let report = shell.report("cat in");
    assert_eq!((report.get("a").total(), report.get("b").total()), ("≤90".into(), "≤80".into()));
    assert_eq!(report.get("b").inclusive_is_estimate, [true]);
    for (script, figure, legend) in [
        ("callgrind-report in", "≤80.0%", "≤ marks an upper bound"),
        ("callgrind-report in --function b", "≤80.0%", "≤ marks an upper bound"),
        ("callgrind-report in --why b", "≤80 (≤80.0%)", "≤ marks an upper bound"),
        ("callgrind2dot in --expand-cycles", "total ≤80.0%", "≤ marks an upper bound"),
        ("callgrind2vcg in --expand-cycles", "total <=80.0%", "<= marks an upper bound"),
    ] {
        let text = shell.ok(script).out;
        assert_has(&text, figure);
        assert_has(&text, legend);
    }
    assert_lacks(&shell.ok("callgrind-report in").out, "~");
}

#[test]
fn the_change_of_two_bounds_is_no_bound() {
    let shell = Shell::with("old", NESTED).and("new", NESTED.replace("0\n", "00\n"));
    let text = shell.ok("callgrind-diff --sort total old new").out;
    let row = text.lines().find(|line| line.ends_with(" b")).unwrap();
    assert_eq!(Vec::from_iter(row.split_whitespace()), ["≤80", "≤800", "~+720", "b"]);
}

#[test]
fn a_cycle_of_gprof_has_lower_bounds() {
    let text = sh("callgrind-report samples/gprof/brief.gprof");
    assert_has(text.lines().find(|line| line.ends_with(" pong")).unwrap(), "≥");
    assert_has(&text, "≥ marks a lower bound");
}

/// As in NYTProf. The stacks are `main a 10`, `main a b 10`, `main a b c 30` and `main a b a 50`.
#[test]
fn no_bound_rests_on_calls_that_lack_the_cost_of_inner_runs() {
    let text = "events: Ticks\nfn=main\ncfn=a\ncalls=1 0\n1 100
fn=a\n1 60\ncfn=b\ncalls=1 0\n1 90
fn=b\n1 10\ncfn=a\ncalls=1 0\n1 0\ncfn=c\ncalls=1 0\n1 30
fn=c\n1 30\ncfn=a\ncalls=1 0\n1 0\n";
    assert_eq!(Shell::with("in", text).report("cat in").get("b").total(), "~40");
}

#[test]
fn calls_that_callgrind_invents_after_a_late_start_give_no_exact_total() {
    for filter in [
        "cat",
        "callgrind-merge --fold recursion",
        "callgrind-strip --mine",
        "callgrind-merge --focus burn",
    ] {
        let report = Report::of(&format!("{filter} {LATE_START}"));
        // `term` is on the stack for 20,000 of the 1,120,000 rounds of `burn`, `expr` for 120,000.
        for name in ["term", "expr"] {
            assert_eq!(report.get(name).inclusive_is_estimate, [true], "{filter} {name}");
        }
        assert_eq!(report.get("other").inclusive_is_estimate, [false], "{filter}");
    }
    let report = Report::of(&format!("cat {LATE_START}"));
    assert_eq!(report.get("term").total(), "≤450234");
    assert_eq!(report.get("expr").total(), format!("≤{}", 990_062 + 90_116));
}

/// The stacks are `main a b 30`, `main b a 50` and `main b a b'2 20`.
#[test]
fn a_cycle_that_is_entered_at_two_members_is_no_contradiction() {
    let text = "events: Ir
fn=main\ncfn=a\ncalls=1 0\n1 30\ncfn=b\ncalls=1 0\n1 70
fn=a\n1 50\ncfn=b\ncalls=1 0\n1 30\ncfn=b'2\ncalls=1 0\n1 20
fn=b\n1 30\ncfn=a\ncalls=1 0\n1 70
fn=b'2\n1 20\n";
    let report = Shell::with("in", text).report("cat in");
    assert_eq!((report.get("a").total(), report.get("b").total()), ("100".into(), "100".into()));
}
