//! Keeps the files and the unpacked sections that parsed debug information points into.

use std::borrow::Cow;

use addr2line::gimli::{Dwarf, EndianSlice, RunTimeEndian, SectionId};
use elsa::sync::FrozenVec;
use object::{Object, ObjectSection};

pub(super) type Bytes<'a> = EndianSlice<'a, RunTimeEndian>;

#[derive(Default)]
pub(in crate::formats) struct Storage(FrozenVec<Vec<u8>>);

impl Storage {
    pub(in crate::formats) fn file(&self, bytes: Vec<u8>) -> object::Result<object::File<'_>> {
        object::File::parse(self.0.push_get(bytes))
    }

    pub(in crate::formats) fn dwarf<'a>(
        &'a self,
        file: &object::File<'a>,
    ) -> object::Result<Dwarf<Bytes<'a>>> {
        // These only say where variables are, and take long to unpack.
        let is_needed = |id| !matches!(id, SectionId::DebugLoc | SectionId::DebugLocLists);
        Dwarf::load(|id| self.section(file, is_needed(id).then(|| id.name())))
    }

    /// The section of this name, unpacked. One that is missing is empty.
    pub(super) fn section<'a>(
        &'a self,
        file: &object::File<'a>,
        name: Option<&str>,
    ) -> object::Result<Bytes<'a>> {
        let section = name.and_then(|name| file.section_by_name(name));
        let bytes = match section.map(|section| section.uncompressed_data()).transpose()? {
            None => &[],
            Some(Cow::Borrowed(bytes)) => bytes,
            Some(Cow::Owned(bytes)) => self.0.push_get(bytes),
        };
        Ok(EndianSlice::new(bytes, endian(file)))
    }
}

pub(super) fn endian(file: &object::File) -> RunTimeEndian {
    if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big }
}
