//! The namespaces and classes around a function whose debug information has only its bare name.

use std::cell::RefCell;

use addr2line::gimli::{self, AttributeValue, UnitOffset, UnitRef};
use rustc_hash::FxHashMap;

use super::links::{Entry, Links, UnitKey};
use super::storage::Bytes;

/// No real name has more scopes, and damaged entries may refer to each other in a circle.
const DEEPEST: usize = 32;

/// The entry that each function, class and namespace lies in.
type Parents = FxHashMap<UnitOffset, UnitOffset>;

/// An entry has no link to its parent, so each unit that is asked about is walked once.
#[derive(Default)]
pub(super) struct Scopes(RefCell<FxHashMap<UnitKey, Parents>>);

impl Scopes {
    /// The name of a function with its scopes.
    pub(super) fn qualified<'a>(
        &self,
        function: Entry<'_, 'a>,
        links: &Links<'a>,
    ) -> Option<Vec<u8>> {
        let (mut names, mut next) = (Vec::new(), Some(function));
        while let Some(entry) = next.filter(|_| names.len() < DEEPEST) {
            let declaration = links.chain(entry).last()?;
            let unit = declaration.unit;
            let entry = unit.entry(declaration.offset).ok()?;
            let name =
                entry.attr_value(gimli::DW_AT_name).and_then(|value| unit.attr_string(value).ok());
            names.push(match (name, entry.tag()) {
                (Some(name), _) => name.slice(),
                (None, gimli::DW_TAG_namespace) => b"(anonymous namespace)",
                (None, _) if names.is_empty() => return None,
                (None, _) => b"{lambda}",
            });
            next = self.parent(declaration);
        }
        names.reverse();
        Some(bstr::join("::", names))
    }

    fn parent<'u, 'a>(&self, entry: Entry<'u, 'a>) -> Option<Entry<'u, 'a>> {
        let mut units = self.0.borrow_mut();
        let parents = units.entry(entry.unit_key()).or_insert_with(|| parents(entry.unit));
        parents.get(&entry.offset).map(|&offset| Entry { offset, ..entry })
    }
}

/// The parent of each scope in a unit. For a damaged unit, only those before the damage.
fn parents(unit: UnitRef<Bytes>) -> Parents {
    let mut parents = Parents::default();
    let root = unit.entry(unit.header.root_offset());
    let language = root.ok().and_then(|root| root.attr_value(gimli::DW_AT_language));
    let plain_c = [gimli::DW_LANG_C, gimli::DW_LANG_C89, gimli::DW_LANG_C99, gimli::DW_LANG_C11];
    if plain_c.iter().any(|&dialect| language == Some(AttributeValue::Language(dialect))) {
        return parents;
    }
    let mut walk = || {
        let (mut entries, mut open) = (unit.entries_raw(None)?, Vec::new());
        while !entries.is_empty() {
            let (offset, depth) = (entries.next_offset(), entries.next_depth());
            let Some(abbreviation) = entries.read_abbreviation()? else { continue };
            entries.skip_attributes(abbreviation.attributes())?;
            let parent = enclosing(&mut open, depth);
            if let gimli::DW_TAG_namespace
            | gimli::DW_TAG_class_type
            | gimli::DW_TAG_structure_type
            | gimli::DW_TAG_union_type
            | gimli::DW_TAG_subprogram = abbreviation.tag()
            {
                parents.extend(parent.map(|parent| (offset, parent)));
                open.push((depth, offset));
            }
        }
        gimli::Result::Ok(())
    };
    _ = walk();
    parents
}

/// Closes the scopes that end before an entry at this depth, and gives the one that it lies in.
fn enclosing(open: &mut Vec<(isize, UnitOffset)>, depth: isize) -> Option<UnitOffset> {
    while open.pop_if(|(outer, _)| *outer >= depth).is_some() {}
    open.last().map(|&(_, offset)| offset)
}
