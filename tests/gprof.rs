//! `gprof2callgrind`.

use crate::support::{
    Command, Report, Role, Shell, assert_has, assert_lacks, expected, parse, records, sample, sh,
};

const WALK: &str = "gprof2callgrind samples/gprof/walk-pie.elf";

fn convert(file: &str) -> Report {
    Report::of(&format!("gprof2callgrind samples/{file}"))
}

#[test]
fn every_sample_has_its_true_total() {
    for [file, what, value] in expected("gprof") {
        let value: u64 = value.parse().unwrap();
        let executable =
            ["walk-pie", "walk-i386", "names", "clone"].into_iter().find(|it| file.starts_with(it));
        let report = match executable.filter(|_| file.ends_with(".gmon")) {
            Some(name) => convert(&format!("gprof/{name}.elf samples/gprof/{file}")),
            None => convert(&format!("gprof/{file}")),
        };
        match (&*what, &*file) {
            ("calls", _) => assert_eq!(
                report.functions.iter().filter_map(|it| it.calls).sum::<u64>(),
                value,
                "{file}"
            ),
            // These graphs lack time that their flat profile has.
            ("graph_self_centiseconds", "excluded.gprof" | "lines.gprof") => {
                assert!(report.totals[0] > value * 10_000)
            }
            // Its header says that a sample is a second.
            (_, "walk-pie-wide.gmon") => assert_eq!(report.totals, [value * 1_000_000]),
            _ => assert_eq!(report.totals, [value * 10_000], "{file}"),
        }
        assert_eq!(report.events, ["Microseconds"]);
    }
}

#[test]
fn every_layout_gives_the_same_calls_and_self_costs() {
    let reports =
        ["brief", "full", "bsd-brief", "graph-only", "inline-file-names", "locale-de", "unused"];
    let reports = reports.map(|name| format!("gprof/{name}.gprof"));
    let data = ["walk-pie", "walk-pie-bsd"]
        .map(|name| format!("gprof/walk-pie.elf samples/gprof/{name}.gmon"));
    for file in reports.iter().chain(&data) {
        let report = convert(file);
        let figures = |name| -> Vec<_> {
            report.all(name).iter().map(|it| (it.own[0] / 10_000, it.calls.unwrap())).collect()
        };
        assert_eq!(figures("helper"), [(70, 3), (37, 1)], "{file}");
        for (name, samples, calls) in
            [("step", 0, 3), ("burn", 107, 11), ("fib", 39, 67), ("ping", 11, 7), ("pong", 4, 10)]
        {
            assert_eq!(figures(name), [(samples, calls)], "{file}: {name}");
        }
        assert_eq!(report.get("main").inclusive, [2_680_000], "{file}");
    }
}

#[test]
fn the_data_names_the_function_that_gprof_gets_wrong() {
    assert_eq!(convert("gprof/clone.gprof").get("frame_dummy").own, [400_000]);
    let report = convert("gprof/clone.elf samples/gprof/clone.gmon");
    assert_eq!(report.get("work.constprop.0").own, [400_000]);
    assert!(report.all("frame_dummy").is_empty());
}

#[test]
fn the_data_gives_object_file_and_line() {
    let all = records(&parse(sh(&format!("{WALK} samples/gprof/walk-pie.gmon"))));
    let source = String::from_utf8(sample("samples/callgrind/programs/walk.c")).unwrap();
    let calls: Vec<_> =
        all.keys().filter(|key| key.contains("|main ") && key.contains(" calls ")).collect();
    assert!(calls.len() >= 3);
    for call in calls {
        let between = |text: &str, start, end| {
            text.rsplit_once(start).unwrap().1.split_once(end).unwrap().0.to_owned()
        };
        let line: usize =
            between(call.split_once(" calls ").unwrap().0, "walk.c:", "@").parse().unwrap();
        assert_has(source.lines().nth(line - 1).unwrap(), &between(call, "|", ":"));
        assert!(call.starts_with("samples/gprof/walk-pie.elf|"));
    }
}

#[test]
fn a_share_is_an_estimate_only_where_there_are_several_callers() {
    let text = sh("gprof2callgrind samples/gprof/brief.gprof | callgrind-report --function burn");
    assert_has(&text, "~");
    assert_lacks(&sh("gprof2callgrind samples/reported/caller-without-entry.gprof"), "estimated");
}

