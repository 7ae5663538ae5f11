//! Taking a profile apart.

use std::collections::BTreeMap;

use bstr::BString;
use rustc_hash::FxHashSet;

use super::build::build_part;
use super::merge::{copy, sort_by_time, sum};
use crate::model::{
    Body, Builder, Detail, Frame, FunctionId, Grouping, Header, Overflow, Part, Profile,
    SampleDetail, Symbols, Thread,
};

/// What each piece of a split holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SplitBy {
    /// One dump.
    #[default]
    Part,
    /// All dumps or samples of one thread.
    Thread,
    /// All parts of one program.
    Program,
    /// The functions of one object, with their calls into others and the stacks that end in them.
    Object,
    /// All dumps or samples of one process.
    Process,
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
    /// A number with leading zeros, a path, the name of a thread without a number, or `unknown`.
    pub key: BString,
    /// What belongs to the key, added up.
    pub part: Part,
}

const UNKNOWN: &str = "unknown";

/// Splits a profile. Merging the pieces restores every cost, call and stack.
pub fn split(mut profile: Profile, by: SplitBy) -> Result<Split, Overflow> {
    sort_by_time(&mut profile.parts);
    if matches!(by, SplitBy::Thread | SplitBy::Process) {
        divide_samples(&mut profile, by)?;
    }
    let keys = match by {
        SplitBy::Part => dump_keys(&profile.parts),
        SplitBy::Thread => thread_keys(&profile.parts),
        SplitBy::Program => profile.parts.iter().map(program_key).collect(),
        SplitBy::Process => process_keys(&profile.parts),
        SplitBy::Object => return split_by_object(whole_sum(profile)?),
    };
    let mut groups: BTreeMap<BString, Vec<Part>> = BTreeMap::new();
    for (key, part) in keys.into_iter().zip(profile.parts) {
        groups.entry(key).or_default().push(part);
    }
    let mut split = Split { symbols: profile.symbols, pieces: Vec::new() };
    for (key, parts) in groups {
        let mut group = Profile { symbols: split.symbols, parts };
        if group.parts.len() > 1 {
            group = whole_sum(group)?;
        }
        split.symbols = group.symbols;
        split.pieces.extend(group.parts.pop().map(|part| Piece { key, part }));
    }
    Ok(split)
}

fn whole_sum(profile: Profile) -> Result<Profile, Overflow> {
    sum(profile.symbols, profile.parts, SampleDetail::ALL)
}

/// Makes a part of the samples of each thread or process, where the header does not name one.
fn divide_samples(profile: &mut Profile, by: SplitBy) -> Result<(), Overflow> {
    let key = |thread: Option<Thread>| match thread.unwrap_or_default() {
        Thread { process, .. } if by == SplitBy::Process => Thread { process, ..Thread::default() },
        thread => thread,
    };
    for part in std::mem::take(&mut profile.parts) {
        let is_mixed = part.header().thread.is_none() && !part.threads().is_empty();
        let Some(stacks) = part.stacks().filter(|_| is_mixed) else {
            profile.parts.push(part);
            continue;
        };
        for (Thread { process, id, .. }, stacks) in stacks.divide_by_thread(key)? {
            let header = Header {
                process: process.or(part.header().process),
                thread: id,
                ..of_piece(&part)
            };
            profile.parts.push(build_part(&mut profile.symbols, |builder| {
                let open = builder.open_part(header);
                builder.adopt_stacks(&open, stacks)
            })?);
        }
    }
    Ok(())
}

/// What a selection has left out belongs to no piece of a part.
fn of_piece(part: &Part) -> Header {
    Header { unselected: Vec::new(), ..part.header().clone() }
}

fn split_by_object(sum: Profile) -> Result<Split, Overflow> {
    let Profile { symbols, parts } = sum;
    let Some(sum) = parts.first() else { return Ok(Split { symbols, pieces: Vec::new() }) };
    let key = |function| match symbols.object_of(function) {
        object if object == "???" => BString::from(UNKNOWN),
        object => object.into(),
    };
    let mut objects: BTreeMap<BString, Vec<(FunctionId, &Body)>> = BTreeMap::new();
    for (function, body) in sum.bodies() {
        objects.entry(key(function)).or_default().push((function, body));
    }
    // An object gets the stacks that end in it.
    let mut stacks_by_object = Vec::new();
    if let Some(stacks) = sum.stacks() {
        let keys = Vec::from_iter(objects.keys());
        let place = |frame: &Frame| keys.binary_search(&&key(frame.function)).unwrap_or(0);
        let piece_of = Vec::from_iter(stacks.frames().map(place));
        stacks_by_object =
            stacks.divide(keys.len(), |stack, _| piece_of[stacks.frame_id(stack)])?;
    }
    let mut builder = Builder::new(Detail::Instruction, Grouping::Parts);
    builder.symbols = symbols;
    for (index, bodies) in objects.values().enumerate() {
        let open = builder.open_part(of_piece(sum));
        copy(sum, bodies.iter().copied(), &open, &mut builder)?;
        if let Some(stacks) = stacks_by_object.get(index) {
            builder.attach_stacks(&open, stacks)?;
        }
    }
    let Profile { symbols, parts } = builder.finish()?;
    let pieces = objects.into_keys().zip(parts).map(|(key, part)| Piece { key, part });
    Ok(Split { symbols, pieces: pieces.collect() })
}

/// The numbers of the dumps if they tell the parts apart, and else a sequence.
fn dump_keys(parts: &[Part]) -> Vec<BString> {
    let mut numbers: Vec<u64> = parts.iter().filter_map(|part| part.header().dump).collect();
    if FxHashSet::from_iter(numbers.iter().copied()).len() < parts.len() {
        numbers = (1..=parts.len() as u64).collect();
    }
    let padded = padding(numbers.iter().copied());
    numbers.iter().map(|&number| padded(number).into()).collect()
}

/// Callgrind numbers the threads of each process from 1, so a key names the process if it must.
fn thread_keys(parts: &[Part]) -> Vec<BString> {
    let ids = || parts.iter().map(|part| (part.header().process, part.header().thread));
    let threads: FxHashSet<_> = ids().map(|(_, thread)| thread).collect();
    let needs_process = threads.len() < FxHashSet::from_iter(ids()).len();
    let padded_process = padding(ids().filter_map(|(process, _)| process));
    let padded_thread = padding(threads.into_iter().flatten());
    let key = |part: &Part| {
        let name = || part.thread_name().unwrap_or(UNKNOWN.into());
        let thread = part.header().thread.map_or_else(name, |id| padded_thread(id).into());
        match part.header().process.filter(|_| needs_process) {
            Some(process) => [padded_process(process).as_bytes(), b"-", &thread].concat().into(),
            None => thread,
        }
    };
    parts.iter().map(key).collect()
}

fn process_keys(parts: &[Part]) -> Vec<BString> {
    let ids = || parts.iter().map(|part| part.header().process);
    let padded = padding(ids().flatten());
    ids().map(|id| id.map_or(UNKNOWN.into(), &padded).into()).collect()
}

fn program_key(part: &Part) -> BString {
    part.header().program().map_or(UNKNOWN.into(), Into::into)
}

/// Spells each of these numbers at one width, so that their names sort as they do.
fn padding<I: Iterator<Item = u64>>(numbers: I) -> impl Fn(u64) -> String + use<I> {
    let width = numbers.max().unwrap_or(0).to_string().len().max(3);
    move |number| format!("{number:0width$}")
}
