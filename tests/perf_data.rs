//! `perf.data`, against `perf script` and `addr2line`.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use callgrind_tools::formats;
use callgrind_tools::model::Part;

use crate::support::{Report, Shell, assert_has, assert_lacks, parse, sample, sh};

const STORED: [&str; 4] = ["flat", "fp", "dwarf", "pipe"];
const CONVERT: &str = "perf2callgrind -q --symfs samples/perf-data";

/// The self costs and totals of the functions in these objects, by event.
fn figures(report: &Report, objects: &[&str]) -> BTreeMap<(String, String), (u64, u64)> {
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

fn totals(report: &Report) -> BTreeMap<&String, &u64> {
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

/// A shell with the built programs, unless perf may not record here.
fn workshop() -> Option<Shell> {
    let shell = Shell::new();
    if shell.run("perf record -q -e cpu-clock -o probe true").status != 0 {
        eprintln!("perf cannot record here, so the stored recordings stand in");
        return None;
    }
    shell.ok("cp samples/perf-data/programs/*.c samples/perf/programs/* .
        gcc -g -O2 -fno-omit-frame-pointer -pthread mill.c -o mill
        gcc -g -O2 -fno-omit-frame-pointer -pthread -no-pie mill.c -o fixed
        gcc -g -O2 -shared -fPIC sieve.c -o sieve.so
        g++ -g -O2 -fno-omit-frame-pointer -pthread kitchen.cpp -o kitchen
        rustc -g -O -C force-frame-pointers=yes kitchen.rs -o kitchen-rs");
    Some(shell)
}

const PROGRAMS: [&str; 4] = [
    "./mill 10000000 ./sieve.so",
    "sh -c './fixed 10000000 ./sieve.so'",
    "./kitchen 100000 threads",
    "./kitchen-rs 200000 threads",
];
const OBJECTS: [&str; 5] = ["/mill", "/fixed", "/sieve.so", "/kitchen", "/kitchen-rs"];

/// No call returns to a function's first byte, yet perf names that function as a caller.
const WITHOUT_STRAY_CALLERS: &str = r#"
    is_caller && /^\t/ { sub(/ [^ ]+\+0x0 \(/, " [unknown] (") }
    { is_caller = /^\t/ && $1 !~ /^ffff............$/; print }"#;

#[test]
#[ignore = "needs perf, gcc, g++ and binutils"]
fn fresh_recordings_have_the_figures_of_perf_script() {
    let Some(shell) = workshop() else { return };
    let modes = [
        "-e cpu-clock -o data",
        "-e cpu-clock -g -z -o data",
        "-e cpu-clock --call-graph dwarf -o data",
        "-e cpu-clock --call-graph dwarf -o - > data",
        "-e cpu-clock -e page-faults/period=3/ -g --buildid-mmap -o data",
        "-e '{cpu-clock,page-faults}:S' -g -o data",
        "-e cpu-clock -g --per-thread -o data",
        "-e cpu-clock -g -a -o data",
    ];
    for (mode, program) in modes.iter().flat_map(|mode| PROGRAMS.map(|it| (mode, it))) {
        if shell.run(&format!("perf record -q -N -F 999 {mode} -- {program}")).status != 0 {
            eprintln!("perf may not record with {mode}");
            continue;
        }
        let ours = shell.report("perf2callgrind -q --no-inline --no-demangle data");
        let theirs = shell.report(&format!(
            "perf script -i data --no-inline --no-demangle | awk '{WITHOUT_STRAY_CALLERS}' |
                perf2callgrind --no-demangle"
        ));
        assert_eq!(totals(&ours), totals(&theirs), "{mode} {program}");
        let [ours, mut theirs] = [ours, theirs].map(|it| figures(&it, &OBJECTS));
        // perf's unwinder loses outer frames after an exec, and where a function has just restored
        // its frame pointer. So a total of ours may be higher, as far as the program's text allows.
        if mode.contains("dwarf") {
            let total =
                |name| ours.iter().filter(|it| it.0.1 == name).map(|it| it.1.1).sum::<u64>();
            assert!(total("_start") >= total("main"), "{mode} {program}");
            assert!(total("main") + total("worker") >= total("grind"), "{mode} {program}");
            for (key, &(_, total)) in &ours {
                let figures = theirs.entry(key.clone()).or_default();
                figures.1 = figures.1.max(total);
            }
        }
        assert_eq!(ours, theirs, "{mode} {program}");
    }
}

#[test]
#[ignore = "needs perf, gcc, g++ and binutils"]
fn fresh_recordings_have_the_lines_and_inlined_frames_of_addr2line() {
    let Some(shell) = workshop() else { return };
    for (program, object) in PROGRAMS.iter().zip(["mill", "fixed", "kitchen", "kitchen-rs"]) {
        shell.ok(&format!("perf record -q -N -e cpu-clock --call-graph dwarf -o data {program}"));
        let profile = parse(shell.ok("perf2callgrind -q data | callgrind-merge").out);
        let symbols = &profile.symbols;
        // Each frame of an address has a cost or a call there.
        let mut ours: BTreeMap<u64, BTreeSet<String>> = BTreeMap::new();
        for (_, body) in profile.parts[0]
            .bodies()
            .filter(|it| symbols.object_of(it.0).ends_with(object.as_bytes()))
        {
            for at in body
                .costs()
                .map(|it| *it.0)
                .chain(body.calls().map(|it| it.0.site))
                .filter(|it| it.line > 0)
            {
                let file = symbols.file(at.file).to_string();
                ours.entry(at.address).or_default().insert(format!(
                    "{}:{}",
                    file.rsplit('/').next().unwrap(),
                    at.line
                ));
            }
        }
        let addresses: String = ours.keys().map(|address| format!(" {address:#x}")).collect();
        let listing = shell.ok(&format!("addr2line -a -i -s -e {object} {addresses}")).out;
        let frames = |block: &str| -> BTreeSet<String> {
            let lines = block.lines().skip(1).map(|line| line.split(' ').next().unwrap());
            lines.filter(|it| !it.ends_with('?') && !it.ends_with(":0")).map(String::from).collect()
        };
        let theirs: BTreeMap<_, _> =
            ours.keys().copied().zip(listing[2..].split("\n0x").map(frames)).collect();
        assert!(ours.values().any(|frames| frames.len() > 1), "{object}");
        for (address, frames) in &ours {
            assert_eq!(*frames, theirs[address], "{object} at {address:#x}");
        }
        if object == "kitchen" {
            let names = shell.ok("callgrind-strip -q data | callgrind-report --all").out;
            ["std::", "__gnu_cxx", " operator()", " __"]
                .into_iter()
                .for_each(|it| assert_lacks(&names, it));
        }
    }
}

#[test]
#[ignore = "needs perf, gcc, g++ and binutils"]
fn an_inlined_function_with_lines_in_two_files_is_one_function() {
    let Some(shell) = workshop() else { return };
    let header = r#"extern volatile long sink;
        __attribute__((always_inline)) static inline void churn(long rounds) {
            for (long n = 0; n < rounds; n++) sink = sink * 31 + n;
            #include "step.inc"
        }"#;
    let shell = shell
        .and("churn.h", header)
        .and("step.inc", "for (long n = 0; n < rounds; n++) sink = sink * 17 - n;")
        .and(
            "two.c",
            "#include \"churn.h\"\nvolatile long sink;\nint main(void) { churn(1 << 25); }",
        );
    // With -flto, the definition is in another unit than the code.
    for flags in ["-g", "-gdwarf-4", "-g -flto"] {
        shell.ok(&format!(
            "gcc {flags} -O2 two.c -o two && perf record -q -N -e cpu-clock -o data ./two"
        ));
        let profile = parse(shell.ok("perf2callgrind -q data").out);
        let symbols = &profile.symbols;
        let mut found = profile.parts[0].bodies().filter(|it| symbols.name_of(it.0) == "churn");
        let (function, body) = found.next().unwrap();
        assert!(found.next().is_none(), "{flags}");
        let home = symbols.file_of(function);
        assert!(home.ends_with(b"/churn.h"), "{flags}: {home}");
        let files = BTreeSet::from_iter(body.costs().map(|(at, _)| symbols.file(at.file)));
        assert!(files.contains(home), "{flags}: {files:?}");
        assert!(files.iter().any(|it| it.ends_with(b"/step.inc")), "{flags}: {files:?}");
    }
}

#[test]
#[ignore = "needs perf, gcc, g++ and binutils"]
fn inlined_functions_keep_their_scopes_under_link_time_optimisation() {
    let Some(shell) = workshop() else { return };
    let source = "volatile long sink;
        namespace mill { namespace { struct Stone {
            __attribute__((always_inline)) void turn() { for (long n = 0; n < 1 << 25; n++) sink = n; }
        }; } }
        int main() { mill::Stone().turn(); }";
    let report = shell.and("stone.cpp", source).report(
        "g++ -g -O2 -flto stone.cpp -o stone
        perf record -q -N -e cpu-clock -o data ./stone
        perf2callgrind -q data",
    );
    assert!(report.get("mill::(anonymous namespace)::Stone::turn").own[0] > 0);
}

#[test]
#[ignore = "needs perf, gcc, g++ and binutils"]
fn a_functions_own_address_in_a_chain_names_no_caller() {
    let Some(shell) = workshop() else { return };
    let source = "void before(void) {}
        void pointed_to(void) {}
        void spin(void) {
            void *volatile *frame = __builtin_frame_address(0), *return_address = frame[1];
            frame[1] = pointed_to;
            for (volatile long n = 0; n < 1 << 26; n++) {}
            frame[1] = return_address;
        }
        int main(void) { spin(); }";
    let report = shell.and("stray.c", source).report(
        "gcc -g -O0 stray.c -o stray
        perf record -q -N -e cpu-clock -g -o data ./stray
        perf2callgrind -q data",
    );
    assert!(report.get("spin").own[0] > report.totals[0] / 2);
    assert!(report.functions.iter().all(|it| it.name != "before" && it.name != "pointed_to"));
}

#[test]
#[ignore = "needs perf, gcc, g++ and binutils"]
fn the_loaders_lazy_binding_hides_no_caller() {
    let Some(shell) = workshop() else { return };
    let source = "#include <stdlib.h>
        int bind(void) { int sum = 0; for (int n = 0; n < 200000; n++) sum += atoi(\"0\"); return sum; }
        int main(void) { return bind(); }";
    // With this variable, the loader looks the symbol up anew for each call.
    let report = shell.and("lazy.c", source).report(
        "gcc -g -w -Wl,-z,lazy lazy.c -o lazy
        LD_BIND_NOT=1 perf record -q -N -e cpu-clock --call-graph dwarf -o data ./lazy
        perf2callgrind -q data",
    );
    let (main, bind) = (report.get("main").inclusive[0], report.get("bind").inclusive[0]);
    assert!(bind == main && main > report.totals[0] / 2, "{bind} of {main}");
}

#[test]
#[ignore = "needs perf, gcc, g++ and binutils"]
fn a_stripped_file_gets_its_names_from_its_debug_file_or_from_perfs_copy() {
    let Some(shell) = workshop() else { return };
    shell.ok(
        "objcopy --only-keep-debug mill mill.debug; objcopy -S --add-gnu-debuglink mill.debug mill
        perf --buildid-dir $PWD/cache record -q -e cpu-clock -o data ./mill 10000000",
    );
    let report = |cache: &str| shell.ok(&format!("PERF_BUILDID_DIR={cache} callgrind-report data"));
    assert_has(&report("none").out, "turn");
    shell.ok("mv mill.debug elsewhere; mv mill gone");
    assert_has(&report("none").err, "mill is missing");
    assert_has(&report("cache").err, "mill is stripped");
    shell.ok("mkdir copies; mv elsewhere copies/mill.debug");
    assert_has(
        &shell.ok("PERF_BUILDID_DIR=cache callgrind-report --symfs copies data").out,
        "turn",
    );
}
