//! Small inputs in layouts that are easy to misread.

use callgrind_tools::formats;

use crate::support::{
    Report, Shell, assert_has, assert_lacks, expected, profile_samples, sample, sh,
};

#[test]
fn each_sample_has_its_true_figures() {
    for [file, all, name, own, total, also] in expected("misread") {
        let path = format!("samples/misread/{file}");
        let ran = Shell::new().ok(&format!("callgrind-report --json {path}"));
        let report = Report::from_json(&ran.out);
        let function = report.get(&name);
        let found = [report.totals[0], function.own[0], function.inclusive[0]];
        assert_eq!(found.map(|it| it.to_string()), [all, own, total], "{file}");
        assert_eq!(ran.err.contains("warning"), also == "a warning", "{file}: {}", ran.err);
        assert!(also != "one event" || report.events.len() == 1, "{file}");
        let parts = || formats::read(&sample(&path)[..]).unwrap().0.parts;
        assert!(also != "one program" || parts().len() == 1, "{file}");
    }
}

#[test]
fn the_events_of_each_kind_of_core_stay_selectable() {
    let convert = "perf2callgrind samples/misread/hybrid-cores.perf";
    assert_eq!(Report::of(convert).events, ["cycles"]);
    for (event, total) in [("cpu_atom/cycles:Pu/", 10), ("cpu_core/cycles:Pu/", 990)] {
        let json = sh(&format!("{convert} | callgrind-report --json --event {event}"));
        assert_eq!(Report::from_json(&json).totals, [total]);
    }
}

#[test]
fn perfs_fields_are_found_in_its_own_order() {
    let frame = "          401210 grind+0x10 (/srv/mill)";
    let source =
        "        68100142 |OP LOAD|LVL L1 or N/A|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A";
    for (heading, command, cost) in [
        (
            format!(
                "mill   700 50.1: 7 cpu/mem-loads/P:     7ffd1000{source}              31 {frame}"
            ),
            "mill",
            7,
        ),
        (format!("mill   700 50.1: 7 faults:     601040 table+0x0 (/srv/mill) {frame}"), "mill", 7),
        (format!("mill   700 50.1: 7 cycles: {frame} ilen: 3 insn: 48 89 e5"), "mill", 7),
        (format!("mill   700 50.1: 7 cycles: {frame} ABI:2    AX:0x1    BX:0x2"), "mill", 7),
        (format!("mill   700 50.1: 7 cycles: 0{source}\n\t{frame}\n insn: 48 89 e5"), "mill", 7),
        (format!("mill   700     250000 cycles: {frame}"), "mill", 250_000),
        (format!("pool 1   702 cycles: {frame}"), "pool 1", 1),
        (format!("pool 1 io:   702          9 cycles: {frame}"), "pool 1 io:", 9),
        ("mill 700 50.1: 7 cycles: 0 401210 grind+0x10 (/srv/mill)".into(), "mill", 7),
    ] {
        let shell = Shell::with("in", format!("{heading}\n"));
        let report = shell.report("perf2callgrind --strict in");
        assert_eq!((report.names(), &report.totals[..]), (vec!["grind"], &[cost][..]), "{heading}");
        assert_has(&shell.ok("perf2callgrind in").out, &format!("cmd: {command}\n"));
    }
}

#[test]
fn a_layout_that_stays_ambiguous_is_refused_with_the_flags_to_use() {
    let text = "mill 700 50.1: sched:sched_wakeup: pid=12 401210 add face (/srv/mill)\n";
    assert_has(&Shell::with("in", text).error("perf2callgrind in"), "perf script -F comm,");
}

#[test]
fn no_inline_leaves_the_inlined_frames_of_a_text_in_their_host() {
    let text = "app 1 1.0: 5 cycles:\n\t10 inner+0x1 (inlined)\n\t10 outer+0x1 (/app)\n";
    assert_eq!(
        Shell::with("in", text).ok("perf2callgrind --no-inline in | callgrind2folded").out,
        "outer 5\n"
    );
}

