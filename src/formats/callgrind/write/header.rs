//! The `key: value` lines above a part.

use super::text::Text;
use crate::formats::callgrind::{HEAP_SIZES, LATER_COMMAND, TRUE_NAME, UNSELECTED, heap_sizes};
use crate::model::{Event, Header, Positions};

/// KCachegrind rejects a part in which any of these lines follows `events:`. It also takes only one
/// `cmd:` in a file, which `has_command` says that this one has had.
pub(super) fn write_header(text: &mut Text, header: &Header, has_command: bool) {
    text.add("\n");
    if let Some(process) = header.process {
        text.add("pid: ").number(process).add("\n");
    }
    if let Some(command) = &header.command {
        text.add(if has_command { LATER_COMMAND } else { "cmd" }).add(": ").name(command).add("\n");
    }
    if let Some(dump) = header.dump {
        text.add("part: ").number(dump).add("\n");
    }
    if let Some(thread) = header.thread {
        text.add("thread: ").number(thread).add("\n");
    }
    for description in &header.descriptions {
        text.add("desc: ").name(description).add("\n");
    }
    if !header.unselected.is_empty() {
        text.add("desc: ").add(UNSELECTED).costs(&header.unselected);
    }
    if let Some(sizes) = &header.heap_sizes {
        text.add(HEAP_SIZES).add(": ").add(&heap_sizes::spell(sizes)).add("\n");
    }
    text.add(match header.positions {
        Positions { address: true, line: true } => "positions: instr line\n",
        Positions { address: true, line: false } => "positions: instr\n",
        Positions { address: false, .. } => "positions: line\n",
    });
    let header = &with_plain_names(text, header);
    for event in header.events.iter().filter(|event| event.long_name.is_some()) {
        write_long_name(text.add("event: ").name(&event.name), event);
    }
    for derived in &header.derived {
        text.add("event: ").name(&derived.event.name).add(" =");
        for (index, (factor, name)) in derived.terms.iter().enumerate() {
            text.add(if *factor < 0 {
                " - "
            } else if index > 0 {
                " + "
            } else {
                " "
            });
            if factor.unsigned_abs() != 1 {
                text.number(factor.unsigned_abs()).add(" ");
            }
            text.name(name);
        }
        write_long_name(text, &derived.event);
    }
    text.add("events:");
    for event in &header.events {
        text.add(" ").name(&event.name);
    }
    text.add("\n");
}

/// KCachegrind ends the name on an `event:` line at the first character that no identifier has, and
/// so loses the description with its unit. Such an event gets a plain name, if that is free.
fn with_plain_names(text: &mut Text, header: &Header) -> Header {
    let mut plain = header.clone();
    for event in header.events.iter().filter(|event| event.long_name.is_some()) {
        let name = Event::plain_name(&event.name);
        if plain.event_names().all(|other| other != name) {
            text.add(TRUE_NAME).add(": ").name(&event.name).add("\n");
            plain.rename_event(&event.name, &name);
        }
    }
    plain
}

fn write_long_name(text: &mut Text, event: &Event) {
    if let Some(long_name) = &event.long_name {
        text.add(" : ").name(long_name);
    }
    text.add("\n");
}
