//! `perf2callgrind`, and folded stacks.

use std::collections::BTreeMap;

use crate::support::{Report, Shell, assert_has, assert_lacks, expected, parse, records, sh};

#[test]
fn self_costs_and_inclusive_shares_are_those_of_perf_report() {
    let mut samples = BTreeMap::new();
    for [file, event, symbol, own, children] in expected("perf") {
        let report = samples.entry(file.clone()).or_insert_with(|| {
            let convert = format!(
                "perf2callgrind --strict --no-demangle samples/perf/{file} | callgrind-merge"
            );
            Report::of(&convert)
        });
        let column = report.events.iter().position(|name| *name == event).unwrap();
        let namesakes = || report.functions.iter().filter(|function| function.name == symbol);
        assert_eq!(
            namesakes().map(|it| it.own[column]).sum::<u64>().to_string(),
            own,
            "{file}: {symbol}"
        );
        // perf counts each unknown address by itself.
        if symbol != "[unknown]" {
            let share = 100.0 * namesakes().map(|it| it.inclusive[column]).sum::<u64>() as f64
                / report.totals[column] as f64;
            assert!(
                (share - children.parse::<f64>().unwrap()).abs() < 0.011,
                "{file}: {symbol} has {share}, not {children}"
            );
        }
    }
}

const STACKS: &str = "\
my app 7/7 1.0: 5 cycles:pppH: \n\t10 heavy+0x1 (/bin/app)\n\t20 run+0x2 (/usr/lib/librun.so)\n\t30 a+0x3 (/bin/app)\n\n\
worker 7/8 2.0: 3 cycles:pppH: \n\t40 light+0x1 (/bin/app)\n\t20 run+0x2 (/usr/lib/librun.so)\n\t50 b+0x3 (/bin/app)\n\n\
other 9/9 3.0: 2 cycles:pppH: \n\t60 [unknown] (/bin/x (deleted))\n\t70 [unknown] (/bin/y)\n\n";

#[test]
fn samples_weigh_their_period_and_unknown_frames_stay_apart() {
    let report = Shell::with("in", STACKS).report("perf2callgrind in");
    assert_eq!((&report.events[..], &report.totals[..]), (&["cycles".into()][..], &[10][..]));
    let objects: Vec<_> =
        report.all("[unknown]").iter().map(|function| &*function.object).collect();
    assert_eq!(objects, ["/bin/x (deleted)", "/bin/y"]);
}

#[test]
fn programs_get_files_and_threads_get_parts() {
    let shell = Shell::with("in", STACKS);
    shell.ok("perf2callgrind in -d out --keep-parts");
    assert_eq!(shell.list("out"), ["callgrind.out.my_app", "callgrind.out.other"]);
    let parts = parse(shell.read("out/callgrind.out.my_app")).parts;
    assert_eq!(
        parts.iter().map(|it| (it.header().thread, it.totals()[0])).collect::<Vec<_>>(),
        [(Some(7), 5), (Some(8), 3)]
    );
}

#[test]
fn whole_stacks_never_invent_a_path() {
    let in_main =
        |text: String, root| text.replace(root, &format!("{root}\t90 main+0x4 (/bin/app)\n"));
    let roots = [" a+0x3 (/bin/app)\n", " b+0x3 (/bin/app)\n", " (/bin/y)\n"];
    let shell = Shell::with("in", roots.into_iter().fold(STACKS.into(), in_main));
    let direct = shell.ok("callgrind2folded in");
    assert_has(&direct.out, "main;a;run;heavy 5\nmain;b;run;light 3\n");
    assert_eq!(direct.err, "");
    assert_has(
        &shell.ok("callgrind-strip --strict in | callgrind2folded").out,
        "main;a;heavy 5\nmain;b;light 3\n",
    );
    assert_eq!(
        shell.ok("perf2callgrind in --separate-callers 2 | callgrind2folded").out,
        direct.out
    );
    assert_has(&shell.ok("perf2callgrind in --separate-callers 2").out, "heavy'run'a\n");
}

#[test]
fn recursion_counts_a_sample_once_for_each_call() {
    let all = records(&parse("main;f;g;f;g;f 4\n"));
    let call = &all["???|???|f ???:0@0 calls ???|???|g:0@0"];
    assert_eq!((call["count"], call["Samples"]), (4, 4));
}

#[test]
fn source_lines_and_inlined_frames_are_kept() {
    assert!(
        records(&parse(sh("perf2callgrind samples/perf/lines.txt.gz")))
            .keys()
            .any(|key| key.contains("|fold kitchen.cpp:20@"))
    );
    let report = Report::of("perf2callgrind samples/perf/dwarf-inlined.txt.gz");
    assert_eq!(report.get("fold").object, "/opt/demo/perf/kitchen fast");
    assert_eq!(report.totals, Report::of("perf2callgrind samples/perf/dwarf.txt.gz").totals);
}

