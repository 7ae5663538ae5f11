//! The causes that `callgrind-diff` names.

use serde_json::{Value, json};

use crate::support::causes::assert_causes_agree;
use crate::support::{Shell, assert_has, assert_lacks, profile_samples, sh};

const SHOPS: &str = "samples/shop/shop-10000.callgrind samples/shop/shop-20000.callgrind";

fn causes(shell: &Shell, arguments: &str) -> Vec<Value> {
    let out = shell.ok(&format!("callgrind-diff --json {arguments}")).out;
    serde_json::from_value(serde_json::from_str::<Value>(&out).unwrap()["causes"].take()).unwrap()
}

/// Function, callee and change.
fn of_stacks(old: &str, new: &str, options: &str) -> Value {
    let all = causes(&Shell::with("old", old).and("new", new), &format!("old new {options}"));
    all.iter().map(|it| json!([it["function"], it["callee"], it["change"]])).collect()
}

#[test]
fn the_shops_change_starts_in_audit() {
    let sentence = "audit at app.cpp:18 calls check_row 20,000 times, not 10,000: +50,573,000";
    for options in ["", "--mine", "--sort total"] {
        let out = sh(&format!("callgrind-diff {options} {SHOPS}"));
        assert!(out.lines().nth(3).unwrap().starts_with(sentence), "{out}");
        assert_has(&out, "(99.8% of the change)\nUnexplained: +");
    }
    let back = causes(&Shell::new(), "samples/shop/shop-{2,1}0000.callgrind");
    assert_eq!((back.len(), &back[0]["line"]), (1, &json!(18)));
    assert!(back[0]["change"].as_i64().unwrap() < -50_000_000);
}

#[test]
fn a_function_that_is_only_called_more_often_is_no_cause() {
    let profile = |first: u32, calls: u32, body: u32| {
        format!(
            "events: Ir\nfl=a.c\nfn=main\n{first} 1\ncfn=f\ncalls={calls} 0\n+1 {}\n\
             fn=f\n+9 {calls}\n+1 {}\ncfn=g\ncalls={calls} 0\n+1 {}\nfn=g\n+9 {}\n",
            calls * (body + 51),
            calls * body,
            calls * 50,
            calls * 50
        )
    };
    let shell = Shell::with("old", profile(1, 10, 9)).and("new", profile(6, 30, 19));
    let row = |function, line, callee: Value, change| json!({"function": function, "file": "a.c", "line": line, "callee": callee, "change": change});
    assert_eq!(
        causes(&shell, "old new"),
        [row("main", 7, json!("f"), 20 * 60), row("f", 17, json!(null), 30 * 10)]
    );
    assert_has(&shell.ok("callgrind-diff old new").out, "Nothing is left unexplained.");
}

#[test]
fn stacks_tell_more_calls_from_a_costlier_body() {
    let old = "main;a;lib 1000\nmain;b;lib 1000\nmain;c;x 500\nmain;c;y 500\n";
    let with = |from: &str, to: &str| of_stacks(old, &old.replace(from, to), "");
    assert_eq!(with("a;lib 1000", "a;lib 3000"), json!([["a", "lib", 2000]]));
    assert_eq!(with("lib 1000", "lib 2000"), json!([["lib", null, 2000]]));
    assert_eq!(with(" 500", " 1500"), json!([["main", "c", 2000]]));
    assert_eq!(with("y 500", "y 500\nmain;c;z;lib 700"), json!([["c", "z", 700]]));
    assert_eq!(with("main;c;y 500\n", ""), json!([["c", "y", -500]]));
}

#[test]
fn a_change_within_sampling_noise_has_no_cause() {
    let shell =
        Shell::with("old", "main;a 1000\nmain;b 1000\n").and("new", "main;a 1050\nmain;b 990\n");
    assert_has(&shell.ok("callgrind-diff old new").out, "within sampling noise (±127)");
    assert!(causes(&shell, "old new").is_empty());
    assert_lacks(&sh(&format!("callgrind-diff {SHOPS}")), "noise");
}

