//! All of a profile that its samples refer to. Writers put these tables in any order.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::fields::{Field, Fields, damaged, decode, varint};
use super::messages::{Function, Location, Mapping, ValueType};
use crate::formats::Cause;
use crate::model::{Event, IndexSet, TooManyEvents};

/// The limit for strings, comments, mappings, functions, locations and their lines together.
const MOST_ENTRIES: usize = 10_000_000;

#[derive(Default)]
pub(super) struct Tables<'a> {
    strings: Vec<&'a [u8]>,
    pub sample_types: Vec<ValueType>,
    pub default_sample_type: u64,
    pub period_type: Option<ValueType>,
    pub period: u64,
    pub mappings: FxHashMap<u64, Mapping>,
    /// The file of the first mapping, which is the main executable.
    pub program: Option<u64>,
    pub functions: FxHashMap<u64, Function>,
    pub locations: Vec<Location>,
    pub comments: IndexSet<u64>,
    pub drop_frames: u64,
    lines: usize,
}

impl<'a> Tables<'a> {
    pub(super) fn of(bytes: &'a [u8]) -> Result<Self, Cause> {
        let mut tables = Self::default();
        for field in Fields::new(bytes) {
            tables.add(field?)?;
            tables.check_size()?;
        }
        match tables.strings.first() {
            None => Err(Cause::invalid("the input is cut short: it has no table of strings")),
            Some([_, ..]) => Err(damaged("its first string is not empty")),
            _ if tables.sample_types.is_empty() => Err(damaged("it has no sample type")),
            _ => Ok(tables),
        }
    }

    pub(super) fn string(&self, index: u64) -> Result<&'a [u8], Cause> {
        let found = usize::try_from(index).ok().and_then(|index| self.strings.get(index));
        found.copied().ok_or_else(|| missing("string", index))
    }

    fn add(&mut self, field: Field<'a>) -> Result<(), Cause> {
        match field {
            Field::SampleType(_) if self.sample_types.len() == Event::MOST => {
                return Err(TooManyEvents.into());
            }
            Field::SampleType(bytes) => self.sample_types.push(decode(bytes)?),
            Field::Mapping(bytes) => {
                let mapping: Mapping = decode(bytes)?;
                self.program.get_or_insert(mapping.file);
                insert(&mut self.mappings, "mapping", mapping.id, mapping)?;
            }
            Field::Function(bytes) => {
                let function: Function = decode(bytes)?;
                insert(&mut self.functions, "function", function.id, function)?;
            }
            Field::Location(bytes) => {
                let location: Location = decode(bytes)?;
                self.lines += location.lines.len();
                self.locations.push(location);
            }
            Field::String(text) => self.strings.push(text),
            Field::PeriodType(bytes) => self.period_type = Some(decode(bytes)?),
            Field::Period(period) => self.period = period,
            Field::DropFrames(index) => self.drop_frames = index,
            Field::DefaultSampleType(index) => self.default_sample_type = index,
            Field::Comment(index) => _ = self.comments.insert(index),
            Field::PackedComments(mut bytes) => {
                while !bytes.is_empty() {
                    self.comments.insert(varint(&mut bytes)?);
                    self.check_size()?;
                }
            }
            Field::Sample(_) | Field::Other => {}
        }
        Ok(())
    }

    fn check_size(&self) -> Result<(), Cause> {
        let texts = self.strings.len() + self.comments.len();
        let code = self.mappings.len() + self.functions.len() + self.locations.len() + self.lines;
        match texts + code {
            ..=MOST_ENTRIES => Ok(()),
            _ => Err(Cause::invalid("the tables have more entries than the limit of 10 million")),
        }
    }
}

pub(super) fn insert<T>(
    table: &mut FxHashMap<u64, T>,
    kind: &str,
    id: u64,
    value: T,
) -> Result<(), Cause> {
    match table.entry(id) {
        _ if id == 0 => return Err(damaged(format_args!("a {kind} has no id"))),
        Entry::Occupied(_) => return Err(damaged(format_args!("two {kind}s have the id {id}"))),
        Entry::Vacant(entry) => entry.insert(value),
    };
    Ok(())
}

pub(super) fn missing(kind: &str, id: u64) -> Cause {
    damaged(format_args!("it refers to {kind} {id}, which it does not have"))
}
