//! Reading what all the writers of the callgrind format produce.

use callgrind_tools::formats;

use crate::support::{
    Report, Shell, assert_has, assert_lacks, expected, parse, records, sample, sh,
};

fn reported(name: &str) -> Report {
    Report::of(&format!("callgrind-merge samples/reported/{name}"))
}

fn warnings(text: impl AsRef<[u8]>) -> String {
    formats::read(text.as_ref()).unwrap().1.iter().map(|warning| format!("{warning}\n")).collect()
}

#[test]
fn every_sample_has_its_true_total() {
    for [file, event, total] in expected("callgrind") {
        let text = sample(&format!("samples/callgrind/{file}"));
        if event == "-" {
            assert!(text.is_empty());
            continue;
        }
        let of_part = |part: &callgrind_tools::model::Part| {
            part.header().metric(event.as_bytes()).unwrap().of(part.totals())
        };
        let (profile, warnings) = formats::read(&text[..]).unwrap();
        assert_eq!(profile.parts.iter().map(of_part).sum::<u64>().to_string(), total, "{file}");
        // Callgrind left a file id undefined in this one.
        let warnings = warnings.iter().filter(|it| !it.is_note);
        assert_eq!(warnings.count(), usize::from(file == "frfn.callgrind"), "{file}");
    }
}

#[test]
fn dumps_add_up_to_the_whole_run() {
    for input in ["plain.callgrind", "combined.callgrind", "dumps/*"] {
        assert_eq!(
            Report::of(&format!("callgrind-merge --strict samples/callgrind/{input}")).totals,
            [110_637]
        );
    }
}

#[test]
fn relative_and_absolute_positions_decode_alike() {
    let [relative, absolute] = ["relative", "absolute"]
        .map(|it| records(&parse(sample(&format!("samples/callgrind/midcall-{it}.callgrind")))));
    assert_eq!(relative, absolute);
}

#[test]
fn addresses_jumps_derived_events_and_descriptions_survive_a_filter() {
    let original = sample("samples/callgrind/instr-jumps-cache.callgrind");
    let merged = sh("callgrind-merge samples/callgrind/instr-jumps-cache.callgrind");
    assert_eq!(records(&parse(&merged)), records(&parse(original)));
    ["jcnd=", "jump=", "\n0x", "desc: I1 cache"]
        .into_iter()
        .for_each(|piece| assert_has(&merged, piece));

    let shell =
        Shell::with("in", "event: Sum = A + 10 * B : All of it\nevents: A B\nfn=f\n1 2 3\n");
    assert_has(&shell.ok("callgrind-strip in").out, "event: Sum = A + 10 B : All of it\n");
    assert_has(&shell.ok("callgrind-merge in | callgrind-report --event Sum").out, "32 Sum");
}

#[test]
fn a_callee_without_a_file_is_found_where_it_is_defined() {
    let report = Shell::with(
        "in",
        "events: A\nfl=a.py\nfn=main\n1 1\ncfn=work\ncalls=2 5\n1 9\nfl=b.py\nfn=work\n5 9\n",
    )
    .report("cat in");
    assert_eq!(report.get("work").figures(), (9, 9, 2));
}

#[test]
fn a_cut_file_draws_a_warning() {
    let plain = String::from_utf8(sample("samples/callgrind/plain.callgrind")).unwrap();
    assert_has(&warnings(&plain[..plain.find("totals:").unwrap()]), "cut short");
    assert_has(&warnings("events: A\nfn=f\ncfn=g\ncalls=1 0\n"), "cut short");
    assert_has(&warnings(plain.replace("totals: 110637", "totals: 110638")), "add up to 110637");
    let xdebug = String::from_utf8(sample("samples/callgrind/xdebug3.callgrind")).unwrap();
    assert_has(
        &warnings(&xdebug[..xdebug[..xdebug.find("{main}").unwrap()].rfind("\n\n").unwrap() + 1]),
        "PHP dies",
    );
    let gzipped =
        std::fs::read(crate::support::root().join("samples/callgrind/xdebug3.callgrind.gz"))
            .unwrap();
    assert_has(&warnings(&gzipped[..gzipped.len() - 4]), "cut short");
}

