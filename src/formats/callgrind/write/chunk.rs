//! The records of some functions as text, which any thread can format.
//!
//! The id of a name depends on all output before it. Where a name has none yet, an [`OutputChunk`]
//! leaves a [`Gap`], and the writer fills those in order.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::ids::{Ids, Named};
use super::text::Text;
use crate::formats::callgrind::{
    DOUBTFUL, GUESSED_PAIRS, MARK_COMMENT, MARK_WORDS, REENTERS, SHARED_SELF_COMMENT, TOTAL_COMMENT,
};
use crate::model::{
    Body, Call, CanonicalOrder, Correction, FileId, Function, FunctionId, Jump, Marks, ObjectId,
    Part, Positions, SortedBody, Symbols, prefetched,
};
use crate::names::Context;

/// Of text, and seldom exceeded.
const BYTES_PER_RECORD: usize = 40;

/// What all chunks of a part go by.
#[derive(Clone, Copy)]
pub(super) struct Spelling<'a> {
    pub symbols: &'a Symbols,
    pub order: &'a CanonicalOrder,
    pub ids: &'a Ids,
    pub positions: Positions,
}

pub(super) struct Gap {
    pub named: Named,
    /// The id belongs before this text, which defines it and goes if an earlier chunk has done so.
    pub definition: Range<usize>,
}

pub(super) struct OutputChunk<'a> {
    symbols: &'a Symbols,
    order: &'a CanonicalOrder,
    ids: &'a Ids,
    positions: Positions,
    /// The latest `ob=`, and the latest `fl=` unless an `fi=` followed it.
    object: Option<ObjectId>,
    file: Option<FileId>,
    defined: FxHashSet<Named>,
    pub text: Text,
    pub gaps: Vec<Gap>,
}

impl<'a> OutputChunk<'a> {
    /// `before` is the function that it follows.
    pub(super) fn new(
        Spelling { symbols, order, ids, positions }: Spelling<'a>,
        before: Option<&(FunctionId, &Body)>,
    ) -> Self {
        let before = before.map(|&(function, body)| (symbols.function(function), body));
        let object = before.map(|(function, _)| function.object);
        let before = before.filter(|(function, body)| body.files().all(|it| it == function.file));
        let file = before.map(|(function, _)| function.file);
        let (defined, text, gaps) = Default::default();
        Self { symbols, order, ids, positions, object, file, defined, text, gaps }
    }

    pub(super) fn with_functions(mut self, part: &Part, bodies: &[(FunctionId, &Body)]) -> Self {
        let mut sorted = SortedBody::default();
        let records: usize = bodies.iter().map(|(_, body)| 1 + body.rough_len()).sum();
        self.text.reserve(BYTES_PER_RECORD * records);
        for (function, body) in prefetched(bodies) {
            let Function { object, file, .. } = self.symbols.function(function);
            self.start_block(object, file, Named::Function(function));
            if let Some(correction) = part.correction(function) {
                self.write_total(function, body, correction);
            }
            self.write_body(function, body, &mut sorted);
        }
        self
    }

    pub(super) fn start_block(&mut self, object: ObjectId, file: FileId, function: Named) {
        self.text.add("\n");
        if self.object.replace(object) != Some(object) {
            self.write_name("ob=", Named::Object(object));
        }
        if self.file.replace(file) != Some(file) {
            self.write_name("fl=", Named::File(file));
        }
        self.write_name("fn=", function);
    }

    #[inline(always)]
    fn write_name(&mut self, key: &str, named: Named) {
        self.text.add(key);
        match self.ids.get(named) {
            Some(id) => _ = self.text.id(id),
            None => self.leave_gap(named),
        }
        self.text.add("\n");
    }

    fn leave_gap(&mut self, named: Named) {
        let start = self.text.bytes().len();
        if self.defined.insert(named) {
            self.text.add(" ").name(named.name(self.symbols));
        }
        self.gaps.push(Gap { named, definition: start..self.text.bytes().len() });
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
                self.write_name("fi=", Named::File(file));
                self.file = None;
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
        let callee = self.symbols.function(call.callee);
        self.write_name("cob=", Named::Object(callee.object));
        // `callgrind_annotate` cuts its own folder from `fl=`, but not from `cfi=`.
        if callee.file != call.site.file {
            self.write_name("cfi=", Named::File(callee.file));
        }
        self.write_name("cfn=", Named::Function(call.callee));
        self.text.add("calls=").number(call.count).add(" ");
        self.text.position(self.positions, call.target_address, call.target_line).add("\n");
        self.text.position(self.positions, call.site.address, call.site.line).costs(costs);
    }

    fn write_jump(&mut self, jump: &Jump) {
        if jump.target.file != jump.source.file {
            self.write_name("jfi=", Named::File(jump.target.file));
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