#[test]
fn the_data_file_is_found_and_several_add_up() {
    let shell = Shell::new();
    shell.ok("mkdir bin; cp samples/gprof/walk-pie.elf bin/walk");
    assert_has(&shell.error("gprof2callgrind bin/walk"), "no gmon.out");
    shell.ok("cp samples/gprof/walk-pie.gmon bin/gmon.out");
    assert_eq!(shell.report("gprof2callgrind bin/walk").totals, [2_680_000]);
    assert_eq!(
        shell.report("callgrind-merge bin/walk bin/gmon.out bin/gmon.out").totals,
        [5_360_000]
    );
    shell.ok("cp samples/gprof/walk-pie-notime.gmon gmon.out");
    assert_eq!(shell.report("gprof2callgrind bin/walk").totals, [0]);
}

#[test]
fn data_that_does_not_fit_is_refused() {
    let mut hostile = sample("samples/gprof/walk-pie.gmon");
    hostile[37..41].fill(0xff);
    let shell = Shell::with("hostile", hostile);
    assert_has(&shell.error("gprof2callgrind samples/gprof/walk-pie.gmon"), "executable");
    assert_has(&shell.error(&format!("{WALK} samples/gprof/names.gmon")), "does not fit");
    assert_has(&shell.error(&format!("{WALK} samples/gprof/walk-i386.gmon")), "does not fit");
    assert_has(&shell.run(&format!("ulimit -v 200000; {WALK} hostile --strict")).err, "hostile: ");
    assert_has(&shell.error("gprof2callgrind samples/pose/simple.txt"), "pose2callgrind reads it");
}

#[test]
fn a_cut_report_gives_what_was_read_and_a_warning() {
    let shell = Shell::new();
    assert_has(
        &shell.ok("head -24 samples/gprof/brief.gprof | gprof2callgrind > cut").err,
        "cut short",
    );
    assert_eq!(shell.report("cat cut").totals, [2_680_000]);
}

#[test]
fn reported_cases_come_out_right() {
    let flat = convert("reported/flat-without-calls.gprof");
    assert_eq!(
        (flat.get("knead").figures(), flat.get("rest").figures()),
        ((900_000, 900_000, 0), (300_000, 300_000, 0))
    );

    let orphan = convert("reported/caller-without-entry.gprof");
    assert_eq!(
        (orphan.totals[0], orphan.functions.len(), orphan.get("knead").calls),
        (50_000, 3, Some(2))
    );

    let roots = convert("reported/several-roots.gprof");
    assert_eq!(
        [roots.totals[0], roots.get("main").inclusive[0], roots.get("on_timer").inclusive[0]],
        [1_000_000, 500_000, 500_000]
    );
    assert!(roots.all("<spontaneous>").is_empty());
    assert_eq!(convert("reported/utf16le-crlf.gprof"), roots);
}

#[test]
fn time_that_the_graph_leaves_out_draws_a_warning() {
    let script =
        r"sed 's/\(\[2\] *[0-9.]*\) *1\.07/\1 0.50/' samples/gprof/brief.gprof | gprof2callgrind";
    assert_has(
        &Shell::new().ok(script).err,
        "less time in the call graph than in the flat profile",
    );
}

#[test]
fn a_report_that_ends_in_the_graphs_heading_is_cut_short() {
    let script = "sed '/^index/q' samples/gprof/brief.gprof | gprof2callgrind";
    assert_has(&Shell::new().ok(script).err, "cut short");
}

#[test]
fn a_call_at_the_highest_address_is_a_call_between_unknown_functions() {
    let arc = [&[1][..], &[0xff; 16], &7_u32.to_le_bytes()].concat();
    let shell = Shell::with("data", [sample("samples/gprof/walk-pie.gmon"), arc].concat());
    let report = shell.report("gprof2callgrind samples/gprof/walk-pie.elf data");
    assert_eq!(report.get("???").calls, Some(7));
}

/// The figures are those of each target's own gprof.
#[test]
fn big_endian_data_of_either_word_size_is_read() {
    for (target, microseconds) in [("powerpc", 2_580_000), ("s390x", 3_990_000)] {
        let report = convert(&format!("gprof/walk-{target}.{{elf,gmon}}"));
        assert_eq!(report.get("burn").figures(), (microseconds, microseconds, 11));
    }
}

