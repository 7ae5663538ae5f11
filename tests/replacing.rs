//! No command replaces an input, an executable or a recording.

use std::os::unix::fs::MetadataExt;

use callgrind_tools::formats::{Format, Input};

use crate::support::{Command, Role, SHOP, Shell, assert_has, profile_samples, root, sample};

/// Runs a script that must be refused, and must leave `kept` and the folder as they were.
#[track_caller]
fn refused(shell: &Shell, script: &str, kept: &str) -> String {
    let before = (shell.read(kept), shell.list("."));
    let message = shell.error(script);
    assert!((shell.read(kept), shell.list(".")) == before, "{script}");
    assert_has(&message, "cannot write");
    message
}

fn copy_of(path: &str, name: &str) -> Shell {
    Shell::with(name, std::fs::read(root().join(path)).unwrap())
}

/// A sample of each format, and recordings and executables of other kinds.
fn precious_files() -> Vec<Vec<u8>> {
    let samples = profile_samples();
    let recordings = || samples.iter().filter(|path| !path.contains("/release/"));
    let of_format = |&format: &Format| {
        let is_it = |path: &&String| {
            Input::open(&sample(path)[..]).unwrap().content().format() == Some(format)
        };
        std::fs::read(root().join(recordings().find(is_it).unwrap())).unwrap()
    };
    let others = ["perf-data/fp.data.gz", "gprof/walk-pie.gmon", "gprof/walk-pie.elf"];
    let constructed: [&[u8]; 4] =
        [b"#!/bin/sh\nexit\n", b"FLR\0\0\x02", b"desc: x\ntime_unit: i\n", b"\0\0\0\0\x03\0"];
    (Format::ALL.iter().map(of_format))
        .chain(others.map(|path| sample(&format!("samples/{path}"))))
        .chain(constructed.map(Vec::from))
        .collect()
}

#[test]
fn no_command_replaces_a_recording_or_an_executable() {
    for content in precious_files() {
        let is_folded =
            Input::open(&content[..]).unwrap().content().format() == Some(Format::FOLDED);
        let shell = Shell::with("old", content);
        for command in Command::all() {
            if !(is_folded && command.name == "callgrind2folded") {
                refused(&shell, &command.line(command.sample, "old"), "old");
            }
        }
    }
}

#[test]
fn only_a_callgrind_input_may_be_replaced_and_only_by_a_filter() {
    for command in Command::all() {
        let shell = copy_of(command.sample, "in");
        shell.ok("ln -s in link");
        for output in ["in", "./link"] {
            if command.role == Role::Filter {
                let expected = shell.ok(&command.line("in", "-")).out;
                shell.ok(&command.line("in", output));
                assert_eq!(shell.read("in"), expected.as_bytes());
            } else {
                assert_has(&refused(&shell, &command.line("in", output), "in"), "it is an input");
            }
        }
    }
    for command in Command::with_roles(&[Role::Filter, Role::View]) {
        let shell = Shell::with("in", "main;work 5\n");
        refused(&shell, &command.line("in", "in"), "in");
        refused(&shell, &command.line("< in", "in"), "in");
    }
}

#[test]
fn every_other_file_that_is_read_is_an_input_too() {
    let shell = copy_of("samples/gprof/walk-pie.elf", "app").and("list", format!("{SHOP}\n"));
    shell.ok(&format!("cp samples/gprof/walk-pie.gmon gmon.out; callgrind-merge {SHOP} -o own"));
    refused(&shell, "gprof2callgrind app -o app", "app");
    refused(&shell, "gprof2callgrind app -o gmon.out", "gmon.out");
    refused(&shell, "callgrind-merge --files-from list -o list", "list");
    refused(&shell, &format!("callgrind2html {SHOP} --base own -o own"), "own");
    refused(&shell, "callgrind-split --list own -o own", "own");
    shell.ok("cp samples/shop/app.cpp .");
    for view in ["callgrind2html --source", "callgrind-report --lines"] {
        refused(&shell, &format!("{view} --source-dir . own -o app.cpp"), "app.cpp");
    }
}

#[test]
fn every_command_replaces_what_it_has_written() {
    let forms = ["--json", "--tree", "--lines", "--source", "--list-parts", "--group file"];
    let forms = forms.map(|form| format!("callgrind-report {SHOP} -o out {form}"));
    let more = [
        format!("callgrind-diff {SHOP} {SHOP} --markdown -o out"),
        format!("callgrind-split {SHOP} --list -o out"),
    ];
    for line in forms.into_iter().chain(more) {
        Shell::with("out", "any text\n").ok(&format!("{line}; {line}"));
    }
    for command in Command::all() {
        let more = ["samples/modern/blog.folded.gz", "samples/oprofile/multi-gdf.txt"];
        let more = more.into_iter().filter(|_| command.role != Role::Converter);
        for (input, output) in
            [command.sample].into_iter().chain(more).zip(["out", "out.gz", "out"])
        {
            let line = command.line(input, output);
            Shell::with(output, "").ok(&format!("{line}; {line}"));
        }
    }
    Shell::new().ok("for _ in 1 2; do op2callgrind samples/oprofile/multi-gdf.txt; done");
}

#[test]
fn our_pprof_files_name_us_at_their_start_whatever_their_size() {
    let stacks = String::from_iter((0..40_000).map(|number| format!("main;f{number} 1\n")));
    let shell = Shell::with("in", stacks);
    shell.ok("callgrind2pprof in -o out; callgrind2pprof in -o out; callgrind2dot in -o out");
    assert!(!shell.ok("callgrind2pprof in | any2callgrind").out.contains("Creator"));
}

