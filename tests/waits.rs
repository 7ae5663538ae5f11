//! Time off the CPU, and the time in which V8 runs no script.

use serde_json::json;

use crate::samples::{groups, map};
use crate::support::{Report, Script, Shell, assert_has, expected};

const MAIN: (&str, u64) = ("app", 7);

/// A wait of 600 ms for a lock, 5 ms without a CPU, and 10 ms of work.
fn waits() -> Script {
    let mut script = Script::default();
    script.wait(MAIN, 0, Some(600_000), "OUT", "main;lock").run(MAIN, 600..610, |_| "main;work");
    script.wait(MAIN, 610_000, Some(5000), "OUT preempt", "main;work");
    script
}

#[test]
fn a_wait_is_charged_to_the_stack_that_left_the_cpu() {
    let shell = Shell::with("in", waits().text());
    let report = shell.report("perf2callgrind --strict in");
    assert_eq!(report.events, ["cpu-clock", "context-switches", "off-cpu", "wall"]);
    assert_eq!(report.get("lock").own, [0, 1, 600_000_000, 600_000_000]);
    assert_eq!(report.get("work").own, [10_000_000, 1, 5_000_000, 15_000_000]);
    assert_eq!(
        groups(
            &shell,
            "callgrind-merge in | callgrind-report --json --event wall --group label:state"
        ),
        map([("(none)", 10_000_000), ("blocked", 600_000_000), ("preempted", 5_000_000)])
    );
}

#[test]
fn time_cuts_a_wait_at_its_borders_and_counts_its_switch_once() {
    let shell = Shell::with("in", waits().text());
    let lock = |times: &str| {
        shell.report(&format!("callgrind-strip in {times}")).get("lock").own[1..3].to_vec()
    };
    assert_eq!(lock("--time ..100ms"), [1, 100_000_000]);
    assert_eq!(lock("--time 100ms.."), [0, 500_000_000]);
    assert_eq!(lock("--time 1ms..2ms --time 5ms..7ms"), [0, 3_000_000]);
    assert_eq!(lock("--time 0.1..0.4 | callgrind-strip --time 0.3.."), [0, 100_000_000]);
}

#[test]
fn an_open_wait_lasts_to_the_end_unless_its_thread_has_ended() {
    let mut script = waits();
    script.wait(("stuck", 8), 15_000, None, "OUT", "read");
    script.wait(("done", 9), 15_000, None, "OUT", "lib_exit;do_task_dead");
    let by_thread = groups(
        &Shell::with("in", script.text()),
        "callgrind-report in --json --event off-cpu --group thread",
    );
    assert_eq!((by_thread["stuck"], by_thread["done"]), (600_000_000, 0));
}

#[test]
fn switches_from_before_the_sampling_began_do_not_count_as_lost() {
    let mut script = Script::default();
    for time in 0..50 {
        script.line(MAIN, 2 * time, "PERF_RECORD_SWITCH OUT").line(
            MAIN,
            2 * time + 1,
            "PERF_RECORD_SWITCH IN",
        );
    }
    script.wait(MAIN, 1000, Some(70), "OUT", "main;lock");
    assert_eq!(Shell::with("in", script.text()).report("cat in").totals, [1, 70_000]);
}

#[test]
fn a_note_says_what_a_recording_of_switches_lacks() {
    let shell = Shell::with("in", waits().text());
    for (edit, events, advice) in [
        ("/PERF_RECORD/d", &["cpu-clock", "context-switches"][..], "--switch-events"),
        ("/context-switches/,/^$/d", &["cpu-clock"], "context-switches/period=1/"),
        ("/cpu-clock/,/^$/d", &["context-switches", "off-cpu"], "-e cpu-clock"),
    ] {
        let ran = shell.ok(&format!("sed '{edit}' in | callgrind-report --strict --json"));
        assert_has(&ran.err, advice);
        assert_eq!(Report::from_json(&ran.out).events, events);
    }
}

#[track_caller]
fn assert_near(report: &Report, function: &str, nanoseconds: &str) {
    let column = report.events.iter().position(|event| event == "off-cpu").unwrap();
    let (ours, true_time) =
        (report.get(function).inclusive[column] as f64, nanoseconds.parse::<f64>().unwrap());
    assert!((ours / true_time - 1.0).abs() < 0.05, "{function}: {ours} for {true_time}");
}

#[test]
fn planted_waits_are_within_five_percent_of_the_programs_own_clock() {
    let report = Report::of("cat samples/timeline/gate.txt.gz");
    for [function, nanoseconds] in expected("timeline") {
        assert_near(&report, &function, &nanoseconds);
    }
}

#[test]
fn an_event_is_found_without_its_sampling_rate() {
    let events = "a/period=1/ b/freq=9/ b/freq=99/ c/cmask=1/ d/period=2,inv/ e/freq=9/ e";
    let shell = Shell::with(
        "in",
        format!("events: {events}\nfn=f\n1 1 2 3 4 5 6 7\ntotals: 1 2 3 4 5 6 7\n"),
    );
    for (event, total) in [("a", 1), ("b/freq=99/", 3), ("e", 7)] {
        let report = shell.json(&format!("callgrind-report --json --event {event} in"));
        assert_eq!(report["totals"], json!([total]), "{event}");
    }
    for event in ["b", "c", "d"] {
        let refusal = shell.error(&format!("callgrind-report --event {event} in"));
        assert_has(&refusal, &format!("there is no event `{event}`"));
    }
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_of_planted_waits_are_within_five_percent() {
    let shell = Shell::new();
    shell.ok("gcc -g -pthread samples/timeline/programs/gate.c -o gate");
    for mode in ["", "-a"] {
        let options =
            "-e cpu-clock -e context-switches/period=1/ --switch-events --call-graph dwarf,1024";
        let truth =
            shell.ok(&format!("perf record -q -N -F 499 {options} {mode} -o data ./gate")).out;
        let report = shell.report("perf2callgrind -q --thread gate --thread visitor data");
        assert_eq!(truth.lines().count(), 2);
        for (function, nanoseconds) in truth.lines().filter_map(|line| line.split_once('\t')) {
            assert_near(&report, function, nanoseconds);
        }
    }
}

fn cpuprofile(idle_samples: usize) -> String {
    let state = |id, name| json!({"id": id, "parent": 1, "callFrame": {"functionName": name, "scriptId": "0"}});
    let nodes = [
        json!({"id": 1, "callFrame": {"functionName": "(root)", "scriptId": "0"}}),
        state(2, "(idle)"),
        state(3, "(program)"),
        state(4, "(garbage collector)"),
        json!({"id": 5, "parent": 1, "callFrame": {"functionName": "serve", "url": "file:///app/a.js"}}),
    ];
    let samples = [vec![3, 4, 5], vec![2; idle_samples]].concat();
    let (deltas, end) = (vec![1000; samples.len()], 1000 * samples.len() + 1000);
    json!({"nodes": nodes, "startTime": 0, "endTime": end, "samples": samples, "timeDeltas": deltas}).to_string()
}

#[test]
fn v8s_states_keep_their_names_and_a_diff_suggests_to_ignore_idle_time() {
    let shell = Shell::with("old", cpuprofile(100)).and("new", cpuprofile(900));
    let report = shell.report("callgrind-strip --mine old");
    assert_eq!(report.names(), ["(idle)", "(garbage collector)", "(program)", "serve"]);
    assert_has(&shell.ok("callgrind-diff --mine old new").out, "--ignore '(idle)'");
    assert_eq!(shell.json("callgrind-diff --json --ignore '(idle)' old new")["change"], 0);
}
