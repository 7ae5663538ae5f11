//! A run of Callgrind that lies in several files.

use crate::support::page::unpacked;
use crate::support::{Command, Report, Role, Shell, assert_has, assert_lacks};

const LAST: &str = "callgrind.out.30686";

fn copy_of(folder: &str) -> Shell {
    let shell = Shell::new();
    shell.ok(&format!("cp samples/callgrind/{folder}/* .; chmod u+w callgrind.out.*"));
    shell
}

fn total(shell: &Shell, files: &str) -> u64 {
    let json = shell.ok(&format!("callgrind-report --json {files}")).out;
    Report::from_json(&json).totals[0]
}

#[test]
fn a_view_reads_the_whole_run_and_all_others_warn() {
    let shell = copy_of("dumps");
    for command in Command::with_roles(&[Role::Filter, Role::View, Role::Diff]) {
        let ran = shell.ok(&command.line(LAST, "-"));
        let only_converts = ["callgrind2folded", "callgrind2pprof"].contains(&&*command.name);
        if command.role == Role::Filter || only_converts {
            assert_has(&ran.err, "has 3 more dumps beside it");
            assert_eq!(shell.report(&command.line(LAST, "-")).totals, [6_146], "{}", command.name);
        } else {
            assert_has(&ran.out, "the whole run, from 4 files");
            assert!(
                ["110,637", "110637", "111k"].iter().any(|it| unpacked(&ran.out).contains(it)),
                "{}",
                ran.out
            );
            assert_lacks(&ran.err, "warning");
        }
    }
    let page = shell.ok(&format!("callgrind2html samples/callgrind/plain.callgrind --base {LAST}"));
    assert_has(&page.out, "old: the whole run, from 4 files");
}

#[test]
fn the_warning_gives_the_command_that_includes_the_other_dumps() {
    let shell = copy_of("dumps");
    for (preparation, name) in [("true", LAST), ("gzip callgrind.out.*", "callgrind.out.30686.gz")]
    {
        let warning = shell.ok(&format!("{preparation}; callgrind-merge {name}")).err;
        let ran = shell.ok(warning.split_once("them: ").unwrap().1);
        assert_has(&ran.out, "totals: 110637");
        assert_lacks(&ran.err, "warning");
        assert_eq!(total(&shell, name), 110_637);
    }
}

#[test]
fn the_empty_file_beside_the_threads_stands_for_all_of_them() {
    for (folder, name) in
        [("threads", "callgrind.out.30689"), ("threads-dumps", "callgrind.out.30695")]
    {
        let shell = copy_of(folder);
        let sum = shell.ok("awk '/^totals:/ { sum += $2 } END { printf sum }' callgrind.out.*").out;
        assert_eq!(total(&shell, name).to_string(), sum);
        assert_eq!(shell.ok("callgrind-merge callgrind.out.* > sum").err, "");
        shell.ok(&format!("callgrind-diff --fail-above 0 sum {name}"));
    }
}

#[test]
fn nothing_is_counted_twice() {
    let shell = copy_of("dumps");
    assert_eq!(total(&shell, "callgrind.out.*"), 110_637);
    assert_eq!(total(&shell, &format!("{LAST} {LAST}.2")), 6_146 + 644);
    assert_eq!(total(&shell, &format!("{LAST}.2")), 644);
    shell.ok(&format!("gzip -k {LAST}.2; cp {LAST}.3 {LAST}.03"));
    assert_eq!(total(&shell, LAST), 110_637);
    shell.ok(&format!("callgrind-merge {LAST} {LAST}.1 -o {LAST}"));
    assert_eq!(total(&shell, LAST), 6_146 + 103_033);
}

#[test]
fn the_files_of_other_runs_are_left_out() {
    for stranger in [
        "cp LAST LAST.4",
        "cp LAST.1 LAST.7",
        "sed 's/^part: 1/part: 5/' LAST.1 > LAST.5",
        "cp samples/callgrind/threads/*-02 LAST-02",
        "echo notes > LAST.9; mkfifo LAST.8",
    ] {
        let shell = copy_of("dumps");
        shell.ok(&stranger.replace("LAST", LAST));
        assert_eq!(total(&shell, LAST), 110_637, "{stranger}");
    }
    for change in ["sed -i 's/^pid: .*/pid: 7/'", "sed -i 's/^cmd: .*/cmd: other/'", "rm"] {
        let shell = copy_of("dumps");
        shell.ok(&format!("{change} {LAST}.2"));
        assert_eq!(total(&shell, LAST), 110_637 - 644, "{change}");
        assert_has(&shell.ok(&format!("callgrind-report {LAST}")).out, "incomplete");
    }
}

