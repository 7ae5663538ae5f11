//! Writers that bend the meaning of the callgrind format, and what others make of our files.

use crate::support::{Report, Shell, assert_has, assert_lacks, expected, parse, records, sh};

const HOLD: &str = "samples/writers/hold.callgrind";

fn report(shell: &Shell, arguments: &str) -> Report {
    Report::from_json(&shell.ok(&format!("callgrind-report --strict --json --all {arguments}")).out)
}

#[test]
fn each_writer_has_its_true_figures_also_after_a_filter() {
    let shell = Shell::new();
    for [file, options, name, own, total, remark] in expected("writers") {
        shell.ok(&format!("rm -f stored; callgrind-merge samples/writers/{file} -o stored"));
        for path in [&format!("samples/writers/{file}"), "stored"] {
            let report = report(&shell, &format!("{options} {path}"));
            let function = report.get(&name);
            assert_eq!(
                [function.own[0].to_string(), function.total()],
                [&*own, &*total],
                "{file} {name}"
            );
            assert_eq!(
                function.calls.is_none(),
                remark == "no count of calls" || file.contains("glibc")
            );
            assert!(remark != "half of the run" || report.totals[0] == 2 * function.own[0]);
        }
    }
}

#[test]
fn counts_that_come_from_samples_are_not_shown() {
    let calls = |header: &str, count: u64| {
        let text = format!("{header}\nfn=main\ncfn=work\ncalls={count} 1\n1 40\nfn=work\n1 40\n");
        Shell::with("in", text).report("callgrind-merge in").get("work").calls
    };
    assert_eq!(calls("events: cpu(ms)", 40), None);
    assert_eq!(calls("creator: rbspy\nevents: Samples", 3), None);
    assert_eq!(calls("events: cpu(ms)", 39), Some(39));
    assert_eq!(calls("events: Hits", 2), Some(2));
}

const TWICE: &str = "creator: other\nevents: A B Memory\nsummary: 100 100 1
fn=main\n1 6 5 50\ncfn=work\ncalls=2 1\n1 100 100 50\nfn=work\n1 100 100 50\n";

#[test]
fn an_event_that_exceeds_its_summary_has_no_exact_figure() {
    let shell = Shell::with("in", TWICE);
    assert_has(&shell.ok("callgrind-merge --strict in -o stored").err, "`A` add up to 106");
    for input in ["in", "stored", "stored samples/shop/shop-10000.callgrind"] {
        let text = shell.ok(&format!("callgrind-report -q --event A --filter work {input}")).out;
        assert_has(&text, "~106 A");
        let row = text.lines().find(|line| line.ends_with("work")).unwrap();
        assert_eq!(row.split_whitespace().filter(|cell| cell.starts_with('~')).count(), 5, "{row}");
    }
    for event in ["B", "Memory"] {
        assert_lacks(&shell.ok(&format!("callgrind-report --event {event} stored")).out, "~");
    }
    let json = shell.json("callgrind-report --json stored");
    assert_eq!(
        (&json["total_is_estimate"], &json["self_is_estimate"]),
        (&true.into(), &true.into())
    );
    assert_eq!(report(&shell, "in").get("work").inclusive_is_estimate, [true, false, false]);
    for script in [
        "callgrind2dot in",
        "callgrind2map in",
        "callgrind-diff in in",
        "callgrind-report --lines in",
    ] {
        assert_has(&shell.ok(script).out, "~");
    }
}

#[test]
fn a_summary_of_nothing_contradicts_nothing() {
    let ran = Shell::with("in", TWICE.replace("100 100 1\n", "0\n")).ok("callgrind-report in");
    assert_lacks(&(ran.out + &ran.err), "add up");
}

const REMAKE: &str = "creator: remake 4.3\nevents: Wt Rt\n";

#[test]
fn a_target_of_remake_without_a_block_keeps_its_time() {
    let text = format!(
        "{REMAKE}fl=/pier//rules/make\nfn=all\n1 1000 100\ncfn=a.o\ncalls=1 1\n1 880 870\n"
    );
    let report = report(&Shell::with("in", text), "in");
    let (all, object) = (report.get("all"), report.get("a.o"));
    assert_eq!(
        (&*all.own, &*all.inclusive, &*all.file),
        (&[120, 100][..], &[1000, 970][..], "/rules/make")
    );
    assert_eq!(object.own, [880, 870]);
}

