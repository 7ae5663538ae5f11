//! One program, built and recorded in many ways. Each figure is true, or is marked with a cure.

use crate::support::{Report, Shell};

/// Each function calls a leaf of its own, so the costs of the leaves give the true totals.
const PROGRAM: &str = "#include <signal.h>
    volatile long sink;
    #define APART __attribute__((noipa))
    static inline __attribute__((always_inline)) void turn(long n) { sink += n; sink ^= n; }
    #define LEAF(name) APART void name(void) { for (long n = 0; n < 30000000; n++) turn(n); }
    LEAF(of_grind) LEAF(of_sift) LEAF(of_ring)
    APART void grind(void) { of_grind(); sink++; }
    APART void sift(void) { of_sift(); sink++; }
    void (*volatile pointer)(void) = sift;
    void ring(int signal) { of_ring(); sink++; }
    APART void rest(void) { raise(SIGUSR1); sink++; }
    int main(void) { signal(SIGUSR1, ring); grind(); pointer(); rest(); return 0; }";

const LEAVES_BELOW: [(&str, &[&str]); 5] = [
    ("main", &["of_grind", "of_sift", "of_ring"]),
    ("grind", &["of_grind"]),
    ("sift", &["of_sift"]),
    ("ring", &["of_ring"]),
    ("rest", &["of_ring"]),
];

const SEPARATE: &str =
    "objcopy --only-keep-debug app app.debug; objcopy -S --add-gnu-debuglink app.debug app";

#[test]
#[ignore = "needs perf, gcc and binutils"]
fn perf_recordings_are_true_or_marked_however_the_program_was_built() {
    let shell = Shell::with("app.c", PROGRAM);
    for (flags, afterwards) in [
        ("-O0", ""),
        ("-O0 -fomit-frame-pointer", ""),
        ("-O2", ""),
        ("-O2 -fno-omit-frame-pointer", ""),
        ("-O2 -fno-omit-frame-pointer -gsplit-dwarf", ""),
        ("-O2 -fno-omit-frame-pointer", SEPARATE),
        ("-O2 -gsplit-dwarf", SEPARATE),
        ("-O2 -fno-asynchronous-unwind-tables", ""),
        ("-O2 -fno-omit-frame-pointer -fno-asynchronous-unwind-tables", SEPARATE),
        ("-O2 -static", ""),
        ("-O2 -m32", ""),
        ("-O2 -m32 -fno-omit-frame-pointer", ""),
    ] {
        shell.ok(&format!("gcc -g -w {flags} app.c -o app; {afterwards}"));
        for stacks in ["-g", "-g -z --threads", "--call-graph dwarf"] {
            shell.ok(&format!(
                "rm -rf data; perf record -q -N -e cpu-clock:u {stacks} -o data ./app"
            ));
            let is_unwound = stacks.contains("dwarf") && !flags.contains("-m32");
            assert_true_or_marked(&shell, is_unwound, &format!("{flags}; {afterwards}; {stacks}"));
        }
    }
}

fn assert_true_or_marked(shell: &Shell, must_be_true: bool, case: &str) {
    let ran = shell.ok("callgrind-report --json --all data");
    let report = Report::from_json(&ran.out);
    let find = |name: &str| report.functions.iter().find(|it| it.name == name);
    // The loader and the callers themselves get a few samples.
    let slack = report.totals[0] / 20;
    assert!(report.get("turn").own[0] > report.totals[0] / 20, "{case}");
    let is_marked = report.get("of_grind").total().starts_with('≥');
    assert!(!is_marked || ran.err.contains("record with"), "{case}");
    for (caller, leaves) in LEAVES_BELOW {
        let truth: u64 = leaves.iter().map(|leaf| report.get(leaf).inclusive[0]).sum();
        let total = find(caller).map_or(0, |it| it.inclusive[0]);
        assert!(total <= truth + slack, "{caller}: {case}");
        assert!(total + slack >= truth || is_marked && !must_be_true, "{caller}: {case}");
    }
}
