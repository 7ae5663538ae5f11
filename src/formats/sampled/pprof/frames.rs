//! The frames that each location stands for.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::budget::ExpansionBudget;
use super::tables::{Tables, insert, missing};
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::formats::symbols::declared::DeclaredFunction;
use crate::model::{Detail, FileId, Frame, FunctionId, IndexMap, Position};
use crate::names::{demangle, without_class_address};

pub(super) struct Frames {
    pub all: Vec<Frame>,
    of_location: FxHashMap<u64, Range<usize>>,
}

/// The ids of a mapping and a function. Code that is inlined into two objects is two functions.
type FunctionKey = (u64, u64);

impl Frames {
    pub(super) fn new(
        tables: &Tables,
        budget: &mut ExpansionBudget,
        state: &mut ReadState,
    ) -> Result<Self, Cause> {
        // Each with its lowest address.
        let mut lowest_addresses = IndexMap::<FunctionKey, u64>::default();
        let (mut lines, mut of_location) = (Vec::new(), FxHashMap::default());
        for location in &tables.locations {
            let start = lines.len();
            let known = location.lines.iter().rev().map(|line| (line.function_id, line.line));
            let unknown = location.lines.is_empty().then_some((0, 0));
            for (depth, (function, line)) in known.chain(unknown).enumerate() {
                let entry = lowest_addresses.entry((location.mapping_id, function));
                lines.push((entry.index(), line_number(line), depth > 0));
                let lowest = entry.or_insert(location.address);
                *lowest = location.address.min(*lowest);
            }
            insert(&mut of_location, "location", location.id, start..lines.len())?;
        }

        let functions = declare(&lowest_addresses, tables, budget, state)?;
        // Drop unwanted lines now, so that stacks that differ only by line never take memory of
        // their own.
        let keeps_lines = state.options.detail != Detail::Function;
        let frame = |(index, line, is_inlined): (usize, u32, bool)| {
            let (function, file) = functions[index];
            let position = match keeps_lines {
                true => Position::at_line(file, line),
                false => Position::at_line(state.builder.symbols.function(function).file, 0),
            };
            Frame { is_inlined, ..Frame::new(function, position) }
        };
        Ok(Self { all: lines.into_iter().map(frame).collect(), of_location })
    }

    /// The indexes of a location's frames: one at least, the outermost first.
    #[inline]
    pub(super) fn at(&self, location: u64) -> Result<Range<usize>, Cause> {
        self.of_location.get(&location).cloned().ok_or_else(|| missing("location", location))
    }
}

fn line_number(line: i64) -> u32 {
    line.try_into().unwrap_or(0)
}

/// For each key: its function, and the file of its lines. Code without a function becomes the
/// unknown function of its object.
fn declare(
    lowest_addresses: &IndexMap<FunctionKey, u64>,
    tables: &Tables,
    budget: &mut ExpansionBudget,
    state: &mut ReadState,
) -> Result<Vec<(FunctionId, FileId)>, Cause> {
    let mut ids = vec![(FunctionId::UNKNOWN, FileId::UNKNOWN); lowest_addresses.len()];
    let mut named = Vec::new();
    for (index, (&(mapping, function), &address)) in lowest_addresses.iter().enumerate() {
        // pprof too lets a location name a mapping that is not there.
        let object =
            tables.string(tables.mappings.get(&mapping).map_or(0, |mapping| mapping.file))?;
        budget.spend(object.len())?;
        if function == 0 {
            state.warnings.note(
                "some addresses have no name, and count as one function for each object; \
                 `go tool pprof -proto PROGRAM FILE` looks them up, if the objects have symbols",
            );
            let unknown = state.function(object, b"", b"");
            ids[index].0 = state.builder.symbols.add_function(unknown);
            continue;
        }
        let function =
            tables.functions.get(&function).ok_or_else(|| missing("function", function))?;
        let name = match tables.string(function.name)? {
            [] => tables.string(function.system_name)?,
            name => name,
        };
        let file = tables.string(function.file)?;
        budget.spend(name.len() + file.len())?;
        let name = if state.options.keep_mangled { Cow::from(name) } else { demangle(name) };
        let name = without_class_address(&name).into_owned();
        let line = line_number(function.start_line);
        ids[index].1 = state.builder.symbols.add_file(file);
        // In a script it is an anonymous function. In machine code, only its line is known.
        if name.is_empty() && address > 0 {
            let unknown = state.function(object, file, b"");
            ids[index].0 = state.builder.symbols.add_function(unknown);
            continue;
        }
        named.push((
            index,
            address,
            name,
            DeclaredFunction { object, file, line, ..DeclaredFunction::default() },
        ));
    }
    let mut declared: Vec<_> = named
        .iter()
        .map(|(_, address, name, rest)| (*address, DeclaredFunction { name, ..*rest }))
        .collect();
    join_files(&mut declared);
    let declared: Vec<_> = declared.into_iter().map(|(_, function)| function).collect();
    for ((index, ..), id) in named.iter().zip(state.declare(&declared)) {
        ids[*index].0 = id;
    }
    Ok(ids)
}

/// Symbolisation gives a function a record for each file that its code came from. They all get the
/// file of its lowest address. Without addresses, as in scripts, files tell functions apart.
fn join_files<'a>(functions: &mut [(u64, DeclaredFunction<'a>)]) {
    let symbol = |function: &DeclaredFunction<'a>| (function.object, function.name, function.line);
    let mut lowest = FxHashMap::default();
    for (address, function) in functions.iter().filter(|(address, _)| *address > 0) {
        let place = (*address, function.file);
        let known = lowest.entry(symbol(function)).or_insert(place);
        *known = place.min(*known);
    }
    for (_, function) in functions.iter_mut().filter(|(address, _)| *address > 0) {
        function.file = lowest[&symbol(function)].1;
    }
}