#[test]
fn a_generated_name_replaces_no_input_and_follows_no_link() {
    for command in Command::all().into_iter().filter(Command::writes_callgrind) {
        let (shell, Command { name, sample, .. }) = (Shell::with("victim", "text\n"), &command);
        shell.ok(&format!("{name} {sample} -d made"));
        let made = &shell.list("made")[0];
        shell.ok(&format!("cp {sample} {made}"));
        refused(&shell, &format!("{name} {made} -d ."), made);
        refused(&shell, &format!("{name} {sample} -d ."), made);
        if command.role == Role::Filter {
            refused(&shell, &format!("{name} made/{made} -d made"), &format!("made/{made}"));
        }
        shell.ok(&format!("ln -sf victim {made}"));
        assert_has(&refused(&shell, &format!("{name} {sample} -d ."), "victim"), "symbolic link");
        shell.ok(&format!("ln -sf nowhere {made}"));
        refused(&shell, &format!("{name} {sample} -d ."), "victim");
    }
}

#[test]
fn a_forgotten_name_costs_no_dump() {
    for (folder, first) in [("dumps", "callgrind.out.30686"), ("threads", "callgrind.out.30689")] {
        let shell = Shell::new();
        shell.ok(&format!("cp samples/callgrind/{folder}/* ."));
        for command in Command::with_roles(&[Role::Filter, Role::View]) {
            refused(&shell, &format!("{} -o callgrind.out.*", command.name), first);
        }
    }
}

#[test]
fn a_sum_is_not_added_to_its_own_inputs() {
    for command in Command::with_roles(&[Role::Filter]) {
        let (shell, line) = (Shell::new(), command.line("callgrind.out.*", "callgrind.out.sum"));
        shell.ok(&format!("cp samples/callgrind/dumps/* .; {line}"));
        assert_has(&refused(&shell, &line, "callgrind.out.sum"), "remove it first");
        shell.ok(&command.line("callgrind.out.sum callgrind.out.30686", "callgrind.out.sum"));
        assert_eq!(shell.report("cat callgrind.out.sum").totals, [110_637 + 6_146]);
    }
}

#[test]
fn a_read_only_file_stays() {
    for command in Command::all() {
        let shell = Shell::with("out", "text\n");
        shell.ok("chmod 444 out");
        assert_has(&refused(&shell, &command.line(command.sample, "out"), "out"), "read-only");
    }
}

#[test]
fn a_writable_file_in_a_read_only_folder_is_written() {
    // Root would pass the folder's mode.
    let is_root = Shell::new().path("").metadata().unwrap().uid() == 0;
    let user = if is_root { "setpriv --bounding-set=-dac_override --inh-caps=-all" } else { "" };
    for command in Command::all() {
        for old in ["short\n".into(), "long\n".repeat(200_000)] {
            let (shell, line) = (Shell::new(), |output| command.line(command.sample, output));
            shell.ok("mkdir locked tmp");
            let shell = shell.and("locked/out", old);
            shell.ok(&format!(
                "chmod 555 locked; trap 'chmod 755 locked' EXIT; if {user} touch locked/new; then false; fi
                 TMPDIR=tmp {user} {}; {}; cmp locked/out plain",
                line("locked/out"),
                line("plain")
            ));
            assert_eq!(shell.list("tmp"), [""; 0]);
        }
    }
}

#[test]
fn a_signal_leaves_no_hidden_file_and_all_pieces_or_none() {
    let stacks = String::from_iter((0..3000).map(|thread| format!("thread ({thread});main 1\n")));
    let shell = Shell::with("in", stacks);
    // A command in the background ignores Ctrl-C, and inherits what the test runner ignores.
    let interrupted = |prefix: &str, signal: &str| {
        shell.run(&format!(
            "rm -rf out; env --default-signal {prefix} callgrind-split -q in -d out &
             until compgen -G 'out/.tmp*' > /dev/null || ! kill -0 $!; do :; done
             kill -{signal} $!; wait $!"
        ))
    };
    for signal in ["INT", "TERM", "HUP"] {
        // The signal may come too late, and then all pieces are there.
        let is_stopped_early = |_| {
            let (status, names) = (interrupted("", signal).status, shell.list("out"));
            assert!(names.iter().all(|name| name.starts_with("callgrind.out.")), "{signal}");
            assert!(names.len() == 3000 || names.is_empty() && status > 128, "{signal}");
            names.is_empty()
        };
        assert!((0..20).any(is_stopped_early), "{signal}");
    }
    interrupted("nohup", "HUP");
    assert_eq!(shell.list("out").len(), 3000);
}

#[test]
fn an_input_without_samples_does_not_pass_an_earlier_profile_off_as_its_own() {
    const EMPTY: &str = "samples/oprofile/empty-table-gdf.txt";
    let readers = Command::all()
        .into_iter()
        .filter(|it| it.role == Role::Filter || it.name == "op2callgrind");
    for Command { name, sample, .. } in readers {
        let shell = Shell::new();
        for place in ["-o old.out", "-d folder"] {
            assert_has(&shell.ok(&format!("{name} {EMPTY} {place}")).err, "nothing was written");
            shell.ok(&format!("{name} {sample} {place}"));
            assert_has(&shell.error(&format!("{name} {EMPTY} {place}")), "from an earlier run");
        }
    }
}

#[test]
fn no_command_replaces_source_code() {
    let shell = Shell::with("app.c", "int main(void) {}\n");
    for command in Command::all() {
        refused(&shell, &command.line(command.sample, "app.c"), "app.c");
    }
}
