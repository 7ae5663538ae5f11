//! The stated limits, under a cap on memory and on processor time.

use std::fmt::Write;

use crate::paths::sum_of_stacks;
use crate::support::{Shell, assert_has, filters, views};

const SMALL: &str = "ulimit -v 200000 -t 60;";
const LARGE: &str = "ulimit -v 4000000 -t 300;";

#[test]
fn a_line_without_end_is_refused() {
    for packing in ["cat", "gzip -1"] {
        let script =
            format!("set +o pipefail; {SMALL} yes x | tr -d '\\n' | {packing} | callgrind-report");
        assert_has(
            &Shell::new().error(&script),
            "<stdin>:1: the line is longer than the limit of 16 MiB",
        );
    }
}

#[test]
fn a_name_id_may_be_any_number() {
    let shell = Shell::with(
        "in",
        "events: X\nfn=(18446744073709551615) f\n1 1\nfn=(18446744073709551615)\n1 2\n",
    );
    assert_eq!(shell.report(&format!("{SMALL} callgrind-merge in")).get("f").own, [3]);
}

#[test]
fn costs_that_overflow_are_an_error() {
    let most = u64::MAX;
    let shell = Shell::with("one", format!("event: Twice = 2 X\nevents: X\nfn=f\n1 {most}\n"))
        .and("sum", format!("events: X\nfn=f\n1 {most}\nfn=g\n1 1\n"))
        .and("number", format!("events: X\nfn=f\n1 {most}0\n"));
    for command in filters().into_iter().chain(views()) {
        match &*command {
            "callgrind2pprof" => assert_has(&shell.error("callgrind2pprof one"), "63 bits"),
            _ => _ = shell.ok(&format!("{command} one")),
        }
        for file in ["sum", "number"] {
            assert_has(&shell.error(&format!("{command} {file}")), "overflows 64 bits");
        }
    }
    assert_has(&shell.error("callgrind-merge one one"), "overflows 64 bits");
    assert_has(&shell.error("callgrind-report one --event Twice"), "overflows 64 bits");
}

/// Runs every command on a profile with a function `f1`, and checks that none loses cost.
fn through_every_command(text: &str, total: u64) {
    let shell = Shell::with("in", text);
    let run = |command: &str| shell.ok(&format!("{LARGE} {command} in")).out;
    let strips = ["--drop-function '*1'", "--keep-function f0", "--keep-function f0 --cost object"];
    for filter in filters().into_iter().chain(strips.map(|it| format!("callgrind-strip {it}"))) {
        assert!(run(&filter).ends_with(&format!("totals: {total}\n")), "{filter}");
    }
    let total_of =
        |options| run(options).rsplit_once("totals: ").unwrap().1.trim().parse::<u64>().unwrap();
    assert_eq!(
        total_of("callgrind-merge --focus f1") + total_of("callgrind-merge --ignore f1"),
        total
    );
    assert_has(&run("callgrind-strip --cost discard --drop-function '*1'"), "totals: ");
    assert_eq!(sum_of_stacks(&run("callgrind2folded")), total);
    let others = [
        "callgrind-report --tree",
        "callgrind-report --why f1",
        "callgrind2dot --expand-cycles --leaf f1",
        "callgrind-diff in",
    ];
    for view in views().iter().map(String::as_str).chain(others) {
        assert!((1..20_000_000).contains(&run(view).len()), "{view}");
    }
}

/// Each function calls the next, and the last one calls that with the number `back_to`.
fn chain(length: u64, back_to: Option<u64>) {
    let mut text = String::from("events: X\n");
    for n in 0..length {
        write!(text, "fn=f{n}\n1 1\n").unwrap();
        if let Some(next) = Some(n + 1).filter(|&next| next < length).or(back_to) {
            write!(text, "cfn=f{next}\ncalls=1 1\n1 {}\n", length - n - 1).unwrap();
        }
    }
    through_every_command(&text, length);
}

#[test]
fn a_deep_chain_and_a_long_cycle_need_no_stack() {
    chain(50_000, None);
    chain(50_000, Some(0));
}

#[test]
#[ignore = "takes minutes"]
fn a_chain_may_be_a_million_calls_long_and_end_in_a_cycle_of_half_of_them() {
    chain(1_000_000, Some(500_000));
}

#[test]
fn a_graph_with_exponentially_many_paths_gives_bounded_output() {
    let (layers, width) = (40_u64, 8);
    let mut text = String::from("events: X\n");
    for n in 0..layers * width {
        write!(text, "fn=f{n}\n1 {}\n", width << 30).unwrap();
        let layer = n / width + 1;
        for callee in (layer * width..(layer + 1) * width).filter(|_| layer < layers) {
            write!(text, "cfn=f{callee}\ncalls=1 1\n1 {}\n", (layers - layer) << 30).unwrap();
        }
    }
    let total = (layers * width * width) << 30;
    through_every_command(&text, total);
    let folded =
        Shell::with("in", text).ok(&format!("{LARGE} callgrind2folded in --threshold 0")).out;
    assert_eq!(sum_of_stacks(&folded), total);
    // No function is charged for another.
    let of_first = folded.lines().filter(|line| line.contains(";f8 ")).map(sum_of_stacks);
    assert!(of_first.sum::<u64>() <= width << 30);
}

