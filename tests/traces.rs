//! Chrome's trace events.

use serde_json::{Value, json};

use crate::support::{Shell, assert_has, sample};

fn span(name: &str, start: f64, length: f64) -> Value {
    json!({"ph": "X", "name": name, "pid": 1, "tid": 2, "ts": start, "dur": length})
}

fn folded(events: &[Value]) -> String {
    Shell::with("in", json!({"traceEvents": events}).to_string())
        .ok("callgrind2folded --strict in")
        .out
}

#[test]
fn spans_nest_in_any_order() {
    let mut events = [
        span("main", 0.0, 10.0),
        span("load", 1.0, 3.5),
        span("save", 4.5, 5.5),
        span("main", 20.0, 1.0),
    ];
    for _ in 0..events.len() {
        events.rotate_left(1);
        assert_eq!(folded(&events), "main 2000\nmain;load 3500\nmain;save 5500\n");
    }
}

#[test]
fn of_spans_with_equal_times_the_outer_is_known_by_the_writers_order() {
    let by_end = [
        span("first", 0.0, 1.0),
        span("inner", 1.0, 2.0),
        span("outer", 1.0, 2.0),
        span("all", 0.0, 4.0),
    ];
    assert_has(&folded(&by_end), "all;outer;inner 2000");
    let by_start = [span("all", 0.0, 4.0), span("outer", 1.0, 2.0), span("inner", 1.0, 2.0)];
    assert_has(&folded(&by_start), "all;outer;inner 2000");
}

#[test]
fn begins_and_ends_have_files_lines_threads_and_exact_times() {
    let event = |phase, name, time: &str| {
        format!(
            r#"{{"ph":"{phase}","name":"{name}","pid":"gpu","tid":7,"ts":17000000000000{time},"args":{{"filename":"a.py","line":4}}}},"#
        )
    };
    let name = r#"{"ph":"M","name":"thread_name","pid":"gpu","tid":7,"args":{"name":"Main"}},"#;
    let events = [
        event("B", "f", "00.001"),
        event("B", "g", "01"),
        event("E", "", "02"),
        event("E", "", "03"),
    ];
    // The array has no end.
    let shell = Shell::with("in", format!("[{name}\n{}", events.join("\n")));
    assert_eq!(
        shell.ok("callgrind2folded --strict --thread Main in").out,
        "a.f 1999\na.f;a.g 1000\n"
    );
    assert_eq!(shell.ok("callgrind2folded --time 1500ns.. in").out, "a.f 1000\na.f;a.g 499\n");
    assert_has(&shell.ok("callgrind-report --lines in").out, "a.py:4");
    assert_has(&shell.ok("head -c -20 in | callgrind-report").err, "cut short");
}

#[test]
fn viztracers_built_ins_are_not_mine() {
    let mut events = [span("f (/srv/a.py:3)", 0.0, 5.0), span("str.join", 1.0, 2.0)];
    events.iter_mut().for_each(|event| event["cat"] = "fee".into());
    assert_eq!(
        Shell::with("in", json!(events).to_string()).ok("callgrind2folded --mine in").out,
        "a.f 5000\n"
    );
}

#[test]
fn clangs_sums_and_asynchronous_spans_are_left_out() {
    let (mut parse, mut total) = (span("Parse", 0.0, 5.0), span("Total Parse", 0.0, 5.0));
    parse["args"] = json!({"detail": "a.h"});
    (total["tid"], total["args"]) = (3.into(), json!({"count": 1, "avg ms": 0}));
    let events = [parse, total, json!({"ph": "b", "name": "fetch", "ts": 1, "id": 1})];
    assert_eq!(folded(&events), "Parse 5000\n");
    let shell = Shell::with("in", json!(events).to_string());
    assert_has(&shell.ok("callgrind-report --group label:detail in").out, "a.h");
}

#[test]
fn spans_that_do_not_nest_keep_the_time_and_draw_a_warning() {
    let shell = Shell::with("in", json!([span("a", 0.0, 50.0), span("b", 20.0, 80.0)]).to_string());
    let ran = shell.ok("callgrind2folded in");
    assert_eq!(ran.out, "a 20000\na;b 80000\n");
    assert_has(&ran.err, "ends after");
    assert_has(
        &Shell::with("in", r#"[{"ph":"i","ts":1}]"#).error("callgrind-report in"),
        "neither",
    );
}

#[test]
fn samples_in_chunks_equal_their_cpuprofile_and_are_not_added_to_spans_or_doubles() {
    let text = sample("samples/languages/min.cpuprofile.gz");
    let profile: Value = serde_json::from_slice(&text).unwrap();
    let mut events = vec![span("RunTask", 0.0, 7.0)];
    for id in ["0x1", "0x2"] {
        let event = |name, thread, time, data| json!({"ph": "P", "name": name, "id": id, "pid": 1, "tid": thread, "ts": time, "args": {"data": data}});
        let [samples, deltas] =
            ["samples", "timeDeltas"].map(|key| profile[key].as_array().unwrap().split_at(100));
        events.extend([
            event("ProfileChunk", 9, 3, json!({"cpuProfile": {"samples": samples.1}, "timeDeltas": deltas.1, "endTime": profile["endTime"]})),
            event("Profile", 2, 1, json!({"startTime": profile["startTime"]})),
            event("ProfileChunk", 9, 2, json!({"cpuProfile": {"nodes": profile["nodes"], "samples": samples.0}, "timeDeltas": deltas.0})),
        ]);
    }
    let shell =
        Shell::with("trace", json!({"traceEvents": events}).to_string()).and("profile", text);
    assert_eq!(
        shell.ok("callgrind2folded --thread 2 trace").out,
        shell.ok("callgrind2folded profile").out
    );
    assert_eq!(shell.ok("callgrind2folded --event spans trace").out, "RunTask 7000\n");
}

#[test]
#[ignore = "needs node"]
fn a_fresh_trace_of_node_equals_the_profile_that_it_holds() {
    let script = "const session = new (require('inspector').Session)();
        session.connect();
        session.post('Profiler.enable');
        session.post('Profiler.start');
        for (let n = 0; n < 300; n++) require('util').inspect(process.versions), require('assert').deepEqual(process.config, {...process.config});
        session.post('Profiler.stop', (_, {profile}) => require('fs').writeFileSync('profile', JSON.stringify(profile)));";
    let shell = Shell::with("app.js", script);
    shell.ok("node --trace-event-categories disabled-by-default-v8.cpu_profiler app.js");
    // The tracer runs a profiler of its own, which has the first id.
    let mut trace: Value = serde_json::from_slice(&shell.read("node_trace.1.log")).unwrap();
    trace["traceEvents"].as_array_mut().unwrap().retain(|event| event["id"] != "0x1");
    let shell = shell.and("trace", trace.to_string());
    let stacks = |file| shell.ok(&format!("callgrind2folded --event Samples {file}")).out;
    assert_has(&stacks("profile"), "inspect");
    assert_eq!(stacks("trace"), stacks("profile"));
}
