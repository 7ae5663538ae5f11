//! Facts about all functions of an object, which help to find the owner of each.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::lines::LineOwners;
use super::rules::{named, native};
use crate::model::Symbols;
use crate::names::{Context, FunctionFamilies, is_nameless};

#[derive(Clone, Default)]
pub(super) struct ObjectSummary<'a> {
    nameless: FxHashSet<&'a [u8]>,
    has_names: bool,
    /// Whether any has lines of the user's.
    pub has_lines: bool,
    has_c_library: bool,
}

impl<'a> ObjectSummary<'a> {
    /// A linker adds about this many functions that Valgrind has no name for.
    const MOST_STUBS: usize = 8;

    pub(super) fn of_objects(
        symbols: &'a Symbols,
        families: &FunctionFamilies,
        lines: &[LineOwners],
    ) -> Vec<Self> {
        let mut objects = vec![Self::default(); symbols.objects().len()];
        for (&id, lines) in families.heads().iter().zip(lines).filter(|(_, lines)| lines.is_present)
        {
            objects[symbols.function(id).object.index()].add(symbols.name_of(id), lines);
        }
        objects
    }

    fn add(&mut self, name: &'a [u8], lines: &LineOwners) {
        self.has_lines |= lines.user.is_some();
        self.has_c_library |=
            native::STATIC_C_LIBRARY.iter().any(|prefix| name.starts_with_str(prefix));
        if !self.has_lines && self.nameless.len() <= Self::MOST_STUBS {
            match Context::parse(name).function {
                name if is_nameless(name) => _ = self.nameless.insert(name),
                name => {
                    self.has_names |=
                        named(native::NAMES, name).is_none() && !name.starts_with(b"(")
                }
            }
        }
    }

    /// Whether its nameless functions are stubs. In a stripped program they are the program.
    pub(super) fn has_stubs(&self) -> bool {
        self.has_lines || self.has_names && self.nameless.len() <= Self::MOST_STUBS
    }

    /// In a static program that was built with `-g`, the library's functions are those without lines.
    pub(super) fn rule_without_lines(&self, name: &[u8]) -> Option<&'static str> {
        (self.has_lines && self.has_c_library && name != b"main").then_some(native::C_LIBRARY)
    }
}
