//! `perf.data`, against `perf script` and `addr2line`.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use callgrind_tools::formats;
use callgrind_tools::model::Part;

use crate::support::{Report, Shell, assert_has, parse, sample, sh};

const STORED: [&str; 4] = ["flat", "fp", "dwarf", "pipe"];
const CONVERT: &str = "perf2callgrind -q --symfs samples/perf-data";

/// The self costs and totals of the functions in these objects, by event.
pub fn figures(report: &Report, objects: &[&str]) -> BTreeMap<(String, String), (u64, u64)> {
    let mut figures: BTreeMap<_, (u64, u64)> = BTreeMap::new();
    let is_wanted = |path: &str| objects.iter().any(|name| path.ends_with(name));
    for it in report.functions.iter().filter(|it| is_wanted(&it.object)) {
        // perf names the stubs by their order, which is wrong in some files, and lets `_init`, which
        // has no size, run on over them. So these are compared as a whole, by self cost.
        let is_stub = it.name.ends_with("@plt") || it.name == "_init" || it.name == "[unknown]";
        let (name, total) =
            if is_stub { ("stubs", &it.own) } else { (&it.name[..], &it.inclusive) };
        for (index, event) in report.events.iter().enumerate() {
            let sum = figures.entry((event.clone(), name.into())).or_default();
            *sum = (sum.0 + it.own[index], sum.1 + total[index]);
        }
    }
    figures.retain(|_, figures| *figures != (0, 0));
    figures
}

pub fn totals(report: &Report) -> BTreeMap<&String, &u64> {
    report.events.iter().zip(&report.totals).collect()
}

#[test]
fn stored_recordings_have_the_figures_of_perf_script() {
    for name in STORED {
        let ours = Report::of(&format!("{CONVERT} --no-inline samples/perf-data/{name}.data.gz"));
        let theirs = Report::of(&format!("cat samples/perf-data/{name}.txt.gz"));
        assert_eq!(totals(&ours), totals(&theirs), "{name}");
        // Without the recorded C library, no unwinding gets as far as `_start`.
        let [mut ours, mut theirs] = [ours, theirs].map(|it| figures(&it, &["/mill", "/sieve.so"]));
        [&mut ours, &mut theirs]
            .into_iter()
            .for_each(|it| it.retain(|(_, name), _| name != "_start"));
        if matches!(name, "fp" | "pipe") {
            // `grind` sets up no frame, so perf skips the `descend` that calls it. The worker runs
            // nothing else, and where `main` calls `grind` itself, perf skips `main`.
            let key = |name: &str| ("cpu-clock".to_owned(), name.to_owned());
            let truth = theirs[&key("worker")].1 + theirs[&key("main")].1;
            assert!(
                std::mem::replace(&mut theirs.get_mut(&key("descend")).unwrap().1, truth) < truth
            );
        }
        assert_eq!(ours, theirs, "{name}");
        assert!(ours.keys().any(|(_, name)| name == "sift"), "{name}");
    }
}

#[test]
fn inlined_functions_are_frames_and_a_caller_is_at_the_line_of_its_call() {
    let source = String::from_utf8(sample("samples/perf-data/programs/mill.c")).unwrap();
    let line_of = |text| source.lines().position(|line| line.contains(text)).unwrap() as u32 + 1;
    let profile = parse(sh(&format!("{CONVERT} samples/perf-data/dwarf.data.gz")));
    let (symbols, part) = (&profile.symbols, &profile.parts[0]);
    assert_eq!(part.header().program().unwrap(), "/opt/demo/mill/mill");
    let body = |name| part.bodies().find(|&(id, _)| symbols.name_of(id) == name).unwrap().1;
    for (caller, callee, text) in [
        ("grind", "turn", "turn(step);"),
        ("descend", "grind", "grind(rounds / 4);"),
        ("worker", "descend", "descend(3);"),
        ("main", "grind", "grind(rounds);"),
    ] {
        let mut calls = body(caller)
            .calls()
            .filter(|(call, _)| symbols.name_of(call.callee) == callee)
            .peekable();
        assert!(
            calls.peek().is_some() && calls.all(|(call, _)| call.site.line == line_of(text)),
            "{text}"
        );
    }
    assert!(body("turn").costs().all(|(at, _)| at.line == line_of("sink * 31") && at.address > 0));
}

#[test]
fn a_file_a_pipe_and_a_redirection_give_the_same() {
    for name in STORED {
        let shell = Shell::with("in", sample(&format!("samples/perf-data/{name}.data.gz")));
        let [file, pipe, redirected] = ["{} in", "cat in | {}", "{} < in"]
            .map(|script| shell.ok(&script.replace("{}", CONVERT)).out);
        assert!(file == pipe && file == redirected, "{name}");
    }
}

