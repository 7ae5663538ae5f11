//! Lines, instructions, and several events side by side.

use std::collections::BTreeMap;

use crate::support::{Report, SHOP, Shell, assert_has, assert_lacks, sh};

const MISSES: &str = "events: Ir I1mr D1mr D1mw ILmr DLmr DLmw Bcm Bim a,b
fl=a.c\nfn=f\n1 1000 1 2 4 8 16 32 64 128 7\n2 500 0 1\n";

#[test]
fn events_can_be_lists_sums_and_the_usual_formulas() {
    let shell = Shell::with("in", MISSES);
    let report = |list| {
        Report::from_json(&shell.ok(&format!("callgrind-report --json --event {list} in")).out)
    };
    assert_eq!(report("L1m,LLm,Bm,D1mr+D1mw,a,b,Ir").totals, [8, 56, 192, 7, 7, 1500]);
    assert_eq!(report("CEst").totals, [1500 + 10 * 192 + 10 * 8 + 100 * 56]);
    assert_has(&shell.error(&format!("callgrind-report --event CEst {SHOP}")), "--cache-sim=yes");
    assert_has(
        &shell.error("callgrind-report --event Time+Memory samples/modern/twig.xdebug.gz"),
        "one unit",
    );
}

#[test]
fn source_and_lines_show_events_side_by_side() {
    let shell = Shell::with("in", MISSES).and("a.c", "first();\n\tsecond();\n");
    for (view, row) in [
        ("--source", "500 33.3% 1 12.5% 2 second();"),
        ("--lines", "500 33.3% 1 12.5% a.c:2 f second();"),
    ] {
        let out = shell.ok(&format!("callgrind-report in --event Ir,L1m {view}")).out;
        assert_has(&out.split_whitespace().collect::<Vec<_>>().join(" "), row);
    }
    let json = shell.ok("callgrind-report --lines --json --top 1 --event Ir,Bm in").out;
    assert_has(&json, r#""lines":[{"file":"a.c","line":1,"function":"f","self":[1000,192]}]"#);
}

#[test]
fn a_pipe_after_source_is_the_input() {
    assert_eq!(
        sh(&format!("callgrind-report --source <(cat {SHOP})")),
        sh(&format!("callgrind-report --source {SHOP}"))
    );
}

#[test]
fn asm_says_what_is_missing() {
    assert_has(
        &Shell::new().error(&format!("callgrind-report --asm lookup {SHOP}")),
        "--dump-instr=yes",
    );
    let convert = "perf2callgrind -q --symfs samples/perf-data samples/perf-data/flat.data.gz | sed s,/opt/demo,/opt/none,";
    assert_has(
        &Shell::new().error(&format!("{convert} | callgrind-report --asm grind")),
        "--symfs",
    );
    let without = format!(
        "{convert} | OBJDUMP='./no such; true' callgrind-report --asm grind --symfs samples/perf-data"
    );
    assert_has(&Shell::new().error(&without), "cannot run ./no such; true");
}

fn workshop() -> Shell {
    let shell = Shell::new();
    shell.ok("cp samples/perf-data/programs/mill.c .; gcc -g -O2 -pthread mill.c -o mill");
    shell
}

#[test]
#[ignore = "needs gcc, binutils and valgrind"]
fn asm_shows_jumps_and_notices_another_build() {
    let shell = workshop();
    shell.ok("valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --callgrind-out-file=out ./mill 4000");
    let out = shell.ok("callgrind-report --asm grind out").out;
    ["mill.c:", "sink * 31", "↳ taken "].into_iter().for_each(|it| assert_has(&out, it));
    let own = shell.report("cat out").get("grind").own[0].to_string();
    assert_has(&out.lines().nth(2).unwrap().replace(',', ""), &format!(": {own} ("));
    assert_lacks(&out, "<grind>:");
    for rebuild in [
        "gcc -g -O0 -pthread mill.c -o mill",
        "sed -i '1i\\\\n' mill.c; gcc -g -O2 -pthread mill.c -o mill",
    ] {
        shell.ok(rebuild);
        assert_has(&shell.error("callgrind-report --asm grind out"), "does not fit");
    }
}

#[test]
#[ignore = "needs gcc, binutils and perf"]
fn asm_agrees_with_perf_annotate() {
    let shell = workshop();
    shell.ok("perf record -q -N -e cpu-clock -c 200000 -o data ./mill 50000000");
    let mut theirs = BTreeMap::new();
    for line in shell.ok("perf annotate -i data --stdio -n -s grind").out.lines() {
        if let [count, ":", address, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
            && let Ok(count @ 1..) = count.parse::<u64>()
        {
            theirs.insert(address.trim_end_matches(':').to_owned(), count * 200_000);
        }
    }
    // Without its unit, the event is shown in full.
    let script = "perf2callgrind data | grep -v '^event:' | callgrind-report --asm grind";
    let mut ours = BTreeMap::new();
    for line in shell.ok(script).out.replace(',', "").lines().skip(4) {
        if let [cost, share, address, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
            && let (Ok(cost @ 1..), true) =
                (cost.parse::<u64>(), share.ends_with('%') && address != "→")
        {
            ours.insert(address.to_owned(), cost);
        }
    }
    assert!(ours.len() > 1);
    assert_eq!(ours, theirs);
}

#[test]
#[ignore = "needs binutils"]
fn asm_skips_a_match_in_the_kernel() {
    let kernel = "positions: instr line\nevents: cpu-clock\nevent: cpu-clock : cpu-clock (ns)\nob=[kernel.kallsyms]\nfn=grind_pages\n0 0 9\n";
    let shell = Shell::with("kernel", kernel);
    shell.ok("perf2callgrind -q --symfs samples/perf-data samples/perf-data/flat.data.gz > user");
    let ran = shell.ok("callgrind-report --asm 'grind*' --symfs samples/perf-data user kernel");
    assert_has(&ran.err, "grind_pages is in the kernel");
    assert_has(&ran.out, "shl ");
    assert_has(&shell.error("callgrind-report --asm grind_pages user kernel"), "is in the kernel");
}
