//! Chrome's trace events. A trace may have the CPU samples of V8, spans that nest, or both.

mod events;
mod profiles;
mod spans;
mod subjects;

use super::v8;
use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Document, Syntax};
use crate::formats::input::footprint::Footprint;
use crate::formats::input::json;
use crate::formats::input::state::ReadState;
use crate::model::{Event, Header, Stacks};
use events::Threads;
use spans::Spans;

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "trace",
    description: "a trace in Chrome's format",
    converter: "any2callgrind",
    syntax: Syntax::Json(Document { starts, read }, Footprint { object: 250, array: 0, value: 40 }),
};

/// DevTools may put megabytes of metadata first.
fn starts(head: &[u8]) -> bool {
    json::has_any(head, &["traceEvents", "metadata.dataOrigin", "metadata.enhancedTraceVersion"])
        || head.starts_with(b"[") && json::has_any(head, &["ph"])
}

fn read(text: &[u8], state: &mut ReadState) -> Result<(), Cause> {
    let events = events::parse(text, &mut state.warnings)?;
    let mut threads = Threads::named_by(&events);
    let recordings = profiles::recordings(&events, &mut threads, &mut state.warnings)?;
    let spans = Spans::new(&events, &mut state.warnings)?;
    // Samples and spans cover the same time, so they must not be added.
    let columns = match (recordings.is_empty(), spans.is_empty()) {
        (true, true) => {
            return Err(Cause::invalid(
                "the trace has neither CPU samples nor spans with a duration",
            ));
        }
        (true, false) => vec![Event::new("Nanoseconds")],
        (false, true) => v8::EVENTS.map(Event::new).into(),
        (false, false) => v8::EVENTS
            .map(Event::new)
            .into_iter()
            .chain([Event::with_unit("spans", "ns")])
            .collect(),
    };
    let (mut header, mut stacks) =
        (Header::new(columns), Stacks::keeping(state.detail_for_threads()));
    if !spans.is_empty() {
        header.set_uncounted(&header.events[header.events.len() - 1].clone());
    }
    v8::add_samples(recordings, &mut stacks, &mut header, state)?;
    spans.add_samples(header.events.len() - 1, &mut threads, &mut stacks, state)?;
    Ok(state.add_threads(&header, &stacks)?)
}
