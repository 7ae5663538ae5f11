//! `callgrind-diff` on folders of benchmarks, and on repeated runs.

use serde_json::{Value, json};

use crate::support::{SHOP, Shell, assert_has, assert_lacks};

const GROWN: &str = "samples/shop/shop-20000.callgrind";

/// `audit` has grown by 54%, and `large` and `small` are as they were.
fn suites() -> Shell {
    let shell = Shell::with("large", "events: Ir\nfn=crunch\n1 9000000000\n")
        .and("small", "events: Ir\nfn=main\n1 5\n");
    shell.ok(&format!(
        "mkdir old new; cp large small old; cp large small new; cp {SHOP} old/audit; cp {GROWN} new/audit"
    ));
    shell
}

/// The status, and each benchmark with its verdict.
fn verdicts(shell: &Shell, arguments: &str) -> (i32, String) {
    let ran = shell.run(&format!("callgrind-diff --json {arguments}"));
    let json: Value = serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{}", ran.err));
    let row = |it: &Value| [&it["name"], &it["verdict"]].map(|it| it.as_str().unwrap()).join(" ");
    (ran.status, Vec::from_iter(json["benchmarks"].as_array().unwrap().iter().map(row)).join(", "))
}

#[test]
fn a_limit_holds_for_each_benchmark_and_not_for_their_sum() {
    let shell = suites();
    shell.ok("callgrind-diff <(callgrind-merge old/*) <(callgrind-merge new/*) --fail-above 2");
    shell.ok("cp small old/dropped; cp large new/added");
    let expected = "audit failed, large passed, small passed, added new, dropped gone";
    assert_eq!(verdicts(&shell, "old new --fail-above 2"), (1, expected.into()));
    assert_eq!(verdicts(&shell, "old new --fail-above 55").0, 0);

    let ran = shell.run("callgrind-diff old/ new/ --fail-above 2");
    assert_eq!(ran.err, "callgrind-diff: audit: the total grew by 54.23%, which is more than 2%\n");
    insta::assert_snapshot!(
        ran.out + &shell.run("callgrind-diff old new --fail-above 2 --markdown").out
    );
}

#[test]
fn a_row_has_the_fields_of_a_single_diff() {
    let (shell, options) = (suites(), "--json --mine --fail-above rank=90");
    let mut row = shell.json(&format!("callgrind-diff {options} old new"))["benchmarks"][0].take();
    assert_eq!(row.as_object_mut().unwrap().remove("name").unwrap(), "audit");
    assert_eq!(row, shell.json(&format!("callgrind-diff {options} old/audit new/audit")));
}

#[test]
fn a_pattern_must_match_somewhere_in_the_suite() {
    let shell = suites();
    assert_eq!(verdicts(&shell, "old new --fail-above crunch=0").0, 0);
    assert_eq!(verdicts(&shell, "old new --fail-above check_row=5").0, 1);
    assert_eq!(verdicts(&shell, "old new --fail-above 5 --focus check_row --strict").0, 1);
    assert_eq!(verdicts(&shell, "old new --fail-above 5 --focus crunch --strict").0, 0);
    assert_has(
        &shell.ok("callgrind-diff old new --focus crunch --mine=crunch --strict").out,
        "\nselected: focus crunch\n",
    );
    let error = |options| shell.error(&format!("callgrind-diff old new {options}"));
    assert_has(&error("--fail-above cranch=5"), "`cranch` matches in no benchmark");
    assert_has(&error("--fail-above 5 --focus cranch"), "`cranch` matches nothing");
    assert_has(&error("--fail-above 5 --ignore '*'"), "leaves no cost");
    assert_has(&error("--time 1s.."), "old/audit: ");
    shell.ok("cp small new/large");
    assert_has(
        &shell.ok("callgrind-diff old new --fail-above crunch=5").err,
        "large: `crunch` is gone",
    );
    assert_has(&error("--fail-above 5 --focus crunch"), "new/large: no limit can be checked");
}

