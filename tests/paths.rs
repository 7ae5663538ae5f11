//! `callgrind2folded` and `callgrind2map`.

use quick_xml::events::Event;

use crate::support::{
    Report, SHOP, Shell, assert_has, assert_lacks, expected, profile_samples, sh,
};

pub fn sum_of_stacks(folded: &str) -> u64 {
    folded.lines().map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
}

#[test]
fn folded_stacks_add_up_exactly_to_the_total() {
    for path in profile_samples() {
        let total = Report::of(&format!("cat {path}")).totals[0];
        assert_eq!(sum_of_stacks(&sh(&format!("callgrind2folded {path}"))), total, "{path}");
    }
}

#[test]
fn estimated_paths_do_not_depend_on_the_order_of_the_records() {
    for path in [SHOP, "samples/callgrind/cxx.callgrind", "samples/modern/blog.callgrind.gz"] {
        let sorted = sh(&format!("callgrind-merge {path} | callgrind2folded"));
        assert!(sh(&format!("callgrind2folded {path}")) == sorted, "{path}");
    }
}

#[test]
fn each_function_has_its_whole_self_cost_and_shares_are_announced_once() {
    let ran = Shell::new().ok(&format!("callgrind-strip {SHOP} | callgrind2folded --threshold 0"));
    let ending_in =
        |name| ran.out.lines().filter(|line| line.contains(name)).collect::<Vec<_>>().join("\n");
    assert_eq!(sum_of_stacks(&ending_in(";text::key ")), 19_515_448);
    assert_eq!(sum_of_stacks(&ending_in(";audit")), 50_680_773);
    assert_eq!(ran.err.matches("shares").count(), 1);
}

#[test]
fn contexts_tell_paths_apart_and_are_not_shown() {
    let folded = sh("callgrind2folded samples/callgrind/callers.callgrind --threshold 0");
    assert_has(&folded, ";main;step;burn ");
    assert_lacks(&folded, "'");
}

/// The cost of the stacks that hold a function.
fn through(folded: &str, name: &str) -> u64 {
    let holds = |line: &&str| line.rsplit_once(' ').unwrap().0.split(';').any(|it| it == name);
    folded.lines().filter(holds).map(sum_of_stacks).sum()
}

/// Each line of `functions` has a name and a self cost, and then the callee and cost of each call.
fn profile_of(functions: &str) -> String {
    let mut text = String::from("events: Ir\n");
    for line in functions.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        text += &format!("fn={}\n1 {}\n", words[0], words[1]);
        for call in words[2..].chunks(2) {
            text += &format!("cfn={}\ncalls=1 1\n1 {}\n", call[0], call[1]);
        }
    }
    text
}

/// The stacks of such a profile, and whether a note calls them shares.
fn traced(functions: &str, filter: &str) -> (String, bool) {
    let script = format!("{filter} in | callgrind2folded");
    let ran = Shell::with("in", profile_of(functions)).ok(&script);
    (ran.out, ran.err.contains("shares"))
}

#[test]
fn paths_through_a_real_recursion_come_close_to_each_total_and_never_pass_it() {
    for filter in ["cat", "callgrind-merge --fold recursion", "callgrind-strip"] {
        for file in ["calc", "calc-callers"] {
            let script = format!("{filter} samples/recursion/{file}.callgrind.gz");
            let folded = sh(&format!("{script} | callgrind2folded"));
            let point = sum_of_stacks(&folded) / 100;
            for [name, total] in expected("recursion") {
                let (found, total) = (through(&folded, &name), total.parse::<u64>().unwrap());
                assert!((total - point..=total).contains(&found), "{name} has {found}: {script}");
            }
        }
    }
}

#[test]
fn levels_give_the_true_path_through_a_cycle_without_a_note() {
    let functions = "main 10 each 90\neach 0 a 90\na 0 each'2 90\neach'2 0 b 90\nb 90";
    assert_eq!(traced(functions, "cat"), ("main 10\nmain;each;a;each;b 90\n".into(), false));
}

#[test]
fn a_call_reenters_a_function_only_on_the_paths_where_it_runs() {
    // Only the way through `a` may lead to `a'2`, and only the other way to `a`.
    let functions = "main 0 a'main 30 b 70\na'main 0 lib 30\nb 0 lib 70\n\
                     lib 0 a'lib 70 a'2'lib 30\na'lib 70\na'2'lib 30";
    let stacks = "main;a;lib;a 30\nmain;b;lib;a 70\n";
    assert_eq!(traced(functions, "cat"), (stacks.into(), false));
    assert_eq!(traced(functions, "callgrind-merge --fold recursion"), (stacks.into(), false));
}

#[test]
fn a_cheap_member_of_a_cycle_stays_cheap_with_only_pairs() {
    // The pairs of `main;run;open;run 5`, `main;run;sort;run 900` and `main;run 95`.
    let functions = "main 0 run 1000\nrun 1000 open 5 sort 900\nopen 0 run 5\nsort 0 run 900";
    let (folded, has_note) = traced(functions, "cat");
    assert!(has_note);
    assert_eq!(sum_of_stacks(&folded), 1000);
    assert!(through(&folded, "open") <= 5 && through(&folded, "sort") <= 900, "{folded}");
    assert_lacks(&folded, "open;sort");
}

