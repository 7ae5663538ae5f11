//! Source files, lines and inlined functions, from debug information.

use std::borrow::Cow;
use std::sync::Arc;

use addr2line::gimli::{self, Dwarf};
use addr2line::{Context, Location};
use bstr::BString;

use super::homes::defining_file;
use super::links::{Entry, Links};
use super::scopes::Scopes;
use super::split::SplitUnits;
use super::storage::Bytes;

/// addr2line adds 1 to an address without a check.
const HIGHEST_ADDRESS: u64 = u64::MAX - 1;

/// A function whose code is at an address, and its line there.
pub(in crate::formats) struct SourceFrame<'a> {
    /// Mangled or not, with its scopes. It is empty if it is unknown.
    pub name: Cow<'a, [u8]>,
    /// The file that defines it, or where that is not recorded, the file of this line.
    pub home: Cow<'a, str>,
    pub file: &'a str,
    pub line: u32,
}

/// Where it does not know an address, the file is empty and the line 0.
pub(in crate::formats) struct SourceMap<'a> {
    context: Context<Bytes<'a>>,
    links: Links<'a>,
    scopes: Scopes,
    split: SplitUnits<'a>,
}

impl<'a> SourceMap<'a> {
    pub(in crate::formats) fn new(
        dwarf: Dwarf<Bytes<'a>>,
        split: SplitUnits<'a>,
    ) -> gimli::Result<Self> {
        let dwarf = Arc::new(dwarf);
        let context = Context::from_arc_dwarf(Arc::clone(&dwarf))?;
        Ok(Self { context, links: Links::new(dwarf), scopes: Scopes::default(), split })
    }

    /// The name of a `.dwo` file that was needed and not found.
    pub(in crate::formats) fn missing_unit(&self) -> Option<BString> {
        self.split.first_missing()
    }

    /// The line that the code comes from, which may be an inlined one.
    pub(in crate::formats) fn innermost(&self, address: u64) -> (&str, u32) {
        file_and_line(self.context.find_location(address.min(HIGHEST_ADDRESS)).ok().flatten())
    }

    /// The line of the function that holds the code, whatever was inlined there.
    pub(in crate::formats) fn outermost(&self, address: u64) -> (&str, u32) {
        file_and_line(self.raw_frames(address).last().and_then(|frame| frame.location))
    }

    /// The line that the code comes from, and then those that it was inlined at.
    pub(in crate::formats) fn lines(&self, address: u64) -> impl Iterator<Item = (&str, u32)> {
        self.raw_frames(address).map(|frame| file_and_line(frame.location))
    }

    /// The [home](SourceFrame::home) of the function that holds the code.
    pub(in crate::formats) fn home(&self, address: u64) -> Cow<'_, str> {
        let host = self.raw_frames(address).last();
        host.map(|frame| self.home_of(&frame, address)).unwrap_or_default()
    }

    /// The function that holds the code, and then those that were inlined there.
    pub(in crate::formats) fn frames(&self, address: u64) -> Vec<SourceFrame<'_>> {
        let mut frames = Vec::new();
        for frame in self.raw_frames(address) {
            let home = self.home_of(&frame, address);
            let name = frame.function.as_ref().map_or(&[][..], |function| function.name.slice());
            // GCC gives no mangled name to a function that only its own file can call.
            let qualified = || self.scopes.qualified(self.entry(&frame, address)?, &self.links);
            let is_mangled = name.starts_with(b"_Z") || name.starts_with(b"_R");
            let qualified = (!is_mangled).then(qualified).flatten();
            let (file, line) = file_and_line(frame.location);
            frames.push(SourceFrame {
                name: qualified.map_or(name.into(), Cow::Owned),
                home,
                file,
                line,
            });
        }
        frames.reverse();
        frames
    }

    fn home_of<'f>(&self, frame: &addr2line::Frame<'f, Bytes<'a>>, address: u64) -> Cow<'f, str> {
        let defining = || defining_file(self.entry(frame, address)?, &self.links);
        let of_line = frame.location.as_ref().and_then(|location| location.file);
        defining().map_or(of_line.unwrap_or("").into(), Cow::Owned)
    }

    fn entry(&self, frame: &addr2line::Frame<Bytes<'a>>, address: u64) -> Option<Entry<'_, 'a>> {
        let unit =
            self.split.complete(self.context.find_dwarf_and_unit(address.min(HIGHEST_ADDRESS)))?;
        Some(Entry { unit, offset: frame.dw_die_offset?, is_shared: false })
    }

    fn raw_frames(&self, address: u64) -> impl Iterator<Item = addr2line::Frame<'_, Bytes<'a>>> {
        let mut frames =
            self.split.complete(self.context.find_frames(address.min(HIGHEST_ADDRESS))).ok();
        std::iter::from_fn(move || frames.as_mut()?.next().ok()?)
    }
}

fn file_and_line(location: Option<Location<'_>>) -> (&str, u32) {
    location.map_or(("", 0), |location| (location.file.unwrap_or(""), location.line.unwrap_or(0)))
}
