//! Telling whether a file or a kernel is the one that was recorded.

use std::fs;
use std::fs::File;
use std::io::Read;
use std::io::Seek;
use std::io::SeekFrom;

use bstr::{BString, ByteSlice};

use super::features::Features;
use crate::formats::input::fields::{first_word, hexadecimal};

pub(super) const KERNEL_NAME: &str = "[kernel.kallsyms]";

/// What tells one build of a file from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    BuildId(Vec<u8>),
    Inode { device: (u32, u32), number: u64, generation: u64 },
    Unknown,
}

/// A recording keeps 20 bytes of a build id, and an old one pads a shorter with zeros.
pub(super) fn is_same_build(recorded: &[u8], found: &[u8]) -> bool {
    let padded = |id: &[u8]| -> [u8; 20] { std::array::from_fn(|at| *id.get(at).unwrap_or(&0)) };
    padded(recorded) == padded(found)
}

/// Whether the recorded kernel is the one that runs here.
pub(super) fn is_running_kernel(features: &Features) -> bool {
    match (features.build_ids.get(KERNEL_NAME.as_bytes().as_bstr()), running_build_id()) {
        (Some(recorded), Some(running)) => is_same_build(recorded, &running),
        _ => is_this_machine(features),
    }
}

/// Whether the recording names this machine. One that names none could be from anywhere.
pub(super) fn is_this_machine(features: &Features) -> bool {
    let is_ours = |recorded: &Option<BString>, path: &str| {
        recorded.as_ref().is_some_and(|it| fs::read(path).is_ok_and(|ours| it == ours.trim_ascii()))
    };
    is_ours(&features.host_name, "/proc/sys/kernel/hostname")
        && is_ours(&features.kernel_release, "/proc/sys/kernel/osrelease")
}

fn running_build_id() -> Option<Vec<u8>> {
    let notes = fs::read("/sys/kernel/notes").ok()?;
    let header = [4_u32, 20, 3].map(u32::to_ne_bytes).concat();
    Some(notes.split_once_str(&[&header[..], b"GNU\0"].concat())?.1.get(..20)?.into())
}

/// The kernel maps the same code into every process.
pub(super) fn own_vdso() -> Option<Vec<u8>> {
    let maps = fs::read("/proc/self/maps").ok()?;
    let (range, _) = first_word(maps.lines().find(|line| line.ends_with(b"[vdso]"))?);
    let (start, end) = range.split_once_str("-")?;
    let (start, end) = (hexadecimal(start)?, hexadecimal(end)?);
    let (mut memory, mut bytes) = (File::open("/proc/self/mem").ok()?, Vec::new());
    memory.seek(SeekFrom::Start(start)).ok()?;
    memory.take(end - start).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
