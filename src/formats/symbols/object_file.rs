//! All that is read from one executable or library, and from its debug files.

use object::Object;

use super::debug_files;
use super::debug_info::{DebugInfo, absolute};
use super::elf::{
    self, Branch, CallFrames, Code, Destination, Export, Linkage, STUB_SUFFIX, Slot, SymbolTable,
};
use super::search::{FileSearch, FoundFile};
use crate::formats::Cause;

pub(in crate::formats) struct ObjectFile {
    pub code: Code,
    pub frames: CallFrames,
    pub linkage: Linkage,
    pub symbols: SymbolTable,
    /// The address of `main`.
    pub main: Option<u64>,
    /// Whether only its exported functions have names.
    pub is_stripped: bool,
    pub debug: DebugInfo,
}

/// What a call leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::formats) enum Callee<'a> {
    /// An address in the same file.
    Own(u64),
    /// A function that the dynamic linker finds by this name.
    Import(&'a [u8]),
    /// The same through the stub at an address.
    Stub(u64, &'a [u8]),
    Computed,
}

impl ObjectFile {
    /// For the object at `path`, which has these bytes.
    pub(in crate::formats) fn open(
        path: &[u8],
        bytes: Vec<u8>,
        search: &FileSearch,
    ) -> Result<Self, Cause> {
        let (path, file) = (absolute(path), elf::parse(&bytes)?);
        let separate = debug_files::separate(&path, &file, search);
        let debug = separate.as_ref().and_then(|found| elf::parse(&found.bytes).ok());
        let full = [&file].into_iter().chain(&debug).find(|file| file.symbol_table().is_some());
        let embedded = full.is_none().then(|| debug_files::embedded(&file)).flatten();
        let embedded = embedded.as_deref().and_then(|bytes| elf::parse(bytes).ok());
        let linkage = Linkage::of(&file);
        let symbols = SymbolTable::of_all(&file, full, embedded.as_ref(), &linkage);
        Ok(Self {
            code: Code::of(&file),
            frames: CallFrames::of(&file, debug.as_ref()),
            linkage,
            main: symbols.all().iter().find(|it| it.name == "main").map(|it| it.range.start),
            symbols,
            is_stripped: full.is_none() && embedded.is_none(),
            debug: DebugInfo::new(FoundFile { path, bytes }, separate, search),
        })
    }

    /// What the call that returns to `address` leads to, if there is one.
    pub(in crate::formats) fn callee_before(&self, address: u64) -> Option<Callee<'_>> {
        self.code.callee_before(address).map(|destination| self.callee(destination))
    }

    /// The calls of the function at an address: where each returns to, and what it leads to.
    pub(in crate::formats) fn calls(
        &self,
        address: u64,
    ) -> impl Iterator<Item = (u64, Callee<'_>)> {
        let calls = self.branches(address).filter(|branch| branch.is_call);
        calls.map(|call| (call.end, self.callee(call.destination)))
    }

    /// The other functions that the one at `start` jumps to, in place of a call and a return.
    pub(in crate::formats) fn tail_calls(&self, start: u64) -> impl Iterator<Item = Callee<'_>> {
        let leaves = move |jump: &Branch| match jump.destination {
            Destination::Address(target) => {
                target != start
                    && self.symbols.at(target).is_some_and(|it| it.range.start == target)
            }
            // While the frame stands, it is the jump of a `switch`.
            _ => self.frames.has_frame_pointer(jump.end - 1) != Some(true),
        };
        let jumps = self.branches(start).filter(|branch| !branch.is_call);
        jumps.filter(leaves).map(|jump| self.callee(jump.destination))
    }

    fn branches(&self, address: u64) -> impl Iterator<Item = Branch> {
        let function = self.symbols.at(address).map(|symbol| symbol.range.clone());
        self.code.branches(function.unwrap_or_default()).into_iter()
    }

    fn callee(&self, destination: Destination) -> Callee<'_> {
        match destination {
            Destination::Address(target) => {
                let stub = self.symbols.at(target).and_then(|it| it.name.strip_suffix(STUB_SUFFIX));
                stub.map_or(Callee::Own(target), |name| Callee::Stub(target, name))
            }
            Destination::Slot(slot) => match self.linkage.slot(slot) {
                Some(Slot::Import(name)) => Callee::Import(name),
                Some(&Slot::Own(Export::Address(target))) => Callee::Own(target),
                Some(Slot::Own(Export::Variants)) | None => Callee::Computed,
            },
            Destination::Computed => Callee::Computed,
        }
    }
}
