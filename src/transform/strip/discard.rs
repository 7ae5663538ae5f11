//! Taking a function out together with its cost, and lowering the calls above it to match.

use rustc_hash::FxHashMap;

use crate::graph::{CallGraph, Uncalled, apportion};
use crate::model::{Builder, Call, Correction, FunctionId, Marks, Overflow, Part};

/// One row of calls, with the cost that is left of it.
struct LoweredCall {
    caller: FunctionId,
    call: Call,
    costs: Vec<u64>,
    /// Whether it is an estimate how much it has lost.
    has_estimated_loss: bool,
}

impl LoweredCall {
    fn cost(&self, event: usize) -> u64 {
        self.costs.get(event).copied().unwrap_or(0)
    }

    /// Gives by how much, which is no more than it has.
    fn lower(&mut self, event: usize, by: u64, is_estimate: bool) -> u64 {
        if is_estimate && self.cost(event) > 0 {
            self.has_estimated_loss = true;
            self.call.marks |= Marks::ESTIMATED_COST;
        }
        let by = by.min(self.cost(event));
        if by > 0 {
            self.costs[event] -= by;
        }
        by
    }
}

/// The rows that concern one component.
#[derive(Clone, Default)]
struct Links {
    entering: Vec<usize>,
    within: Vec<usize>,
    leaving: Vec<usize>,
}

/// With `has_guessed_roots`, it is a guess which of the cost that is left has no caller.
pub(super) fn without(
    discarded: FunctionId,
    part: Part,
    has_guessed_roots: bool,
    builder: &mut Builder,
) -> Result<(), Overflow> {
    let (rows, corrections) = lowered_calls(discarded, &part, has_guessed_roots);
    let header = part.header().clone();
    let open = builder.reopen_part(part, header, |function| function != discarded);
    for rows in rows.chunk_by(|a, b| a.caller == b.caller) {
        builder.enter(&open, rows[0].caller)?;
        builder.replace_calls(|_, _, _| Ok(()))?;
        if let Some(correction) = corrections.get(&rows[0].caller) {
            builder.correct_total(correction);
        }
        for LoweredCall { call, costs, .. } in rows {
            match call.callee == discarded {
                true => builder.add_cost(call.site, &[])?,
                false => builder.add_call(*call, costs)?,
            }
        }
    }
    Ok(())
}

/// All calls of the part, in its order, and the totals that are no longer known.
fn lowered_calls(
    discarded: FunctionId,
    part: &Part,
    has_guessed_roots: bool,
) -> (Vec<LoweredCall>, FxHashMap<FunctionId, Correction>) {
    let graph = CallGraph::new(part);
    let (topology, uncalled) = (graph.topology(), Uncalled::new(&graph));
    let mut rows = Vec::new();
    for (caller, body) in part.bodies() {
        body.visit_calls(|&call, costs| {
            let has_estimated_loss =
                call.callee == discarded && call.marks.contains(Marks::ESTIMATED_COST);
            rows.push(LoweredCall { caller, call, costs: costs.into(), has_estimated_loss });
        });
    }
    let edges: Vec<_> = graph.edges_of_calls().collect();
    let mut links = vec![Links::default(); topology.components().len()];
    for (row, edge) in edges.iter().enumerate() {
        let (from, to) = (topology.component_of(edge.caller), topology.component_of(edge.callee));
        if from == to {
            links[from].within.push(row);
        } else {
            links[from].leaving.push(row);
            links[to].entering.push(row);
        }
    }
    let sum = |costs: &mut dyn Iterator<Item = u64>| costs.fold(0, u64::saturating_add);
    let mut is_lowered = vec![false; links.len()];

    for event in 0..part.totals().len() {
        let mut lost_by_row: Vec<u64> =
            rows.iter_mut()
                .map(|row| {
                    if row.call.callee == discarded { row.lower(event, u64::MAX, false) } else { 0 }
                })
                .collect();
        for (component, Links { entering, within, leaving }) in links.iter().enumerate() {
            let lost = sum(&mut leaving.iter().map(|&row| lost_by_row[row]));
            let has_estimated_loss = leaving.iter().any(|&row| rows[row].has_estimated_loss);
            if lost == 0 && !has_estimated_loss {
                continue;
            }
            is_lowered[component] = true;
            let members = topology.members(component);
            let own = members.iter().map(|&node| graph.self_costs(node)[event]);
            let before =
                sum(&mut own.chain(leaving.iter().map(|&row| rows[row].cost(event))).chain([lost]));

            let costs = entering.iter().map(|&row| rows[row].cost(event));
            let claims: Vec<u64> = costs.chain([uncalled.cost(members, event)]).collect();
            // Each claimant is a pair of caller and callee, or the lack of a caller.
            let pairs = entering.iter().map(|&row| Some((edges[row].caller, edges[row].callee)));
            let claimants = pairs.chain([None]).zip(&claims).filter(|&(_, &claim)| claim > 0);
            let mut claimants = claimants.map(|(pair, _)| pair);
            let first = claimants.next();
            let is_shared = lost < before && claimants.any(|pair| Some(pair) != first);
            let is_estimate = has_estimated_loss || is_shared;
            for (&row, share) in entering.iter().zip(apportion(lost, &claims)) {
                lost_by_row[row] = rows[row].lower(event, share, is_estimate);
            }
            for &row in within {
                let share = apportion(rows[row].cost(event), &[lost, before - lost])[0];
                rows[row].lower(event, share, true);
            }
        }
    }

    // A lone root has all that is left, however that divides below it.
    let is_root = |&component: &usize| uncalled.may_have_root(topology.members(component));
    let is_kept = |&it: &usize| graph.function(topology.members(it)[0]) != discarded;
    let roots: Vec<_> = topology.components().filter(is_root).filter(is_kept).collect();
    let mut corrections = FxHashMap::default();
    for component in topology.components().filter(|&it| is_lowered[it] && graph.measures_calls()) {
        let (members, Links { within, leaving, .. }) =
            (topology.members(component), &links[component]);
        let is_known = !leaving.iter().any(|&row| rows[row].has_estimated_loss)
            || roots == [component] && !has_guessed_roots;
        for function in members.iter().map(|&node| graph.function(node)) {
            let is_stated = part.correction(function).is_some_and(Correction::has_overcount);
            if !is_known {
                corrections.insert(function, Correction::estimate());
            } else if is_stated || !within.is_empty() {
                corrections.insert(function, Correction::doubt());
            }
        }
    }
    (rows, corrections)
}