#[test]
fn normalize_compares_shares() {
    let (old, new) = ("main;a 6000\nmain;b 4000\n", "main;a 12000\nmain;b 8000\n");
    assert_eq!(of_stacks(old, new, "--normalize"), json!([]));
    let shell = Shell::with("old", old).and("new", "main;a 18000\nmain;b 2000\n");
    let out = shell.ok("callgrind-diff --normalize old new").out;
    assert_has(&out.split_whitespace().collect::<Vec<_>>().join(" "), "60.0% 90.0% +30.0% a");
}

#[test]
fn groups_and_filters_work_as_in_the_report() {
    let json = |options| {
        serde_json::from_str::<Value>(&sh(&format!("callgrind-diff --json {options} {SHOPS}")))
            .unwrap()
    };
    let groups = json("--group object")["groups"].take();
    assert_eq!(
        groups.as_array().unwrap().iter().map(|it| it["change"].as_i64().unwrap()).sum::<i64>(),
        50_673_000
    );
    assert_eq!(json("--filter check_row")["functions"].as_array().unwrap().len(), 1);
}

/// Each line with `/*KIND|old|new*/` has `old` in its place, or `new` in the build of that kind.
/// There, three lines at the top move all others down.
fn variant(source: &str, kind: &str) -> (String, usize) {
    let (mut text, mut planted) = (if kind.is_empty() { "" } else { "\n\n\n" }.to_owned(), 0);
    for line in source.lines() {
        let pieces =
            line.split_once("/*").and_then(|(before, rest)| Some((before, rest.split_once("*/")?)));
        text += &match pieces
            .map(|(before, (choice, after))| (before, choice.split('|').collect::<Vec<_>>(), after))
        {
            Some((before, choice, after)) if choice[0] == kind => {
                planted = text.matches('\n').count() + 1;
                [before, choice[2], after, "\n"].concat()
            }
            // A line that is new in one build is missing from the others.
            Some((before, choice, _)) if choice[1].is_empty() && before.trim().is_empty() => {
                String::new()
            }
            Some((before, choice, after)) => [before, choice[1], after, "\n"].concat(),
            None => [line, "\n"].concat(),
        };
    }
    (text, planted)
}

const C: &str = r#"#include <stdlib.h>
    #define APART __attribute__((noinline))
    volatile long sink;
    APART long churn(long n) { long sum = 0; while (n--) sum += sink; return sum; }
    APART int order(long a, long b) {
        sink += churn(2);
        /*callback||sink += churn(40);*/
        return (a > b) - (a < b);
    }
    int compare(const void *a, const void *b) { return order(*(const long *)a, *(const long *)b); }
    APART void scan(void) {
        sink = 1;
        for (int i = 0; i < /*loop|300|900*/; i++) sink += churn(50);
    }
    APART long mix(long x) {
        x = x * 31 + sink;
        x ^= /*body|sink|sink / (x + 7) + sink % (x + 9) + sink / (x + 11) + sink * sink*/;
        return x + sink;
    }
    APART long descend(int depth) {
        if (depth == 0) return sink;
        long sum = 0; for (int side = 0; side < 2; side++) sum += descend(depth - 1);
        return sum + sink;
    }
    int main(void) {
        static long all[500];
        for (int i = 0; i < 500; i++) all[i] = i * 7919 % 503;
        SORT;
        scan();
        for (int i = 0; i < 9000; i++) sink = mix(i) & 7;
        for (int i = 0; i < /*improvement|900|100*/; i++) sink = churn(60) & 7;
        return descend(DEPTH) & 0;
    }"#;

