//! The limits of `callgrind-diff`, its Markdown, and inputs that are cut short.

use callgrind_tools::formats;
use serde_json::Value;

use crate::support::{SHOP, Shell, assert_has, assert_lacks, sample};

fn profiles() -> Shell {
    let profile = |parse: u32, misses: u32, more: &str| {
        format!(
            "events: Ir Miss\nfn=main\n1 800\ncfn=parse\ncalls=1 0\n1 {} {misses}\nfn=parse\n1 {parse} {misses}\n\
             cfn=operator==\ncalls=1 0\n1 100\nfn=operator==\n1 100\n{more}",
            parse + 100
        )
    };
    Shell::with("old", profile(100, 10, "")).and("new", profile(120, 20, "fn=fresh\n1 1\n"))
}

#[test]
fn each_limit_holds_or_breaks_on_its_own_figure() {
    let shell = profiles();
    for (options, status) in [
        ("--fail-above 2.1", 0),
        ("--fail-above 2.09", 1),
        ("--fail-above parse=10", 0),
        ("--fail-above parse=9.9", 1),
        ("--fail-above operator===0", 0),
        ("--fail-above fresh=1000000", 1),
        ("--max-cost 1,021", 0),
        ("--max-cost 1020", 1),
        ("--max-cost '*r*=221'", 0),
        ("--max-cost '*r*=220'", 1),
        ("--event Ir --event Miss --fail-above 99", 1),
        ("--event Miss,Ir --fail-above 100 --max-cost 20", 0),
        ("--normalize --fail-above parse=8", 0),
        ("--normalize --fail-above parse=7", 1),
    ] {
        assert_eq!(
            shell.run(&format!("callgrind-diff old new {options}")).status,
            status,
            "{options}"
        );
    }
}

#[test]
fn every_broken_limit_is_listed() {
    let ran = profiles().run("callgrind-diff old new --json --event Ir,Miss --fail-above 50 --fail-above parse=5 --max-cost 9");
    assert_eq!((ran.status, ran.err.lines().count()), (1, 4), "{}", ran.err);
    assert_has(&ran.err, "the total of parse in Miss grew by 100.00%, which is more than 5%");
    let json: Value = serde_json::from_str(&ran.out).unwrap();
    let passed: Vec<_> =
        json["limits"].as_array().unwrap().iter().map(|it| it["passed"] == true).collect();
    assert_eq!((&json["event"], passed), (&"Ir".into(), vec![true, false, false, false, false]));
}

#[test]
fn a_gate_never_passes_by_accident() {
    let shell = profiles();
    assert_has(&shell.error("callgrind-diff old new --fail-above prase=5"), "matches in neither");
    assert_has(
        &shell.error("callgrind-diff old new --normalize --fail-above 5"),
        "needs a pattern",
    );
    assert_has(&shell.error("echo 'events: Ir' | callgrind-diff old - --fail-above 5"), "no cost");
    shell.ok(&format!("head -n 9000 {SHOP} > cut; callgrind-diff {SHOP} cut"));
    for arguments in
        [format!("{SHOP} cut --fail-above 2"), format!("cut {SHOP} -q --mine --max-cost 999999999")]
    {
        assert_has(&shell.error(&format!("callgrind-diff {arguments}")), "cut short");
    }
}

#[test]
fn a_cut_within_a_line_is_noticed_wherever_the_writer_ends_its_lines() {
    let cachegrind =
        b"cmd: ./mill\nevents: Ir\nfl=mill.c\nfn=grind\n4 30\nfn=sift\n9 20\nsummary: 50\n";
    let files = [
        "oprofile/multi-gdf.txt",
        "perf/stacks.txt.gz",
        "modern/blog.folded.gz",
        "modern/blog.callgrind.gz",
    ];
    for (whole, has_end_mark) in files
        .map(|it| (sample(&format!("samples/{it}")), false))
        .into_iter()
        .chain([(cachegrind.into(), true)])
    {
        let whole = &whole[..whole.len().min(9000)];
        for length in (1..whole.len() - 1).step_by(whole.len().div_ceil(300)) {
            if let Ok((_, warnings)) = formats::read(&whole[..length]) {
                let is_hidden = whole[length - 1] == b'\n' && !has_end_mark;
                assert!(
                    is_hidden || warnings.iter().any(|it| it.is_cut),
                    "{length} of {}",
                    whole.len()
                );
            }
        }
    }
    let whole = [
        &cachegrind[..cachegrind.len() - 1],
        b"events: X\nfn=f\n1 5\ntotals: 5",
        &sample("samples/modern/orders.yappi.gz"),
    ];
    assert!(whole.iter().all(|text| formats::read(*text).unwrap().1.is_empty()));
}

#[test]
fn markdown_keeps_names_as_text_and_fits_a_comment() {
    let name = "a|b`c <img>@me";
    let rows = (0..5000).map(|number| format!("main;{}{number} 1\n", "x".repeat(900)));
    let shell = Shell::with("old", "main;x 1\n")
        .and("new", format!("main;{name} 90000\n") + &String::from_iter(rows));
    let ran = shell.run("callgrind-diff old new --markdown --all --fail-above 1");
    assert_eq!(ran.status, 1);
    assert!(ran.out.starts_with("### Failed: 1 of 1 limits broken\n") && ran.out.len() < 65_536);
    assert_has(
        ran.out.lines().find(|line| line.starts_with("1. ")).unwrap(),
        &format!("90,000 in `` {name} ``"),
    );
    assert_has(&ran.out, r"| new | `` a\|b`c <img>@me `` |");
    assert_lacks(&profiles().ok("callgrind-diff old new --markdown --fail-above 9").out, "Failed");
}
