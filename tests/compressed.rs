//! Inputs that are compressed with zstd.

use crate::support::{Shell, assert_has, sample, sample_of_each_format};

fn packed(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 3).unwrap()
}

#[test]
fn every_format_reads_the_same_under_zstd() {
    for path in sample_of_each_format() {
        let plain = sample(&path);
        let (start, end) = plain.split_at(plain.len() / 2);
        let skippable = b"\x50\x2a\x4d\x18\x01\0\0\0x".to_vec();
        let shell = Shell::with("plain", &plain)
            .and("one", packed(&plain))
            .and("frames", [skippable, packed(start), packed(end)].concat());
        let expected = shell.ok("any2callgrind < plain").out;
        for script in ["cat one", "cat frames", "gzip < one"] {
            assert_eq!(shell.ok(&format!("{script} | any2callgrind")).out, expected, "{path}");
        }
    }
}

#[test]
fn a_cut_zstd_stream_gives_what_came_before_the_cut() {
    let whole = [packed(b"main;parse 3\n"), packed(b"main;print 4\n")].concat();
    let shell = Shell::with("in", &whole[..whole.len() - 5]);
    assert_has(&shell.ok("callgrind-report in").err, "cut short");
    assert_eq!(shell.report("cat in").totals, [3]);
    assert_has(&Shell::with("in", &whole[..9]).error("callgrind-report in"), "cut short");
}