#[test]
fn colour_codes_in_a_report_change_nothing() {
    for file in
        ["oprofile/single-gdf.txt", "gprof/brief.gprof", "fnccheck/v3-demo.txt", "pose/simple.txt"]
    {
        let coloured = format!("grep --color=always -E '[A-Za-z]+|$' samples/{file}");
        assert_has(&sh(&coloured), "\x1b[");
        assert_eq!(Report::of(&coloured), Report::of(&format!("cat samples/{file}")), "{file}");
    }
}

#[test]
fn a_root_with_a_name_like_a_comment_keeps_its_cost_in_folded_stacks() {
    for name in ["# x", "$ x", "> x", "#", "me@host$ x"] {
        let shell = Shell::with("in", format!("events: X\nfn={name}\n1 3\nfn=main\n1 4\n"));
        assert_eq!(shell.report("callgrind2folded in").totals, [7], "{name}");
    }
}

#[test]
fn other_bytes_than_zeros_after_gzip_are_not_passed_over() {
    let ran = Shell::new().run("{ echo 'a;b 1' | gzip; echo 'a;c 2'; } | callgrind-merge --strict");
    assert_eq!(ran.status, 2, "{}", ran.err);
}

#[test]
fn stacks_that_have_moved_below_another_caller_are_left_out() {
    let sampled = "main;a;work 100\nmain;b;work 410\n";
    let call = |callee, time| format!("cfn={callee}\ncalls=1 0 0\n1 {time}\n");
    let invocation =
        |name, time| format!("fn=work\n1 {time}\nfn={name}\n1 0\n{}", call("work", time));
    let (a, b, calls) =
        (invocation("a", 100), invocation("b", 410), call("a", 100) + &call("b", 410));
    let counted = &format!("creator: xdebug 3\nevents: Time\n{a}{b}fn={{main}}\n1 0\n{calls}");
    for input in [sampled, counted] {
        let text = Shell::with("in", input).ok("callgrind-merge --keep-parts in").out;
        let mut lines = Vec::from_iter(text.lines());
        let is_costly = |&it: &usize| {
            lines[it].starts_with("# stack:")
                && lines[it].split(' ').count() > 6
                && !lines[it].ends_with(" 0")
        };
        let [first, second] = Vec::from_iter((0..lines.len()).filter(is_costly))[..] else {
            panic!("{text}")
        };
        lines.swap(first, second);
        let shell = Shell::with("sound", &text).and("swapped", lines.join("\n") + "\n");
        let ran = shell.ok("callgrind-report --json swapped");
        assert_has(&ran.err, "the stacks in the comments do not give the calls of the records");
        let totals =
            |file| shell.report(&format!("callgrind-merge -q {file}")).get("a").figures().1;
        assert_eq!(totals("swapped"), totals("sound"));
    }
}

#[test]
fn the_stacks_of_every_sample_and_of_its_pieces_fit_their_calls() {
    for sample in profile_samples() {
        let shell = Shell::new();
        let ran = shell.ok(&format!(
            "callgrind-merge -q {sample} > whole; if grep -q '^# stack:' whole; then callgrind-split --by object whole -o pieces; \
             callgrind-merge --keep-parts whole pieces > /dev/null; callgrind-merge pieces | callgrind-report --fold templates > /dev/null; fi"
        ));
        assert_lacks(&ran.err, "the stacks in the comments");
    }
}

#[test]
fn a_total_whose_function_has_lost_its_first_line_is_not_given_to_the_one_before() {
    let text = "creator: callgrind-tools\nevents: Ir\n# totals from: stated\n\
                fn=f\n1 10\n# total: 3\n2 5\ntotals: 15\n";
    let shell = Shell::with("in", text);
    assert_has(&shell.ok("callgrind-merge in").err, "could not be read: `# total: 3`");
    assert_eq!(shell.report("callgrind-merge -q in").get("f").figures().1, 15);
}

#[test]
fn invocations_whose_sum_overflows_are_refused() {
    let most = u64::MAX;
    let call = |callee| format!("cfn={callee}\ncalls=1 0 0\n1 5\n");
    let (a, b) = (call("a"), call("b"));
    let blocks = format!("fn=a\n1 {most}\nfn=b\n1 {most}\nfn={{main}}\n1 0\n{a}{b}");
    let shell = Shell::with("in", format!("creator: xdebug 3\nevents: Time\n{blocks}"));
    assert_has(&shell.error("callgrind-merge in"), "64 bits");
}
