//! The frames that each location stands for.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::read::Allowance;
use super::tables::{Tables, insert, missing};
use crate::formats::declared::Declared;
use crate::formats::{Cause, Reader};
use crate::model::{Detail, Frame, FunctionId, IndexSet, Position};
use crate::names::demangle;

pub(super) struct Frames {
    frames: Vec<Frame>,
    of_location: FxHashMap<u64, Range<usize>>,
}

/// The ids of a mapping and a function. Code that is inlined into two objects is two functions.
type Placed = (u64, u64);

impl Frames {
    pub(super) fn new(
        tables: &Tables,
        allowance: &mut Allowance,
        reader: &mut Reader,
    ) -> Result<Self, Cause> {
        let mut placed = IndexSet::<Placed>::default();
        let (mut lines, mut of_location) = (Vec::new(), FxHashMap::default());
        for location in &tables.locations {
            let start = lines.len();
            let known = location.lines.iter().rev().map(|it| (it.function_id, it.line));
            let unknown = location.lines.is_empty().then_some((0, 0));
            for (depth, (function, line)) in known.chain(unknown).enumerate() {
                let (function, _) = placed.insert_full((location.mapping_id, function));
                lines.push((function, line_number(line), depth > 0));
            }
            insert(&mut of_location, "location", location.id, start..lines.len())?;
        }

        let functions = declare(&placed, tables, allowance, reader)?;
        // Stacks that differ only by line become one now, not after they have taken their memory.
        let keeps_lines = reader.options.detail != Detail::Function;
        let frame = |(function, line, is_inlined): (usize, u32, bool)| {
            let file = reader.builder.symbols.function(functions[function]).file;
            let position = Position::at_line(file, if keeps_lines { line } else { 0 });
            Frame { is_inlined, ..Frame::new(functions[function], position) }
        };
        Ok(Self { frames: lines.into_iter().map(frame).collect(), of_location })
    }

    /// One at least, the outermost first.
    #[inline]
    pub(super) fn at(&self, location: u64) -> Result<&[Frame], Cause> {
        let range = self.of_location.get(&location).ok_or_else(|| missing("location", location))?;
        Ok(&self.frames[range.clone()])
    }
}

fn line_number(line: i64) -> u32 {
    line.try_into().unwrap_or(0)
}

/// The function of each. Code without one is the unknown function of its object.
fn declare(
    placed: &IndexSet<Placed>,
    tables: &Tables,
    allowance: &mut Allowance,
    reader: &mut Reader,
) -> Result<Vec<FunctionId>, Cause> {
    let mut ids = vec![FunctionId::UNKNOWN; placed.len()];
    let mut named = Vec::new();
    for (index, &(mapping, function)) in placed.iter().enumerate() {
        // pprof too lets a location name a mapping that is not there.
        let object = tables.string(tables.mappings.get(&mapping).map_or(0, |it| it.file))?;
        allowance.spend(object.len())?;
        if function == 0 {
            reader.warnings.note(
                "some addresses have no name, and count as one function for each object; \
                 `go tool pprof -proto PROGRAM FILE` looks them up",
            );
            let unknown = reader.function(object, b"", b"");
            ids[index] = reader.builder.symbols.add_function(unknown);
            continue;
        }
        let function =
            tables.functions.get(&function).ok_or_else(|| missing("function", function))?;
        let name = match tables.string(function.name)? {
            [] => tables.string(function.system_name)?,
            name => name,
        };
        let file = tables.string(function.file)?;
        allowance.spend(name.len() + file.len())?;
        let name = if reader.options.keep_mangled { Cow::from(name) } else { demangle(name) };
        let line = line_number(function.start_line);
        named.push((index, name, Declared { object, file, line, ..Declared::default() }));
    }
    let declared: Vec<_> = named.iter().map(|(_, name, rest)| Declared { name, ..*rest }).collect();
    for ((index, ..), id) in named.iter().zip(reader.declare(&declared)) {
        ids[*index] = id;
    }
    Ok(ids)
}
