//! Stacks of perf that do not reach the start of their thread.

use crate::support::{Shell, assert_has, assert_lacks};

const LOST: &str = "(callers lost)";

/// The text of `perf script`. A stack is outermost first, and a frame `name` or `name@object`.
fn script(stacks: &[(&str, u64)]) -> Shell {
    let frame = |(depth, frame): (usize, &str)| {
        let (name, object) = frame.split_once('@').unwrap_or((frame, "/srv/mill"));
        format!("\t{:x} {name} ({object})\n", 0x1000 + depth)
    };
    let sample = |(time, (stack, cost)): (usize, &(&str, u64))| {
        let frames = String::from_iter(stack.rsplit(' ').enumerate().map(frame));
        format!("mill 7 1.{time:06}: {cost} cycles:\n{frames}\n")
    };
    Shell::with("in", String::from_iter(stacks.iter().enumerate().map(sample)))
}

fn broken() -> Shell {
    let copy = "memcpy@/lib/libc.so.6";
    script(&[("main grind", 40), (&format!("main grind {copy}"), 10), ("grind", 20), (copy, 30)])
}

#[test]
fn totals_are_lower_bounds_through_every_filter() {
    let shell = broken();
    assert_has(
        &shell.ok("perf2callgrind --strict in").err,
        "stacks with 50.0% of the cost have lost",
    );
    let filters = [
        "cat",
        "callgrind-merge",
        "callgrind-merge --fold stacks",
        "callgrind2folded",
        "callgrind2pprof",
    ];
    for filter in filters {
        let report = shell.report(&format!("{filter} in"));
        let totals = ["main", "grind", LOST].map(|name| report.get(name).total());
        assert_eq!(totals, ["≥50", "≥70", "≥50"], "{filter}");
        assert_eq!(report.get("grind").own, [60], "{filter}");
    }
}

#[test]
fn every_view_marks_them() {
    let shell = broken();
    for view in ["", "--tree", "--function main", "--mine"] {
        let text = shell.ok(&format!("callgrind-report {view} in")).out;
        assert_has(&text, "≥50");
        assert_has(&text, "--call-graph dwarf");
    }
    assert_lacks(&shell.ok("callgrind2folded in").err, "pairs");
    assert_has(&shell.ok("callgrind2dot in").out, "main\\ntotal ≥50");
    assert_has(&shell.ok("callgrind-report --focus main in").out, "~50");
}

#[test]
fn a_self_cost_is_a_lower_bound_only_once_it_has_the_cost_of_libraries() {
    let shell = broken();
    let row = |options: &str, name: &str| {
        let text = shell.ok(&format!("callgrind-report {options} in")).out;
        let row = text.lines().find(|line| line.ends_with(name)).unwrap();
        row.split_whitespace().next().unwrap().to_owned()
    };
    assert_eq!(
        [row("", "grind"), row("--mine", "grind"), row("--mine", LOST)],
        ["60", "≥70", "≥30"]
    );
    assert_eq!(row("--mine --group object", "mill"), "≥70");
    let json = shell.json("callgrind-report --mine --json in");
    assert_eq!(json["functions"][0]["self_bound"], "lower");
    // A thread is chosen without a look at the stacks.
    assert_eq!([row("--thread mill", "grind"), row("--focus main", "grind")], ["60", "~40"]);
}

#[test]
fn no_limit_on_a_function_passes() {
    let shell = broken();
    shell.ok("callgrind-diff --fail-above 5 in in");
    assert_has(&shell.error("callgrind-diff --fail-above grind=5 in in"), "only a lower bound");
}

#[test]
fn one_percent_draws_no_mark() {
    for (lost, is_marked) in [(10, false), (11, true)] {
        let report = script(&[("main grind", 1000 - lost), ("grind", lost)]).report("cat in");
        assert_eq!(report.names().contains(&LOST), is_marked);
        assert_eq!(report.get("main").inclusive_is_estimate, [is_marked]);
    }
}

#[test]
fn threads_the_loader_and_the_kernel_have_starts_of_their_own() {
    for stack in [
        "clone3@/lib/libc.so.6 start_thread@/lib/libc.so.6 worker",
        "[unknown]@/lib/libc.so.6 [unknown]@/lib/libc.so.6 worker",
        "[unknown]@/lib/libstdc++.so.6 std::thread::_State_impl<Job>::_M_run() worker",
        "runtime.goexit.abi0 main.worker",
        "do_lookup_x@/lib/ld-linux-x86-64.so.2",
        "kthread@[kernel.kallsyms] worker_thread@[kernel.kallsyms]",
    ] {
        let ran = script(&[("main grind", 50), (stack, 50)]).ok("callgrind-report in");
        assert_lacks(&(ran.out + &ran.err), "lower bound");
    }
    let in_libc =
        script(&[("main grind", 50), ("[unknown]@/lib/libc.so.6 read@[kernel.kallsyms]", 50)]);
    assert_eq!(in_libc.report("cat in").get(LOST).total(), "≥50");
}

#[test]
fn the_kernels_limit_has_a_cure_of_its_own() {
    let shell = script(&[(&["descend"; 127].join(" "), 9)]);
    assert_has(&shell.ok("perf2callgrind in").err, "kernel.perf_event_max_stack");
}

#[test]
fn a_profile_without_calls_has_no_totals() {
    let table = script(&[("grind", 3), ("sift", 1)]).ok("callgrind-report in").out;
    assert_has(&table, "self");
    assert_lacks(&table, "total");
    assert_lacks(&table, LOST);
}

#[test]
fn the_loader_counts_as_a_start_below_the_noise_of_a_chain() {
    let sample = |frames: &str| format!("app 1 1.0: 5 cycles:\n{frames}\n");
    let noise = "\t3 [unknown] ([unknown])\n";
    let whole = sample("\t10 work+0x1 (/app)\n\t20 main+0x1 (/app)\n");
    for (object, is_lost) in [("/lib/ld-linux.so.2", false), ("/app", true)] {
        let text = sample(&format!("\t30 lookup+0x1 ({object})\n{noise}{noise}")) + &whole;
        let folded = Shell::with("in", text).ok("callgrind2folded in").out;
        assert_eq!(folded.contains("(callers lost)"), is_lost, "{folded}");
    }
}

#[test]
fn inlined_frames_without_any_caller_get_a_mark_and_a_cure() {
    let sample = |host: &str| {
        format!("app 1 1.0: 5 cycles:\n\t10 turn+0x1 (inlined)\n\t10 {host}+0x1 (/app)\n\n")
    };
    let ran = Shell::with("in", sample("grind") + &sample("sift")).ok("callgrind-report in");
    assert_has(&ran.out, "≥5");
    assert_has(&ran.err, "record with --call-graph dwarf");
}
