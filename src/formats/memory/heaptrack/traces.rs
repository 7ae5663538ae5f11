//! The strings, addresses and stacks of a recording. Each counts from 1, and 0 stands for none.

use bstr::{BString, ByteSlice};

use rustc_hash::FxHashMap;

use super::ledger::{Site, TraceId};
use crate::formats::Cause;
use crate::formats::input::fields::{hexadecimal, words};
use crate::formats::input::problem::quoted;
use crate::formats::input::state::ReadState;
use crate::formats::memory::stacks::{Cursor, HeapStacks};
use crate::model::{Detail, Frame, Overflow, Position, Stacks};
use crate::names::as_rust_symbol;

/// Each stack with such an address repeats them all.
const MOST_INLINED: usize = 1000;

/// A frame, whose texts are numbers of strings.
#[derive(Clone, Copy)]
struct Place {
    object: u32,
    function: u32,
    file: u32,
    line: u32,
}

#[derive(Clone, Copy)]
struct Trace {
    address: u32,
    parent: TraceId,
}

#[derive(Default)]
pub(super) struct Traces {
    strings: Vec<BString>,
    /// For each: the inlined frames, innermost first, and then the function that holds them.
    addresses: Vec<Box<[Place]>>,
    traces: Vec<Trace>,
}

impl Traces {
    pub(super) fn is_empty(&self) -> bool {
        self.strings.is_empty()
    }

    pub(super) fn add_string(&mut self, text: &[u8]) {
        self.strings.push(text.into());
    }

    /// `ADDRESS OBJECT`, and then `FUNCTION FILE LINE` for each frame. The last two may be missing.
    pub(super) fn add_address(&mut self, text: &[u8]) -> Result<(), Cause> {
        let numbers: Option<Vec<u64>> = words(text).map(hexadecimal).collect();
        let Some([_, object, frames @ ..]) = numbers.as_deref() else {
            return Err(Cause::invalid(format_args!("the address {} is damaged", quoted(text))));
        };
        if frames.len() > 3 * (MOST_INLINED + 1) {
            return Err(Cause::invalid(format_args!(
                "an address has more inlined frames than the limit of {MOST_INLINED}"
            )));
        }
        let string = |number: u64| defined(number, self.strings.len(), "string");
        let place = |frame: &[u64]| {
            let [function, file, line] = [0, 1, 2].map(|at| frame.get(at).copied().unwrap_or(0));
            let (object, function, file) = (string(*object)?, string(function)?, string(file)?);
            Ok(Place { object, function, file, line: line.try_into().unwrap_or(0) })
        };
        let frames = if frames.is_empty() { &[0] } else { frames };
        self.addresses.push(frames.chunks(3).map(place).collect::<Result<_, Cause>>()?);
        Ok(())
    }

    pub(super) fn add_trace(&mut self, [address, parent]: [u64; 2]) -> Result<(), Cause> {
        let address = defined(address, self.addresses.len(), "address")?;
        self.traces.push(Trace { address, parent: self.checked(parent)? });
        Ok(())
    }

    pub(super) fn checked(&self, trace: u64) -> Result<TraceId, Cause> {
        defined(trace, self.traces.len(), "stack")
    }

    pub(super) fn into_stacks(
        mut self,
        sites: Vec<Site>,
        state: &mut ReadState,
    ) -> Result<Stacks, Overflow> {
        self.complete_paths();
        let frames = self.addresses.iter().map(|places| self.frames(places, state));
        let frames = Vec::from_iter([Vec::new()].into_iter().chain(frames));
        let (mut stacks, mut cursors) = (HeapStacks::default(), vec![Cursor::default()]);
        for &Trace { address, parent } in &self.traces {
            let push = |at, &frame| stacks.push(at, frame, &state.builder.symbols);
            cursors.push(frames[address as usize].iter().fold(cursors[parent as usize], push));
        }
        for site in sites {
            let (blocks, costs) = site.figures();
            stacks.add(cursors[site.trace as usize], blocks, &costs)?;
        }
        Ok(stacks.into_stacks())
    }

    /// heaptrack 1.5 gives one function its whole path at some addresses, and only the end at others.
    fn complete_paths(&mut self) {
        let text = |number| text_of(&self.strings, number);
        let whole = self.addresses.iter().flatten().filter(|it| text(it.file).starts_with(b"/"));
        let whole = FxHashMap::from_iter(whole.map(|it| ((it.object, it.function), it.file)));
        for place in self.addresses.iter_mut().flatten() {
            if let Some(&file) = whole.get(&(place.object, place.function))
                && text(file).strip_suffix(text(place.file)).is_some_and(|it| it.ends_with(b"/"))
            {
                place.file = file;
            }
        }
    }

    /// Outermost first.
    fn frames(&self, places: &[Place], state: &mut ReadState) -> Vec<Frame> {
        let text = |number| text_of(&self.strings, number);
        let is_c = places.last().is_some_and(|host| text(host.file).ends_with(b".c"));
        let has_lines = state.options.detail != Detail::Function;
        let frame = |(depth, place): (usize, &Place)| {
            let name = match text(place.function).rsplit_once_str("::") {
                // heaptrack 1.5 takes the function that holds inlined code for its namespace.
                Some((_, name)) if is_c && depth > 0 => name.into(),
                _ => as_rust_symbol(text(place.function)),
            };
            let function = state.function(text(place.object), text(place.file), &name);
            let position = Position::at_line(function.file, if has_lines { place.line } else { 0 });
            let frame = Frame::new(state.builder.symbols.add_function(function), position);
            Frame { is_inlined: depth > 0, ..frame }
        };
        places.iter().rev().enumerate().map(frame).collect()
    }
}

fn text_of(strings: &[BString], number: u32) -> &[u8] {
    number.checked_sub(1).map_or(&[], |index| &strings[index as usize])
}

fn defined(number: u64, count: usize, what: &str) -> Result<u32, Cause> {
    let known = u32::try_from(number).ok().filter(|&it| it as usize <= count);
    known.ok_or_else(|| {
        Cause::invalid(format_args!("the {what} {number:x} is used before it is defined"))
    })
}
