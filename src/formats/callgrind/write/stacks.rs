//! Whole stacks, as comments after a part's records.

use std::io::{self, Write};

use super::Writer;
use super::ids::Named;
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
        let names = [
            ("# ob=", Named::Object(function.object)),
            ("# fl=", Named::File(function.file)),
            ("# fl=", Named::File(at.file)),
            ("# fn=", Named::Function(frame.function)),
        ];
        let [object, file, file_of_line, function] = names.map(|(key, named)| {
            self.ids.get(named).unwrap_or_else(|| {
                let id = self.given.give(named, &self.ids);
                self.text.add(key).id(id).add(" ").name(named.name(self.symbols)).add("\n");
                id
            })
        });
        self.text.add(FRAME_COMMENT);
        for id in [object, file, function, file_of_line] {
            self.text.add(" ").id(id);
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
