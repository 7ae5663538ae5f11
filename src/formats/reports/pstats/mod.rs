//! The files of Python's `pstats`, as cProfile, profile, yappi, pyinstrument and Python's sampler
//! write them.

mod marshal;
mod sampled;
mod table;

use rustc_hash::FxHashSet;

use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Document, Syntax};
use crate::formats::input::state::ReadState;
use crate::graph::apportion;
use crate::model::{Call, Caveat, Correction, Event, Evidence, Header, Marks, Position};
use table::{Entry, Key, Table};

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "pstats",
    description: "a profile in Python's pstats format",
    converter: "any2callgrind",
    syntax: Syntax::Binary(Document { starts, read }),
};

/// The first line number holds a zero byte, which no text does.
fn starts(head: &[u8]) -> bool {
    marshal::starts_dict_of_triples(head) && head.contains(&0)
}

/// One function's entry and the calls that it makes. The file lists calls under their callee, and
/// the builder needs them under their caller.
#[derive(Clone, Default)]
struct FunctionRecords<'a> {
    entry: Option<&'a Entry>,
    calls: Vec<(Call, u64)>,
}

fn read(bytes: &[u8], state: &mut ReadState) -> Result<(), Cause> {
    let table = Table::parse(bytes)?;
    if table.has_negative_times {
        state.warnings.warn_with(Caveat::NegativeCosts, None, "a negative cost counts as 0");
    }
    if table.is_sampled {
        return sampled::add_records(&table, state);
    }
    let ids = state.declare(&table.keys.iter().map(Key::declared).collect::<Vec<_>>());
    let place = |(key, &id): (&Key, _)| {
        Position::at_line(state.builder.symbols.function(id).file, key.line)
    };
    let places: Vec<Position> = table.keys.iter().zip(&ids).map(place).collect();

    let mut records = vec![FunctionRecords::default(); ids.len()];
    for entry in &table.entries {
        if records[entry.function].entry.replace(entry).is_some() {
            return Err(Cause::invalid("a function is listed twice"));
        }
        for (caller, (cost, marks)) in entry.callers.iter().zip(call_costs(entry)) {
            if marks != Marks::NONE {
                state.warnings.note(
                    "the profiler does not time calls: where a function has several callers, their shares are estimates",
                );
            }
            let call = Call::new(places[caller.function], ids[entry.function], caller.calls);
            let call = Call { target_line: places[entry.function].line, marks, ..call };
            records[caller.function].calls.push((call, cost));
        }
    }

    let builder = &mut state.builder;
    let mut header = Header::new([Event::new("Nanoseconds")]);
    if table.lacks_counts {
        header.add(Caveat::CallsAreSamples);
    }
    let part = builder.open_part(header);
    builder.set_evidence(&part, Evidence::Stated);
    let mut added = FxHashSet::default();
    for ((FunctionRecords { entry, calls }, id), place) in records.into_iter().zip(ids).zip(places)
    {
        if entry.is_some_and(is_placeholder) {
            continue;
        }
        builder.enter(&part, id)?;
        if let Some(entry) = entry {
            builder.add_cost(place, &[entry.own])?;
            builder.state_total(&[entry.total]);
        }
        // Functions that a fold has joined may run inside each other.
        if !added.insert(id) || entry.is_none() {
            builder.correct_total(&Correction::doubt());
        }
        calls.into_iter().try_for_each(|(call, cost)| builder.add_call(call, &[cost]))?;
    }
    Ok(())
}

/// `profile` puts a caller above all others, and measures nothing of it.
fn is_placeholder(entry: &Entry) -> bool {
    (entry.calls, entry.own, entry.total) == (0, 0, 0)
}

/// The cost of the calls from each caller. Where they are only counted, the other functions
/// among them share the callee's total by count.
fn call_costs(entry: &Entry) -> impl Iterator<Item = (u64, Marks)> {
    let claim =
        |caller: &table::Caller| if caller.function == entry.function { 0 } else { caller.calls };
    let claims: Vec<u64> = entry.callers.iter().map(claim).collect();
    let claimants = claims.iter().filter(|&&claim| claim > 0).count();
    let shares = apportion(if claimants > 0 { entry.total } else { 0 }, &claims);
    entry.callers.iter().zip(shares).map(move |(caller, share)| match caller.total {
        Some(total) => (total, Marks::NONE),
        None => (share, Marks::ESTIMATED_COST.when(claimants > 1 && claim(caller) > 0)),
    })
}
