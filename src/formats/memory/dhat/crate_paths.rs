//! The paths of the `dhat` crate, which keeps only their last three components.
//!
//! `src/vec/mod.rs` may then be anyone's, but the name of a function has its crate. The paths of the
//! standard library and of packages get back enough of their start to show whose they are.

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

use crate::formats::input::fields::file_and_line;
use crate::formats::memory::frame_text::FrameText;
use crate::names::{crate_of, is_in_rust_library, without_version};

/// Takes the column off each frame, and gives the path that each should have.
pub(super) fn mend(frames: &mut [FrameText]) -> Vec<BString> {
    for frame in frames.iter_mut() {
        (frame.file, frame.line) = file_and_line(frame.file).unwrap_or((frame.file, frame.line));
    }
    // `serde_json-1.0.145/src/de.rs` shows that `serde_json` is a package, also for its deeper files.
    let packages = frames.iter().filter_map(|frame| {
        let (folder, _) = frame.file.split_once_str("/src/")?;
        Some((without_version(folder)?.replace("-", "_"), folder))
    });
    let packages: FxHashMap<_, _> = packages.collect();
    let path = |&FrameText { name, file, .. }: &FrameText| {
        let pieces: &[&[u8]] = match file.split_once_str("/src/") {
            _ if file == b"???" || file.starts_with(b"/") => &[file],
            Some((folder, _)) if without_version(folder).is_some() => &[REGISTRY, file],
            _ if is_in_rust_library(name) => &[b"/rustc/.../", file],
            _ => match crate_of(name).and_then(|name| packages.get(&name)) {
                Some(folder) => &[REGISTRY, folder, b"/.../", file],
                None => &[file],
            },
        };
        BString::from(pieces.concat())
    };
    frames.iter().map(path).collect()
}

const REGISTRY: &[u8] = b".../registry/src/.../";
