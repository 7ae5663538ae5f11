//! Whole stacks, as comments after a part's records.

use std::io::{self, Write};

use super::Writer;
use super::samples::write_samples;
use crate::formats::callgrind::stacks::{FRAME_COMMENT, INLINED, STACK_COMMENT, THROUGH_REMOVED};
use crate::model::{ColdSort, Frame, Preorder, Stacks};

impl Writer<'_> {
    /// The frames, numbered from 1, then the stacks depth first, and then their samples.
    pub(super) fn write_stacks(
        &mut self,
        stacks: &Stacks,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        let frame_ranks = self.order.frame_ranks(stacks);
        let mut frames: Vec<_> = frame_ranks.iter().zip(stacks.frames()).collect();
        frames.cold_sort_by_key(|&(rank, _)| rank);
        self.text.add("\n");
        for (_, frame) in frames {
            self.write_frame(frame);
            self.text.pass_on_if_long(output)?;
        }
        let rank = |stack| frame_ranks[stacks.frame_id(stack)];
        let (mut depths, mut numbers) = (vec![0; stacks.len()], vec![0; stacks.len()]);
        for (stack, number) in Preorder::sorted(stacks, rank).iter().zip(1..) {
            numbers[stack] = number;
            depths[stack] = stacks.parent(stack).map_or(0, |parent| depths[parent] + 1);
            let tally = stacks.tally(stack);
            self.text.add(STACK_COMMENT).add(" ").number(depths[stack]);
            self.text.add(" ").number(u64::from(rank(stack)) + 1);
            if tally.is_empty() {
                self.text.add("\n");
            } else {
                self.text.add(" ").number(tally.calls).add(" ").number(tally.samples);
                self.text.costs(&tally.costs);
            }
            self.text.pass_on_if_long(output)?;
        }
        write_samples(stacks, &numbers, &mut self.text, output)
    }

    /// A name that no record has used is defined in a comment.
    fn write_frame(&mut self, frame: &Frame) {
        let (function, at) = (self.symbols.function(frame.function), frame.position);
        if self.object_ids.get(function.object.index()).is_none() {
            self.name_object("# ob=", function.object);
        }
        for file in [function.file, at.file] {
            if self.file_ids.get(file.index()).is_none() {
                self.name_file("# fl=", file);
            }
        }
        if self.function_ids.get(frame.function.index()).is_none() {
            self.name_function("# fn=", frame.function);
        }
        let ids = [
            self.object_ids.get(function.object.index()),
            self.file_ids.get(function.file.index()),
            self.function_ids.get(frame.function.index()),
            self.file_ids.get(at.file.index()),
        ];
        self.text.add(FRAME_COMMENT);
        for id in ids.into_iter().flatten() {
            self.text.add(" (").number(id).add(")");
        }
        self.text.add(" ").position(self.positions, at.address, at.line);
        for (applies, word) in
            [(frame.is_inlined, INLINED), (frame.through_removed, THROUGH_REMOVED)]
        {
            if applies {
                self.text.add(" ").add(word);
            }
        }
        self.text.add("\n");
    }
}
