//! Reading pprof's profiles, and `callgrind2pprof`.

use std::collections::BTreeMap;

use callgrind_tools::formats::{Format, Input};

use crate::samples::{groups, map};
use crate::support::{Report, SHOP, Shell, assert_has, assert_lacks, sample, sh};

const CPU: &str = "samples/modern/catalog-cpu.pb.gz";

fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number > 127 {
        bytes.push(number as u8 | 128);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

fn numbers(fields: &[(u64, i64)]) -> Vec<u8> {
    fields.iter().flat_map(|&(tag, it)| [varint(tag << 3), varint(it as u64)]).flatten().collect()
}

fn field(tag: u64, bytes: &[u8]) -> Vec<u8> {
    [&varint(tag << 3 | 2), &varint(bytes.len() as u64), bytes].concat()
}

/// Its numbers are not packed, as those of the real samples are.
fn stack(locations: &[i64], values: &[i64]) -> Vec<u8> {
    let fields = locations.iter().map(|&it| (1, it)).chain(values.iter().map(|&it| (2, it)));
    field(2, &numbers(&Vec::from_iter(fields)))
}

fn location(id: i64, lines: &[(i64, i64)]) -> Vec<u8> {
    let lines = lines.iter().flat_map(|&(at, line)| field(4, &numbers(&[(1, at), (2, line)])));
    field(4, &[numbers(&[(1, id), (2, 1)]), lines.collect()].concat())
}

/// The events are `objects` and `space`. Location 1 is `main`, 2 is `inner` inlined into `outer`,
/// and 3 has no lines.
fn profile(more: &[Vec<u8>]) -> Vec<u8> {
    let strings = ["", "objects", "space", "bytes", "/bin/app", "a.go", "main", "outer", "inner"];
    let function = |id| field(5, &numbers(&[(1, id), (2, 5 + id), (4, 5)]));
    let tables = [
        field(1, &numbers(&[(1, 1)])),
        field(1, &numbers(&[(1, 2), (2, 3)])),
        field(3, &numbers(&[(1, 1), (5, 4)])),
        location(1, &[(1, 10)]),
        location(2, &[(3, 30), (2, 20)]),
        location(3, &[]),
        (1..=3).flat_map(function).collect(),
        strings.iter().flat_map(|text| field(6, text.as_bytes())).collect(),
    ];
    [more, &tables].concat().concat()
}

/// Self cost and total in one event, by name, of the functions that have any.
fn figures(shell: &Shell, file: &str, event: &str) -> BTreeMap<String, (u64, u64)> {
    let json = shell.ok(&format!("callgrind-report --json --event '{event}' {file}")).out;
    let functions = Report::from_json(&json).functions.into_iter();
    functions.map(|it| (it.name, (it.own[0], it.inclusive[0]))).filter(|it| it.1.1 > 0).collect()
}

#[test]
fn inlined_lines_are_frames_and_no_calls_are_counted() {
    let shell = Shell::with("in", profile(&[stack(&[2, 1], &[1, 70]), stack(&[1], &[2, 30])]));
    assert_eq!(shell.ok("callgrind2folded in").out, "main 30\nmain;outer;inner 70\n");
    let converted = shell.ok("callgrind-merge --strict in").out;
    ["events: space objects", "space (bytes)", "cmd: /bin/app", "calls=1 "]
        .into_iter()
        .for_each(|piece| assert_has(&converted, piece));
    for script in ["cat in", "callgrind-merge in"] {
        assert!(shell.report(script).functions.iter().all(|it| it.calls.is_none()));
    }
}

#[test]
fn machine_code_from_two_files_is_one_function_but_two_scripts_are_not() {
    // Function 4 is another `main`, in the file `objects`.
    let main_elsewhere = field(5, &numbers(&[(1, 4), (2, 6), (4, 1)]));
    let same_main = field(5, &numbers(&[(1, 5), (2, 6), (4, 5)]));
    for (addresses, expected) in
        [([32, 16], vec![("a.go", 12)]), ([0, 0], vec![("a.go", 7), ("objects", 5)])]
    {
        let at = |id, address| {
            let line = field(4, &numbers(&[(1, id)]));
            field(4, &[numbers(&[(1, id), (2, 1), (3, address)]), line].concat())
        };
        let code =
            [main_elsewhere.clone(), same_main.clone(), at(4, addresses[0]), at(5, addresses[1])];
        let more = [code.concat(), stack(&[4], &[1, 5]), stack(&[5], &[1, 7])];
        let report = Shell::with("in", profile(&more)).report("cat in");
        let found: Vec<_> = report.functions.iter().map(|it| (&*it.file, it.own[0])).collect();
        assert_eq!(found, expected);
    }
}

#[test]
fn the_default_sample_type_comes_first() {
    let shell = Shell::with("in", profile(&[stack(&[1], &[2, 30]), numbers(&[(14, 1)])]));
    assert_eq!(shell.ok("callgrind2folded in").out, "main 2\n");
}

#[test]
fn cost_without_a_name_or_a_stack_is_kept_and_empty_samples_are_not() {
    let samples = [stack(&[3, 1], &[1, 5]), stack(&[], &[1, 7]), stack(&[2, 1], &[0, 0])];
    let report = Shell::with("in", profile(&samples)).report("cat in");
    let mut found: Vec<_> = report.functions.iter().map(|it| (it.own[0], &*it.object)).collect();
    found.sort();
    assert_eq!(found[..2], [(0, "/bin/app"), (5, "/bin/app")]);
    assert_eq!((found.len(), found[2].0), (3, 7));
}

#[test]
fn an_event_with_negative_values_is_left_out_and_a_difference_is_refused() {
    let shell = Shell::with("in", profile(&[stack(&[1], &[2, -30]), stack(&[2], &[1, 50])]));
    let ran = shell.ok("callgrind2folded in");
    assert_eq!(ran.out, "main 2\nouter;inner 1\n");
    assert_has(&ran.err, "negative values: `space`");
    let shell = Shell::with("in", profile(&[stack(&[1], &[-2, -30])]));
    assert_has(&shell.error("callgrind-report in"), "callgrind-diff");
}

#[test]
fn damage_and_huge_expansions_are_refused_by_name() {
    let expanding = [location(4, &[(1, 1); 5000]), stack(&[4; 5000], &[1, 1])].concat();
    let cases = [
        (stack(&[9], &[1, 1]), "location 9"),
        (stack(&[1], &[1]), "1 values, not 2"),
        (location(4, &[(8, 1)]), "function 8"),
        (location(1, &[]), "two locations have the id 1"),
        (numbers(&[(14, 99)]), "string 99"),
        ([vec![0x12], varint(u64::MAX)].concat(), "cut short"),
        (expanding, "limit of 64"),
    ];
    for (more, cause) in cases {
        let shell = Shell::with("in", [profile(&[]), more].concat());
        assert_has(&shell.error("callgrind-report in"), cause);
    }
}

#[test]
fn a_profile_is_known_when_its_sample_types_come_late_and_text_never_is() {
    let format = |bytes: &[u8]| Input::open(bytes).unwrap().content().format();
    assert_eq!(format(&profile(&vec![stack(&[1], &[1, 1]); 50_000])), Some(Format::PPROF));
    for byte in (b' '..=b'~').chain(*b"\t\n\r") {
        for start in ["", "\n", "\n\n", "2", "H"] {
            let text = [start.as_bytes(), &[byte; 200_000]].concat();
            assert_ne!(format(&text), Some(Format::PPROF));
        }
    }
}

#[test]
fn stacks_lines_and_units_survive_writing() {
    for path in [CPU, "samples/modern/catalog-heap.pb.gz"] {
        // The count of a call is that of its samples, and samples with one stack have become one.
        let convert =
            r"callgrind-merge | sed -E '/^calls=/d; s/^(# stack:( [0-9]+){3}) [0-9]+/\1/'";
        let written = sh(&format!("callgrind2pprof --strict {path} | {convert}"));
        assert!(written == sh(&format!("cat {path} | {convert}")), "{path}");
    }
}

#[test]
fn the_output_is_gzipped_once_under_any_name() {
    let shell = Shell::with("in", sample(CPU));
    shell.ok("callgrind2pprof in -o a.gz; callgrind2pprof in -o b; callgrind2pprof in > c");
    shell.ok("cmp a.gz b; cmp b c; gzip -dc < c | grep -ac nanoseconds");
}

#[test]
fn pairs_become_the_paths_of_callgrind2folded_with_its_note() {
    let shell = Shell::new();
    assert_has(&shell.ok(&format!("callgrind2pprof {SHOP} -o out")).err, "estimated shares");
    let read_back = shell.ok("callgrind2folded out");
    assert!(read_back.out == sh(&format!("callgrind2folded {SHOP}")));
    assert_has(&read_back.err, "estimated shares");
}

#[test]
fn each_event_and_line_keeps_its_cost_in_a_unit_that_pprof_knows() {
    let text =
        "events: Time_(10ns) B\nfl=a.c\nfn=main\n1 3\ncfn=f\ncalls=1 5\n2 11 4\nfn=f\n5 5\n6 6 4\n";
    let ran = Shell::with("in", text).ok("callgrind2pprof in | callgrind-merge");
    assert_lacks(&ran.err, "shares");
    ["Time (nanoseconds)", " 50\n", " 60 4\n", "totals: 140 4"]
        .into_iter()
        .for_each(|piece| assert_has(&ran.out, piece));
}

#[test]
fn a_total_beyond_63_bits_is_refused() {
    let shell = Shell::with("in", format!("main;f {}\n", 1_u64 << 63));
    assert_has(&shell.error("callgrind2pprof in"), "63 bits");
}

#[test]
#[ignore = "needs script"]
fn a_terminal_gets_no_binary() {
    let ran = Shell::new().run(&format!("script -qec 'callgrind2pprof {CPU}' /dev/null"));
    assert_eq!(ran.status, 2);
    assert_has(&ran.out, "not written to a terminal");
}

/// The flat and cumulative figures of `pprof -top`, by name.
fn top(shell: &Shell, file: &str, event: &str, unit: &str) -> BTreeMap<String, (u64, u64)> {
    let options = format!("-nodefraction=0 -symbolize=none -sample_index={event} -unit={unit}");
    let table = shell.ok(&format!("go tool pprof -top {options} {file}")).out;
    let row = |line: &str| {
        let cells: Vec<_> = line.split_whitespace().collect();
        let figure = |cell: &str| cell.trim_end_matches(char::is_alphabetic).parse().unwrap();
        let name = line.splitn(4, '%').last().unwrap().trim();
        let name = name.trim_end_matches(" (inline)").trim_end_matches(" (partial-inline)");
        (name.to_owned(), (figure(cells[0]), figure(cells[3])))
    };
    table.lines().skip_while(|line| !line.contains("flat%")).skip(1).map(row).collect()
}

#[test]
#[ignore = "needs Go"]
fn fresh_recordings_of_the_go_compiler_have_pprofs_figures_both_ways() {
    let shell = Shell::new();
    shell.ok("GOCACHE=$PWD/cache go build -gcflags=\"-cpuprofile=$PWD/cpu\" go/types
              GOCACHE=$PWD/cache go build \
                  -gcflags=\"-memprofile=$PWD/text -memprofilerate=4096\" go/types
              go tool pprof -proto \"$(go env GOTOOLDIR)/compile\" text > heap");
    let events = [
        ("cpu", "cpu", "ns"),
        ("cpu", "samples", "count"),
        ("heap", "alloc_space", "B"),
        ("heap", "alloc_objects", "count"),
        ("heap", "inuse_space", "B"),
    ];
    for (file, event, unit) in events {
        let expected = top(&shell, file, event, unit);
        assert!(expected.len() > 50);
        assert_eq!(figures(&shell, file, event), expected, "{event}");
        shell.ok(&format!("callgrind-merge {file} | callgrind2pprof -o ours"));
        assert_eq!(top(&shell, "ours", event, unit), expected, "{event}");
    }
}

#[test]
fn stacks_that_were_worked_out_stay_estimates_when_they_are_read_again() {
    let exported = "callgrind2pprof samples/shop/shop-10000.callgrind";
    for script in [exported.to_owned(), format!("{exported} | callgrind-strip | callgrind2pprof")] {
        assert!(Report::of(&script).get("lookup").inclusive_is_estimate[0]);
        let tree = sh(&format!("{script} | callgrind-report --tree --root lookup"));
        assert_has(&tree, "~54.0%");
        assert_has(&tree, "the stacks are estimated shares");
    }
    let measured = Report::of("echo 'main;a 1' | callgrind2pprof");
    assert!(!measured.get("main").inclusive_is_estimate[0]);
}

#[test]
#[ignore = "needs Go"]
fn selections_in_a_fresh_recording_of_the_go_compiler_have_pprofs_figures() {
    let shell = Shell::new();
    shell.ok("GOCACHE=$PWD/cache go build -gcflags=\"-cpuprofile=$PWD/cpu\" go/types");
    let [compile, allocate, rewrite] = [
        "cmd/compile/internal/ssa.Compile",
        "runtime.mallocgc",
        "cmd/compile/internal/ssa.applyRewrite",
    ];
    let selections: [&[(&str, &str)]; 5] = [
        &[("focus", compile)],
        &[("ignore", allocate)],
        &[("hide", allocate)],
        &[("focus", compile), ("ignore", allocate)],
        &[("focus", compile), ("hide", rewrite)],
    ];
    for selection in selections {
        let options = |form: fn(&str, &str) -> String| {
            String::from_iter(selection.iter().map(|(option, name)| form(option, name)))
        };
        let theirs = options(|option, name| format!("'-{option}=^{name}$' ")) + "cpu";
        let ours = options(|option, name| format!("--{option} {name} ")) + "cpu";
        let expected = top(&shell, &theirs, "cpu", "ns");
        assert!(expected.len() > 20, "{theirs}");
        assert_eq!(figures(&shell, &ours, "cpu"), expected, "{ours}");
    }
}

#[test]
fn labels_are_named_selected_and_grouped_also_after_filters() {
    // A sample of `main`, with texts of the table of strings as keys and values.
    let sample = |cost, labels: &[(i64, u64, i64)]| {
        let labels = labels
            .iter()
            .flat_map(|&(key, tag, value)| field(3, &numbers(&[(1, key), (tag, value)])));
        field(2, &[numbers(&[(1, 1), (2, 1), (2, cost)]), labels.collect()].concat())
    };
    let (text, number) = (2, 3);
    let samples = [
        sample(1, &[(6, text, 7)]),
        sample(20, &[(6, text, 8), (3, number, 64)]),
        sample(300, &[(6, text, 7), (3, number, 64)]),
        sample(4000, &[]),
    ];
    let shell = Shell::with("in", profile(&samples));
    for pipe in
        ["cat in", "callgrind-strip in", "callgrind-merge in", "any2callgrind in | callgrind2pprof"]
    {
        assert_has(&shell.ok(&format!("{pipe} | callgrind-report")).out, "labels: bytes, main");
        let rows = groups(&shell, &format!("{pipe} | callgrind-report --json --group label:main"));
        assert_eq!(rows, map([("(none)", 4000), ("inner", 20), ("outer", 301)]), "{pipe}");
        for (options, total) in [
            ("main=outer", 301),
            ("main=outer --label 'main=in*'", 321),
            ("main=outer --label bytes=64", 300),
        ] {
            assert_eq!(
                shell.report(&format!("{pipe} | callgrind-merge --label {options}")).totals[0],
                total
            );
        }
    }
}

#[test]
#[ignore = "needs Go"]
fn fresh_labels_are_selected_as_by_pprofs_tagfocus() {
    let shell = Shell::new();
    shell.ok("GOCACHE=$PWD/cache go run samples/timeline/programs/routes.go cpu
        any2callgrind cpu | callgrind-strip --drop-function none -q | callgrind2pprof -o ours");
    for label in ["route=/cart", "route=/search", "tenant=b"] {
        let expected = top(&shell, &format!("-tagfocus={label} cpu"), "cpu", "ns");
        assert!(expected.len() > 10);
        assert_eq!(figures(&shell, &format!("--label {label} cpu"), "cpu"), expected);
        assert_eq!(top(&shell, &format!("-tagfocus={label} ours"), "cpu", "ns"), expected);
        let stripped =
            shell.report(&format!("callgrind-strip cpu | callgrind-merge --label {label}"));
        assert_eq!(stripped.totals[0], expected.values().map(|it| it.0).sum::<u64>());
    }
    shell.ok("callgrind2pprof samples/timeline/depot.txt.gz -o threads");
    let of_thread = top(&shell, "-tagfocus=thread=worker-2 threads", "cpu-clock", "ns");
    assert!(of_thread.contains_key("rebuild_index") && !of_thread.contains_key("compact"));
}
