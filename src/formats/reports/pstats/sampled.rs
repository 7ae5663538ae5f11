//! The files of Python's sampler. An entry is a line and not a function, and a count is of samples.

use super::table::{Key, Table};
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::formats::symbols::declared::DeclaredFunction;
use crate::model::{Call, Caveat, Event, Header, Position};

pub(super) fn add_records(table: &Table, state: &mut ReadState) -> Result<(), Cause> {
    let declared = table.keys.iter().map(|key| DeclaredFunction { line: 0, ..Key::declared(key) });
    let ids = state.declare(&Vec::from_iter(declared));
    let builder = &mut state.builder;
    let place =
        |(key, &id): (&Key, _)| Position::at_line(builder.symbols.function(id).file, key.line);
    let places = Vec::from_iter(table.keys.iter().zip(&ids).map(place));
    let mut header = Header::new([Event::new("Nanoseconds")]);
    header.add(Caveat::CallsAreSamples);
    let part = builder.open_part(header);
    for entry in &table.entries {
        builder.enter(&part, ids[entry.function])?;
        builder.add_cost(places[entry.function], &[entry.own])?;
        for caller in entry.callers.iter().filter(|caller| caller.calls > 0) {
            // A pair is counted each time that it is on a stack, and a line only once.
            let samples = caller.calls.min(entry.calls);
            let cost =
                u128::from(entry.total) * u128::from(samples) / u128::from(entry.calls.max(1));
            builder.enter(&part, ids[caller.function])?;
            let call = Call::new(places[caller.function], ids[entry.function], caller.calls);
            builder.add_call(call, &[cost as u64])?;
        }
    }
    Ok(())
}