#[test]
fn stripping_leaves_the_authors_functions() {
    for (sample, kept) in [
        ("stacks", "pantry::Shelf::stock"),
        ("lines", "sift"),
        ("dwarf", "knead"),
        ("rust", "kitchen::knead"),
    ] {
        let graph = sh(&format!(
            "callgrind-strip --strict samples/perf/{sample}.txt.gz | callgrind2dot --node-threshold 0"
        ));
        assert_has(&graph, &format!("[label=\"{kept}\\n"));
        ["std::_Rb_tree", "std::iter_swap", "__gnu_cxx", "core::", "malloc", "asm_exc"]
            .into_iter()
            .for_each(|gone| assert_lacks(&graph, &format!("[label=\"{gone}")));
    }
}

#[test]
fn folded_stacks_are_a_format_and_names_may_hold_spaces() {
    let text = "<module> (app.py:1);work (app.py:7) 12\n<module> (app.py:1) 3\n";
    let shell = Shell::with("in", text);
    let report = shell.report("cat in");
    assert_eq!((&*report.events[0], report.get("<module>").figures()), ("Samples", (3, 15, 0)));
    assert_eq!(shell.ok("callgrind2folded in").out, "app.<module> 3\napp.<module>;app.work 12\n");
}

#[test]
fn other_lines_that_end_in_a_number_are_not_taken_for_stacks() {
    let table = Shell::with("in", "apples\t3\t12\npears\t4\t7\n");
    assert_has(&table.error("callgrind-report in"), "no profile in a known format");
    let difference = Shell::with("in", "main;a 10 12\nmain;b 5 3\n");
    assert_has(&difference.ok("callgrind-report in").err, "each stack has two numbers");
}

#[test]
fn a_function_that_only_starts_a_thread_goes() {
    let report = sh("callgrind-strip samples/perf/stacks.txt.gz | callgrind-report");
    assert_has(&report, "main::{lambda#1}");
    assert_lacks(&report, "_M_run");
}

#[test]
fn events_that_differ_only_in_their_modifiers_stay_apart() {
    let text = "app 1 1.0: 7 cycles:u: 10 f+0x0 (/app)\napp 1 1.1: 5 cycles:k: 10 f+0x0 (/app)\n";
    let report = Shell::with("in", text).report("perf2callgrind in");
    assert_eq!((report.events.join(" "), report.totals), ("cycles:u cycles:k".into(), vec![7, 5]));
}

#[test]
fn other_fields_and_odd_names_change_no_figure() {
    for (line, name) in [
        ("app 1.0: 7 cycles: 10 f+0x0 (/app)", "f"),
        ("app 1 K 1.0: 7 cycles: 10 f+0x0 (/app)", "f"),
        ("app 1 1.0: 7 cycles: 10 f+0x0 (/app) insn: 48 01 c2", "f"),
        ("app 1 1.0: 7 cycles: 7f00 [unknown] ([heap])     10 f+0x0 (/app)", "f"),
        ("app 1 1.0: 7 cycles: 10 f+0x0 (/app)\n  add numbers.c:2", "f"),
        ("app 1 1.0: 7 cycles:\n\t10 Lazy:*f (/a.js:1)+0x4 (/app)", "Lazy:*f (/a.js:1)"),
    ] {
        let shell = Shell::with("in", format!("{line}\n"));
        assert_has(&shell.ok("perf2callgrind in").out, "cmd: app\n");
        let report = shell.report("perf2callgrind --strict in");
        assert_eq!((report.names(), report.totals[0]), (vec![name], 7), "{line}");
        assert_eq!(report.functions[0].object, "/app", "{line}");
    }
    assert_has(&sh("echo '#a 1 1.0: 7 cycles: 10 f (/a)' | perf2callgrind"), "cmd: #a\n");
}

#[test]
fn a_sample_that_is_cut_in_its_line_is_left_out_with_a_warning() {
    let line = "app 1 1.0: 7 cycles: 10 f+0x0 (/app)";
    for length in 1..line.len() {
        let ran = Shell::with("in", format!("{line}\n{}", &line[..length])).ok("perf2callgrind in");
        assert!(ran.err.contains("cut short") && ran.out.ends_with("totals: 7\n"), "{length}");
    }
}

