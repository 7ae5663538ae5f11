//! The limits of `callgrind-diff`, its Markdown, and inputs that are cut short.

use callgrind_tools::formats;
use serde_json::Value;

use crate::support::{Command, Role, SHOP, Shell, assert_has, assert_lacks, sample};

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
fn every_written_file_carries_that_its_input_was_incomplete() {
    let writes_profile = |it: &Command| {
        it.writes_callgrind() || ["callgrind2folded", "callgrind2pprof"].contains(&&*it.name)
    };
    for command in Command::all().into_iter().filter(writes_profile) {
        let whole = sample(command.sample);
        let shell = Shell::with("whole", &whole).and("cut", &whole[..whole.len() * 3 / 5]);
        shell.ok(&format!("{}; {}", command.line("whole", "old"), command.line("cut", "new")));
        shell.ok("callgrind-diff old old --fail-above 0");
        for inputs in ["old new", "new old", "old <(callgrind-merge new old | callgrind-strip)"] {
            let message = shell.error(&format!("callgrind-diff -q {inputs} --fail-above 500"));
            assert_has(&message, "no limit can be checked, because it is incomplete");
        }
    }
}

#[test]
fn every_heading_says_that_an_input_is_incomplete() {
    let shell = Shell::new();
    shell.ok(&format!("head -n 9000 {SHOP} > cut; callgrind-merge cut -o stored"));
    for command in Command::with_roles(&[Role::View, Role::Diff]) {
        let unpacked = shell.ok(&format!("{} | gzip -dcf", command.line("stored", "-"))).out;
        assert_has(&unpacked.to_lowercase(), "incomplete");
    }
    assert_has(&shell.ok("callgrind-report --json stored").out, r#""incomplete":true"#);
    assert_has(&shell.ok("callgrind-diff --json stored cut").out, r#""incomplete":true"#);
    assert_has(&shell.ok("callgrind-diff --markdown stored cut").out, "new: incomplete");
}

#[test]
fn lost_cost_of_any_kind_makes_an_input_incomplete() {
    let shell = Shell::with("old", "main;a 50\nmain;b 50\n").and("empty", "");
    let status = |new: &str| {
        shell.run(&format!("{new} | callgrind-merge | callgrind-diff old - --fail-above 5")).status
    };
    assert_eq!(status(r"printf 'main;a 50\nmain;b 9O\nmain;c 1\n'"), 2);
    assert_eq!(status(r"printf 'main;a 50\nDone.\nmain;b 50\n'"), 0);
    assert_eq!(status("callgrind-merge old | sed '/^0 50$/d'"), 2);
    assert_eq!(status("callgrind-merge old empty"), 2);
    shell.ok("touch sum; callgrind-merge old sum > sum; callgrind-diff old sum --fail-above 0");

    // Only the parts of the cut input are marked.
    shell.ok("printf 'main;a 5' > cut; callgrind-split old cut -d pieces");
    assert_eq!(status("cat pieces/*1"), 0);
    assert_eq!(status("cat pieces/*2"), 2);
}

#[test]
fn no_limit_passes_on_a_function_that_has_only_lost_its_name() {
    let shell = Shell::new();
    let data = "samples/perf-data/fp.data.gz";
    shell.ok(&format!("perf2callgrind --symfs samples/perf-data {data} -o named"));
    shell.ok(&format!("callgrind-diff named {data} --fail-above 1"));
    for nameless in [
        data.to_owned(),
        format!("--mine {data}"),
        format!("<(callgrind-strip {data})"),
        format!("<(callgrind-strip --keep-function '*clone*' {data} | callgrind-merge)"),
        format!("<(callgrind2pprof {data})"),
    ] {
        for inputs in [format!("named {nameless}"), format!("{nameless} named")] {
            for limit in ["--fail-above main=5", "--max-cost main=999999999999"] {
                let message = shell.error(&format!("callgrind-diff -q {inputs} {limit}"));
                assert_has(&message, "code in mill has lost its names");
            }
        }
    }
}

#[test]
fn a_function_that_is_gone_passes_beside_code_that_never_had_names() {
    let profile = |object: &str, functions: &[(&str, u32)]| {
        let blocks = functions.iter().map(|(name, cost)| format!("fn={name}\n0 {cost}\n"));
        format!(
            "events: Ir\nob=/lib/libz.so\nfn=0x10\n0 300\nob={object}\n{}",
            String::from_iter(blocks)
        )
    };
    for (new, status) in [
        (profile("/b/app", &[("main", 100), ("0x20", 2)]), 0),
        (profile("/b/app", &[("main", 100), ("0x20", 2), ("0x30", 900)]), 2),
        (profile("/b/app-new", &[("0x40", 100), ("0x30", 900)]), 2),
        (profile("/b/app", &[("main", 100), ("hot", 500), ("0x30", 900)]), 0),
    ] {
        let shell =
            Shell::with("old", profile("/a/app", &[("main", 100), ("hot", 500), ("0x20", 1)]));
        let ran = shell.and("new", &new).run("callgrind-diff old new --fail-above hot=5");
        assert_eq!(ran.status, status, "{new}{}", ran.err);
    }
}

#[test]
fn shares_and_noise_are_no_obstacle() {
    for input in ["gprof/brief.gprof", "modern/blog.prof.gz", "perf-data/dwarf.txt.gz"] {
        let stripped = format!("<(callgrind-strip --mine samples/{input})");
        Shell::new().ok(&format!("callgrind-diff {stripped} {stripped} --fail-above '*=0'"));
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

#[test]
fn no_limit_passes_on_a_function_that_is_nameless_or_inlined_in_folded_stacks() {
    let shell = Shell::with("old", "main;hot 100\nmain 5\n");
    for (new, status) in [("main;[unknown] (app) 300", 2), ("main 305", 2), ("main 5", 0)] {
        let script = format!("echo '{new}' | callgrind-diff --fail-above hot=5 old -");
        assert_eq!(shell.run(&script).status, status, "{new}");
    }
}
