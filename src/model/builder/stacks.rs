//! Adding whole stacks, with the records that they imply.

use super::{Builder, Detail, Grouping, OpenPart};
use crate::model::{
    Frame, FunctionId, Overflow, Position, Positions, StackMap, Stacks, Symbols, add_costs,
};

impl Builder {
    /// Adds one sample with its whole stack: each function from the root on, with the place where it
    /// calls the next, or where the cost arose. A part whose cost all comes this way keeps its
    /// stacks, and has exact totals and paths.
    ///
    /// ```
    /// use callgrind_tools::graph::CallGraph;
    /// use callgrind_tools::model::{Builder, Event, Function, Header, Position};
    ///
    /// let mut builder = Builder::default();
    /// let part = builder.open_part(Header::new([Event::new("Samples")]));
    /// let [ping, pong] = ["ping", "pong"].map(|name| {
    ///     let name = builder.symbols.add_name(name.as_bytes());
    ///     (builder.symbols.add_function(Function { name, ..Function::default() }), Position::default())
    /// });
    /// builder.add_stack(&part, [ping, pong, ping], &[7])?;
    /// builder.add_stack(&part, [ping], &[3])?;
    ///
    /// let profile = builder.finish()?;
    /// let graph = CallGraph::new(&profile.parts[0]);
    /// let costs = graph.costs(&profile.parts[0].header().metric(b"Samples").unwrap());
    /// assert_eq!(costs.inclusive(graph.node(pong.0).unwrap()).value, 7);
    /// assert_eq!(graph.cycles().map(<[usize]>::len).collect::<Vec<_>>(), [2]);
    /// # Ok::<(), callgrind_tools::model::Overflow>(())
    /// ```
    pub fn add_stack(
        &mut self,
        part: &OpenPart,
        frames: impl IntoIterator<Item = (FunctionId, Position)>,
        costs: &[u64],
    ) -> Result<(), Overflow> {
        let entry = self.loose_stacks.entry((part.draft, part.contribution));
        let (_, stacks) = entry.or_insert_with(|| (part.clone(), Stacks::default()));
        let stack = stacks.path(frames.into_iter().map(|(function, at)| Frame::new(function, at)));
        let stack = stack.unwrap_or_else(|| {
            stacks.push(None, Frame::new(FunctionId::UNKNOWN, Position::default()))
        });
        stacks.tally_mut(stack).add_samples(1)?;
        stacks.tally_mut(stack).add_costs(costs)
    }

    /// Keeps no stacks from now on, but only their records.
    pub(crate) fn ignore_stacks(&mut self) {
        self.ignores_stacks = true;
    }

    /// Adds whole stacks, with the self costs and calls that they imply.
    pub(crate) fn add_stacks(
        &mut self,
        part: &OpenPart,
        stacks: &Stacks,
    ) -> Result<StackMap, Overflow> {
        self.add_records(part, stacks)?;
        self.attach_stacks(part, stacks)
    }

    /// As [`add_stacks`](Self::add_stacks), for stacks that are all that `part` gets. Where nothing
    /// is to be added up, trimmed or left out, they are not copied.
    pub(crate) fn adopt_stacks(&mut self, part: &OpenPart, stacks: Stacks) -> Result<(), Overflow> {
        let kept = self.kept_in(part);
        let is_trimmed = |it: &Frame| trimmed(*it, self.detail, kept, &self.symbols) == *it;
        let keeps_samples = self.sample_detail.union(stacks.samples.detail()) == self.sample_detail;
        let is_alone = self.grouping == Grouping::Parts
            || part.contribution == 0 && self.sample_detail == stacks.samples.detail();
        let is_ready = || {
            stacks.frames().all(is_trimmed)
                && !stacks.sums(|it| (!it.is_empty()).into()).contains(&0)
        };
        if self.ignores_stacks || !is_alone || !keeps_samples || !is_ready() {
            return self.add_stacks(part, &stacks).map(drop);
        }
        self.add_records(part, &stacks)?;
        self.flush()?;
        let draft = &mut self.drafts[part.draft];
        draft.stacked.clone_from(&draft.part.totals);
        draft.stacks = stacks;
        Ok(())
    }

    /// Adds the whole stacks behind records that were added apart from them.
    /// A part keeps its stacks only if they hold all its cost.
    pub(crate) fn attach_stacks(
        &mut self,
        part: &OpenPart,
        stacks: &Stacks,
    ) -> Result<StackMap, Overflow> {
        if self.ignores_stacks {
            return Ok(vec![None; stacks.len()]);
        }
        let (kept, draft) = (self.kept_in(part), &mut self.drafts[part.draft]);
        draft.stacked.resize(draft.part.totals.len(), 0);
        for stack in stacks.all() {
            let costs = part.arrange(&stacks.tally(stack).costs, &mut self.arranged)?;
            add_costs(&mut draft.stacked, costs)?;
        }
        let frame_of = |it| trimmed(stacks.frame(it), self.detail, kept, &self.symbols);
        draft.stacks.absorb(stacks, frame_of, |event| part.column(event))
    }
}

/// A frame with only the coordinates that are kept.
fn trimmed(frame: Frame, detail: Detail, kept: Positions, symbols: &Symbols) -> Frame {
    let position = match detail {
        Detail::Function => Position::at_line(symbols.function(frame.function).file, 0),
        _ => kept.trimmed(frame.position),
    };
    Frame { position, ..frame }
}