#[test]
fn a_first_stack_with_a_bad_count_is_no_title() {
    let read = |count| Shell::with("in", format!("a;b {count}\na;c 1\n")).run("callgrind-merge in");
    assert_has(&read("1e3").err, "in:1: warning: skipped");
    assert_has(&read("99999999999999999999").err, "overflows 64 bits");
}

#[test]
fn samples_without_a_time_or_a_stack_count_from_the_first() {
    let named = "            mill    41        900 cycles:            401136 grind (/srv/mill)\n";
    let unknown =
        "            mill    41        100 cycles:      7f0000001000 [unknown] ([vdso])\n";
    for (text, total) in [([named, unknown].concat(), 1000), (named.repeat(2), 1800)] {
        let report = Shell::with("in", text).report("any2callgrind --strict in");
        assert_eq!(report.totals, [total]);
        assert_eq!(report.get("grind").object, "/srv/mill");
    }
}

#[test]
fn simpleperfs_tab_ends_the_command() {
    let text = "Mill Render\t9012 [005] 7710.100000:\t\t300 task-clock:u:
\t      7b0da4f360 org.mill.Stone.grind ([JIT app cache])
\t      7b0da4f100 main (/data/app/libmill.so)\n\n";
    let shell = Shell::with("in", text);
    assert_has(&shell.ok("perf2callgrind --strict in").out, "cmd: Mill Render\n");
    assert_eq!(shell.report("cat in").get("org.mill.Stone.grind").own, [300]);
}

#[test]
fn a_clock_is_one_event_at_any_rate() {
    let sample = |event: &str| format!("app 1 1.0: 1000000 {event}: 10 f+0x0 (/app)\n");
    let shell = Shell::with("plain", sample("cpu-clock:u"))
        .and("rated", sample("cpu-clock/period=1000000/u"))
        .and("counted", sample("cycles"))
        .and("counted-at-rate", sample("cycles/freq=99/"));
    assert_has(&shell.ok("callgrind-report --strict plain rated").out, "2.00 ms (cpu-clock)");
    assert_has(
        &shell.ok("callgrind-report --event cpu-clock/period=1000000/ rated").out,
        "1.00 ms",
    );
    for files in
        ["plain rated", "rated plain", "counted counted-at-rate", "counted-at-rate counted"]
    {
        shell.ok(&format!("callgrind-diff --fail-above 0 {files}"));
    }
}

#[test]
fn frames_alone_are_samples_unless_they_are_indented_as_a_stack() {
    let flat = "    55d0c0a01139 grind\n    55d0c0a0113b grind\n ffffffff816d925b f\n";
    let report = Shell::with("in", flat).report("cat in");
    assert_eq!((report.get("grind").own[0], report.get("f").inclusive[0]), (2, 1));

    let pasted = Shell::with("in", format!("$ perf script -F ip,sym\n{flat}(END)\n{flat}"));
    assert_eq!(pasted.report("callgrind-merge -q in").totals, [6]);
    assert_has(&pasted.ok("callgrind-merge in").err, "in:5");

    let stacks =
        "\n\t            113a grind\n\t            1200 main\n\n\n\t            12fe main\n";
    let shell = Shell::with("in", stacks);
    for filter in ["cat", "expand", "expand -t 4"] {
        let folded = shell.ok(&format!("{filter} in | callgrind2folded")).out;
        assert_eq!(folded, "main 1\nmain;grind 1\n", "{filter}");
    }
    assert_has(&shell.error("sed 's/^[\t ]*//' in | callgrind2folded"), "give perf.data itself");
    assert_has(&shell.error("printf '1204 apples\\n3300 pears\\n' | callgrind-report"), "format");
}

#[test]
fn frames_alone_may_have_source_lines() {
    let sample = |line| format!("    55d0c0a01139 grind\n  mill.c:{line}\n");
    let shell = Shell::with("in", [sample(7), sample(7), sample(9)].concat());
    let lines = shell.ok("callgrind-report --strict --lines in").out;
    assert!(lines.lines().any(|it| it.contains("66.7%") && it.contains("mill.c:7")), "{lines}");
}

#[test]
fn the_tiers_of_an_injected_function_are_one_function() {
    let sample = |tier: &str, piece: u32| {
        format!(
            "node 7 1.{piece}: 1 cycles: 7f0a JS:{tier}spin /srv/a.js:3:14+0x8 (/tmp/jitted-7-{piece}.so)\n"
        )
    };
    let report =
        Shell::with("in", sample("~", 11) + &sample("*", 12) + &sample("o*", 13)).report("cat in");
    assert_eq!(report.names(), ["spin"]);
    assert_eq!(
        (report.get("spin").own[0], &report.get("spin").object[..]),
        (3, "/tmp/jitted-7.so")
    );
}
