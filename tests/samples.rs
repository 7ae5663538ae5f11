//! Threads, times, labels and parts: selecting and grouping by them, and keeping them in a file.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Command, Role, Script, Shell, assert_has, assert_lacks, sample};

/// 100 ms in three threads. One is renamed, and two end with the same name.
fn three_threads() -> Shell {
    let mut script = Script::default();
    script.run(
        ("app", 7),
        0..100,
        |time| if time < 30 { "main;load;lib_read" } else { "main;poll" },
    );
    script.run(("app", 8), 10..20, |_| "work;parse").run(("pool", 8), 20..50, |_| "work;parse");
    script.run(("pool", 9), 40..100, |_| "work;reply");
    Shell::with("in", script.text())
}

/// The names and first costs of the groups.
pub fn groups(shell: &Shell, script: &str) -> BTreeMap<String, u64> {
    let row =
        |row: &Value| (row["name"].as_str().unwrap().to_owned(), row["self"][0].as_u64().unwrap());
    shell.json(script)["groups"].as_array().unwrap().iter().map(row).collect()
}

pub fn map<const N: usize>(rows: [(&str, u64); N]) -> BTreeMap<String, u64> {
    rows.map(|(name, cost)| (name.to_owned(), cost)).into()
}

fn total(shell: &Shell, script: &str) -> u64 {
    shell.json(&format!("{script} --json"))["totals"][0].as_u64().unwrap()
}

#[test]
fn threads_and_times_are_selected_alike_after_any_pipe() {
    let shell = three_threads();
    for pipe in [
        "cat in",
        "perf2callgrind in",
        "perf2callgrind in | callgrind-strip",
        "callgrind-strip in | callgrind-merge --keep-parts",
        "any2callgrind in | callgrind-split --by thread -o -",
        "any2callgrind in | callgrind-split --by object -o -",
    ] {
        for (options, samples) in [
            ("--thread pool", 100),
            ("--thread 8", 40),
            ("--thread 'a*' --thread 9", 160),
            ("--label tid=9", 60),
            ("--time 10ms..0.02", 20),
            ("--time 90ms..", 20),
            ("--time ..5000us --time 3ms..7ms", 7),
            ("--time 45ms..55ms --thread pool --focus parse --mine", 5),
        ] {
            let report = shell.json(&format!("{pipe} | callgrind-report --json {options}"));
            assert_eq!(report["totals"][0], samples * 1_000_000, "{pipe} {options}");
            assert_eq!(report["whole"][0], 200_000_000, "{pipe} {options}");
        }
        let by_thread = groups(&shell, &format!("{pipe} | callgrind-report --json --group thread"));
        assert_eq!(by_thread, map([("app", 100_000_000), ("pool", 100_000_000)]), "{pipe}");
    }
}

#[test]
fn every_filter_and_view_selects_by_thread_and_time() {
    let shell = three_threads();
    for command in Command::with_roles(&[Role::Filter, Role::View, Role::Diff]) {
        let line = command.line("in", "out");
        shell.ok(&format!("rm -f out; {line} --thread pool --time ..40ms"));
        let text = shell.ok("zcat -f out").out;
        assert_has(&text, if command.role == Role::Diff { "30.0 ms" } else { "parse" });
        assert!(!text.contains("reply") && !text.contains("lib_read"), "{line}");
    }
}

#[test]
fn time_zero_stays_when_the_first_samples_are_gone() {
    let shell = three_threads();
    for filter in [
        "callgrind-strip --thread 9",
        "callgrind-split --by thread --only 9",
        "any2callgrind --focus reply",
    ] {
        let script = format!("{filter} in | callgrind-report --time 30ms..50ms");
        assert_eq!(total(&shell, &script), 10_000_000, "{filter}");
    }
}

