//! The traps of Massif's and DHAT's files, on constructed ones.

use serde_json::json;

use crate::support::{Report, Shell, assert_has, assert_lacks, sample};

const ROOT: &str = "(heap allocation functions) malloc/new/new[], --alloc-fns, etc.";

/// Each snapshot is its bytes, its kind, and the one function that `main` has called.
fn massif(snapshots: &[(u64, &str, &str)]) -> Shell {
    let snapshot = |(number, &(bytes, kind, holder)): (usize, &(u64, &str, &str))| {
        let tree = format!(
            "n1: {bytes} {ROOT}\n n1: {bytes} 0x10: {holder} (app.c:3)\n  n0: {bytes} 0x20: main (app.c:9)\n"
        );
        fields(number, bytes, kind) + if kind == "empty" { "" } else { &tree }
    };
    Shell::with(
        "in",
        HEADER.to_owned() + &String::from_iter(snapshots.iter().enumerate().map(snapshot)),
    )
}

const HEADER: &str = "desc: (none)\ncmd: ./app\ntime_unit: ms\n";

fn fields(number: usize, bytes: u64, kind: &str) -> String {
    format!(
        "#---\nsnapshot={number}\n#---\ntime={number}\nmem_heap_B={bytes}\nmem_heap_extra_B=8\nmem_stacks_B=0\nheap_tree={kind}\n"
    )
}

fn with_tree(bytes: u64, tree: &str) -> Shell {
    Shell::with("in", format!("{HEADER}{}{tree}", fields(0, bytes, "peak")))
}

#[test]
fn snapshots_are_not_added_up_and_the_marked_one_stands_within_one_percent() {
    let shell =
        massif(&[(500, "detailed", "early"), (1000, "peak", "hold"), (1009, "detailed", "late")]);
    let report = shell.report("cat in");
    assert_eq!((report.totals[0], report.get("hold").total()), (1000, "1000".into()));
    assert_eq!(shell.ok("callgrind-report in").err, "");
}

#[test]
fn a_peak_that_massif_missed_is_its_largest_snapshot_and_is_marked() {
    for kind in ["peak", "detailed"] {
        let shell = massif(&[(100, kind, "early"), (900, "detailed", "late")]);
        assert_eq!(shell.report("any2callgrind in").get("late").total(), "~900");
        assert_has(&shell.ok("callgrind-report --strict in").out, "Massif has missed the peak");
    }
    let report = massif(&[(100, "detailed", "early"), (900, "empty", "")]).report("cat in");
    assert_eq!([report.get("early").own[0], report.get("(no stack)").own[0]], [100, 800]);
    assert_eq!(massif(&[(900, "empty", "")]).report("cat in").get("(no stack)").own[0], 900);
}

#[test]
fn bytes_below_the_threshold_count_and_make_totals_lower_bounds() {
    let tree = format!(
        "n2: 100 {ROOT}\n n2: 90 0x10: grow (app.c:3)\n  n0: 60 0x20: main (app.c:9)\n  \
         n0: 25 in 3 places, all below massif's threshold (1.00%)\n \
         n0: 10 in 1 place, below massif's threshold (1.00%)\n"
    );
    let unindented = String::from_iter(tree.lines().map(|line| line.trim().to_owned() + "\r\n"));
    for tree in [tree, unindented] {
        let report = with_tree(100, &tree).report("cat in");
        assert_eq!((report.totals[0], report.get("grow").own[0]), (100, 90));
        assert_eq!(report.get("main").total(), "≥60");
        assert_eq!(report.get("(below Massif's threshold)").inclusive[0], 35);
    }
}

#[test]
fn a_tree_that_contradicts_itself_is_an_error() {
    for (tree, cause) in [
        (format!("n1: 100 {ROOT}\n n0: 101 0x10: f (a.c:1)\n"), "hold more than the node"),
        (format!("n0: 101 {ROOT}\n"), "more than the heap"),
        (format!("n0: 100 {ROOT}\n n0: 1 0x10: f (a.c:1)\n"), "belongs to no tree"),
        (format!("n1: 100 {ROOT}\n{}", fields(1, 5, "empty")), "expected a node"),
    ] {
        assert_has(&with_tree(100, &tree).error("callgrind-report in"), cause);
    }
}