#[test]
fn memory_follows_distinct_positions_and_not_the_length_of_the_input() {
    let repeated = |head: &str, block: &str| {
        let shell = Shell::with("head", head).and("block", block.repeat(1_000_000 / block.len()));
        let report = shell.report(
            "ulimit -v 40000; for _ in {1..30}; do cat block; done | cat head - | callgrind-merge",
        );
        assert_eq!(report.totals, [30 * (1_000_000 / block.len() as u64)]);
    };
    repeated("events: X\n", "fl=a.php\nfn=f\n1 1\ncfn=g\ncalls=1 0\n1 0\n");
    repeated("", "app 1 1.0: 1 cycles:\n\t10 f+0x1 (/app)\n\t20 main+0x1 (/app)\n\n");
    repeated("", "main;f;g 1\n");
}

#[test]
fn many_events_on_many_stacks_are_refused() {
    let sample = |n| format!("app 1 1.0: 1 e{}:\n\t10 f{n}+0x1 (/app)\n\n", n % 1000);
    let shell = |stacks| Shell::with("in", (0..stacks).map(sample).collect::<String>());
    assert_eq!(shell(1000).report(&format!("{LARGE} perf2callgrind in")).totals, [1; 1000]);
    assert_has(&shell(50_000).error(&format!("{SMALL} perf2callgrind in")), "limit of 4 million");
}

/// Exactly divided, each of the callers would call each of the callbacks.
#[test]
fn many_callers_and_callbacks_of_one_library_function_keep_their_totals() {
    let n = 3000;
    let mut text = String::from("events: X\n");
    for i in 0..n {
        write!(text, "fn=caller{i}\n1 1\ncfn=each\ncalls=1 1\n1 1010\n").unwrap();
        write!(text, "fn=callback{i}\n1 1000\n").unwrap();
        write!(text, "fn=each\n1 10\ncfn=callback{i}\ncalls=1000 1\n1 1000\n").unwrap();
    }
    let shell = Shell::with("in", &text);
    shell.ok(&format!("{SMALL} callgrind-strip --drop-function each in > out"));
    assert!(shell.read("out").len() < 3 * text.len());
    let report = shell.report("cat out");
    for function in &report.functions {
        let total = if function.name.starts_with("caller") { 1011 } else { 1000 };
        assert_eq!(function.inclusive, [total], "{}", function.name);
    }
    assert_eq!(report.get("callback7").calls, Some(1000));
    assert_has(&shell.ok("callgrind-report out --function callback7").out, "~");
}

#[test]
fn a_sum_with_more_events_than_a_file_may_have_is_refused() {
    let events = Vec::from_iter((0..1024).map(|it| format!("e{it}"))).join(" ");
    let shell = Shell::with("most", format!("events: {events}\nfn=f\n1 1\n"))
        .and("other", "events: X\nfn=f\n1 1\n");
    shell.ok("callgrind-merge most most | callgrind-report");
    for options in ["", "--part 1-2"] {
        let error = shell.error(&format!("callgrind-merge {options} most other -o sum"));
        assert_has(&error, "more events than the limit of 1024");
        shell.ok("test ! -e sum");
    }
    shell.ok("callgrind-merge --keep-parts most other | callgrind-report");
    assert_has(&shell.error("callgrind2pprof most other"), "more events than the limit");
}

#[test]
fn pprof_refuses_a_recursion_whose_samples_would_grow_in_the_square() {
    let recursion = |depth: u64| {
        let (frame, own) = (r#""callFrame":{"functionName":"f"}"#, r#""hitCount":1"#);
        let node = |id| format!(r#"{{"id":{id},{frame},{own},"parent":{}}}"#, id - 1);
        let nodes = Vec::from_iter((2..=depth).map(node)).join(",");
        Shell::with("in", format!(r#"{{"nodes":[{{"id":1,{frame},{own}}},{nodes}]}}"#))
    };
    let read = recursion(2000).report("callgrind2pprof in");
    assert_eq!(read.get("f").own, [2000]);
    let shell = recursion(40_000);
    let error = shell.error("ulimit -t 5; callgrind2pprof in -o out");
    assert_has(&error, "stacks up to 40000 deep would take 800020000 frames");
    assert_eq!(
        shell.report("test ! -e out; callgrind2pprof --fold stacks in").get("f").own,
        [40_000]
    );
}

#[test]
fn json_that_would_not_fit_in_memory_is_refused() {
    let repeated = |text: &str, times| format!("yes '{text}' | head -n {times} | tr -d '\\n'");
    let frame = r#""callFrame":{"functionName":"f"}"#;
    let cpuprofile = |samples| {
        let (ids, deltas) = (repeated("1,", samples), repeated("9,", samples));
        format!(
            r#"set +o pipefail; {{ echo '{{"nodes":[{{"id":1,{frame}}}],"samples":['; {ids}; echo '1],"timeDeltas":['; {deltas}; echo '9]}}'; }} > in; ulimit -v 600000; callgrind-report in"#
        )
    };
    let shell = Shell::new();
    assert_has(&shell.error(&cpuprofile(20_000_000)), "2.2 GiB of memory, which is more than");
    assert_has(&shell.ok(&cpuprofile(1_000_000)).out, "9.00 s");
}

#[test]
fn a_temporary_copy_that_cannot_be_written_is_not_blamed_on_the_input() {
    let data = "$(ls samples/perf-data/*.data.gz | head -n 1)";
    let error =
        Shell::new().error(&format!("set +o pipefail; cat {data} | TMPDIR=gone perf2callgrind"));
    assert_has(&error, "cannot write a temporary copy in gone: ");
    assert_has(&error, "set TMPDIR to another folder");
}
