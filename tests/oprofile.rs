//! `op2callgrind`.

use std::collections::BTreeMap;

use callgrind_tools::formats;

use crate::support::{
    Report, Shell, assert_has, assert_lacks, expected, parse, records, sample, sh,
};

/// These reports are of one program, and have no row that shows which.
const NAMELESS: [&str; 3] = ["anon-gdf.txt", "stale-gdf-stderr.txt", "static-gdf.txt"];

/// These reports give base names only, so their two programs named `tool` cannot be told apart.
fn program_as_reported(flags: &str, app: &str) -> String {
    let has_full_paths = flags.split(' ').any(|flag| !flag.starts_with("--") && flag.contains('f'));
    if has_full_paths { app } else { app.rsplit('/').next().unwrap() }.into()
}

#[test]
fn every_sample_has_its_true_counts_by_program_and_column() {
    let mut truth: BTreeMap<String, BTreeMap<(String, String), u64>> = BTreeMap::new();
    for [file, flags, app, column, event, samples] in expected("oprofile") {
        let class = event.split_once('=').map(|(_, class)| class.to_owned());
        let key = (program_as_reported(&flags, &app), class.unwrap_or(column));
        *truth.entry(file).or_default().entry(key).or_default() += samples.parse::<u64>().unwrap();
    }
    for (file, mut truth) in truth {
        let profile = formats::read(&sample(&format!("samples/oprofile/{file}"))[..]).unwrap().0;
        let mut found = BTreeMap::new();
        for part in &profile.parts {
            let header = part.header();
            let cpu = header.descriptions.iter().find_map(|text| {
                text.to_string().strip_prefix("Samples on CPU: ").map(String::from)
            });
            for (total, column) in part.totals().iter().zip(1..) {
                let class = cpu.clone().or(header.thread.map(|it| it.to_string()));
                *found
                    .entry((
                        header.program().unwrap().to_string(),
                        class.unwrap_or(column.to_string()),
                    ))
                    .or_default() += total;
            }
        }
        if found.keys().any(|(program, _)| program == "unknown") {
            assert!(NAMELESS.contains(&&*file), "{file} names its program");
            truth = truth
                .into_iter()
                .map(|((_, column), samples)| (("unknown".into(), column), samples))
                .collect();
        }
        truth.retain(|_, samples| *samples > 0);
        found.retain(|_, samples| *samples > 0);
        assert_eq!(found, truth, "{file}");
    }
}

#[test]
fn the_main_job_leaves_a_file_for_each_program_and_lists_the_largest_first() {
    let shell = Shell::new();
    let ran = shell.ok("cat samples/oprofile/multi-gdf.txt | op2callgrind --strict");
    let names =
        ["alpha", "beta", "gone", "jit", "my_app", "nodebug", "stripped", "tool@v1", "tool@v2"];
    assert_eq!(shell.list("."), names.map(|name| format!("oprof.out.{name}")));
    assert_eq!(ran.out, "");
    insta::assert_snapshot!(ran.err);
    assert_has(&shell.ok("cat oprof.out.my_app").out, "cmd: /opt/demo/op/my tools/my app\n");
    assert_eq!(shell.report("cat oprof.out.tool@v2").totals, [70]);
}

#[test]
fn object_file_line_and_address_are_kept() {
    let all =
        records(&parse(sh("op2callgrind samples/oprofile/multi-gdf.txt --program v2/tool -o -")));
    let key = "/opt/demo/op/v2/tool|/opt/demo/op/src/tool2.c|work /opt/demo/op/src/tool2.c:5@1136";
    assert_eq!(all[key]["CPU_CLK_UNHALTED"], 51);
}

#[test]
fn inlined_lines_stay_with_their_function_and_statics_stay_apart() {
    let text = "CPU: x\nCounted E events (e) count 1\n\
        vma      samples  %        linenr info                 image name               app name                 symbol name\n\
        00001000 5        50.0000  /s/a.c:1                    /bin/app                 /bin/app                 helper\n\
        \x20 00001004 2        40.0000  /s/a.c:2\n\
        \x20 00001008 3        60.0000  /s/inline.h:9\n\
        00002000 5        50.0000  /s/b.c:1                    /bin/app                 /bin/app                 helper\n\
        \x20 00002004 5        100.000  /s/b.c:2\n";
    let keys: Vec<_> = records(&parse(text)).into_keys().collect();
    let expected =
        ["a.c|helper /s/a.c:2@1004", "a.c|helper /s/inline.h:9@1008", "b.c|helper /s/b.c:2@2004"];
    assert_eq!(keys, expected.map(|key| format!("/bin/app|/s/{key}")));
}

#[test]
fn names_are_demangled_unless_that_is_refused() {
    let convert = "op2callgrind -o - samples/oprofile/cxx-gdf-mangled.txt";
    assert_lacks(&sh(convert), ") _Z");
    assert_has(&sh(&format!("{convert} --no-demangle")), ") _Z");
}

