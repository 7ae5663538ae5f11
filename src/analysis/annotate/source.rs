//! Cost and calls by source line.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Measure;
use crate::analysis::View;
use crate::graph::{Amount, Stacked};
use crate::model::{Call, ColdSort, FileId, FunctionId, IndexMap, Marks, Position, StackId};
use crate::names::{Owner, Pattern};

/// What was measured at one line or instruction.
#[derive(Default)]
pub struct LineCosts {
    /// By measure, or empty.
    pub own: Vec<u64>,
    pub is_own_estimate: bool,
    /// By the node that is called.
    pub calls: IndexMap<usize, LineCall>,
}

#[derive(Default)]
pub struct LineCall {
    pub count: Amount,
    /// By measure, or empty for calls that only recurse.
    pub costs: Vec<Amount>,
}

impl LineCosts {
    pub(in crate::analysis) fn add_own(&mut self, view: &View, node: usize, costs: &[u64]) {
        self.is_own_estimate |= view.has_estimated_lines(node) && !costs.is_empty();
        for (measure, cost) in view.values(costs).enumerate() {
            self.own.resize(self.own.len().max(measure + 1), 0);
            self.own[measure] = self.own[measure].saturating_add(cost);
        }
    }

    pub(in crate::analysis) fn add_call(
        &mut self,
        callee: usize,
        LineCall { count, costs }: LineCall,
    ) {
        let sum = self.calls.entry(callee).or_default();
        sum.count = [sum.count, count].into_iter().sum();
        sum.costs.resize(sum.costs.len().max(costs.len()), Amount::default());
        sum.costs
            .iter_mut()
            .zip(costs)
            .for_each(|(sum, cost)| *sum = [*sum, cost].into_iter().sum());
    }
}

impl LineCall {
    /// A record of calls from `caller`. Within a cycle, it may have no cost that counts only once.
    pub(super) fn of_record(
        view: &View,
        caller: usize,
        callee: usize,
        call: &Call,
        costs: &[u64],
    ) -> Self {
        let (graph, topology) = (&view.graph, view.graph.topology());
        let is_in_cycle = topology.component_of(caller) == topology.component_of(callee);
        let enters = graph.stacked().is_none()
            && graph.measures_cycles()
            && !call.reenters
            && caller != callee;
        let is_doubtful = is_in_cycle && view.costs().inclusive(callee).is_estimate;
        let header = view.part.header();
        let amount = |measure: &Measure| {
            let value = measure.metric.of(costs);
            let is_share = call.marks.contains(Marks::ESTIMATED_COST)
                || header.has_estimated_calls(&measure.metric)
                || header.lacks_calls();
            Amount::new(value, is_share && value > 0 || is_doubtful)
        };
        Self {
            count: Amount::new(call.count, call.marks.contains(Marks::ESTIMATED_COUNT)),
            costs: view.measures.iter().map(amount).filter(|_| !is_in_cycle || enters).collect(),
        }
    }
}

pub struct SourceFile {
    pub file: FileId,
    /// The self cost of all that follows.
    pub own: u64,
    /// Line 0 holds what is at no known line.
    pub lines: BTreeMap<u32, LineCosts>,
    /// The code of others that was inlined into each function, by node.
    pub inlined: IndexMap<usize, LineCosts>,
    /// Whether any of that is a package's.
    pub has_inlined_packages: bool,
    /// The last line with a cost or a call of each function, by node.
    pub last_lines: IndexMap<usize, u32>,
}

/// The user's files, or the functions and files that `pattern` matches. The costliest comes first.
pub fn source_files(view: &View, pattern: Option<&Pattern>) -> Vec<SourceFile> {
    let symbols = view.symbols;
    let is_wanted: Vec<bool> = symbols
        .files()
        .map(|it| pattern.is_some_and(|pattern| pattern.matches_path(symbols.file(it))))
        .collect();
    let functions = || view.graph.nodes().map(|node| view.graph.function(node));
    let named = pattern.map(|pattern| match is_wanted.contains(&true) {
        true => pattern.select_strictly(symbols, functions()),
        false => pattern.select(symbols, functions()),
    });
    files_of(view, named.map(FxHashSet::from_iter), &is_wanted)
}

/// The files that one function has lines in.
pub fn source_of_function(view: &View, node: usize) -> Vec<SourceFile> {
    let named = FxHashSet::from_iter([view.graph.function(node)]);
    files_of(view, Some(named), &vec![false; view.symbols.files().len()])
}