#[test]
fn threads_and_processes_can_stay_parts() {
    let parts = parse(sh(&format!("{CONVERT} --keep-parts samples/perf-data/fp.data.gz"))).parts;
    let is_main_thread = |it: &&Part| it.header().process == it.header().thread;
    assert_eq!((parts.len(), parts.iter().filter(is_main_thread).count()), (3, 2));
}

#[test]
fn another_build_gives_no_names_and_one_warning() {
    for (name, complaint) in [("flat", "was rebuilt"), ("pipe", "--buildid-mmap")] {
        // The path in the recording is changed, so that no file of this machine can answer to it.
        let data = sample(&format!("samples/perf-data/{name}.data.gz"));
        let moved = bstr::ByteSlice::replace(&data[..], "/opt/demo/mill", "/opt/none/mill");
        let shell = Shell::with("in", moved).and("mill", sample("samples/gprof/walk-pie.elf"));
        let ran = shell.ok("PERF_BUILDID_DIR=. callgrind-report --json --symfs . in");
        let report = Report::from_json(&ran.out);
        let named = figures(&report, &["/mill", "/sieve.so"]);
        assert!(named.keys().all(|(_, name)| name == "stubs"), "{name}");
        assert!(report.all("[unknown]").iter().any(|it| it.object == "/opt/none/mill/mill"));
        assert_eq!(ran.err.matches("warning").count(), 1, "{}", ran.err);
        [complaint, "sieve.so is missing", "--symfs"]
            .into_iter()
            .for_each(|it| assert_has(&ran.err, it));
    }
}

#[test]
fn a_cut_recording_gives_a_warning_or_an_error() {
    let whole = sample("samples/perf-data/flat.data.gz");
    let mut partial_results = 0;
    for length in (8..whole.len()).step_by(whole.len() / 60) {
        if let Ok((profile, warnings)) = formats::read(&whole[..length]) {
            assert!(warnings.iter().any(|it| it.to_string().contains("cut short")), "at {length}");
            partial_results += profile.parts.len();
        }
    }
    assert!(partial_results > 10);

    // A perf that is killed leaves the size of the data at 0, and nothing after the data.
    let field = |at: usize| u64::from_le_bytes(whole[at..at + 8].try_into().unwrap()) as usize;
    let mut killed = whole[..field(40) + field(48)].to_vec();
    killed[48..56].fill(0);
    let shell = Shell::with("in", killed);
    let ran = shell.ok("callgrind-report --json --symfs samples/perf-data in");
    assert_has(&ran.err, "perf was stopped");
    let all = Report::of("cat samples/perf-data/flat.txt.gz");
    assert_eq!(totals(&Report::from_json(&ran.out)), totals(&all));
}

#[test]
fn an_event_with_an_empty_name_is_named_by_its_kind() {
    let whole = sample("samples/perf-data/flat.data.gz");
    let blanked = whole.replace("cpu-clock", [0; 9]);
    assert_ne!(blanked, whole);
    let report = |data| {
        let shell = Shell::with("in", data);
        Report::from_json(&shell.ok("callgrind-report --json --symfs samples/perf-data in").out)
    };
    assert_eq!(totals(&report(blanked)), totals(&report(whole)));
}

#[test]
fn a_mapping_with_an_overlong_build_id_is_refused_as_damage() {
    let with_build_id_of = |length: u8| {
        let mut mapping = [0; 80];
        // An `MMAP2` record, flagged as having a build id.
        (mapping[0], mapping[5], mapping[6], mapping[40]) = (10, 0x40, 80, length);
        let data = [&sample("samples/perf-data/pipe.data.gz")[..], &mapping].concat();
        Shell::with("in", data).run("callgrind-report in")
    };
    assert_eq!(with_build_id_of(20).status, 0);
    assert_has(&with_build_id_of(21).err, "a mapping's build id is longer than 20 bytes");
}

#[test]
fn lost_samples_are_counted_and_hardware_traces_are_named() {
    let with_record = |kind: u32, body: &[u64]| {
        let header = u64::from(kind) | (8 + 8 * body.len() as u64) << 48;
        let record = [header].into_iter().chain(body.iter().copied()).flat_map(u64::to_le_bytes);
        Shell::with(
            "in",
            Vec::from_iter(sample("samples/perf-data/pipe.data.gz").into_iter().chain(record)),
        )
    };
    assert_has(
        &with_record(2, &[1, 1234, 0, 0, 0]).ok("perf2callgrind in").err,
        "lost 1234 samples",
    );
    assert_has(&with_record(70, &[1]).error("perf2callgrind in"), "Intel PT");
}

#[test]
fn recordings_that_were_joined_are_refused() {
    for (first, second) in STORED.iter().flat_map(|first| ["flat", "pipe"].map(|it| (first, it))) {
        let files = format!("samples/perf-data/{first}.data.gz samples/perf-data/{second}.data.gz");
        let refusal = Shell::new().error(&format!("gzip -dc {files} | {CONVERT}"));
        assert_has(&refusal, "a second recording follows the first");
    }
}