#[test]
fn a_tree_whose_stacks_would_take_its_square_is_refused() {
    let node = |depth| format!("n1: {} 0x{depth:x}: f (a.c:1)\n", 10_000 - depth);
    let tree = String::from_iter((0..10_000).map(node)) + "n0: 0 0x1: main (a.c:1)\n";
    assert_has(
        &with_tree(10_000, &tree).error("callgrind-report in"),
        "deeper than its indentation",
    );
}

#[test]
fn a_cut_within_a_snapshot_draws_a_warning() {
    let text = String::from_utf8(sample("samples/memory/barn.massif.gz")).unwrap();
    for end in ["heap_tree=peak\n", "stack_bales (barn.cpp:16)\n", "n1: 3000", "snapshot=49\n"] {
        let start = if end.starts_with('n') { text.find("=peak").unwrap() } else { 0 };
        let cut = &text[..start + text[start..].find(end).unwrap() + end.len()];
        let ran = Shell::with("in", cut).ok("callgrind-report in");
        assert_has(&ran.err, "cut short");
        assert_has(&ran.out, "4.37 MiB (peak) · incomplete");
    }
}

#[test]
fn an_xtree_in_massifs_layout_is_refused() {
    let text =
        format!("desc: xtree.produce_report\ncmd: ./app\ntime_unit: ms\n{}", fields(0, 1, "empty"));
    assert_has(&Shell::with("in", text).error("callgrind-report in"), "does not end in .ms");
}

/// Each stack is innermost first, and holds 10 bytes.
fn dhat<'a>(mode: &str, stacks: &[&'a [&'a str]]) -> Shell {
    let mut frames = vec!["[root]"];
    let mut site = |stack: &&'a [&'a str]| {
        frames.extend(*stack);
        let indexes = Vec::from_iter(frames.len() - stack.len()..frames.len());
        json!({"tb": 30, "tbk": 3, "mb": 20, "gb": 10, "eb": 0, "fs": indexes})
    };
    let sites = Vec::from_iter(stacks.iter().map(&mut site));
    let file =
        json!({"dhatFileVersion": 2, "mode": mode, "bklt": true, "pps": sites, "ftbl": frames});
    Shell::with("in", file.to_string())
}

fn mine(shell: &Shell) -> Vec<(String, u64)> {
    let report = shell.report("callgrind-strip --mine in");
    let holders = report.functions.into_iter().filter(|it| it.own[0] > 0);
    holders.map(|it| (it.name, it.own[0])).collect()
}

const MAIN: &str = "0x109100: main (app.cpp:9)";

#[test]
fn glibc_is_known_without_folders_or_objects() {
    let shell = dhat(
        "heap",
        &[
            &[
                "0x4841000: malloc (vg_replace_malloc.c:381)",
                "0x48F0000: strdup (strdup.c:42)",
                MAIN,
            ],
            &[
                "0x48A0000: _IO_file_doallocate (filedoalloc.c:101)",
                "0x48B0000: getw (getw.c:33)",
                MAIN,
            ],
            &["0x4860000: grow (mylib.c:5)", MAIN],
        ],
    );
    assert_eq!(mine(&shell), [("main".into(), 20), ("grow".into(), 10)]);
}

#[test]
fn inlined_code_without_folders_is_the_librarys_only_by_its_file() {
    let shell = dhat(
        "heap",
        &[
            &[
                "0x109100: allocate (allocator.h:1)",
                "0x109100: insert (hashtable.h:2)",
                "0x109100: get (tuple:3)",
                "0x109100: getline (stdio.h:120)",
                MAIN,
            ],
            &["0x109100: allocate (new_allocator.h:1)", "0x109100: reserve (pool.h:4)", MAIN],
        ],
    );
    assert_eq!(mine(&shell), [("main".into(), 10), ("reserve".into(), 10)]);
    let in_rust = dhat(
        "heap",
        &[&[
            "0x20: grow (mod.rs:1)",
            "0x20: next (de.rs:7)",
            "0x20: app::load (mod.rs:2)",
            "0x10: app::main (main.rs:3)",
        ]],
    );
    assert_eq!(mine(&in_rust), [("app::load".into(), 10)]);
    assert_has(&in_rust.ok("callgrind-report --mine in").err, "--fullpath-after=");
}

