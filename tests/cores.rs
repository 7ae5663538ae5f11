//! A large callgrind file is read on all cores, and gives what it gives on one.

use std::fmt::Write;

use crate::support::{Shell, assert_has};

const FUNCTIONS: u64 = 6000;

/// As Callgrind writes it: with levels, inlined files, jumps, repeated blocks and relative positions.
/// Function n has a self cost of 10 n + 25, and `odd` adds lines after the block of each.
fn profile(odd: impl Fn(u64) -> &'static str) -> String {
    let mut text = String::from(
        "# callgrind format\ncreator: callgrind-3.19.0\npositions: instr line\nevents: Ir Dr\nfl=(1) a.c\n",
    );
    for n in 1..=FUNCTIONS {
        let (address, level) = (n << 12, if n % 7 == 0 { "'2" } else { "" });
        writeln!(text, "\nfn=({n}) f{}{level}\n{address:#x} 20 {n} 1", n % 4000).unwrap();
        text += &format!("+4 +1 {n}\n").repeat(9);
        text += "-2 -3 20\njcnd=1/2 +9 *\n* * \nfi=b.h\n+1 7 5\nfe=(1)\n";
        writeln!(text, "cfn=({})\ncalls=2 0x10 3\n* 21 {n}", n.div_ceil(2)).unwrap();
        text += odd(n);
    }
    text + &format!("totals: {} {FUNCTIONS}\n", total())
}

fn total() -> u64 {
    5 * FUNCTIONS * (FUNCTIONS + 1) + 25 * FUNCTIONS
}

/// The output and the messages, which must be the same on one core and on several, and from a pipe.
fn on_any_cores(command: &str, text: &str) -> String {
    let shell = Shell::with("in", text);
    let run = |cores, input| {
        shell.ok(&format!("{input} RAYON_NUM_THREADS={cores} {command} 2>&1 || echo failed")).out
    };
    let alone = run(1, "< in");
    assert!(run(2, "< in") == alone && run(5, "cat in |") == alone, "{command} differs");
    alone
}

#[test]
fn filters_and_views_give_the_same_on_any_number_of_cores() {
    let text = profile(|_| "");
    let merged = on_any_cores("callgrind-merge --strict", &text);
    assert!(merged.ends_with(&format!("totals: {} {FUNCTIONS}\n", total())));
    let report = Shell::with("in", &text).report("RAYON_NUM_THREADS=3 callgrind-merge in");
    assert_eq!(report.get("f5").own, [10 * (5 + 4005) + 2 * 25, 2]);
    for command in [
        "callgrind-strip --drop-function 'f1*'",
        "callgrind-merge --fold recursion,addresses",
        "callgrind-report --json",
        "callgrind-report --lines --all",
    ] {
        on_any_cores(command, &text);
    }
    on_any_cores(
        "callgrind-report --json",
        &on_any_cores("callgrind-merge --fold recursion", &text),
    );
}

#[test]
fn odd_lines_give_the_same_warnings_with_the_same_line_numbers() {
    let text = profile(|n| match n {
        2000 | 2700 => "+1 * -5\n",
        2001 | 5000 => "./app\n",
        2002 => "cfn=(99999)\ncalls=1 0 0\n* * 0\n",
        2500 => "unknown=1\n",
        3000 => "calls=1 0 0\n",
        3500 => "  +1 * 0\n+1 * 0\x0c\n# a comment\n",
        _ => "",
    });
    let line = 1 + text.lines().position(|line| line == "+1 * -5").unwrap();
    let said = on_any_cores("callgrind-merge", &text);
    assert_has(
        &said,
        &format!(":{line}: warning: a negative cost counts as 0 (and 1 more like it)"),
    );
    assert_has(&said, "`./app` (and 2 more like it)");
    assert_has(&said, "lacks its second line");
}

#[test]
fn a_warning_keeps_its_place_when_a_later_part_repeats_it() {
    let first = "creator: callgrind-3.19.0\nevents: Ir\nfn=f\n1 -5\n1 9\ntotals: 9\n";
    let without_line = "events: Ir\ncreator: other\nsummary: 1\nfn=f\n1 9\n";
    let large = profile(|n| if n == 5000 { "+1 * -5\n" } else { "" });
    let text = format!("{first}# callgrind format\n{without_line}{large}");
    let (_, warnings) = callgrind_tools::formats::read(text.as_bytes()).unwrap();
    assert_eq!(warnings[0].to_string(), "a negative cost counts as 0 (and 1 more like it)");
    assert_has(&warnings[1].to_string(), "the whole run cost 1");
}

#[test]
fn the_first_error_is_told_with_its_line() {
    let text = profile(|n| match n {
        3000 => "+1 * 5x\n",
        3001 => "positions: line instr\n",
        _ => "",
    });
    let line = 1 + text.lines().position(|line| line == "+1 * 5x").unwrap();
    assert_has(&on_any_cores("callgrind-merge", &text), &format!(":{line}: a cost or count is no"));
}

#[test]
fn a_cut_in_the_last_line_is_a_warning() {
    let text = profile(|_| "");
    let cut = &text[..text.rfind("\nfn=").unwrap()];
    assert_has(&on_any_cores("callgrind-merge", &format!("{cut}\n0x")), "cut short");
}

#[test]
fn positions_may_be_relative_across_functions_and_a_function_may_be_of_any_length() {
    let start = profile(|_| "");
    let mut text = start[..start.find("totals:").unwrap()].to_owned();
    (0..30_000).for_each(|n| write!(text, "fn=g{n}\n+1 +1 1\n").unwrap());
    text += "fn=long\n0x10 1 1\n";
    text += &"+1 +1 1\n-1 -1 1\njump=1 * *\n* *\n".repeat(100_000);
    writeln!(text, "totals: {} {FUNCTIONS}", total() + 30_000 + 200_001).unwrap();
    let merged = on_any_cores("callgrind-merge --strict", &text);
    assert_has(&merged, " long\n0x10 1 100001\n0x11 2 100000\njump=100000 0x10 1\n");
    assert_has(
        &merged,
        &format!(" g29999\n{:#x} {} 1\n", (FUNCTIONS << 12) + 35 + 30_000, 7 + 30_000),
    );
}

#[test]
fn many_cores_do_not_use_up_a_limited_address_space() {
    let shell = Shell::with("in", profile(|_| ""));
    let free = shell.ok("callgrind-merge in").out;
    for limit in (200_000..=400_000).step_by(20_000) {
        let script = format!("ulimit -v {limit}; RAYON_NUM_THREADS=32 callgrind-merge in");
        assert!(shell.ok(&script).out == free);
    }
}
