//! Totals and paths where a function is on the stack twice: real recordings, and least examples.

use crate::support::{Report, Shell, assert_has, assert_lacks, expected};

const CALC: [&str; 2] =
    ["samples/recursion/calc.callgrind.gz", "samples/recursion/calc-callers.callgrind.gz"];
const TWIG: &str = "samples/modern/twig.xdebug.gz";

const TWO_WAYS: &str = "main;a;lib;x 60\nmain;b;lib;y 40\n";

fn twig_rows() -> impl Iterator<Item = [String; 6]> {
    expected::<6>("modern").into_iter().filter(|[file, ..]| TWIG.ends_with(file))
}

/// Scripts that print the profile in `path` with the total of each function unchanged.
fn ways_to_pass_on(path: &str) -> [String; 4] {
    [
        format!("cat {path}"),
        format!("callgrind-merge {path}"),
        format!("callgrind-merge --fold recursion {path}"),
        format!("callgrind-split --by object -d pieces {path}; callgrind-merge pieces/*"),
    ]
}

/// The total of a function, unless it is marked as an estimate.
#[track_caller]
fn exact_total(report: &Report, name: &str) -> Option<u64> {
    let function = report.get(name);
    (!function.inclusive_is_estimate[0]).then_some(function.inclusive[0])
}

#[track_caller]
fn assert_true_or_marked(report: &Report, name: &str, truth: u64) {
    assert_eq!(exact_total(report, name).unwrap_or(truth), truth, "{name} is not marked");
}

/// A function's name and self cost, and for each of its calls the callee, count and cost.
type Block<'a> = (&'a str, u64, &'a [(&'a str, u64, u64)]);

fn records(blocks: &[Block]) -> String {
    let mut text = String::from("events: Ir\n");
    for (name, own, calls) in blocks {
        text += &format!("\nfl=a.c\nfn={name}\n1 {own}\n");
        for (callee, count, cost) in *calls {
            text += &format!("cfl=a.c\ncfn={callee}\ncalls={count} 1\n2 {cost}\n");
        }
    }
    text
}

/// The pairs of `TWO_WAYS`.
fn two_ways_as_pairs() -> String {
    records(&[
        ("main", 0, &[("a", 1, 60), ("b", 1, 40)]),
        ("a", 0, &[("lib", 1, 60)]),
        ("b", 0, &[("lib", 1, 40)]),
        ("lib", 0, &[("x", 3, 60), ("y", 2, 40)]),
        ("x", 60, &[]),
        ("y", 40, &[]),
    ])
}

/// The line that ends with the word `name`.
#[track_caller]
fn row<'a>(report: &'a str, name: &str) -> Vec<&'a str> {
    let mut rows = report.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    rows.find(|row| row.last() == Some(&name)).unwrap_or_else(|| panic!("no {name} in:\n{report}"))
}

#[test]
fn callgrinds_levels_give_the_totals_of_whole_stacks() {
    for script in CALC.into_iter().flat_map(ways_to_pass_on) {
        let report = Report::of(&script);
        for [name, total] in expected("recursion") {
            assert_eq!(exact_total(&report, &name), total.parse().ok(), "{name} after {script}");
        }
    }
}

#[test]
fn totals_from_levels_survive_a_strip_even_of_a_cycles_member() {
    for path in CALC {
        for options in ["", "--cost object", "--drop-function product"] {
            let script = format!("callgrind-strip {options} {path}");
            let report = Report::of(&script);
            for [name, total] in expected("recursion") {
                if !options.ends_with(&name) {
                    let found = exact_total(&report, &name);
                    assert_eq!(found, total.parse().ok(), "{name} after {script}");
                }
            }
        }
    }
}

#[test]
fn xdebugs_blocks_give_the_totals_of_whole_stacks() {
    for script in ways_to_pass_on(TWIG) {
        let report = Report::of(&script);
        for [_, event, name, _, own, total] in twig_rows() {
            assert_eq!(report.events[0], event);
            let found = match &*name {
                "(all)" => [Some(report.totals[0]); 2],
                _ => [Some(report.get(&name).own[0]), exact_total(&report, &name)],
            };
            assert_eq!(found, [own, total].map(|it| it.parse().ok()), "{name} after {script}");
        }
    }
}

