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

/// A recording with one sample, whose stack has these methods of one class. Each is a name and a
/// descriptor.
fn recording(class: &str, methods: &[(String, &str)]) -> Vec<u8> {
    // LEB128 may be padded, so each number takes three bytes.
    let number = |it: usize| vec![it as u8 | 0x80, (it >> 7) as u8 | 0x80, (it >> 14) as u8];
    let numbers = |all: &[usize]| all.iter().flat_map(|&it| number(it)).collect::<Vec<_>>();
    let text = |it: &str| [vec![3], number(it.len()), it.into()].concat();
    let event = |body: Vec<u8>| [number(body.len() + 3), body].concat();

    let pooled = "constantPool=true";
    let types = [
        "class name=long id=2".into(),
        "class name=java.lang.String id=3".into(),
        "class name=Class id=4;field name=name class=3".into(),
        format!("class name=Method id=5;field name=type class=4 {pooled};field name=name class=3;field name=descriptor class=3"),
        format!("class name=Frame id=6;field name=method class=5 {pooled}"),
        "class name=Trace id=7;field name=frames class=6 dimension=1".into(),
        format!("class name=jdk.ExecutionSample id=8;field name=startTime class=2;field name=stackTrace class=7 {pooled}"),
    ].join(";");
    let (mut strings, mut tree) = (vec!["root"], numbers(&[0, 0, types.split(';').count()]));
    for element in types.split(';') {
        let (first, words) = (strings.len(), element.split([' ', '=']));
        strings.extend(words);
        tree.extend(numbers(&[first, (strings.len() - first) / 2]));
        tree.extend((first + 1..strings.len()).chain([0]).flat_map(number));
    }
    let strings = [number(strings.len()), strings.into_iter().flat_map(text).collect()].concat();
    let metadata = event([numbers(&[0, 0, 0, 0]), strings, tree].concat());

    let mut constants =
        [numbers(&[1, 0, 0, 0]), vec![0], numbers(&[3, 4, 1, 1]), text(class)].concat();
    constants.extend(numbers(&[5, methods.len()]));
    for (key, (name, descriptor)) in methods.iter().enumerate() {
        constants.extend([numbers(&[key, 1]), text(name), text(descriptor)].concat());
    }
    constants.extend([7, 1, 1, methods.len()].into_iter().chain(0..methods.len()).flat_map(number));
    let body = [metadata, event(constants), event(numbers(&[8, 0, 1]))].concat();
    let header = [68 + body.len() as u64, 0, 68, 0, 0, 0, 1].map(u64::to_be_bytes).concat();
    [&b"FLR\0\0\x02\0\0"[..], &header, &[0, 0, 0, 1], &body].concat()
}

#[test]
fn async_profilers_frames_of_machine_code_have_an_object_or_the_kernels_mark() {
    let methods = [("do_fault".into(), "(Lk;)L;"), ("Heap::grow".into(), "()L;")];
    let report = Shell::with("in", recording("libjvm.so", &methods)).report("cat in");
    assert_eq!(
        (report.get("do_fault_[k]").own[0], &*report.get("Heap::grow").object),
        (1, "libjvm.so")
    );
}

#[test]
fn names_that_far_exceed_the_size_of_the_file_are_refused() {
    let methods = Vec::from_iter((0..500).map(|it| (format!("m{it}"), "()V")));
    assert_eq!(Shell::with("in", recording("A", &methods)).report("cat in").functions.len(), 500);
    let long = Shell::with("in", recording(&"A".repeat(100_000), &methods));
    assert_has(&long.error("callgrind-report in"), "limit of 64 times its size");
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