/// The lines of the `named` functions or else of the user's, and all in the files that are wanted.
fn files_of(
    view: &View,
    named: Option<FxHashSet<FunctionId>>,
    is_wanted: &[bool],
) -> Vec<SourceFile> {
    let (symbols, ownership) = (view.symbols, view.ownership());
    let mut files: IndexMap<FileId, SourceFile> = IndexMap::default();

    each_record(view, |node, at, own, call| {
        let function = view.graph.function(node);
        let verdict = ownership.verdict(function);
        let is_users = verdict.owner == Owner::User;
        let is_chosen = match &named {
            Some(named) => is_wanted[verdict.home.index()] || named.contains(&function),
            None => is_users,
        };
        let holds_users_lines = named.is_none() && verdict.host.is_some();
        // Where a position is shown: at a line of a file, or among the function's inlined code.
        let place = match at.file {
            file if is_wanted[file.index()] => Some((file, Some(at.line))),
            FileId::UNKNOWN => is_chosen.then_some((verdict.home, Some(0))),
            file if ownership.is_foreign(file) && is_users => {
                is_chosen.then_some((verdict.home, None))
            }
            file if is_chosen || holds_users_lines && !ownership.is_foreign(file) => {
                Some((file, Some(at.line)))
            }
            _ => None,
        };
        let Some((file, line)) = place.filter(|it| it.0 != FileId::UNKNOWN) else { return };
        let file = files.entry(file).or_insert_with(|| SourceFile::new(file));
        file.own = file.own.saturating_add(view.metric().of(own));
        file.has_inlined_packages |=
            line.is_none() && matches!(ownership.of_file(at.file), Some(Owner::Package(_)));
        let costs = file.costs_at(node, line);
        costs.add_own(view, node, own);
        if let Some((callee, call)) = call {
            costs.add_call(callee, call);
        }
    });
    let mut files: Vec<SourceFile> = files.into_values().collect();
    files.cold_sort_by_key(|file| (Reverse(file.own), symbols.file(file.file)));
    files
}

/// Gives each self cost, and each call with its callee, together with its node and position.
pub(in crate::analysis) fn each_record(
    view: &View,
    mut add: impl FnMut(usize, &Position, &[u64], Option<(usize, LineCall)>),
) {
    let mut sites = view.graph.stacked().map(|it| sites_in_cycles(view, it)).unwrap_or_default();
    for (node, (_, body)) in view.part.bodies().enumerate() {
        body.visit_costs(|position, costs| add(node, &position, costs, None));
        for ((site, callee), costs) in sites.remove(&node).into_iter().flatten() {
            add(node, &site, &[], Some((callee, LineCall { costs, ..LineCall::default() })));
        }
        body.visit_calls(|call, costs| {
            let Some(callee) = view.graph.node(call.callee) else { return };
            add(
                node,
                &call.site,
                &[],
                Some((callee, LineCall::of_record(view, node, callee, call, costs))),
            );
        });
    }
}

/// By site and callee: the cost of the stacks that hold this call, by measure.
type Sites = IndexMap<(Position, usize), Vec<Amount>>;

/// By caller. The records count a stack only at the outermost site of each pair.
fn sites_in_cycles(view: &View, stacked: &Stacked) -> FxHashMap<usize, Sites> {
    let site = |stack: StackId| {
        stacked.edge(stack).filter(|&edge| view.graph.topology().is_internal(edge))?;
        stacked.last_call(stack)
    };
    let mut sites: FxHashMap<usize, Sites> = FxHashMap::default();
    let metrics = view.measures.iter().map(|it| &it.metric);
    for (measure, metric) in metrics.enumerate() {
        for ((caller, callee, site), cost) in stacked.count_once(&stacked.totals(metric), site) {
            let sums = sites.entry(caller).or_default().entry((site, callee)).or_default();
            sums.resize(view.measures.len(), Amount::default());
            sums[measure].value = sums[measure].value.saturating_add(cost);
        }
    }
    sites
}

impl SourceFile {
    fn new(file: FileId) -> Self {
        let (lines, inlined, last_lines) = Default::default();
        Self { file, own: 0, lines, inlined, has_inlined_packages: false, last_lines }
    }

    fn costs_at(&mut self, node: usize, line: Option<u32>) -> &mut LineCosts {
        let last = self.last_lines.entry(node).or_default();
        *last = line.unwrap_or(0).max(*last);
        match line {
            Some(line) => self.lines.entry(line).or_default(),
            None => self.inlined.entry(node).or_default(),
        }
    }

    /// The lines that have a cost or a call, and so many on each side of them.
    pub fn lines_in_context(&self, context: u32) -> BTreeSet<u32> {
        let around =
            |&line: &u32| line.saturating_sub(context).max(1)..=line.saturating_add(context);
        self.lines.keys().filter(|&&line| line > 0).flat_map(around).collect()
    }
}
