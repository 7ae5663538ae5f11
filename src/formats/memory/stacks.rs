//! The stacks that allocate, and the events that all memory profilers share.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::formats::input::state::ReadState;
use crate::formats::sampled::broken_stacks::mark_lost_callers;
use crate::model::{
    Caveat, Event, Frame, FunctionId, Header, Overflow, Position, Sample, StackId, Stacks, Symbols,
};
use crate::names::base_name;

/// `peak`, `allocated`, `allocations`, `leaked` and `temporary`. A profiler has the first few.
pub(super) fn events(count: usize) -> impl Iterator<Item = Event> {
    let bytes = |name| Event::with_unit(name, "bytes");
    let (allocations, temporary) = (Event::new("allocations"), Event::new("temporary"));
    [Event::peak(), bytes("allocated"), allocations, bytes("leaked"), temporary]
        .into_iter()
        .take(count)
}

/// A stack while its frames are pushed, outermost first.
#[derive(Clone, Copy, Default)]
pub(in crate::formats) struct Cursor {
    stack: Option<StackId>,
    is_in_allocator: bool,
}

/// Each ends in the function that called the allocator. Otherwise `malloc` would have all self cost
/// in one profiler, and none in the next.
#[derive(Default)]
pub(in crate::formats) struct HeapStacks {
    stacks: Stacks,
    is_allocator: FxHashMap<FunctionId, bool>,
}

impl HeapStacks {
    pub(in crate::formats) fn push(
        &mut self,
        at: Cursor,
        frame: Frame,
        symbols: &Symbols,
    ) -> Cursor {
        let is_allocator = self.is_allocator.entry(frame.function);
        let is_allocator = *is_allocator.or_insert_with(|| allocates(frame.function, symbols));
        if at.is_in_allocator || is_allocator && at.stack.is_some() {
            return Cursor { is_in_allocator: true, ..at };
        }
        Cursor { stack: Some(self.stacks.push(at.stack, frame)), is_in_allocator: is_allocator }
    }

    /// The stack of these frames, outermost first.
    pub(in crate::formats) fn path(
        &mut self,
        frames: impl IntoIterator<Item = Frame>,
        symbols: &Symbols,
    ) -> Cursor {
        frames.into_iter().fold(Cursor::default(), |at, frame| self.push(at, frame, symbols))
    }

    /// `blocks` stands where the format has the count of a call.
    pub(in crate::formats) fn add(
        &mut self,
        at: Cursor,
        blocks: u64,
        costs: &[u64],
    ) -> Result<(), Overflow> {
        if costs.iter().all(|&cost| cost == 0) {
            return Ok(());
        }
        let unknown = Frame::new(FunctionId::UNKNOWN, Position::default());
        let stack = at.stack.unwrap_or_else(|| self.stacks.push(None, unknown));
        self.stacks.add_sample(Sample { stack, count: blocks.max(1), costs, ..Sample::default() })
    }

    pub(in crate::formats) fn into_stacks(self) -> Stacks {
        self.stacks
    }
}

/// Makes a part of the stacks. `recorder` is the command that records deeper ones.
pub(super) fn add_part(
    mut header: Header,
    stacks: Stacks,
    recorder: &str,
    state: &mut ReadState,
) -> Result<(), Overflow> {
    header.add(Caveat::EveryBlock);
    if header.events[0] == Event::peak() {
        if stacks.all().all(|stack| stacks.tally(stack).is_empty()) {
            state.warnings.note(
                "no allocation was recorded; an allocator that is linked into the program, as in a static one, is not seen",
            );
        }
        let mut held = stacks.all().filter_map(|stack| stacks.tally(stack).costs.first().copied());
        header.set_peak(held.try_fold(0, u64::checked_add).ok_or(Overflow)?);
    }
    let stacks = mark_lost_callers(stacks, &mut header, recorder, state)?;
    let part = state.open_part(header);
    state.builder.adopt_stacks(&part, stacks)
}

/// Whether a function is an entry to the allocator, or one of Valgrind's replacements.
fn allocates(function: FunctionId, symbols: &Symbols) -> bool {
    #[rustfmt::skip]
    const NAMES: [&str; 9] = [
        "malloc", "calloc", "realloc", "reallocarray", "memalign", "posix_memalign", "aligned_alloc",
        "valloc", "pvalloc",
    ];
    #[rustfmt::skip]
    const PREFIXES: [&str; 10] = [
        "operator new(", "operator new[](", "__rust_alloc", "__rust_realloc", "__rdl_alloc",
        "__rdl_realloc", "__rg_alloc", "__rg_realloc", "<dhat::Alloc as ", "dhat::ad_hoc_event",
    ];
    let name = symbols.name_of(function);
    let name = name.strip_prefix(b"__rustc::").unwrap_or(name);
    NAMES.iter().any(|it| name == it.as_bytes())
        || PREFIXES.iter().any(|it| name.starts_with_str(it))
        || base_name(symbols.object_of(function)).starts_with(b"vgpreload_")
        || base_name(symbols.file_of(function)).starts_with(b"vg_replace_")
}
