//! The tree and the graph of a change.

use crate::support::{Shell, assert_has, assert_lacks, sh};

const OLD: &str = "samples/shop/shop-10000.callgrind";
const NEW: &str = "samples/shop/shop-20000.callgrind";

fn shell() -> Shell {
    Shell::with("old", "main;a;lib 1000\nmain;b;lib 5000\nmain;c;gone 4000\nmain;same 9000\n")
        .and("new", "main;a;lib 7000\nmain;b;lib 5000\nmain;c;fresh 4000\nmain;same 9000\n")
}

fn rows(out: &str) -> Vec<String> {
    let rows = out.lines().skip_while(|line| !line.contains("old total")).skip(1);
    let rows = rows.take_while(|line| !line.is_empty());
    rows.map(|row| Vec::from_iter(row.split_whitespace()).join(" ")).collect()
}

#[test]
fn the_tree_of_stacks_has_each_changed_path_even_where_changes_cancel() {
    assert_eq!(
        rows(&shell().ok("callgrind-diff --tree old new").out),
        [
            "19,000 25,000 +6,000 main",
            "1,000 7,000 +6,000 ├ a",
            "1,000 7,000 +6,000 │ └ lib",
            "4,000 4,000 0 └ c",
            "4,000 -4,000 gone ├ gone",
            "4,000 +4,000 new └ fresh",
        ]
    );
}

#[test]
fn the_tree_of_pairs_leads_to_the_calls_that_grew() {
    let out = sh(&format!("callgrind-diff --tree {OLD} {NEW}"));
    assert_has(&rows(&out)[3], "50,580,759 101,153,759 +50,573,000 +10,000 └ check_row");
    assert_lacks(&out, "rank");
    let cut = sh(&format!("callgrind-diff --tree --depth 1 {OLD} {NEW}"));
    assert_has(rows(&cut).last().unwrap(), "└ report (deeper calls left out)");
    assert_has(&sh(&format!("callgrind-diff --tree {OLD} {OLD}")), "no call has changed");
}

#[test]
fn a_tree_in_markdown_says_how_many_rows_it_leaves_out() {
    let stacks = |cost| String::from_iter((0..80).map(|index| format!("main;f{index} {cost}\n")));
    let shell = Shell::with("old", stacks(1000)).and("new", stacks(9000));
    let out = shell.ok("callgrind-diff --tree --threshold 1 --markdown old new").out;
    assert_has(&out, "| `├ f0` |");
    assert_has(&out, "31 more rows left out");
}

/// The red and the blue of a node's fill.
fn color(dot: &str, label: &str) -> [u8; 2] {
    let node = dot.lines().find(|line| line.contains(&format!("[label=\"{label}"))).expect(label);
    let fill = node.split_once("fillcolor=\"#").unwrap().1;
    [0, 4].map(|at| u8::from_str_radix(&fill[at..at + 2], 16).unwrap())
}

#[test]
fn a_graph_with_a_base_has_growth_as_colour() {
    let dot = shell().ok("callgrind2dot --base old new").out;
    let ([red, blue], [less_red, more_blue]) =
        (color(&dot, r"a\ntotal +6,000  self 0"), color(&dot, r"gone (gone)\ntotal -4,000"));
    assert!(red > blue && less_red < more_blue, "{dot}");
    assert_eq!(color(&dot, r"same\nunchanged"), [255, 255]);
    assert_eq!(
        color(&shell().ok("callgrind2dot --color self --base old new").out, r"a\n"),
        [255, 255]
    );

    let below = shell().ok("callgrind2dot --base old --leaf gone new");
    assert_eq!((below.out.matches("fillcolor").count(), &*below.err), (3, ""));
    let few = sh(&format!("callgrind2dot --max-nodes 3 --base {OLD} {NEW}"));
    assert_eq!(few.matches("fillcolor").count(), 3);
    assert_has(&few, "changed functions left out");
    assert_has(&few, "style=dashed");
    assert_lacks(&few, "5000");
    assert!(shell().ok("callgrind2vcg --base old new").out.is_ascii());
}
