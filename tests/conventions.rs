//! What all commands do alike.

use std::io::Write;

use callgrind_tools::formats;

use crate::support::{
    SHOP, Shell, assert_has, canonical, commands, filters, profile_samples, sample,
    sample_of_each_format, sh, views,
};

#[test]
fn help_fits_on_a_screen_and_ends_with_an_example() {
    for command in commands() {
        let help = sh(&format!("{command} --help"));
        assert!(help.lines().count() <= 45 && help.lines().all(|line| line.len() <= 100), "{help}");
        assert_has(help.lines().last().unwrap(), &command);
    }
}

#[test]
fn each_command_prints_its_man_page_and_completions() {
    for command in commands() {
        assert_has(&sh(&format!("{command} --generate man")), &format!(".TH {command}"));
        ["bash", "zsh", "fish"]
            .into_iter()
            .for_each(|shell| assert_has(&sh(&format!("{command} --generate {shell}")), "strict"));
    }
}

#[test]
fn filters_and_views_read_every_format() {
    let shell = Shell::new();
    for sample in sample_of_each_format() {
        // A copy has no dumps beside it.
        shell.ok(&format!("cp -f {sample} in"));
        for command in filters().into_iter().chain(views()) {
            // Without a title, a page names its file.
            let command = command.replace("2html", "2html --title T");
            let output = shell.ok(&format!("{command} < in")).out;
            assert!(
                !output.is_empty() && output == shell.ok(&format!("{command} in")).out,
                "{command} {sample}"
            );
        }
    }
}

