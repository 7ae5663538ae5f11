//! How a file reaches functions through the dynamic linker, and which of its own it offers.

use bstr::{BString, ByteSlice};
use object::elf::{R_AARCH64_RELATIVE, R_X86_64_RELATIVE, STT_GNU_IFUNC};
use object::{
    Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, Relocation, RelocationFlags,
    RelocationTarget, SymbolFlags, SymbolKind,
};
use rustc_hash::FxHashMap;

/// What a slot of the global offset table points at.
pub(in crate::formats) enum Slot {
    Import(BString),
    Own(Export),
}

/// Where the linker finds a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::formats) enum Export {
    Address(u64),
    /// One of several variants, such as `__strlen_avx2`, is chosen at run time.
    Variants,
}

pub(in crate::formats) struct Linkage {
    /// By address.
    slots: FxHashMap<u64, Slot>,
    exports: FxHashMap<BString, Export>,
}

impl Linkage {
    pub(in crate::formats) fn of(file: &object::File) -> Self {
        let functions = file.dynamic_symbols().filter(|it| it.kind() == SymbolKind::Text);
        let exports = functions.filter(|it| !it.is_undefined()).filter_map(|symbol| {
            let export = match symbol.flags() {
                SymbolFlags::Elf { st_info, .. } if st_info.st_type() == STT_GNU_IFUNC => {
                    Export::Variants
                }
                _ => Export::Address(symbol.address()),
            };
            Some((symbol.name_bytes().ok()?.into(), export))
        });
        Self { slots: slots(file), exports: exports.collect() }
    }

    pub(in crate::formats) fn slot(&self, address: u64) -> Option<&Slot> {
        self.slots.get(&address)
    }

    pub(in crate::formats) fn export(&self, name: &[u8]) -> Option<Export> {
        self.exports.get(name.as_bstr()).copied()
    }
}

/// Pointers in other sections are variables, which may have changed.
fn slots(file: &object::File) -> FxHashMap<u64, Slot> {
    let mut slots = FxHashMap::default();
    let tables = [".got", ".got.plt"].iter().filter_map(|name| file.section_by_name(name));
    for table in tables.filter(|_| file.is_64()) {
        let (words, _) = table.data().unwrap_or_default().as_chunks::<8>();
        for (&word, index) in words.iter().zip(0..) {
            let own = Slot::Own(Export::Address(u64::from_le_bytes(word)));
            slots.insert(table.address().wrapping_add(8 * index), own);
        }
    }
    for (address, relocation) in file.dynamic_relocations().into_iter().flatten() {
        if let Some(slot) = slots.get_mut(&address) {
            *slot = relocated(file, &relocation).unwrap_or(Slot::Own(Export::Variants));
        }
    }
    slots
}

fn relocated(file: &object::File, relocation: &Relocation) -> Option<Slot> {
    match (relocation.target(), relocation.flags()) {
        (RelocationTarget::Symbol(index), _) => {
            let symbol = file.dynamic_symbol_table()?.symbol_by_index(index).ok()?;
            Some(Slot::Import(symbol.name_bytes().ok()?.into()))
        }
        (_, RelocationFlags::Elf { r_type: R_X86_64_RELATIVE | R_AARCH64_RELATIVE }) => {
            Some(Slot::Own(Export::Address(relocation.addend().cast_unsigned())))
        }
        _ => None,
    }
}
