//! `callgrind-merge`.

use crate::support::{Report, Shell, assert_has, assert_lacks, parse, sh};

#[test]
fn events_are_matched_by_name_and_a_difference_draws_a_warning() {
    let shell =
        Shell::with("a", "events: X Y\nfn=f\n1 1 2\n").and("b", "events: Z X\nfn=f\n1 30 40\n");
    assert_has(&shell.ok("callgrind-merge a b").err, "different events");
    let report = shell.report("callgrind-merge a b");
    assert_eq!((report.events.join(" "), report.totals), ("X Y Z".into(), vec![41, 2, 30]));
}

#[test]
fn the_sum_has_the_positions_that_all_have() {
    let shell = Shell::with("a", "positions: instr line\nevents: X\nfn=f\n0x10 7 1\n0x14 7 2\n")
        .and("b", "events: X\nfn=f\n7 4\n");
    let merged = shell.ok("callgrind-merge a b").out;
    assert_has(&merged, "positions: line\n");
    assert_has(&merged, "\n7 7\n");
}

#[test]
fn formats_mix() {
    let report =
        Report::of("callgrind-merge samples/gprof/brief.gprof samples/fnccheck/v3-demo.txt");
    assert_eq!(report.totals, [2_680_000 + 460_000]);
}

#[test]
fn kept_parts_are_renumbered_and_an_empty_file_is_skipped() {
    let parts =
        parse(sh("callgrind-merge --strict --keep-parts samples/callgrind/threads/*")).parts;
    let numbers: Vec<_> = parts
        .iter()
        .map(|part| (part.header().dump.unwrap(), part.header().thread.unwrap()))
        .collect();
    assert_eq!(numbers, [(1, 1), (2, 2), (3, 3)]);
}

#[test]
fn nothing_is_folded_unless_it_is_asked_for() {
    let text = "positions: instr line\nevents: X\nfn=fib'2\n0x1 1 1\nfn=fib'main\n0x2 1 2\nfn=int top<int>(int)\n0x3 1 4\nfn=long top<long>(long)\n0x4 1 8\n";
    let merge = |fold: &str| Shell::with("in", text).ok(&format!("callgrind-merge in {fold}")).out;
    assert_eq!(merge("").matches("fn=").count(), 4);
    assert_lacks(&merge("--fold recursion"), "'2");
    assert_has(&merge("--fold recursion"), "'main");
    assert_has(&merge("--fold recursion,contexts,addresses"), " fib\n1 3\n");
    assert_has(&merge("--fold templates"), " top\n0x3 1 4\n0x4 1 8\n");
}

#[test]
fn ten_thousand_files_need_no_more_than_a_few_descriptors() {
    let shell = (0..10_000).fold(Shell::new(), |shell, n| {
        shell.and(&format!("run {n}.cg"), format!("events: X\nfn=f{}\n1 {n}\n", n % 7))
    });
    let report =
        shell.report("ulimit -n 32; printf '%s\\n' run*.cg | callgrind-merge --files-from -");
    assert_eq!(report.totals, [9_999 * 10_000 / 2]);
}

#[test]
fn rival_definitions_of_a_derived_event_draw_a_warning() {
    let shell = Shell::with("sum", "event: S = A + B\nevents: A B\nfn=f\n1 1 1\n")
        .and("other", "event: S = A + 2 B\nevents: A B\nfn=f\n1 1 1\n")
        .and("column", "events: A B S\nfn=f\n1 1 1 1\n");
    assert_eq!(shell.ok("callgrind-merge sum sum").err, "");
    for files in ["sum other", "sum column", "column sum"] {
        let ran = shell.ok(&format!("callgrind-merge {files}"));
        assert_has(&ran.err, "define a derived event differently");
        assert_eq!(ran.out.contains("event: S"), !files.contains("column"));
    }
}

#[test]
fn the_empty_file_of_a_run_with_threads_points_to_its_dumps() {
    let run = "samples/callgrind/threads/callgrind.out.30689";
    let message = Shell::new().error(&format!("callgrind-merge {run}"));
    assert_has(&message, &format!("callgrind-merge {run} {run}[.-][0-9]*"));
}

#[test]
fn any_number_of_cores_gives_the_same_bytes() {
    let inputs = [
        "samples/callgrind/*.callgrind samples/callgrind/{dumps,threads}/*",
        "samples/callgrind/threads-dumps/* samples/recursion/*.gz",
        "samples/perf/*.gz samples/misread/*.{perf,folded}",
        "samples/modern/*.gz samples/release/*.callgrind",
        "samples/gprof/*.gprof samples/oprofile/*-gdf.txt samples/pose/*.txt",
    ];
    let commands = ["callgrind-merge", "callgrind-split -o -", "callgrind-report --json"];
    for (files, command) in inputs.iter().flat_map(|files| commands.map(|it| (files, it))) {
        let on = |cores| Shell::new().ok(&format!("RAYON_NUM_THREADS={cores} {command} {files}"));
        let one = on(1);
        for cores in [2, 5] {
            assert!(on(cores).out == one.out, "{command} {files} on {cores} cores");
        }
    }
}
