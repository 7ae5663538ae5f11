//! Fresh recordings of perf. These tests fail where perf may not record.

use std::collections::{BTreeMap, BTreeSet};

use crate::perf_data::{figures, totals};
use crate::support::{Shell, assert_has, assert_lacks, parse};

/// A shell with the built programs.
fn workshop() -> Shell {
    let shell = Shell::new();
    shell.ok("cp samples/perf-data/programs/*.c samples/perf/programs/* .
        gcc -g -O2 -fno-omit-frame-pointer -pthread mill.c -o mill
        gcc -g -O2 -fno-omit-frame-pointer -pthread -no-pie mill.c -o fixed
        gcc -g -O2 -shared -fPIC sieve.c -o sieve.so
        g++ -g -O2 -fno-omit-frame-pointer -pthread kitchen.cpp -o kitchen
        rustc -g -O -C force-frame-pointers=yes kitchen.rs -o kitchen-rs");
    shell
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
    let shell = workshop();
    let modes = [
        "-e cpu-clock -o data",
        "-e cpu-clock -g -z -o data",
        "-e cpu-clock --call-graph dwarf -o data",
        "-e cpu-clock --call-graph dwarf -o - > data",
        "-e cpu-clock -e page-faults/period=3/ -g --buildid-mmap -o data",
        "-e '{cpu-clock,page-faults}:S' -g -o data",
        "-e cpu-clock -g --per-thread -o data",
        "-e cpu-clock -g -a -o data",
        "-e cpu-clock -g -z --threads -o data",
    ];
    for (mode, program) in modes.iter().flat_map(|mode| PROGRAMS.map(|it| (mode, it))) {
        shell.ok(&format!("rm -rf data; perf record -q -N -F 999 {mode} -- {program}"));
        let ours = shell.report("perf2callgrind -q --no-inline --no-demangle data");
        let theirs = shell.report(&format!(
            "perf script -i data --no-inline --no-demangle | awk '{WITHOUT_STRAY_CALLERS}' |
                perf2callgrind --no-demangle"
        ));
        assert_eq!(totals(&ours), totals(&theirs), "{mode} {program}");
        let [ours, mut theirs] = [ours, theirs].map(|it| figures(&it, &OBJECTS));
        // perf's unwinder loses outer frames after an exec, and where a function has just restored
        // its frame pointer. Its chains skip the caller of a function without a frame. So a total of
        // ours may be higher, as far as the program's text allows.
        if mode.contains("dwarf") || mode.contains("-g") {
            let total =
                |name| ours.iter().filter(|it| it.0.1 == name).map(|it| it.1.1).sum::<u64>();
            if mode.contains("dwarf") {
                assert!(total("_start") >= total("main"), "{mode} {program}");
                assert!(total("main") + total("worker") >= total("grind"), "{mode} {program}");
            }
            assert!(total("main") + total("worker") >= total("descend"), "{mode} {program}");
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
    let shell = workshop();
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
        let listing = shell.ok(&format!("addr2line -a -f -i -s -e {object} {addresses}")).out;
        assert!(ours.values().any(|frames| frames.len() > 1), "{object}");
        assert_eq!(ours.len(), listing.split("\n0x").count(), "{object}");
        for ((address, found), block) in ours.iter().zip(listing.split("\n0x")) {
            let lines = Vec::from_iter(block.lines().skip(1));
            let (mut theirs, mut callee) = (BTreeSet::new(), "");
            for &[function, place] in lines.as_chunks().0 {
                let place = place.split(' ').next().unwrap();
                // A sample counts once for a call that a recursion repeats, at its outermost site.
                let is_repeated = function == callee && !found.contains(place);
                if !(is_repeated || place.ends_with('?') || place.ends_with(":0")) {
                    theirs.insert(place.to_owned());
                }
                callee = function;
            }
            assert_eq!(*found, theirs, "{object} at {address:#x}");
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
    let shell = workshop();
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
    let shell = workshop();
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
    let shell = workshop();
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
    let shell = workshop();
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
    let shell = workshop();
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

#[test]
#[ignore = "needs perf, gcc, g++ and binutils"]
fn a_clock_without_periods_has_the_period_of_its_frequency() {
    let shell = workshop();
    shell.ok(&format!(
        "perf record -q -N -e cpu-clock -F 500 --no-period -o data -- {}",
        PROGRAMS[0]
    ));
    let samples = shell.ok("perf script -i data -F ip").out.lines().count() as u64;
    assert!(samples > 0);
    assert_eq!(shell.report("perf2callgrind -q data").totals, [samples * 2_000_000]);
}

#[test]
#[ignore = "needs perf, gcc, g++ and binutils"]
fn compressed_samples_without_a_time_come_after_their_mappings() {
    let report = workshop().report(
        "./mill 1000000000 > /dev/null & sleep 0.1
        perf record -q -N -e cpu-clock:u --per-thread -z -p $! -o data -- sleep 0.3; kill $!
        perf2callgrind -q --no-inline data",
    );
    assert!(report.get("grind").own[0] > report.totals[0] / 10 * 9);
}

#[test]
#[ignore = "needs perf, gcc, g++ and binutils"]
fn a_folder_of_threads_must_be_whole() {
    let shell = workshop();
    shell.ok(&format!("perf record -q -N -e cpu-clock --threads -o folder -- {}", PROGRAMS[0]));
    let whole = shell.report("perf2callgrind -q folder");
    assert_eq!(shell.report("perf2callgrind -q folder/data").totals, whole.totals);
    shell.ok("mkdir -p old/one new/one; cp -r folder old; cp -r folder new; cp -r folder new/one/1; cp -r folder new/one/2");
    shell.ok(&format!(
        "for run in 1 2 2; do perf record -q -N -e cpu-clock -o old/one/$run -- {}; done",
        PROGRAMS[0]
    ));
    let suite = shell.json("callgrind-diff -q --json old new")["benchmarks"].take();
    let row = |name| suite.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
    assert_eq!([&row("folder")["old_total"], &row("one")["new_total"]], [whole.totals[0]; 2]);
    assert_eq!([&row("one")["old_runs"], &row("one")["new_runs"]], [2, 2]);
    assert_has(&shell.error("cat folder/data | perf2callgrind"), "name the whole folder");
    assert_has(&shell.error("rm folder/data.0; perf2callgrind folder"), "data.0 is missing");
}

#[test]
#[ignore = "needs perf, gcc, g++ and binutils"]
fn any_fields_of_perf_script_give_the_same_samples() {
    let shell = workshop();
    for stacks in ["", "-g"] {
        shell.ok(&format!("perf record -q -N -e cpu-clock {stacks} -o data -- {}", PROGRAMS[2]));
        let by_name = |fields: &str| {
            let text = format!("perf script -i data --no-inline -F {fields} | callgrind-merge -q");
            let mut figures = BTreeMap::new();
            for function in shell.report(&text).functions {
                let unit = if fields.contains("period") { 250_000 } else { 1 };
                *figures.entry(function.name).or_insert(0) += function.own[0] / unit;
            }
            figures
        };
        let truth = by_name("comm,tid,time,event,ip,sym,dso");
        for fields in [
            "ip,sym",
            "ip,sym,dso",
            "comm,ip,sym",
            "event,period,ip,sym",
            "comm,pid,tid,ip,sym,dso",
            "time,ip,sym,symoff",
            "comm,pid,period,event,ip,sym,dso",
        ] {
            assert_eq!(by_name(fields), truth, "{stacks} {fields}");
        }
    }
}
