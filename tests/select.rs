//! `--focus`, `--ignore` and `--hide`. The simulator judges their figures on random programs.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{
    Command, Report, Role, SHOP, Shell, assert_has, assert_lacks, filters, sample_of_each_format,
    sh, views,
};

const STACKS: &str = "main;a;x 1\nmain;a;y 20\nmain;a 300\nmain;b;x 4000\nmain 50000\n";

fn folded(options: &str) -> String {
    Shell::with("in", STACKS).ok(&format!("callgrind2folded in {options}")).out
}

fn report(shell: &Shell, options: &str) -> Report {
    Report::from_json(&shell.ok(&format!("callgrind-report --json {options}")).out)
}

#[test]
fn stacks_are_selected_exactly() {
    assert_eq!(folded("--focus x"), "main;a;x 1\nmain;b;x 4000\n");
    assert_eq!(folded("--focus y --focus b"), "main;a;y 20\nmain;b;x 4000\n");
    assert_eq!(folded("--ignore a"), "main 50000\nmain;b;x 4000\n");
    assert_eq!(folded("--focus a --ignore x"), "main;a 300\nmain;a;y 20\n");
    assert_eq!(folded("--hide a --hide b"), "main 50300\nmain;x 4001\nmain;y 20\n");
    assert_eq!(folded("--focus a --hide a"), "main 300\nmain;x 1\nmain;y 20\n");
}

#[test]
fn every_filter_and_view_selects_and_says_so() {
    for form in ["cat", "callgrind-merge --fold stacks"] {
        let shell = Shell::with("stacks", STACKS);
        shell.ok(&format!("{form} stacks > in"));
        for filter in filters() {
            shell.ok(&format!("{filter} in --focus a --hide y > out"));
            assert_has(&shell.ok("cat out").out, "desc: Selected: focus a, hide y\n");
            let report = shell.json("callgrind-report --json out");
            assert_eq!(
                (&report["totals"], &report["whole"]),
                (&json!([321]), &json!([54_321])),
                "{filter}"
            );
        }
        for view in views() {
            let output = shell.ok(&format!("{view} in --focus a --hide y > out; cat out")).out;
            match &*view {
                "callgrind2folded" | "callgrind2pprof" => {
                    assert_eq!(report(&shell, "out").totals, [321])
                }
                _ => assert_has(&output, "focus a, hide y: 0.6% of 54,321"),
            }
        }
    }
    let perf =
        Command::with_roles(&[Role::Converter]).into_iter().find(|it| it.name == "perf2callgrind");
    let perf = perf.unwrap().line("samples/perf/stacks.txt.gz", "-");
    let total = Report::of(&perf).get("main").inclusive.clone();
    assert_eq!(Report::of(&format!("{perf} --focus main")).totals, total);
}

#[test]
fn focus_and_ignore_add_up_in_every_format_and_event() {
    let shell = Shell::new();
    let more = [
        "samples/callgrind/instr-jumps-cache.callgrind",
        "samples/recursion/calc.callgrind.gz",
        SHOP,
    ];
    for sample in sample_of_each_format().into_iter().chain(more.map(String::from)) {
        shell.ok(&format!("callgrind-merge {sample} > in"));
        let whole = report(&shell, "in");
        let self_costs = |reports: &[&Report]| {
            let mut sums = BTreeMap::new();
            for function in reports.iter().flat_map(|report| &report.functions) {
                for (event, &cost) in function.own.iter().enumerate().filter(|&(_, &cost)| cost > 0)
                {
                    let key = (
                        function.name.clone(),
                        function.file.clone(),
                        function.object.clone(),
                        event,
                    );
                    *sums.entry(key).or_insert(0) += cost;
                }
            }
            sums
        };
        for function in whole.functions.iter().step_by(whole.functions.len().div_ceil(4)) {
            let pattern = format!("'{}'", function.name.replace('\'', r"'\''"));
            let [focus, ignore] = ["focus", "ignore"]
                .map(|option| report(&shell, &format!("in --{option}={pattern}")));
            assert_eq!(self_costs(&[&focus, &ignore]), self_costs(&[&whole]), "{sample} {pattern}");
            assert!(focus.totals[0] >= function.own[0], "{sample} {pattern}");
        }
    }
}

#[test]
fn a_focus_has_its_exact_total_also_in_a_recursion() {
    let shell = Shell::new();
    for sample in
        ["calc", "calc-callers"].map(|name| format!("samples/recursion/{name}.callgrind.gz"))
    {
        let whole = report(&shell, &sample);
        let own = whole.functions.iter().filter(|function| function.object.ends_with("/calc"));
        let own: Vec<_> = own.filter(|function| function.file.ends_with(".c")).collect();
        assert!(own.len() > 5);
        for function in own {
            let focus = report(&shell, &format!("{sample} --focus '{}'", function.name));
            assert_eq!(focus.totals, function.inclusive, "{sample} {}", function.name);
        }
    }
}

