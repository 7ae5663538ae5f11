//! The data that all report layouts share, and the calls that are made from it.

use bstr::BString;

use crate::formats::input::fields::{MICROSECONDS, decimal, file_and_line, microseconds};
use crate::formats::input::state::ReadState;
use crate::formats::reports::counted::CountedProfile;
use crate::graph::apportion;
use crate::model::{
    Call, Event, FunctionId, Header, IndexMap, Marks, Namesakes, Overflow, Position,
};
use crate::names::printable;

/// One function. Times are microseconds.
pub(super) struct FunctionRow {
    /// With `-details`, it ends in `:file:line`.
    pub name: BString,
    pub own: u64,
    pub inclusive: u64,
    pub calls: u64,
}

impl FunctionRow {
    pub(super) fn parse(name: &[u8], own: &[u8], inclusive: &[u8], calls: &[u8]) -> Option<Self> {
        let row = Self {
            name: name.trim_ascii().into(),
            own: microseconds(own.trim_ascii())?,
            inclusive: microseconds(inclusive.trim_ascii())?,
            calls: decimal(calls.trim_ascii())?,
        };
        (!row.name.is_empty()).then_some(row)
    }

    /// The name, file and line.
    fn place(&self) -> (&[u8], &[u8], u32) {
        let detailed = file_and_line(&self.name).and_then(|(rest, line)| {
            let colon = rest
                .iter()
                .rposition(|&byte| byte == b':')
                .filter(|&at| !rest[..at].ends_with(b":"))?;
            let file = &rest[colon + 1..];
            Some((&rest[..colon], if file == b"??" { &[] } else { file }, line))
        });
        detailed.unwrap_or((&self.name, b"", 0))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Arc {
    /// Only version 3 has it, and there it may be wrong.
    pub count: Option<u64>,
    /// Whether one end was chosen among several functions of its name.
    pub is_guess: bool,
}

#[derive(Default)]
pub(super) struct Report {
    pub program: Option<BString>,
    pub process: Option<u64>,
    pub promised_rows: Option<u64>,
    pub rows: Vec<FunctionRow>,
    /// By the rows of callee and caller. A caller outside the profile has none.
    pub arcs: IndexMap<(usize, Option<usize>), Arc>,
}

impl Report {
    /// Adds a call that is listed under the row `head`, with no count.
    pub(super) fn relate(&mut self, head: usize, other: usize, other_is_caller: bool) {
        let (callee, caller) = if other_is_caller { (head, other) } else { (other, head) };
        self.arcs.entry((callee, Some(caller))).or_default();
    }

    pub(super) fn add_records(mut self, end: u64, state: &mut ReadState) -> Result<(), Overflow> {
        if self.promised_rows > Some(self.rows.len() as u64) {
            state.warnings.cut_short(end, "the table has fewer rows than it announces");
        }
        let (mut profile, mut namesakes) = (CountedProfile::default(), Namesakes::default());
        let add = |row: &FunctionRow| {
            let (name, file, line) = row.place();
            let function = state.unfolded_function(b"", file, name);
            let position = Position::at_line(function.file, line);
            let function = state.add_namesake(function, &mut namesakes);
            profile.add_cost(function, position, row.own);
            profile.set_inclusive(function, row.inclusive);
            (function, position)
        };
        let places: Vec<(FunctionId, Position)> = self.rows.iter().map(add).collect();

        let listed = self.arcs.len();
        self.arcs.retain(|&(callee, caller), _| callee.max(caller.unwrap_or(0)) < places.len());
        if self.arcs.len() < listed {
            state.warnings.lost(None, "skipped calls of functions that the table does not have");
        }
        self.arcs.sort_unstable_keys();
        let arcs: Vec<_> =
            self.arcs.iter().map(|(&(callee, caller), &arc)| (callee, caller, arc)).collect();
        for arcs in arcs.chunk_by(|a, b| a.0 == b.0) {
            let (callee, target) = places[arcs[0].0];
            let (counts, are_estimates) = counts(&self.rows[arcs[0].0], arcs, state);
            for (&(_, caller, arc), count) in arcs.iter().zip(counts) {
                let marks = Marks::ESTIMATED_COUNT.when(are_estimates)
                    | Marks::ESTIMATED_COST.when(arc.is_guess);
                let site = caller.map_or(target, |caller| places[caller].1);
                let call =
                    Call { marks, target_line: target.line, ..Call::new(site, callee, count) };
                profile.add_call(caller.map(|caller| places[caller].0), call);
            }
        }

        let mut header = Header::new([Event::new(MICROSECONDS)]);
        header.process = self.process;
        if let Some(program) = &self.program {
            header.set_program(program);
        }
        profile.add_records(header, state)
    }
}

/// Shares a function's calls among the arcs into it, at least one each, and returns whether the
/// counts are estimates. If the arcs disagree with the table's count, the table is trusted.
fn counts(
    row: &FunctionRow,
    arcs: &[(usize, Option<usize>, Arc)],
    state: &mut ReadState,
) -> (Vec<u64>, bool) {
    // The first call of a root comes from outside.
    let is_root = arcs.iter().all(|&(callee, caller, _)| caller == Some(callee));
    let calls = row.calls.saturating_sub(is_root.into());
    let listed: Vec<u64> = arcs.iter().map(|(.., arc)| arc.count.unwrap_or(0)).collect();
    let has_counts = arcs.iter().any(|(.., arc)| arc.count.is_some());
    if has_counts {
        let sum = listed.iter().fold(0, |sum: u64, &count| sum.saturating_add(count));
        if sum == calls || is_root && sum < calls {
            return (listed, false);
        }
        let name = printable(&row.name);
        let text = format!(
            "`{name}` has {calls} calls in the table but {sum} in the graph; the table's count is used"
        );
        state.warnings.warn(None, text);
    }
    let weights: Vec<u64> = listed.iter().map(|count| count.saturating_sub(1)).collect();
    let shares = apportion(calls.saturating_sub(arcs.len() as u64), &weights);
    let are_estimates = has_counts || arcs.len() > 1 && calls != arcs.len() as u64;
    (shares.iter().map(|share| share + 1).collect(), are_estimates)
}
