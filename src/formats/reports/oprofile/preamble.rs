//! The lines above the table, which say what its column groups count.

use bstr::{BString, ByteSlice};

use crate::formats::Cause;
use crate::formats::input::fields::{decimal, first_word, last_word};
use crate::formats::input::state::ReadState;
use crate::model::{Event, Header};

pub(super) fn is_signature(line: &[u8]) -> bool {
    let is_cpu = line.starts_with(b"CPU: ") && line.ends_with(b"MHz (estimated)");
    is_cpu
        || line.starts_with(TIMER)
        || line.starts_with(b"Cpu speed was")
        || event_name(line).is_some()
}

/// Whether a line is one that `opreport` writes to standard error.
pub(super) fn is_message(line: &[u8]) -> bool {
    ["warning:", "Warning:", "WARNING", "Using ", "Overflow stats", "Either this is", "CPU: "]
        .iter()
        .any(|start| line.starts_with_str(start))
}

const TIMER: &[u8] = b"Profiling through timer interrupt";

/// From `Counted NAME events (…`, or the older `Counter 0 counted NAME events (…`.
fn event_name(line: &[u8]) -> Option<&[u8]> {
    let numbered = || first_word(line.strip_prefix(b"Counter ")?).1.strip_prefix(b"counted ");
    let (name, rest) = first_word(line.strip_prefix(b"Counted ").or_else(numbered)?);
    rest.starts_with(b"events").then_some(name)
}

struct Counter {
    name: BString,
    /// Its whole line. The descriptions in it are free text, so it is read from the back.
    line: BString,
}

impl Counter {
    fn period(&self) -> Option<u64> {
        let (rest, period) = last_word(&self.line);
        decimal(period).filter(|_| rest.ends_with(b" count"))
    }

    fn mask(&self) -> Option<&[u8]> {
        Some(first_word(self.line.rsplit_once_str("unit mask of ")?.1).0)
    }
}

/// What tells column groups apart where they all count one event.
#[derive(Clone, Copy)]
enum Class {
    Cpu(u64),
    Thread(u64),
    Process(u64),
}

/// What the column groups of a table are.
pub(super) enum Groups {
    /// One part, with an event for each.
    Events(Box<Header>),
    /// A part for each, with one event.
    Classes(Vec<Header>),
}

#[derive(Default)]
pub(super) struct Preamble {
    cpu: Option<BString>,
    counters: Vec<Counter>,
    classes: Vec<Class>,
    /// How many more lines the latest event's line may be wrapped onto, as happens in mail.
    lines_to_join: usize,
}

impl Preamble {
    /// Whether the line belongs to the preamble.
    pub(super) fn add(&mut self, line: &[u8]) -> bool {
        let number_after = |start: &str| decimal(line.strip_prefix(start.as_bytes())?);
        let class = (number_after("Samples on CPU ").map(Class::Cpu))
            .or(number_after("Processes with a thread ID of ").map(Class::Thread))
            .or(number_after("Processes with a thread group ID of ").map(Class::Process));
        if let Some(class) = class {
            self.classes.push(class);
        } else if line.starts_with(b"CPU: ") {
            self.cpu = Some(line.into());
        } else if line.starts_with(TIMER) {
            self.counters.push(Counter { name: "TIMER".into(), line: line.into() });
        } else if let Some(name) = event_name(line) {
            self.counters.push(Counter { name: name.into(), line: line.into() });
            self.lines_to_join = 4;
        } else {
            let unfinished = self.counters.last_mut().filter(|counter| counter.period().is_none());
            if let Some(counter) = unfinished.filter(|_| self.lines_to_join > 0) {
                counter.line.extend(b" ".iter().chain(line));
                self.lines_to_join -= 1;
            }
            return false;
        }
        true
    }

    pub(super) fn groups(&self, count: usize, state: &mut ReadState) -> Result<Groups, Cause> {
        if self.counters.len() == 1 && self.classes.len() == count {
            let header = self.header()?;
            return Ok(Groups::Classes(
                self.classes.iter().map(|&class| of_class(&header, class)).collect(),
            ));
        }
        if self.counters.len() == count {
            return Ok(Groups::Events(self.header()?.into()));
        }
        if count > 1 {
            state.warnings.warn(
                None,
                format_args!(
                    "the report does not say whether its {count} column groups are events, CPUs or threads, so they stay apart as Samples, Samples_2…; keep the lines above the table"
                ),
            );
        }
        let events = Event::distinct(std::iter::repeat_n("Samples", count))?;
        Ok(Groups::Events(Header::new(events).into()))
    }

    fn header(&self) -> Result<Header, Cause> {
        let names = self.counters.iter().map(|counter| self.distinct_name(counter));
        let mut header = Header::new(Event::distinct(names)?);
        header.descriptions.extend(self.cpu.clone());
        for (event, counter) in header.events.iter().zip(&self.counters) {
            let period = counter.period().map(|period| format!(": one sample per {period} events"));
            header
                .descriptions
                .extend(period.map(|text| [&event.name, text.as_bytes()].concat().into()));
        }
        Ok(header)
    }

    /// An event that is counted several times gets a suffix that tells its counters apart: the
    /// mask, or the period.
    fn distinct_name(&self, counter: &Counter) -> BString {
        let namesakes = || self.counters.iter().filter(|other| other.name == counter.name);
        let mut name = counter.name.clone();
        if let Some(mask) =
            counter.mask().filter(|_| namesakes().any(|other| other.mask() != counter.mask()))
        {
            name.extend(b"_".iter().chain(mask));
        }
        let is_alike =
            |other: &Counter| other.mask() == counter.mask() && other.period() != counter.period();
        if let Some(period) = counter.period().filter(|_| namesakes().any(is_alike)) {
            name.extend(format!("_{period}").bytes());
        }
        name
    }
}

fn of_class(header: &Header, class: Class) -> Header {
    let mut header = header.clone();
    match class {
        Class::Cpu(cpu) => header.descriptions.push(format!("Samples on CPU: {cpu}").into()),
        Class::Thread(thread) => header.thread = Some(thread),
        Class::Process(process) => header.process = Some(process),
    }
    header
}
