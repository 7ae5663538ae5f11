//! Writing stacks as a pprof profile: the samples as they come, then the tables that they need.

use std::io::{self, Write};

use bstr::ByteSlice;
use prost::Message;

use super::CREATOR;
use super::kind::Kind;
use super::messages::{Function, Label, Line, Location, Mapping, Profile, Sample, ValueType};
use crate::model::{
    self, Caveat, ColdSort, Event, FrameId, FunctionId, IndexMap, IndexSet, LabelsId, NameId, Part,
    StackId, Stacks, Symbols, Tally, TooManyEvents, Unit,
};
use crate::names::printable;

/// An event as pprof can state it.
struct SampleType<'a> {
    /// Its place among the events.
    column: usize,
    name: &'a [u8],
    unit: &'a [u8],
    /// What turns a cost into that unit.
    factor: u64,
}

impl<'a> SampleType<'a> {
    fn of((column, event): (usize, &'a Event)) -> Self {
        let unit: &[u8] = match event.unit() {
            Unit::Count | Unit::Fraction(_) => event.unit_name().unwrap_or(b"count"),
            Unit::Time(1) => b"nanoseconds",
            Unit::Time(1_000) => b"microseconds",
            Unit::Time(1_000_000) => b"milliseconds",
            Unit::Time(1_000_000_000) => b"seconds",
            Unit::Time(factor) => return Self::converted(column, event, b"nanoseconds", factor),
            Unit::Memory(1) => b"bytes",
            Unit::Memory(factor) => return Self::converted(column, event, b"bytes", factor),
        };
        Self { column, name: &event.name, unit, factor: 1 }
    }

    /// The name is written without its old unit, which no longer applies.
    fn converted(column: usize, event: &'a Event, unit: &'a [u8], factor: u64) -> Self {
        let name = Some(event.quantity()).filter(|name| !name.is_empty()).unwrap_or(unit);
        Self { column, name, unit, factor }
    }
}

/// A sample lists its whole stack, so a deep recursion with cost at each level grows in the square.
/// The samples may have this many frames together, and some more for each node of the call tree.
const FREE_FRAMES: u64 = 50_000_000;
const FRAMES_PER_NODE: u64 = 256;

/// What a pprof profile cannot hold.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TooLarge {
    #[error("the total of the event `{0}` is too large for pprof, whose values have 63 bits")]
    Total(String),
    #[error(transparent)]
    Events(#[from] TooManyEvents),
    #[error(
        "pprof repeats the whole stack in each sample, and stacks up to {depth} deep would take {frames} frames; the limit for this profile is {limit}. --fold stacks leaves only pairs of caller and callee"
    )]
    Frames { depth: u64, frames: u64, limit: u64 },
}

/// Stacks that are known to fit into a pprof profile.
pub(crate) struct Encoder<'a> {
    symbols: &'a Symbols,
    part: &'a Part,
    stacks: &'a Stacks,
    samples: IndexMap<(StackId, LabelsId), Tally>,
    types: Vec<SampleType<'a>>,
    has_shares: bool,
}

impl<'a> Encoder<'a> {
    /// `stacks` hold the cost of `part`, and `has_shares` says that they are estimates.
    pub(crate) fn new(
        symbols: &'a Symbols,
        part: &'a Part,
        stacks: &'a Stacks,
        has_shares: bool,
    ) -> Result<Self, TooLarge> {
        part.header().check_events()?;
        let mut types: Vec<_> =
            part.header().events.iter().enumerate().map(SampleType::of).collect();
        for (sample_type, total) in types.iter().zip(part.totals()) {
            if i64::try_from(total.saturating_mul(sample_type.factor)).is_err() {
                return Err(TooLarge::Total(printable(sample_type.name).into()));
            }
        }
        if let Some(Kind { order, .. }) = Kind::of(part.header()) {
            types.cold_sort_by_key(|it| {
                order.iter().position(|&name| name == it.name).unwrap_or(usize::MAX)
            });
        }
        let mut samples = stacks.sums_by_labels(|_| true);
        samples.retain(|_, tally| !tally.costs.is_empty());
        samples.sort_unstable_keys();
        check_frames(stacks, samples.keys().map(|&(stack, _)| stack))?;
        Ok(Self { symbols, part, stacks, samples, types, has_shares })
    }