const RUST: &str = r#"use std::hint::black_box as opaque;
    #[inline(never)] fn churn(n: u64) -> u64 { let mut sum = 0; for i in 0..n { sum ^= opaque(i) } sum }
    #[inline(never)] fn order(a: u64, b: u64) -> std::cmp::Ordering {
        opaque(churn(opaque(2)));
        /*callback||opaque(churn(opaque(40)));*/
        a.cmp(&b)
    }
    #[inline(never)] fn scan() {
        for _ in 0../*loop|300|900*/ { opaque(churn(opaque(50))); }
    }
    #[inline(never)] fn mix(mut x: u64) -> u64 {
        x = x * 31 + 1;
        x ^= /*body|x >> 3|(x * x) % (x + 7) + (x * 5) / (x + 9) + (x * 77) % (x + 11)*/;
        x + 2
    }
    #[inline(never)] fn descend(depth: u32) -> u64 {
        if depth == 0 { return opaque(1); }
        let sum = opaque(descend(depth - 1)) + opaque(descend(depth - 1));
        sum + 1
    }
    fn main() {
        let mut all: Vec<u64> = (0..500).map(|i| i * 7919 % 503).collect();
        all.sort_by(|a, b| order(*a, *b));
        scan();
        for i in 0..9000 { opaque(mix(opaque(i))); }
        for _ in 0../*improvement|900|100*/ { opaque(churn(opaque(60))); }
        opaque(descend(opaque(DEPTH)));
    }"#;

#[test]
#[ignore = "needs gcc, g++, rustc and valgrind"]
fn the_first_cause_is_the_planted_line() {
    let cpp = format!(
        "#include <algorithm>\n{}",
        C.replace(
            "SORT",
            "std::sort(all, all + 500, [](long a, long b) { return order(a, b) < 0; })"
        )
    );
    for (file, source, build) in [
        ("app.c", C.replace("SORT", "qsort(all, 500, sizeof *all, compare)"), "gcc -g -O1"),
        ("app.cpp", cpp, "g++ -g -O1"),
        ("app.rs", RUST.into(), "rustc -g -O"),
    ] {
        let shell = Shell::new();
        let record = |kind: &str| {
            let (text, mut planted) = variant(&source, kind);
            if kind == "recursion" {
                planted =
                    text.lines().position(|line| line.contains("descend(depth - 1)")).unwrap() + 1;
            }
            std::fs::write(
                shell.path(file),
                text.replace("DEPTH", if kind == "recursion" { "13" } else { "10" }),
            )
            .unwrap();
            shell.ok(&format!("{build} {file} -o app; valgrind -q --tool=callgrind --callgrind-out-file=out.{kind} ./app"));
            planted
        };
        record("");
        for kind in ["callback", "loop", "body", "recursion", "improvement"] {
            let planted = record(kind);
            let all = causes(&shell, &format!("out. out.{kind}"));
            assert!(all[0]["file"].as_str().unwrap().ends_with(file), "{file} {kind}: {all:?}");
            assert_eq!(all[0]["line"], planted, "{file} {kind}: {all:?}");
            assert_eq!(all[0]["change"].as_i64().unwrap() < 0, kind == "improvement");
        }
    }
}

/// An interpreter whose script calls `gsub` this often, each time with 100 callbacks.
fn interpreter(times: u64) -> String {
    let (callbacks, gsub) = (100 * times, 100_000 * times);
    let total = 50_000 + gsub;
    format!(
        "creator: callgrind-3.19.0\nevents: Ir\nfl=/srv/vm.c\nfn=main\ncfn=execute\ncalls=1 1\n1 {total}\n\
         fn=execute\ncfn=precall\ncalls={} 1\n10 {total}\n\
         fn=precall\ncfn=print\ncalls=500 1\n20 50000\ncfn=gsub\ncalls={times} 1\n20 {gsub}\n\
         fn=print\n50 50000\nfn=gsub\n30 {}\ncfn=execute'2\ncalls={callbacks} 1\n31 {}\n\
         fn=execute'2\n11 {}\ncfn=precall'2\ncalls={callbacks} 1\n10 {upper}\n\
         fn=precall'2\ncfn=upper\ncalls={callbacks} 1\n20 {upper}\nfn=upper\n40 {upper}\ntotals: {total}\n",
        500 + times,
        gsub / 5,
        gsub / 5 * 4,
        gsub / 5,
        upper = gsub / 5 * 3,
    )
}

