//! Each pane of `callgrind-browse` against the page of `callgrind-report` that it stands for.

use std::collections::BTreeMap;

use crate::support::{
    SHOP, Screen, Shell, assert_has, sample, sample_of_each_format, sh, single_spaced,
};

const DEPOT: &str = "samples/timeline/depot.txt.gz";

/// The lines of a report below its title.
fn report(arguments: &str) -> Vec<String> {
    let text = sh(&format!("callgrind-report -q {arguments}"));
    text.lines().skip(2).map(String::from).collect()
}

/// As far as the screen goes.
#[track_caller]
fn assert_shows(screen: &Screen, arguments: &str) {
    let (pane, report) = (screen.pane(), report(arguments));
    let rows = report.len().min(pane.len() - 1);
    assert!(rows > 1, "{arguments}");
    // The screen cuts the longest names.
    let start = |line: &String| String::from_iter(line.chars().take(150));
    for (shown, printed) in pane[..rows].iter().zip(&report) {
        assert_eq!(start(shown), start(printed), "{arguments}\n{}", screen.text().trim_end());
    }
}

/// The table is the report's under the options in the heading.
#[track_caller]
fn assert_selects(screen: &Screen, input: &str, options: &str) {
    assert_eq!(screen.options(), options);
    assert_shows(screen, &format!("--all {options} {input}"));
}

#[test]
fn the_table_and_the_tree_are_the_reports_in_every_format() {
    for sample in sample_of_each_format() {
        let mut screen = Screen::large(&sample);
        assert_shows(&screen, &format!("--all {sample}"));
        assert_shows(screen.press("m"), &format!("--all --mine {sample}"));
        assert_shows(screen.press("⎋s"), &format!("--all --sort total {sample}"));
        assert_shows(screen.press("⎋3"), &format!("--tree --depth 1000 {sample}"));
    }
}

#[test]
fn enter_shows_callers_callees_and_why_and_leads_on() {
    let mut screen = Screen::large(SHOP);
    let pane = screen.press("/lookup⏎⏎").pane();
    let sentence = &report(&format!("--why lookup {SHOP}"))[1];
    assert_has(sentence, "audit at app.cpp:18: entered once, it makes 10,000 calls");
    let mut expected = report(&format!("--function lookup {SHOP}"));
    expected.insert(2, sentence.clone());
    assert_eq!(pane[..expected.len()], expected);

    assert_eq!(screen.press("j").cursor(), "50,460,759 54.0% 10,000 check_row");
    assert_eq!(screen.press("⏎").cursor(), "check_row");
    assert_eq!(screen.press("⎋").cursor(), "50,460,759 54.0% 10,000 check_row");
    assert_has(&screen.press("⎋").cursor(), "50,465,593 54.0% 10,001");
}

#[test]
fn the_trees_start_at_the_current_function() {
    for (input, name) in [(SHOP, "lookup"), (DEPOT, "parse")] {
        let mut screen = Screen::large(input);
        screen.press(&format!("/{name}⏎"));
        assert_shows(screen.press("4"), &format!("--tree --leaf {name} {input}"));
        assert_has(&screen.press("3").cursor(), name);
        assert_shows(screen.press("z"), &format!("--tree --root {name} {input}"));
    }
    // This one is too cheap for the whole tree.
    let mut screen = Screen::large(SHOP);
    assert_shows(screen.press("/_dl_init⏎3z"), &format!("--tree --root _dl_init {SHOP}"));
}

#[test]
fn one_key_selects_and_the_heading_has_the_options() {
    let mut screen = Screen::large(SHOP);
    assert_selects(screen.press("/lookup⏎f"), SHOP, "--focus lookup");
    assert_selects(screen.press("m"), SHOP, "--mine --focus lookup");
    assert_selects(
        screen.press("/checksum⏎i"),
        SHOP,
        "--mine --focus lookup --ignore text::checksum",
    );
    assert_selects(screen.press("⎋/lookup⏎f"), SHOP, "--mine");
    assert_selects(screen.press("/weight⏎x"), SHOP, "--mine --hide weight");
    assert_selects(screen.press("c"), SHOP, "");

    let cache = "samples/callgrind/instr-jumps-cache.callgrind";
    let mut screen = Screen::large(cache);
    assert_selects(screen.press("e"), cache, "--event Dr");
    assert_selects(screen.press("E/D1mw⏎⏎"), cache, "--event D1mw");
}

#[test]
fn the_estimates_and_counts_of_a_selection_are_the_reports_to_the_last_digit() {
    for (input, search) in [(SHOP, "malloc"), ("samples/modern/twig.xdebug.gz", "autoload.php:6")] {
        for key in ["f", "i"] {
            let mut screen = Screen::large(input);
            let options = screen.press(&format!("/{search}⏎{key}g")).options();
            assert_has(&options, search);
            assert_selects(&screen, input, &options);
        }
    }
}

#[test]
fn threads_come_by_cost_and_then_all_again() {
    let mut screen = Screen::large(DEPOT);
    for thread in ["worker-2", "worker-0", "worker-1", "worker-3", "depot"] {
        assert_selects(screen.press("t"), DEPOT, &format!("--thread {thread}"));
    }
    assert_selects(screen.press("t"), DEPOT, "");
    let groups = report(&format!("--group thread {DEPOT}"));
    let figures = |line: &String| Vec::from_iter(line.split_whitespace().take(3)).join(" ");
    let listed = screen.press("T").pane();
    assert!(listed[2..7].iter().map(figures).eq(groups[1..6].iter().map(figures)), "{listed:?}");
}

