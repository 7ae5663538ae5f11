//! What other programs make of our output, and what we make of fresh recordings.

use std::collections::BTreeMap;

use crate::support::{
    Report, SHOP, Shell, assert_has, assert_lacks, parse, profile_samples, records,
};

/// The self cost that `callgrind_annotate` gives to each file and function, and to the total.
fn annotate(shell: &Shell, file: &str) -> BTreeMap<String, u64> {
    let ran =
        shell.ok(&format!("callgrind_annotate --threshold=100 --auto=no --show-percs=no '{file}'"));
    assert_eq!(ran.err, "", "{file}");
    assert_lacks(&ran.out, "WARNING");
    let row = |line: &str| {
        let is_figure =
            |word: &&str| word.chars().all(|it| it.is_ascii_digit() || ",.".contains(it));
        let cost = line.split_whitespace().next()?.replace(',', "").parse().ok()?;
        let name: Vec<_> = line.split_whitespace().skip_while(is_figure).collect();
        let name = name.join(" ");
        // The object comes last, and a name such as `RegExp: [^ ]` has brackets of its own.
        let without_object = name.rsplit_once(" [").map_or(&*name, |(before, _)| before);
        (cost > 0).then(|| (without_object.to_owned(), cost))
    };
    ran.out.lines().filter_map(row).collect()
}

#[test]
#[ignore = "needs callgrind_annotate, from valgrind"]
fn callgrind_annotate_reads_what_the_converters_write() {
    let is_converted =
        |path: &&String| !path.contains("callgrind") && !path.contains("empty-table");
    for path in profile_samples().iter().filter(is_converted) {
        let shell = Shell::new();
        let command = if path.contains("oprofile") { "op2callgrind" } else { "callgrind-merge" };
        shell.ok(&format!("{command} {path} -d out"));
        for file in shell.list("out").iter().map(|name| format!("out/{name}")) {
            let (mut rows, total) =
                (annotate(&shell, &file), parse(shell.read(&file)).parts[0].totals()[0]);
            assert_eq!(rows.remove("PROGRAM TOTALS").unwrap_or(0), total, "{path}: {file}");
            assert_eq!(rows.values().sum::<u64>(), total, "{path}: {file}");
        }
    }
}

#[test]
#[ignore = "needs callgrind_annotate, from valgrind"]
fn callgrind_annotate_sees_no_difference_in_the_canonical_form() {
    let names = ["plain", "callers", "cxx", "recs1", "uncompressed", "instr-jumps-cache"];
    for path in names
        .map(|name| format!("samples/callgrind/{name}.callgrind"))
        .into_iter()
        .chain([SHOP.into()])
    {
        let shell = Shell::new();
        shell.ok(&format!("callgrind-merge {path} -o canonical"));
        // The total it prints is Callgrind's `summary:`, which may exceed the sum of the costs.
        let [original, canonical] = [&*path, "canonical"].map(|file| {
            let mut rows = annotate(&shell, file);
            rows.remove("PROGRAM TOTALS");
            rows
        });
        assert!(original.len() > 5);
        assert_eq!(canonical, original, "{path}");
    }
}

#[test]
#[ignore = "needs graphviz and graph-easy"]
fn dot_and_graph_easy_accept_the_graphs_of_all_samples() {
    let shell = Shell::new();
    for path in profile_samples() {
        assert_eq!(
            shell.ok(&format!("callgrind2dot -q {path} | dot -Tsvg > graph.svg")).err,
            "",
            "{path}"
        );
        assert_eq!(
            shell.ok(&format!("callgrind2vcg -q {path} | graph-easy --from=vcg --as=txt")).err,
            "",
            "{path}"
        );
    }
    let drawn =
        format!("callgrind-strip {SHOP} | callgrind2vcg | graph-easy --from=vcg --as=ascii");
    assert_has(&shell.ok(&drawn).out, "54,982x 7.2%");
    let long = "callgrind2dot samples/reported/long-name.callgrind --full-names --cluster file | dot -Tplain";
    assert_eq!(shell.ok(long).out.matches("\nnode ").count(), 2);
}