#[test]
fn reported_positions_decode() {
    let all = records(&parse(sample("samples/reported/relative-positions.callgrind")));
    let of_bake: Vec<_> = all.iter().filter(|(key, _)| key.contains("|bake ")).collect();
    let at_line = |line: &str| {
        of_bake
            .iter()
            .filter(|(key, _)| key.contains(line) && !key.contains("calls"))
            .filter_map(|(_, it)| it.get("Ir"))
            .sum::<u64>()
    };
    assert_eq!([":20@", ":21@", ":22@"].map(at_line), [5, 5, 0]);
    assert!(of_bake.iter().any(|(key, _)| key.ends_with("@409")));
    assert!(of_bake.iter().any(|(key, it)| key.ends_with("|warm:7@90") && it["count"] == 2));
    let report = reported("relative-positions.callgrind");
    assert_eq!((&report.totals[..], report.get("warm").own[0]), (&[50, 8][..], 40));
}

#[test]
fn reported_cases_come_out_right() {
    let inline = reported("inline-file-switch.callgrind");
    assert_eq!((inline.functions.len(), inline.get("bake").figures()), (4, (12, 70, 0)));
    assert_eq!(
        ["tick", "warm", "cool"].map(|name| &*inline.get(name).file),
        ["timer.h", "heat.c", "oven.c"]
    );

    assert_eq!(reported("marker-and-comments.callgrind").get("bake").figures(), (5, 35, 0));
    let parts = reported("two-parts.callgrind");
    assert_eq!(
        (parts.get("main").figures(), parts.get("bake").figures()),
        ((10, 100, 0), (90, 90, 1))
    );
    assert_eq!(reported("compressed.callgrind.gz").totals, [1000, 64]);
    let recursion = reported("direct-recursion.callgrind");
    assert_eq!((recursion.totals[0], recursion.get("dig").figures()), (35, (30, 30, 3)));
}

#[test]
fn negative_costs_count_as_zero_with_one_warning() {
    let ran = Shell::new().ok("callgrind-merge samples/reported/negative-memory.callgrind");
    assert_eq!(ran.err.matches("negative").count() - ran.err.matches("negative-memory").count(), 1);
    assert_has(&ran.out, "totals: 55 500\n");
    assert_lacks(&ran.out, "-300");
}

const XDEBUG: &str = "version: 1\ncreator: xdebug 3.2.0 (PHP 8.2.7)\nevents: Time\n";

/// The block of one invocation, with the time of each call.
fn invocation(name: &str, own: u64, callees: &[(&str, u64)]) -> String {
    let calls = callees.iter().map(|(name, time)| format!("cfn={name}\ncalls=1 0 0\n2 {time}\n"));
    format!("fl=a.php\nfn={name}\n1 {own}\n{}\n", calls.collect::<String>())
}

#[test]
fn xdebugs_invocations_of_one_path_add_up() {
    let step = [
        invocation("leaf", 1, &[]),
        invocation("step", 20, &[("leaf", 1)]),
        invocation("leaf", 300, &[]),
    ];
    let calls = [("step", 21), ("leaf", 300)].repeat(500);
    let walk = step.concat().repeat(500) + &invocation("walk", 7, &calls);
    let main = invocation("{main}", 5, &[("walk", 160_507); 3]);
    let text = format!("{XDEBUG}{}{main}", walk.repeat(3));
    let shell = Shell::with("in", text);
    assert_eq!(
        shell.ok("callgrind2folded in").out,
        "{main} 5\n{main};walk 21\n{main};walk;leaf 450000\n\
         {main};walk;step 30000\n{main};walk;step;leaf 1500\n"
    );
    // Depth, frame, calls, samples and cost.
    let written = shell.ok("callgrind-merge in").out;
    assert!(
        written.lines().any(|it| it.starts_with("# stack: 3 ") && it.ends_with(" 1500 0 1500"))
    );
}

#[test]
fn a_deep_recursion_in_xdebug_has_its_total() {
    let level = |n: u64| {
        invocation("odd", 1, &[("even", 3 * n - 1)]) + &invocation("even", 2, &[("odd", 3 * n)])
    };
    let (first, main) = (invocation("even", 2, &[]), invocation("{main}", 5, &[("even", 60_002)]));
    let text = format!("{XDEBUG}{first}{}{main}", String::from_iter((1..=20_000).map(level)));
    let odd = Shell::with("in", text).report("cat in").get("odd").figures();
    assert_eq!(odd, (20_000, 60_000, 20_000));
}

