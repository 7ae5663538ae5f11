//! Reads input in the format that the variable `FORMAT` names.

#![no_main]

use callgrind_tools::formats::{self, Error, Format, Input, ReadOptions, Reader, Warning};
use callgrind_tools::model::Profile;

type Outcome = Result<(Profile, Vec<Warning>), Error>;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let name = std::env::var("FORMAT").expect("FORMAT names a format");
    let format = Format::ALL.iter().find(|format| format.name() == name).expect("a known format");
    let outcome = read(data, *format);
    if *format == Format::CALLGRIND {
        // A thread of the pool shares no work with the others.
        let alone = rayon::scope(|_| read(data, *format));
        assert_eq!(described(&outcome), described(&alone));
    }
    if let Ok((profile, _)) = outcome {
        callgrind_tools_fuzz::check(&profile);
    }
});

fn read(data: &[u8], format: Format) -> Outcome {
    let mut input = Input::open(data)?;
    input.assume(format);
    let mut reader = Reader::new(ReadOptions::default());
    let warnings = reader.read(input)?;
    Ok((reader.finish()?, warnings))
}

/// Errors all count alike, since an overflow is found at whichever line a sum is made.
fn described(outcome: &Outcome) -> Option<String> {
    let (profile, warnings) = outcome.as_ref().ok()?;
    let mut text = Vec::new();
    formats::write(profile, &mut text).unwrap();
    let warnings = Vec::from_iter(warnings.iter().map(|it| (it.line, it.to_string())));
    Some(format!("{warnings:?}\n{}", String::from_utf8_lossy(&text)))
}
