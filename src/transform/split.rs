//! Taking a profile apart.

use std::collections::{BTreeMap, BTreeSet};

use bstr::BString;

use super::merge::{copy, merge, sort_by_time};
use crate::model::{
    Body, Builder, Detail, FunctionId, Grouping, Header, Overflow, Part, Profile, StackId, Symbols,
};

/// What each piece of a split holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SplitBy {
    /// One dump.
    #[default]
    Part,
    /// All dumps of one thread.
    Thread,
    /// All parts of one program.
    Program,
    /// The functions of one object, with their calls into others and the stacks that end in them.
    Object,
}

/// The pieces of a profile, in the order of their keys.
#[derive(Debug)]
#[non_exhaustive]
pub struct Split {
    /// The names that all pieces refer to.
    pub symbols: Symbols,
    /// The pieces.
    pub pieces: Vec<Piece>,
}

/// One piece of a [`Split`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Piece {
    /// A number with leading zeros, a path, or `unknown`.
    pub key: BString,
    /// What belongs to the key, added up.
    pub part: Part,
}

const UNKNOWN: &str = "unknown";

/// Splits a profile. Merging the pieces restores every cost, call and stack.
pub fn split(mut profile: Profile, by: SplitBy) -> Result<Split, Overflow> {
    sort_by_time(&mut profile.parts);
    let keys = match by {
        SplitBy::Part => dump_keys(&profile.parts),
        SplitBy::Thread => thread_keys(&profile.parts),
        SplitBy::Program => profile.parts.iter().map(program_key).collect(),
        SplitBy::Object => return split_by_object(merge(profile)?),
    };
    let mut groups: BTreeMap<BString, Vec<Part>> = BTreeMap::new();
    for (key, part) in keys.into_iter().zip(profile.parts) {
        groups.entry(key).or_default().push(part);
    }
    let mut split = Split { symbols: profile.symbols, pieces: Vec::new() };
    for (key, parts) in groups {
        let mut group = Profile { symbols: split.symbols, parts };
        if group.parts.len() > 1 {
            group = merge(group)?;
        }
        split.symbols = group.symbols;
        split.pieces.extend(group.parts.pop().map(|part| Piece { key, part }));
    }
    Ok(split)
}

/// What lies in one object.
#[derive(Default)]
struct Contents<'a> {
    bodies: Vec<(FunctionId, &'a Body)>,
    /// The stacks that end in it.
    stacks: Vec<StackId>,
}

fn split_by_object(sum: Profile) -> Result<Split, Overflow> {
    let Profile { symbols, parts } = sum;
    let Some(sum) = parts.first() else { return Ok(Split { symbols, pieces: Vec::new() }) };
    let key = |function| match symbols.object_of(function) {
        object if object == "???" => BString::from(UNKNOWN),
        object => object.into(),
    };
    let mut objects: BTreeMap<BString, Contents> = BTreeMap::new();
    for (function, body) in sum.bodies() {
        objects.entry(key(function)).or_default().bodies.push((function, body));
    }
    if let Some(stacks) = sum.stacks() {
        for stack in stacks.all().filter(|&stack| !stacks.tally(stack).is_empty()) {
            objects.entry(key(stacks.function(stack))).or_default().stacks.push(stack);
        }
    }
    let mut builder = Builder::new(Detail::Instruction, Grouping::Parts);
    builder.symbols = symbols;
    for contents in objects.values() {
        // What a selection has left out belongs to no object.
        let open = builder.open_part(Header { unselected: Vec::new(), ..sum.header().clone() });
        copy(sum, contents.bodies.iter().copied(), &open, &mut builder)?;
        if let Some(stacks) = sum.stacks() {
            builder.attach_stacks(&open, &stacks.only(contents.stacks.iter().copied()))?;
        }
    }
    let Profile { symbols, parts } = builder.finish()?;
    let pieces = objects.into_keys().zip(parts).map(|(key, part)| Piece { key, part });
    Ok(Split { symbols, pieces: pieces.collect() })
}

/// The numbers of the dumps if they tell the parts apart, and else a sequence.
fn dump_keys(parts: &[Part]) -> Vec<BString> {
    let mut numbers: Vec<u64> = parts.iter().filter_map(|part| part.header().dump).collect();
    if BTreeSet::from_iter(&numbers).len() < parts.len() {
        numbers = (1..=parts.len() as u64).collect();
    }
    let padded = padding(numbers.iter().copied());
    numbers.iter().map(|&number| padded(number).into()).collect()
}

/// Callgrind numbers the threads of each process from 1, so a key names the process if it must.
fn thread_keys(parts: &[Part]) -> Vec<BString> {
    let ids = || parts.iter().map(|part| (part.header().process, part.header().thread));
    let threads: BTreeSet<_> = ids().map(|(_, thread)| thread).collect();
    let needs_process = threads.len() < BTreeSet::from_iter(ids()).len();
    let padded_process = padding(ids().filter_map(|(process, _)| process));
    let padded_thread = padding(threads.into_iter().flatten());
    let key = |(process, thread): (Option<u64>, Option<u64>)| {
        let thread = thread.map_or(UNKNOWN.into(), &padded_thread);
        match process.filter(|_| needs_process) {
            Some(process) => format!("{}-{thread}", padded_process(process)).into(),
            None => thread.into(),
        }
    };
    ids().map(key).collect()
}

fn program_key(part: &Part) -> BString {
    part.header().program().map_or(UNKNOWN.into(), Into::into)
}

/// Spells each of these numbers at one width, so that their names sort as they do.
fn padding<I: Iterator<Item = u64>>(numbers: I) -> impl Fn(u64) -> String + use<I> {
    let width = numbers.max().unwrap_or(0).to_string().len().max(3);
    move |number| format!("{number:0width$}")
}