#[test]
fn merge_and_fold_leave_out_what_they_say() {
    let shell = three_threads();
    for (filter, has_threads, has_times) in [
        ("callgrind-merge", false, false),
        ("callgrind-merge --keep-parts --fold time", true, false),
        ("perf2callgrind --fold labels", false, true),
        ("callgrind-strip --fold time", true, false),
        ("any2callgrind --fold time,labels", false, false),
    ] {
        let answers =
            |option| shell.run(&format!("{filter} in | callgrind-report {option}")).status == 0;
        assert_eq!(
            (answers("--thread pool"), answers("--time 0..1")),
            (has_threads, has_times),
            "{filter}"
        );
    }
    assert_lacks(&shell.ok("callgrind-merge in").out, "# samples:");
}

#[test]
fn what_a_recording_cannot_answer_is_an_error_that_says_which_can() {
    let shell = three_threads();
    for (options, advice) in [
        ("--time 0..1", "speedscope record them"),
        ("--timeline", "--dump-every-bb"),
        ("--thread 1", "--separate-threads=yes"),
        ("--group thread", "--separate-threads=yes"),
        ("--label a=b", "pprof"),
        ("--group label:a", "pprof"),
        ("--part 2", "the profile has 1"),
        ("--time 0..1 in", "only some of the inputs have times"),
        ("--thread app in", "only some of the inputs have threads"),
        ("--time 2..1", "later than FROM"),
        ("--time 1", "expected FROM..TO"),
        ("--part 0", "from 1"),
        ("--label a", "KEY=PATTERN"),
    ] {
        assert_has(
            &shell.error(&format!("callgrind-report samples/modern/blog.folded.gz {options}")),
            advice,
        );
    }
    assert_has(
        &shell.ok("callgrind-report in --thread pol").err,
        "nothing matches `pol`; closest: pool",
    );
    assert_has(
        &shell.error("callgrind-diff in in --thread pool --thread gone --fail-above 1"),
        "the thread `gone`",
    );
}

#[test]
fn a_time_after_the_end_says_where_that_is() {
    assert_has(
        &three_threads().ok("callgrind-report in --time 5..").err,
        "the last sample is at 0.099s",
    );
}

#[test]
fn noise_goes_by_the_samples_however_few_functions_a_selection_leaves() {
    let diff = three_threads().json("callgrind-diff --json --thread 9 in in");
    // Two standard deviations of the difference between two counts of 60.
    assert_eq!(diff["noise"], (2e6 * 120_f64.sqrt()) as u64);
}

#[test]
fn edited_sample_lines_are_dropped_with_a_warning_and_the_stacks_stay() {
    let shell = three_threads();
    shell.ok("perf2callgrind in > whole");
    let expected = shell.report("cat whole");
    for edit in [
        "0,/^# samples:/{//d}",
        "/^# samples:/p",
        "/^# samples:/d",
        "/^# labels: 1/d",
        "/^# time 0:/d",
        "/^# samples:/s/ [^ ]*$//",
        "/^# samples:/s/1000000/1000001/",
        "/^# samples:/s/$/ zzzzzzzzzzzzzzzzzz,1/",
    ] {
        shell.ok(&format!("sed '{edit}' whole > edited"));
        assert_has(&shell.ok("callgrind-report edited").err, "do not add up to the stacks");
        assert_eq!(shell.report("cat edited"), expected, "{edit}");
        assert_has(&shell.error("callgrind-report edited --time 0..1"), "no times");
    }
}

#[test]
fn a_sample_takes_at_most_twenty_bytes_even_with_its_own_period() {
    let mut script = Script::default();
    for number in 0..20_000_u64 {
        let (period, function) = (2_000_000 + number * 7919 % 999_983, number * 31 % 1500);
        let rest = format!("{period} cycles:\n\t1000 f{function}+0x1 (/opt/app)\n");
        script.line(("pool", 10 + number % 40), number * 251, &rest);
    }
    let shell = Shell::with("in", script.text());
    let [with, without] =
        ["", "--fold time,labels"].map(|it| shell.ok(&format!("perf2callgrind in {it}")).out.len());
    assert!(with - without <= 20 * 20_000, "{with} {without}");
}

