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

use std::io::{self, Write};
use std::ops::Range;

use super::{BASIS_COMMENT, CREATOR, EVIDENCE_WORDS, MARKER, STACKS};
use crate::graph::partly_called;
use crate::model::{
    Body, Call, CanonicalOrder, ColdSort, FileId, FunctionId, ObjectId, Part, Position, Positions,
    Symbols, side_by_side,
};
use chunk::{Gap, OutputChunk, Spelling};
use header::write_header;
use ids::{Given, Ids, Named};
use text::Text;

/// About 200 KB of text, which is worth the handing over between cores.
const RECORDS_PER_CHUNK: usize = 5_000;

/// Writes the parts of one profile, to one file or to many.
pub(crate) struct Writer<'a> {
    symbols: &'a Symbols,
    order: CanonicalOrder,
    ids: Ids,
    given: Given,
    positions: Positions,
    text: Text,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(symbols: &'a Symbols) -> Self {
        Self {
            symbols,
            order: CanonicalOrder::new(symbols),
            ids: Ids::new(symbols),
            given: Given::default(),
            positions: Positions::LINE,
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
        let parts = Vec::from_iter(parts);
        // No reader would take the file.
        parts.iter().try_for_each(|part| part.header().check_events()).map_err(io::Error::other)?;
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
        self.given.take_back(&self.ids);
        self.positions = part.header().positions;
        write_header(&mut self.text, part.header(), has_command);
        self.text.add("summary:").costs(part.totals());
        let evidence = EVIDENCE_WORDS.iter().find(|it| it.0 == part.evidence() && part.has_calls());
        if let Some(basis) = part.stacks().map(|_| STACKS).or(evidence.map(|it| it.1)) {
            self.text.add(BASIS_COMMENT).add(" ").add(basis).add("\n");
        }
    }

    fn write_records(&mut self, part: &Part, output: &mut dyn Write) -> io::Result<()> {
        let Self { symbols, order, ids, given, positions, text } = self;
        let spelling = Spelling { symbols, order, ids, positions: *positions };
        let bodies = order.bodies(part);
        let chunks = chunks(&bodies);
        let records = RECORDS_PER_CHUNK * chunks.len().saturating_sub(1);
        let spell = |range: Range<usize>| {
            OutputChunk::new(spelling, bodies[..range.start].last())
                .with_functions(part, &bodies[range])
        };
        let mut write = |chunk| {
            fill_in(chunk, ids, given, text);
            text.pass_on_if_long(output)
        };
        let write_all = || match chunks.len() {
            ..=1 => write(spell(0..bodies.len())),
            _ => ahead::in_order(chunks, spell, &mut write),
        };
        let (written, mut uncalled) = side_by_side(records, write_all, || partly_called(part));
        written?;

        let mut stand_in = OutputChunk::new(spelling, bodies.last());
        if !uncalled.is_empty() {
            stand_in.start_block(ObjectId::UNKNOWN, FileId::UNKNOWN, Named::NoCaller);
        }
        uncalled.cold_sort_by_key(|&(callee, _)| order.rank(callee));
        for (callee, costs) in uncalled {
            // `callgrind_annotate` takes the cost of no calls for self cost.
            stand_in.write_call(&Call::new(Position::default(), callee, 1), &costs);
        }
        write(stand_in)
    }
}

fn fill_in(chunk: OutputChunk, ids: &Ids, given: &mut Given, text: &mut Text) {
    let (bytes, mut done) = (chunk.text.bytes(), 0);
    for Gap { named, definition } in chunk.gaps {
        let known = ids.get(named);
        text.add_bytes(&bytes[done..definition.start]);
        text.id(known.unwrap_or_else(|| given.give(named, ids)));
        done = if known.is_some() { definition.end } else { definition.start };
    }
    text.add_bytes(&bytes[done..]);
}

fn chunks(bodies: &[(FunctionId, &Body)]) -> Vec<Range<usize>> {
    let (mut records, mut start) = (0, 0);
    let is_last = |(_, body): &(FunctionId, &Body)| {
        records += 1 + body.rough_len();
        records >= RECORDS_PER_CHUNK && std::mem::take(&mut records) > 0
    };
    let range = |chunk: &[_]| {
        start += chunk.len();
        start - chunk.len()..start
    };
    bodies.split_inclusive(is_last).map(range).collect()
}
