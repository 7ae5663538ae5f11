//! All events of a part on stacks, for formats that hold nothing but samples.

use rustc_hash::FxHashMap;

use crate::analysis::{Paths, View};
use crate::model::{
    Frame, Function, FunctionId, Metric, Overflow, Part, Position, Stacks, Symbols,
};
use crate::names::Fold;

/// Stacks whose costs add up exactly to the totals of their part.
pub struct WholeStacks<'a> {
    pub(crate) part: &'a Part,
    /// Those of the part, and the folded names.
    pub(crate) symbols: Symbols,
    pub(crate) stacks: Stacks,
    /// Whether the cost of any stack is a guess.
    pub has_shares: bool,
}

/// The self cost of a function that no path has taken yet, by position.
type Unplaced = Vec<(Position, u64)>;

impl<'a> WholeStacks<'a> {
    /// The part's own stacks, or else the [`Paths`] of each event, with their `fold` and `percent`.
    pub fn new(
        symbols: &Symbols,
        part: &'a Part,
        fold: Fold,
        percent: f64,
    ) -> Result<Self, Overflow> {
        let mut whole =
            Self { part, symbols: symbols.clone(), stacks: Stacks::default(), has_shares: false };
        let mut fold_name = |function| whole.adopt(symbols, function, fold);
        let folded: FxHashMap<_, _> =
            symbols.functions().map(|function| (function, fold_name(function))).collect();
        if let Some(stacks) = part.stacks() {
            let frame =
                |stack| Frame { function: folded[&stacks.function(stack)], ..stacks.frame(stack) };
            whole.stacks = stacks.with_frames(frame)?;
            return Ok(whole);
        }
        for event in (0..part.totals().len()).filter(|&event| part.totals()[event] > 0) {
            let metric = Metric::of_column(part.header(), event);
            let mut unplaced: FxHashMap<_, Unplaced> = FxHashMap::default();
            for (function, body) in part.bodies() {
                let unplaced = unplaced.entry(folded[&function]).or_default();
                body.visit_costs(|position, costs| {
                    let cost = metric.of(costs);
                    if cost > 0 {
                        unplaced.push((position, cost));
                    }
                });
            }
            let view = View::new(symbols, part, vec![metric], true);
            whole.add_paths(&Paths::new(&view, fold, percent), event, unplaced)?;
        }
        Ok(whole)
    }

    /// Adds the paths as stacks. The self cost of a function's lines is assigned to its paths one
    /// line after another, so that each line keeps its cost.
    fn add_paths(
        &mut self,
        paths: &Paths,
        event: usize,
        mut unplaced: FxHashMap<FunctionId, Unplaced>,
    ) -> Result<(), Overflow> {
        self.has_shares |= paths.has_shares;
        let (mut stack_of, mut adopted) = (Vec::new(), FxHashMap::default());
        for (parent, function, mut own) in paths.iter() {
            let function = *adopted
                .entry(function)
                .or_insert_with(|| self.adopt(&paths.symbols, function, Fold::default()));
            let parent = parent.map(|parent: usize| stack_of[parent]);
            let nowhere = Position::at_line(self.symbols.function(function).file, 0);
            stack_of.push(self.stacks.push(parent, Frame::new(function, nowhere)));

            let lines = unplaced.entry(function).or_default();
            let (had_choice, takes_any) = (lines.len() > 1, own > 0);
            while own > 0 {
                // What is left after the last line is the cost of calls that were folded in.
                let (position, cost) = lines.pop().unwrap_or((nowhere, own));
                let taken = cost.min(own);
                lines.extend((taken < cost).then_some((position, cost - taken)));
                own -= taken;
                let stack = self.stacks.push(parent, Frame::new(function, position));
                self.stacks.tally_mut(stack).add_cost(event, taken)?;
            }
            self.has_shares |= had_choice && takes_any && !lines.is_empty();
        }
        Ok(())
    }

    fn adopt(&mut self, symbols: &Symbols, function: FunctionId, fold: Fold) -> FunctionId {
        let function = Function {
            object: self.symbols.add_object(symbols.object_of(function)),
            file: self.symbols.add_file(symbols.file_of(function)),
            name: self.symbols.add_name(&fold.apply(symbols.name_of(function))),
        };
        self.symbols.add_function(function)
    }
}
