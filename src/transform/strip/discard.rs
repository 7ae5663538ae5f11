//! Taking a function out together with its cost, and lowering the calls above it to match.

use crate::graph::{CallGraph, apportion, claims_on};
use crate::model::{Builder, Call, FunctionId, Marks, Overflow, Part};

/// One row of calls, with the cost that is left of it.
struct Row {
    caller: FunctionId,
    call: Call,
    costs: Vec<u64>,
}

impl Row {
    fn cost(&self, event: usize) -> u64 {
        self.costs.get(event).copied().unwrap_or(0)
    }

    /// Gives by how much, which is no more than it has.
    fn lower(&mut self, event: usize, by: u64, is_estimate: bool) -> u64 {
        let by = by.min(self.cost(event));
        if by > 0 {
            self.costs[event] -= by;
            self.call.marks |= Marks::ESTIMATED_COST.when(is_estimate);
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

pub(super) fn without(
    discarded: FunctionId,
    part: Part,
    builder: &mut Builder,
) -> Result<(), Overflow> {
    let rows = lowered_calls(discarded, &part);
    let header = part.header().clone();
    let open = builder.reopen_part(part, header, |function| function != discarded);
    for rows in rows.chunk_by(|a, b| a.caller == b.caller) {
        builder.enter(&open, rows[0].caller)?;
        builder.take_calls();
        for Row { call, costs, .. } in rows {
            match call.callee == discarded {
                true => builder.add_cost(call.site, &[])?,
                false => builder.add_call(*call, costs)?,
            }
        }
    }
    Ok(())
}

/// All calls of the part, in its order.
fn lowered_calls(discarded: FunctionId, part: &Part) -> Vec<Row> {
    let graph = CallGraph::new(part);
    let topology = graph.topology();
    let calls = part.bodies().flat_map(|(caller, body)| body.calls().map(move |it| (caller, it)));
    let mut rows: Vec<Row> =
        calls.map(|(caller, (&call, costs))| Row { caller, call, costs: costs.into() }).collect();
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

    for event in 0..part.totals().len() {
        let mut lost_by_row: Vec<u64> =
            rows.iter_mut()
                .map(|row| {
                    if row.call.callee == discarded { row.lower(event, u64::MAX, false) } else { 0 }
                })
                .collect();
        for (component, Links { entering, within, leaving }) in links.iter().enumerate() {
            let lost = sum(&mut leaving.iter().map(|&row| lost_by_row[row]));
            if lost == 0 {
                continue;
            }
            let bodies = topology.members(component).iter().filter_map(|&node| graph.body(node));
            let own = bodies
                .flat_map(|body| body.costs())
                .filter_map(|(_, costs)| costs.get(event).copied());
            let before =
                sum(&mut own.chain(leaving.iter().map(|&row| rows[row].cost(event))).chain([lost]));

            let costs = entering.iter().map(|&row| rows[row].cost(event));
            let claims = claims_on(before.into(), costs, graph.measures_calls());
            let is_estimate = entering
                .iter()
                .any(|&row| edges[row].caller != edges[entering[0]].caller)
                || leaving.iter().any(|&row| rows[row].call.marks.contains(Marks::ESTIMATED_COST));
            for (&row, share) in entering.iter().zip(apportion(lost, &claims)) {
                lost_by_row[row] = rows[row].lower(event, share, is_estimate);
            }
            for &row in within {
                let share = apportion(rows[row].cost(event), &[lost, before - lost])[0];
                rows[row].lower(event, share, true);
            }
        }
    }
    rows
}
