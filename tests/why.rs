//! `--why` on dispatchers, recursion and the C library.

use crate::support::page::blocks;
use crate::support::{Shell, assert_has, assert_lacks};

/// A function, its self cost, and its calls: line, callee, count and cost.
type Block<'a> = (&'a str, u64, &'a [(u32, &'a str, u64, u64)]);

fn why(blocks: &[Block], arguments: &str) -> String {
    let mut text = String::from("creator: callgrind-3.19.0\nevents: Ir\nfl=/srv/app.c\n");
    for (function, own, calls) in blocks {
        text += &format!("fn={function}\n1 {own}\n");
        for (line, callee, count, cost) in *calls {
            text += &format!("cfn={callee}\ncalls={count} 1\n{line} {cost}\n");
        }
    }
    let total: u64 = blocks.iter().map(|(_, own, _)| own).sum();
    let shell = Shell::with("in", text + &format!("totals: {total}\n"));
    shell.ok(&format!("callgrind-report in --why {arguments}")).out
}

fn callers(answer: &str) -> Vec<&str> {
    let rows = answer.lines().skip_while(|line| !line.starts_with("distance")).skip(1);
    rows.take_while(|row| row.starts_with(' ')).map(|row| row.rsplit(' ').next().unwrap()).collect()
}

#[test]
fn a_loop_above_a_dispatcher_is_named_and_covers_all() {
    let answer = why(
        &[
            ("main", 0, &[(20, "run", 1, 110_070)]),
            ("run", 10, &[(3, "script", 1, 110_060)]),
            ("script", 10, &[(8, "run'2", 5, 110_050)]),
            ("run'2", 10_050, &[(3, "each", 5, 110_000), (3, "tick", 1000, 100_000)]),
            ("each", 0, &[(6, "run'2", 1000, 110_000)]),
            ("tick", 100_000, &[]),
        ],
        "tick",
    );
    assert_has(
        &answer,
        "The count multiplies by 200 in each at app.c:6: entered 5 times, it makes 1,000 calls to tick through run.\n\
         It multiplies by 5 in script at app.c:8: entered once, it makes 5 calls to each through run.\n",
    );
    assert_has(&answer, "~100.0%      5  each");
}

#[test]
fn a_recursion_and_its_loop_multiply_to_the_count() {
    let answer = why(
        &[
            ("main", 0, &[(13, "qs", 1, 1200)]),
            ("qs", 0, &[(8, "less", 200, 200), (10, "qs'2", 2, 1000)]),
            ("qs'2", 0, &[(8, "less", 1000, 1000), (10, "qs'2", 97, 4000)]),
            ("less", 1200, &[]),
        ],
        "less",
    );
    assert_has(
        &answer,
        "The count multiplies by 100 in qs at app.c:10: qs is entered once, and recursion adds 99 calls from there.\n\
         It multiplies by 12 in qs at app.c:8: entered 100 times, it makes 1,200 calls to less.\n\n",
    );
}

/// `eval` runs the callbacks of `sort` and `scan`, and some of them call `order`.
fn interpreter(orders: u64) -> String {
    why(
        &[
            ("main", 0, &[(1, "sort", 1, 70_000), (2, "scan", 1, 50_000)]),
            ("sort", 0, &[(10, "invoke", 700, 70_000)]),
            ("scan", 0, &[(20, "invoke", 500, 50_000)]),
            ("invoke", 0, &[(30, "eval", 1200, 120_000)]),
            ("eval", 120_000 - orders, &[(40, "order", orders, orders)]),
            ("order", orders, &[]),
        ],
        "order",
    )
}

#[test]
fn an_equal_count_leads_through_shared_functions() {
    assert_has(
        &interpreter(500),
        "in scan at app.c:20: entered once, it makes 500 calls to invoke",
    );
    assert_has(
        &interpreter(700),
        "in sort at app.c:10: entered once, it makes 700 calls to invoke",
    );
}

#[test]
fn where_pairs_cannot_tell_no_line_is_named() {
    let answer = interpreter(300);
    assert_has(&answer, "cannot tell which callers of invoke lead here, among sort and scan.");
    assert_has(&answer, "--separate-callers");
    assert_lacks(&answer, "app.c:");
}

#[test]
fn the_five_largest_of_many_factors_are_named() {
    let mut text = String::from("events: Ir\nfl=a.c\n");
    let mut count = 1;
    for depth in 0..8 {
        count *= depth + 2;
        text += &format!("fn=f{depth}\ncfn=f{}\ncalls={count} 1\n{} 1\n", depth + 1, depth + 1);
    }
    let answer = Shell::with("in", text + "fn=f8\n9 1\n").ok("callgrind-report in --why f8").out;
    let factors = answer.split(" multiplies by ").skip(1).map(|rest| &rest[..1]);
    assert_eq!(Vec::from_iter(factors), ["9", "8", "7", "6", "5"]);
    assert_has(&answer, "That way accounts for about 15,120 of the 362,880 calls.");
}

