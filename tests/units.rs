//! Units: how they are shown, and events that differ only in them.

use crate::support::{Report, Shell, assert_has, assert_lacks, sh};

fn profile(event: &str, cost: u64) -> String {
    format!("events: {event}\nfn=main\n1 {cost}\ncfn=f\ncalls=1 1\n1 {cost}\nfn=f\n1 {cost}\n")
}

fn heading(event: &str, cost: u64) -> String {
    let report =
        Shell::with("in", profile(event, cost)).ok("callgrind-merge in | callgrind-report");
    report.out.lines().next().unwrap().into()
}

#[test]
fn a_heading_scales_time_and_bytes_and_names_no_unit_twice() {
    assert_eq!(heading("ns", 660_000_000), "1.32 s");
    assert_eq!(heading("Nanoseconds", 660_000_000), "1.32 s");
    assert_eq!(heading("cpu(ms)", 660), "1.32 s (cpu)");
    assert_eq!(heading("Time_(10ns)", 50), "1.00 µs (Time)");
    assert_eq!(heading("alloc_space(kB)", 768), "1.50 MiB (alloc_space)");
    assert_eq!(heading("Bytes", 10), "20 B");
}

#[test]
fn merge_converts_to_the_finer_unit_in_either_order() {
    let shell = Shell::with("a", profile("space(kB)", 3)).and("b", profile("space(bytes)", 5));
    for inputs in ["a b", "b a", "a b a b"] {
        let report = shell.report(&format!("callgrind-merge --strict {inputs}"));
        let each = (3 * 1024 + 5) * (inputs.len() as u64 + 1) / 4;
        assert_eq!(report.events, ["space(bytes)"]);
        assert_eq!(report.get("main").own, [each]);
        assert_eq!(report.get("main").inclusive, [2 * each]);
    }
}

#[test]
fn stacks_are_converted_with_their_records() {
    let stacks = |unit: &str| {
        let text = sh("printf 'main;a;lib;x 6\nmain;b;lib;y 4\n' | callgrind-merge");
        text.replace("events: Samples", &format!("events: cpu({unit})"))
    };
    let shell = Shell::with("a", stacks("ms")).and("b", stacks("us"));
    for inputs in ["a b", "b a"] {
        let ran = shell.ok(&format!("callgrind-merge {inputs} | callgrind2folded"));
        assert_eq!((&*ran.out, &*ran.err), ("main;a;lib;x 6006\nmain;b;lib;y 4004\n", ""));
    }
}

#[test]
fn a_conversion_that_overflows_is_an_error() {
    let shell = Shell::with("a", profile("cpu(s)", 1 << 60)).and("b", profile("cpu(ns)", 1));
    for command in ["callgrind-merge a b", "callgrind-merge b a", "callgrind-diff a b"] {
        assert_has(&shell.error(command), "overflows");
    }
}

#[test]
fn different_quantities_stay_apart() {
    let shell = Shell::with("a", profile("cpu(ms)", 1)).and("b", profile("wall(ns)", 1));
    assert_eq!(shell.report("callgrind-merge a b").events.len(), 2);
    assert_has(&shell.error("callgrind-diff a b"), "no event in common");
}