#[test]
fn a_parallel_build_counts_each_call_once_and_is_marked() {
    let calls = "cfn=a\ncalls=1 1\n1 500 500\ncfn=b\ncalls=1 1\n1 400 400\n".repeat(3);
    let text = format!(
        "{REMAKE}summary: 600\nfn=all\n1 600 100\n{calls}fn=a\n1 500 500\nfn=b\n1 400 400\n"
    );
    let report = report(&Shell::with("in", text), "in");
    assert_eq!((report.get("all").own[0], report.get("a").figures()), (100, (500, 500, 1)));
    assert_eq!(report.get("all").inclusive_is_estimate, [true, false]);
}

const PPROFILE: &str = "creator: pprofile\nevents: hits microseconds usphit\n";

#[test]
fn shared_hits_of_pprofile_are_marked_and_its_times_are_not() {
    let caller = |name| format!("fn={name}\n1 1 5 5\ncfn=work\ncalls=1 1\n1 1 50 50\n");
    let text = format!("{PPROFILE}{}{}fn=work\n1 98 100 1\n", caller("a"), caller("b"));
    let report = report(&Shell::with("in", text), "in");
    assert_eq!(report.events, ["microseconds", "hits"]);
    let a = report.get("a");
    assert_eq!((&*a.inclusive, &*a.inclusive_is_estimate), (&[55, 50][..], &[false, true][..]));
}

#[test]
fn pprofile_as_a_sampler_has_hits_and_no_counts() {
    let text = format!("{PPROFILE}fn=main\ncfn=work\ncalls=7 1\n1 7 0 0\nfn=work\n1 7 0 0\n");
    let report = report(&Shell::with("in", text), "in");
    assert_eq!((&*report.events[0], report.get("main").total()), ("hits", "7".into()));
    assert_eq!(report.get("work").calls, None);
}

/// The stacks are `start main stow 5` and `start main stow a[inline] b[inline] 20`.
#[test]
fn totals_above_inlined_code_in_gperftools_are_lower_bounds() {
    let call =
        |caller, callee, hits| format!("fn={caller}\ncfn={callee}\ncalls={hits} 1\n1 {hits}\n");
    let text = format!(
        "events: Hits\n{}{}fn=stow\n1 5\nfn=b[inline]\n1 20\n",
        call("main", "stow", 5),
        call("a[inline]", "b[inline]", 20)
    );
    let report = Shell::with("in", text).report("callgrind-merge in");
    assert_eq!((report.get("main").total(), report.get("stow").own[0]), ("≥5".into(), 5));
}

/// Its own report has 781 samples, of which `stow` has 317.
#[test]
fn what_gperftools_counts_twice_is_marked() {
    let ran = Shell::new().ok(&format!("callgrind-report --mine {HOLD}"));
    assert_has(&ran.out, "~942 Hits");
    assert_has(&ran.err, "pprof -proto");
    let report = report(&Shell::new(), HOLD);
    assert!(report.all("std::operator<").is_empty());
    assert_eq!(report.get("std::operator< [inline]").total(), "~147");
}

#[test]
fn a_call_of_nytprof_belongs_to_its_sub_whatever_its_file() {
    let text = "events: Ticks\nfl=a.pl\nfn=main::BEGIN@1\n1 10\nfl=B.pm\nfn=B::setup\n1 90
fl=B.pm\nfn=main::BEGIN@1\ncfl=B.pm\ncfn=B::setup\ncalls=1 1\n1 90\n";
    assert_eq!(Shell::with("in", text).report("cat in").get("main::BEGIN@1").total(), "100");
}

#[test]
fn names_that_are_made_of_ids_are_spelled_out() {
    let file = |level: &str| {
        format!(
            "creator: callgrind-3.19.0\nevents: Ir\nfn=(1) main\nfn=(2) fib\n1 5\ncfn=(3) {level}\ncalls=1 1\n1 7\nfn=(3)\n1 7\ntotals: 12\n"
        )
    };
    assert_eq!(records(&parse(file("(2)'2'(1)"))), records(&parse(file("fib'2'main"))));
}

#[test]
#[ignore = "needs valgrind and a C compiler"]
fn callgrinds_other_layouts_give_the_same_records() {
    let shell = Shell::new();
    shell.ok("cc -g samples/recursion/late-start.c -o app");
    let record = |options: &str| {
        shell.ok(&format!("valgrind -q --tool=callgrind --separate-callers=2 --instr-atstart=no --callgrind-out-file=out {options} ./app"));
        records(&parse(shell.read("out")))
    };
    assert_eq!(record("--compress-mangled=yes"), record(""));
    assert_eq!(record("--dump-bbs=yes"), record(""));
}