#[test]
fn what_a_dead_php_run_left_waiting_are_roots_and_the_next_run_starts_afresh() {
    let dead =
        invocation("g", 1, &[]) + &invocation("f", 2, &[("g", 1)]) + &invocation("g", 4, &[]);
    let whole = invocation("g", 8, &[]) + &invocation("{main}", 16, &[("g", 8)]);
    let start = format!("\n==== NEW PROFILING FILE ====\n{XDEBUG}");
    let ran = Shell::with("in", format!("{start}{dead}{start}{whole}")).ok("callgrind2folded in");
    assert_eq!(ran.out, "f 2\nf;g 1\ng 4\n{main} 16\n{main};g 8\n(incomplete input) 0\n");
    assert_has(&ran.err, "PHP dies");
}

#[test]
fn xdebugs_callees_need_no_file() {
    let callee = invocation("f", 2, &[]).replace("a.php", "b.php");
    let main = invocation("{main}", 1, &[("f", 2)]);
    for main in [main.replace("cfn=", "cfl=wrong.php\ncfn="), main] {
        let shell = Shell::with("in", format!("{XDEBUG}{callee}{main}"));
        let ran = shell.ok("callgrind-merge in | callgrind2folded");
        assert_eq!((&*ran.out, &*ran.err), ("{main} 1\n{main};f 2\n", ""));
    }
}

#[test]
fn blocks_that_are_no_invocations_give_pairs_and_a_note() {
    let (f, main) = (invocation("f", 2, &[]), invocation("{main}", 1, &[("f", 2)]));
    for blocks in [
        format!("{main}{f}"),
        format!("{f}{}{main}", invocation("g", 0, &[])),
        format!("{f}{}", main.replace("calls=1", "calls=2")),
        format!("{}{main}", f.replace("1 2\n", "1 1\n2 1\n")),
    ] {
        let shell = Shell::with("in", format!("{XDEBUG}{blocks}"));
        let ran = shell.ok("callgrind-merge --strict in");
        assert_has(&ran.err, "only pairs");
        assert_lacks(&ran.out, "# stack:");
        assert_has(&ran.out, "totals: 3\n");
        assert_eq!(shell.ok("callgrind-merge --fold stacks in").err, "");
    }
}

#[test]
fn invocations_that_outlast_their_calls_give_pairs_and_a_note() {
    let (f, main) = (invocation("f", 20, &[]), invocation("{main}", 1, &[("f", 2)]));
    let ran = Shell::with("in", format!("{XDEBUG}{f}{main}")).ok("callgrind-merge --strict in");
    assert_has(&ran.err, "some calls took less time");
    assert_lacks(&ran.out, "# stack:");
}

#[test]
fn xdebug_past_the_limit_of_paths_gives_pairs_and_a_note() {
    // Each level of a recursion is a path.
    let levels = "fn=f\n1 1\ncfn=f\ncalls=1\n2\n".repeat(500_000);
    let text = format!("{XDEBUG}fn=f\n1 1\n{levels}summary: 1\n");
    let ran = Shell::with("in", text).ok("callgrind-merge --strict in");
    assert_has(&ran.err, "more than 500000 distinct call paths");
    assert_has(&ran.out, "totals: 500001\n");
}

#[test]
fn xdebug_past_its_memory_budget_gives_pairs_and_a_note() {
    // A waiting invocation takes a byte or more for each event.
    let events: String = (0..1000).map(|event| format!(" E{event}")).collect();
    let blocks = "fn=f\n1 1\n".repeat(101_000);
    let text = format!("creator: xdebug 3.2.0\nevents:{events}\n{blocks}summary: 1\n");
    let ran = Shell::with("in", text).ok("callgrind-merge --strict in");
    assert_has(&ran.err, "more than 96 MiB");
    assert_has(&ran.out, "totals: 101000");
}

#[test]
fn samples_of_stackprof_that_no_call_explains_are_kept_under_one_name() {
    let text = "creator: stackprof\nevents: Instructions\nfn=main\n1 2\ncfn=sleep\ncalls=5 1\n0 5\ntotals: 10\n";
    let ran = Shell::with("in", text).ok("callgrind-report --json in");
    assert_has(&ran.err, "3 of 10 samples");
    let report = Report::from_json(&ran.out);
    assert_eq!(["main", "sleep", "(unattributed)"].map(|name| report.get(name).own[0]), [2, 5, 3]);
    assert!(report.functions.iter().all(|it| it.calls.is_none()));
}

#[test]
fn a_view_says_that_negative_costs_were_dropped_before_a_filter() {
    let script = "callgrind-merge samples/reported/negative-memory.callgrind | callgrind-report";
    assert_has(&Shell::new().ok(script).out, "negative costs count as 0");
}