#[test]
fn a_damaged_or_empty_benchmark_is_an_error() {
    for (damage, message) in [
        (": > new/small", "new/small: this is empty"),
        ("echo 'events: Ir' > new/added", "new/added: this run is empty"),
        ("echo 'Segmentation fault' > new/small", "new/small: this is no profile"),
        ("echo 'Segmentation fault' > new/added.callgrind", "new/added.callgrind: "),
        ("head -n 9000 old/audit > new/audit", "new/audit: this run is incomplete"),
        ("mkdir new/added", "new/added: this benchmark has no runs"),
        (
            "rm new/small; mkdir new/small; echo Killed. > new/small/log",
            "new/small: this is no profile",
        ),
        (
            "mkdir new/g; cp small new/g/1.out; echo Killed. > new/g/2.out",
            "2.out: this is named like a run",
        ),
        ("mkdir new/run-1; cp small large new/run-1", "not one for each run"),
        (
            "mkdir new/g; for n in small large; do (echo version: 1; echo cmd: $n; cat $n) > new/g/$n; done",
            "different programs",
        ),
        (
            "mkdir new/g; for n in small large; do (echo version: 1; echo cmd: app $n; cat $n) > new/g/$n; done",
            "their arguments",
        ),
        ("mkdir -p new/group/one; cp small new/group/one", "new/group: the folder of a benchmark"),
        ("ln -s nowhere new/added", "new/added: No such file"),
        ("rm new/*; cp small new/other", "no benchmark in common"),
        ("rm new/*", "new: this folder holds no profile"),
        ("rm -r new; cp small new", "old: this is a suite, but new is one benchmark"),
        ("echo 'a;b 5' > new/small", "new/small: the profiles have no event in common"),
        (
            "mkdir new/mixed; cp small new/mixed/1; echo 'a;b 5' > new/mixed/2",
            "mixed/2: it does not count `Ir`",
        ),
    ] {
        assert_has(&suites().error(&format!("{damage}; callgrind-diff old new")), message);
    }
}

#[test]
fn what_is_no_profile_is_skipped_with_a_note() {
    let shell = suites();
    shell.ok(
        "echo 'Read me.' > old/README; touch new/.gitkeep old/run.log; mkdir old/logs; cp old/README old/logs; mkdir new/.git; cp /bin/true new/app",
    );
    let ran = shell.ok("callgrind-diff old new --strict > new/summary; cat new/summary");
    assert!(ran.out.starts_with("Compared 3 benchmarks\n"), "{}", ran.out);
    assert_has(
        &ran.err,
        "note: skipped what is no profile of a benchmark: old/README, old/run.log, old/logs\n",
    );
    assert_has(&ran.err, "new/.git, new/.gitkeep, new/app, new/summary\n");
    assert_has(
        &shell.error("rm new/summary; callgrind-diff old new -o new/small"),
        "it is an input",
    );
}

#[test]
fn a_packed_file_or_a_folder_of_runs_matches_a_plain_file() {
    let shell = suites();
    shell.ok("gzip old/audit; mv old/small{,.callgrind}; rm new/small; mkdir new/small; cp small new/small/1");
    let expected = "audit failed, large passed, small passed";
    assert_eq!(verdicts(&shell, "old new --fail-above 2"), (1, expected.into()));
}

#[test]
fn the_threads_and_dumps_of_a_run_belong_together() {
    for run in ["dumps", "threads", "threads-dumps"] {
        let shell = Shell::new();
        let whole = shell.json(&format!("callgrind-report --json samples/callgrind/{run}/*"));
        // The second side lacks the empty file, and the third is a folder of runs.
        shell.ok(&format!(
            "cp -r samples/callgrind/{run} a; cp -r a b; find b -empty -delete; mkdir c; cp -r a c/$(ls a | head -n 1)"
        ));
        for new in ["b", "c"] {
            let json =
                shell.json(&format!("callgrind-diff --strict --json --fail-above 0 a {new}"));
            let [row] = &json["benchmarks"].as_array().unwrap()[..] else { panic!("{json}") };
            assert_eq!([&row["old_total"], &row["new_total"]], [&whole["totals"][0]; 2]);
            assert_eq!(row["new_runs"], 1);
        }
    }
    let script = "cp -r samples/callgrind/dumps a; cp -r a b; rm b/*.2; callgrind-diff a b";
    assert_has(&Shell::new().error(script), "incomplete");
}

