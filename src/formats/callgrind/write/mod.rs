//! The canonical form: sorted by name, with compressed names and absolute positions.
//!
//! It keeps to what KCachegrind, `callgrind_annotate` and gprof2dot all read alike.

mod header;
mod ids;
mod stacks;
mod text;

use std::io::{self, Write};

use header::write_header;
use ids::{Ids, ranks};
use text::Text;

use super::{
    BASIS_COMMENT, CREATOR, DOUBTFUL, EVIDENCE_WORDS, GUESSED_PAIRS, MARK_COMMENT, MARK_WORDS,
    MARKER, NO_CALLER, REENTERS, STACKS, TOTAL_COMMENT,
};
use crate::graph::CallGraph;
use crate::model::{
    Body, Call, Correction, FileId, FunctionId, Jump, Marks, ObjectId, Part, Position, Positions,
    Symbols,
};
use crate::names::Context;

/// Writes the parts of one profile, to one file or to many.
pub(crate) struct Writer<'a> {
    symbols: &'a Symbols,
    /// The place of each file, and of each function, in the order of their names.
    file_ranks: Vec<u32>,
    function_ranks: Vec<u32>,
    object_ids: Ids,
    file_ids: Ids,
    function_ids: Ids,
    positions: Positions,
    /// The latest `ob=`, and the latest `fl=` unless an `fi=` followed it.
    object: Option<ObjectId>,
    file: Option<FileId>,
    text: Text,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(symbols: &'a Symbols) -> Self {
        let object_ranks = ranks(symbols.objects().map(|id| symbols.object(id)));
        let file_ranks = ranks(symbols.files().map(|id| symbols.file(id)));
        let function_ranks = ranks(symbols.functions().map(|id| {
            let function = symbols.function(id);
            let place = (object_ranks[function.object.index()], file_ranks[function.file.index()]);
            (place, symbols.name(function.name))
        }));
        Self {
            symbols,
            object_ids: Ids::new(object_ranks.len()),
            file_ids: Ids::new(file_ranks.len()),
            // The last is for the stand-in caller.
            function_ids: Ids::new(function_ranks.len() + 1),
            file_ranks,
            function_ranks,
            positions: Positions::LINE,
            object: None,
            file: None,
            text: Text::default(),
        }
    }

    /// Writes one file.
    pub(crate) fn write<'p>(
        &mut self,
        parts: impl IntoIterator<Item = &'p Part>,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        self.text.clear();
        self.text.add(MARKER).add("\nversion: 1\ncreator: ").add(CREATOR).add("\n");
        for part in parts {
            self.start_part(part);
            let mut bodies: Vec<_> = part.bodies().collect();
            bodies.sort_unstable_by_key(|(function, _)| self.function_ranks[function.index()]);
            for (function, body) in bodies {
                self.start_function(function);
                if let Some(correction) = part.correction(function) {
                    self.write_total(function, body, correction);
                }
                self.write_body(function, body);
                self.text.pass_on_if_long(output)?;
            }
            self.write_stand_in_caller(part);
            if let Some(stacks) = part.stacks() {
                self.write_stacks(stacks, output)?;
            }
            self.text.add("\ntotals:").costs(part.totals());
        }
        self.text.pass_on(output)
    }

    /// KCachegrind forgets all ids at each part, so each part defines its own.
    fn start_part(&mut self, part: &Part) {
        self.object_ids.clear();
        self.file_ids.clear();
        self.function_ids.clear();
        (self.object, self.file) = (None, None);
        self.positions = part.header().positions;
        write_header(&mut self.text, part.header());
        self.text.add("summary:").costs(part.totals());
        let evidence = EVIDENCE_WORDS.iter().find(|it| it.0 == part.evidence() && part.has_calls());
        if let Some(basis) = part.stacks().map(|_| STACKS).or(evidence.map(|it| it.1)) {
            self.text.add(BASIS_COMMENT).add(" ").add(basis).add("\n");
        }
    }

    fn start_function(&mut self, id: FunctionId) {
        let function = self.symbols.function(id);
        self.start_block(function.object, function.file);
        self.name_function("fn=", id);
    }

    fn start_block(&mut self, object: ObjectId, file: FileId) {
        self.text.add("\n");
        if self.object.replace(object) != Some(object) {
            self.name_object("ob=", object);
        }
        if self.file.replace(file) != Some(file) {
            self.name_file("fl=", file);
        }
    }

    fn write_total(&mut self, function: FunctionId, body: &Body, correction: &Correction) {
        if correction.has_overcount() {
            self.text.add(TOTAL_COMMENT).costs(&correction.total(body.rows()));
        }
        if correction.is_doubtful && !self.is_inner_level(function) {
            self.text.add(TOTAL_COMMENT).add(" ").add(DOUBTFUL).add("\n");
        }
        if correction.has_guessed_pairs {
            self.text.add(TOTAL_COMMENT).add(" ").add(GUESSED_PAIRS).add("\n");
        }
    }

    /// The name of such a function says all that a comment would.
    fn is_inner_level(&self, function: FunctionId) -> bool {
        Context::is_inner_level(self.symbols.name_of(function))
    }

    fn write_stand_in_caller(&mut self, part: &Part) {
        let mut calls = CallGraph::new(part).partly_called();
        if calls.is_empty() {
            return;
        }
        calls.sort_unstable_by_key(|(callee, _)| self.function_ranks[callee.index()]);
        self.start_block(ObjectId::UNKNOWN, FileId::UNKNOWN);
        let index = self.function_ranks.len();
        self.function_ids.write(self.text.add("fn="), index, || NO_CALLER.into());
        for (callee, costs) in calls {
            // `callgrind_annotate` takes the cost of no calls for self cost.
            self.write_call(&Call::new(Position::default(), callee, 1), &costs);
        }
    }

    /// The function's own file comes first, then those of its inlined code.
    fn write_body(&mut self, function: FunctionId, body: &Body) {
        let own_file = self.symbols.function(function).file;
        let place = |file: FileId| (file != own_file, self.file_ranks[file.index()], file);
        let order = |at: Position| (place(at.file), at.address, at.line);

        let mut calls: Vec<_> = body.calls().collect();
        calls.sort_by_key(|(call, _)| (order(call.site), self.function_ranks[call.callee.index()]));
        let mut jumps: Vec<_> = body.jumps().collect();
        jumps.sort_by_key(|jump| (order(jump.source), order(jump.target)));

        let mut files: Vec<_> = body.files().collect();
        files.sort_unstable_by_key(|&file| place(file));
        files.dedup();

        let mut calls = calls.into_iter().peekable();
        let mut jumps = jumps.into_iter().peekable();
        for file in files {
            if file != own_file {
                self.name_file("fi=", file);
                self.file = None;
            }
            for (at, costs) in body.costs_in(file) {
                self.text.position(self.positions, at.address, at.line).costs(costs);
            }
            while let Some((call, costs)) = calls.next_if(|(call, _)| call.site.file == file) {
                self.write_call(call, costs);
            }
            while let Some(jump) = jumps.next_if(|jump| jump.source.file == file) {
                self.write_jump(jump);
            }
        }
    }

    fn write_call(&mut self, call: &Call, costs: &[u64]) {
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
        self.name_object("cob=", callee.object);
        self.name_file("cfi=", callee.file);
        self.name_function("cfn=", call.callee);
        self.text.add("calls=").number(call.count).add(" ");
        self.text.position(self.positions, call.target_address, call.target_line).add("\n");
        self.text.position(self.positions, call.site.address, call.site.line).costs(costs);
    }

    fn write_jump(&mut self, jump: &Jump) {
        if jump.target.file != jump.source.file {
            self.name_file("jfi=", jump.target.file);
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

    fn name_object(&mut self, key: &str, id: ObjectId) {
        self.object_ids.write(self.text.add(key), id.index(), || self.symbols.object(id));
    }

    fn name_file(&mut self, key: &str, id: FileId) {
        self.file_ids.write(self.text.add(key), id.index(), || self.symbols.file(id));
    }

    fn name_function(&mut self, key: &str, id: FunctionId) {
        self.function_ids.write(self.text.add(key), id.index(), || self.symbols.name_of(id));
    }
}