/// `load` has two callers, and so has `clear`.
const PAIRS: &str = "events: Ir\nfl=a.c
fn=main\n1 5\ncfn=load\ncalls=10 1\n2 60\ncfn=clear\ncalls=3 1\n3 15\ncfn=again\ncalls=1 1\n4 30
fn=again\n9 0\ncfn=load\ncalls=5 1\n9 30
fn=load\n10 30\ncfn=alloc\ncalls=8 1\n11 60
fn=alloc\n20 50\ncfn=clear\ncalls=2 1\n21 10
fn=clear\n30 20\n31 5\n";

#[test]
fn pairs_are_shared_in_proportion_and_only_shares_are_marked() {
    let shell = Shell::with("in", PAIRS);
    let focus = report(&shell, "in --focus alloc");
    let row = |name| {
        let function = focus.get(name);
        (
            function.own[0],
            function.inclusive[0],
            function.inclusive_is_estimate[0],
            function.calls.unwrap(),
        )
    };
    assert_eq!(focus.totals, [60]);
    assert_eq!(row("alloc"), (50, 60, false, 8));
    assert_eq!(row("load"), (0, 60, false, 7 + 3));
    assert_eq!(row("again"), (0, 20, true, 1));
    assert_eq!(row("clear"), (10, 10, false, 2));
    // The sum of `clear` is known, but not its lines.
    let lines = shell.ok("callgrind-report in --focus alloc --lines").out;
    ["  50 ", " ~8 ", " ~2 "].into_iter().for_each(|cell| assert_has(&lines, cell));
    assert_has(
        &shell.ok("callgrind-merge in --focus alloc | callgrind-report --lines").out,
        " ~8 ",
    );
}

#[test]
fn a_pattern_is_tried_on_places_only_if_it_matches_no_function() {
    let shell = Shell::with(
        "in",
        "events: Ir\nob=/bin/sort\nfl=/src/a.c\nfn=sort\n1 1\nfn=other\n1 20\n\
        ob=/src/libz.so\nfl=/x/node_modules/zip/b.js\nfn=deflate\n1 300\nfn=deflate.part.0\n1 4000\n",
    );
    for (pattern, total) in
        [("sort", 1), ("a.c", 21), ("libz.so", 4300), ("zip", 4300), ("deflate", 4300)]
    {
        assert_eq!(report(&shell, &format!("in --focus {pattern}")).totals, [total], "{pattern}");
    }
}

#[test]
fn a_pattern_without_a_match_and_an_empty_selection_are_told() {
    let shell = Shell::with("in", STACKS);
    for command in Command::with_roles(&[Role::Filter, Role::View, Role::Diff]) {
        let line = command.line("in", "-");
        for option in ["focus", "ignore", "hide"] {
            let message = shell.ok(&format!("{line} --{option} mian")).err;
            assert_eq!(
                message.matches("nothing matches `mian`; closest: main").count(),
                1,
                "{line}"
            );
            assert_eq!(
                message.contains("the selection leaves no cost"),
                option == "focus",
                "{line}"
            );
        }
        assert_has(&shell.error(&format!("{line} --strict --ignore main")), "leaves no cost");
    }
}

#[test]
fn a_function_that_was_removed_or_left_out_is_not_called_unknown() {
    let warning =
        |options: &str| Shell::new().ok(&format!("callgrind-report {SHOP} {options}")).err;
    let removed = warning("--mine --why _int_malloc");
    assert_has(&removed, "--mine removed `_int_malloc`");
    assert_has(&removed, "--focus _int_malloc");
    assert_has(&warning("--focus rank --function audit"), "the selection has left out `audit`");
    assert_has(&warning("--mine --why _int_mallok"), "nothing matches");
}

#[test]
fn the_selection_comes_before_mine() {
    let total = Report::of(&format!("callgrind-merge --focus malloc {SHOP}")).totals;
    let script = format!("callgrind-report --json --mine --focus malloc --lines {SHOP}");
    let report = Shell::new().json(&script);
    assert_eq!(report["totals"], json!(total));
    let lines = report["lines"].as_array().unwrap().iter();
    let places = lines.map(|line| format!("{}:{}", line["file"].as_str().unwrap(), line["line"]));
    let expected = ["lib.cpp:6", "app.cpp:13", "app.cpp:25", "app.cpp:11"];
    assert_eq!(Vec::from_iter(places), expected.map(|place| format!("/opt/demo/shop/{place}")));
    let piped = sh(&format!(
        "callgrind-strip --mine --focus malloc {SHOP} | callgrind-report --json --lines"
    ));
    assert_eq!(piped, sh(&script));
}