#[test]
fn a_call_within_one_file_does_not_name_it() {
    let text = "events: Ir\nfl=/src/a.c\nfn=main\n1 1\ncfn=near\ncalls=1 1\n1 2
fi=/src/b.h\ncfi=/src/a.c\ncfn=near\ncalls=1 1\n1 3\nfl=/src/a.c\nfn=near\n1 5\n";
    let written = Shell::with("in", text).ok("callgrind-merge in").out;
    assert_eq!(written.matches("cfi=").count(), 1);
    assert_eq!(records(&parse(written)), records(&parse(text)));
}

#[test]
#[ignore = "needs callgrind_annotate, from valgrind"]
fn callgrind_annotate_finds_callers_from_within_the_source_folder() {
    let text = "events: Ir\nfl=DIR/a.c\nfn=main\n1 1\ncfn=work\ncalls=2 1\n1 50\nfn=work\n1 50\n";
    let script = r#"sed "s|DIR|$(pwd -P)|" in | callgrind-merge -o out; callgrind_annotate --auto=no --tree=caller out"#;
    assert_has(&Shell::with("in", text).ok(script).out, "< a.c:main (2x)");
}

#[test]
fn an_event_with_a_unit_is_written_under_a_name_that_kcachegrind_reads_whole() {
    let shell = Shell::new();
    let written =
        shell.ok("perf2callgrind samples/perf/stacks.txt.gz | callgrind-merge | tee out").out;
    assert_has(&written, "event: cpu_clock : cpu-clock (ns)\nevents: cpu_clock\n");
    for arguments in ["out", "out --event cpu_clock", "out samples/perf/stacks.txt.gz"] {
        assert_eq!(report(&shell, arguments).events, ["cpu-clock"]);
    }
    let both = "event: a-b : first (ms)\nevent: a.b : second (ms)\nevent: c-d : third\nevents: a-b a.b c-d c_d\nfn=f\n1 1 2 3 4\n";
    let stored = Shell::with("in", both).report("callgrind-merge in | callgrind-merge");
    assert_eq!(
        (stored.events.join(" "), stored.totals),
        ("a-b a.b c-d c_d".into(), vec![1, 2, 3, 4])
    );
}

#[test]
fn a_file_has_one_cmd_line_and_each_part_its_program() {
    let input = "samples/oprofile/multi-gdf.txt";
    let written = sh(&format!("op2callgrind {input} -o -"));
    assert_eq!(written.matches("\ncmd:").count(), 1);
    let programs = |text: &[u8]| {
        let mut programs =
            Vec::from_iter(parse(text).parts.iter().map(|it| it.header().command.clone()));
        programs.sort();
        programs
    };
    assert_eq!(programs(written.as_bytes()), programs(&crate::support::sample(input)));
}

#[test]
fn no_folded_frame_ends_in_a_number_of_its_own() {
    let shell =
        Shell::with("in", "main;Worker 1 5\nmain;Worker 1;v 2.5 2\nmain;v_2.5 3\nmain;x86 1\n");
    assert_eq!(
        shell.ok("callgrind2folded in").out,
        "main;Worker_1 5\nmain;Worker_1;v__2.5 2\nmain;v_2.5 3\nmain;x86 1\n"
    );
}

#[test]
#[ignore = "needs Go"]
fn pprof_compares_its_own_file_with_ours() {
    for name in ["cpu", "heap"] {
        let input = format!("samples/modern/catalog-{name}.pb.gz");
        let script = format!(
            "any2callgrind {input} | callgrind2pprof -o ours.pb.gz; go tool pprof -top -diff_base {input} ours.pb.gz"
        );
        assert_has(&sh(&script), "accounting for 0, 0%");
    }
}

const CALLGRIND: &str = "creator: callgrind-3.19.0\npid: 7\ncmd: ./mill\n";