#[test]
fn callgrinds_threads_are_selected_as_by_the_report() {
    let input = "samples/callgrind/threads-combined.callgrind";
    let mut screen = Screen::large(input);
    let options = screen.press("t").options();
    assert_has(&options, "--thread ");
    assert_selects(&screen, input, &options);
    let options = screen.press("cjjf").options();
    assert_has(&options, "--focus ");
    assert_selects(&screen, input, &options);
    assert_eq!(screen.press("t").status(), "there is only one thread here");
}

#[test]
fn threads_of_one_name_are_told_apart_by_their_ids() {
    let sample =
        |id, period| format!("app 1/{id} 1.00000{id}: {period} cycles:\n\t1 f{id} (/app)\n\n");
    let shell = Shell::with("in", sample(1, 30) + &sample(2, 70));
    let input = shell.path("in").display().to_string();
    let mut screen = Screen::large(&input);
    assert_selects(screen.press("t"), &input, "--thread 2");
    assert_selects(screen.press("t"), &input, "--thread 1");
}

#[test]
fn each_phase_of_the_timeline_can_be_chosen() {
    let timeline = Shell::new().json(&format!("callgrind-report --timeline --json {DEPOT}"));
    let phases = timeline["phases"].as_array().unwrap();
    assert!(phases.len() > 3);
    let options = |phase: &serde_json::Value| {
        let [from, to] = ["from", "to"].map(|key| phase[key].as_f64().unwrap());
        format!("--thread {} --time {from}s..{to}s", phase["thread"].as_str().unwrap())
    };
    let mut screen = Screen::large(DEPOT);
    for phase in phases {
        assert_selects(screen.press("p"), DEPOT, &options(phase));
    }
    assert_selects(screen.press("p"), DEPOT, "");
    assert_selects(screen.press("Pj⏎"), DEPOT, &options(&phases[1]));
}

#[test]
fn the_flame_graph_has_the_paths_of_callgrind2folded() {
    for input in [SHOP, "samples/perf/stacks.txt.gz"] {
        let mut screen = Screen::large(&format!("--full-names {input}"));
        let mut totals: BTreeMap<Vec<&str>, u64> = BTreeMap::new();
        let folded = sh(&format!("callgrind2folded -q --full-names {input}"));
        for (stack, cost) in folded.lines().map(|line| line.rsplit_once(' ').unwrap()) {
            let frames = Vec::from_iter(stack.split(';'));
            for depth in 0..=frames.len() {
                *totals.entry(frames[..depth].into()).or_default() += cost.parse::<u64>().unwrap();
            }
        }
        screen.press("5g");
        let mut path: Vec<&str> = Vec::new();
        for _ in 0..6 {
            let below =
                totals.iter().filter(|(it, _)| it.len() == path.len() + 1 && it.starts_with(&path));
            let Some((costliest, total)) = below.max_by_key(|(_, total)| **total) else { break };
            path.clone_from(costliest);
            let status = screen.press("j").status().replace(['~', '≥'], "");
            let share = format!("({:.1}%)", 100.0 * *total as f64 / totals[&vec![]] as f64);
            let name = path[path.len() - 1];
            assert!(status.starts_with(&name[..name.len().min(50)]), "{status}");
            assert_has(&status, &share);
        }
        assert!(path.len() > 2);
    }
}

#[test]
fn the_source_opens_at_the_costliest_line_with_the_reports_costs() {
    let input = format!("--source-dir samples/shop --mine {SHOP}");
    let mut screen = Screen::large(&input);
    let pane = Vec::from_iter(screen.press("/load⏎6").pane().iter().map(|it| single_spaced(it)));
    let printed = report(&format!("--source load {input}"));
    assert!(printed.iter().filter(|line| line.contains('%')).count() > 2);
    for line in printed.iter().filter(|line| line.contains('%')) {
        assert!(pane.contains(&single_spaced(line)), "{line}\n{pane:#?}");
    }
    let costliest = single_spaced(&report(&format!("--lines --filter load {input}"))[1]);
    assert_eq!(screen.cursor().split(' ').next(), costliest.split(' ').next());
    assert_has(&screen.press("/→ text::key⏎⏎").text(), "lib.cpp: 19,515,448 (20.9%)");
}

#[test]
#[ignore = "needs objdump"]
fn the_machine_code_is_the_reports() {
    let input = "--symfs samples/perf-data samples/perf-data/fp.data.gz";
    let mut screen = Screen::large(input);
    assert_shows(screen.press("/grind⏎7"), &format!("--all --asm grind {input}"));
    assert_eq!(screen.cursor(), "60.0 ms 63.2% 11ba mov %rcx,%rax");

    // From a line of source, the cursor goes to that line's costliest instruction.
    assert_eq!(screen.press("6").cursor(), "7.50 ms 7.9% 16");
    assert_eq!(screen.press("7").cursor(), "7.50 ms 7.9% 11ce add $0x1,%rdx");
}

#[test]
fn a_large_input_gives_the_same_before_and_after_it_is_read_whole() {
    let padding = format!("# {}\n", "x".repeat(100)).repeat(20_000);
    let shell = Shell::with("large", [sample(SHOP), padding.into_bytes()].concat());
    let input = shell.path("large").display().to_string();
    let mut screen = Screen::large(&input);
    assert_shows(&screen, &format!("--all {SHOP}"));
    assert_has(&screen.press("/lookup⏎⏎").text(), "The count multiplies in audit");
    assert_selects(screen.press("1f"), SHOP, "--focus lookup");

    shell.ok("touch -d yesterday large");
    assert_has(&screen.press("7").text(), "the profile has changed since it was opened");
}
