//! Source files, lines and inlined functions, from debug information.

use std::cell::RefCell;
use std::sync::Arc;

use addr2line::gimli::{self, Dwarf, UnitOffset};
use addr2line::{Context, Location};
use bstr::BString;
use rustc_hash::FxHashMap;

use super::homes::defining_file;
use super::links::{Entry, Links, UnitKey};
use super::scopes::Scopes;
use super::split::SplitUnits;
use super::storage::Bytes;

/// addr2line adds 1 to an address without a check.
const HIGHEST_ADDRESS: u64 = u64::MAX - 1;

/// A function whose code is at an address, and its line there.
pub(in crate::formats) struct SourceFrame<'a> {
    /// Mangled or not, with its scopes. It is empty if it is unknown.
    pub name: Arc<[u8]>,
    /// The file that defines it, or where that is not recorded, the file of this line.
    pub home: Arc<str>,
    pub file: &'a str,
    pub line: u32,
}

/// The full name of a function, and the file that defines it.
type Definition = (Arc<[u8]>, Option<Arc<str>>);

/// Where it does not know an address, the file is empty and the line 0.
pub(in crate::formats) struct SourceMap<'a> {
    context: Context<Bytes<'a>>,
    links: Links<'a>,
    scopes: Scopes,
    split: SplitUnits<'a>,
    /// By entry. One function has many addresses.
    definitions: RefCell<FxHashMap<(UnitKey, UnitOffset), Definition>>,
}

impl<'a> SourceMap<'a> {
    pub(in crate::formats) fn new(
        dwarf: Dwarf<Bytes<'a>>,
        split: SplitUnits<'a>,
    ) -> gimli::Result<Self> {
        let dwarf = Arc::new(dwarf);
        let context = Context::from_arc_dwarf(Arc::clone(&dwarf))?;
        Ok(Self {
            context,
            links: Links::new(dwarf),
            scopes: Scopes::default(),
            split,
            definitions: RefCell::default(),
        })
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
    pub(in crate::formats) fn home(&self, address: u64) -> Arc<str> {
        self.frames(address).into_iter().next().map(|host| host.home).unwrap_or_default()
    }

    /// The function that holds the code, and then those that were inlined there.
    pub(in crate::formats) fn frames<'f>(&'f self, address: u64) -> Vec<SourceFrame<'f>> {
        let unit =
            self.split.complete(self.context.find_dwarf_and_unit(address.min(HIGHEST_ADDRESS)));
        let source_frame = |frame: addr2line::Frame<'f, Bytes<'a>>| {
            let name = frame.function.as_ref().map_or(&[][..], |function| function.name.slice());
            let entry = unit.zip(frame.dw_die_offset);
            let (name, home) = entry.map_or_else(
                || (name.into(), None),
                |(unit, offset)| self.definition(Entry { unit, offset, is_shared: false }, name),
            );
            let (file, line) = file_and_line(frame.location);
            SourceFrame { name, home: home.unwrap_or_else(|| file.into()), file, line }
        };
        let mut frames = Vec::from_iter(self.raw_frames(address).map(source_frame));
        frames.reverse();
        frames
    }

    fn definition(&self, entry: Entry<'_, 'a>, name: &[u8]) -> Definition {
        let read = || {
            // GCC gives no mangled name to a function that only its own file can call.
            let is_mangled = name.starts_with(b"_Z") || name.starts_with(b"_R");
            let qualified =
                (!is_mangled).then(|| self.scopes.qualified(entry, &self.links)).flatten();
            let name = qualified.as_deref().unwrap_or(name);
            (name.into(), defining_file(entry, &self.links).map(Into::into))
        };
        self.definitions
            .borrow_mut()
            .entry((entry.unit_key(), entry.offset))
            .or_insert_with(read)
            .clone()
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
