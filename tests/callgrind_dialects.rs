//! Reading what all the writers of the callgrind format produce.

use callgrind_tools::formats;

use crate::support::{
    Report, Shell, assert_has, assert_lacks, expected, parse, records, sample, sh,
};

fn reported(name: &str) -> Report {
    Report::of(&format!("callgrind-merge samples/reported/{name}"))
}

fn warnings(text: impl AsRef<[u8]>) -> String {
    formats::read(text.as_ref()).unwrap().1.iter().map(|warning| format!("{warning}\n")).collect()
}

#[test]
fn every_sample_has_its_true_total() {
    for [file, event, total] in expected("callgrind") {
        let text = sample(&format!("samples/callgrind/{file}"));
        if event == "-" {
            assert!(text.is_empty());
            continue;
        }
        let of_part = |part: &callgrind_tools::model::Part| {
            part.header().metric(event.as_bytes()).unwrap().of(part.totals())
        };
        let (profile, warnings) = formats::read(&text[..]).unwrap();
        assert_eq!(profile.parts.iter().map(of_part).sum::<u64>().to_string(), total, "{file}");
        // Callgrind left a file id undefined in this one.
        assert_eq!(warnings.len(), usize::from(file == "frfn.callgrind"), "{file}");
    }
}

#[test]
fn dumps_add_up_to_the_whole_run() {
    for input in ["plain.callgrind", "combined.callgrind", "dumps/*"] {
        assert_eq!(
            Report::of(&format!("callgrind-merge --strict samples/callgrind/{input}")).totals,
            [110_637]
        );
    }
}

#[test]
fn relative_and_absolute_positions_decode_alike() {
    let [relative, absolute] = ["relative", "absolute"]
        .map(|it| records(&parse(sample(&format!("samples/callgrind/midcall-{it}.callgrind")))));
    assert_eq!(relative, absolute);
}

#[test]
fn addresses_jumps_derived_events_and_descriptions_survive_a_filter() {
    let original = sample("samples/callgrind/instr-jumps-cache.callgrind");
    let merged = sh("callgrind-merge samples/callgrind/instr-jumps-cache.callgrind");
    assert_eq!(records(&parse(&merged)), records(&parse(original)));
    ["jcnd=", "jump=", "\n0x", "desc: I1 cache"]
        .into_iter()
        .for_each(|piece| assert_has(&merged, piece));

    let shell =
        Shell::with("in", "event: Sum = A + 10 * B : All of it\nevents: A B\nfn=f\n1 2 3\n");
    assert_has(&shell.ok("callgrind-strip in").out, "event: Sum = A + 10 B : All of it\n");
    assert_has(&shell.ok("callgrind-merge in | callgrind-report --event Sum").out, "32 Sum");
}

#[test]
fn a_callee_without_a_file_is_found_where_it_is_defined() {
    let report = Shell::with(
        "in",
        "events: A\nfl=a.py\nfn=main\n1 1\ncfn=work\ncalls=2 5\n1 9\nfl=b.py\nfn=work\n5 9\n",
    )
    .report("cat in");
    assert_eq!(report.get("work").figures(), (9, 9, 2));
}

#[test]
fn a_cut_file_draws_a_warning() {
    let plain = String::from_utf8(sample("samples/callgrind/plain.callgrind")).unwrap();
    assert_has(&warnings(&plain[..plain.find("totals:").unwrap()]), "cut short");
    assert_has(&warnings("events: A\nfn=f\ncfn=g\ncalls=1 0\n"), "cut short");
    assert_has(&warnings(plain.replace("totals: 110637", "totals: 110638")), "add up to 110637");
    let xdebug = String::from_utf8(sample("samples/callgrind/xdebug3.callgrind")).unwrap();
    assert_has(
        &warnings(&xdebug[..xdebug[..xdebug.find("{main}").unwrap()].rfind("\n\n").unwrap() + 1]),
        "PHP dies",
    );
    let gzipped =
        std::fs::read(crate::support::root().join("samples/callgrind/xdebug3.callgrind.gz"))
            .unwrap();
    assert_has(&warnings(&gzipped[..gzipped.len() - 4]), "cut short");
}

#[test]
fn reported_positions_decode() {
    let all = records(&parse(sample("samples/reported/relative-positions.callgrind")));
    let of_bake: Vec<_> = all.iter().filter(|(key, _)| key.contains("|bake ")).collect();
    let at_line = |line: &str| {
        of_bake
            .iter()
            .filter(|(key, _)| key.contains(line) && !key.contains("calls"))
            .filter_map(|(_, it)| it.get("Ir"))
            .sum::<u64>()
    };
    assert_eq!([":20@", ":21@", ":22@"].map(at_line), [5, 5, 0]);
    assert!(of_bake.iter().any(|(key, _)| key.ends_with("@409")));
    assert!(of_bake.iter().any(|(key, it)| key.ends_with("|warm:7@90") && it["count"] == 2));
    let report = reported("relative-positions.callgrind");
    assert_eq!((&report.totals[..], report.get("warm").own[0]), (&[50, 8][..], 40));
}

#[test]
fn reported_cases_come_out_right() {
    let inline = reported("inline-file-switch.callgrind");
    assert_eq!((inline.functions.len(), inline.get("bake").figures()), (4, (12, 70, 0)));
    assert_eq!(
        ["tick", "warm", "cool"].map(|name| &*inline.get(name).file),
        ["timer.h", "heat.c", "oven.c"]
    );

    assert_eq!(reported("marker-and-comments.callgrind").get("bake").figures(), (5, 35, 0));
    let parts = reported("two-parts.callgrind");
    assert_eq!(
        (parts.get("main").figures(), parts.get("bake").figures()),
        ((10, 100, 0), (90, 90, 1))
    );
    assert_eq!(reported("compressed.callgrind.gz").totals, [1000, 64]);
    let recursion = reported("direct-recursion.callgrind");
    assert_eq!((recursion.totals[0], recursion.get("dig").figures()), (35, (30, 30, 3)));
}

#[test]
fn negative_costs_count_as_zero_with_one_warning() {
    let ran = Shell::new().ok("callgrind-merge samples/reported/negative-memory.callgrind");
    assert_eq!(ran.err.matches("negative").count() - ran.err.matches("negative-memory").count(), 1);
    assert_has(&ran.out, "totals: 55 500\n");
    assert_lacks(&ran.out, "-300");
}
