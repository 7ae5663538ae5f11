//! A part while inputs are still being added to it.

use super::costs::Column;
use super::{Body, Dumps, Evidence, Header, Overflow, Part, Positions, Stacks, Symbols};

#[derive(Default)]
pub(super) struct Draft {
    pub part: Part,
    pub stacks: Stacks,
    /// By event: the cost that came with stacks.
    pub stacked: Vec<u64>,
    /// Some cost came without stacks, so those of the rest would mislead.
    pub lacks_stacks: bool,
    /// One for each time it was opened.
    pub contributions: Vec<Contribution>,
    /// What all contributions so far have. One without records does not count.
    pub positions: Option<Positions>,
    pub has_mixed_positions: bool,
    /// By process.
    pub dumps: Vec<(u64, Dumps)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Contribution {
    pub evidence: Evidence,
    /// Without calls there is no recursion to know about.
    pub has_calls: bool,
}

impl Draft {
    pub(super) fn limit_positions(&mut self, positions: Positions) {
        let before = self.positions.unwrap_or(positions);
        self.has_mixed_positions |= before != positions;
        self.positions = Some(before.common(positions));
    }

    /// Gives an event that both have the finer of their units, here and in the header of a part that
    /// is about to be added. Tells by what to multiply each of its events.
    pub(super) fn align_units(&mut self, header: &mut Header) -> Result<Vec<u64>, Overflow> {
        self.part.header.separate_namesakes(header);
        let mut factors = vec![1; header.events.len()];
        for (theirs, factor) in factors.iter_mut().enumerate() {
            let Some(index) = self.part.header.counterpart(header, theirs) else { continue };
            let (ours, theirs) = (&mut self.part.header.events[index], &mut header.events[theirs]);
            if let Some(multiple) = theirs.unit().multiple_of(ours.unit()) {
                *factor = multiple;
                theirs.clone_from(ours);
            } else if let Some(factor) = ours.unit().multiple_of(theirs.unit()) {
                ours.clone_from(theirs);
                self.convert(Column { index, factor })?;
            } else if ours.name != theirs.name {
                // Of two spellings, the sum takes the same whichever comes first.
                let kept = if ours.name < theirs.name { ours.clone() } else { theirs.clone() };
                (*ours, *theirs) = (kept.clone(), kept);
            }
        }
        Ok(factors)
    }

    fn convert(&mut self, column: Column) -> Result<(), Overflow> {
        column.convert_in(&mut self.part.totals)?;
        column.convert_in(&mut self.part.header.unselected)?;
        column.convert_in(&mut self.stacked)?;
        for body in self.part.bodies.values_mut() {
            body.open().costs.convert(column)?;
            body.open().calls.convert(column)?;
        }
        let corrections = self.part.corrections.values_mut();
        for cost in corrections.filter_map(|it| it.overcount.get_mut(column.index)) {
            *cost = cost.saturating_mul(column.factor.into());
        }
        self.stacks.convert(column)
    }

    /// Drops the stacks unless they hold all cost, and tells whether any were lost so.
    pub(super) fn drop_partial_stacks(&mut self) -> bool {
        self.stacked.resize(self.part.totals.len(), 0);
        self.lacks_stacks |= self.stacked != self.part.totals;
        self.lacks_stacks && !std::mem::take(&mut self.stacks).is_empty()
    }

    pub(super) fn finish(mut self, symbols: &Symbols) -> Result<Part, Overflow> {
        self.drop_partial_stacks();
        let Self { mut part, stacks, .. } = self;
        part.function_bound = symbols.functions().len();
        if self.contributions.len() > 1 {
            part.mark_sum_of_peaks();
            // The last contribution may have gained a caveat after it was opened.
            part.header.unite_descriptions(&part.header.descriptions.clone());
        }
        part.header.add_dumps(self.dumps);

        let with_calls = self.contributions.iter().filter(|it| it.has_calls);
        part.evidence = with_calls.map(|it| it.evidence).min().unwrap_or_default();
        if part.evidence == Evidence::Pairs {
            part.corrections.retain(|_, correction| correction.keep_what_pairs_need());
        }

        let positions = self.positions.unwrap_or(part.header.positions);
        part.stacks = (!stacks.is_empty()).then_some(stacks);
        if self.has_mixed_positions {
            part.trim(positions)?;
        }
        part.bodies.values_mut().try_for_each(Body::settle)?;
        // The format wants one coordinate at least, and line 0 means unknown.
        part.header.positions = if positions.address { positions } else { Positions::LINE };
        Ok(part)
    }
}