#[test]
fn columns_of_cpus_add_up_unless_parts_are_kept() {
    let totals = |options| {
        let profile =
            parse(sh(&format!("op2callgrind -o - samples/oprofile/per-cpu-gdf.txt {options}")));
        profile.parts.iter().map(|part| part.totals().to_vec()).collect::<Vec<_>>()
    };
    assert_eq!(totals(""), [[180]]);
    assert_eq!(totals("--keep-parts"), [[84], [96]]);
}

#[test]
fn the_call_graph_has_samples_and_no_call_counts() {
    let report = Report::of("op2callgrind -o - samples/oprofile/calls-cgf.txt");
    assert!(report.get("run_a").inclusive[0] > report.get("run_a").own[0]);
    assert!(report.functions.iter().all(|function| function.calls.is_none()));
    assert_lacks(&sh("callgrind2dot samples/oprofile/calls-cgf.txt"), "×");
}

#[test]
fn program_selects_or_names() {
    let shell = Shell::new();
    shell.ok("op2callgrind samples/oprofile/multi-gdf.txt --program beta -d one");
    assert_eq!(shell.list("one"), ["oprof.out.beta"]);
    assert_has(
        &shell.error("op2callgrind samples/oprofile/multi-gdf.txt --program betta"),
        "closest: /opt/demo/op/bin/beta",
    );
    shell.ok("op2callgrind samples/oprofile/single-gdf.txt --program ../../x -d deep/er");
    assert_eq!(shell.list("deep/er"), ["oprof.out.x"]);
    assert_eq!(shell.list("."), ["deep", "one"]);
}

#[test]
fn a_cut_report_keeps_the_count_of_its_last_symbol() {
    let shell = Shell::new();
    assert_has(&shell.ok("head -7 samples/oprofile/multi-gdf.txt | op2callgrind").err, "warning");
    assert_eq!(shell.report("cat oprof.out.tool").totals, [60]);
}

#[test]
fn a_table_without_rows_writes_nothing_and_says_so() {
    let shell = Shell::new();
    assert_has(
        &shell.ok("op2callgrind samples/oprofile/empty-table-gdf.txt").err,
        "nothing was written",
    );
    assert!(shell.list(".").is_empty());
}

#[test]
fn other_input_is_refused_with_what_was_expected() {
    let shell = Shell::new();
    assert_has(
        &shell.error("op2callgrind"),
        "the input is empty; expected the output of `opreport`",
    );
    assert_has(&shell.error("echo hello | op2callgrind"), "expected the output of `opreport`");
    assert_has(&shell.error("op2callgrind samples/gprof/brief.gprof"), "gprof2callgrind reads it");
    assert_has(
        &shell.error(r#"echo '<profile schemaversion="3.1">' | op2callgrind"#),
        "opreport -gdf",
    );
    assert_has(
        &shell.error("printf 'samples  %%        diff %%    symbol name\n' | op2callgrind"),
        "opreport -gdf",
    );
    assert!(shell.list(".").is_empty());
}

#[test]
fn indentation_counts_only_in_a_call_graph() {
    let totals = |script| Report::of(&format!("{script} | op2callgrind --strict -o -")).totals;
    assert_eq!(totals("sed '6s/^/ /' samples/oprofile/multi-l.txt"), [765]);
    assert_eq!(totals("sed '/^[0-9]/s/^/  /' samples/oprofile/multi-l.txt"), [765]);
    assert_eq!(totals("sed '1,3d; s/^/    /' samples/oprofile/calls-cgf.txt"), [217]);
    for damage in ["s/^ *//", "/^---/d"] {
        let script = format!("sed '{damage}' samples/oprofile/calls-c.txt | op2callgrind");
        assert_has(&Shell::new().error(&script), "lost its indentation or its rules");
    }
}

#[test]
fn large_counts_and_numeric_names_do_not_disguise_a_layout_without_titles() {
    let report = |text| Shell::with("in", text).report("op2callgrind in -o -");
    let symbols = "123456789 50.0000  libc.so.6                memcpy\n";
    assert_eq!(report(symbols).get("memcpy").own, [123_456_789]);
    let summary = "1234567890 99.9999 app\n\t1234567890 100.000 app\n       50 3.3e-06 ls\n";
    assert_eq!(report(summary).totals, [1_234_567_940]);
    assert_eq!(report("10       50.0000  2048                     main\n").get("main").own, [10]);
    let comparison = Shell::with("in", "10       50.0000  +0.4999   main\n");
    assert_has(&comparison.error("op2callgrind in"), "compares two profiles");
}

#[test]
fn a_kernel_module_is_not_taken_for_the_program() {
    let text = "samples  %        image name               symbol name\n\
        10       50.0000  ext4                     /ext4\n\
        10       50.0000  app                      main\n";
    assert_has(&Shell::with("in", text).ok("op2callgrind in -o -").out, "cmd: app\n");
}
