//! From bundles to the TypeScript that they were made from, and V8's ticks on lines.

use serde_json::{Value, json};

use crate::support::{Shell, assert_has, assert_lacks};

/// With the bundles in `copy`, and the profiles as `plain` and `min`.
fn shell() -> Shell {
    let shell = Shell::new();
    shell.ok("cp -r samples/languages/dist copy; for n in plain min; do zcat samples/languages/$n.cpu* > $n; done");
    shell
}

fn hottest_line(shell: &Shell, options: &str) -> (String, u64) {
    let json = shell.json(&format!("callgrind-report --json --lines {options}"));
    let line = &json["lines"][0];
    (line["file"].as_str().unwrap().into(), line["line"].as_u64().unwrap())
}

#[test]
fn the_planted_line_ranks_first_and_a_minified_one_keeps_that_of_its_function() {
    let stone = "/opt/demo/languages/src/stone.ts";
    assert_eq!(hottest_line(&shell(), "--symfs copy plain"), (stone.into(), 25));
    assert_eq!(hottest_line(&shell(), "--symfs copy min"), (stone.into(), 21));
    assert_has(&shell().ok("callgrind-report --lines --symfs copy plain").out, "~");
}

#[test]
fn the_text_in_the_map_is_shown_also_after_a_conversion() {
    let shell = shell();
    // A path that no machine has.
    let source = "sed s,/opt/demo,/nowhere,g min | any2callgrind --symfs copy | callgrind-report --symfs copy --source";
    assert_has(&shell.ok(source).out, "export function grind(grains: Grain[])");
    assert_has(&shell.ok("callgrind-report --symfs copy --group package min").out, "sieve");
}

#[test]
fn sources_of_a_server_keep_its_name() {
    let shell = shell();
    shell.ok("sed -i s,file:///opt/demo/languages/dist,https://mill.example,g min");
    assert_eq!(hottest_line(&shell, "--symfs copy min").0, "https://mill.example/src/stone.ts");
}

#[test]
fn maps_can_be_turned_off() {
    let ran = shell().ok("callgrind-report --no-source-maps --symfs copy min");
    assert_lacks(&format!("{}{}", ran.out, ran.err), "grind");
    assert_eq!(ran.err, "");
}

#[test]
fn a_map_is_found_in_the_script_beside_it_or_alone() {
    let inline = "sed -i '$d' copy/min.mjs
        echo \"//# sourceMappingURL=data:application/json;base64,$(base64 -w0 copy/min.mjs.map)\" >> copy/min.mjs
        rm copy/min.mjs.map";
    let sections = r#"echo "{\"version\":3,\"sections\":[{\"offset\":{\"line\":0,\"column\":0},\"map\":$(cat copy/min.mjs.map)}]}" > all; mv all copy/min.mjs.map"#;
    let served = "sed -i 's,file:///nowhere/languages/dist/min.mjs,https://mill.example/js/min.mjs?v=2,g' min";
    for change in [
        inline,
        sections,
        served,
        "sed -i '$d' copy/min.mjs",
        "sed -i 's/$/\\r/' copy/*",
        "rm copy/min.mjs",
    ] {
        let shell = shell();
        shell.ok(&format!("sed -i s,/opt/demo,/nowhere,g min; {change}"));
        assert_eq!(shell.report("any2callgrind --symfs copy min").names()[0], "grind", "{change}");
    }
}

#[test]
fn what_does_not_fit_is_not_used_and_is_told() {
    for (change, note) in [
        ("rm copy/min.mjs.map", "no source map was found for min.mjs"),
        ("truncate -s 513M copy/min.mjs.map", "no source map was found for min.mjs"),
        ("echo '{' > copy/min.mjs.map", "cannot be read"),
        ("cp copy/plain.mjs.map copy/min.mjs.map", "the source map of min.mjs does not fit"),
        ("sed -i 's/\"mappings\": \"/&G/' copy/min.mjs.map", "the source map of min.mjs"),
        ("sed -i '1s/^/var abc;/' copy/min.mjs", "the profile does not fit min.mjs"),
        ("sed -i 's/function f(/var abc;&/' copy/min.mjs", "the profile does not fit min.mjs"),
        ("sed -i 's/function s(/function z(/' copy/min.mjs", "the profile does not fit min.mjs"),
    ] {
        let shell = shell();
        let ran = shell.ok(&format!(
            "sed -i s,/opt/demo,/nowhere,g min; {change}; callgrind-report --symfs copy min"
        ));
        assert_has(&ran.err, note);
        assert_lacks(&ran.out, "grind");
    }
}

fn node(id: u64, name: &str, url: &str, start: [u32; 2], rest: Value) -> Value {
    let mut node = rest;
    node["id"] = id.into();
    node["callFrame"] =
        json!({"functionName": name, "url": url, "lineNumber": start[0], "columnNumber": start[1]});
    node
}

#[test]
fn ticks_of_an_inlined_callee_go_to_its_own_script() {
    let shell = Shell::with("a.js", "function host() {\n  work();\n}\n")
        .and("b.js", "\n\n\n\nfunction work() {\n  spin;\n}\n");
    let [a, b] = ["a.js", "b.js"].map(|name| shell.path(name).display().to_string());
    let ticks = json!([{"line": 2, "ticks": 1}, {"line": 6, "ticks": 6}, {"line": 90, "ticks": 3}]);
    let nodes = [
        node(
            1,
            "host",
            &a,
            [0, 13],
            json!({"children": [2], "hitCount": 20, "positionTicks": ticks}),
        ),
        node(2, "work", &b, [4, 13], json!({"hitCount": 1})),
    ];
    let shell = shell.and("in", json!({"nodes": nodes}).to_string());
    let json = shell.json("callgrind-report --json --lines in");
    let row = |it: &Value| {
        (
            it["file"].as_str().unwrap().to_owned(),
            it["line"].as_u64().unwrap(),
            it["self"][0].as_u64().unwrap(),
        )
    };
    let rows = Vec::from_iter(json["lines"].as_array().unwrap().iter().map(row));
    assert_eq!(rows, [(b.clone(), 6, 12), (a.clone(), 1, 6), (a, 2, 2), (b, 5, 1)]);
}