#[test]
fn the_files_of_nodes_workers_belong_to_their_run() {
    let shell = Shell::new();
    shell.ok("mkdir -p a/one; for name in 101.7.0.001 101.7.1.002 102.8.0.001 102.8.1.002 103.7.0.001 103.7.1.002; do
        cp samples/modern/docs.cpuprofile.gz a/one/CPU.20260101.$name.cpuprofile.gz; done");
    let one = shell.report("cat samples/modern/docs.cpuprofile.gz").totals[0];
    let row = &shell.json("callgrind-diff --json a a")["benchmarks"][0];
    assert_eq!([&row["old_runs"], &row["old_total"]], [3, 2 * one]);
}

#[test]
fn the_mean_of_copies_is_the_profile_itself() {
    for (old, new) in [
        (SHOP, GROWN),
        ("samples/noise/block-10.pb.gz", "samples/noise/block-30.pb.gz"),
        ("samples/memory/barn.heaptrack.gz", "samples/memory/larger.heaptrack.gz"),
    ] {
        let shell = Shell::new();
        shell.ok(&format!(
            "mkdir old new; for n in 1 2 3; do cp {old} old/run-$n.callgrind; done; for n in {{1..7}}; do cp {new} new/run-$n.callgrind; done"
        ));
        for options in ["", "--tree", "--group file", "--mine --normalize"] {
            let text = |inputs: &str| shell.ok(&format!("callgrind-diff {options} {inputs}")).out;
            let means = text("old new").replace("old: mean of 3 runs · new: mean of 7 runs\n", "");
            assert_eq!(means, text(&format!("{old} {new}")));
        }
        let mut row = shell.json("callgrind-diff --json old new")["benchmarks"][0].take();
        let single = shell.json(&format!("callgrind-diff --json {old} {new}"));
        for field in ["old_total", "change", "functions", "causes"] {
            assert_eq!(row[field].take(), single[field], "{field}");
        }
    }
}

#[test]
fn runs_are_averaged_also_by_thread_and_across_build_folders() {
    let shell = Shell::new();
    shell.ok(r"mkdir old new; run() { printf 'thread: 1\nevents: Ir\nob=/build%s/app\nfn=f\n1 %s\n' $2 $3 > $1/run-$2.callgrind; }
        run old 1 10; run old 2 15; run new 1 20; run new 2 20; run new 3 50");
    let text = shell.ok("callgrind-diff old new").out;
    assert_has(&text, "Ir: 12.5 → 30 (+17.5, +140.0%)");
    assert_eq!(text.lines().filter(|line| line.ends_with(" f")).count(), 1, "{text}");
    let groups =
        &shell.json("callgrind-diff old new --json --group thread")["benchmarks"][0]["groups"];
    assert_eq!(
        [&groups[0]["old"], &groups[0]["new"], &groups[1]],
        [&json!(13), &json!(30), &Value::Null]
    );
    assert_has(&shell.ok("callgrind-diff old/run-1.callgrind new").out, "10 → 30");
}

#[test]
fn a_large_suite_fits_a_comment_and_is_the_same_on_any_number_of_cores() {
    let shell = Shell::new();
    shell.ok(r#"mkdir old new; long=$(printf '|`@x%.0s' {1..50}); for n in {1..600}; do
        printf 'events: Ir\nfn=%s\n1 1000\n' "$long$n" > "old/$long$n"
        printf 'events: Ir\nfn=%s\n1 %s\n' "$long$n" $((1000 + n)) > "new/$long$n"; done"#);
    let run = |cores| {
        shell.run(&format!(
            "RAYON_NUM_THREADS={cores} callgrind-diff old new --markdown --fail-above 5"
        ))
    };
    let (one, many) = (run(1), run(7));
    assert_eq!((one.status, &one.out, &one.err), (1, &many.out, &many.err));
    assert_eq!(one.err.lines().count(), 550);
    assert!(one.out.starts_with("### Failed: 550 of 600 benchmarks") && one.out.len() < 65_536);
    assert_has(
        one.out.lines().nth(4).unwrap(),
        r"| **failed** | 1,000 | 1,600 | +60.0% | `Ir` | `` \|`@x",
    );
    ["benchmarks left out", "no room for the reasons of"]
        .iter()
        .for_each(|it| assert_has(&one.out, it));
}

#[test]
fn the_name_of_a_benchmark_cannot_send_control_codes() {
    let shell = suites();
    shell.ok(r"mv old/audit old/$'a\e[2J\n'; mv new/audit new/$'a\e[2J\n'");
    for format in ["", "--markdown", "--json"] {
        let ran = shell.run(&format!("callgrind-diff old new --fail-above 2 {format}"));
        assert_eq!(ran.status, 1);
        assert_lacks(&(ran.out + &ran.err), "\x1b");
    }
}
