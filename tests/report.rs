//! `callgrind-report`.

use crate::support::{Report, SHOP, Shell, assert_has, assert_lacks, sh};

fn own_code(options: &str) -> String {
    sh(&format!("callgrind-strip {SHOP} | callgrind-report {options}"))
}

fn names(table: &str) -> Vec<&str> {
    let rows = table.lines().skip(3).take_while(|line| !line.is_empty());
    rows.map(|line| line.rsplit("  ").next().unwrap()).collect()
}

#[test]
fn the_shop_has_its_true_figures() {
    let report = Report::of(&format!("cat {SHOP}"));
    assert_eq!(report.totals, [93_443_067]);
    assert_eq!(report.get("audit").inclusive, [50_680_773]);
    assert_eq!(report.get("lookup").calls, Some(10_001));
    assert_eq!(report.get("expr").inclusive, [3_702_735]);
    let unfolded = Report::from_json(&sh(&format!("callgrind-report --json --fold none {SHOP}")));
    assert_eq!(unfolded.functions.len(), 617);
}

#[test]
fn the_table_has_thirty_rows_and_says_what_is_left_out() {
    let table = sh(&format!("callgrind-report {SHOP}"));
    assert_eq!(names(&table).len(), 30);
    insta::assert_snapshot!(table);
    insta::assert_snapshot!(sh("callgrind-report samples/gprof/brief.gprof"));
}

#[test]
fn rows_are_sorted_filtered_and_limited() {
    assert_eq!(names(&own_code("--top 2")), ["text::key", "text::checksum"]);
    assert_eq!(names(&own_code("--top 2 --sort total")), ["main", "report"]);
    assert_eq!(names(&own_code("--top 2 --sort calls")), ["weight", "tidy::{lambda#1}"]);
    assert_eq!(
        names(&own_code("--filter weight --sort name --full-names")),
        ["by_weight(void const*, void const*)", "weight(int)"]
    );
    assert!(names(&sh(&format!("callgrind-report --all {SHOP}"))).len() > 600);
}

#[test]
fn events_can_be_chosen() {
    let report = "callgrind-report samples/callgrind/cachegrind-3.19.callgrind";
    assert_has(&sh(&format!("{report} --event Dr --event I1mr")), "27,090 Dr · 1,084 I1mr");
    assert_eq!(Report::from_json(&sh(&format!("{report} --json"))).events.len(), 9);
    assert_eq!(Report::from_json(&sh(&format!("{report} --json --event Dr"))).totals, [27_090]);
    assert_has(&Shell::new().error(&format!("{report} --event dr")), "the profile has Ir, I1mr");
}

#[test]
fn groups_add_up_self_cost() {
    let text = 19_515_448 + 19_178_580;
    for (by, name) in [("class", "text"), ("file", "/opt/demo/shop/lib.cpp")] {
        let json: serde_json::Value =
            serde_json::from_str(&own_code(&format!("--group {by} --json"))).unwrap();
        let group =
            json["groups"].as_array().unwrap().iter().find(|group| group["name"] == name).unwrap();
        assert_eq!(group["self"][0], text);
    }
    assert_eq!(names(&own_code("--group object --top 1")), ["/opt/demo/shop/app"]);
}

#[test]
fn the_tree_marks_recursion_and_repeats() {
    let tree = own_code("--tree --threshold 0.001");
    ["3,702,735   4.0%", "expr (recursion)", "lookup (repeated"]
        .into_iter()
        .for_each(|piece| assert_has(&tree, piece));
    assert_eq!(tree.matches("text::checksum").count(), 1);
    insta::assert_snapshot!(own_code("--tree --root rank"));
}

#[test]
fn a_function_is_shown_with_its_callers_and_callees() {
    insta::assert_snapshot!(own_code("--function lookup"));
}

