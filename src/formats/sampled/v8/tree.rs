//! From V8's nodes to stacks, with a stack for each line that has ticks.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::frame::Node;
use super::scripts::{Scripts, SourceLine};
use crate::formats::input::state::ReadState;
use crate::model::{
    ColdSort, Frame, FunctionId, Header, IndexMap, IndexSet, Position, StackId, Stacks,
};

/// A line of inlined code is looked for in this many of the functions below its host.
const MOST_CALLEES: usize = 256;

pub(super) struct Tree<'a> {
    nodes: &'a [Node],
    /// By node. Each frame is at the first line of its function.
    pub stacks: Vec<StackId>,
    scripts: Scripts<'a>,
    /// By node: an index among the functions of `scripts`. The others are by that index.
    functions: Vec<usize>,
    callees: Vec<IndexSet<usize>>,
    extents: Vec<Option<RangeInclusive<u32>>>,
    /// By function and line of its ticks.
    positions: FxHashMap<(usize, i64), Option<Position>>,
}

impl<'a> Tree<'a> {
    pub(super) fn new(
        nodes: &'a [Node],
        process: Option<u64>,
        stacks: &mut Stacks,
        header: &mut Header,
        state: &mut ReadState,
    ) -> Self {
        let (scripts, functions) = Scripts::new(nodes.iter().map(|node| &node.frame), state);
        scripts.describe(header, state);
        let names = Vec::from_iter(scripts.functions.iter().map(|function| scripts.name(function)));
        let declared = Vec::from_iter(
            scripts.functions.iter().zip(&names).map(|(it, name)| scripts.declared(it, name)),
        );
        let ids = state.declare_in_process(&declared, process);

        let (mut stack_of, mut callees) =
            (Vec::with_capacity(nodes.len()), vec![IndexSet::default(); ids.len()]);
        for (node, &index) in nodes.iter().zip(&functions) {
            let function = if node.is_root() { FunctionId::UNKNOWN } else { ids[index] };
            let file = state.builder.symbols.function(function).file;
            let has_lines = scripts.has_lines(scripts.functions[index].script);
            let line = if has_lines { declared[index].line } else { 0 };
            let frame = Frame::new(function, Position::at_line(file, line));
            let caller = node.parent.filter(|&parent| !nodes[parent].is_root());
            stack_of.push(stacks.push(caller.map(|caller| stack_of[caller]), frame));
            if let Some(caller) = caller {
                callees[functions[caller]].insert(index);
            }
        }
        let extents = scripts.functions.iter().map(|function| scripts.extent(function)).collect();
        Self {
            nodes,
            stacks: stack_of,
            scripts,
            functions,
            callees,
            extents,
            positions: FxHashMap::default(),
        }
    }

    /// The stacks of a node at each of its lines, with their ticks. There is at least one.
    pub(super) fn lines_of(
        &mut self,
        node: usize,
        stacks: &mut Stacks,
        state: &mut ReadState,
    ) -> Vec<(StackId, u64)> {
        let (own, function) = (self.stacks[node], self.functions[node]);
        let mut lines = IndexMap::default();
        let mut ticks = self.nodes[node].lines.clone();
        ticks.cold_sort_by_key(|it| it.line);
        for ticks in ticks {
            let position =
                self.positions.get(&(function, ticks.line)).copied().unwrap_or_else(|| {
                    let (path, line) = self.source_line(function, ticks.line)?;
                    Some(Position::at_line(state.builder.symbols.add_file(path), line))
                });
            self.positions.insert((function, ticks.line), position);
            let frame = position.map(|position| Frame { position, ..stacks.frame(own) });
            let stack = frame.map_or(own, |frame| stacks.push(stacks.parent(own), frame));
            *lines.entry(stack).or_default() += u64::from(ticks.ticks);
        }
        if lines.is_empty() { vec![(own, 1)] } else { lines.into_iter().collect() }
    }

    /// A function's ticks hold those of the callees that were inlined into it, which may lie in
    /// another script. Only the number of their line is given.
    fn source_line(&self, function: usize, line: i64) -> Option<SourceLine<'_>> {
        let line = u32::try_from(line.checked_sub(1)?).ok()?;
        let (own, script_of) =
            (self.extents[function].as_ref()?, |it: usize| self.scripts.functions[it].script);
        if own.contains(&line) {
            return self
                .scripts
                .source_line(script_of(function), line)
                .filter(|_| line > *own.start());
        }
        let below = self.callees[function].iter().flat_map(|&it| &self.callees[it]);
        let callees = self.callees[function].iter().chain(below).take(MOST_CALLEES);
        let holders = callees
            .filter(|&&it| self.extents[it].as_ref().is_some_and(|lines| lines.contains(&line)));
        match IndexSet::from_iter(holders.map(|&it| script_of(it))).as_slice() {
            scripts if scripts.len() == 1 => self.scripts.source_line(scripts[0], line),
            _ if self.scripts.is_self_contained(script_of(function)) => {
                self.scripts.source_line(script_of(function), line)
            }
            _ => None,
        }
    }
}