#[test]
fn from_overrides_the_detection() {
    let shell = Shell::with("in", "fn=main;work 5\n");
    shell.error("callgrind-report in");
    assert_eq!(shell.ok("callgrind2folded --from folded in").out, "fn=main;work 5\n");
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_file_as_people_save_or_paste_it_gives_the_clean_result() {
    let outcome = |bytes: &[u8]| {
        formats::read(bytes).map(|(profile, warnings)| (canonical(&profile), warnings.len())).ok()
    };
    for path in profile_samples() {
        let Some(text) = String::from_utf8(sample(&path)).ok().filter(|text| text.len() < 100_000)
        else {
            continue;
        };
        let text = text
            .replace('\r', "\n")
            .replace("demo", "démo")
            .replace("main", "mäin")
            .replace("{mäin}", "{main}");
        let (first, second) = text.as_bytes().split_at(text.len() / 2);
        let variants = [
            ("CRLF", text.replace('\n', "\r\n").into_bytes()),
            ("CR", text.replace('\n', "\r").into()),
            ("byte order mark", format!("\u{feff}{text}").into()),
            ("UTF-16LE", utf16(&text, u16::to_le_bytes)),
            ("UTF-16BE, gzipped", gzip(&utf16(&text, u16::to_be_bytes))),
            ("two gzip members", [gzip(first), gzip(second)].concat()),
            ("trailing spaces", text.replace('\n', "  \n").into()),
            ("blank lines", format!("\n\n{}", text.replace('\n', "\n\n")).into()),
            (
                "prompt and title",
                format!("Profile of the nightly build\nme@host:~$ cat report 2\n{text}").into(),
            ),
        ];
        let clean = outcome(text.as_bytes()).unwrap();
        for (name, variant) in variants {
            assert!(outcome(&variant).as_ref() == Some(&clean), "{path} with {name}");
        }
        // Without its last line end, it may as well be cut short.
        let (profile, warnings) = formats::read(text.trim_end().as_bytes()).unwrap();
        let others = warnings.iter().filter(|it| !it.to_string().contains("no line end"));
        let text = String::from_utf8(canonical(&profile)).unwrap();
        let lines = text.split_inclusive('\n').filter(|line| !line.starts_with("desc: Incomplete"));
        let unmarked = String::from_iter(lines).into_bytes();
        assert!((unmarked, others.count()) == clean, "{path} without its last line end");
    }
}

#[test]
fn a_report_copied_from_a_web_page_gives_the_clean_result() {
    for path in ["oprofile/multi-gdf.txt", "gprof/brief.gprof", "pose/full.txt", "perf/flat.txt.gz"]
    {
        let text = String::from_utf8(sample(&format!("samples/{path}"))).unwrap();
        let merged = |text: String| Shell::with("in", text).ok("callgrind-merge --strict in").out;
        for copied in [text.replace(' ', "\u{a0}"), text.replace("  ", "\u{a0} ")] {
            assert_eq!(merged(copied), merged(text.clone()), "{path}");
        }
    }
    assert_eq!(sh("echo 'main;a\u{a0}b 1' | callgrind2folded"), "main;a\u{a0}b 1\n");
}

#[test]
fn names_pass_through_as_bytes() {
    let shell = Shell::with("in", b"\xef\xbb\xbfevents: X\nfn=caf\xe9\x1b\n1 1\n");
    shell.ok("callgrind-merge in -o out");
    assert!(shell.read("out").windows(5).any(|name| name == b"caf\xe9\x1b"));
}

#[test]
fn views_never_print_control_bytes() {
    let name = "a\u{1b}[2J\u{7}\u{7f}\u{9b}b";
    let shell = Shell::with(
        "in",
        format!("cmd: {name}\nevents: {name}\nob={name}\nfl=/{name}\nfn={name}\n1 1\n"),
    );
    let others = [
        "--json",
        "--tree",
        "--source",
        "--list-parts",
        "--group object",
        "--why 'a*'",
        "--function x",
        "--event x",
    ];
    let others = others.map(|options| format!("callgrind-report {options}"));
    let more = [
        "callgrind-diff in",
        "callgrind-split --by object",
        "callgrind-strip -o out --explain --drop-function '*'",
    ];
    // pprof's format is binary, and is never written to a terminal.
    let views = views().into_iter().filter(|view| view != "callgrind2pprof").collect::<Vec<_>>();
    for command in
        views.iter().map(String::as_str).chain(more).chain(others.iter().map(String::as_str))
    {
        let ran = shell.run(&format!("{command} in"));
        let text = ran.out + &ran.err;
        assert!(
            !text.is_empty() && !text.contains(|it: char| it.is_control() && it != '\n'),
            "{command}: {text:?}"
        );
    }
}

#[test]
fn errors_name_command_file_and_line() {
    let shell = Shell::with("in", "events: X\nfn=f\n1 x\n1 1\n");
    assert_eq!(
        shell.error("callgrind-merge in"),
        "callgrind-merge: in:3: a cost or count is no whole number: `1 x`\n"
    );
    assert_has(&shell.error("callgrind2dot nowhere"), "callgrind2dot: nowhere: No such file");
    assert_has(&shell.error("callgrind-report"), "`-o -`");
}

#[test]
fn warnings_are_counted_silenced_or_fatal() {
    let shell = Shell::with("in", "events: X\nfn=f\n1 -1\n1 -2\n");
    assert_eq!(
        shell.ok("callgrind-merge in in").err,
        "callgrind-merge: in:3: warning: a negative cost counts as 0 (and 3 more like it)\n"
    );
    assert_eq!(shell.ok("callgrind-merge -q in").err, "");
    assert_has(&shell.error("callgrind-merge --strict in -o out"), "negative");
    assert_eq!(shell.list("."), ["in"]);
}

#[test]
fn a_pattern_that_matches_nothing_draws_the_closest_names() {
    for command in [
        "callgrind-strip --drop-function",
        "callgrind2dot --root",
        "callgrind-report --why",
        "callgrind-report --source",
    ] {
        assert_has(
            &Shell::new().ok(&format!("{command} lokup {SHOP}")).err,
            "nothing matches `lokup`; closest: lookup",
        );
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for command in filters().into_iter().chain(views()) {
        assert_eq!(Shell::new().ok(&format!("{command} -q {SHOP} | true")).err, "");
    }
}