#[test]
fn why_names_the_loop_and_not_the_direct_caller() {
    let answer = sh(&format!("callgrind-report --why lookup {SHOP}"));
    assert_has(&answer, "in audit at app.cpp:18: entered once, it makes 10,000 calls to check_row");
    assert_has(
        &own_code("--why by_weight"),
        "in rank at app.cpp:11: entered once, it makes 54,982 calls",
    );
    assert_has(
        &sh("callgrind-report --why dig samples/reported/direct-recursion.callgrind"),
        "in dig",
    );
    assert_has(&own_code("--why weight"), "77.0%");
}

#[test]
fn why_lists_callers_along_the_way_of_most_cost() {
    let answer = own_code("--why lookup");
    let callers = answer.lines().skip_while(|line| !line.starts_with("distance")).skip(1);
    let callers: Vec<_> = callers.map(|line| line.rsplit(' ').next().unwrap()).collect();
    assert_eq!(callers, ["check_row", "audit", "report", "main"]);
}

#[test]
fn namesakes_show_as_much_of_their_path_as_tells_them_apart() {
    let text = "events: X\nfl=/a/x.c\nfn=f\n1 3\nfl=/b/x.c\nfn=f\n1 2\nfl=/b/y.c\nfn=f\n1 1\n";
    let table = Shell::with("in", text).ok("callgrind-report in").out;
    assert_eq!(names(&table), ["f (a/x.c)", "f (b/x.c)", "f (y.c)"]);
}

#[test]
fn source_shows_the_users_lines() {
    let source = sh(&format!("callgrind-report {SHOP} --source --source-dir samples/shop"));
    assert_has(
        &source,
        "60,000   0.1%    18      s+=check_row(ix,i);\n50,580,759  54.1%          → check_row (10,000 calls)",
    );
    assert_lacks(&source, "/usr/include");

    let text =
        "events: X\nfl=/gone/a.cpp\nfn=work()\n7 1\nfi=/usr/include/c++/12/vector\n100 2\n200 3\n";
    let source = Shell::with("in", text).ok("callgrind-report in --source work").out;
    ["not found", "1  16.7%     7", "5  83.3%        (system code inlined into work)"]
        .into_iter()
        .for_each(|it| assert_has(&source, it));
}

#[test]
fn parts_are_listed_with_a_functions_cost_in_each() {
    insta::assert_snapshot!(sh("callgrind-report --list-parts samples/callgrind/threads-dumps/*"));
    let parts =
        sh("callgrind-report --list-parts --function bake samples/reported/two-parts.callgrind");
    assert_eq!(parts.lines().filter(|line| line.ends_with("bake")).count(), 2);
}

#[test]
fn a_function_that_is_called_and_also_runs_as_a_thread_is_a_root_too() {
    let text = "events: X\nfn=main\n1 1\ncfn=work\ncalls=1 0\n1 9\nfn=work\n1 99\n";
    let report =
        |options| Shell::with("in", text).ok(&format!("callgrind-report in {options}")).out;
    assert_has(&report("--tree"), "90  90.0%                 work\n");
    assert_has(&report(""), "99  99.0%     99  99.0%     ≥1  work\n");
    assert_has(&report("--why work"), "in at least 1 call");
}

#[test]
fn why_tells_recursion_from_a_loop() {
    let text = "events: X\nfn=main\ncfn=a\ncalls=1 0\n1 20\nfn=a\n1 10\ncfn=b\ncalls=10 0\n1 90\n\
        fn=b\n1 10\ncfn=a\ncalls=9 0\n1 80\n";
    let answer = Shell::with("in", text).ok("callgrind-report in --why b").out;
    assert_has(&answer, "in b: a is entered once, and recursion adds 9 calls from there");
}

#[test]
fn a_profile_after_source_is_the_input() {
    assert_eq!(
        sh(&format!("callgrind-report --source {SHOP}")),
        sh(&format!("callgrind-report {SHOP} --source"))
    );
}

#[test]
fn only_a_units_own_spelling_makes_an_event_a_time() {
    let title =
        |event| sh(&format!("printf 'events: {event}\\nfn=f\\n1 17\\n' | callgrind-report"));
    assert!(title("S").starts_with("17 S\n") && title("ms").starts_with("17.0 ms"));
}