/// gprof itself gives all of the time to `before`.
#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs gcc"]
fn a_sample_after_a_megabyte_of_code_goes_to_its_own_function() {
    // Bins are four bytes wide, and the loop's first instruction is at the start of `hot`.
    for (bytes_of_before_in_the_bin, share) in [(0, 1.0), (1, 0.75)] {
        let code = format!(
            ".text; .p2align 4; .type before, @function; .type hot, @function; \
             before: .skip 1000000 + {bytes_of_before_in_the_bin}; .size before, . - before; \
             hot: loop hot; ret; .size hot, . - hot; .p2align 4"
        );
        let main = "void hot(int, int, int, long); int main(void) { hot(0, 0, 0, 1000000000); }";
        let shell = Shell::with("app.c", format!("__asm__(\"{code}\");\n{main}"));
        let report = shell.report("gcc -pg app.c -o app && ./app && gprof2callgrind app");
        let all = report.totals[0] as f64;
        assert!((report.get("hot").own[0] as f64 - share * all).abs() <= 10_000.0, "{report:?}");
        let text = shell.ok("callgrind-report app").out;
        assert_eq!(text.contains("on the border of two functions"), share < 1.0, "{text}");
    }
}

#[test]
fn a_stray_byte_does_not_change_the_unit() {
    let damaged = r"sed 's/seconds/seconds\x00/' samples/gprof/brief.gprof | gprof2callgrind";
    assert_eq!(Report::of(damaged), convert("gprof/brief.gprof"));
}

#[test]
fn rows_that_do_not_add_up_to_the_heading_draw_a_note() {
    let with_total = |total: &str| {
        let edit = format!("sed 's/of 2.68 seconds/of {total} seconds/' samples/gprof/brief.gprof");
        Shell::new().ok(&format!("{edit} | gprof2callgrind --strict")).err
    };
    assert_has(&with_total("2.64"), "add up to 2.68, but its heading says 2.64");
    assert_lacks(&with_total("2.68"), "add up");
}

/// The rows have the widths of glibc's `sprof -p`.
#[test]
fn a_flat_profile_with_one_figure_for_each_call_keeps_its_names() {
    let row = |percent: f64, sum: f64, own: f64, calls: u32, name| {
        let each = own * 1e6 / f64::from(calls);
        format!("{percent:6.2}{sum:10.2}{own:9.2}{calls:9}{each:9.2}           {name}\n")
    };
    let text = row(75.0, 3.0, 3.0, 2, "hot") + &row(25.0, 4.0, 1.0, 30, "cold");
    let report = Shell::with("in", text).report("gprof2callgrind in");
    assert_eq!([report.get("hot").own[0], report.get("cold").own[0]], [3_000_000, 1_000_000]);
}

#[test]
fn data_that_is_over_a_minute_older_than_its_executable_is_refused() {
    let shell = Shell::new();
    shell.ok("cp samples/gprof/walk-pie.elf app; cp samples/gprof/walk-pie.gmon gmon.out");
    let reads_gmon = |it: &Command| it.role != Role::Converter || it.name == "gprof2callgrind";
    for command in Command::all().into_iter().filter(reads_gmon) {
        let line = command.line("app", "-");
        shell.ok(&format!("touch -r app -d '-59 seconds' gmon.out; {line}"));
        let message = shell.error(&format!("touch -r app -d '-61 seconds' gmon.out; {line}"));
        assert_has(&message, "touch gmon.out");
    }
    shell.error("gprof2callgrind app gmon.out");
    shell.ok("touch gmon.out; gprof2callgrind app gmon.out");
}

#[test]
fn a_run_without_samples_says_what_gprof_does_not_see() {
    for input in ["walk-pie{.elf,-notime.gmon}", "notime.gprof"] {
        let ran = Shell::new().ok(&format!("callgrind-report --strict samples/gprof/{input}"));
        assert_has(&ran.err, "no samples");
        assert_has(&ran.err, "shared libraries");
    }
    assert_lacks(
        &Shell::new().ok(&format!("{WALK} samples/gprof/walk-pie.gmon")).err,
        "no samples",
    );
}

#[test]
fn an_arc_that_the_code_does_not_make_is_refused() {
    // Two arcs, each of a tag, two addresses and a count, swap their callees.
    let mut data = sample("samples/gprof/walk-pie.gmon");
    let (last, first) = (data.len() - 12, data.len() - 12 - 21 * 5);
    (0..8).for_each(|byte| data.swap(last + byte, first + byte));
    assert_has(&Shell::with("data", data).error(&format!("{WALK} data")), "the code does not make");
}

