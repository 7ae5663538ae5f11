//! Gathering some of a part's records on another core.

use super::{Builder, OpenPart};
use crate::model::draft::{Contribution, Draft};
use crate::model::{FileId, FunctionId, Overflow, Part, Positions, add_costs};

/// All that a builder must know of the current function. A fork has no names to look that up in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub(super) function: FunctionId,
    pub(super) file: FileId,
    /// The coordinates that are kept.
    pub(super) kept: Positions,
}

impl Builder {
    /// An empty builder for records of `part`, with the ids of this one. It takes
    /// [`reenter`](Self::reenter) in place of `enter`.
    pub(crate) fn fork(&self, part: &OpenPart) -> Self {
        let own = vec![0; self.drafts[part.draft].part.totals.len()];
        let draft = Draft {
            part: Part { totals: own.clone(), ..Part::default() },
            contributions: vec![Contribution::default()],
            ..Draft::default()
        };
        let part = OpenPart { draft: 0, contribution: 0, ..part.clone() };
        Self { detail: self.detail, drafts: vec![draft], part, own, ..Self::default() }
    }

    pub(crate) fn entry(&self) -> Entry {
        self.entry
    }

    /// Enters a function that the builder of which this is a fork has entered.
    pub(crate) fn reenter(&mut self, entry: Entry) -> Result<(), Overflow> {
        self.flush()?;
        self.entry = entry;
        Ok(())
    }

    /// Adds the records of a fork that was flushed to `part`. The current function stays as it is.
    pub(crate) fn join(&mut self, part: &OpenPart, mut fork: Self) -> Result<(), Overflow> {
        let (draft, forked) = (&mut self.drafts[part.draft], fork.drafts.swap_remove(0));
        if let Some(positions) = forked.positions {
            draft.limit_positions(positions);
        }
        draft.contributions[part.contribution].has_calls |= forked.contributions[0].has_calls;
        add_costs(&mut draft.part.totals, &forked.part.totals)?;
        for (function, correction) in forked.part.corrections {
            draft.part.corrections.entry(function).or_default().absorb(&correction);
        }
        for (function, body) in forked.part.bodies {
            draft.part.bodies.get_or_add(function).absorb(body)?;
        }
        Ok(())
    }
}
