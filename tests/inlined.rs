//! Library code that was inlined into the user's, in profiles without stacks.

use std::collections::BTreeMap;

use crate::support::{Shell, assert_has, assert_lacks};

fn without_addresses(inlined: u64) -> String {
    format!(
        "events: Ir\nob=/srv/app\nfl=/srv/app.cpp\nfn=work\n10 30\n14 30\n\
         fi=/usr/include/c++/12/bits/stl_tree.h\n1900 {inlined}\n"
    )
}

#[test]
fn without_addresses_it_has_a_row_that_says_how_to_get_the_line() {
    let shell = Shell::with("old", without_addresses(40)).and("new", without_addresses(940));
    let lines = shell.ok("callgrind-report --mine --lines new").out;
    assert_has(&lines, "940  94.0%  app.cpp     work      (inlined library code)");
    let diff = shell.ok("callgrind-diff old new").out;
    assert_has(
        &diff,
        "work in app.cpp, in inlined library code, spends 1,000 itself, not 100: +900",
    );
    for answer in [lines, diff, shell.ok("callgrind-report --source work new").out] {
        assert_has(&answer, "--dump-instr=yes");
        assert_lacks(&answer, "stl_tree.h");
    }
}

#[test]
fn an_address_is_shown_with_its_object() {
    let text = "events: Ir\nob=/usr/lib/libz.so.1\nfn=0x00000000000172d0\n0 5\n";
    assert_has(
        &Shell::with("in", text).ok("callgrind-report in").out,
        "0x00000000000172d0 (libz.so.1)",
    );
}

const PROGRAM: &str = "#include <map>
    std::map<int, int> table;
    __attribute__((noinline)) int work(int key) {
        int sum = table[key];
        COPY
        return sum;
    }
    int main() {
        for (int i = 0; i < 200; i++) table[i] = i;
        int sum = 0;
        for (int i = 0; i < 3000; i++) sum += work(i % 200);
        return sum == 1;
    }";

#[test]
#[ignore = "needs g++ and valgrind"]
fn with_addresses_it_is_charged_to_the_users_line() {
    let new = PROGRAM.replace("COPY", "{ auto copy = table; sum += copy.size(); }");
    let shell = Shell::with("old.cpp", PROGRAM.replace("COPY", ""))
        .and("new.cpp", &new)
        .and("moved.cpp", format!("\n{new}"));
    let build = |name| format!("cp {name}.cpp app.cpp; g++ -O2 -g app.cpp -o app");
    for name in ["old", "new"] {
        let record = format!(
            "valgrind -q --tool=callgrind --dump-instr=yes --callgrind-out-file={name} ./app"
        );
        shell.ok(&format!("{}; {record}", build(name)));
    }
    let report = shell.json("callgrind-report --mine --lines --json new");
    assert_eq!(report["lines"][0]["line"], 5);
    assert!(
        report["lines"][0]["self"][0].as_f64() > report["totals"][0].as_f64().map(|all| 0.9 * all)
    );
    assert_eq!(
        shell.json("callgrind-strip --mine new | callgrind-report --lines --json")["lines"][0],
        report["lines"][0]
    );
    assert_eq!(shell.json("callgrind-diff --json old new")["causes"][0]["line"], 5);
    assert_lacks(&shell.ok("callgrind-report --source work new").out, "inlined into");
    assert_has(&shell.ok("callgrind-report --why malloc new").out, "in work at app.cpp:5:");

    // The same code at other lines must not be taken for the recorded build.
    shell.ok(&format!("mkdir kept; cp app kept; {}", build("moved")));
    assert_eq!(shell.json("callgrind-report --mine --lines --json new")["lines"][0]["line"], 0);
    assert_has(
        &shell.ok("callgrind-report --mine --lines new").out,
        "put the app that was recorded under",
    );
    assert_eq!(
        shell.json("callgrind-report --mine --lines --json --symfs kept new")["lines"][0]["line"],
        5
    );
}

/// OProfile cannot record on most machines, so the report is made from binutils' view of the program.
#[test]
#[ignore = "needs g++ and binutils"]
fn oprofiles_addresses_lead_to_the_line_that_addr2line_gives() {
    let shell = Shell::with(
        "app.cpp",
        PROGRAM.replace("COPY", "{ auto copy = table; sum += copy.size(); }"),
    );
    let code = shell
        .ok("g++ -O2 -g app.cpp -o app; objdump --disassemble=_Z4worki --no-show-raw-insn app")
        .out;
    let addresses: Vec<_> =
        code.lines().filter_map(|line| Some(line.split_once(":\t")?.0.trim())).collect();
    let (app, samples) = (shell.path("app").display().to_string(), addresses.len());
    let mut report = format!(
        "CPU: AMD64 generic, speed 2596.14 MHz (estimated)\n\
         Counted CPU_CLK_UNHALTED events (CPU Clocks not Halted) with a unit mask of 0x00 (No unit mask) count 500000\n\
         vma      samples  %        linenr info                 image name               symbol name\n\
         {:0>8} {samples:<8} 100.000  {:<27} {app:<24} work(int)\n",
        addresses[0],
        format!("{app}.cpp:3")
    );
    let mut expected = BTreeMap::<u64, u64>::new();
    for address in addresses {
        let frames = shell.ok(&format!("addr2line -i -e app {address}")).out;
        let frames: Vec<_> = frames.lines().map(|frame| frame.split(' ').next().unwrap()).collect();
        report +=
            &format!("  {address:0>8} 1        {:7.4}  {}\n", 100.0 / samples as f64, frames[0]);
        let line = frames.iter().find_map(|frame| frame.split_once("app.cpp:")).unwrap().1;
        *expected.entry(line.parse().unwrap()).or_default() += 1;
    }
    let lines =
        shell.and("in", report).json("callgrind-report --mine --lines --json in")["lines"].take();
    let row =
        |row: &serde_json::Value| (row["line"].as_u64().unwrap(), row["self"][0].as_u64().unwrap());
    assert_eq!(BTreeMap::from_iter(lines.as_array().unwrap().iter().map(row)), expected);
}