#[test]
#[ignore = "needs gcc"]
fn the_data_of_a_build_whose_functions_were_swapped_is_refused() {
    let function = |name, more| {
        format!(
            "__attribute__((noipa)) void {name}(long n) {{ for (volatile long i = 0; i < n; i++) {more}; }}\n"
        )
    };
    let main = "int main(void) { work(30000000); }";
    for flags in ["-O0", "-O2", "-O2 -no-pie", "-O1 -static"] {
        for more in ["", "n -= i == 7"] {
            let (work, idle) = (function("work", ""), function("idle", more));
            let shell = Shell::with("a.c", format!("{work}{idle}{main}"))
                .and("b.c", format!("{idle}{work}{main}"));
            shell.ok(&format!("gcc -pg {flags} a.c -o app; ./app; gprof2callgrind --strict app"));
            let message = shell.error(&format!("gcc -pg {flags} b.c -o app; gprof2callgrind app"));
            assert_has(&message, "does not fit");
        }
    }
}

#[test]
#[ignore = "needs gcc"]
fn calls_that_no_instruction_shows_fit_the_code() {
    let program = "#include <signal.h>
        #include <stdlib.h>
        #include <ucontext.h>
        #define F __attribute__((noipa))
        volatile int count; ucontext_t home, away; char stack[99999];
        F void leaf(int n) { count += n; }
        F void jumps(int n) { leaf(n + 1); }
        void (*volatile pointer)(int) = leaf;
        F void jumps_by_pointer(int n) { pointer(n + 1); }
        F void coroutine(void) { count++; }
        F int compare(const void *a, const void *b) { return *(char *)a - *(char *)b; }
        int main(void) {
            jumps(1); jumps_by_pointer(2); pointer(3);
            signal(SIGUSR1, leaf); raise(SIGUSR1);
            qsort(stack, 9, 1, compare);
            getcontext(&away); away.uc_link = &home;
            away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
            makecontext(&away, coroutine, 0); swapcontext(&home, &away);
        }";
    let shell = Shell::with("app.c", program);
    for flags in ["-O0", "-O2", "-Os -fno-plt", "-O2 -static"] {
        let report = shell
            .report(&format!("gcc -pg {flags} app.c -o app; ./app; gprof2callgrind --strict app"));
        assert!(report.get("leaf").calls >= Some(3), "{flags}");
    }
}

#[test]
#[ignore = "needs gcc"]
fn a_swap_that_the_calls_cannot_show_is_told_by_its_date() {
    let [work, idle] = [
        "void work(long n) { while (n--) s += n; }\n",
        "void idle(long n) { while (n--) s -= n; }\n",
    ];
    // Each padding moves the two calls, so some lie within the same 16 bytes.
    for padding in 0..16 {
        let main =
            format!("int main(void) {{ {} work(9); idle(0); }}", "asm(\"nop\");".repeat(padding));
        let [before, after] =
            [[work, idle], [idle, work]].map(|[a, b]| format!("volatile long s;\n{a}{b}{main}\n"));
        let shell = Shell::with("before.c", before).and("after.c", after);
        shell.ok("gcc -pg before.c -o app; ./app; gprof2callgrind app; gcc -pg after.c -o app");
        let ran = shell.run("touch -d '-5 seconds' gmon.out; gprof2callgrind app");
        assert!(ran.status == 2 || ran.err.contains("may have changed places"), "{padding}");
    }
}

#[test]
fn instances_that_a_fold_joins_are_not_numbered_apart_again() {
    let shell = Shell::new();
    shell.ok("sed 's/fill(int (&) .4.)/fill<int>(int)/; s/fill(double)/fill<double>(double)/' \
        samples/gprof/names.gprof > in");
    let calls = |fold: &str| {
        let functions = shell.report(&format!("callgrind-merge --fold {fold} in")).functions;
        let instances = functions.iter().filter(|function| function.name.contains("fill"));
        Vec::from_iter(instances.map(|function| function.calls.unwrap()))
    };
    assert_eq!(calls("none").len(), 2);
    assert_eq!(calls("templates"), [calls("none").iter().sum::<u64>()]);
}

/// Its call graph says `seconds` all the same.
#[test]
fn a_histogram_of_cache_misses_is_no_time() {
    let report = convert("gprof/misses.gprof");
    assert_eq!((&*report.events[0], report.get("burn").own[0]), ("I-cache_misses", 107));
    let without_first_lines = Report::of("sed 1,3d samples/gprof/misses.gprof");
    assert_eq!(without_first_lines.get("burn").own, [107]);
}