#[test]
fn calls_that_cost_more_than_their_callees_have_spent_leave_totals_marked() {
    let main = |cost: u64, body: &str| {
        let text = format!("events: T\nfn=main\n1 80\ncfn=work\ncalls=1 1\n1 {cost}\n{body}");
        let shell = Shell::with("in", text);
        let [direct, stored] = ["cat in", "callgrind-merge in"].map(|it| shell.report(it));
        assert_eq!(direct.get("main").total(), stored.get("main").total());
        direct.get("main").total()
    };
    assert_eq!(main(25, "fn=work\n1 20\n"), "100");
    assert_eq!(main(26, "fn=work\n1 20\n"), "~100");
    // Some writers give no cost to the call that closes a cycle.
    let cycle = "fn=work\n1 5\ncfn=more\ncalls=1 1\n1 15\nfn=more\n1 5\ncfn=work\ncalls=1 1\n1 0\nfn=work\n1 10\n";
    assert_eq!(main(20, cycle), "100");
}

#[test]
fn an_event_that_no_call_carries_has_lower_bounds_for_totals_and_true_counts() {
    let text = "events: Ir AcCost1\nfn=main\n1 5 3\ncfn=work\ncalls=4 1\n1 90\nfn=work\n1 90 60\n";
    let shell = Shell::with("in", text);
    let table = shell.ok("callgrind-report --event AcCost1 in").out;
    assert_has(&table, "≥3 ");
    assert_lacks(&table, "≥4 ");
    assert_lacks(&shell.ok("callgrind-report in").out, "≥");
}

#[test]
fn rounded_costs_do_not_make_a_count_a_lower_bound() {
    let table = |own: u64| {
        let text =
            format!("events: T\nfn=main\n1 9\ncfn=work\ncalls=7 1\n1 10\nfn=work\n1 {own}\n");
        Shell::with("in", text).ok("callgrind-report in").out
    };
    assert_lacks(&table(12), "≥7");
    assert_has(&table(13), "≥7");
}

#[test]
fn callgrinds_summary_casts_doubt_only_where_it_is_too_high() {
    let main = |summary: u64| {
        let body = "fn=main\n1 10\ncfn=work\ncalls=1 1\n1 50\nfn=work\n1 50\nfn=other\n1 40\n";
        let text = format!("{CALLGRIND}events: Ir\nsummary: {summary}\n{body}totals: 100\n");
        Shell::with("in", text).report("callgrind-merge in").get("main").total()
    };
    assert_eq!([50, 105, 106].map(main), ["60", "60", "~60"]);
}

/// Each window of the instrumentation has one call of `work`.
#[test]
fn levels_after_a_second_start_of_the_instrumentation_are_not_used() {
    let window = "1 5\ncfn=work\ncalls=1 1\n1 40\n";
    let windows = format!("fn=main\n{window}fn=main'2\n{window}fn=work\n1 80\nfn=other\n1 10\n");
    for caller in ["", "fn=(below main)\ncfn=main'2\ncalls=1 1\n1 45\n"] {
        let text = format!("{CALLGRIND}events: Ir\n{windows}{caller}totals: 100\n");
        let shell = Shell::with("in", text);
        for filter in ["cat in", "callgrind-merge in"] {
            assert_eq!(shell.report(filter).get("main").total(), "90", "{caller} {filter}");
            let tree = shell.ok(&format!("{filter} | callgrind-report --tree")).out;
            assert_has(&tree, " 90 ");
        }
    }
}

#[test]
fn a_dump_that_another_thread_asked_for_belongs_to_the_run() {
    let file = |part: u64, thread: u64, trigger: &str| {
        let place = format!("part: {part}\nthread: {thread}\ndesc: Trigger: {trigger}\n");
        format!("{CALLGRIND}{place}events: Ir\nfn=work\n1 10\ntotals: 10\n")
    };
    let shell = Shell::with("asked", file(1, 2, "Client Request"))
        .and("timed", file(1, 2, "--dump-every-bb=9"))
        .and("first", file(2, 1, "Program termination"))
        .and("second", file(2, 2, "Program termination"));
    let report = |files: &str| shell.ok(&format!("callgrind-report {files} first second")).out;
    assert_lacks(&report("asked"), "only dump");
    assert_has(&report("timed"), "only dump 2");
    assert_has(&report(""), "only dump 2");
}

#[test]
fn nameless_code_from_a_system_header_is_not_the_users() {
    let text = "events: T\nfl=/src/mill.cc\nfn=main\n1 10\ncfl=/usr/include/c++/12/bits/stl_algo.h
cfn=\ncalls=1 1\n1 30\nfl=/usr/include/c++/12/bits/stl_algo.h\nfn=\n9 30\n";
    assert_eq!(Shell::with("in", text).report("callgrind-strip in").get("main").own, [40]);
}
