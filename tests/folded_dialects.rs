//! Frames that say more than a name: py-spy's, async-profiler's and V8's.

use crate::support::{Report, Shell, assert_has, expected, parse};

fn report(text: &str) -> Report {
    Shell::with("stacks", text).report("cat stacks")
}

#[test]
fn the_lines_of_a_python_function_are_one_function() {
    let report = Report::of("cat samples/modern/blog.folded.gz");
    assert_eq!(report.totals, [201]);
    let rows = expected("modern").into_iter().filter(|it| it[0] == "blog.folded.gz");
    for [_, _, name, file, own, total] in rows.filter(|it| it[2] != "(all)") {
        let it = report.functions.iter().find(|it| it.name == name && it.file == file).unwrap();
        assert_eq!([it.own[0].to_string(), it.inclusive[0].to_string()], [own, total], "{name}");
    }
}

#[test]
fn threads_are_parts_and_empty_stacks_count() {
    let text = "thread (7): MainThread;f (a.py:1) 3\nthread (0x1F);f (a.py:2) 4\nthread (7) 2\n";
    let parts = parse(text).parts;
    let threads: Vec<_> = parts.iter().map(|it| (it.header().thread, it.totals()[0])).collect();
    assert_eq!(threads, [(Some(7), 5), (Some(31), 4)]);
    assert_eq!(report("f (a.py:1) 3\n 15\n").totals, [18]);
}

#[test]
fn only_a_path_in_parentheses_is_a_file() {
    let report = report("f (int);g (C:\\a (x86)\\b.py:3);h (a.c);h (libc.so.6);k (1.5) 1\n");
    let mut found: Vec<_> =
        report.functions.iter().map(|it| [&*it.name, &it.file, &it.object]).collect();
    found.sort_unstable();
    let python = ["g", "C:\\a (x86)\\b.py", "???"];
    let (own, library) = (["h", "a.c", "???"], ["h", "???", "libc.so.6"]);
    assert_eq!(found, [["f (int)", "???", "???"], python, library, own, ["k (1.5)", "???", "???"]]);
}

#[test]
fn the_tiers_of_a_java_method_are_one_function_and_the_kernel_is_stripped() {
    let text = "A.main_[0];A.work_[1] 20\nA.main_[j];A.work_[i] 30\nA.main_[j];A.work_[j];vfs_read_[k] 4\n";
    assert_eq!(report(text).get("A.work").figures(), (50, 54, 0));
    let stripped = Shell::with("stacks", text).report("callgrind-strip stacks");
    assert_eq!(stripped.get("A.work").figures(), (54, 54, 0));
}

#[test]
fn the_tiers_of_a_v8_function_are_one_function_in_folded_stacks_and_in_perf() {
    let symbols = [
        "JS:~f /a.js:3:9",
        "JS:^f /a.js:3:9",
        "JS:*f /a.js:3:9",
        "JS:o*f /a.js:3:9",
        "JS:o+'f /a.js:3:9",
        "JS:open /a.js:4:9",
        "JS:* /a.js:5:1",
        "JS:~ /a.js:8:1",
        "JS::Call",
    ];
    let folded = symbols.map(|it| format!("main;{it} 1\n")).concat();
    let perf = symbols
        .map(|it| format!("node 7 1.000001: 1 cycles:\n\t1f00 {it}+0x1 (/tmp/perf-7.map)\n\n"));
    for report in [report(&folded), report(&perf.concat())] {
        assert_eq!((report.get("f").own[0], &*report.get("f").file), (5, "/a.js"));
        for name in ["open", "(anonymous):5", "(anonymous):8", "JS::Call"] {
            assert_eq!(report.get(name).own, [1]);
        }
    }
}

#[test]
fn fractions_add_up_before_they_are_rounded() {
    let halves = Shell::with("in", "main;a 0.5\n".repeat(10) + "main;b 20000.2\n")
        .report("callgrind-merge --strict in");
    assert_eq!((&halves.events[..], halves.get("a").own[0]), (&["Samples".to_owned()][..], 5));

    let shell = Shell::with("fine", "main;a 2.5e-04\nmain;b 0.5\n").and("whole", "main;b 2\n");
    let sum = shell.report("callgrind-merge --strict whole fine | callgrind-merge - whole");
    assert_eq!(sum.events, ["Samples_(1/1000000)"]);
    assert_eq!((sum.get("a").own[0], sum.get("b").own[0]), (250, 4_500_000));
    assert_has(&shell.ok("callgrind-report fine").out, "0.000250");
    assert_eq!(shell.run("callgrind-diff --fail-above 250 fine whole").status, 1);
    shell.ok("callgrind-diff --fail-above 350 fine whole");
}

#[test]
fn austin_and_pythons_sampler_name_threads_and_lines() {
    let shell = Shell::with("python", "tid:7;a.py:main:9;<frozen os>:walk:3 4\ntid:8;a.py:main:10 1\n")
        .and("memory", "# austin: 3.7.0\n# mode: memory\n\nP1;T0:7;/a.py:f:2 4096\nP1;T0:7;/a.py:f:3 -512\nP1;T0:7 1\n");
    assert_eq!(shell.ok("callgrind2folded --strict --thread 7 python").out, "a.main;walk 4\n");
    assert_has(&shell.ok("callgrind-report --lines python").out, "a.py:10");
    let memory = shell.report("callgrind-merge --strict memory");
    assert_eq!((&memory.events[..], memory.get("f").own[0]), (&["Bytes".to_owned()][..], 4096));
}
