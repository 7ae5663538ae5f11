//! What Massif, DHAT, heaptrack and Valgrind's xtrees share: events, owners, peaks and the chart.

use serde_json::json;

use crate::support::{Report, Shell, assert_has, assert_lacks, expected, sh};

const MASSIF: &str = "samples/memory/barn.massif.gz";
const DHAT: &str = "samples/memory/barn.dhat.gz";
const HEAPTRACK: &str = "samples/memory/barn.heaptrack.gz";

#[test]
fn each_sample_has_its_true_total_and_names_the_planted_line_first() {
    let shell = Shell::new();
    for [file, event, total, line, own] in expected("memory") {
        for filter in ["cat", "any2callgrind --strict", "callgrind-merge"] {
            let report = shell.json(&format!(
                "{filter} samples/memory/{file} | callgrind-report --strict --json --mine --lines --event {event}"
            ));
            let first = &report["lines"][0];
            let name = first["file"].as_str().unwrap().rsplit('/').next().unwrap();
            assert_eq!(
                [
                    report["totals"][0].to_string(),
                    format!("{name}:{}", first["line"]),
                    first["self"][0].to_string()
                ],
                [&*total, &line, &own],
                "{filter} {file} {event}"
            );
        }
    }
}

#[test]
fn the_three_readers_agree_on_who_holds_the_peak() {
    for file in [MASSIF, DHAT, HEAPTRACK] {
        let report = Report::of(&format!("cat {file}"));
        assert_eq!(report.events[0], "peak");
        // The allocator has no frame, and 30 blocks of 10,000 bytes are held throughout.
        assert_eq!(report.get("barn::feed").own[0], 300_000, "{file}");
        assert_eq!(report.get("stack_bales").inclusive[0], 65_536 * 64, "{file}");
        assert!(report.all("calloc").is_empty() && report.all("operator new").is_empty(), "{file}");
    }
}

#[test]
fn only_the_users_functions_are_left_of_rust() {
    for file in ["silo.dhat", "silo-crate.dhat", "silo.heaptrack"] {
        let report = Report::of(&format!("callgrind-strip --mine samples/memory/{file}.gz"));
        let is_users =
            |name: &&str| name.starts_with("silo::") || name.starts_with('(') || *name == "main";
        assert!(report.names().iter().all(is_users), "{file}: {:?}", report.names());
    }
    assert_lacks(&sh("any2callgrind samples/memory/silo.heaptrack.gz"), "$LT$");
}

#[test]
fn a_peak_that_grew_breaks_a_limit_and_its_line_is_named() {
    let ran = Shell::new().run(&format!(
        "callgrind-diff --fail-above 5 {HEAPTRACK} samples/memory/larger.heaptrack.gz"
    ));
    assert_eq!(ran.status, 1, "{}", ran.err);
    assert_has(&ran.out, "+2.00 MiB");
    assert_has(&ran.out, "barn.cpp:16");
}

#[test]
fn counts_of_blocks_have_no_sampling_noise() {
    let text = sh(&format!("callgrind-diff --event allocations {HEAPTRACK} {DHAT}"));
    assert_lacks(&text, "noise");
}

#[test]
fn a_sum_of_peaks_says_that_it_is_no_peak() {
    let shell = Shell::new();
    let words = "a sum of the peaks of several runs, the largest 4.37 MiB";
    assert_has(
        &shell.ok(&format!("callgrind-merge --strict {DHAT} {DHAT} > sum")).err,
        "do not add up",
    );
    for input in
        ["sum".into(), format!("{DHAT} {DHAT}"), format!("--mine --focus feed {MASSIF} {MASSIF}")]
    {
        assert_has(&shell.ok(&format!("callgrind-report {input}")).out, words);
    }
    assert_eq!(shell.json("callgrind-report --json sum")["sum_of_peaks"], true);
    assert_lacks(&shell.ok("callgrind-report --event allocated sum").out, words);
    let pieces = format!("callgrind-split --by object -o - {HEAPTRACK} | callgrind-report");
    assert_lacks(&shell.ok(&pieces).out, "a sum of");
}

#[test]
fn the_timeline_draws_the_heap_and_marks_its_peak_after_any_filter() {
    let shell = Shell::new();
    for filter in ["cat", "any2callgrind", "callgrind-strip --mine", "callgrind-merge --keep-parts"]
    {
        let timeline =
            shell.json(&format!("{filter} {MASSIF} | callgrind-report --timeline --json"));
        // Row 48 of `ms_print`.
        assert_eq!(timeline["peak"], json!({"time": 23_339_061, "bytes": 4_581_408}), "{filter}");
        assert_eq!(timeline["axis"], "instructions");
    }
    let text = shell.ok(&format!("callgrind-report --timeline --focus feed {MASSIF}")).out;
    let column = |sign| text.lines().find_map(|line| line.chars().position(|it| it == sign));
    assert_has(&text, "peak: 4.37 MiB after 23.3M instructions");
    assert_has(&text, "not of the selection");
    assert_eq!(
        text.lines().find(|it| it.contains('┐')).unwrap().chars().nth(column('▼').unwrap()),
        Some('█')
    );
    assert_has(&shell.ok(&format!("callgrind2html {HEAPTRACK}")).out, "peak: 4.37 MiB after");
}

