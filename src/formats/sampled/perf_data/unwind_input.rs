//! What unwinding reads: the copy of a stack, and the rules in an object.

use std::fs::File;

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

pub(super) fn rules(binary: &Binary) -> Option<ExplicitModuleSectionInfo<Vec<u8>>> {
    let sections = match &binary.content {
        BinaryContent::File(path) => sections(&ReadCache::new(File::open(path).ok()?)),
        BinaryContent::Memory(bytes) => sections(&bytes[..]),
    };
    Some(ExplicitModuleSectionInfo { base_svma: binary.lowest_address(), ..sections? })
}

fn sections<'a>(data: impl ReadRef<'a>) -> Option<ExplicitModuleSectionInfo<Vec<u8>>> {
    let file = object::File::parse(data).ok().filter(|file| file.is_64())?;
    let range = |name| {
        let section = file.section_by_name(name)?;
        Some(section.address()..section.address().checked_add(section.size())?)
    };
    let content = |name| Some(file.section_by_name(name)?.uncompressed_data().ok()?.into_owned());
    let eh_frame = content(".eh_frame");
    Some(ExplicitModuleSectionInfo {
        text_svma: range(".text"),
        got_svma: range(".got"),
        eh_frame_svma: range(".eh_frame"),
        eh_frame_hdr_svma: range(".eh_frame_hdr"),
        eh_frame_hdr: content(".eh_frame_hdr"),
        debug_frame: eh_frame.is_none().then(|| content(".debug_frame")).flatten(),
        eh_frame,
        ..ExplicitModuleSectionInfo::default()
    })
}
