//! The PLT stubs through which a file calls into others. They have no symbols, so names such as
//! `memcpy@plt` are made here.

use object::{Architecture, Object, ObjectSection};

use super::linkage::{Export, Linkage, Slot};
use super::symbol::Symbol;

pub(in crate::formats) const STUB_SUFFIX: &[u8] = b"@plt";

pub(super) fn stubs(file: &object::File, linkage: &Linkage) -> Vec<Symbol> {
    let name = |slot: u64| match linkage.slot(slot)? {
        Slot::Import(name) => Some(&name[..]),
        // Its target is chosen at run time, and perf names it so.
        Slot::Own(Export::Variants) => Some(&b""[..]),
        Slot::Own(_) => None,
    };
    let slot_of = match file.architecture() {
        Architecture::X86_64 => x86_slot,
        Architecture::Aarch64 => aarch64_slot,
        _ => return Vec::new(),
    };
    let mut stubs = Vec::new();
    for section in [".plt", ".plt.sec"].iter().filter_map(|name| file.section_by_name(name)) {
        let (entries, _) = section.data().unwrap_or_default().as_chunks::<16>();
        for (entry, index) in entries.iter().zip(0..) {
            let start = section.address().saturating_add(16 * index);
            if let Some(name) = slot_of(start, entry).and_then(name) {
                let name = [name, STUB_SUFFIX].concat().into();
                stubs.push(Symbol { name, range: start..start.saturating_add(16) });
            }
        }
    }
    stubs
}

/// `jmp *slot(%rip)`, perhaps after `endbr64` and `bnd`.
fn x86_slot(start: u64, entry: &[u8; 16]) -> Option<u64> {
    let at = [0, 4, 5].into_iter().find(|&at| entry[at..].starts_with(&[0xff, 0x25]))?;
    let distance = i32::from_le_bytes(*entry[at + 2..].first_chunk()?);
    start.checked_add_signed(at as i64 + 6 + i64::from(distance))
}

/// `adrp x16, page` and `ldr x17, [x16, offset]`.
fn aarch64_slot(start: u64, entry: &[u8; 16]) -> Option<u64> {
    let [adrp, ldr] = [0, 1].map(|at| u32::from_le_bytes(entry.as_chunks().0[at]));
    if adrp & 0x9f00_001f != 0x9000_0010 || ldr & 0xffc0_03ff != 0xf940_0211 {
        return None;
    }
    let pages = ((adrp << 8) as i32 >> 13 << 2) | (adrp >> 29 & 3) as i32;
    (start & !0xfff).checked_add_signed(i64::from(pages) * 4096 + i64::from(ldr >> 10 & 0xfff) * 8)
}