    /// Writes the protocol buffer, without gzip.
    pub(crate) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut strings = Strings::new();
        let head = self.head(&mut strings);
        let written = head.strings.len();
        out.write_all(&head.encode_to_vec())?;

        let (mut locations, mut buffer) = (IndexSet::default(), Vec::new());
        let mut piece = Profile { samples: vec![Sample::default()], ..Profile::default() };
        let resolve = |set: &model::LabelSet| {
            Vec::from_iter(set.all().map(|label| strings.add_label(&label)))
        };
        let labels: Vec<_> = self.stacks.samples.label_sets().map(resolve).collect();
        for (&(stack, set), tally) in &self.samples {
            self.fill(&mut piece.samples[0], stack, &tally.costs, &mut locations);
            piece.samples[0].labels.extend(&labels[set]);
            buffer.clear();
            piece.encode(&mut buffer)?;
            out.write_all(&buffer)?;
        }
        let mut tables = self.tables(&locations, strings);
        tables.strings.drain(..written);
        out.write_all(&tables.encode_to_vec())
    }

    /// The start of the file. It has the first strings, so that it shows who wrote the file.
    fn head(&self, strings: &mut Strings) -> Profile {
        let creator = strings.add(CREATOR.as_bytes());
        let first_strings = strings.0.iter().cloned().collect();
        let value_type = |sample_type: &SampleType| ValueType {
            name: strings.add(sample_type.name),
            unit: strings.add(sample_type.unit),
        };
        let sample_types: Vec<_> = self.types.iter().map(value_type).collect();
        let mut header = self.part.header().clone();
        if self.has_shares {
            header.add(Caveat::EstimatedStacks);
        }
        let comments = header.descriptions.iter().filter(|text| !Kind::is_description(text));
        let period =
            Kind::of(&header).map_or([0, 0], |kind| kind.period.map(|word| strings.add(word)));
        let first_event = self.types.iter().position(|sample_type| sample_type.column == 0);
        Profile {
            default_sample_type: first_event.map_or(0, |first| sample_types[first].name),
            period_type: Some(ValueType { name: period[0], unit: period[1] }),
            sample_types,
            strings: first_strings,
            comments: comments.map(|text| strings.add(text)).chain([creator]).collect(),
            ..Profile::default()
        }
    }

    /// A location is a frame with those that are inlined into it, by index, the innermost first.
    fn fill(
        &self,
        sample: &mut Sample,
        stack: StackId,
        costs: &[u64],
        locations: &mut IndexSet<Vec<FrameId>>,
    ) {
        sample.clear();
        let values = self.types.iter().map(|it| costs.get(it.column).unwrap_or(&0) * it.factor);
        sample.values.extend(values.map(u64::cast_signed));

        let mut frames = Vec::new();
        for stack in self.stacks.ancestry(stack) {
            frames.push(self.stacks.frame_id(stack));
            if !self.shares_location_with_caller(stack) {
                let known = locations.get_index_of(&frames);
                let index = known.unwrap_or_else(|| locations.insert_full(frames.clone()).0);
                sample.location_ids.push(id(index));
                frames.clear();
            }
        }
    }

    fn shares_location_with_caller(&self, stack: StackId) -> bool {
        let object = |stack| self.symbols.function(self.stacks.function(stack)).object;
        self.stacks.frame(stack).is_inlined
            && self.stacks.parent(stack).is_some_and(|caller| object(caller) == object(stack))
    }

    fn tables(&self, locations: &IndexSet<Vec<FrameId>>, mut strings: Strings) -> Profile {
        let (symbols, frames) = (self.symbols, Vec::from_iter(self.stacks.frames()));
        // The first mapping names the program.
        let program = self.part.header().program().map_or(0, |path| strings.add(path));
        let mut objects = IndexSet::from_iter([program]);
        let mut functions = IndexSet::<FunctionId>::default();

        let location = |(index, members): (usize, &Vec<FrameId>)| {
            let innermost = frames[members[0]].function;
            let object = strings.add_path(symbols.object_of(innermost));
            let is_bare = members.len() == 1 && symbols.function(innermost).name == NameId::UNKNOWN;
            let line = |&member: &FrameId| {
                let (function, position) = (frames[member].function, frames[member].position);
                // A line has no file but that of its function.
                let is_in_file = position.file == symbols.function(function).file;
                Line {
                    function_id: id(functions.insert_full(function).0),
                    line: if is_in_file { position.line.into() } else { 0 },
                }
            };
            Location {
                id: id(index),
                mapping_id: id(objects.insert_full(object).0),
                address: 0,
                lines: if is_bare { Vec::new() } else { members.iter().map(line).collect() },
            }
        };
        let locations = locations.iter().enumerate().map(location).collect();
        // pprof would cut the parameters off a name that equals its `system_name`.
        let function = |(index, &function): (usize, &FunctionId)| Function {
            id: id(index),
            name: strings.add(symbols.name_of(function)),
            file: strings.add_path(symbols.file_of(function)),
            ..Function::default()
        };
        Profile {
            locations,
            functions: functions.iter().enumerate().map(function).collect(),
            mappings: objects.into_iter().enumerate().map(mapping).collect(),
            strings: strings.0.into_iter().collect(),
            ..Profile::default()
        }
    }
}

