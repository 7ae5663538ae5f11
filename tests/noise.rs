//! Limits under noise, and how much noise each kind of profile has.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Random, Shell, assert_has, assert_lacks, sh};

fn write_runs(shell: &Shell, folder: &str, samples: impl IntoIterator<Item = u64>) {
    fs::create_dir_all(shell.path(folder)).unwrap();
    for (samples, run) in samples.into_iter().zip(1..) {
        let stacks = format!("main;parse {}\nmain;rank {}\n", samples / 2, samples - samples / 2);
        fs::write(shell.path(&format!("{folder}/run-{run}.callgrind")), stacks).unwrap();
    }
}

fn runs<const N: usize, const M: usize>(old: [u64; N], new: [u64; M]) -> Shell {
    let shell = Shell::new();
    write_runs(&shell, "old", old);
    write_runs(&shell, "new", new);
    shell
}

/// Of 100 suites with 4% of noise, how many fail, and in how many the first benchmark does.
fn failures(benchmarks: usize, growth_of_first: f64) -> [usize; 2] {
    let (shell, mut random) = (Shell::new(), Random::new(benchmarks as u64, "suites"));
    let mut counts = [0; 2];
    for _ in 0..100 {
        for benchmark in 0..benchmarks {
            let growth = if benchmark == 0 { growth_of_first } else { 1.0 };
            for (side, mean) in [("old", 2000.0), ("new", 2000.0 * growth)] {
                let samples = [(); 5].map(|()| (mean * (1.0 + 0.04 * random.normal())) as u64);
                write_runs(&shell, &format!("{side}/b{benchmark}"), samples);
            }
        }
        let ran = shell.run("callgrind-diff old new --fail-above 5");
        assert!(ran.status < 2, "{}", ran.err);
        counts[0] += usize::from(ran.status == 1);
        counts[1] += usize::from(ran.err.contains(" b0: "));
    }
    counts
}

#[test]
fn unchanged_suites_fail_at_most_once_in_twenty() {
    for benchmarks in [1, 15] {
        let [failed, _] = failures(benchmarks, 1.0);
        assert!(failed <= 5, "{failed} with {benchmarks}");
    }
}

#[test]
fn growth_by_15_percent_is_caught_85_times_in_100() {
    for benchmarks in [1, 15] {
        let [_, caught] = failures(benchmarks, 1.15);
        assert!(caught >= 85, "{caught} with {benchmarks}");
    }
}

#[test]
fn growth_that_may_be_noise_is_inconclusive() {
    // The interval is that of `scipy.stats.ttest_ind` on the logarithms.
    let shell = runs([900, 1000, 1100], [1000, 1100, 1200]);
    let diff = "callgrind-diff old new --fail-above 5";
    let sentence =
        "grew by 10.00% (-6.9% to +30.1%), which is more than 5%, but may be noise; about 14 runs";
    assert_has(&shell.ok(diff).out, sentence);
    let markdown = shell.ok(&format!("{diff} --markdown"));
    assert!(markdown.out.starts_with("### Inconclusive") && markdown.err.contains(sentence));

    for (options, status, verdict) in [
        ("", 0, "inconclusive"),
        ("--fail-inconclusive", 1, "inconclusive"),
        ("--confidence 80", 1, "failed"),
        ("--confidence 0", 1, "failed"),
        ("--max-cost 1099", 1, "failed"),
    ] {
        let ran = shell.run(&format!("{diff} --json {options}"));
        let json: Value = serde_json::from_str(&ran.out).unwrap();
        assert_eq!((ran.status, &json["benchmarks"][0]["verdict"]), (status, &json!(verdict)));
    }
    shell.ok("callgrind-diff old new --fail-above 10 --fail-inconclusive --max-cost 1100");
    for wrong in ["0.95", "100", "-1"] {
        assert_has(&shell.error(&format!("{diff} --confidence={wrong}")), "from 50 to below 100");
    }
}

#[test]
fn the_confidence_holds_for_the_whole_suite() {
    let shell = Shell::new();
    let add = |name: &str, new| {
        write_runs(&shell, &format!("old/{name}"), [950, 1000, 1050]);
        write_runs(&shell, &format!("new/{name}"), new);
        shell.run("callgrind-diff old new --fail-above 5").status
    };
    // t is 2.44, between the 2.14 of one benchmark and the 2.79 of two.
    assert_eq!(add("grown", [1050, 1100, 1150]), 1);
    shell.ok("printf 'events: Ir\\nfn=f\\n1 9\\n' | tee old/exact > new/exact");
    assert_eq!(shell.run("callgrind-diff old new --fail-above 5").status, 1);
    assert_eq!(add("same", [950, 1000, 1050]), 0);
}