#[test]
fn totals_from_xdebug_survive_a_strip_of_the_built_ins() {
    let report = Report::of(&format!("callgrind-strip --strict --drop-function 'php::*' {TWIG}"));
    for [_, _, name, _, _, total] in twig_rows() {
        match &*name {
            "(all)" => assert_eq!(report.totals[0].to_string(), total),
            _ if name.starts_with("php::") => assert!(report.all(&name).is_empty()),
            _ => assert_eq!(exact_total(&report, &name), total.parse().ok(), "{name}"),
        }
    }
}

#[test]
fn a_function_between_two_passes_through_each_has_its_total() {
    for script in ways_to_pass_on("in") {
        let report =
            Shell::with("in", "main;each;a;each;b;work 90\nmain;other 10\n").report(&script);
        for name in ["each", "a", "b"] {
            assert_eq!(exact_total(&report, name), Some(90), "{name} after {script}");
        }
    }
}

#[test]
fn two_stacks_stay_two_through_a_callgrind_file() {
    let ran = Shell::with("in", TWO_WAYS).ok("callgrind-merge in | callgrind2folded");
    assert_eq!((&*ran.out, &*ran.err), (TWO_WAYS, ""));
}

#[test]
fn a_root_shows_only_what_ran_below_it() {
    let shell = Shell::with("in", TWO_WAYS);
    let tree = shell.ok("callgrind-report --root a in").out;
    assert_eq!(row(&tree, "x")[..2], ["60", "60.0%"]);
    assert_lacks(&tree, " y");
    let picture = shell.ok("callgrind2dot --root a in").out;
    assert_has(&picture, r#"label="x\n"#);
    assert_lacks(&picture, r#"label="y\n"#);
}

/// The pairs of `main;qsort 100` and `clone;qsort;cb 100`.
fn qsort_below_a_lost_root() -> Shell {
    let pairs = records(&[
        ("main", 0, &[("qsort", 1, 100)]),
        ("clone", 0, &[("qsort", 1, 100)]),
        ("qsort", 100, &[("cb", 1, 100)]),
        ("cb", 100, &[]),
    ]);
    Shell::with("in", pairs)
}

#[test]
fn cost_without_a_caller_is_one_more_owner_of_removed_code() {
    let strip = "callgrind-strip --drop-function qsort --drop-function clone in";
    let shell = qsort_below_a_lost_root();
    let json = shell.ok(&format!("{strip} | callgrind-report --json")).out;
    let report = Report::from_json(&json);
    assert!(
        report.get("main").own[0] == 100 || json.contains(r#""self_is_estimate":true"#),
        "{json}"
    );
    assert_true_or_marked(&report, "main", 100);
    assert_eq!(report.totals, [200]);
}

#[test]
fn cost_without_a_caller_is_an_owner_too_when_cost_is_discarded() {
    let strip = "callgrind-strip --drop-function qsort --drop-function clone --cost discard in";
    let report = qsort_below_a_lost_root().report(strip);
    assert_eq!(report.totals, [100]);
    if !report.all("main").is_empty() {
        assert_true_or_marked(&report, "main", 0);
    }
}

#[test]
fn a_function_that_recurses_through_removed_code_keeps_its_cost() {
    // The pairs of `main;f;lib;f;lib 50` and `main;f;lib;f 50`: for each stack, or each activation.
    for cost_of_lib in [100, 150] {
        let pairs = records(&[
            ("main", 0, &[("f", 2, 100)]),
            ("f", 50, &[("lib", 3, cost_of_lib)]),
            ("lib", 50, &[("f", 2, 100)]),
        ]);
        let report = Shell::with("in", pairs).report("callgrind-strip --drop-function lib in");
        assert_eq!((report.get("f").own[0], report.get("f").inclusive[0]), (100, 100));
    }
}

#[test]
fn a_root_that_is_also_called_gets_a_stand_in_caller_which_reading_drops() {
    let pairs = records(&[("main", 1, &[("work", 1, 3)]), ("work", 99, &[])]);
    let shell = Shell::with("in", pairs);
    let written = shell.ok("callgrind-merge in").out;
    let (_, stand_in) = written.split_once(" (no caller)\n").expect("it is written");
    let mut call = stand_in.lines().skip_while(|line| !line.starts_with("calls="));
    assert!(call.nth(1).unwrap().ends_with(" 96"), "{written}");

    assert_eq!(shell.report("callgrind-merge in"), shell.report("cat in"));
    assert_eq!(shell.ok("callgrind-merge in | callgrind-merge").out, written);
}

#[test]
fn roots_that_nothing_calls_get_no_stand_in_caller() {
    let written = Shell::with("in", two_ways_as_pairs()).ok("callgrind-merge in").out;
    assert_lacks(&written, "(no caller)");
}

#[test]
fn only_users_of_callgrind_are_advised_to_separate_callers() {
    let warning = |creator: &str| {
        let text = format!("version: 1\ncreator: {creator}\n{}totals: 100\n", two_ways_as_pairs());
        Shell::with("in", text).ok("callgrind-strip --drop-function lib in").err
    };
    assert_has(&warning("callgrind-3.19.0"), "--separate-callers");
    assert_has(&warning("yappi"), "estimate");
    assert_lacks(&warning("yappi"), "--separate-callers");
}

#[test]
fn why_keeps_the_mark_on_an_estimated_count() {
    let text =
        "events: Ir\nfn=main\n1 1\n# mark: estimated-count\ncfn=f\ncalls=7 1\n1 70\nfn=f\n1 70\n";
    let answer = Shell::with("in", text).ok("callgrind-report --why f in").out;
    assert_has(&answer, "in ~7 calls");
    assert_has(&answer, "makes ~7 calls");
}

#[test]
fn why_does_not_round_a_whole_share_down_to_nothing() {
    // Half of 1 is 0 on either way up, though both ways lead to `main`.
    let pairs = records(&[
        ("main", 0, &[("a", 1, 500), ("b", 1, 500)]),
        ("a", 0, &[("lib", 1, 500)]),
        ("b", 0, &[("lib", 1, 500)]),
        ("lib", 999, &[("f", 1, 1)]),
        ("f", 1, &[]),
    ]);
    let answer = Shell::with("in", pairs).ok("callgrind-report --why f in").out;
    assert_eq!(row(&answer, "main")[1].trim_start_matches('~'), "100.0%", "{answer}");
}

#[test]
fn a_sum_with_and_without_stacks_has_none_and_says_so_in_a_note() {
    let pairs = two_ways_as_pairs().replace("Ir", "Samples").replace("a.c", "???");
    let shell = Shell::with("stacks", TWO_WAYS).and("pairs", pairs);
    for inputs in ["stacks pairs", "pairs stacks"] {
        assert_has(&shell.ok(&format!("callgrind-merge --strict {inputs} -o sum")).err, "stacks");
        assert_has(&shell.ok("callgrind2folded sum").err, "shares");
        assert_eq!(exact_total(&shell.report("cat sum"), "x"), Some(120));
    }
    assert_eq!(shell.ok("callgrind-merge stacks stacks").err, "");
}

#[test]
fn an_edited_self_cost_drops_the_stacks_with_a_warning() {
    let written = Shell::with("in", "main 7\nmain;a;lib;x 60\nmain;b;lib;y 40\n")
        .ok("callgrind-merge in")
        .out;
    // Cost moves between two functions, so that the total gives no hint.
    let (records, x) = (written.replace("\n0 7\n", "\n0 6\n"), "\n0 60\n");
    let at = records.rfind(x).unwrap();
    let shell =
        Shell::with("edited", [&records[..at], "\n0 61\n", &records[at + x.len()..]].concat());

    let ran = shell.ok("callgrind-report --json edited");
    let report = Report::from_json(&ran.out);
    assert_eq!((report.get("main").own[0], report.get("x").own[0]), (6, 61));
    assert!(
        ran.err.lines().any(|it| it.contains("warning") && it.contains("stacks")),
        "{}",
        ran.err
    );
    assert_has(&shell.ok("callgrind2folded edited").err, "shares");
    assert_has(&shell.error("callgrind-report --strict edited"), "stacks");
}

#[test]
fn xdebugs_header_above_blocks_in_another_order_gives_pairs() {
    let folded = |order: [usize; 7]| {
        let blocks: [Block; 7] = [
            ("x", 60, &[]),
            ("lib", 1, &[("x", 1, 60)]),
            ("a", 0, &[("lib", 1, 61)]),
            ("y", 40, &[]),
            ("lib", 1, &[("y", 1, 40)]),
            ("b", 0, &[("lib", 1, 41)]),
            ("{main}", 0, &[("a", 1, 61), ("b", 1, 41)]),
        ];
        let records = records(&order.map(|index| blocks[index]));
        let shell = Shell::with(
            "in",
            format!("version: 1\ncreator: xdebug 3.2.0\n{records}\nsummary: 102\n"),
        );
        let report = shell.report("cat in");
        assert_eq!(["a", "lib", "y"].map(|it| exact_total(&report, it)), [61, 102, 40].map(Some));
        shell.ok("callgrind2folded in")
    };
    // Callers first; and an order in which only the names of the callees are wrong.
    for order in [[6, 5, 4, 3, 2, 1, 0], [3, 1, 2, 0, 4, 5, 6]] {
        assert_has(&folded(order).err, "shares");
    }
    let in_order = folded([0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(
        in_order.out,
        "{main};a;lib 1\n{main};a;lib;x 60\n{main};b;lib 1\n{main};b;lib;y 40\n"
    );
}

#[test]
fn why_blames_no_loop_above_a_step_that_is_taken_once() {
    let pairs = records(&[
        ("main", 0, &[("poll", 9000, 9100)]),
        ("poll", 9000, &[("load", 1, 100)]),
        ("load", 0, &[("f", 100, 100)]),
        ("f", 100, &[]),
    ]);
    assert_has(
        &Shell::with("in", pairs).ok("callgrind-report --why f in").out,
        "multiplies in load",
    );
}

#[test]
fn a_tree_from_levels_has_no_blank_row_and_starts_at_main() {
    let tree = Shell::new().ok(&format!("callgrind-report --tree {}", CALC[0])).out;
    let rows: Vec<_> = tree.lines().skip(3).take_while(|line| !line.is_empty()).collect();
    assert!(rows[0].ends_with("  main") && rows.len() > 5, "{tree}");
    assert!(rows.iter().all(|row| row.split_whitespace().nth(1).unwrap().ends_with('%')), "{tree}");
}

#[test]
fn start_up_frames_are_left_out_unless_they_are_asked_for_or_do_work() {
    let stacks = "_start;__libc_start_main;main;std::rt::lang_start_internal;app::main;f 700\n\
        clone3;start_thread;worker 200\nqsort 50\nqsort;compare 50\n";
    let shell = Shell::with("in", stacks);
    let roots = |options: &str| {
        let tree = shell.ok(&format!("callgrind-report in {options}")).out;
        let rows = tree.lines().skip(3).take_while(|line| !line.is_empty());
        let roots = rows.filter(|row| !row.contains(['├', '└']));
        roots.map(|row| row.rsplit(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(roots("--tree"), ["app::main", "worker", "qsort"]);
    assert_eq!(roots("--root _start"), ["_start"]);
    let picture = shell.ok("callgrind2dot in").out;
    assert_has(&picture, "worker");
    assert_lacks(&picture, "start_");
}

#[test]
fn source_counts_a_stack_once_at_each_site_of_a_recursion() {
    let frame = |name: &str, line: u32| format!("\t1 {name} (/app)\n  /src/a.c:{line}\n");
    let frames = [frame("f", 1), frame("f", 3), frame("f", 2), frame("f", 2), frame("main", 9)];
    let text = format!("app 1 1.0: 10 cycles:\n{}\n", frames.concat());
    let source = Shell::with("in", text).ok("callgrind-report in --source").out;
    assert_eq!(
        source.lines().filter(|it| it.contains("10  100.0%") && it.ends_with("→ f")).count(),
        3
    );
}
