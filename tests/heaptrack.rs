//! heaptrack's recordings, against a plain replay of their events.

use proptest::prelude::*;
use serde_json::json;

use crate::support::{Shell, assert_has, parse};

/// `main` calls `f0`, `f1` and `f2`, which each have two sizes of block.
const DEFINITIONS: &str = "v 10400 3\nX ./app\ns 3 app\ns 7 /a/app.c\ns 4 main\ns 2 f0\ns 2 f1\ns 2 f2\n\
    i 10 1 3 2 9\ni 20 1 4 2 1\ni 30 1 5 2 2\ni 40 1 6 2 3\nt 1 0\nt 2 1\nt 3 1\nt 4 1\n\
    a 1 2\na 2 2\na 3 3\na 4 3\na 5 4\na 6 4\n";
const END: &str = "\n# strings: 6\n# ips: 4\n";

fn recording(events: &str) -> Shell {
    Shell::with("in", [DEFINITIONS, events, END].concat())
}

proptest! {
    /// The replay copies all that is held at each new peak.
    #[test]
    fn every_event_equals_a_replay(steps in prop::collection::vec((any::<bool>(), 0..6_usize), 0..60)) {
        let (mut text, mut live, mut latest) = (DEFINITIONS.to_owned(), [0; 6], None);
        let mut truth = [[0_u64; 5]; 3];
        for (frees, kind) in steps {
            let (size, frees) = (kind as u64 + 1, frees && live[kind] > 0);
            let [_, allocated, allocations, held, temporary] = &mut truth[kind / 2];
            if frees {
                (live[kind], *held) = (live[kind] - 1, *held - size);
                *temporary += u64::from(latest == Some(kind));
            } else {
                (live[kind], *held) = (live[kind] + 1, *held + size);
                (*allocated, *allocations) = (*allocated + size, *allocations + 1);
            }
            latest = (!frees).then_some(kind);
            text += &format!("{} {kind}\n{}", if frees { '-' } else { '+' }, if kind == 3 { "c 5\n" } else { "" });
            if truth.iter().map(|it| it[3]).sum::<u64>() > truth.iter().map(|it| it[0]).sum() {
                truth.iter_mut().for_each(|it| it[0] = it[3]);
            }
        }
        let profile = parse(&(text + END));
        let mut found = [[0; 5]; 3];
        for (function, body) in profile.parts[0].bodies() {
            if let [b'f', digit] = profile.symbols.name_of(function).to_vec()[..] {
                // Each has one line.
                let (_, costs) = body.costs().next().unwrap();
                found[usize::from(digit - b'0')][..costs.len()].copy_from_slice(costs);
            }
        }
        prop_assert_eq!(found, truth);
    }
}

/// `heaptrack_print` counts it, since 0 is also its mark for no block.
#[test]
fn the_first_block_is_not_temporary_when_it_is_freed_last() {
    assert_eq!(recording("+ 0\n+ 1\n- 1\n- 0\n").report("cat in").totals, [3, 3, 2, 0, 1]);
}

#[test]
fn a_spike_between_two_ticks_is_drawn_and_a_wait_is_not_filled_with_it() {
    let shell = recording("+ 0\nc a\n+ 5\n- 5\nc 3e8\n- 0\nc 3f2\n");
    let timeline = shell.json("callgrind-report --timeline --json in");
    let sizes = [(0.0, 1), (0.01, 1), (0.99, 7), (1.0, 1), (1.01, 0)];
    assert_eq!(
        timeline["heap"],
        json!(sizes.map(|(time, bytes)| json!({"time": time, "bytes": bytes})))
    );
    assert_eq!(timeline["peak"], timeline["heap"][2]);
}

#[test]
fn a_cut_recording_draws_a_warning_and_passes_no_limit() {
    for (events, allocations) in [("+ 0\n+ 1\n", 2), ("+ 0\n+ 1", 1), ("+ 0\na 1", 1)] {
        let shell = Shell::with("in", [DEFINITIONS, events].concat());
        assert_has(&shell.ok("callgrind-report in").err, "cut short");
        assert_eq!(shell.report("cat in").totals[2], allocations);
        assert_has(&shell.error("callgrind-diff --fail-above 5 in in"), "incomplete");
    }
}

#[test]
fn joined_recordings_are_several_runs() {
    let report = recording("+ 5\n").json("cat in in | callgrind-report --json");
    assert_eq!((&report["totals"][0], &report["sum_of_peaks"]), (&json!(12), &json!(true)));
}

#[test]
fn older_strings_have_no_length_and_inlined_c_has_no_namespace() {
    let text = "v 10100 2\nX ./app\ns app\ns /a/app.c\ns main\ns main::a b\ni 10 1 4 2 5 3 2 9\nt 1 0\na 8 1\n+ 0\n";
    assert_eq!(
        Shell::with("in", [text, END].concat()).ok("callgrind2folded --strict in").out,
        "main;a b 8\n"
    );
}

#[test]
fn damage_and_what_is_not_read_are_named() {
    let too_deep = format!("i 50 1{}\n", " 3 2 1".repeat(1002));
    for (events, cause) in [
        ("- 0\n", "frees a block that was not allocated"),
        ("+ 6\n", "no `a` line"),
        ("t 5 1\n", "address 5 is used before"),
        ("t 1 5\n", "stack 5 is used before"),
        ("i 50 7\n", "string 7 is used before"),
        ("s\u{a0}1 f\n", "no line of heaptrack"),
        ("a 1 z\n", "damaged"),
        ("a ffffffffffffffff 1\n+ 6\n+ 6\n", "64 bits"),
        (&too_deep, "limit of 1000"),
        ("v 20000 4\n", "version 4"),
    ] {
        assert_has(&recording(events).error("callgrind-report in"), cause);
    }
    let raw = Shell::with("in", "v 10400 3\nx 5 ./app\nX ./app\nm 1 -\nt 7f00 0\n+ 10 1 5500\n");
    assert_has(&raw.error("callgrind-report in"), "heaptrack_interpret");
}

#[test]
fn a_run_that_does_not_end_with_a_tick_has_crashed() {
    assert_has(&recording("I 1000 5\nc 1\n+ 0\n").ok("callgrind-report in").err, "crashed");
    recording("I 1000 5\n+ 0\nc 1\nR 9\n").ok("callgrind-report --strict in");
}

#[test]
fn a_bare_template_is_the_librarys_and_a_short_path_is_its_functions() {
    let shell = recording(
        "s 8 allocate\ns 28 /usr/include/c++/12/bits/new_allocator.h\ns 5 app.c\n\
         i 50 1 7 8 1\ni 60 1 4 9 1\nt 5 2\nt 6 1\na 10 5\na 20 6\n+ 6\n+ 7\n",
    );
    assert_eq!(shell.ok("callgrind2folded --mine in").out, "main;f0 48\n");
}

#[test]
fn an_empty_answer_does_not_blame_the_build() {
    let no_leak = recording("+ 0\n- 0\n").ok("callgrind-report --lines --event leaked in");
    assert_has(&no_leak.out, "this event has no cost");
    assert_has(&recording("").ok("callgrind-report in").err, "no allocation was recorded");
}

#[test]
fn a_command_may_have_several_lines() {
    let text = [DEFINITIONS, "+ 5\n", END].concat().replace("./app\n", "./app one\nline more\n");
    assert_eq!(Shell::with("in", text).ok("callgrind2folded --strict in").out, "main;f2 6\n");
}
