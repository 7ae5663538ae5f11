//! Reads a `perf.data`, with the samples' executables at hand.

#![no_main]

use callgrind_tools::formats::{Input, ReadOptions, Reader};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(input) = Input::open(data) else { return };
    let mut options = ReadOptions::default();
    options.symfs = Some(concat!(env!("CARGO_MANIFEST_DIR"), "/../samples/perf-data").into());
    let mut reader = Reader::new(options);
    if reader.read(input).is_ok()
        && let Ok(profile) = reader.finish()
    {
        callgrind_tools_fuzz::check(&profile);
    }
});