#[test]
fn odd_thread_names_survive_a_file_and_stay_text() {
    let shell =
        Shell::with("in", b"thread (0x1F): a b=c/%41 \x1b[2J\xff;main 3\nthread (2);main 4\n");
    let direct = shell.ok("callgrind-report --group thread in").out;
    assert_has(&direct, r"a b=c/%41 \x1b[2J\xff");
    assert_eq!(shell.ok("any2callgrind in | callgrind-report --group thread").out, direct);
    assert_eq!(total(&shell, "callgrind-report in --thread 0x1F"), 3);
    assert_eq!(total(&shell, r"callgrind-report in --thread '*\x1b[2J\xff'"), 3);
    assert_eq!(total(&shell, "callgrind2pprof in | callgrind-report --thread 31"), 3);
}

#[test]
fn the_files_of_a_run_of_node_are_its_threads_on_one_clock() {
    let profile = |name: &str, start: u64| {
        json!({"nodes": [{"id": 1, "callFrame": {"functionName": name, "url": "a.js"}}],
            "startTime": start, "endTime": start + 3000, "samples": [1, 1], "timeDeltas": [1000, 1000]})
        .to_string()
    };
    let shell = Shell::with("CPU.20260101.120000.55.0.001.cpuprofile", profile("first", 5000))
        .and("CPU.20260101.120000.55.1.002.cpuprofile", profile("second", 9000));
    let by_thread = groups(&shell, "callgrind-report --json --group thread CPU.*");
    assert_eq!(by_thread, map([("main", 2000), ("worker 1", 2000)]));
    for pipe in [
        "any2callgrind CPU.*",
        "any2callgrind *1.cpuprofile > a; any2callgrind *2.cpuprofile | callgrind-merge --keep-parts a -",
    ] {
        let late = shell.report(&format!("{pipe} | any2callgrind --time 5ms.."));
        assert_eq!((late.names(), late.totals[0]), (vec!["second"], 1000), "{pipe}");
    }
    shell.ok("mv *1.cpuprofile a.cpuprofile; mv *2.cpuprofile b.cpuprofile");
    assert_eq!(shell.report("any2callgrind --thread b *.cpuprofile").names(), ["second"]);
}

#[test]
fn speedscopes_spans_are_cut_at_the_borders() {
    let file = json!({"shared": {"frames": [{"name": "a"}, {"name": "b"}]}, "profiles": [
        {"type": "sampled", "name": "Thread 5 \"main\"", "unit": "milliseconds", "startValue": 10,
            "samples": [[0], [0, 1]], "weights": [4, 6]},
        {"type": "evented", "name": "disk", "unit": "milliseconds", "endValue": 20,
            "events": [{"type": "O", "frame": 1, "at": 13}, {"type": "C", "frame": 1, "at": 20}]}]});
    let shell = Shell::with("in", file.to_string());
    let by_thread = groups(
        &shell,
        "callgrind-strip in | callgrind-report --json --group thread --time 2ms..5ms",
    );
    assert_eq!(by_thread, map([("disk", 2_000_000), ("main", 3_000_000)]));
}

#[test]
fn callgrinds_dumps_and_threads_are_selected_as_the_list_shows_them() {
    let shell = Shell::new();
    let run = "samples/callgrind/threads-dumps/callgrind.out.30695";
    let list = shell.json(&format!("callgrind-report --list-parts --json {run}"));
    let second = &list["parts"][1];
    assert_eq!(
        (&second["dump"], &second["thread"], &second["totals"]),
        (&json!(2), &json!(3), &json!([24_123]))
    );
    assert_eq!(
        (&second["trigger"], &second["file"]),
        (&json!("--dump-after=worker"), &json!(format!("{run}.2-03")))
    );
    for (options, cost) in [
        ("--part 2", 24_123),
        ("--part 1,4-5", 8123 + 173 + 173),
        ("--part 2-4 --thread 3", 24_123),
    ] {
        assert_eq!(total(&shell, &format!("callgrind-report {run} {options}")), cost);
        let filtered =
            shell.json(&format!("callgrind-merge {run} {options} | callgrind-report --json"));
        assert_eq!(
            (&filtered["totals"][0], &filtered["whole"][0]),
            (&json!(cost), &json!(147_508))
        );
        shell.ok(&format!("callgrind-diff {run} {run} {options} --fail-above 1"));
    }
    assert_eq!(
        shell.json(&format!("callgrind-report --list-parts --json --part 4 {run}"))["parts"][0]["part"],
        4
    );
    let by_thread = groups(&shell, &format!("callgrind-report --json --group thread {run}"));
    assert_eq!(by_thread, map([("1", 114_916), ("2", 8296), ("3", 24_296)]));
}

