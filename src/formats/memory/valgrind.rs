//! The frames of Massif and DHAT: `0x109573: name (file:line)` or `0x48F97B9: name (in object)`.

use bstr::ByteSlice;

use super::glibc;
use super::homes::join_by_name;
use super::stacks::{Cursor, HeapStacks};
use crate::formats::input::fields::{file_and_line, hexadecimal};
use crate::formats::input::state::ReadState;
use crate::model::{Frame, Overflow, Position, Stacks, Symbols};

/// The pieces of a frame's text. What is not known is empty or 0.
#[derive(Default)]
pub(super) struct FrameText<'a> {
    pub address: u64,
    pub name: &'a [u8],
    pub file: &'a [u8],
    pub line: u32,
    pub object: &'a [u8],
}

impl<'a> FrameText<'a> {
    pub(super) fn parse(text: &'a [u8]) -> Self {
        let addressed = || {
            let (digits, rest) = text.strip_prefix(b"0x")?.split_once_str(":")?;
            Some((hexadecimal(digits)?, rest.trim_ascii()))
        };
        let (address, text) = addressed().unwrap_or((0, text));
        let bare = Self { address, name: text, ..Self::default() };
        let Some((name, place)) = split_place(text) else { return bare };
        match (place.strip_prefix(b"in "), file_and_line(place)) {
            (_, Some((file, line))) => Self { name, file, line, ..bare },
            (Some(object), _) => Self { name, object, ..bare },
            _ => bare,
        }
    }
}

/// `name (place)`, where both may hold parentheses of their own.
fn split_place(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (inside, mut depth) = (text.strip_suffix(b")")?, 1);
    let opening = inside.iter().rposition(|&byte| {
        depth += i64::from(byte == b')') - i64::from(byte == b'(');
        depth == 0
    })?;
    Some((inside[..opening].strip_suffix(b" ")?, &inside[opening + 1..]))
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_places_may_hold_parentheses() {
        for (text, name, file, line, object) in [
            ("0x10: f(void (*)(int)) (a (1).c:7)", "f(void (*)(int))", "a (1).c", 7, ""),
            ("0x10: operator() (in /opt (old)/app)", "operator()", "", 0, "/opt (old)/app"),
            ("0x10: (below main) (in /lib/libc.so.6)", "(below main)", "", 0, "/lib/libc.so.6"),
            ("0x10: g (in progress.c:3)", "g", "in progress.c", 3, ""),
            ("0x10: ???", "???", "", 0, ""),
        ] {
            let frame = FrameText::parse(text.as_bytes());
            let texts = [frame.name, frame.file, frame.object].map(|it| it.to_str().unwrap());
            assert_eq!((frame.address, texts, frame.line), (16, [name, file, object], line));
        }
    }
}