fn check_frames(stacks: &Stacks, samples: impl Iterator<Item = StackId>) -> Result<(), TooLarge> {
    let mut depths: Vec<u64> = Vec::with_capacity(stacks.len());
    for stack in stacks.all() {
        depths.push(1 + stacks.parent(stack).map_or(0, |parent| depths[parent]));
    }
    let (depth, frames) = samples
        .fold((0, 0), |(deepest, all), stack| (depths[stack].max(deepest), all + depths[stack]));
    let limit = FREE_FRAMES + FRAMES_PER_NODE * stacks.len() as u64;
    if frames > limit { Err(TooLarge::Frames { depth, frames, limit }) } else { Ok(()) }
}

/// The mapping claims to have all symbols and lines, so that pprof looks for no executable.
fn mapping((index, file): (usize, u64)) -> Mapping {
    Mapping {
        id: id(index),
        // pprof joins mappings if one ends where the next starts.
        memory_limit: 1,
        file,
        has_functions: true,
        has_files: true,
        has_lines: true,
        has_inlined_frames: true,
    }
}

fn id(index: usize) -> u64 {
    index as u64 + 1
}

/// The table of strings, which starts with the empty one and holds only UTF-8.
struct Strings(IndexSet<String>);

impl Strings {
    fn new() -> Self {
        Self(IndexSet::from_iter([String::new()]))
    }

    fn add(&mut self, text: &[u8]) -> u64 {
        self.0.insert_full(printable(text).into()).0 as u64
    }

    fn add_label(&mut self, model::Label { key, value, unit }: &model::Label) -> Label {
        let key = self.add(key);
        match unit.as_ref().zip(value.to_str().ok().and_then(|text| text.parse().ok())) {
            // pprof skips a number 0 that has no unit.
            Some((unit, 0)) if unit.is_empty() => Label { key, unit: key, ..Label::default() },
            Some((unit, number)) => Label { key, number, unit: self.add(unit), text: 0 },
            None => Label { key, text: self.add(value), ..Label::default() },
        }
    }

    /// An unknown path is empty in pprof.
    fn add_path(&mut self, path: &[u8]) -> u64 {
        self.add(if path == b"???" { b"" } else { path })
    }
}
