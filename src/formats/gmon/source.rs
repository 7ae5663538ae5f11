//! Source files and lines, from the executable's debug information.

use std::borrow::Cow;

use addr2line::gimli::{self, DwarfSections, EndianSlice, RunTimeEndian};
use addr2line::{Context, Location};
use object::{Object, ObjectSection};

use super::data::Target;
use super::executable::{Executable, parse_elf};
use crate::formats::Cause;

/// addr2line adds 1 to an address without a check.
const HIGHEST_ADDRESS: u64 = u64::MAX - 1;

/// The debug sections, decompressed. Those that are missing are empty.
pub(super) fn sections(executable: &Executable) -> Result<DwarfSections<Cow<'_, [u8]>>, Cause> {
    let file = parse_elf(&executable.bytes)?;
    let load = |id: gimli::SectionId| {
        file.section_by_name(id.name())
            .map_or(Ok(Cow::default()), |section| section.uncompressed_data())
    };
    DwarfSections::load(load).map_err(damaged)
}

fn damaged(error: impl std::fmt::Display) -> Cause {
    Cause::invalid(format!("the executable's debug information cannot be read: {error}"))
}

/// Where it does not know an address, the file is empty and the line 0.
pub(super) struct SourceMap<'a>(Context<EndianSlice<'a, RunTimeEndian>>);

impl<'a> SourceMap<'a> {
    pub(super) fn new(
        sections: &'a DwarfSections<Cow<'a, [u8]>>,
        target: Target,
    ) -> Result<Self, Cause> {
        let endian =
            if target.is_little_endian { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let dwarf = sections.borrow(|section| EndianSlice::new(section, endian));
        Context::from_dwarf(dwarf).map(Self).map_err(damaged)
    }

    /// The line that the code comes from, which may be an inlined one.
    pub(super) fn innermost(&self, address: u64) -> (&str, u32) {
        file_and_line(self.0.find_location(address.min(HIGHEST_ADDRESS)).ok().flatten())
    }

    /// The line of the function that holds the code, whatever was inlined there.
    pub(super) fn outermost(&self, address: u64) -> (&str, u32) {
        let frames = self.0.find_frames(address.min(HIGHEST_ADDRESS));
        let Ok(mut frames) = frames.skip_all_loads() else { return ("", 0) };
        file_and_line(
            std::iter::from_fn(|| frames.next().ok()?).last().and_then(|frame| frame.location),
        )
    }
}

fn file_and_line(location: Option<Location<'_>>) -> (&str, u32) {
    location.map_or(("", 0), |location| (location.file.unwrap_or(""), location.line.unwrap_or(0)))
}
