//! Java Flight Recorder, and Java's names in other formats.

use std::collections::BTreeMap;

use crate::support::{Report, Shell, assert_has, assert_lacks, sample};

const STONE: &str = "samples/languages/stone.jfr.gz";

#[test]
fn the_hot_line_is_shown_with_its_text_from_a_source_tree() {
    let shell = Shell::new();
    shell.ok("mkdir -p src/main/java && cp -r samples/languages/programs/org src/main/java");
    let lines = shell.ok(&format!("callgrind-report --lines --top 1 {STONE}")).out;
    assert_has(&lines, "Stone:16");
    assert_has(&lines, "flour % 1013");
    assert_has(
        &shell.ok(&format!("callgrind-report --source {STONE}")).out,
        "static void grind(int rounds)",
    );
}

#[test]
fn threads_and_times_select() {
    let porter = Report::of(&format!("any2callgrind --thread porter {STONE}"));
    assert_eq!(porter.totals[0], 15);
    assert_eq!(
        Report::of(&format!("any2callgrind --focus 'Stone.grind(int)' {STONE}")).totals[0],
        66
    );
    let [early, late] = ["..0.7", "0.7.."]
        .map(|it| Report::of(&format!("any2callgrind --time {it} {STONE}")).totals[0]);
    assert!(early > 0 && late > 0 && early + late == 102, "{early} {late}");
}

#[test]
fn chunks_add_up_and_a_cut_one_is_told() {
    let chunk = sample(STONE);
    let two = [&chunk[..], &chunk].concat();
    assert_eq!(Shell::with("in", &two).report("callgrind-merge --strict in").totals[0], 204);
    let ran = Shell::with("in", &two[..two.len() - 100]).ok("callgrind-report in");
    assert_has(&ran.err, "cut short");
    assert_has(&ran.out, "102 Samples");
    assert_has(&Shell::with("in", &chunk[..5000]).error("callgrind-report in"), "cut short");
}

#[test]
fn lambdas_have_one_name_in_all_runs() {
    let stack =
        |address| format!("App.main;App$$Lambda$14/0x0000{address}.run;App.lambda$main$0 5\n");
    let shell = Shell::with("old", stack("7f01")).and("new", stack("7f02"));
    assert_eq!(
        shell.ok("callgrind2folded old new").out,
        "App.main;App$$Lambda.run;App.lambda$main$0 10\n"
    );
    assert_lacks(&shell.ok(&format!("callgrind2folded {STONE}")).out, "0x0");
}

#[test]
fn a_number_after_a_name_is_a_line_only_if_nearly_all_frames_have_one() {
    let shell = Shell::with("own", "mill.main;mill.run:3 5\nmill.main;mill.run:8 2\n")
        .and("mixed", "start_thread;JavaMain;App.main:9;java/util/List.of:12_[i];App.f:3_[j] 5\n");
    assert_eq!(shell.report("cat own").names(), ["mill.run:3", "mill.run:8", "mill.main"]);
    assert_has(&shell.ok("callgrind-report --lines mixed").out, "App:3");
}

#[test]
fn lines_without_a_file_are_shown() {
    let shell = Shell::with("in", "events: Samples\nfn=Mill.grind\n17 5\n");
    assert_has(&shell.ok("callgrind2pprof in | callgrind-report --lines").out, "line 17");
}

#[test]
fn a_method_is_compared_with_its_overload_in_a_run_that_caught_two() {
    let profile = |functions: &str| format!("events: Samples\nfl=a/B\n{functions}");
    let shell = Shell::with("old", profile("fn=a.B.f\n20 50\n"))
        .and("new", profile("fn=a.B.f(int)\n8 1\nfn=a.B.f(long)\n21 50\n"));
    assert_has(&shell.ok("callgrind-diff old new").out, "1 function unchanged");
}

#[test]
#[ignore = "needs a JDK"]
fn a_fresh_recording_of_the_compiler_has_the_samples_that_jfr_prints() {
    let shell = Shell::new();
    let compile = |depth| {
        format!(
            "SECRET=hunter2 javac -J-XX:StartFlightRecording=settings=profile,filename=run.jfr \
             -J-XX:FlightRecorderOptions:stackdepth={depth} -d . samples/languages/programs/org/mill/*.java"
        )
    };
    shell.ok(&compile(2048));
    let json =
        shell.json("jfr print --json --stack-depth 2048 --events jdk.ExecutionSample run.jfr");
    let mut truth = BTreeMap::<String, u64>::new();
    for event in json["recording"]["events"].as_array().unwrap() {
        let method = &event["values"]["stackTrace"]["frames"][0]["method"];
        let class = method["type"]["name"].as_str().unwrap().replace('/', ".");
        // The classes that the machine makes lose their numbers, so they count as one here.
        let name = if class.contains("Lambda") {
            "made".into()
        } else {
            format!("{class}.{}", method["name"].as_str().unwrap())
        };
        *truth.entry(name).or_default() += 1;
    }
    let mut found = BTreeMap::new();
    for function in shell.report("cat run.jfr").functions.iter().filter(|it| it.own[0] > 0) {
        let name = function.name.split('(').next().unwrap();
        let is_made = name.rsplit_once('.').unwrap().0.contains("Lambda");
        *found.entry(if is_made { "made" } else { name }.to_owned()).or_default() +=
            function.own[0];
    }
    assert!(!truth.is_empty());
    assert_eq!(found, truth);
    shell.ok("grep -q hunter2 run.jfr");
    assert_lacks(&shell.ok("any2callgrind run.jfr").out, "hunter2");

    let ran = shell.ok(&format!("{} && callgrind-report run.jfr", compile(2)));
    assert_has(&ran.out, "≥");
    assert_has(&ran.out, "stackdepth");
}