#[test]
#[ignore = "needs graphviz"]
fn names_reach_the_svg_as_they_are() {
    let profile = format!("events: X\nfn={}\n1 1\n", r#"a\N"b"&lt;\"#);
    let svg = Shell::with("in", profile).ok("callgrind2dot in | dot -Tsvg").out;
    assert_has(&svg, r">a\N&quot;b&quot;&amp;lt;\</text>");
    assert_has(&svg, r#"title="a\N&quot;b&quot;&amp;lt;\&#10;"#);
}

#[test]
#[ignore = "needs gcc and gprof"]
fn a_fresh_gprof_run_has_the_same_calls_by_both_ways_in() {
    for options in ["-pie", "-no-pie"] {
        let shell = Shell::new();
        shell.ok(&format!(
            "gcc -pg -g {options} samples/callgrind/programs/{{walk,other}}.c -o walk; ./walk"
        ));
        let calls = |script| {
            let mut calls: BTreeMap<_, u64> = BTreeMap::new();
            for (key, figures) in records(&parse(shell.ok(script).out)) {
                let name = |text: &str| {
                    text.split('|').nth(2).unwrap().split([' ', ':']).next().unwrap().to_owned()
                };
                if let Some((caller, callee)) = key.split_once(" calls ") {
                    *calls.entry((name(caller), name(callee))).or_default() += figures["count"];
                }
            }
            calls
        };
        assert_eq!(
            calls("gprof2callgrind --strict walk"),
            calls("gprof walk | gprof2callgrind --strict")
        );
        assert_eq!(calls("gprof2callgrind walk").values().sum::<u64>(), 103);
        assert_has(&shell.error("strip walk; gprof2callgrind walk"), "no symbols");
    }
}

#[test]
#[ignore = "needs gcc"]
fn a_call_through_a_pointer_belongs_to_the_function_that_makes_it() {
    // One of these paddings makes glibc round the return address down into `unused`.
    for padding in 0..16 {
        let source = format!(
            "void work(void) {{}} void (*pointer)(void) = work; int sink;\n\
             void unused(void) {{ __asm__(\".fill {padding}, 1, 0x90\"); }}\n\
             void call(void (*f)(void)) {{ f(); sink++; }}\n\
             int main(void) {{ call(pointer); return 0; }}\n"
        );
        let shell = Shell::with("a.c", source);
        shell.ok("gcc -pg -mfentry -Os -fno-inline -fno-toplevel-reorder -fcf-protection=none a.c -o a; ./a");
        let callers = shell.ok("callgrind-report --function work a").out;
        assert!(callers.lines().any(|line| line.ends_with(" call")), "{padding}: {callers}");
    }
}

/// Records the kitchen with and without its thread, and checks what strip leaves of it.
fn check_stripped(build: &str, own: &[&str]) {
    let shell = Shell::new();
    shell.ok(build);
    let record = |arguments: &str| -> Report {
        shell.ok(&format!(
            "valgrind -q --tool=callgrind --callgrind-out-file=run ./kitchen 5000 {arguments}"
        ));
        shell.report("callgrind-strip run")
    };
    let mut own_costs = Vec::new();
    for report in [record(""), record("threads")] {
        let kept: Vec<_> = report.functions.iter().filter(|it| !it.name.starts_with('(')).collect();
        for function in &kept {
            let is_host =
                function.name.contains("_M_run") || function.name.contains("begin_short_backtrace");
            let is_own = own.iter().any(|name| function.name.starts_with(name));
            assert!(is_own || is_host && own_costs.len() == 1, "{build}: {} stayed", function.name);
        }
        for name in ["knead", "sift", "Shelf"] {
            assert!(
                kept.iter()
                    .any(|it| it.name.contains(name) && it.inclusive[0] > report.totals[0] / 20),
                "{build}: {name} went"
            );
        }
        own_costs.push(kept.iter().map(|it| it.own[0]).sum::<u64>());
    }
    // The thread's loop runs 300,000 times.
    assert!(own_costs[1] > own_costs[0] + 1_500_000, "{build}: the thread's body went");
}

#[test]
#[ignore = "needs g++ and valgrind"]
fn strip_keeps_the_own_code_of_cxx_programs() {
    for options in ["-g -O0", "-g -O2", "-O2", "-g -O2 -static"] {
        let build = format!("g++ {options} -pthread samples/perf/programs/kitchen.cpp -o kitchen");
        check_stripped(&build, &["main", "knead", "layer", "sift", "fold", "pantry::"]);
    }
}

#[test]
#[ignore = "needs valgrind"]
fn strip_keeps_the_own_code_of_rust_programs() {
    for options in ["-g", "-g -O", "-O"] {
        check_stripped(
            &format!("rustc {options} samples/perf/programs/kitchen.rs"),
            &["main", "kitchen::", "<kitchen::"],
        );
    }
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_terminal_gets_its_width_colour_usage_and_no_control_bytes() {
    let shell = Shell::with("in", "events: X\nfn=a\x1b[2J\n1 1\n");
    let on_terminal = |command: &str| {
        shell.run(&format!("script -qec 'stty cols 70 rows 24; {command}' /dev/null"))
    };
    let plain = on_terminal(&format!("NO_COLOR=1 callgrind-report --full-names {SHOP}")).out;
    assert!(
        plain.lines().count() > 30 && plain.lines().all(|line| line.chars().count() <= 70),
        "{plain}"
    );
    assert_lacks(&plain, "\x1b");
    assert_has(
        &on_terminal(&format!("env -u NO_COLOR TERM=xterm callgrind-report {SHOP}")).out,
        "\x1b[1m",
    );
    assert_has(&on_terminal("callgrind-merge in").out, r"a\x1b[2J");
    let usage = on_terminal("op2callgrind");
    assert!(usage.status == 2 && usage.out.contains("Usage:"));
}
