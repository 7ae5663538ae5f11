//! V8's `.cpuprofile` and `.heapprofile`.

use serde_json::{Value, json};

use crate::support::{Report, Shell, assert_has, assert_lacks, parse, records, sample};

fn frame(name: &str, url: &str, line: i64) -> Value {
    json!({"functionName": name, "scriptId": "7", "url": url, "lineNumber": line, "columnNumber": 0})
}

/// A node with its links, which are `children` or a `parent`.
fn node(id: u64, name: &str, mut links: Value) -> Value {
    (links["id"], links["callFrame"]) = (id.into(), frame(name, "file:///app.js", 0));
    links
}

fn recording(nodes: &[Value], samples: &[u64], deltas: &[i64]) -> String {
    json!({"nodes": nodes, "startTime": 1000, "endTime": 1100, "samples": samples, "timeDeltas": deltas})
        .to_string()
}

fn main_and_work() -> [Value; 3] {
    [
        node(1, "(root)", json!({"children": [2]})),
        node(2, "main", json!({"children": [3]})),
        node(3, "work", json!({})),
    ]
}

fn report(text: impl AsRef<[u8]>) -> Report {
    Shell::with("in", text).report("callgrind-merge --strict in")
}

fn refusal(text: impl AsRef<[u8]>) -> String {
    Shell::with("in", text).error("callgrind-report in")
}

#[test]
fn a_sample_lasts_until_the_next_and_the_last_until_the_end() {
    let report = report(recording(&main_and_work(), &[2, 3, 3], &[10, 5, 20]));
    assert_eq!(report.events, ["Microseconds", "Samples"]);
    assert_eq!(report.names(), ["work", "main"]);
    assert_eq!(report.get("work").own, [20 + 65, 2]);
    assert_eq!(report.get("main").inclusive, [90, 3]);
}

#[test]
fn samples_with_negative_deltas_are_put_in_order() {
    // At 10, 50 and 30.
    let report = report(recording(&main_and_work(), &[2, 2, 3], &[10, 40, -20]));
    assert_eq!((report.get("main").own[0], report.get("work").own[0]), (20 + 50, 20));
}

#[test]
fn nodes_may_name_their_parent_in_any_order_and_with_any_id() {
    let nodes = [
        node(u64::MAX, "work", json!({"parent": 0})),
        node(0, "main", json!({"parent": 9})),
        node(9, "(root)", json!({})),
    ];
    let by_children = report(recording(&main_and_work(), &[2, 3], &[10, 5]));
    assert_eq!(report(recording(&nodes, &[0, u64::MAX], &[10, 5])), by_children);
}

#[test]
fn nodes_that_are_no_tree_are_refused_with_the_cause() {
    for (links, message) in [
        (json!({"children": [4]}), "form a cycle"),
        (json!({"children": [3]}), "node 3 has two parents"),
        (json!({"children": [77]}), "node 77 is used but not defined"),
        (json!({"parent": 77}), "node 77 is used but not defined"),
    ] {
        let nodes = [&main_and_work()[..], &[node(4, "odd", links)]].concat();
        assert_has(&refusal(recording(&nodes, &[2], &[1])), message);
    }
    let twice = [main_and_work(), main_and_work()].concat();
    assert_has(&refusal(recording(&twice, &[2], &[1])), "two nodes have the id 1");
}

#[test]
fn damaged_samples_are_refused_with_the_cause() {
    let with = |samples, deltas| recording(&main_and_work(), samples, deltas);
    assert_has(&refusal(with(&[8], &[1])), "node 8 is used but not defined");
    assert_has(&refusal(with(&[2, 3], &[1])), "2 `samples` but 1 `timeDeltas`");
    assert_has(&refusal(&with(&[2], &[1])[..200]), "cut short");
}

