//! `callgrind-report --tree --leaf`.

use std::collections::BTreeMap;

use crate::support::{Report, SHOP, Shell, assert_has, sh};

/// The cost of each row as it is spelled, by the names from the leaf up, with `<` between them.
fn ways(tree: &str) -> BTreeMap<String, String> {
    let mut lines = tree.lines().skip(2).take_while(|line| !line.is_empty());
    let start = lines.next().unwrap().find("function").unwrap();
    let mut way: Vec<String> = Vec::new();
    let mut row = |line: &str| {
        let text = String::from_iter(line.chars().skip(start));
        let name = text.trim_start_matches(['├', '└', '│', ' ']);
        way.truncate((text.chars().count() - name.chars().count()) / 2);
        way.push(name.into());
        (way.join("<"), line.split_whitespace().next().unwrap().to_owned())
    };
    lines.map(&mut row).collect()
}

fn assert_ways(tree: &str, expected: &[(&str, &str)]) {
    let expected = expected.iter().map(|&(way, cost)| (way.to_owned(), cost.to_owned()));
    assert_eq!(ways(tree), expected.collect(), "{tree}");
}

const STACKS: &str = "main;a;copy;alloc 30\nmain;a;copy 5\nmain;b;copy;alloc;zero 10\n\
    main;b;copy 15\nmain;b;alloc 20\n";

fn of_stacks(options: &str) -> String {
    Shell::with("in", STACKS).ok(&format!("callgrind-report in --tree {options}")).out
}

#[test]
fn each_row_has_the_total_of_the_leaf_that_came_that_way() {
    assert_ways(
        &of_stacks("--leaf alloc"),
        &[
            ("alloc", "60"),
            ("alloc<copy", "40"),
            ("alloc<copy<a", "30"),
            ("alloc<copy<a<main", "30"),
            ("alloc<copy<b", "10"),
            ("alloc<copy<b<main", "10"),
            ("alloc<b", "20"),
            ("alloc<b<main", "20"),
        ],
    );
    // `alloc` itself has 30 of all 80 below `copy`.
    assert_has(&of_stacks("--leaf alloc"), "40  50.0%   37.5%  ├ copy");
}

#[test]
fn pairs_give_exact_callers_and_marked_shares_above_them() {
    // `copy` costs 35 below `a` and 25 below `b`, and its 40 in `alloc` are divided alike.
    assert_ways(
        &of_stacks("--leaf alloc --fold stacks"),
        &[
            ("alloc", "60"),
            ("alloc<copy", "40"),
            ("alloc<copy<a", "~23"),
            ("alloc<copy<a<main", "~23"),
            ("alloc<copy<b", "~16"),
            ("alloc<copy<b<main", "~16"),
            ("alloc<b", "20"),
            ("alloc<b<main", "20"),
        ],
    );
}

#[test]
fn a_cost_counts_for_the_innermost_leaf_so_all_leaves_have_their_self_costs() {
    for fold in ["", "--fold stacks"] {
        let mut roots = ways(&of_stacks(&format!("--leaf '*' --depth 0 {fold}")));
        roots.retain(|_, cost| cost != "0");
        let costs = Vec::from_iter(roots.values());
        assert_eq!(costs, ["50", "20", "10"], "{roots:?}");
        let both = ways(&of_stacks(&format!("--leaf copy --leaf alloc {fold}")));
        assert_eq!([&both["copy"], &both["alloc"]], ["20", "60"]);
    }
}

#[test]
fn a_recursion_counts_once() {
    let shell = Shell::with("in", "main;f;g;f 10\nmain;f 5\nmain;f;g 1\n");
    let tree = ways(&shell.ok("callgrind-report in --leaf f").out);
    let costs = ["f", "f<main", "f<g", "f<g<f<main"].map(|way| &tree[way]);
    assert_eq!(costs, ["16", "6", "10", "10"]);
}

#[test]
fn a_cycle_of_pairs_is_one_step() {
    let calls = "events: X\nfn=main\ncfn=a\ncalls=1 1\n1 30\nfn=a\n1 10\ncfn=b\ncalls=2 1\n1 35\n\
        fn=b\n1 12\ncfn=a\ncalls=1 1\n1 15\ncfn=x\ncalls=2 1\n1 8\nfn=x\n1 8\n";
    assert_ways(
        &Shell::with("in", calls).ok("callgrind-report in --leaf x").out,
        &[("x", "8"), ("x<b", "8"), ("x<b<main (through a cycle)", "8")],
    );
}

#[test]
fn the_callers_of_a_real_function_add_up_to_its_total() {
    let total = Report::of(&format!("cat {SHOP}")).get("malloc").total();
    let tree = ways(&sh(&format!("callgrind-report --leaf malloc --threshold 0 {SHOP}")));
    let number = |cost: &String| cost.replace(',', "").parse::<u64>().unwrap();
    let callers = tree.iter().filter(|(way, _)| way.matches('<').count() == 1);
    assert_eq!(number(&tree["malloc"]).to_string(), total);
    assert_eq!(callers.map(|(_, cost)| number(cost)).sum::<u64>().to_string(), total);
}

#[test]
fn what_is_left_out_is_said() {
    let pruned = of_stacks("--leaf alloc --threshold 20 --depth 2");
    assert_has(&pruned, "└ a (further callers left out)");
    assert_has(&pruned, "calls below 20% of the cost of alloc are left out");
    assert!(!ways(&pruned).contains_key("alloc<copy<b"));
    let missed = Shell::with("in", STACKS).ok("callgrind-report in --leaf aloc");
    assert_has(&missed.err, "nothing matches `aloc`; closest: alloc");
    assert_has(&Shell::new().error("callgrind-report --leaf a --root b"), "cannot be used with");
}

#[test]
fn exponentially_many_ways_end_at_a_hundred_thousand_rows() {
    // Both functions of each of 40 layers call both of the next.
    let mut text = format!("events: X\nfn=leaf\n1 {}\n", 1_u64 << 50);
    for (layer, side) in (0..40).flat_map(|layer| [(layer, "l"), (layer, "r")]) {
        text += &format!("fn={side}{layer}\n");
        let callees = match layer {
            39 => vec!["leaf".to_owned()],
            _ => Vec::from(["l", "r"].map(|side| format!("{side}{}", layer + 1))),
        };
        for callee in &callees {
            text += &format!("cfn={callee}\ncalls=1 1\n1 {}\n", (1 << 49) / callees.len());
        }
    }
    let tree = Shell::with("in", text).ok("callgrind-report in --leaf leaf --threshold 0").out;
    assert!((100_000..100_010).contains(&tree.lines().count()));
    assert_has(&tree, "(further callers left out)");
}
