//! Callers that a function without a frame hides from `perf record -g`. The truth is in the source.

use callgrind_tools::model::Profile;

use crate::support::{Report, Shell, assert_has, assert_lacks, parse};

/// No compiler sets up a frame for `hot` unless it is told to.
const HOT: &str = "volatile long sink;
#define APART __attribute__((noipa))
APART void hot(void) { for (long n = 0; n < 300000000; n++) sink += n; }
";

const BUILD: &str = "gcc -g -O2 -fno-omit-frame-pointer -momit-leaf-frame-pointer";
const RECORD: &str = "perf record -q -N -e cpu-clock:u -g -o data ./app";

fn recorded(source: &str, flags: &str) -> Shell {
    let shell = Shell::with("app.c", format!("{HOT}{source}"));
    shell.ok(&format!("{BUILD} app.c -o app {flags} && {RECORD}"));
    shell
}

/// The stacks that end in `leaf`, from `main` on.
fn stacks(shell: &Shell, leaf: &str) -> Vec<String> {
    let folded = shell.ok("callgrind2folded -q data").out;
    let stacks = folded.lines().filter_map(|line| Some(line.rsplit_once(' ')?.0));
    let from_main = |stack: &str| stack.split_once(";main;").map_or(stack, |it| it.1).into();
    stacks.filter(|stack| stack.ends_with(leaf)).map(from_main).collect()
}

