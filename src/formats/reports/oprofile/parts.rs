//! Sending the counts of a row to the right parts.

use rustc_hash::FxHashMap;

use super::preamble::Groups;
use crate::model::{Builder, Caveat, FunctionId, OpenPart, Overflow, Positions};

/// Opens a part for each program and class of samples when it first has any.
pub(super) struct Parts {
    groups: Groups,
    positions: Positions,
    has_calls: bool,
    /// By class, and then by program.
    open: Vec<FxHashMap<Vec<u8>, OpenPart>>,
}

/// The columns that go to one part: all of them if they are events, or else the one of its class.
#[derive(Clone, Copy)]
pub(super) struct PartColumns {
    pub class: usize,
    width: usize,
}

impl PartColumns {
    pub(super) fn of(self, counts: &[u64]) -> &[u64] {
        &counts[self.class..][..self.width]
    }

    pub(super) fn has_samples(self, counts: &[u64]) -> bool {
        self.of(counts).iter().any(|&count| count > 0)
    }
}

impl Parts {
    pub(super) fn new(groups: Groups, positions: Positions, has_calls: bool) -> Self {
        let classes = if let Groups::Classes(headers) = &groups { headers.len() } else { 1 };
        Self { groups, positions, has_calls, open: vec![FxHashMap::default(); classes] }
    }

    pub(super) fn column_sets(&self) -> impl Iterator<Item = PartColumns> + use<> {
        let width = if let Groups::Events(header) = &self.groups { header.events.len() } else { 1 };
        (0..self.open.len()).map(move |class| PartColumns { class, width })
    }

    /// Makes a function of a program the builder's current one.
    pub(super) fn enter(
        &mut self,
        columns: PartColumns,
        program: &[u8],
        function: FunctionId,
        builder: &mut Builder,
    ) -> Result<(), Overflow> {
        let open = &mut self.open[columns.class];
        if !open.contains_key(program) {
            let mut header = match &self.groups {
                Groups::Events(header) => header.as_ref().clone(),
                Groups::Classes(headers) => headers[columns.class].clone(),
            };
            header.set_program(program);
            header.positions = self.positions;
            if self.has_calls {
                header.add(Caveat::CallsAreSamples);
            }
            open.insert(program.to_vec(), builder.open_part(header));
        }
        builder.enter(&open[program], function)
    }
}
