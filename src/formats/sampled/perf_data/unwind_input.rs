//! What unwinding reads: the copy of a stack, and the rules in an object.

use std::fs::File;
use std::ops::Range;

use addr2line::gimli::{BaseAddresses, CieOrFde, DebugFrame, LittleEndian, UnwindSection};
use framehop::ExplicitModuleSectionInfo;
use object::Object;
use object::ObjectSection;
use object::ReadCache;
use object::ReadRef;

use super::lookup::{Binary, BinaryContent};

/// The copy of a stack, at its address.
#[derive(Clone, Copy)]
pub(super) struct Memory<'a> {
    pub start: u64,
    pub bytes: &'a [u8],
}

impl Memory<'_> {
    pub(super) fn read(self, address: u64) -> Option<u64> {
        let offset = usize::try_from(address.checked_sub(self.start)?).ok()?;
        Some(u64::from_le_bytes(*self.bytes.get(offset..)?.first_chunk()?))
    }
}

pub(super) type Rules = ExplicitModuleSectionInfo<Vec<u8>>;

/// Those of `.eh_frame`.
pub(super) fn rules(binary: &Binary) -> Option<Rules> {
    let sections = match &binary.content {
        BinaryContent::File(path) => sections(&ReadCache::new(File::open(path).ok()?)),
        BinaryContent::Memory(bytes) => sections(&bytes[..]),
    };
    Some(ExplicitModuleSectionInfo { base_svma: binary.lowest_address(), ..sections? })
}

/// Those of `.debug_frame`, and the code that they cover, in order.
pub(super) fn debug_rules(binary: &Binary) -> Option<(Rules, Vec<Range<u64>>)> {
    let BinaryContent::File(path) = &binary.content else { return None };
    let cache = ReadCache::new(File::open(path).ok()?);
    let file = object::File::parse(&cache).ok()?;
    let bytes = file.section_by_name(".debug_frame")?.uncompressed_data().ok()?.into_owned();
    let (mut frames, bases) = (DebugFrame::new(&bytes, LittleEndian), BaseAddresses::default());
    frames.set_address_size(8);
    let (mut entries, mut covered) = (frames.entries(&bases), Vec::new());
    while let Ok(Some(entry)) = entries.next() {
        // The linker leaves the entry of a function that it has dropped, at address 0.
        if let CieOrFde::Fde(partial) = entry
            && let Ok(function) = partial.parse(DebugFrame::cie_from_offset)
            && function.initial_address() > 0
        {
            covered.push(function.initial_address()..function.end_address());
        }
    }
    covered.sort_by_key(|range| range.start);
    let sections = ExplicitModuleSectionInfo {
        base_svma: binary.lowest_address(),
        debug_frame: Some(bytes),
        ..ExplicitModuleSectionInfo::default()
    };
    Some((sections, covered))
}

fn sections<'a>(data: impl ReadRef<'a>) -> Option<Rules> {
    let file = object::File::parse(data).ok().filter(|file| file.is_64())?;
    let range = |name| {
        let section = file.section_by_name(name)?;
        Some(section.address()..section.address().checked_add(section.size())?)
    };
    let content = |name| Some(file.section_by_name(name)?.uncompressed_data().ok()?.into_owned());
    Some(ExplicitModuleSectionInfo {
        text_svma: range(".text"),
        got_svma: range(".got"),
        eh_frame_svma: range(".eh_frame"),
        eh_frame_hdr_svma: range(".eh_frame_hdr"),
        eh_frame_hdr: content(".eh_frame_hdr"),
        eh_frame: content(".eh_frame"),
        ..ExplicitModuleSectionInfo::default()
    })
}
