//! `callgrind-record`, on the programs in `samples/record`.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::support::{Report, Shell, assert_has, assert_lacks};

/// The arguments would run a command if a shell saw them.
const WORDS: &str = "3 '$(touch x)' 'two\nlines' '' -o --help";
const ECHOED: &str = "[3]\n[$(touch x)]\n[two\nlines]\n[]\n[-o]\n[--help]\n";

/// With the programs, an empty temporary folder, and `./app`.
fn workshop() -> Shell {
    let shell = Shell::new();
    shell.ok("cp samples/record/* .; mkdir tmp; gcc -O2 -g planted.c -o app");
    shell
}

/// The user's costliest function in an event of the file `out`, which must stand alone.
fn costliest(shell: &Shell, options: &str) -> String {
    assert_eq!(shell.list("tmp"), [""; 0]);
    let json = shell.ok(&format!("callgrind-report --json --mine {options} out")).out;
    let mut names = Report::from_json(&json).functions.into_iter().map(|it| it.name);
    // V8's `(idle)` and `(garbage collector)` are nobody's.
    names.find(|name| !name.starts_with('(')).unwrap()
}

#[track_caller]
fn assert_passes_through(shell: &Shell, command: &str, profiler: &str) {
    let ran = shell.run(&format!("TMPDIR=$PWD/tmp callgrind-record -o out {command} {WORDS}"));
    assert_eq!((ran.status, &*ran.out), (3, ECHOED), "{}", ran.err);
    assert_has(&ran.err, &format!("callgrind-record: {profiler}: "));
    assert_has(&ran.err, "planted");
    assert_has(&ran.err, "--lines out");
    assert_has(&costliest(shell, ""), "planted");
}