#[test]
fn one_exact_total_explains_a_change_within_a_cycle() {
    let shell = Shell::with("old", interpreter(1)).and("new", interpreter(3));
    let only = json!({"function": "precall", "file": "/srv/vm.c", "line": 20, "callee": "gsub", "change": 200_000});
    assert_eq!(causes(&shell, "old new"), [only]);
}

#[test]
fn a_tiny_change_has_a_cause_only_if_it_breaks_a_limit() {
    let profile = |cost| format!("events: Ir\nfl=a.c\nfn=main\n1 1000000\nfn=f\n5 {cost}\n");
    let shell = Shell::with("old", profile(100)).and("new", profile(111));
    assert_eq!(causes(&shell, "old new --fail-above 1"), [] as [Value; 0]);
    assert_has(&shell.ok("callgrind-diff old new").out, "No cause reaches 0.1% of the run.");
    let broken = shell.run("callgrind-diff --fail-above f=5 old new");
    assert_eq!(broken.status, 1);
    assert_has(&broken.out, "f at a.c:5 spends 111 itself, not 100: +11");
}

#[test]
fn a_slower_machine_is_no_cause_and_hides_none() {
    let stacks = |speed: u64, parse: u64| {
        let others = (0..10).map(|index| format!("main;f{index} {}\n", 100 * speed));
        String::from_iter(others) + &format!("main;parse {}\n", parse * speed)
    };
    assert_eq!(of_stacks(&stacks(10, 50), &stacks(13, 50), ""), json!([]));
    assert_eq!(of_stacks(&stacks(10, 50), &stacks(13, 150), ""), json!([["parse", null, 1300]]));
    let shell = Shell::with("old", stacks(10, 50)).and("new", stacks(13, 150));
    let out = shell.ok("callgrind-diff old new").out;
    assert_has(&out, "parse spends 1,950 itself, not the expected 650: +1,300");
    assert_has(&out, "The rest changed by +30% throughout");
}

#[test]
fn samples_say_where_they_cannot_tell_a_call_from_its_callee() {
    let stacks = |cost| format!("main (a.py:3);work (a.py:9) {cost}\nmain (a.py:4) 1000\n");
    let out =
        Shell::with("old", stacks(1000)).and("new", stacks(3000)).ok("callgrind-diff old new").out;
    assert_has(&out, "cannot tell the first cause from a change in a.main at a.py:3.");
}

#[test]
fn lines_are_found_again_after_more_edits_than_shifts_are_tried() {
    let profile = |is_new: bool| {
        let function = |index: u32| {
            let line = 10 * index + 1 + u32::from(is_new) * index;
            let cost = if is_new && index == 70 { 9000 } else { 1000 };
            format!("fn=f{index}\n{line} 500\n{} {cost}\n", line + 1)
        };
        String::from("events: Ir\nfl=a.c\n") + &String::from_iter((0..100).map(function))
    };
    let all = causes(&Shell::with("old", profile(false)).and("new", profile(true)), "old new");
    assert_eq!((all.len(), &all[0]["line"], &all[0]["change"]), (1, &json!(772), &json!(8000)));
}

#[test]
fn words_and_figures_agree_between_samples_of_every_format() {
    let mut checked = 0;
    for pair in profile_samples().windows(2) {
        let (old, new) = (&pair[0], &pair[1]);
        for options in [format!("'{old}' '{new}'"), format!("--mine '{new}' '{old}'")] {
            let ran = Shell::new().run(&format!("callgrind-diff --top 0 {options}"));
            checked += if ran.status == 0 { assert_causes_agree(&ran.out) } else { 0 };
        }
    }
    assert!(checked > 200, "{checked}");
}