#[test]
fn file_urls_become_paths_and_lines_count_from_one() {
    for (url, path) in [
        ("file:///my%20app/caf%C3%A9.mjs?v=2", "/my app/café.mjs"),
        ("file:///C:/app/a.js", "C:/app/a.js"),
        ("file://localhost/a.js", "/a.js"),
        ("file://server/share/a.js", "//server/share/a.js"),
        ("https://example.org/a%20b.js?v=2", "https://example.org/a%20b.js?v=2"),
    ] {
        let nodes = [json!({"id": 1, "callFrame": frame("", url, 41)})];
        let records = records(&parse(recording(&nodes, &[1], &[0])));
        let expected = format!("???|{path}|(anonymous) {path}:42@0");
        assert_eq!(records.keys().collect::<Vec<_>>(), [&expected]);
    }
}

#[test]
fn half_a_surrogate_pair_in_a_name_is_no_error() {
    let text = recording(&main_and_work(), &[3], &[0]).replace("work", r"RegExp: \ud83d\n");
    assert_eq!(report(text).totals, [100, 1]);
}

#[test]
fn only_script_0_is_built_in() {
    let report = Report::of("cat samples/modern/docs.heapprofile.gz");
    assert_eq!((&*report.get("exec").object, &*report.get("main").object), ("[v8]", "???"));
}

#[test]
fn sorted_keys_and_indentation_change_nothing() {
    for name in ["cpuprofile", "heapprofile"] {
        let text = sample(&format!("samples/modern/docs.{name}.gz"));
        let pretty = format!("{:#}", serde_json::from_slice::<Value>(&text).unwrap());
        assert_eq!(records(&parse(pretty)), records(&parse(text)), "{name}");
    }
}

#[test]
fn a_profile_is_known_when_its_samples_fill_the_start() {
    let (many, nodes) = (100_000, json!(main_and_work()));
    let (samples, deltas) = (json!(vec![3; many]), json!(vec![1; many]));
    let cpu = format!(
        r#"{{"samples":{samples},"timeDeltas":{deltas},"nodes":{nodes},"startTime":0,"endTime":0}}"#
    );
    assert_eq!(report(cpu).totals, [99_999, 100_000]);
    let samples = json!(vec![json!({"size": 1, "nodeId": 9}); 10_000]);
    assert_eq!(report(format!(r#"{{"samples":{samples},{}"#, &nested(2)[1..])).totals, [16]);
}

#[test]
fn calls_are_not_counted_but_other_readers_get_a_count() {
    for name in ["cpuprofile", "heapprofile"] {
        let path = format!("samples/modern/docs.{name}.gz");
        assert!(Report::of(&format!("cat {path}")).functions.iter().all(|it| it.calls.is_none()));
        let file = Shell::new().ok(&format!("callgrind-merge {path}")).out;
        assert_has(&file, "\ncalls=");
        assert_lacks(&file, "\ncalls=0 ");
    }
}

/// A heap profile of one stack, with 8 bytes in each frame.
fn nested(depth: usize) -> String {
    let open = |name, size| {
        format!(r#"{{"callFrame":{},"selfSize":{size},"children":["#, frame(name, "", 0))
    };
    let (root, frames) = (open("(root)", 0), open("f", 8).repeat(depth));
    format!(r#"{{"head":{root}{frames}{}}}"#, "]}".repeat(depth + 1))
}

#[test]
fn a_heap_profile_may_nest_up_to_the_limit() {
    assert_eq!(parse(nested(20_000)).parts[0].totals(), [160_000]);
    assert_has(&refusal(nested(20_001)), "deeper than the limit of 20000 frames");
    assert_has(&refusal(nested(20_000).replacen("[]", "[7]", 1)), "cannot be read as a heap");
}

#[test]
fn a_million_brackets_overflow_no_stack() {
    let brackets = "[".repeat(1_000_000);
    assert_has(&refusal(format!(r#"{{"head":{{"children":{brackets}"#)), "expected a node");
    assert_has(&refusal(format!(r#"{{"timeDeltas":[],"other":{brackets}"#)), "cut short");
    let script = format!(r#"{{"nodes":[{{"callFrame":{{"scriptId":{brackets}"#);
    assert_has(&refusal(script), "cut short");
    let within_limit = &brackets[..39_000];
    let script = format!(r#"{{"head":{{"selfSize":0,"callFrame":{{"scriptId":{within_limit}"#);
    assert_has(&refusal(script), "cut short");
}