#[test]
fn split_by_process_finds_processes_among_samples_and_among_parts() {
    let line = |ids| format!("app {ids} 1.0: 5 cycles:\n\t10 main+0x1 (/opt/app)\n\n");
    let shell = Shell::with("in", ["7/7", "7/8", "20/20"].map(line).concat());
    for input in ["cat in", "perf2callgrind in"] {
        shell.ok(&format!("rm -rf out; {input} | callgrind-split --by process -d out"));
        assert_eq!(shell.list("out"), ["callgrind.out.process-007", "callgrind.out.process-020"]);
        assert_eq!(shell.report("cat out/*007").totals, [10]);
    }
}

#[test]
fn a_diff_groups_by_thread() {
    let shell = Shell::with("old", "thread (1): a;f 3\nthread (2): b;f 4\n")
        .and("new", "thread (5): b;f 9\n");
    assert_eq!(
        shell.json("callgrind-diff --json --group thread old new")["groups"],
        json!([{"name": "b", "old": 4, "new": 9, "change": 5}, {"name": "a", "old": 3, "new": null, "change": -3}])
    );
}

/// By thread id: the time of each sample in nanoseconds since the first, and its period.
fn samples_in(script: &str) -> BTreeMap<u64, Vec<(u64, u64)>> {
    let parse = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let number = |word: &str| word.replace(['.', ':'], "").parse::<u64>().unwrap();
        (number(words[0]), number(words[1]), number(words[2]))
    };
    let samples: Vec<_> = script.lines().map(parse).collect();
    let (first, mut threads) =
        (samples.iter().map(|it| it.1).min().unwrap(), BTreeMap::<_, Vec<_>>::new());
    for (thread, time, period) in samples {
        threads.entry(thread).or_default().push((time - first, period));
    }
    threads
}

#[test]
#[ignore = "needs perf and Go"]
fn perf_recordings_of_a_go_build_are_selected_as_in_perf_script() {
    let shell = Shell::new();
    shell.ok(
        "GOCACHE=$PWD/cache perf record -q -N -e cpu-clock -F 499 -g -o data go build -a go/token
        perf2callgrind -q data | callgrind-strip -q > stored",
    );
    let threads = samples_in(&shell.ok("perf script -i data -G --ns -F tid,time,period").out);
    let mut busiest: Vec<_> = threads.iter().collect();
    busiest.sort_by_key(|(_, samples)| std::cmp::Reverse(samples.len()));
    assert!(busiest.len() > 5);
    for (thread, samples) in &busiest[..5] {
        let (from, to) = (samples[samples.len() / 4].0, samples[samples.len() / 2].0);
        let within = |samples: &[(u64, u64)]| {
            samples.iter().filter(|it| (from..to).contains(&it.0)).map(|it| it.1).sum::<u64>()
        };
        for file in ["data", "stored"] {
            let script = format!("callgrind-report {file} --time {from}ns..{to}ns");
            assert_eq!(total(&shell, &script), threads.values().map(|it| within(it)).sum::<u64>());
            assert_eq!(total(&shell, &format!("{script} --thread {thread}")), within(samples));
        }
    }
}

#[test]
fn a_recording_of_perf_has_the_threads_of_its_text() {
    let shell = Shell::with("text", sample("samples/timeline/gate.txt.gz"));
    let by_thread = |file| {
        groups(
            &shell,
            &format!("callgrind-report --json --group thread --event wall --time 0.1..0.3 {file}"),
        )
    };
    assert_eq!(by_thread("text").keys().collect::<Vec<_>>(), ["gate", "visitor"]);
    assert_eq!(by_thread("samples/timeline/gate.data"), by_thread("text"));
}