#[test]
fn what_a_heap_profile_cannot_answer_is_refused() {
    let shell = Shell::new();
    for (options, reason) in [
        (format!("--time 0..1 {HEAPTRACK}"), "not at other times"),
        (format!("--time 0..1 {MASSIF}"), "not at other times"),
        (format!("--timeline {DHAT}"), "Massif and heaptrack record"),
        (format!("--timeline {MASSIF} {MASSIF}"), "name one recording"),
    ] {
        assert_has(&shell.error(&format!("callgrind-report {options}")), reason);
    }
}

#[test]
fn an_xtree_has_whole_stacks_and_one_function_for_each_name() {
    let memory = "samples/memory/barn.xtmemory.gz";
    let report = Report::of(&format!("callgrind-strip --mine {memory}"));
    let allocated = report.events.iter().position(|it| it == "totB").unwrap();
    assert_eq!(report.get("barn::harvest").own[allocated], 65_536 * 64 + 300 * 48);
    assert!(report.functions.iter().all(|it| !it.inclusive_is_estimate.contains(&true)));
    assert_lacks(&report.names().join(" "), "???");
    assert_has(
        &sh(&format!("callgrind-report {memory}")),
        "293 KiB (curB: currently allocated Bytes)",
    );
    assert_eq!(Report::of("cat samples/memory/barn.xtleak.gz").events[..2], ["DB", "RB"]);
}

#[test]
fn a_cut_xtree_draws_a_warning() {
    let ran =
        Shell::new().ok("zcat samples/memory/barn.xtleak.gz | grep -v totals: | callgrind-report");
    assert_has(&ran.err, "cut short");
}

#[test]
fn a_view_takes_the_first_event_with_cost_but_diff_and_json_do_not() {
    let shell = Shell::with("in", "events: Held Asked\nfn=hold\n1 0 7\nfn=idle\n1 0 0\n");
    for view in ["report", "report --tree", "report --list-parts"]
        .map(|it| format!("-{it}"))
        .into_iter()
        .chain(["2dot", "2vcg", "2map", "2folded", "2html"].map(String::from))
    {
        let ran = shell.ok(&format!("callgrind{view} --strict in"));
        assert_has(&ran.err, "the event Held has no cost, so this shows Asked");
    }
    assert_eq!(shell.ok("callgrind2folded in").out, "hold 7\n");
    assert_eq!(shell.report("cat in").events, ["Held", "Asked"]);
    for script in ["callgrind-diff in in", "callgrind-report --event Held in"] {
        assert_has(shell.ok(script).out.lines().next().unwrap(), "Held");
        assert_eq!(shell.ok(script).err, "");
    }
    let selected = Shell::with("in", "events: Held Asked\nfn=hold\n1 5 0\nfn=ask\n1 0 7\n");
    assert_lacks(&selected.ok("callgrind-report --focus ask in").err, "so this shows");
}

#[test]
#[ignore = "needs g++, Valgrind and heaptrack"]
fn fresh_recordings_equal_what_their_own_tools_print() {
    let shell = Shell::new();
    shell.ok("g++ -O1 -g samples/memory/programs/barn.cpp -o barn");
    let figure =
        |script: &str| shell.ok(script).out.trim().replace(',', "").parse::<u64>().unwrap();

    shell.ok("valgrind --tool=massif --massif-out-file=massif ./barn 50000");
    let marked = r"ms_print massif | grep -oP '\d+(?= \(peak)'";
    let peak = figure(&format!(
        "ms_print massif | awk -v n=$({marked}) '$1 == n && NF == 6 {{print $4}}'"
    ));
    assert_eq!(shell.report("cat massif").totals, [peak]);

    shell.ok("valgrind --tool=dhat --dhat-out-file=dhat --log-file=log ./barn 50000");
    let summary = [r"At t-gmax: +\K", r"Total: +\K", r"Total:.* in \K", r"At t-end: +\K"];
    let totals = summary.map(|start| figure(&format!("grep -oP '{start}[0-9,]+' log")));
    assert_eq!(shell.report("cat dhat").totals, totals);

    shell.ok("heaptrack -o heap ./barn 50000");
    let report = shell.report("cat heap.*");
    for (event, cost) in [(0, "peak"), (2, "allocations"), (3, "leaked")] {
        shell.ok(&format!("heaptrack_print --disable-builtin-suppressions --flamegraph-cost-type {cost} -F stacks heap.*"));
        let theirs = shell.report("cat stacks");
        assert_eq!(report.totals[event], theirs.totals[0], "{cost}");
    }
    assert_eq!(report.totals[0], peak);
}