#[test]
fn a_recursion_repeats_an_address_without_being_inlined() {
    let walk = ["0x20: step (app.c:2)", "0x20: walk (app.c:5)"];
    let shell = dhat("heap", &[&[walk[0], walk[1], walk[0], walk[1], MAIN]]);
    let frames = shell.ok("any2callgrind in | grep '^# frame'").out;
    assert_eq!((frames.lines().count(), frames.matches("inlined").count()), (3, 1), "{frames}");
}

#[test]
fn static_functions_of_two_source_files_stay_apart() {
    let shell = dhat(
        "heap",
        &[
            &["0x20: grow (a.c:2)", MAIN],
            &["0x30: grow (b.c:2)", MAIN],
            &["0x40: fill() (stl_vector.h:2)", MAIN],
            &["0x50: fill() (app.cpp:2)", MAIN],
        ],
    );
    let report = shell.report("cat in");
    assert_eq!((report.all("grow").len(), report.get("fill").own[0]), (2, 20));
}

#[test]
fn the_crates_short_paths_still_tell_packages() {
    let main = "0x10: app::main (app/src/main.rs:3:9)";
    let shell = dhat(
        "rust-heap",
        &[
            &[
                "0x40: __rust_alloc (app/src/main.rs:1:1)",
                "0x20: ink_json::de::parse (ink-json-1.2.0/src/de.rs:5:1)",
                main,
            ],
            &[
                "0x50: alloc::vec::Vec<T>::push (src/vec/mod.rs:1:1)",
                "0x30: ink_json::map::new (src/map/mod.rs:8:1)",
                main,
            ],
        ],
    );
    assert_eq!(mine(&shell), [("app::main".into(), 20)]);
    assert_has(&shell.ok("callgrind-report --mine --lines in").out, "main.rs:3");
}

#[test]
fn stacks_that_were_cut_name_the_option_for_deeper_ones() {
    let shell = dhat(
        "heap",
        &[&["0x20: grow (a.c:2)", MAIN], &["0x20: grow (a.c:2)", "0x30: deep (a.c:7)"]],
    );
    assert_has(&shell.ok("any2callgrind in | callgrind-report").out, "--num-callers=100");
    assert_eq!(shell.report("cat in").get("main").total(), "≥10");
}

#[test]
fn other_modes_have_their_own_events_and_no_peak() {
    let copies = Report::of("cat samples/memory/copies.dhat.gz");
    assert_eq!(
        (copies.events, copies.totals),
        (vec!["copied".into(), "copies".into()], vec![519, 36])
    );
    let ad_hoc = json!({
        "dhatFileVersion": 2, "mode": "rust-ad-hoc", "bklt": false, "bsu": "units", "bksu": "events",
        "pps": [{"tb": 70, "tbk": 2, "fs": []}], "ftbl": ["[root]"],
    });
    let text = Shell::with("in", ad_hoc.to_string()).ok("callgrind-report in").out;
    assert_has(&text, "70 units");
    assert_lacks(&text, "peak");
}

#[test]
fn damaged_json_of_dhat_names_its_fault() {
    let text = String::from_utf8(sample("samples/memory/barn.dhat.gz")).unwrap();
    for (damaged, cause) in [
        (text.replace("Version\":2", "Version\":3"), "version 3"),
        (text.replace("\"fs\":[1,", "\"fs\":[999,"), "`ftbl` lacks"),
        (text.replace("\"gb\"", "\"xx\""), "lacks `gb`"),
        (text[..text.len() / 2].into(), "cut short"),
    ] {
        assert_has(&Shell::with("in", damaged).error("callgrind-report in"), cause);
    }
}