#[test]
fn diff_compares_in_the_finer_unit() {
    let shell = Shell::with("a", profile("space(kB)", 1)).and("b", profile("space(B)", 1536));
    for options in ["", "--event space", "--event 'space(kB)'"] {
        let text = shell.ok(&format!("callgrind-diff {options} a b")).out;
        assert_has(&text, "2.00 KiB → 3.00 KiB (+1.00 KiB, +50.0%)\n");
    }
    assert_has(&shell.ok("callgrind-diff --json b a").out, r#""old_total":3072,"new_total":2048"#);
}

#[test]
fn a_heading_says_when_there_are_other_events() {
    let path = "samples/callgrind/cachegrind-3.19.callgrind";
    for view in ["callgrind-report", "callgrind2dot", "callgrind2vcg", "callgrind2map"] {
        assert_has(&sh(&format!("{view} {path}")), "I1mr, ILmr, Dr, 5 more (choose with --event)");
    }
    assert_has(&sh(&format!("callgrind-diff {path} {path}")), "--event");
    assert_eq!(Report::of(&format!("cat {path}")).events.len(), 9);
    assert_lacks(&heading("Ir", 1), "--event");
}

fn time_in(unit: &str, cost: u64) -> String {
    let described =
        if unit.is_empty() { String::new() } else { format!("event: Time : Time ({unit})\n") };
    described + &profile("Time", cost)
}

#[test]
fn an_event_without_a_unit_is_not_added_to_one_with_a_unit() {
    let shell =
        Shell::with("a", time_in("10ns", 1)).and("b", time_in("ms", 2)).and("c", time_in("", 4));
    for [first, second, third] in
        ["abc", "acb", "bac", "bca", "cab", "cba"].map(|order| [0, 1, 2].map(|at| &order[at..=at]))
    {
        let script = format!("callgrind-merge {first} {second} {third}");
        let report = shell.report(&script);
        let mut totals =
            Vec::from_iter(report.events.iter().map(String::as_str).zip(report.totals));
        totals.sort();
        assert_eq!(totals, [("Time", 2 * 4), ("Time_(10ns)", 2 * 200_001)], "{script}");
        let in_stages = format!("callgrind-merge {second} {third} | callgrind-merge {first} -");
        assert_eq!(shell.ok(&in_stages).out, shell.ok(&script).out, "{script}");
    }
    assert_has(&shell.error("callgrind-diff b c"), "no event in common");
    assert_has(&shell.error("callgrind-diff b c --event Time"), "units that do not convert");
}

#[test]
fn the_number_of_cores_changes_no_sum_of_units() {
    let with_formula = format!("event: Twice = 2 Time_(us)\n{}", profile("Time_(us)", 8));
    let inputs = [
        time_in("10ns", 1),
        time_in("ms", 2),
        time_in("", 4),
        profile("Time_(ns)", 5),
        with_formula,
    ];
    let shell = (0..)
        .zip(&inputs)
        .fold(Shell::new(), |shell, (name, text)| shell.and(&format!("{name}"), text));
    for choice in 0..inputs.len().pow(3) {
        let [a, b, c] = [1, 5, 25].map(|place| choice / place % 5);
        let [one, two] = [1, 2].map(|cores| {
            let ran = shell.ok(&format!("RAYON_NUM_THREADS={cores} callgrind-merge {a} {b} {c}"));
            (ran.out, ran.err)
        });
        assert_eq!(one, two, "{a} {b} {c}");
    }
}

#[test]
fn a_later_part_keeps_the_unit_that_the_first_has_named() {
    let parts = time_in("ms", 1) + "part: 2\n" + &profile("Time", 2);
    let report = Shell::with("in", parts).report("callgrind-merge --strict in");
    assert_eq!((report.events, report.totals), (vec!["Time".to_owned()], vec![6]));
}

#[test]
fn a_description_gives_a_unit_unless_it_names_a_rate_or_a_threshold() {
    let total = |description: &str| {
        let text = format!("event: E : {description}\nevents: E\nfn=f\n1 2000\n");
        let report = Shell::with("in", text).ok("callgrind-merge in | callgrind-report").out;
        let heading = report.lines().next().unwrap();
        assert_has(heading, description);
        heading.replace(&format!(": {description}"), "").replace(&format!(" ({description})"), "")
    };
    assert_eq!(total("sysTime (elapsed ms)"), "2.00 s (E)");
    assert_eq!(total("sysCpuTime (system cpu ns)"), "2.00 µs (E)");
    assert_eq!(total("Time in us"), "2.00 ms (E)");
    assert_eq!(total("Microseconds spent"), "2.00 ms (E)");
    assert_eq!(total("currently allocated Bytes"), "1.95 KiB (E)");
    for description in [
        "Second level misses",
        "bytes per second",
        "microseconds/hit",
        "Waits over 10 milliseconds",
        "Calls to us",
    ] {
        assert_eq!(total(description), "2,000 E");
    }
}

#[test]
fn system_times_of_callgrind_are_compared_in_one_unit() {
    let run = |unit, cost| {
        format!("event: sysTime : sysTime (elapsed {unit})\nevents: sysTime\nfn=f\n1 {cost}\n")
    };
    let shell = Shell::with("old", run("ms", 20)).and("new", run("us", 22_000));
    assert_has(&shell.ok("callgrind-diff old new").out, "+2.00 ms, +10.0%");
}

#[test]
fn the_option_gives_a_unit_to_inputs_that_state_none() {
    let shell = Shell::with("in", "main;grow 2048\n").and("small", "main;wait 0.25\n");
    for (script, heading) in [
        ("callgrind-report --unit bytes in", "2.00 KiB"),
        ("any2callgrind --unit ns in | callgrind-report", "2.05 µs"),
        ("any2callgrind in | callgrind-report --unit ms", "2.05 s"),
        ("callgrind-report --unit s small", "250 ms"),
        ("callgrind-report --unit allocations in", "2,048 allocations"),
    ] {
        let ran = shell.ok(script);
        assert_eq!((ran.out.lines().next().unwrap(), &*ran.err), (heading, ""), "{script}");
    }
    assert_has(&shell.error("callgrind-report --unit 3x in"), "expected bytes");
}

#[test]
fn the_option_leaves_a_stated_unit_alone() {
    for stated in ["# mode: wall\nmain;f 7\n", "events: Ir\nfn=f\n1 7\n"] {
        let shell = Shell::with("in", stated);
        let ran = shell.ok("callgrind-report --unit bytes in");
        assert_has(&ran.err, "--unit does not apply");
        assert_eq!(ran.out, shell.ok("callgrind-report in").out);
    }
}
