//! The files of cProfile, profile and yappi.

use std::collections::BTreeMap;

use crate::support::{Function, Report, Shell, assert_has, assert_lacks, expected, sample, sh};

const BLOG: &str = "samples/modern/blog.prof.gz";

/// Self cost and total, by file and by name without the line that tells namesakes apart.
type Figures = BTreeMap<(String, String), Vec<(u64, u64)>>;

#[track_caller]
fn exact_figures(report: &Report) -> Figures {
    let mut figures = Figures::new();
    for it in report.functions.iter().filter(|it| it.inclusive[0] > 0) {
        assert!(!it.inclusive_is_estimate[0], "{it:?}");
        let numbered = it.name.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok());
        let name = numbered.map_or(&*it.name, |(name, _)| name);
        figures
            .entry((it.file.clone(), name.into()))
            .or_default()
            .push((it.own[0], it.inclusive[0]));
    }
    figures.values_mut().for_each(|namesakes| namesakes.sort_unstable());
    figures
}

/// The file, name, self cost and total of the functions of the blog that Python was asked about.
fn blog_rows() -> impl Iterator<Item = ((String, String), u64, u64)> {
    let rows =
        expected("modern").into_iter().filter(|it| it[0] == "blog.prof.gz" && it[2] != "(all)");
    rows.map(|[_, _, name, file, own, total]| {
        ((file, name), own.parse().unwrap(), total.parse().unwrap())
    })
}

#[test]
fn totals_are_those_of_pstats_after_a_file_a_merge_and_a_split() {
    for (script, runs) in [
        (format!("cat {BLOG}"), 1),
        (format!("callgrind-merge {BLOG}"), 1),
        (format!("callgrind-merge {BLOG} | callgrind-merge - {BLOG}"), 2),
        (format!("callgrind-split -o - {BLOG}"), 1),
    ] {
        let report = Report::of(&script);
        assert_eq!(report.totals, [runs * 1_318_230_964]);
        let figures = exact_figures(&report);
        for (key, own, total) in blog_rows() {
            assert!(figures[&key].contains(&(runs * own, runs * total)), "{script}: {key:?}");
        }
    }
}

#[test]
fn a_strip_that_charges_callers_keeps_each_stated_total() {
    for options in
        ["--keep-file blog.py", "--drop-file '<frozen*'", "--drop-file '*/markdown/util.py'"]
    {
        let report = Report::of(&format!("callgrind-strip {options} {BLOG}"));
        assert_eq!(report.totals, [1_318_230_964]);
        let mut checked = 0;
        for ((file, name), _, total) in blog_rows() {
            for it in report.functions.iter().filter(|it| it.file == file && it.name == name) {
                assert_eq!(
                    (it.inclusive[0], it.inclusive_is_estimate[0]),
                    (total, false),
                    "{it:?}"
                );
                checked += 1;
            }
        }
        assert!(checked >= 9, "{options}");
    }
}

#[test]
fn a_sum_with_pairs_has_only_estimates_in_a_cycle() {
    let shell =
        Shell::with("pairs", "events: Nanoseconds\nfn=a\n0 1\ncfn=b\ncalls=1 0\n0 2\nfn=b\n0 2\n");
    let report = shell.report(&format!("callgrind-merge pairs {BLOG}"));
    assert_eq!(report.get("__applyPattern").inclusive_is_estimate, [true]);
}

#[test]
fn views_show_the_functions_of_a_large_cycle_with_their_totals() {
    let picture = sh(&format!("callgrind2dot {BLOG}"));
    let node = picture.lines().find(|line| line.contains("__applyPattern")).unwrap();
    assert_has(node, "27.0%");
    assert_lacks(node, "~");
    let tree = sh(&format!("callgrind-report --tree {BLOG}"));
    assert_has(tree.lines().find(|line| line.contains(" blog.main")).unwrap(), "83.4%");
    assert_has(tree.lines().nth(3).unwrap(), "builtins.exec");
    assert_lacks(&tree, "~");
}