#[test]
fn a_plain_name_takes_the_costliest_variant_and_names_the_others() {
    let blocks: &[Block] = &[
        ("main", 0, &[(4, "strlen", 31, 100), (5, "__strlen_avx2", 9000, 9900)]),
        ("strlen", 100, &[]),
        ("__strlen_avx2", 9900, &[]),
    ];
    let answer = why(blocks, "strlen");
    assert_has(&answer, "\n__strlen_avx2 costs 9,900 (99.0%) in 9,000 calls.\n");
    assert_has(&answer, "The pattern also matches strlen with 100 (1.0%) in 31 calls.");
    let focus = Shell::with("in", "main;__strlen_avx2 9\nmain;strlen 1\nmain 5\n");
    assert_eq!(focus.report("callgrind-merge --focus strlen in").totals, [10]);
}

#[test]
fn start_up_frames_and_callers_without_a_share_are_left_out() {
    let stacks =
        "_start;__libc_start_main;main;hot;f 99999\n_start;__libc_start_main;main;rare;f 1\n";
    let answer = Shell::with("in", stacks).ok("callgrind-report in --why f").out;
    assert_eq!(callers(&answer), ["hot", "main"]);
    assert_has(&answer, "1 caller left out");
}

#[test]
fn a_dispatcher_with_too_many_alike_callers_gives_no_line() {
    let mut text = String::from("events: Ir\nfl=a.c\n");
    for index in 0..3000 {
        text += &format!(
            "fn=main\ncfn=loop{index}\ncalls=1 1\n1 220\nfn=loop{index}\ncfn=run\ncalls=20 1\n{} 220\n\
             fn=run\n2 20\ncfn=tick{index}\ncalls=20 1\n2 200\nfn=tick{index}\n3 200\n",
            10 + index
        );
    }
    let answer = Shell::with("in", text).ok("callgrind-report in --top 0 --why tick7").out;
    assert_has(&answer, "cannot tell which callers of run lead here");
    assert_has(&answer, "and 2,995 more.");
    assert_lacks(&answer, "a.c:");
}

#[test]
fn a_count_that_two_other_callers_have_together_proves_nothing() {
    let blocks: &[Block] = &[
        ("main", 0, &[(1, "a", 1, 9000), (1, "b", 1, 5400), (1, "c", 1, 3600)]),
        ("a", 0, &[(5, "run", 1000, 9000)]),
        ("b", 0, &[(6, "run", 600, 5400)]),
        ("c", 0, &[(7, "run", 400, 3600)]),
        ("run", 2000, &[(4, "hot", 1000, 8000), (4, "cold", 1000, 8000)]),
        ("hot", 8000, &[]),
        ("cold", 8000, &[]),
    ];
    for answer in ["hot", "cold"].map(|name| why(blocks, name)) {
        assert_has(&answer, "cannot tell which callers of run lead here");
        assert_lacks(&answer, "app.c:");
    }
}

#[test]
fn a_loop_over_a_callback_goes_to_the_only_caller_that_can_hold_it() {
    let answer = why(
        &[
            ("main", 0, &[(1, "few", 1, 42_000), (1, "many", 1, 15_000)]),
            ("few", 0, &[(20, "each", 3, 42_000)]),
            ("many", 0, &[(21, "each", 500, 15_000)]),
            ("each", 29_000, &[(19, "f", 3000, 24_000), (19, "g", 500, 4000)]),
            ("f", 24_000, &[]),
            ("g", 4000, &[]),
        ],
        "f",
    );
    assert_has(
        &answer,
        "by 1,000 in each at app.c:19: entered 3 times, it makes 3,000 calls to f.\n",
    );
    assert_has(&answer, "by 3 in few at app.c:20");
    assert_eq!(callers(&answer), ["each", "few", "main"]);
}

#[test]
fn the_page_has_each_sentence_of_the_answer() {
    let (shell, calc) = (Shell::new(), "samples/recursion/calc.callgrind.gz");
    let answer = shell.ok(&format!("callgrind-report --why spin {calc}")).out;
    let sentences: Vec<_> = answer.lines().skip(3).take_while(|line| !line.is_empty()).collect();
    let answers = blocks(&shell.ok(&format!("callgrind2html {calc}")).out)["answers-all"].clone();
    let is_same = |of_page: &serde_json::Value| {
        of_page
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["text"].as_str().unwrap())
            .eq(sentences.clone())
    };
    assert!(sentences.len() > 2 && answers.as_object().unwrap().values().any(is_same), "{answer}");
}