/// Sends SIGINT to the whole group, as a terminal does, once the program has printed.
#[track_caller]
fn assert_survives_ctrl_c(shell: &Shell, command: &str) {
    let ran = shell.run(&format!(
        "set -m; : > said; TMPDIR=$PWD/tmp env --default-signal callgrind-record -o out {command} forever > said &
         until [ -s said ]; do kill -0 $!; sleep 0.1; done; kill -INT -- -$!; set +m; wait $!"
    ));
    assert_eq!(ran.status, 130, "{command}: {}", ran.err);
    assert_has(&costliest(shell, ""), "planted");
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_of_c_find_the_planted_function() {
    let shell = workshop();
    assert_passes_through(&shell, "./app", "perf");
    assert_survives_ctrl_c(&shell, "./app");
    shell.ok("mv app moved");
    let report = shell.report("cat out");
    assert!(10 * report.get("main").inclusive[0] > 9 * report.totals[0]);
    shell.ok("callgrind-report --timeline out");

    let ran = shell.ok("callgrind-record -o out --waiting ./moved");
    assert_has(&ran.err, "--event wall");
    assert_eq!(costliest(&shell, "--event off-cpu --label state=blocked"), "planted");
    assert_has(&shell.ok("callgrind-record true").err, "too short to sample; --with callgrind");
    shell.ok("callgrind-record -q --runs 3 -o short true; ls short/run-{1,2,3}.callgrind");
    assert_has(&shell.ok("callgrind-record --waiting sleep 0.1").err, "--event");
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_can_attach_and_keep_a_crash() {
    let shell = workshop();
    shell.ok("timeout 3 ./app forever & sleep 0.3; callgrind-record -o out --pid $(pgrep -P $!)");
    assert_eq!(costliest(&shell, ""), "planted");
    let mut record = Command::new(env!("CARGO_BIN_EXE_callgrind-record"));
    let record = record.args(["-o", "crashed", "./app", "crash"]).current_dir(shell.path("."));
    assert_eq!(record.output().unwrap().status.signal(), Some(11));
    assert_eq!(shell.report("cat crashed").functions[0].name, "planted");
}

#[test]
#[ignore = "needs perf"]
fn perf_recordings_keep_the_environment_and_let_a_program_clean_up() {
    let shell = Shell::with(
        "server",
        "trap 'sleep 0.2; echo saved; exit 5' INT; echo up; while :; do :; done",
    );
    let environment =
        |prefix: &str| shell.ok(&format!("PREFIX=/home {prefix} env | grep -v ^_= | sort")).out;
    assert_eq!(environment("callgrind-record"), environment(""));
    // The launcher that restores it runs for about one sample.
    shell.ok("callgrind-record --runs 10 -o runs bash -c 'for it in {1..9999}; do :; done'");
    assert_lacks(&shell.ok("cat runs/*").out, "callgrind-record");
    for receiver in ["-$!", "$!"] {
        let ran = shell.run(&format!(
            "set -m; : > said; env --default-signal callgrind-record bash server > said &
             until [ -s said ]; do sleep 0.1; done; kill -INT -- {receiver}; set +m; wait $!"
        ));
        assert_eq!(
            (ran.status, shell.read("said").ends_with(b"saved\n")),
            (5, true),
            "{}",
            ran.err
        );
    }
}

#[test]
#[ignore = "needs Python and Node"]
fn other_signals_keep_their_status_and_give_a_profile() {
    for command in ["--with cprofile samples/record/planted.py", "samples/record/planted.cjs"] {
        let shell = Shell::new();
        let ran = shell.run(&format!(
            ": > said; callgrind-record -o out {command} forever > said &
             until [ -s said ]; do kill -0 $!; sleep 0.1; done; kill $!; wait $!"
        ));
        assert_eq!(ran.status, 143, "{}", ran.err);
        assert!(shell.report("cat out").get("planted").own[0] > 0);
    }
}

#[test]
#[ignore = "needs Python"]
fn a_script_sees_itself_as_without_a_profiler_and_a_library_is_shown_whole() {
    let shell =
        Shell::with("me.py", "import sys\nprint(__file__, __name__, sys.argv, sys.path[0])");
    let plain = shell.ok("python3 me.py a").out;
    assert_eq!(shell.ok("callgrind-record --with cprofile python3 me.py a").out, plain);
    let ran = shell.ok("echo [] | callgrind-record --with cprofile python3 -m json.tool");
    assert_has(&ran.err, "callgrind-report --lines");
    assert_lacks(&ran.err, "removed code");
}

#[test]
#[ignore = "needs Valgrind, heaptrack and gcc"]
fn callgrind_heaptrack_and_dhat_find_the_planted_function() {
    let shell = workshop();
    shell.ok("gcc -O2 -g -DROUNDS=2000000 planted.c -o app");
    for (options, profiler) in [
        ("--with callgrind", "Callgrind"),
        ("--memory", "heaptrack"),
        ("--memory --with dhat", "DHAT"),
    ] {
        assert_passes_through(&shell, &format!("{options} ./app"), profiler);
    }
    assert_survives_ctrl_c(&shell, "--with callgrind ./app");
    assert_eq!(shell.ok("echo in | callgrind-record --with callgrind ./app").out, "in\n");
}

#[test]
#[ignore = "needs Valgrind and gcc"]
fn a_forked_child_does_not_count_its_parents_cost_again() {
    let program = "#include <unistd.h>\n#include <sys/wait.h>\nvolatile int sum;
        void spin(void) { while (sum < 100000) sum++; }
        int main(void) { spin(); if (fork()) wait(0); }";
    let shell = Shell::with("fork.c", program);
    shell.ok("gcc -g fork.c -o app; callgrind-record --with callgrind -o out ./app");
    assert_eq!(shell.report("cat out").get("spin").calls, Some(1));
}

#[test]
#[ignore = "needs Valgrind and gcc"]
fn a_missing_or_forbidden_profiler_gives_way_or_names_its_cure() {
    let shell = workshop();
    shell.ok("gcc -O2 -g -DROUNDS=2000000 planted.c -o app; mkdir none broken; ln -s $(command -v valgrind.bin || command -v valgrind) broken/valgrind
              printf '#!/bin/sh\necho No permission >&2; exit 1' > broken/perf; chmod +x broken/perf");
    let with = |path: &str, rest: &str| {
        format!("record=$(command -v callgrind-record); PATH=$PWD/{path} $record {rest}")
    };
    assert_has(&shell.ok(&with("broken", "-o out ./app")).err, "using Callgrind, since perf");
    assert_eq!(costliest(&shell, ""), "planted");
    let message = shell.error(&with("none", "./app"));
    assert_has(&message, "apt install linux-perf");
    assert_has(&message, "apt install valgrind");
    assert_has(&shell.error(&with("none", "--memory ./app")), "apt install heaptrack");
}

#[test]
#[ignore = "needs Valgrind, gcc and root"]
fn an_unprivileged_user_gets_a_profile() {
    let shell = workshop();
    let ran = shell.ok("cp $(command -v callgrind-record) .; chmod -R a+rwX .
        setpriv --reuid=65534 --regid=65534 --clear-groups env -i PATH=/usr/bin TMPDIR=$PWD/tmp ./callgrind-record -o out ./app");
    assert_eq!(costliest(&shell, ""), "planted", "{}", ran.err);
    assert_has(&shell.ok("callgrind2folded out").out, "main;planted");
}

#[test]
#[ignore = "needs Python and gcc"]
fn c_profile_keeps_the_status_and_sees_threads() {
    let shell = workshop();
    for command in ["./planted.py", "python3 -I planted.py", "python3 -um planted"] {
        let ran = shell.run(&format!("callgrind-record --with cprofile -o out {command} {WORDS}"));
        assert_eq!((ran.status, &*ran.out), (3, ECHOED), "{}", ran.err);
        let report = shell.report("callgrind-strip --mine out");
        assert!(report.get("planted").own[0] > 0);
        assert!(report.functions.iter().all(|it| !it.file.contains("c_profile")));
    }
    assert_survives_ctrl_c(&shell, "--with cprofile ./planted.py");
}

#[test]
#[ignore = "needs py-spy, memray and gcc"]
fn py_spy_and_memray_find_the_planted_function() {
    let shell = workshop();
    assert_passes_through(&shell, "./planted.py", "py-spy");
    assert_has(
        &shell.ok("callgrind-record python3 -c 'import time; time.sleep(0.01)'").err,
        "--with cprofile",
    );
    assert_lacks(&shell.ok("callgrind2folded out").out, "process");
    assert_survives_ctrl_c(&shell, "python3 planted.py");
    assert_passes_through(&shell, "--memory python3 planted.py", "memray");
}

#[test]
#[ignore = "needs Node and gcc"]
fn node_is_recorded_with_its_workers_and_children() {
    let shell = workshop();
    assert_passes_through(&shell, "./planted.cjs", "V8");
    let report = shell.report("callgrind-strip --mine out");
    assert!(["inWorker", "inChild"].iter().all(|name| report.get(name).inclusive[0] > 0));
    assert!(report.functions.iter().all(|it| !it.file.contains("preload")));
    assert_survives_ctrl_c(&shell, "node planted.cjs");
    shell.ok("callgrind-record --memory -o out node planted.cjs");
    assert_eq!(shell.report("cat out").functions[0].name, "planted");
    assert_has(
        &shell.error("callgrind-record --waiting ./planted.cjs"),
        "no profiler records the waiting of Node",
    );
}

#[test]
#[ignore = "needs a JDK and gcc"]
fn java_is_recorded_by_jfr() {
    let shell = workshop();
    shell.ok("javac -g Planted.java");
    assert_passes_through(&shell, "java Planted", "JFR");
    assert_survives_ctrl_c(&shell, "java Planted");
    for (option, event) in [("--memory", "allocated"), ("--waiting", "slept")] {
        assert_has(&shell.ok(&format!("callgrind-record {option} -o out java Planted")).err, event);
        assert_has(&costliest(&shell, &format!("--event {event}")), "planted");
    }
}

#[test]
#[ignore = "needs Go and gcc"]
fn a_go_test_is_recorded_and_leaves_nothing_behind() {
    let shell = workshop();
    shell.ok("mkdir go; mv planted_test.go go; echo 'module planted' > go/go.mod");
    for option in ["", "--memory", "--waiting"] {
        let ran = shell.ok(&format!("cd go; callgrind-record {option} -o ../out go test"));
        assert_has(&ran.err, "planted.planted");
        assert_eq!(shell.list("go"), ["go.mod", "planted_test.go"]);
    }
}

#[test]
#[ignore = "needs Python"]
fn results_get_new_names_and_replace_nothing_that_is_not_ours() {
    let shell = Shell::with("precious.c", "int main;\n");
    let record =
        |options: &str| format!("callgrind-record --with cprofile {options} python3 -c 'print(1)'");
    shell.ok(&[record(""), record(""), record("--runs 2"), record("--runs 3 -o runs")].join(";"));
    let ours = [1, 2, 3].map(|number| format!("callgrind.out.{number}-python3"));
    assert_eq!(shell.list(".")[..3], ours);
    assert_eq!(shell.list("runs"), [1, 2, 3].map(|number| format!("run-{number}.callgrind")));
    for options in ["-o precious.c", "-o -", "-o nowhere/out", "-o runs", "--runs 2 -o runs"] {
        // The program has printed nothing, so it has not run.
        shell.error(&record(options));
    }
    shell.ok(&format!("BROWSER=true {}", record("--open -o page")));
    assert!(shell.read("page.html").starts_with(b"<!doctype html>"));
}

#[test]
fn a_recording_that_cannot_be_read_is_kept() {
    let go = "#!/bin/sh\necho damaged > \"${2#*=}\"\n";
    let shell = Shell::with("go", go);
    let message = shell.error("chmod +x go; mkdir tmp; TMPDIR=$PWD/tmp callgrind-record ./go test");
    let kept = message.trim_end().rsplit_once("the recording is kept in ").unwrap().1;
    assert_eq!(shell.ok(&format!("cat {kept}/*; stat -c %a tmp/*")).out, "damaged\n700\n");
}

#[test]
fn mistakes_in_the_command_are_named() {
    let shell = Shell::with("script", "#!/bin/sh\n");
    for (words, cause) in [
        ("./nothing", "no such program"),
        ("./script", "not executable"),
        ("--with jfr true", "records only Java"),
        ("--with heaptrack true", "add --memory"),
        ("--with callgrind --pid $$", "cannot attach"),
        ("--with strace true", "expected one of perf"),
        ("--pid 99999999", "no process"),
    ] {
        assert_has(&shell.error(&format!("callgrind-record {words}")), cause);
    }
}

#[test]
fn a_view_of_a_program_names_the_profiles_nearby_or_else_the_recorder() {
    let shell = Shell::with("notes", "no profile\n");
    shell.ok("cp $(type -P true) app");
    assert_has(&shell.error("callgrind-report app"), "callgrind-record ./app");
    assert_has(&shell.error("callgrind-tools dot app"), "callgrind-tools record ./app");
    let message = shell.and("my run", "main;f 3\n").error("callgrind2html app");
    assert_has(&message, "'my run'");
    assert_lacks(&message, "notes");
}