#[test]
fn a_selection_does_not_change_whose_code_is_whose() {
    // `work` starts in a header, and only its line in `a.c` shows that it is the user's.
    let header = "/usr/include/c++/12/bits/stl_vector.h";
    let profile = format!(
        "events: Ir\nob=/bin/app\nfl={header}\nfn=work()\ncob=/lib/libc.so.6\ncfi=???\ncfn=malloc\ncalls=1 0\n5 40\n\
         fi=/src/a.c\n7 9\nob=/lib/libc.so.6\nfl=???\nfn=malloc\n0 40\n"
    );
    let shell = Shell::with("in", profile);
    assert_eq!(report(&shell, "in --mine --focus malloc").get("work").own, [40]);
    assert_has(&shell.ok("callgrind-report in --focus malloc --group package").out, "(your code)");
}

#[test]
fn sums_of_selections_add_up_their_wholes_in_the_finer_unit() {
    let profile = |unit| format!("events: cpu({unit})\nfn=a\n1 2\nfn=b\n1 5\n");
    let shell = Shell::with("ms", profile("ms")).and("us", profile("us"));
    shell.ok("callgrind-merge --focus a ms > 1; callgrind-merge --focus a us > 2");
    for files in ["1 2", "2 1", "ms us --focus a"] {
        let report = shell.json(&format!("callgrind-report --json {files}"));
        assert_eq!(
            (&report["totals"], &report["whole"]),
            (&json!([2002]), &json!([7007])),
            "{files}"
        );
    }
}

#[test]
fn a_diff_selects_on_both_sides_and_passes_no_limit_without_its_focus() {
    let shell = Shell::with("old", STACKS).and("new", format!("{STACKS}main;a;fresh 321\n"));
    let diff = shell.json("callgrind-diff --json --focus a old new");
    let figures =
        ["old_total", "new_total", "old_whole", "new_whole"].map(|field| diff[field].clone());
    assert_eq!(figures, [321, 642, 54_321, 54_642].map(Value::from));
    assert_eq!(shell.run("callgrind-diff --focus a --fail-above 5 old new").status, 1);
    assert_eq!(shell.run("callgrind-diff --ignore a --fail-above 0 old new").status, 0);
    assert_lacks(&shell.ok("callgrind-diff --focus fresh old new").err, "warning");
    let message = shell.error("callgrind-diff --focus b --focus fresh --fail-above 5 new old");
    assert_has(&message, "the focus `fresh` matches nothing in it");
}

#[test]
fn the_footer_of_a_tree_says_what_its_threshold_is_a_share_of() {
    let shell = Shell::with("in", "main;a;x 1\nmain;a;y 9\nmain;b 90\n");
    let footer =
        |options: &str| shell.ok(&format!("callgrind-report in --threshold 5 {options}")).out;
    assert_has(&footer("--root a"), "calls below 5% of the cost of a are left out");
    assert_has(&footer("--tree"), "calls below 5% of the total are left out");
}

#[test]
fn an_empty_selection_does_not_replace_its_input() {
    let shell = Shell::with("in", PAIRS);
    for filter in Command::with_roles(&[Role::Filter]) {
        assert_has(
            &shell.error(&(filter.line("in", "in") + " --focus aloc")),
            "leaves nothing of it",
        );
        assert_eq!(shell.read("in"), PAIRS.as_bytes());
    }
}

#[test]
fn shares_stay_marked_in_a_diff_a_list_of_parts_and_a_pprof_file() {
    let shell = Shell::with("old", PAIRS)
        .and("new", PAIRS.replace("31 5", "31 15").replace("21 10", "21 20"));
    assert_has(&shell.ok("callgrind-diff --focus alloc old new").out, "~10  ");
    assert_has(
        &shell.ok("callgrind-report --ignore alloc --function again --list-parts old").out,
        "~10 ",
    );
    assert!(shell.report("callgrind2pprof --focus alloc old").get("clear").self_is_estimate);
}

#[test]
fn no_limit_passes_between_different_selections() {
    let script = "callgrind-merge --focus a in | callgrind-diff --fail-above 5 in -";
    assert_has(&Shell::with("in", STACKS).error(script), "selected otherwise");
}

#[test]
fn a_total_that_the_self_costs_cannot_reach_is_marked() {
    let text = "events: A\nfn=main\n1 60\ncfn=work\ncalls=1 1\n1 90\nfn=work\n1 40\n";
    let report = Shell::with("in", text).json("callgrind-report --json --focus work in");
    assert_eq!(report["total_is_estimate"], true);
}

#[test]
fn the_habits_of_pprofs_users_work_or_get_a_hint() {
    let (shell, go) = (Shell::new(), "samples/modern/catalog-cpu.pb.gz");
    assert_eq!(
        report(&shell, &format!("{go} --focus sort")),
        report(&shell, &format!("{go} --focus 'sort.*'"))
    );
    assert_has(
        &shell.ok(&format!("callgrind-report {go} --focus 'a|b'")).err,
        "no regular expression",
    );
}

#[test]
fn a_star_in_a_functions_full_name_is_only_a_star() {
    let shell = Shell::with("in", "V::operator*(V) 9\nV::operator|(V) 5\n");
    assert_eq!(report(&shell, "in --focus 'V::operator*(V)'").totals, [9]);
    assert_eq!(report(&shell, "in --focus 'V::operator*'").totals, [14]);
}