#[test]
fn paths_start_at_the_root_although_it_is_in_a_cycle() {
    let paths = Report::of(&format!("callgrind2folded {BLOG}"));
    assert_eq!(paths.totals, [1_318_230_964]);
    for (name, total) in [("blog.main", 1_099_877_270_u64), ("blog.checksum", 124_611_308)] {
        assert!(paths.get(name).inclusive[0].abs_diff(total) < 13_000_000, "{:?}", paths.get(name));
    }
}

#[test]
fn a_functions_cost_is_at_its_first_line() {
    let shell = Shell::with("blog.py", sample("samples/modern/programs/blog.py"));
    let source = shell.ok(&format!("callgrind-report --source checksum {BLOG}")).out;
    assert_has(source.lines().find(|line| line.contains("def checksum")).unwrap(), "101 ms");
}

#[test]
fn a_cut_or_deeply_nested_file_is_refused() {
    let whole = sample(BLOG);
    let error = |bytes: &[u8]| Shell::with("x", bytes).error("callgrind-report x");
    assert_has(&error(&whole[..whole.len() / 2]), "cut short");
    assert_has(&error(&[&whole[..], &whole].concat()), "more follows");
    let start = b"{)\x03z\x01ai\x01\0\0\0";
    assert_has(&error(&[start, &b")\x01".repeat(100_000)[..]].concat()), "nest deeper");
    assert_has(&error(&[start, &b"(\xff\xff\xff\x7f"[..]].concat()), "cut short");
    assert_has(&error(&[start, &b"r\x07\0\0\0"[..]].concat()), "reference");
}

/// Imports, parses and prints Python's own library, which recurses in many ways.
const WORKLOAD: &str = "
import argparse, ast, asyncio, difflib, email.parser, inspect, json, pprint, pydoc, unittest
for module in [argparse, difflib]:
    tree = ast.parse(inspect.getsource(module))
    pprint.pformat(json.loads(json.dumps(ast.unparse(tree).split(), indent=1)))
    pydoc.render_doc(module)
";

const PRINT_STATS: &str = "
import pstats
for (file, _, name), (_, _, own, total, _) in pstats.Stats('run.prof').stats.items():
    name = name if isinstance(name, str) else '<code object>'
    print('???' if file in ('~', '') else file, name, round(own * 1e9), round(total * 1e9), sep='\\t')
";

#[test]
#[ignore = "needs python3"]
fn fresh_recordings_give_the_figures_of_pythons_pstats() {
    let shell = Shell::with("work.py", WORKLOAD).and("show.py", PRINT_STATS);
    for profiler in ["cProfile", "profile"] {
        let stats =
            shell.ok(&format!("python3 -m {profiler} -o run.prof work.py; python3 show.py")).out;
        let rows: Vec<Vec<&str>> = stats.lines().map(|line| line.split('\t').collect()).collect();
        let number = |text: &str| text.parse::<u64>().unwrap();
        let all: u64 = rows.iter().map(|row| number(row[2])).sum();
        let mut truth = Figures::new();
        for row in rows.iter().filter(|row| number(row[3]) > 0) {
            let figures = (number(row[2]), number(row[3]).min(all));
            truth.entry((row[0].into(), row[1].into())).or_default().push(figures);
        }
        truth.values_mut().for_each(|namesakes| namesakes.sort_unstable());
        assert!(truth.len() > 1000);
        for script in ["cat run.prof", "callgrind-merge run.prof"] {
            let report = shell.report(script);
            assert_eq!(report.totals, [all]);
            let figures = exact_figures(&report);
            for (key, expected) in &truth {
                assert_eq!(figures.get(key), Some(expected), "{profiler}, {script}: {key:?}");
            }
        }
    }
}

