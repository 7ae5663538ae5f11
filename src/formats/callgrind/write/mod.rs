//! The canonical form: sorted by name, with compressed names and absolute positions.
//!
//! It keeps to what KCachegrind, `callgrind_annotate` and gprof2dot all read alike.

mod ahead;
mod chunk;
mod header;
mod ids;
mod samples;
mod stacks;
mod text;

use std::hint::black_box;
use std::io::{self, Write};
use std::sync::Arc;

use bstr::BStr;

use super::{BASIS_COMMENT, CREATOR, EVIDENCE_WORDS, MARKER, NO_CALLER, STACKS};
use crate::graph::partly_called;
use crate::model::{
    Body, Call, CanonicalOrder, ColdSort, FileId, FunctionId, ObjectId, Part, Position, Positions,
    Symbols, side_by_side,
};
use chunk::{NameReference, OutputChunk};
use header::write_header;
use ids::Ids;
use text::Text;

/// About 100 KB of text, which is worth the handing over between cores.
const RECORDS_PER_CHUNK: usize = 5_000;

/// Writes the parts of one profile, to one file or to many.
pub(crate) struct Writer<'a> {
    symbols: &'a Symbols,
    order: Arc<CanonicalOrder>,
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
        Self {
            symbols,
            order: Arc::new(CanonicalOrder::new(symbols)),
            object_ids: Ids::new(symbols.objects().len()),
            file_ids: Ids::new(symbols.files().len()),
            // The last is for the stand-in caller.
            function_ids: Ids::new(symbols.functions().len() + 1),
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
        let mut has_command = false;
        for part in parts {
            self.start_part(part, has_command);
            has_command |= part.header().command.is_some();
            self.write_records(part, output)?;
            if let Some(stacks) = part.stacks() {
                self.write_stacks(stacks, output)?;
            }
            self.text.add("\ntotals:").costs(part.totals());
        }
        self.text.pass_on(output)
    }

    /// KCachegrind forgets all ids at each part, so each part defines its own.
    fn start_part(&mut self, part: &Part, has_command: bool) {
        self.object_ids.clear();
        self.file_ids.clear();
        self.function_ids.clear();
        (self.object, self.file) = (None, None);
        self.positions = part.header().positions;
        write_header(&mut self.text, part.header(), has_command);
        self.text.add("summary:").costs(part.totals());
        let evidence = EVIDENCE_WORDS.iter().find(|it| it.0 == part.evidence() && part.has_calls());
        if let Some(basis) = part.stacks().map(|_| STACKS).or(evidence.map(|it| it.1)) {
            self.text.add(BASIS_COMMENT).add(" ").add(basis).add("\n");
        }
    }

    fn write_records(&mut self, part: &Part, output: &mut dyn Write) -> io::Result<()> {
        let (symbols, order, positions) = (self.symbols, Arc::clone(&self.order), self.positions);
        let bodies = order.bodies(part);
        let chunks = chunks(&bodies);
        let spell =
            |bodies| OutputChunk::new(symbols, &order, positions).with_functions(part, bodies);
        let records = RECORDS_PER_CHUNK * (chunks.len().max(1) - 1);
        let mut write = |chunk| {
            self.fill_in(chunk);
            self.text.pass_on_if_long(output)
        };
        let write_all = || match chunks.len() {
            ..=1 => write(spell(&bodies)),
            _ => ahead::in_order(chunks, spell, write),
        };
        let (written, partly_called) = side_by_side(records, write_all, || partly_called(part));
        written.map(|()| self.write_stand_in_caller(partly_called))
    }

    fn fill_in(&mut self, OutputChunk { text, gaps, .. }: OutputChunk) {
        self.prefetch_new_names(&gaps);
        let mut done = 0;
        for (place, mention) in gaps {
            self.text.add_bytes(&text.bytes()[done..place]);
            done = place;
            match mention {
                NameReference::Function(function) => self.start_function(function),
                NameReference::InlinedFile(file) => {
                    self.name_file("fi=", file);
                    self.file = None;
                }
                NameReference::Callee(id, current_file) => {
                    let callee = self.symbols.function(id);
                    self.name_object("cob=", callee.object);
                    // `callgrind_annotate` cuts its own folder from `fl=`, but not from `cfi=`.
                    if callee.file != current_file {
                        self.name_file("cfi=", callee.file);
                    }
                    self.name_function("cfn=", id);
                }
                NameReference::JumpFile(file) => self.name_file("jfi=", file),
            }
        }
        self.text.add_bytes(&text.bytes()[done..]);
    }

    /// The names lie all over the memory, and waiting for each in turn takes longer than copying it.
    fn prefetch_new_names(&self, gaps: &[(usize, NameReference)]) {
        let functions = gaps.iter().filter_map(|(_, mention)| match *mention {
            NameReference::Function(id) | NameReference::Callee(id, _) => Some(id),
            _ => None,
        });
        let new =
            Vec::from_iter(functions.filter(|id| self.function_ids.get(id.index()).is_none()));
        let names = Vec::from_iter(new.into_iter().map(|id| self.symbols.name_of(id)));
        let some_bytes =
            |name: &&BStr| [0, 1, 2, 3].map(|third| name[third * (name.len() - 1) / 3]);
        black_box(names.iter().flat_map(some_bytes).max());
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

    fn write_stand_in_caller(&mut self, mut calls: Vec<(FunctionId, Vec<u64>)>) {
        if calls.is_empty() {
            return;
        }
        let order = Arc::clone(&self.order);
        calls.cold_sort_by_key(|&(callee, _)| order.rank(callee));
        self.start_block(ObjectId::UNKNOWN, FileId::UNKNOWN);
        self.function_ids
            .write(self.text.add("fn="), self.symbols.functions().len(), || NO_CALLER.into());
        let mut chunk = OutputChunk::new(self.symbols, &order, self.positions);
        for (callee, costs) in calls {
            // `callgrind_annotate` takes the cost of no calls for self cost.
            chunk.write_call(&Call::new(Position::default(), callee, 1), &costs);
        }
        self.fill_in(chunk);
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

fn chunks<'a, 'b>(bodies: &'a [(FunctionId, &'b Body)]) -> Vec<&'a [(FunctionId, &'b Body)]> {
    let mut records = 0;
    let is_last = |(_, body): &(FunctionId, &Body)| {
        records += 1 + body.rough_len();
        records >= RECORDS_PER_CHUNK && std::mem::take(&mut records) > 0
    };
    bodies.split_inclusive(is_last).collect()
}
