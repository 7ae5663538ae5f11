//! The symbols of the kernel, and of code that was made at run time. Both are lists in text.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};

use bstr::{BString, ByteSlice};

use super::features::Features;
use super::lookup::{Lookup, is_same_build};
use super::objects::KERNEL_NAME;
use crate::formats::elf::{Binding, Candidate, SymbolTable};
use crate::formats::fields::{first_word, hexadecimal};

/// Whether the recorded kernel is the one that runs here.
pub(super) fn is_running(features: &Features) -> bool {
    match (features.build_ids.get(KERNEL_NAME.as_bytes().as_bstr()), running_build_id()) {
        (Some(recorded), Some(running)) => is_same_build(recorded, &running),
        _ => fs::read("/proc/sys/kernel/osrelease").is_ok_and(|release| {
            features.kernel_release.as_ref().is_none_or(|it| it == release.trim_ascii())
        }),
    }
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

/// At the addresses of the recording. The name of a module's function ends in a tab and `[module]`.
pub(super) fn symbols(
    lookup: &Lookup,
    build_id: Option<&[u8]>,
    (anchor, recorded): &(BString, u64),
) -> Option<SymbolTable> {
    let running = lookup.is_same_kernel.then(|| "/proc/kallsyms".into());
    let copy = build_id.and_then(|id| lookup.cached(id, "kallsyms"));
    running.into_iter().chain(copy).find_map(|path: std::path::PathBuf| {
        let text = fs::read(path).ok()?;
        let mut candidates: Vec<_> = text.lines().filter_map(kernel_symbol).collect();
        // The kernel moves at each boot, and shows zeros to those who may not know where to.
        let found = candidates.iter().find(|it| it.name == anchor)?.start;
        if found == 0 || *recorded == 0 {
            return None;
        }
        candidates.retain(|it| found == *recorded || !it.name.contains(&b'\t'));
        for it in &mut candidates {
            const LONGEST_FUNCTION: u64 = 64 << 10;
            it.start = it.start.wrapping_sub(found).wrapping_add(*recorded);
            it.limit = it.start.saturating_add(LONGEST_FUNCTION);
        }
        // Of two equally good names, perf shows the later.
        candidates.reverse();
        Some(SymbolTable::new(candidates))
    })
}

fn kernel_symbol(line: &[u8]) -> Option<Candidate<'_>> {
    let (address, rest) = first_word(line);
    let (binding, name) = match first_word(rest) {
        (b"T", name) => (Binding::Global, name),
        (b"t", name) => (Binding::Local, name),
        (b"W" | b"w", name) => (Binding::Weak, name),
        _ => return None,
    };
    Some(Candidate { name, start: hexadecimal(address)?, size: None, limit: 0, binding })
}

/// The lines of `perf-PID.map`: `START SIZE NAME`. Of those for one address, the last counts.
pub(super) fn generated_symbols(map: &[u8]) -> SymbolTable {
    let symbol = |line| {
        let number = |word: &[u8]| hexadecimal(word.strip_prefix(b"0x").unwrap_or(word));
        let (start, rest) = first_word(line);
        let (size, name) = first_word(rest);
        let (start, size) = (number(start)?, Some(number(size)?));
        Some(Candidate { name, start, size, limit: 0, binding: Binding::Global })
    };
    let mut candidates: Vec<_> = map.lines().rev().filter_map(symbol).collect();
    candidates.sort_by_key(|it| it.start);
    candidates.dedup_by_key(|it| it.start);
    SymbolTable::new(candidates)
}