/// The functions above 5% whose total in the paths is more than five points off.
fn totals_missed_in_paths(shell: &Shell, file: &str) -> Vec<String> {
    let stated = shell.report(&format!("cat {file}"));
    let traced = shell.report(&format!("callgrind2pprof --threshold 0 {file}"));
    let points = |cost: u64| 100.0 * cost as f64 / stated.totals[0] as f64;
    let large = Vec::from_iter(stated.functions.iter().filter(|it| points(it.inclusive[0]) > 5.0));
    assert!(large.len() > 10);
    let is_missed = |stated: &&Function| {
        let traced =
            traced.functions.iter().find(|it| (&it.name, &it.file) == (&stated.name, &stated.file));
        points(stated.inclusive[0].abs_diff(traced.map_or(0, |it| it.inclusive[0]))) > 5.0
    };
    large.into_iter().filter(is_missed).map(|it| format!("{it:?}")).collect()
}

#[test]
fn paths_callers_and_mine_keep_the_script_above_its_imports() {
    let (shell, blog) = (Shell::new(), "samples/modern/blog.prof.gz");
    assert_eq!(totals_missed_in_paths(&shell, blog), [""; 0]);
    let why = shell.ok(&format!("callgrind-report --all --why checksum {blog}")).out;
    assert!(why.contains("builtins.exec") && !why.contains("_find_and_load"), "{why}");
    let mine =
        shell.report(&format!("callgrind-merge {blog} {blog} {blog} | callgrind-strip --mine"));
    assert!(mine.all("(removed code)").iter().all(|it| it.own[0] < mine.totals[0] / 100));
    let packages = shell
        .report(&format!("callgrind-strip --mine=blog.py --mine=jinja2 --mine=markdown {blog}"));
    assert!(packages.all("(removed code)").iter().all(|it| it.own[0] < packages.totals[0] / 100));
}

#[test]
#[ignore = "needs python3"]
fn paths_of_fresh_recordings_keep_to_the_stated_totals() {
    let shell = Shell::with("work.py", WORKLOAD);
    for program in ["work.py", "-m pydoc asyncio", "-m ast work.py"] {
        shell.ok(&format!("python3 -m cProfile -o run.prof {program}"));
        assert_eq!(totals_missed_in_paths(&shell, "run.prof"), [""; 0], "{program}");
    }
}

#[test]
fn pyinstrument_has_no_counts_and_two_methods_of_one_name() {
    // What Python's `marshal` writes for these, without references.
    let text = |text: &str| [&[b'z', text.len() as u8], text.as_bytes()].concat();
    let int = |number: i32| [&b"i"[..], &number.to_le_bytes()].concat();
    let key = |line| [&b")\x03"[..], &text("a.py"), &int(line), &text("run")].concat();
    let figures = |own, total| [int(-1), int(-1), int(own), int(total)].concat();
    let outer = [&key(3)[..], b")\x05", &figures(1, 3), b"{0"].concat();
    let inner =
        [&key(8)[..], b")\x05", &figures(2, 2), b"{", &key(3), b")\x04", &figures(2, 2), b"0"]
            .concat();
    let frames = r#"[{"name":"run","file":"a.py","line":3},{"name":"run","file":"a.py","line":8}]"#;
    let speedscope = format!(
        r#"{{"exporter":"pyinstrument","shared":{{"frames":{frames}}},
        "profiles":[{{"type":"sampled","unit":"seconds","samples":[[0],[0,1]],"weights":[1,2]}}]}}"#
    );
    for bytes in [[&b"{"[..], &outer, &inner, b"0"].concat(), speedscope.into()] {
        let report = Shell::with("in", bytes).report("callgrind-merge --strict in");
        assert_eq!(report.names(), ["run:8", "run:3"]);
        assert_eq!(
            (report.get("run:8").calls, report.get("run:3").inclusive[0]),
            (None, 3_000_000_000)
        );
    }
}