#[test]
fn a_function_with_two_callers_is_a_guess_only_if_its_cost_has_two_ways_on() {
    let callers = "main 0 a 60 b 40\na 0 lib 60\nb 0 lib 40\n";
    let one_way = traced(&format!("{callers}lib 0 x 100\nx 100"), "cat");
    assert_eq!(one_way, ("main;a;lib;x 60\nmain;b;lib;x 40\n".into(), false));

    let stacks = "main;a;lib 30\nmain;a;lib;x 30\nmain;b;lib 20\nmain;b;lib;x 20\n";
    assert_eq!(traced(&format!("{callers}lib 50 x 50\nx 50"), "cat"), (stacks.into(), true));
}

#[test]
fn cost_that_can_take_a_million_ways_still_reaches_their_end() {
    let mut functions = String::from("main 0 a0 2000000 b0 2000000\n");
    for (layer, next) in (0..20).zip(1..) {
        for name in ["a", "b"] {
            functions += &format!("{name}{layer} 0 a{next} 1000000 b{next} 1000000\n");
        }
    }
    let (folded, _) =
        traced(&(functions + "a20 0 end 2000000\nb20 0 end 2000000\nend 4000000"), "cat");
    assert!(through(&folded, "end") >= 3_960_000);
}

#[test]
fn cost_that_no_call_covers_starts_a_path_of_its_own() {
    let stacks = "main 1\nmain;work 3\nwork 96\n";
    assert_eq!(traced("main 1 work 3\nwork 99", "cat"), (stacks.into(), false));
}

#[test]
fn calls_that_overshoot_in_a_cycle_add_no_cost() {
    let (folded, has_note) = traced("main 1 a 500\na 10 b 900\nb 20 a 70 c 99\nc 30", "cat");
    assert_eq!((sum_of_stacks(&folded), has_note), (61, true));
    assert!(folded.lines().all(|line| line.starts_with("main")), "{folded}");
}

/// The tooltip and the area of each tile.
fn tiles(svg: &str) -> Vec<(String, f64)> {
    let mut reader = quick_xml::Reader::from_str(svg);
    let (mut tiles, mut title) = (Vec::new(), None);
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) if tag.name().as_ref() == "title" => {
                title = Some(reader.read_text(tag.name()).unwrap().to_string())
            }
            Event::Empty(tag) => {
                let side = |name| {
                    tag.try_get_attribute(name).unwrap().unwrap().value.parse::<f64>().unwrap()
                };
                tiles.extend(title.take().map(|title| (title, side("width") * side("height"))));
            }
            Event::Eof => return tiles,
            _ => {}
        }
    }
}

#[test]
fn areas_follow_inclusive_cost() {
    let tiles = tiles(&sh(&format!("callgrind-strip {SHOP} | callgrind2map")));
    let area = |name| tiles.iter().find(|(title, _)| title.starts_with(name)).unwrap().1;
    assert!((area("report(") / area("load(") - 50_685_627.0 / 20_256_871.0).abs() < 0.01);
    assert!(area("audit(") < area("report("));
}

#[test]
fn groups_hold_their_functions() {
    let tiles = tiles(&sh(&format!("callgrind-strip {SHOP} | callgrind2map --group class")));
    let group = tiles.iter().position(|(title, _)| title.starts_with("text\n")).unwrap();
    assert!(
        tiles[group + 1].0.starts_with("text::key")
            && tiles[group + 2].0.starts_with("text::checksum")
    );
}

#[test]
fn a_path_that_is_too_deep_ends_in_a_frame_that_says_so() {
    let chain = |length: usize| {
        let calls = (1..length).map(|depth| format!("f{depth} 0 f{} 900\n", depth + 1));
        traced(&format!("{}f{length} 900", String::from_iter(calls)), "cat").0
    };
    assert!(chain(500).ends_with(";f499;f500 900\n"));
    let cut = chain(501);
    assert!(cut.ends_with(";f500;(cut: deeper than 500 calls) 900\n") && cut.lines().count() == 1);
    assert!(Shell::with("in", &cut).ok("callgrind2folded --strict in").out == cut);
}

#[test]
fn the_paths_beyond_the_limit_share_a_frame_that_says_so() {
    let calls = String::from_iter((0..120_000).map(|number| format!(" f{number} 1")));
    let callees = String::from_iter((0..120_000).map(|number| format!("\nf{number} 1")));
    let text = profile_of(&format!("main 0{calls}{callees}"));
    let folded = Shell::with("in", text).ok("callgrind2folded --threshold 0 in").out;
    assert_eq!(through(&folded, "(cut: too many paths)"), 120_000 - 99_999);
    assert_lacks(&folded, "main 2");
}

#[test]
fn a_call_that_folding_repeats_on_a_stack_counts_once() {
    let shell = Shell::with("in", "main;f<1>;g<1>;f<2>;g<2> 7\n");
    for script in ["cat in", "any2callgrind in"] {
        for options in ["", "--ignore nothing"] {
            let file =
                shell.ok(&format!("{script} | callgrind-merge --fold templates {options}")).out;
            assert_eq!(file.matches("calls=7 ").count(), 3, "{file}");
        }
    }
}
