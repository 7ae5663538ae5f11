//! The entries that describe one function. An inlined copy refers to the definition, and that to
//! the declaration within the class. Link-time optimisation and `dwz` put them in different units.

use std::cell::OnceCell;
use std::sync::Arc;

use addr2line::gimli::{
    self, AttributeValue, DebugInfoOffset, Dwarf, DwarfFileType, DwoId, Unit, UnitHeader,
    UnitOffset, UnitRef,
};
use rustc_hash::FxHashMap;

use super::storage::Bytes;

/// A real chain has three or four entries, but damaged ones may refer to each other in a circle.
const LONGEST_CHAIN: usize = 16;

/// A unit's offset, whether it [is shared](Entry::is_shared), and its id if it is split.
pub(super) type UnitKey = (gimli::UnitSectionOffset, bool, Option<DwoId>);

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

    pub(super) fn unit_key(self) -> UnitKey {
        (self.unit.header.offset(), self.is_shared, self.unit.dwo_id)
    }

    fn is_split(self) -> bool {
        self.unit.dwarf.file_type == DwarfFileType::Dwo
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

    /// The unit whose list of files an entry refers to. That of a split unit is in its skeleton.
    pub(super) fn unit_of_files<'u>(
        &'u self,
        entry: Entry<'u, 'a>,
    ) -> Option<UnitRef<'u, Bytes<'a>>> {
        if entry.is_split() { self.own.skeleton(entry.unit.dwo_id?) } else { Some(entry.unit) }
    }

    fn follow<'u>(&'u self, from: Entry<'u, 'a>) -> Option<Entry<'u, 'a>> {
        let links = [gimli::DW_AT_abstract_origin, gimli::DW_AT_specification];
        let (target, is_shared) = match links.into_iter().find_map(|link| from.attribute(link))? {
            AttributeValue::UnitRef(offset) => return Some(Entry { offset, ..from }),
            AttributeValue::DebugInfoRef(target) if from.is_split() => {
                return Some(Entry { offset: target.to_unit_offset(&from.unit.header)?, ..from });
            }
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
    /// Indexes into `in_order`.
    skeletons: OnceCell<FxHashMap<DwoId, usize>>,
}

struct LazyUnit<'a> {
    header: UnitHeader<Bytes<'a>>,
    parsed: OnceCell<Option<Box<Unit<Bytes<'a>>>>>,
}

impl<'a> Units<'a> {
    fn new(dwarf: Arc<Dwarf<Bytes<'a>>>) -> Self {
        Self { dwarf, in_order: OnceCell::new(), skeletons: OnceCell::new() }
    }

    fn locate(&self, entry: DebugInfoOffset) -> Option<(UnitRef<'_, Bytes<'a>>, UnitOffset)> {
        let after = self.all().partition_point(|it| it.header.debug_info_offset() <= Some(entry));
        let unit = self.unit(after.checked_sub(1)?)?;
        Some((unit, entry.to_unit_offset(&unit.header)?))
    }

    fn skeleton(&self, id: DwoId) -> Option<UnitRef<'_, Bytes<'a>>> {
        let with_id = |index| Some((self.unit(index)?.dwo_id?, index));
        let all =
            self.skeletons.get_or_init(|| (0..self.all().len()).filter_map(with_id).collect());
        self.unit(*all.get(&id)?)
    }

    fn unit(&self, index: usize) -> Option<UnitRef<'_, Bytes<'a>>> {
        let LazyUnit { header, parsed } = &self.all()[index];
        let unit = parsed.get_or_init(|| self.dwarf.unit(*header).ok().map(Box::new));
        Some(unit.as_ref()?.unit_ref(&self.dwarf))
    }

    fn all(&self) -> &[LazyUnit<'a>] {
        self.in_order.get_or_init(|| {
            let headers = self.dwarf.units().map_while(Result::ok);
            headers.map(|header| LazyUnit { header, parsed: OnceCell::new() }).collect()
        })
    }
}