#[test]
fn no_limit_passes_on_a_run_that_has_lost_dumps() {
    let shell = copy_of("dumps");
    let gate = |new: &str| format!("callgrind-diff --fail-above 2 {LAST} {new}");
    shell.ok(&format!("mkdir few one; cp {LAST} {LAST}.2 few; cp {LAST} one"));
    assert_has(&shell.error(&gate(&format!("few/{LAST}"))), "incomplete");
    assert_has(&shell.error(&gate(&format!("one/{LAST}"))), "only the last of the 4 dumps");
    assert_has(&shell.error(&gate(&format!("<(callgrind-strip {LAST})"))), "only the last");
    assert_has(&shell.ok(&format!("callgrind-report one/{LAST}")).out, "only the last of 4 dumps");
    shell.ok(&format!("callgrind-diff --fail-above 2 one/{LAST} - < {LAST}"));

    // A run that is killed leaves its earlier dumps, and an empty file for the last.
    shell.ok(&format!("mkdir killed; cp {LAST}.* killed; touch killed/{LAST}"));
    assert_eq!(total(&shell, &format!("killed/{LAST}")), 110_637 - 6_146);
    assert_has(&shell.error(&gate(&format!("killed/{LAST}"))), "incomplete");
}

#[test]
fn no_limit_passes_on_some_dumps_of_a_run_after_any_command() {
    let shell = copy_of("dumps");
    shell.ok(&format!("callgrind-merge {LAST}* -o whole"));
    let pieces = [format!("{LAST}.[1-3]"), format!("{LAST} {LAST}.[13]"), format!("{LAST}.2")];
    let commands = Command::with_roles(&[Role::Filter]).into_iter().map(|command| command.name);
    for command in commands.chain(["callgrind2folded".into(), "callgrind2pprof".into()]) {
        for files in &pieces {
            shell.ok(&format!("{command} {files} -o - > some"));
            let (old, new) = match &*command {
                "callgrind2folded" => ("<(callgrind2folded -q whole)", "some"),
                "callgrind2pprof" => ("<(callgrind2pprof -q whole)", "some"),
                _ => ("whole", "some"),
            };
            let message = shell.error(&format!("callgrind-diff --fail-above 2 {old} {new}"));
            assert_has(&message, "some: no limit can be checked");
        }
    }
    let heading = shell.ok(&format!("callgrind-report {LAST}.[1-3]")).out;
    assert_has(&heading, "only dumps 1-3 of its run, without its end");
    // One dump may be compared with its like.
    shell.ok(&format!("callgrind-diff --fail-above 0 {LAST}.2 {LAST}.2"));
}

#[test]
fn dumps_that_were_filtered_one_by_one_add_up_to_a_whole_run() {
    let shell = copy_of("dumps");
    shell.ok(&format!("for file in {LAST}*; do callgrind-merge $file -o own-$file; done"));
    assert_has(&shell.ok("callgrind-merge own-*.[12]").out, "desc: Dumps: process 30686 has 1-2\n");
    assert_lacks(&shell.ok("callgrind-merge own-*").out, "Dumps:");
    shell.ok(&format!("callgrind-diff --fail-above 0 {LAST} <(callgrind-merge own-*)"));
}

#[test]
fn a_run_with_a_gap_among_its_threads_is_not_whole() {
    let shell = copy_of("threads");
    let report = shell.ok("rm *-02; callgrind-report $(ls callgrind.out.* | head -1)").out;
    assert_has(&report, "incomplete");
    assert_lacks(&report, "whole run");
}

#[test]
fn the_advice_to_name_all_dumps_leaves_out_those_of_another_run() {
    let shell = copy_of("dumps");
    shell.ok(&format!("sed 's/^pid: .*/pid: 1/; s/^part: .*/part: 9/' {LAST}.1 > {LAST}.9"));
    let advice = shell.ok(&format!("callgrind-merge {LAST}")).err;
    assert_has(&advice, &format!("callgrind-merge {LAST} {LAST}.1 {LAST}.2 {LAST}.3\n"));
}

#[test]
fn dumps_that_single_threads_caused_by_a_call_leave_the_run_whole() {
    let report =
        Shell::new().ok("callgrind-report samples/callgrind/threads-dumps/callgrind.out.30695");
    assert_has(&report.out, "147,508 instructions (Ir) · the whole run, from 6 files");
}
