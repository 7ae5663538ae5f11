//! Debug information that lies outside the recorded file gives the figures that it gives inside.

use crate::support::{Shell, assert_has, assert_lacks};

/// Two units, each with an inlined function that has no mangled name.
fn sources() -> Shell {
    let unit = |name: &str| {
        format!(
            "#include \"stone.h\"
            namespace {name}_parts {{ namespace {{ inline void step(long n) {{ stone::turn(n); }} }} }}
            void {name}() {{ for (long n = 0; n < 100000000; n++) {name}_parts::step(n); }}"
        )
    };
    let stone = "#include <map>
        extern volatile long sink;
        namespace stone { inline void turn(long n) {
            sink = sink * 31 + n;
        } }
        inline std::map<long, long> shared_types;";
    let main = "volatile long sink; void grind(), sift(); int main() { grind(); sift(); }";
    let shell = Shell::with("stone.h", stone).and("main.cc", main);
    shell.and("grind.cc", unit("grind")).and("sift.cc", unit("sift"))
}

fn build_and_record(shell: &Shell, flags: &str) {
    shell.ok(&format!(
        "g++ -O2 -g {flags} -c main.cc grind.cc sift.cc && g++ main.o grind.o sift.o -o app
        perf record -q -N -e cpu-clock:u --call-graph dwarf -o data ./app"
    ));
}

#[track_caller]
fn assert_is_whole(shell: &Shell, options: &str) {
    let stacks = shell.ok(&format!("callgrind2folded {options} data"));
    assert_lacks(&stacks.err, "debug information");
    for name in ["grind", "sift"] {
        let inlined = format!("{name}_parts::(anonymous namespace)::step;stone::turn ");
        assert_has(&stacks.out, &format!("main;{name};{inlined}"));
    }
    let report = shell.report(&format!("perf2callgrind -q {options} data"));
    assert!(report.get("stone::turn(long)").file.ends_with("/stone.h"));
    assert!(report.get("sift_parts::(anonymous namespace)::step").file.ends_with("/sift.cc"));
    assert_has(&shell.ok(&format!("callgrind-report --lines {options} data")).out, "stone.h:4");
}

#[track_caller]
fn assert_misses(shell: &Shell, name: &str) {
    let note = shell.ok("callgrind-report data").err;
    assert_has(&note, &format!("{name} is missing or of another build"));
}

#[test]
#[ignore = "needs perf, g++ and binutils"]
fn perf_recordings_read_split_debug_information() {
    let shell = sources();
    for version in ["-gdwarf-5", "-gdwarf-4"] {
        build_and_record(&shell, &format!("{version} -gsplit-dwarf"));
        assert_is_whole(&shell, "");
    }
    // GNU's dwp packs only DWARF 4.
    shell.ok("dwp -e app && mkdir moved && mv *.dwo moved");
    assert_is_whole(&shell, "");
    shell.ok("rm app.dwp");
    assert_misses(&shell, ".dwo");
    assert_is_whole(&shell, "--symfs moved");
    shell.ok("cp moved/*.dwo . && sed -i s/step/stage/g sift.cc
        g++ -O2 -gdwarf-4 -gsplit-dwarf -c sift.cc");
    assert_misses(&shell, "sift.dwo");
}

#[test]
#[ignore = "needs perf, g++, binutils and dwz"]
fn perf_recordings_follow_relative_links_to_the_common_file_of_dwz() {
    for standard in ["", "--dwarf-5"] {
        let shell = sources();
        build_and_record(&shell, "");
        shell.ok(&format!(
            "mkdir shared && cp app twin && dwz {standard} -r -m shared/common app twin"
        ));
        assert_is_whole(&shell, "");
        shell.ok("mv shared/common elsewhere");
        assert_misses(&shell, "shared/common");
    }
}

#[test]
#[ignore = "needs perf, g++ and binutils"]
fn perf_recordings_are_unwound_by_the_rules_in_a_debug_file() {
    let shell = sources();
    build_and_record(&shell, "-fno-exceptions -fno-asynchronous-unwind-tables");
    shell.ok(
        "objcopy --only-keep-debug app app.debug; objcopy -S --add-gnu-debuglink app.debug app",
    );
    assert_is_whole(&shell, "");
    shell.ok("rm app.debug");
    assert_misses(&shell, "app.debug");
}

#[test]
#[ignore = "needs perf, g++, binutils and xz"]
fn perf_recordings_take_names_from_the_packed_symbols_of_a_stripped_file() {
    let shell = sources();
    build_and_record(&shell, "");
    shell.ok("objcopy --only-keep-debug app mini && objcopy -g mini && xz mini
        objcopy -S --add-section .gnu_debugdata=mini.xz app");
    let stacks = shell.ok("callgrind2folded data");
    assert_has(&stacks.out, "main;grind ");
    assert_lacks(&stacks.err, "stripped");
}

#[test]
#[ignore = "needs perf, g++ and binutils"]
fn perf_recordings_and_gmon_give_a_function_the_same_file() {
    let source = "volatile long sink;
        __attribute__((noinline)) void spin(void)
        #include \"body.inc\"
        int main(void) { spin(); }";
    let body = "{ for (long n = 0; n < 60000000; n++) sink += n; }";
    let shell = Shell::with("app.c", source).and("body.inc", body);
    shell.ok("gcc -g -O2 -pg -gsplit-dwarf app.c -o app
        perf record -q -N -e cpu-clock:u -o data ./app");
    for converter in ["perf2callgrind -q data", "gprof2callgrind -q app gmon.out"] {
        assert!(shell.report(converter).get("spin").file.ends_with("/app.c"), "{converter}");
    }
}
