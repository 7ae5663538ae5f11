//! The files of other tools, which are named and not read.

use crate::support::{Shell, assert_has, assert_lacks, parse};

#[track_caller]
fn assert_named(content: impl AsRef<[u8]>, name: &str, way_out: &str) {
    let shell = Shell::with("in", content);
    for command in ["callgrind-report in", "gzip < in | callgrind-merge", "gprof2callgrind in"] {
        let message = shell.error(command);
        assert_has(&message, name);
        assert_has(&message, way_out);
    }
}

#[test]
fn binary_files_are_named_with_a_way_out() {
    assert_named([&b"gmon\xff\xff\x01\0"[..], &[0; 60]].concat(), "sprof", "perf record");
    assert_named(b"\x04\x08{\x10:\x0cversionf\x081.2", "stackprof's dump", "stackprof --json");
    assert_named([0, 3, 0, 1000].map(u64::to_le_bytes).concat(), "gperftools", "pprof -proto");
    let windows = [&b"MZ"[..], &[0; 58], b"\x40\0\0\0PE\0\0"].concat();
    assert_named(windows, "Windows executable", "gprof -b");
    assert_named(b"\xcf\xfa\xed\xfe\x0c\0\0\x01", "Mach-O", "no command");
    assert_named(b"\xca\xfe\xba\xbe\0\0\0\x02", "Mach-O", "no command");
}

#[test]
fn other_packings_are_named_with_the_command_that_undoes_them() {
    assert_named(b"\xfd7zXZ\0\0\x04\xe6\xd6\xb4\x46", "xz", "xz -dk");
    assert_named(b"BZh91AY&SY\x3a\x8f main;f 3\n", "bzip2", "bzip2 -dk");
    assert_named(b"PK\x03\x04\x0a\0\0\0\0\0main;f 3\n", "zip archive", "unzip");
    let long_name = "a-name-that-is-longer-than-what-tells-text-from-binary.folded";
    let shell = Shell::with(long_name, "main;f 3\n");
    for format in ["gnu", "posix"] {
        shell.ok(&format!("tar --format={format} -cf in.tar {long_name}"));
        assert_named(shell.read("in.tar"), "tar archive", "tar -xf");
    }
}

#[test]
fn json_is_named_with_a_way_out() {
    assert_named(r#"{"meta":{"preprocessedProfileVersion":49}}"#, "Firefox", "perf record");
    assert_named(r#"{"snapshot":{"meta":{}},"nodes":[1]}"#, "heap snapshot", "--heap-prof");
}

#[test]
fn text_is_named_with_a_way_out() {
    for report in [
        "File: app\nType: cpu\nShowing nodes accounting for 1s, 100% of 1s total\n",
        "      flat  flat%   sum%        cum   cum%\n     1s 100% 100%  1s 100%  main.f\n",
        "Type: cpu\n-----------+----------------\n      10ms   main.f\n",
        "PeriodType: cpu nanoseconds\nPeriod: 10000000\n",
        "Total: 1s\nROUTINE ==== main.f in f.go\n  0  1s (flat, cum) 100% of Total\n",
    ] {
        assert_named(report, "text report of pprof", "-proto");
    }
    for old in
        ["goroutine profile: total 4\n1 @ 0x43 0x44\n", "--- mutex:\ncycles/second=9\n5 1 @ 0x4\n"]
    {
        assert_named(old, "older text formats", "pprof -proto");
    }
    assert_named("# austin: 3.7.0\n# mode: full\n\nP1;T0:1 7,0,5\n", "Austin", "--full");
}

#[test]
fn profiles_that_resemble_other_files_are_read() {
    for profile in [
        "MZ_inflate;read 5\n",
        "FLR;read 5\n",
        "BZh9;read 5\n",
        "PeriodType:parse;read 5\n",
        "[unknown];\"ph\": 5\n",
        "desc: x\ncmd: echo\ndesc: time_unit: i\nevents: Ir\nfn=f\n1 5\nsummary: 5\n",
        r#"{"traceEvents":[],"head":{"selfSize":5,"callFrame":{"functionName":"f"}}}"#,
    ] {
        assert_eq!(parse(profile).parts[0].totals(), [5], "{profile}");
    }
}

#[test]
fn look_alikes_are_not_given_a_wrong_name() {
    let java_class = b"\xca\xfe\xba\xbe\0\0\0\x41";
    assert_lacks(&Shell::with("in", java_class).error("callgrind-report in"), "Mach-O");
    let other = r#"{"note": "\"traceEvents\": [", "inner": {"ph": 7, "timeDeltas": []}}"#;
    assert_has(&Shell::with("in", other).error("callgrind-report in"), "no profile in a known");
}

#[test]
fn a_profile_with_the_magic_of_tar_in_its_place_is_no_archive() {
    let text = format!("{:257}ustar\0\nevents: Ir\nfn=f\n1 7\n", "# callgrind format\ndesc: A:");
    assert_eq!(Shell::with("in", text).ok("callgrind2folded in").out, "f 7\n");
}
