//! The layout of a function's stack frame at each address, from `.eh_frame` and `.debug_frame`.

use std::ops::Range;
use std::sync::OnceLock;

use addr2line::gimli::{
    AArch64, BaseAddresses, CfaRule, CieOrFde, DebugFrame, EhFrame, EndianSlice, Register,
    RegisterRule, RunTimeEndian, UnwindContext, UnwindSection, X86, X86_64,
};
use object::{Architecture, Object, ObjectSection};

use super::storage::{Bytes, endian};
use crate::model::ColdSort;

pub(in crate::formats) struct CallFrames {
    pub eh_frame: FrameSection,
    /// The index that the linker has made for `eh_frame`.
    pub eh_frame_hdr: FrameSection,
    pub debug_frame: FrameSection,
    architecture: Architecture,
    endian: RunTimeEndian,
    /// Go describes its frames by the stack pointer, though it keeps frame pointers.
    is_go: bool,
}

/// It is empty if the file lacks it.
#[derive(Default)]
pub(in crate::formats) struct FrameSection {
    pub address: u64,
    pub bytes: Vec<u8>,
    /// The code of each entry, and where the entry is, in the order of the code.
    entries: OnceLock<Vec<(Range<u64>, usize)>>,
}

/// A function's frame at one address.
pub(in crate::formats) enum FrameLayout {
    /// The kernel's, between a handler and the code that the signal has interrupted.
    Signal,
    Function(Rules),
}

/// How to find the caller's registers.
pub(in crate::formats) struct Rules {
    /// Where the frame ends.
    pub end: CfaRule<usize>,
    saved: Vec<(Register, RegisterRule<usize>)>,
}

impl Rules {
    pub(in crate::formats) fn register(&self, register: Register) -> Option<&RegisterRule<usize>> {
        self.saved.iter().find(|(saved, _)| *saved == register).map(|(_, rule)| rule)
    }
}

impl CallFrames {
    pub(in crate::formats) fn of(file: &object::File, debug: Option<&object::File>) -> Self {
        let section = |file: &object::File, name| {
            let section = file.section_by_name(name)?;
            let bytes = section.uncompressed_data().ok()?.into_owned();
            Some(FrameSection { address: section.address(), bytes, entries: OnceLock::new() })
        };
        let debug_frame =
            [file].into_iter().chain(debug).find_map(|it| section(it, ".debug_frame"));
        Self {
            eh_frame: section(file, ".eh_frame").unwrap_or_default(),
            eh_frame_hdr: section(file, ".eh_frame_hdr").unwrap_or_default(),
            debug_frame: debug_frame.unwrap_or_default(),
            architecture: file.architecture(),
            endian: endian(file),
            is_go: file.section_by_name(".go.buildinfo").is_some(),
        }
    }

    pub(in crate::formats) fn is_in_debug_frame(&self, address: u64) -> bool {
        self.debug_frame.entry_at(&self.debug(), address).is_some()
    }

    pub(in crate::formats) fn layout(&self, address: u64) -> Option<FrameLayout> {
        (self.debug_frame.layout(&self.debug(), address))
            .or_else(|| self.eh_frame.layout(&self.eh(), address))
    }

    /// Whether the frame pointer points at this function's own frame, if that is known.
    pub(in crate::formats) fn has_frame_pointer(&self, address: u64) -> Option<bool> {
        let FrameLayout::Function(row) = self.layout(address)? else { return Some(false) };
        if self.is_go && self.is_in_debug_frame(address) {
            let return_address = if self.architecture == Architecture::X86_64 { 8 } else { 0 };
            let is_empty = matches!(row.end, CfaRule::RegisterAndOffset { offset, .. } if offset == return_address);
            return is_empty.then_some(false);
        }
        // A function that realigns its stack has an expression for the saved frame pointer.
        let is_based_on = |pointer: Register| {
            matches!(row.end, CfaRule::RegisterAndOffset { register, .. } if register == pointer)
                || matches!(row.register(pointer), Some(RegisterRule::Expression(_)))
        };
        match self.architecture {
            Architecture::X86_64 => Some(is_based_on(X86_64::RBP)),
            Architecture::I386 => Some(is_based_on(X86::EBP)),
            Architecture::Aarch64 => {
                Some(matches!(row.register(AArch64::X29), Some(RegisterRule::Offset(_))))
            }
            _ => None,
        }
    }

    fn eh(&self) -> EhFrame<Bytes<'_>> {
        let mut section = EhFrame::from(EndianSlice::new(&self.eh_frame.bytes, self.endian));
        section.set_address_size(self.address_size());
        section
    }

    fn debug(&self) -> DebugFrame<Bytes<'_>> {
        let mut section = DebugFrame::from(EndianSlice::new(&self.debug_frame.bytes, self.endian));
        section.set_address_size(self.address_size());
        section
    }

    fn address_size(&self) -> u8 {
        self.architecture.address_size().map_or(8, |size| size.bytes())
    }
}

impl FrameSection {
    fn bases(&self) -> BaseAddresses {
        BaseAddresses::default().set_eh_frame(self.address)
    }

    fn entry_at<'a, S: UnwindSection<Bytes<'a>>>(
        &self,
        section: &S,
        address: u64,
    ) -> Option<usize> {
        let entries = self.entries.get_or_init(|| {
            let (bases, mut found) = (self.bases(), Vec::new());
            let mut entries = section.entries(&bases);
            while let Ok(Some(entry)) = entries.next() {
                // The linker leaves the entry of a function that it has dropped, at address 0.
                if let CieOrFde::Fde(partial) = entry
                    && let Ok(entry) = partial.parse(S::cie_from_offset)
                    && entry.initial_address() > 0
                {
                    found.push((entry.initial_address()..entry.end_address(), entry.offset()));
                }
            }
            found.cold_sort_by_key(|(code, _)| code.start);
            found
        });
        let before = &entries[..entries.partition_point(|(code, _)| code.start <= address)];
        before.last().filter(|(code, _)| code.contains(&address)).map(|&(_, offset)| offset)
    }

    fn layout<'a, S: UnwindSection<Bytes<'a>>>(
        &self,
        section: &S,
        address: u64,
    ) -> Option<FrameLayout> {
        let (offset, bases) = (self.entry_at(section, address)?, self.bases());
        let entry = section.fde_from_offset(&bases, offset.into(), S::cie_from_offset).ok()?;
        if entry.is_signal_trampoline() {
            return Some(FrameLayout::Signal);
        }
        let mut context = UnwindContext::new();
        let row = entry.unwind_info_for_address(section, &bases, &mut context, address).ok()?;
        Some(FrameLayout::Function(Rules {
            end: row.cfa().clone(),
            saved: row.registers().cloned().collect(),
        }))
    }
}
