//! The frames of Massif and DHAT, and the stacks that are made of them.

use super::frame_text::FrameText;
use super::glibc;
use super::homes::join_by_name;
use super::stacks::{Cursor, HeapStacks};
use crate::formats::input::state::ReadState;
use crate::model::{Frame, Overflow, Position, Stacks, Symbols};

/// All frames of a recording, each with its address.
pub(super) struct FrameTable(Vec<(u64, Frame)>);

impl FrameTable {
    pub(super) fn new(mut texts: Vec<FrameText>, state: &mut ReadState) -> Self {
        glibc::name_its_object(&mut texts);
        let frame = |FrameText { address, name, file, line, object }| {
            let function = state.unfolded_function(object, file, name);
            let position = Position::at_line(function.file, line);
            (address, Frame::new(state.builder.symbols.add_function(function), position))
        };
        Self(texts.into_iter().map(frame).collect())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The stack of the frames with these indexes, outermost first.
    ///
    /// An inlined frame repeats the address of the function that holds it. So does a recursion, but
    /// that repeats the function's line too.
    pub(super) fn path(
        &self,
        indexes: impl Iterator<Item = usize>,
        stacks: &mut HeapStacks,
        symbols: &Symbols,
    ) -> Cursor {
        let mut host: Option<(u64, Frame)> = None;
        let frames = indexes.map(|index| {
            let (address, frame) = self.0[index];
            let is_inlined =
                address != 0 && host.is_some_and(|it| it.0 == address && it.1 != frame);
            host = if is_inlined { host } else { Some((address, frame)) };
            Frame { is_inlined, ..frame }
        });
        stacks.path(frames, symbols)
    }
}

/// The stacks of a [`FrameTable`] with their final functions. Those are joined before they are
/// folded, since folding makes namesakes of its own.
pub(super) fn with_functions(stacks: Stacks, state: &mut ReadState) -> Result<Stacks, Overflow> {
    let stacks = join_by_name(stacks, &state.builder.symbols)?;
    let fold = |frame: &Frame| {
        let function = state.builder.symbols.function(frame.function);
        Frame { function: state.add_folded(function), ..*frame }
    };
    let folded = Vec::from_iter(stacks.frames().map(fold));
    stacks.with_frames(|stack| folded[stacks.frame_id(stack)])
}
