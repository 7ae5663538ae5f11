//! `callgrind2dot` and `callgrind2vcg`.

use std::collections::BTreeSet;

use crate::support::{SHOP, Shell, assert_has, assert_lacks, sh};

/// The first line of each node's label, and each edge as `caller -> callee`.
fn graph(script: &str) -> (Vec<String>, BTreeSet<String>) {
    let text = sh(script);
    let label = |line: &str| Some(line.split_once("[label=\"")?.1.split_once("\\n")?.0.to_owned());
    let lines = || {
        text.lines()
            .map(str::trim)
            .filter(|line| line.starts_with('n') && !line.starts_with("node"))
    };
    let nodes: Vec<String> =
        lines().filter(|line| line.contains("fillcolor")).filter_map(label).collect();
    let edge = |line: &str| {
        let (caller, rest) = line[1..].split_once(" -> n")?;
        let name = |index: &str| index.parse().ok().map(|index: usize| &nodes[index]);
        Some(format!("{} -> {}", name(caller)?, name(rest.split_once(' ')?.0)?))
    };
    let edges = lines().filter_map(edge).collect();
    (nodes, edges)
}

fn shop(options: &str) -> (Vec<String>, BTreeSet<String>) {
    graph(&format!("callgrind-strip {SHOP} | callgrind2dot {options}"))
}

#[test]
fn the_shop_is_drawn_clearly() {
    let dot = sh(&format!("callgrind-strip {SHOP} | callgrind2dot"));
    assert_has(&dot, "expr ⇄ term\\ntotal 4.0%");
    assert!(dot.lines().any(|line| line.contains("54,982×") && line.contains("dashed")));
    insta::assert_snapshot!(dot);
    insta::assert_snapshot!(sh("callgrind2vcg samples/gprof/brief.gprof"));
}

#[test]
fn pruning_cuts_no_node_off_from_its_callers() {
    for most in [1, 2, 5, 20, 60] {
        let (nodes, edges) =
            graph(&format!("callgrind2dot {SHOP} --max-nodes {most} --edge-threshold 30"));
        assert_eq!(nodes.len(), most);
        let is_called =
            |node: &&String| edges.iter().any(|edge| edge.ends_with(&format!(" -> {node}")));
        assert_eq!(nodes.iter().filter(is_called).count(), most - 1);
    }
    let dot = sh(&format!("callgrind2dot {SHOP} --max-nodes 5"));
    ["functions left out", "dashed"].into_iter().for_each(|piece| assert_has(&dot, piece));
}

#[test]
fn root_leaf_and_depth_choose_a_region() {
    assert_eq!(shop("--root rank").0, ["rank", "weight", "by_weight"]);
    assert_eq!(shop("--root rank --depth 1").0, ["rank", "by_weight"]);
    assert_eq!(
        shop("--leaf by_weight").1,
        ["main -> rank", "rank -> by_weight"].map(String::from).into()
    );
    assert_eq!(shop("--leaf key --depth 1").0, ["lookup", "load", "text::key"]);
    assert_eq!(shop("--root main --leaf by_weight").0, ["main", "rank", "by_weight"]);
    assert!(shop("--root nowhere").0.is_empty());
}

#[test]
fn a_call_that_only_recurses_has_a_count_but_no_share() {
    assert!(shop("--expand-cycles").1.contains("term -> expr"));
    assert_has(
        &sh(&format!("callgrind2dot {SHOP} --expand-cycles --root expr")),
        "[label=\" 65,534×\"",
    );
}

#[test]
fn look_alikes_keep_what_tells_them_apart() {
    let text = "events: X\nfl=a.c\nfn=helper\n1 9\nfn=area(int)\n1 7\nfn=area(double)\n1 6\nfl=b.c\nfn=helper\n1 8\n";
    let script = format!("printf '{text}' | callgrind2dot");
    assert_eq!(graph(&script).0, ["helper (a.c)", "helper (b.c)", "area(int)", "area(double)"]);
    assert_has(&sh(&script), "packmode");
}

#[test]
fn options_change_names_colours_and_groups() {
    assert_has(&shop("--full-names").0.join("\n"), "weight(int)");
    let dot = |options: &str| sh(&format!("callgrind-strip {SHOP} | callgrind2dot {options}"));
    assert_eq!(dot("--cluster file").matches("subgraph cluster").count(), 3);
    let is_hottest = |options| {
        dot(options).lines().any(|line| line.contains("\"main\\n") && line.contains("#f48468"))
    };
    assert!(is_hottest("--color total") && !is_hottest(""));
}

#[test]
fn any_name_stays_text() {
    let shell = Shell::with("in", b"events: X\nfn=a\"b\\N <c>&d\x1b\x0c\xff\n1 1\n");
    assert_has(&shell.ok("callgrind2dot in").out, r#"[label="a\"b\\N <c>&amp;d\\x1b\\x0c\\xff\n"#);
    assert_has(&shell.ok("callgrind2vcg in").out, r#"label: "a\"b\\N <c>&d\\x1b\\x0c\\xff\n"#);
    assert_lacks(&shell.ok("callgrind2map in").out, "<c>");
}

#[test]
fn a_call_to_an_estimated_total_is_an_estimate() {
    let callers = sh("callgrind-report --function step samples/gprof/brief.gprof");
    assert_has(callers.lines().find(|line| line.ends_with("main")).unwrap(), "~37.0%");
}