#[test]
fn a_limit_on_a_function_has_the_noise_of_that_function() {
    let shell = Shell::new();
    shell.ok(r"mkdir old new; for run in 1 2 3; do
        printf 'main;steady %s\nmain;wild %s\n' $((1000 + run)) $((1000 * run)) > old/run-$run.callgrind
        printf 'main;steady %s\nmain;wild %s\n' $((1100 + run)) $((1100 * run)) > new/run-$run.callgrind; done");
    let ran = shell.run("callgrind-diff old new --json --fail-above steady=5 --fail-above wild=5");
    let json: Value = serde_json::from_str(&ran.out).unwrap();
    let limits = &json["benchmarks"][0]["limits"];
    assert_eq!([&limits[0]["verdict"], &limits[1]["verdict"]], ["failed", "inconclusive"]);
}

#[test]
fn two_sampled_files_are_tested_and_exact_ones_are_not() {
    let status = |old: u64, new: u64, options: &str| {
        let shell =
            Shell::with("old", format!("main;f {old}\n")).and("new", format!("main;f {new}\n"));
        let ran = shell.run(&format!("callgrind-diff old new --fail-above 5 {options}"));
        assert!(options.contains('0') || ran.status == 0 || !ran.out.contains("within sampling"));
        ran.status
    };
    // One side of the normal distribution ends at 1.645 × √(old + new), which is 34.3.
    assert_eq!([status(200, 234, ""), status(200, 235, "")], [0, 1]);
    assert_eq!(status(200, 211, "--confidence 0"), 1);
    assert_eq!(status(200, 211, "--unit us"), 1);
    assert_eq!(status(200, 211, "--unit allocations"), 1);
}

#[test]
fn one_slow_run_does_not_hide_a_regression() {
    let shell = runs([100, 101, 99, 100, 100], [150, 151, 149, 150, 400]);
    assert_eq!(shell.run("callgrind-diff old new --fail-above 5").status, 1);
}

#[test]
fn growth_beyond_the_noise_of_the_runs_is_not_put_down_to_the_machine() {
    let shell = Shell::new();
    shell.ok(r"mkdir old new; for run in 1 2 3 4 5; do
        printf 'main;parse %s\nmain;rank 12\nmain;sort 12\n' $((13 + run % 2)) > old/run-$run.callgrind
        printf 'main;parse %s\nmain;rank 12\nmain;sort 12\n' $((26 + run % 2)) > new/run-$run.callgrind; done");
    let causes = &shell.json("callgrind-diff --json old new")["benchmarks"][0]["causes"];
    assert_eq!(causes[0]["function"], "parse");
}

#[test]
fn lines_that_samples_catch_by_chance_do_not_count_as_moved() {
    let stacks = |lines: &[(u32, u32)]| {
        let line = |(line, samples): &_| format!("main (a.py:1);copy (b.py:{line}) {samples}\n");
        String::from_iter(lines.iter().map(line)) + "main (a.py:2) 1500\n"
    };
    let shell =
        Shell::with("old", stacks(&[(369, 1), (370, 2), (371, 5), (374, 1), (375, 16), (376, 1)]))
            .and("new", stacks(&[(368, 1), (369, 3), (371, 6), (375, 23), (377, 1)]));
    assert_eq!(shell.json("callgrind-diff --json old new")["causes"], json!([]));
}

#[test]
fn runs_with_equal_counts_of_samples_are_not_exact() {
    assert_has(
        &runs([4, 4], [5, 5]).ok("callgrind-diff old new --fail-above 5").out,
        "Inconclusive",
    );
}

fn go(kind: &str, new: &str, options: &str) -> Value {
    let files = format!("samples/noise/{kind}-{{10,{new}}}.pb.gz");
    Shell::new().json(&format!("callgrind-diff --json --mine {files} {options}"))
}

#[test]
fn gos_waits_are_exact() {
    let (block, mutex) = (go("block", "30", ""), go("mutex", "30", ""));
    assert_eq!([&block["noise"], &mutex["noise"]], [&Value::Null; 2]);
    let causes = block["causes"].as_array().unwrap().iter().take(2);
    let mut functions = Vec::from_iter(causes.map(|it| it["function"].as_str().unwrap()));
    functions.sort_unstable();
    assert_eq!(functions, ["main.main", "main.waitForTide"]);
    assert_eq!(mutex["causes"][0]["function"], "main.holdDeck");
}

#[test]
fn gos_heap_has_the_noise_of_its_period() {
    for event in ["alloc_space", "alloc_objects"] {
        assert_eq!(go("allocs", "again", &format!("--event {event}"))["causes"], json!([]));
    }
    let same = go("allocs", "again", "");
    let bytes = same["old_total"].as_f64().unwrap() + same["new_total"].as_f64().unwrap();
    let ratio = same["noise"].as_f64().unwrap() / (2.0 * (bytes * 524_288.0).sqrt());
    assert!((0.98..=1.0).contains(&ratio), "{ratio}");
    let causes = &go("allocs", "30", "")["causes"];
    assert_eq!((&causes[0]["function"], &causes[1]), (&json!("main.packCrates"), &Value::Null));
}

#[test]
fn a_gprof_run_has_the_noise_of_its_stated_period() {
    let noise = |period: &str| {
        let report = format!(
            "Flat profile:\n\nEach sample counts as {period} seconds.\n  \
             %   cumulative   self              self     total\n \
             time   seconds   seconds    calls  ms/call  ms/call  name\n\
             100.00      0.26     0.26        1   260.00   260.00  work\n"
        );
        let script = "gprof2callgrind run -o stored; callgrind-diff --json run stored";
        Shell::with("run", report).json(script)["noise"].as_u64().unwrap()
    };
    let of_samples = |count: f64| (2.0 * (2.0 * count).sqrt() * 260_000.0 / count) as u64;
    assert_eq!([noise("0.01"), noise("0.001")], [of_samples(26.0), of_samples(260.0)]);
}

#[test]
fn only_samples_have_noise_and_filters_keep_it() {
    for (input, event, is_sampled) in [
        ("shop/shop-10000.callgrind", "Ir", false),
        ("modern/blog.prof.gz", "Nanoseconds", false),
        ("modern/twig.xdebug.gz", "Time", false),
        ("languages/mill.viztracer.json.gz", "Nanoseconds", false),
        ("timeline/gate.txt.gz", "off-cpu", false),
        ("noise/block-10.pb.gz", "contentions", false),
        ("timeline/gate.txt.gz", "cpu-clock", true),
        ("modern/catalog-cpu.pb.gz", "cpu", true),
        ("modern/catalog-heap.pb.gz", "inuse_space", true),
        ("modern/docs.cpuprofile.gz", "Microseconds", true),
        ("modern/docs.heapprofile.gz", "Bytes", true),
        ("modern/blog.speedscope.json.gz", "Nanoseconds", true),
        ("languages/stone.jfr.gz", "allocated", true),
    ] {
        let noise = |filter: &str| {
            let script =
                format!("{filter} samples/{input} > p; callgrind-diff --json --event {event} p p");
            Shell::new().json(&script)["noise"].as_u64()
        };
        assert_eq!(noise("cat").is_some(), is_sampled, "{input} {event}");
        assert_eq!(noise("callgrind-merge"), noise("cat"), "{input} {event}");
    }
    let exact = "<(callgrind2pprof -q samples/shop/shop-10000.callgrind)";
    assert_has(&sh(&format!("callgrind-diff --json {exact} {exact}")), r#""noise":null"#);
}

#[test]
fn both_spellings_of_samples_are_one_event() {
    let shell = Shell::with("upper", "events: Samples\nfn=f\n1 5\n")
        .and("lower", "events: cpu samples\nfn=f\n1 70 7\n")
        .and("both", "events: samples Samples\nfn=f\n1 1 2\n");
    for options in ["", "--event samples", "--event Samples"] {
        let diff = shell.json(&format!("callgrind-diff --json upper lower {options}"));
        assert_eq!([&diff["old_total"], &diff["new_total"]], [5, 7]);
    }
    for inputs in ["upper lower", "lower upper"] {
        let sum =
            shell.ok(&format!("callgrind-merge {inputs} | callgrind-report --event Samples")).out;
        assert_has(&sum, "12 Samples");
        assert_lacks(&sum, "samples");
    }
    assert_has(&shell.ok("callgrind-merge both upper").out, "totals: 1 7");
}
