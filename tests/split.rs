//! `callgrind-split`.

use crate::support::{Report, SHOP, Shell, assert_has, parse, records, sample, sh};

#[test]
fn each_dump_gets_a_file_that_stands_alone() {
    let shell = Shell::new();
    shell.ok("callgrind-split samples/callgrind/combined.callgrind");
    assert_eq!(
        shell.list("."),
        (1..=4).map(|n| format!("callgrind.out.part-00{n}")).collect::<Vec<_>>()
    );
    let parts = parse(sample("samples/callgrind/combined.callgrind")).parts;
    for (name, part) in shell.list(".").iter().zip(parts) {
        assert_eq!(parse(shell.read(name)).parts[0].totals(), part.totals());
    }
}

#[test]
fn the_dumps_of_a_thread_are_added_up() {
    let shell = Shell::new();
    shell.ok("callgrind-split --by thread samples/callgrind/threads-dumps/* -d out");
    assert_eq!(
        shell.list("out"),
        ["001", "002", "003"].map(|n| format!("callgrind.out.thread-{n}"))
    );
    assert_eq!(
        shell.report("cat out/*-002"),
        shell.report("callgrind-merge samples/callgrind/threads-dumps/*-02")
    );
}

#[test]
fn an_objects_file_keeps_its_calls_into_others() {
    let shell = Shell::new();
    shell.ok(&format!("callgrind-split --by object {SHOP} -d out"));
    assert!(shell.list("out").contains(&"callgrind.out.object-libc.so.6".into()));
    assert_has(&shell.ok("cat out/*-app").out, "libc.so.6");
    assert_eq!(
        records(&parse(shell.ok("callgrind-merge out/*").out)),
        records(&parse(sample(SHOP)))
    );
}

#[test]
fn list_prints_keys_that_only_takes() {
    let split = "callgrind-split --by program samples/oprofile/multi-gdf.txt";
    insta::assert_snapshot!(sh(&format!("{split} --list")));
    for key in ["program-tool@v2", "tool@v2", "v2/tool", "/opt/demo/op/v2/tool"] {
        assert_eq!(Report::of(&format!("{split} --only {key}")).totals, [70]);
    }
    assert_has(&Shell::new().error(&format!("{split} --only tool")), "fits 2 pieces");
    assert_has(&Shell::new().error(&format!("{split} --only alfa")), "program-alpha");
    for key in ["2", "002", "part-002"] {
        assert_eq!(
            Report::of(&format!(
                "callgrind-split samples/reported/two-parts.callgrind --only {key}"
            ))
            .totals,
            [70]
        );
    }
}
