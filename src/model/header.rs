//! What a part says about itself, and how the headers of several parts combine.

use std::path::Path;
use std::sync::Arc;

use bstr::{BStr, BString, ByteSlice};

use super::{DerivedEvent, Event, HeapSizes, Positions};

/// `cmd:` cannot tell a program with a space in its name from one with an argument.
const PROGRAM_PREFIX: &str = "Program: ";

/// The header of a part.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The profiled program, with its arguments if they are known.
    pub command: Option<BString>,
    /// The process id.
    pub process: Option<u64>,
    /// The thread number.
    pub thread: Option<u64>,
    /// The number of the dump within its run.
    pub dump: Option<u64>,
    /// Free text, usually `Topic: text`.
    pub descriptions: Vec<BString>,
    /// The coordinates that positions have.
    pub positions: Positions,
    /// The columns of every cost.
    pub events: Vec<Event>,
    /// Events worked out from those.
    pub derived: Vec<DerivedEvent>,
    /// By event: the cost that selections have left out. It is empty if there were none.
    pub(crate) unselected: Vec<u64>,
    /// Of the whole heap of its run, whatever was selected.
    pub(crate) heap_sizes: Option<Arc<HeapSizes>>,
    /// The file that it was read from. It is not stored.
    pub(crate) file: Option<Arc<Path>>,
    /// An object whose inlined code could not be looked up, since it is missing or was rebuilt. It is
    /// not stored.
    pub(crate) unfit_object: Option<Arc<[u8]>>,
    /// Its row in the list of all parts, from 1, once a selection may have dropped others.
    pub(crate) row: Option<usize>,
}

impl Header {
    /// A header with these events and nothing else.
    pub fn new(events: impl IntoIterator<Item = Event>) -> Self {
        Self { events: events.into_iter().collect(), ..Self::default() }
    }

    /// Names the profiled program, whose path may hold spaces.
    pub fn set_program(&mut self, program: &[u8]) {
        self.command = Some(program.into());
        if program.iter().any(u8::is_ascii_whitespace) {
            self.descriptions.push([PROGRAM_PREFIX.as_bytes(), program].concat().into());
        }
    }

    /// The profiled program, without its arguments.
    pub fn program(&self) -> Option<&BStr> {
        let described =
            self.descriptions.iter().find_map(|text| text.strip_prefix(PROGRAM_PREFIX.as_bytes()));
        described.or_else(|| words(self.command.as_ref()?).next()).map(BStr::new)
    }

    /// The names of all events, the derived ones last.
    pub fn event_names(&self) -> impl Iterator<Item = &BStr> {
        let derived = self.derived.iter().map(|derived| &derived.event);
        self.events.iter().chain(derived).map(|event| event.name.as_bstr())
    }

    /// Also in the formulas that use it.
    pub(crate) fn rename_event(&mut self, old: &[u8], new: &[u8]) {
        let terms = self.derived.iter_mut().flat_map(|derived| &mut derived.terms);
        let names = self.events.iter_mut().map(|event| &mut event.name);
        for name in names.chain(terms.map(|(_, name)| name)).filter(|name| *name == old) {
            *name = new.into();
        }
    }

    pub(super) fn column(&self, name: &[u8]) -> Option<usize> {
        self.events.iter().position(|event| event.name == name)
    }

    /// Becomes the header of the sum: events and caveats are united, the rest stays where both agree.
    /// Positions and the unselected cost are left to the builder.
    pub(super) fn absorb(&mut self, other: &Self) {
        if self.command != other.command {
            self.command = self.common_command(other);
        }
        self.process = self.process.filter(|_| self.process == other.process);
        self.thread = self.thread.filter(|_| self.thread == other.thread);
        self.dump = self.dump.filter(|_| self.dump == other.dump);
        self.file.take_if(|file| Some(&*file) != other.file.as_ref());
        self.heap_sizes.take_if(|sizes| Some(&*sizes) != other.heap_sizes.as_ref());
        self.row = None;
        self.unfit_object = self.unfit_object.take().or_else(|| other.unfit_object.clone());

        self.unite_descriptions(&other.descriptions);

        for event in &other.events {
            match self.column(&event.name) {
                Some(column) if self.events[column].long_name.is_none() => {
                    self.events[column] = event.clone()
                }
                Some(_) => {}
                None => self.events.push(event.clone()),
            }
        }
        for derived in &other.derived {
            if self.event_names().all(|name| name != derived.event.name) {
                self.derived.push(derived.clone());
            }
        }
        let Self { derived, events, .. } = self;
        derived.retain(|derived| events.iter().all(|event| event.name != derived.event.name));
    }

    /// Whether it gives the name of one of our derived events to another formula or to a column.
    pub(super) fn is_contradicted_by(&self, other: &Self) -> bool {
        self.derived.iter().any(|ours| {
            let mut theirs = other.derived.iter().filter(|it| it.event.name == ours.event.name);
            theirs.any(|it| it.terms != ours.terms) || other.column(&ours.event.name).is_some()
        })
    }

    /// The words that both commands start with, if they run the same program.
    fn common_command(&self, other: &Self) -> Option<BString> {
        let pairs = words(self.command.as_ref()?).zip(words(other.command.as_ref()?));
        let common = pairs.map_while(|(ours, theirs)| (ours == theirs).then_some(ours));
        (self.program() == other.program()).then(|| bstr::join(" ", common).into())
    }
}

fn words(command: &BString) -> impl Iterator<Item = &[u8]> {
    command.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}
