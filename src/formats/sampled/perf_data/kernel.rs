//! The symbols of the kernel, and of code that was made at run time. Both are lists in text.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::{BString, ByteSlice};

use super::objects::{KERNEL, Objects};
use crate::formats::input::fields::{first_word, hexadecimal};
use crate::formats::symbols::elf::{Binding, SymbolCandidate, SymbolTable};
use crate::model::ColdSort;

/// At the addresses of the recording. The name of a module's function ends in a tab and `[module]`.
pub(super) fn symbols(objects: &Objects) -> Option<Arc<SymbolTable>> {
    let (lookup, (anchor, recorded)) = (&objects.lookup, objects.kernel_anchor.as_ref()?);
    let running = lookup.is_same_kernel.then(|| PathBuf::from("/proc/kallsyms"));
    let copy = objects.build_id(KERNEL).and_then(|id| lookup.search.cached(id, "kallsyms"));
    running.into_iter().chain(copy).find_map(|path| {
        let read = || moved_symbols(&fs::read(&path).ok()?, anchor, *recorded);
        lookup.cache.kernels.get((path.clone(), anchor.clone(), *recorded), read)
    })
}

/// The symbols of a list, moved so that `anchor` is at the `recorded` address.
fn moved_symbols(text: &[u8], anchor: &BString, recorded: u64) -> Option<SymbolTable> {
    let mut candidates: Vec<_> = text.lines().filter_map(kernel_symbol).collect();
    // The kernel's address changes at each boot, and users without permission see only zeros.
    let found = candidates.iter().find(|symbol| symbol.name == anchor)?.start;
    if found == 0 || recorded == 0 {
        return None;
    }
    candidates.retain(|symbol| found == recorded || !symbol.name.contains(&b'\t'));
    for symbol in &mut candidates {
        const LONGEST_FUNCTION: u64 = 64 << 10;
        symbol.start = symbol.start.wrapping_sub(found).wrapping_add(recorded);
        symbol.limit = symbol.start.saturating_add(LONGEST_FUNCTION);
    }
    // Of two equally good names, perf shows the later.
    candidates.reverse();
    Some(SymbolTable::new(candidates))
}

fn kernel_symbol(line: &[u8]) -> Option<SymbolCandidate<'_>> {
    let (address, rest) = first_word(line);
    let (binding, name) = match first_word(rest) {
        (b"T", name) => (Binding::Global, name),
        (b"t", name) => (Binding::Local, name),
        (b"W" | b"w", name) => (Binding::Weak, name),
        _ => return None,
    };
    Some(SymbolCandidate { name, start: hexadecimal(address)?, size: None, limit: 0, binding })
}

/// The lines of `perf-PID.map`: `START SIZE NAME`. Of those for one address, the last counts.
pub(super) fn generated_symbols(map: &[u8]) -> SymbolTable {
    let symbol = |line| {
        let number = |word: &[u8]| hexadecimal(word.strip_prefix(b"0x").unwrap_or(word));
        let (start, rest) = first_word(line);
        let (size, name) = first_word(rest);
        let (start, size) = (number(start)?, Some(number(size)?));
        Some(SymbolCandidate { name, start, size, limit: 0, binding: Binding::Global })
    };
    let mut candidates: Vec<_> = map.lines().rev().filter_map(symbol).collect();
    candidates.cold_sort_by_key(|symbol| symbol.start);
    candidates.dedup_by_key(|symbol| symbol.start);
    SymbolTable::new(candidates)
}