/// The lines of the calls from `mid` to `hot`.
fn lines_of_calls(shell: &Shell) -> Vec<u32> {
    let Profile { symbols, parts, .. } =
        parse(shell.ok("perf2callgrind -q data | callgrind-merge").out);
    let (_, body) = parts[0].bodies().find(|it| symbols.name_of(it.0) == "mid").unwrap();
    let calls = body.calls().filter(|(call, _)| symbols.name_of(call.callee) == "hot");
    calls.map(|(call, _)| call.site.line).collect()
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_regain_a_caller_and_its_line_from_the_call_before_the_return_address() {
    let source = "APART void mid(void) {
            hot();
            sink++;
        }
        int main(void) { mid(); return 0; }";
    for flags in ["", "-no-pie", "-static", "-m32", "-fno-asynchronous-unwind-tables"] {
        let shell = recorded(source, flags);
        assert_eq!(stacks(&shell, "hot"), ["mid;hot"], "{flags}");
        let ran = shell.ok("callgrind-report data");
        assert_eq!(lines_of_calls(&shell), [5], "{flags}");
        assert_lacks(&format!("{}{}", ran.out, ran.err), "skip");
    }
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_regain_main_and_callers_in_libraries() {
    let shell = recorded("int main(void) { hot(); return 0; }", "-static");
    assert_eq!(stacks(&shell, "hot"), ["hot"]);

    let shell = Shell::with("mid.c", format!("{HOT}void mid(void) {{ hot(); sink++; }}"))
        .and("app.c", "void mid(void); int main(void) { mid(); return 0; }");
    for flags in ["", "-fno-plt", "-fcf-protection -Wl,-z,ibtplt,-z,now"] {
        shell.ok(&format!(
            "{BUILD} {flags} -shared -fPIC mid.c -o libmid.so
            {BUILD} {flags} app.c -L. -lmid -Wl,-rpath,$PWD -o app && {RECORD}"
        ));
        assert_eq!(stacks(&shell, "hot"), ["mid;hot"], "{flags}");
    }
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_charge_the_c_librarys_leaves_to_their_true_caller() {
    let source = "#include <string.h>
        char from[1 << 20], to[1 << 20];
        APART void copy(long size) { for (int n = 0; n < 3000; n++) { memcpy(to, from, size); sink++; } }
        int main(void) { copy(sizeof to); return 0; }";
    let ran = recorded(source, "").ok("callgrind-report --mine --json data");
    let report = Report::from_json(&ran.out);
    assert!(report.get("copy").own[0] > report.totals[0] / 10 * 9, "{}", ran.out);
    assert_lacks(&ran.err, "hides a caller");
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_give_no_line_for_one_of_two_calls() {
    let source = "APART void mid(void) {
            hot();
            hot();
            sink++;
        }
        int main(void) { mid(); return 0; }";
    let shell = recorded(source, "");
    assert_eq!(stacks(&shell, "hot"), ["mid;hot"]);
    assert_eq!(lines_of_calls(&shell), [0]);
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_mark_a_caller_that_was_called_through_a_pointer() {
    let source = "APART void mid(void) { hot(); for (int n = 0; n < 9000000; n++) sink++; }
        void (*volatile pointer)(void) = mid;
        int main(void) { pointer(); return 0; }";
    let shell = recorded(source, "");
    assert_eq!(stacks(&shell, "hot"), ["hot"]);
    let ran = shell.ok("callgrind-report --function hot data");
    assert_has(&ran.out, "through frames that were not recorded");
    assert_has(&ran.err, "--call-graph dwarf");
    let report = shell.report("perf2callgrind -q data");
    assert!(report.get("mid").total().starts_with('≥'));
    assert_has(&shell.error("callgrind-diff -q --fail-above mid=5 data data"), "lower bound");
    assert!(shell.report("callgrind2folded -q data").get("mid").total().starts_with('≥'));
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_get_no_frame_for_a_function_that_has_jumped_to_its_callee() {
    let source =
        "APART void inner(void) { for (long n = 0; n < 20000000; n++) sink += n; hot(); sink++; }
        APART void jumps(void) { sink++; inner(); }
        int main(void) { jumps(); return 0; }";
    let shell = recorded(source, "");
    assert_eq!(stacks(&shell, "inner"), ["inner"]);
    assert_eq!(stacks(&shell, "hot"), ["inner;hot"]);

    // More jumps than are followed leave a marked gap.
    let step = |n| format!("APART void step{n}(void) {{ sink++; step{}(); }}", n - 1);
    let steps: String = (1..=20).map(step).collect();
    let source = format!(
        "APART void step0(void) {{ hot(); sink++; }} {steps} int main(void) {{ step20(); return 0; }}"
    );
    let shell = recorded(&source, "");
    assert_eq!(stacks(&shell, "hot"), ["step20;hot"]);
    assert_has(&shell.ok("callgrind-report data").err, "hides a caller");
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_mark_a_caller_that_may_have_jumped_on_through_a_pointer() {
    let other = "APART void other(void) { hot(); sink++; }
        void (*volatile pointer)(void) = other;
        int main(void) { void mid(int); mid(0); return 0; }";
    let source =
        "APART void mid(int is_direct) { if (is_direct) { hot(); sink++; } else pointer(); }";
    let shell = recorded(&format!("{other}{source}"), "");
    assert_has(&shell.ok("callgrind-report data").err, "hides a caller");
    assert_eq!(lines_of_calls(&shell), [0]);

    // `mid` itself is the leaf, and was entered again from `again`.
    let source = "void mid(int);
        APART void again(void) { mid(1); sink++; }
        void (*volatile pointer)(void) = again;
        APART void mid(int works) { if (works) for (long n = 0; n < 300000000; n++) sink++; else pointer(); }
        int main(void) { mid(0); return 0; }";
    assert_has(&recorded(source, "").ok("callgrind-report data").err, "hides a caller");
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_take_no_switch_for_a_jump_to_another_function() {
    let cases: String =
        (0..9).map(|n| format!("case {n}: sink ^= {n} * sink + 3; break; ")).collect();
    let source = format!(
        "APART void leaf(void) {{ for (long n = 0; n < 50000000; n++) switch (n % 10) {{ {cases} }} }}
        APART void mid(int n) {{ hot(); switch (n) {{ {cases} }} leaf(); sink++; }}
        int main(void) {{ mid(1); leaf(); return 0; }}"
    );
    let shell = recorded(&source, "");
    assert_eq!(stacks(&shell, "leaf"), ["leaf", "mid;leaf"]);
    assert_lacks(&shell.ok("callgrind-report data").err, "hides a caller");
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_give_no_line_where_a_call_through_a_pointer_may_be_the_one() {
    let source = "void (*volatile pointer)(void) = hot;
        APART void mid(int is_direct) {
            if (is_direct) hot();
            else pointer();
            sink++;
        }
        int main(void) { mid(0); return 0; }";
    let shell = recorded(source, "");
    assert_eq!(stacks(&shell, "hot"), ["mid;hot"]);
    assert_eq!(lines_of_calls(&shell), [0]);
}

#[test]
#[ignore = "needs perf and gcc"]
fn perf_recordings_mark_calls_from_one_of_two_inlined_functions() {
    let source = "static void one(void) { hot(); sink++; }
        static void two(void) { sink--; hot(); sink--; }
        APART void mid(void) { one(); two(); }
        int main(void) { mid(); return 0; }";
    let shell = recorded(source, "");
    assert_eq!(stacks(&shell, "hot"), ["mid;hot"]);
    assert_has(&shell.ok("callgrind-report data").err, "hides a caller");
}

#[test]
#[ignore = "needs perf and go"]
fn perf_recordings_of_go_regain_or_mark_the_caller_of_a_leaf() {
    let source = "package main
        var sink int
        //go:noinline
        func hot() { for n := 0; n < 300000000; n++ { sink += n } }
        //go:noinline
        func mid() { hot(); sink++ }
        var pointer = mid
        func main() { CALL }";
    for (call, is_marked) in [("mid()", false), ("pointer()", true)] {
        let shell = Shell::with("app.go", source.replace("CALL", call).replace("        //", "//"));
        shell.ok(&format!("GOCACHE=$PWD/cache go build -o app app.go && {RECORD}"));
        let ran = shell.ok("callgrind2folded --focus main.hot data");
        assert_eq!(ran.out.contains("main.main;main.mid;main.hot"), !is_marked, "{}", ran.out);
        assert!(!is_marked || ran.err.contains("hides a caller"), "{}", ran.err);
    }
}
