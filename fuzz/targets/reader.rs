//! Reads input in the format that the variable `FORMAT` names.

#![no_main]

use callgrind_tools::formats::{Format, Input, ReadOptions, Reader};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let name = std::env::var("FORMAT").expect("FORMAT names a format");
    let format = Format::ALL.iter().find(|format| format.name() == name).expect("a known format");
    let Ok(mut input) = Input::open(data) else { return };
    input.assume(*format);
    let mut reader = Reader::new(ReadOptions::default());
    if reader.read(input).is_ok()
        && let Ok(profile) = reader.finish()
    {
        callgrind_tools_fuzz::check(&profile);
    }
});
