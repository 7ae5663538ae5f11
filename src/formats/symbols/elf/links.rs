//! The entries that describe one function. An inlined copy refers to the definition, and that to
//! the declaration within the class. Link-time optimisation and `dwz` put them in different units.

use std::cell::OnceCell;
use std::sync::Arc;

use addr2line::gimli::EndianSlice;
use addr2line::gimli::RunTimeEndian;
use addr2line::gimli::{
    self, AttributeValue, DebugInfoOffset, Dwarf, Unit, UnitHeader, UnitOffset, UnitRef,
};

/// A real chain has three or four entries, but damaged ones may refer to each other in a circle.
const LONGEST_CHAIN: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Entry<'u, 'a> {
    pub unit: UnitRef<'u, Bytes<'a>>,
    pub offset: UnitOffset,
    /// Whether it lies in the file that `dwz` has moved common entries to.
    pub is_shared: bool,
}

impl<'a> Entry<'_, 'a> {
    pub(super) fn attribute(self, name: gimli::DwAt) -> Option<AttributeValue<Bytes<'a>>> {
        self.unit.entry(self.offset).ok()?.attr_value(name)
    }
}

pub(super) struct Links<'a> {
    own: Units<'a>,
    shared: Option<Units<'a>>,
}

impl<'a> Links<'a> {
    pub(super) fn new(dwarf: Arc<Dwarf<Bytes<'a>>>) -> Self {
        Self { shared: dwarf.sup.clone().map(Units::new), own: Units::new(dwarf) }
    }

    /// From `first` to its declaration.
    pub(super) fn chain<'u>(&'u self, first: Entry<'u, 'a>) -> impl Iterator<Item = Entry<'u, 'a>> {
        std::iter::successors(Some(first), |&entry| self.follow(entry)).take(LONGEST_CHAIN)
    }

    fn follow<'u>(&'u self, from: Entry<'u, 'a>) -> Option<Entry<'u, 'a>> {
        let links = [gimli::DW_AT_abstract_origin, gimli::DW_AT_specification];
        let (target, is_shared) = match links.into_iter().find_map(|link| from.attribute(link))? {
            AttributeValue::UnitRef(offset) => return Some(Entry { offset, ..from }),
            AttributeValue::DebugInfoRef(target) => (target, from.is_shared),
            AttributeValue::DebugInfoRefSup(target) => (target, true),
            _ => return None,
        };
        let units = if is_shared { self.shared.as_ref()? } else { &self.own };
        units.locate(target).map(|(unit, offset)| Entry { unit, offset, is_shared })
    }
}

/// The units of one file. Few files have references between units, so each is parsed only when it
/// is needed.
struct Units<'a> {
    dwarf: Arc<Dwarf<Bytes<'a>>>,
    in_order: OnceCell<Vec<LazyUnit<'a>>>,
}

struct LazyUnit<'a> {
    header: UnitHeader<Bytes<'a>>,
    parsed: OnceCell<Option<Box<Unit<Bytes<'a>>>>>,
}

impl<'a> Units<'a> {
    fn new(dwarf: Arc<Dwarf<Bytes<'a>>>) -> Self {
        Self { dwarf, in_order: OnceCell::new() }
    }

    fn locate(&self, entry: DebugInfoOffset) -> Option<(UnitRef<'_, Bytes<'a>>, UnitOffset)> {
        let all = self.in_order.get_or_init(|| {
            let headers = self.dwarf.units().map_while(Result::ok);
            headers.map(|header| LazyUnit { header, parsed: OnceCell::new() }).collect()
        });
        let after = all.partition_point(|unit| unit.header.debug_info_offset() <= Some(entry));
        let LazyUnit { header, parsed } = all[..after].last()?;
        let unit = parsed.get_or_init(|| self.dwarf.unit(*header).ok().map(Box::new));
        Some((unit.as_ref()?.unit_ref(&self.dwarf), entry.to_unit_offset(header)?))
    }
}

pub(super) type Bytes<'a> = EndianSlice<'a, RunTimeEndian>;
