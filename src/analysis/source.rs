//! Cost and calls by source line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Link, View};
use crate::graph::{Amount, Stacked};
use crate::model::{FileId, IndexMap, Marks, Position, Profile};
use crate::names::Pattern;
use crate::transform::{is_system_file, system_functions};

#[derive(Default)]
pub struct LineCosts {
    pub own: u64,
    /// By the node that is called.
    pub calls: IndexMap<usize, Link>,
}

pub struct SourceFile {
    pub file: FileId,
    /// The self cost of all that follows.
    pub own: u64,
    /// Line 0 holds what is at no known line.
    pub lines: BTreeMap<u32, LineCosts>,
    /// The system code that was inlined into each function, by node.
    pub inlined: IndexMap<usize, LineCosts>,
    /// The last line with a cost or a call of each function, by node.
    pub last_lines: IndexMap<usize, u32>,
}

/// The user's files, or the functions and files that `pattern` matches. The costliest comes first.
pub fn source_files(profile: &Profile, view: &View, pattern: Option<&Pattern>) -> Vec<SourceFile> {
    let symbols = view.symbols;
    let verdicts = system_functions(profile);
    let by_file = |test: &dyn Fn(&[u8]) -> bool| -> Vec<bool> {
        symbols.files().map(|file| test(symbols.file(file))).collect()
    };
    let is_system = by_file(&is_system_file);
    let is_wanted = by_file(&|path| pattern.is_some_and(|pattern| pattern.matches_path(path)));
    let mut files: IndexMap<FileId, SourceFile> = IndexMap::default();
    let topology = view.graph.topology();
    let sites = view.graph.stacked().map(|it| sites_in_cycles(view, it)).unwrap_or_default();

    for (node, (function, body)) in view.part.bodies().enumerate() {
        let verdict = verdicts[function.index()];
        let is_users = verdict.rule.is_none();
        let is_chosen = match pattern {
            Some(pattern) => {
                is_wanted[verdict.home.index()] || pattern.matches_function(view.name(node))
            }
            None => is_users,
        };
        // Where a position is shown: at a line of a file, or among the function's inlined code.
        let place = |position: &Position| match position.file {
            file if is_wanted[file.index()] => Some((file, Some(position.line))),
            FileId::UNKNOWN => is_chosen.then_some((verdict.home, Some(0))),
            file if is_system[file.index()] && is_users => {
                is_chosen.then_some((verdict.home, None))
            }
            file if is_chosen
                || pattern.is_none() && verdict.host.is_some() && !is_system[file.index()] =>
            {
                Some((file, Some(position.line)))
            }
            _ => None,
        };
        let mut add = |position: &Position, own: u64, call: Option<Link>| {
            let Some((file, line)) = place(position).filter(|&(file, _)| file != FileId::UNKNOWN)
            else {
                return;
            };
            files.entry(file).or_insert_with(|| SourceFile::new(file)).add(node, line, own, call);
        };
        body.costs().for_each(|(position, costs)| add(position, view.metric().of(costs), None));
        for (&(site, callee), &cost) in sites.get(&node).into_iter().flatten() {
            let cost = Some(Amount::measured(cost));
            add(&site, 0, Some(Link { caller: node, callee, cost, count: 0, marks: Marks::NONE }));
        }
        for (call, costs) in body.calls() {
            let Some(callee) = view.graph.node(call.callee) else { continue };
            let value = view.metric().of(costs);
            let is_estimate = call.marks.contains(Marks::ESTIMATED_COST) && value > 0;
            let cost = if topology.component_of(node) != topology.component_of(callee) {
                Some(Amount { value, is_estimate })
            } else if view.graph.stacked().is_some() {
                None
            } else {
                let is_doubtful = view.costs().inclusive(callee).is_estimate;
                let cost = Amount { value, is_estimate: is_estimate || is_doubtful };
                (view.graph.measures_cycles() && !call.reenters && node != callee).then_some(cost)
            };
            add(
                &call.site,
                0,
                Some(Link { caller: node, callee, cost, count: call.count, marks: call.marks }),
            );
        }
    }
    let mut files: Vec<SourceFile> = files.into_values().collect();
    files.sort_by_key(|file| (Reverse(file.own), symbols.file(file.file)));
    files
}

/// By site and callee: the cost of the stacks that hold this call.
type Sites = IndexMap<(Position, usize), u64>;

/// By caller. The records count a stack only at the outermost site of each pair.
fn sites_in_cycles(view: &View, stacked: &Stacked) -> FxHashMap<usize, Sites> {
    let site = |stack: usize| {
        stacked.edge(stack).filter(|&edge| view.graph.topology().is_internal(edge))?;
        let parent = stacked.stacks.parent(stack)?;
        Some((stacked.node(parent), stacked.stacks.frame(parent).position, stacked.node(stack)))
    };
    let mut sites: FxHashMap<usize, Sites> = FxHashMap::default();
    for ((caller, site, callee), cost) in stacked.count_once(&stacked.totals(view.metric()), site) {
        let sum = sites.entry(caller).or_default().entry((site, callee)).or_default();
        *sum = sum.saturating_add(cost);
    }
    sites
}

impl SourceFile {
    fn new(file: FileId) -> Self {
        Self {
            file,
            own: 0,
            lines: BTreeMap::new(),
            inlined: IndexMap::default(),
            last_lines: IndexMap::default(),
        }
    }

    fn add(&mut self, node: usize, line: Option<u32>, own: u64, call: Option<Link>) {
        let last = self.last_lines.entry(node).or_default();
        *last = line.unwrap_or(0).max(*last);
        let costs = match line {
            Some(line) => self.lines.entry(line).or_default(),
            None => self.inlined.entry(node).or_default(),
        };
        self.own = self.own.saturating_add(own);
        costs.own = costs.own.saturating_add(own);
        if let Some(call) = call {
            costs.calls.entry(call.callee).and_modify(|sum| sum.absorb(call)).or_insert(call);
        }
    }
}
