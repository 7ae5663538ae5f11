//! Reads a `gmon.out` against a sample's executable.

#![no_main]

use std::sync::LazyLock;

use callgrind_tools::formats::{Executable, ReadOptions, Reader};

static EXECUTABLE: LazyLock<Executable> = LazyLock::new(|| {
    Executable::parse(b"walk", include_bytes!("../../samples/gprof/walk-pie.elf").into()).unwrap()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut reader = Reader::new(ReadOptions::default());
    if reader.read_gmon(&EXECUTABLE, data).is_ok()
        && let Ok(profile) = reader.finish()
    {
        callgrind_tools_fuzz::check(&profile);
    }
});
