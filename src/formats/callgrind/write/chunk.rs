//! The records of some functions as text, with gaps for the names.
//!
//! The id of a name depends on all output before it. The rest can be formatted on any thread. So an
//! [`OutputChunk`] notes a [`NameReference`] for each gap, and the writer fills the gaps in order.

use super::text::Text;
use crate::formats::callgrind::{
    DOUBTFUL, GUESSED_PAIRS, MARK_COMMENT, MARK_WORDS, REENTERS, SHARED_SELF_COMMENT, TOTAL_COMMENT,
};
use crate::model::{
    Body, Call, CanonicalOrder, Correction, FileId, FunctionId, Jump, Marks, Part, Positions,
    SortedBody, Symbols, prefetched,
};
use crate::names::Context;

/// Of text, and seldom exceeded.
const BYTES_PER_RECORD: usize = 40;

/// The lines that a gap stands for.
#[derive(Clone, Copy)]
pub(super) enum NameReference {
    Function(FunctionId),
    InlinedFile(FileId),
    /// With the file of the call.
    Callee(FunctionId, FileId),
    JumpFile(FileId),
}

pub(super) struct OutputChunk<'a> {
    symbols: &'a Symbols,
    order: &'a CanonicalOrder,
    positions: Positions,
    pub text: Text,
    /// Each with its place in `text`.
    pub gaps: Vec<(usize, NameReference)>,
}

impl<'a> OutputChunk<'a> {
    pub(super) fn new(
        symbols: &'a Symbols,
        order: &'a CanonicalOrder,
        positions: Positions,
    ) -> Self {
        Self { symbols, order, positions, text: Text::default(), gaps: Vec::new() }
    }

    pub(super) fn with_functions(mut self, part: &Part, bodies: &[(FunctionId, &Body)]) -> Self {
        let mut sorted = SortedBody::default();
        self.text.reserve(
            BYTES_PER_RECORD * bodies.iter().map(|(_, body)| body.rough_len()).sum::<usize>(),
        );
        for (function, body) in prefetched(bodies) {
            self.mention(NameReference::Function(function));
            if let Some(correction) = part.correction(function) {
                self.write_total(function, body, correction);
            }
            self.write_body(function, body, &mut sorted);
        }
        self
    }

    fn mention(&mut self, mention: NameReference) {
        self.gaps.push((self.text.bytes().len(), mention));
    }

    fn write_total(&mut self, function: FunctionId, body: &Body, correction: &Correction) {
        if correction.has_overcount() {
            self.text.add(TOTAL_COMMENT).costs(&correction.total(body));
        }
        if correction.is_doubtful && !self.is_inner_level(function) {
            self.text.add(TOTAL_COMMENT).add(" ").add(DOUBTFUL).add("\n");
        }
        if correction.has_guessed_pairs {
            self.text.add(TOTAL_COMMENT).add(" ").add(GUESSED_PAIRS).add("\n");
        }
        if correction.has_shared_self {
            self.text.add(SHARED_SELF_COMMENT).add("\n");
        }
    }

    /// The name of an inner recursion level, such as `f'2`, already says what a marker comment
    /// would.
    fn is_inner_level(&self, function: FunctionId) -> bool {
        Context::is_inner_level(self.symbols.name_of(function))
    }

    fn write_body(&mut self, function: FunctionId, body: &Body, sorted: &mut SortedBody) {
        let own_file = self.symbols.function(function).file;
        self.order.sort_body(own_file, body, sorted);
        let (mut calls, mut jumps) = (sorted.calls().peekable(), sorted.jumps.iter().peekable());
        for &file in &sorted.files {
            if file != own_file {
                self.mention(NameReference::InlinedFile(file));
            }
            body.visit_costs_in(file, |at, costs| {
                self.text.position(self.positions, at.address, at.line).costs(costs);
            });
            while let Some((call, costs)) = calls.next_if(|(call, _)| call.site.file == file) {
                self.write_call(call, costs);
            }
            while let Some(jump) = jumps.next_if(|jump| jump.source.file == file) {
                self.write_jump(jump);
            }
        }
    }

    pub(super) fn write_call(&mut self, call: &Call, costs: &[u64]) {
        let reenters = call.reenters && !self.is_inner_level(call.callee);
        if call.marks != Marks::NONE || reenters {
            self.text.add(MARK_COMMENT);
            for (_, word) in MARK_WORDS.iter().filter(|(mark, _)| call.marks.contains(*mark)) {
                self.text.add(" ").add(word);
            }
            if reenters {
                self.text.add(" ").add(REENTERS);
            }
            self.text.add("\n");
        }
        self.mention(NameReference::Callee(call.callee, call.site.file));
        self.text.add("calls=").number(call.count).add(" ");
        self.text.position(self.positions, call.target_address, call.target_line).add("\n");
        self.text.position(self.positions, call.site.address, call.site.line).costs(costs);
    }

    fn write_jump(&mut self, jump: &Jump) {
        if jump.target.file != jump.source.file {
            self.mention(NameReference::JumpFile(jump.target.file));
        }
        match jump.executed {
            Some(executed) => self.text.add("jcnd=").number(jump.taken).add("/").number(executed),
            None => self.text.add("jump=").number(jump.taken),
        };
        self.text
            .add(" ")
            .position(self.positions, jump.target.address, jump.target.line)
            .add("\n");
        self.text.position(self.positions, jump.source.address, jump.source.line).add("\n");
    }
}
