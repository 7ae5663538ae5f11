//! Turning the tree of a snapshot, which starts at the allocator, into stacks.

use std::iter::successors;

use bstr::ByteSlice;

use super::snapshots::{Node, Run};
use crate::formats::Cause;
use crate::formats::input::state::ReadState;
use crate::formats::memory::frame_text::FrameText;
use crate::formats::memory::stacks::HeapStacks;
use crate::formats::memory::valgrind::FrameTable;
use crate::model::{IndexSet, Stacks};
use crate::names::{BELOW_THRESHOLD, NO_STACK};

/// What a file that has lost its indentation may have beyond one frame for each of its bytes.
const SPARE_FRAMES: usize = 4_000_000;

/// The tree may be of an earlier snapshot, and hold less than `heap`. The rest has no stack.
pub(super) fn stacks(
    tree: &[Node],
    heap: u64,
    run: &Run,
    state: &mut ReadState,
) -> Result<Stacks, Cause> {
    // The root names no frame, so its text stands for the bytes without a stack.
    let callers = tree.iter().skip(1);
    let used: IndexSet<_> = [None].into_iter().chain(callers.map(|it| Some(it.text))).collect();
    let texts = used.iter().map(|text| match text.map(|index| &run.texts[index]) {
        None => FrameText::parse(NO_STACK.as_bytes()),
        Some(text) if is_below_threshold(text) => FrameText::parse(BELOW_THRESHOLD.as_bytes()),
        Some(text) => FrameText::parse(text),
    });
    let (frames, symbols) = (FrameTable::new(texts.collect(), state), &state.builder.symbols);

    let (mut stacks, mut budget) = (HeapStacks::default(), run.size + SPARE_FRAMES);
    let mut rest = heap;
    for node in tree.iter().skip(1).filter(|node| node.own_bytes > 0) {
        let chain = successors(Some(node), |node| Some(&tree[node.parent.filter(|&it| it > 0)?]));
        budget = (budget.checked_sub(chain.clone().count()))
            .ok_or_else(|| Cause::invalid("the tree is far deeper than its indentation shows"))?;
        let indexes = chain.filter_map(|node| used.get_index_of(&Some(node.text)));
        let stack = frames.path(indexes, &mut stacks, symbols);
        stacks.add(stack, 1, &[node.own_bytes])?;
        rest -= node.own_bytes;
    }
    let without_stack = frames.path([0].into_iter(), &mut stacks, symbols);
    stacks.add(without_stack, 1, &[rest])?;
    Ok(stacks.into_stacks())
}

/// `in 2 places, all below massif's threshold (1.00%)`.
fn is_below_threshold(text: &[u8]) -> bool {
    text.starts_with(b"in ") && text.contains_str("below massif")
}
