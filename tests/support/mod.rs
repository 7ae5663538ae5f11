//! Samples, a shell to run the commands in, and profiles in a form that is easy to compare.

pub mod causes;
mod commands;
pub mod generate;
pub mod page;
mod profiles;
mod random;
mod recording;
mod screen;
mod shell;

use std::fs;
use std::path::{Path, PathBuf};

use callgrind_tools::formats::{self, Format, Input};
pub use commands::{Command, Role, commands, filters, views};
pub use profiles::{Function, Report, canonical, parse, records};
pub use random::Random;
pub use recording::Script;
pub use screen::{Screen, single_spaced};
pub use shell::{Shell, sh};

pub const SHOP: &str = "samples/shop/shop-10000.callgrind";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The rows of a folder's `EXPECTED.tsv`, cut to their first `N` columns.
pub fn expected<const N: usize>(folder: &str) -> Vec<[String; N]> {
    let table =
        fs::read_to_string(root().join("samples").join(folder).join("EXPECTED.tsv")).unwrap();
    let row = |line: &str| {
        let mut cells = line.split('\t');
        std::array::from_fn(|_| cells.next().unwrap().to_owned())
    };
    let rows: Vec<_> = table.lines().skip(1).map(row).collect();
    assert!(!rows.is_empty());
    rows
}

/// Every sample that is a profile on its own, as a path from the root.
pub fn profile_samples() -> Vec<String> {
    let mut folders = vec![PathBuf::from("samples")];
    let mut samples = Vec::new();
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root().join(&folder)).unwrap().map(Result::unwrap) {
            let (name, metadata) =
                (entry.file_name().into_string().unwrap(), entry.metadata().unwrap());
            let is_profile =
                [".txt", ".gz", ".gprof", ".callgrind"].iter().any(|end| name.ends_with(end));
            if ["dialects", "misread", "perf-data"].contains(&&*name) {
                // These are damaged or refused on purpose, or need other files.
                continue;
            } else if metadata.is_dir() {
                folders.push(folder.join(name));
            } else if metadata.len() > 0 && (is_profile || name.starts_with("callgrind.out.")) {
                samples.push(folder.join(name).display().to_string());
            }
        }
    }
    samples.sort();
    assert!(samples.len() > 100);
    samples
}

/// The smallest sample with any cost, for each of the product's formats.
pub fn sample_of_each_format() -> Vec<String> {
    let mut samples: Vec<_> =
        profile_samples().into_iter().map(|path| (sample(&path), path)).collect();
    samples.sort_by_key(|(bytes, _)| bytes.len());
    let has_cost = |bytes: &[u8]| {
        formats::read(bytes)
            .is_ok_and(|(profile, _)| profile.parts.iter().any(|part| part.totals()[0] > 0))
    };
    let of_format = |&format: &Format| {
        let is_it = |bytes: &[u8]| Input::open(bytes).unwrap().content().format() == Some(format);
        let found = samples.iter().find(|(bytes, _)| is_it(bytes) && has_cost(bytes));
        found.unwrap_or_else(|| panic!("{format:?} has no sample")).1.clone()
    };
    Format::ALL.iter().map(of_format).collect()
}

/// The content of a sample, unpacked.
pub fn sample(path: &str) -> Vec<u8> {
    let bytes = fs::read(root().join(path)).unwrap();
    if !path.ends_with(".gz") {
        return bytes;
    }
    let mut text = Vec::new();
    std::io::copy(&mut flate2::read::MultiGzDecoder::new(&bytes[..]), &mut text).unwrap();
    text
}

#[track_caller]
pub fn assert_has(text: &str, piece: &str) {
    assert!(text.contains(piece), "`{piece}` is not in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, piece: &str) {
    assert!(!text.contains(piece), "`{piece}` is in:\n{text}");
}
