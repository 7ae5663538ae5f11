//! speedscope's JSON.

use serde_json::{Value, json};

use crate::support::{Report, Shell, assert_has, parse, records, sample};

fn file(profiles: &[Value]) -> String {
    let frames = json!([
        {"name": "main", "file": "app.py", "line": 3},
        {"name": "work", "file": "app.py", "line": 10},
        {"name": "work", "file": "app.py", "line": 11, "col": null},
    ]);
    json!({"shared": {"frames": frames}, "profiles": profiles}).to_string()
}

fn sampled(unit: &str, samples: Value, weights: Value) -> Value {
    json!({"type": "sampled", "unit": unit, "samples": samples, "weights": weights})
}

fn evented(steps: &[(&str, u64, u32)]) -> Value {
    let step = |&(kind, at, frame)| json!({"type": kind, "at": at, "frame": frame});
    let events: Vec<_> = steps.iter().map(step).collect();
    json!({"type": "evented", "unit": "nanoseconds", "endValue": 100, "events": events})
}

fn report(profile: Value) -> Report {
    Shell::with("in", file(&[profile])).report("callgrind-merge --strict in")
}

#[test]
fn the_lines_of_a_function_are_one_function_and_empty_stacks_count() {
    let profile = sampled("seconds", json!([[0, 1], [0, 2], []]), json!([0.01, 0.07, 1]));
    let lines = records(&parse(file(std::slice::from_ref(&profile))));
    assert_eq!(lines["???|app.py|work app.py:11@0"]["Nanoseconds"], 70_000_000);
    let report = report(profile);
    assert_eq!(report.totals, [1_080_000_000]);
    assert_eq!((report.get("work").own[0], report.get("work").calls), (80_000_000, None));
}

#[test]
fn the_unit_gives_the_event() {
    for (unit, event, total) in [
        ("none", "Samples", 3),
        ("bytes", "Bytes", 3),
        ("microseconds", "Nanoseconds", 3_000),
        ("milliseconds", "Nanoseconds", 3_000_000),
    ] {
        let report = report(sampled(unit, json!([[0]]), json!([3])));
        assert_eq!((&*report.events[0], report.totals[0]), (event, total));
    }
}

#[test]
fn a_timeline_charges_the_innermost_open_frame_exactly() {
    let steps = [("O", 0, 0), ("O", 3, 1), ("O", 4, 1), ("C", 9, 1), ("C", 10, 1), ("C", 12, 0)];
    let after_a_gap = [("O", 50, 1), ("C", 51, 1)];
    let since_1970 = |(kind, at, frame): (_, u64, _)| (kind, at + 1_700_000_000_000_000_000, frame);
    let steps: Vec<_> = steps.into_iter().chain(after_a_gap).map(since_1970).collect();
    let report = report(evented(&steps));
    assert_eq!(report.get("main").figures(), (5, 12, 0));
    assert_eq!(report.get("work").figures(), (8, 8, 0));
}

#[test]
fn counts_with_fractions_get_a_finer_unit() {
    let profile = sampled("none", json!([[0], [0]]), json!([2.6, 0.15]));
    let report = Shell::with("in", file(&[profile])).report("callgrind-merge --strict in");
    assert_eq!((&*report.events[0], report.totals[0]), ("Samples_(1/1000)", 2750));
}

#[test]
fn open_frames_and_rounded_counts_draw_a_warning() {
    for (profile, warning, total) in [
        (evented(&[("O", 40, 0)]), "never closed", 60),
        (sampled("bytes", json!([[0]]), json!([2.6])), "is rounded", 3),
    ] {
        let ran = Shell::with("in", file(&[profile])).ok("callgrind-report --json in");
        assert_has(&ran.err, warning);
        assert_eq!(Report::from_json(&ran.out).totals, [total]);
    }
}

#[test]
fn threads_are_parts() {
    let threads = ["Process 7 Thread 8 \"a\nb\"", "Thread (9)", "render"].map(|name| {
        let mut profile = sampled("none", json!([[0]]), json!([1]));
        profile["name"] = name.into();
        profile
    });
    let profile = parse(crate::support::canonical(&parse(file(&threads))));
    let mut owners: Vec<_> =
        profile.parts.iter().map(|it| (it.header().process, it.header().thread)).collect();
    owners.sort();
    assert_eq!(owners, [(None, Some(3)), (None, Some(9)), (Some(7), Some(8))]);
}

#[test]
fn sorted_keys_and_indentation_change_nothing() {
    let text = sample("samples/modern/blog.speedscope.json.gz");
    let pretty = format!("{:#}", serde_json::from_slice::<Value>(&text).unwrap());
    assert_eq!(records(&parse(pretty)), records(&parse(text)));
}

#[test]
fn damage_is_refused_with_its_cause() {
    for (profile, message) in [
        (sampled("none", json!([[3]]), json!([1])), "frame 3 is used but not defined"),
        (sampled("none", json!([[0]]), json!([])), "1 `samples` but 0 `weights`"),
        (sampled("none", json!([[0]]), json!([-1])), "the weight -1 is negative"),
        (sampled("seconds", json!([[0]]), json!([1e300])), "64 bits"),
        (sampled("furlongs", json!([[0]]), json!([1])), "furlongs"),
        (evented(&[("O", 5, 0), ("C", 4, 0)]), "at 4 is out of order"),
        (evented(&[("O", 1, 0), ("O", 2, 1), ("C", 3, 0)]), "closes frame 0"),
        (evented(&[("C", 1, 0)]), "closes frame 0"),
    ] {
        assert_has(&Shell::with("in", file(&[profile])).error("callgrind-report in"), message);
    }
}

#[test]
fn pyinstruments_self_frames_are_their_caller_and_memrays_profiles_two_events() {
    let frames = json!({"frames": [{"name": "main"}, {"name": "[self]"}]});
    let profile = evented(&[("O", 0, 0), ("O", 2, 1), ("C", 5, 1), ("C", 9, 0)]);
    let shell = Shell::with("in", json!({"shared": frames, "profiles": [profile]}).to_string());
    assert_eq!(shell.ok("callgrind2folded in").out, "main 9\n");

    let profiles =
        [("bytes", 64), ("none", 2)].map(|(unit, it)| sampled(unit, json!([[0]]), json!([it])));
    let file = json!({"exporter": "memray@1.21.0", "shared": frames, "profiles": profiles});
    let report = Shell::with("in", file.to_string()).report("callgrind-merge --strict in");
    assert_eq!((report.events.join(" "), report.totals), ("Bytes Allocations".into(), vec![64, 2]));
}
