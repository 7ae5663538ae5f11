//! Removing code from a profile without losing its cost.

mod calls;
mod claims;
mod discard;
mod doubts;
mod hand_up;
mod hosts;
mod remarks;
mod removals;
mod removed;
mod removed_cost;
mod stacks;
mod stand_ins;

use bstr::BString;

use crate::graph::{CallGraph, Uncalled};
use crate::model::{
    Builder, Caveat, Detail, FunctionId, Grouping, IndexMap, Overflow, Part, Position, Profile,
    Symbols, Topic,
};
use crate::names::Pattern;
use doubts::Doubts;
pub(crate) use remarks::Remark;
use removals::Removals;
use removed_cost::Line;
use stand_ins::StandIns;

/// Patterns for each way of naming code. A function matches if any of them does.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Patterns {
    /// For the path of its object.
    pub objects: Vec<Pattern>,
    /// For the path of its source file.
    pub files: Vec<Pattern>,
    /// For its name.
    pub functions: Vec<Pattern>,
}

/// Where the cost of removed code goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Charge {
    /// To the kept function that called it, at the line of the call.
    #[default]
    Caller,
    /// To one function for each object, such as `(libc.so.6)`.
    Object,
    /// Nowhere: the total and the calls above it are lowered.
    Discard,
}

impl Charge {
    fn caveat(self) -> Caveat {
        match self {
            Self::Caller => Caveat::ChargedToCallers,
            Self::Object => Caveat::ChargedToLibraries,
            Self::Discard => Caveat::CostDiscarded,
        }
    }
}

/// What to remove. The default is the system's code.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StripOptions {
    /// What stays. If it is empty, everything does.
    pub keep: Patterns,
    /// What is then removed from that.
    pub drop: Patterns,
    /// Functions, files, objects and packages that stay in any case.
    pub except: Vec<Pattern>,
    /// Remove the system's code even though `keep` or `drop` has patterns.
    pub system: bool,
    /// Remove the system's code and third-party packages, so that only the user's is left.
    pub mine: bool,
    /// Where the removed cost goes.
    pub charge: Charge,
}

/// Why a function was removed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It matches nothing in [`StripOptions::keep`].
    NotKept,
    /// It matches this pattern of [`StripOptions::drop`].
    Dropped(Pattern),
    /// It is the system's code, by the rule with this description.
    System(&'static str),
    /// It belongs to the third-party package of this name.
    Package(BString),
}

/// A function that was removed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Removal {
    /// Its id, which the symbols of the stripped profile still know.
    pub function: FunctionId,
    /// Why it went.
    pub reason: Reason,
    /// The self cost that it had in the profile's first event.
    pub cost: u64,
}

/// A stripped profile, and what was done to it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Stripped {
    /// What is left, part for part.
    pub profile: Profile,
    /// What went.
    pub removed: Vec<Removal>,
    /// Whether several kept functions reach callbacks through the same removed code, or one does
    /// and that code also runs without a caller. The profile does not say which reached which, so
    /// those calls are marked as estimates.
    pub has_estimated_callbacks: bool,
    /// Whether Callgrind recorded such calls, which has an option that makes them exact.
    pub(crate) could_separate_callers: bool,
    /// The patterns that matched nothing, each with the names that come closest.
    pub unmatched: Vec<(Pattern, Vec<String>)>,
    pub(crate) remarks: Vec<Remark>,
}

/// Removes code, and reconnects the calls that led through it.
///
/// Unless cost is [discarded](Charge::Discard), the total of every event is exactly unchanged.
/// Cost with no kept caller stays as one function for each object. Stripping twice with the
/// same options equals stripping once.
///
/// ```
/// use callgrind_tools::formats;
/// use callgrind_tools::names::Pattern;
/// use callgrind_tools::transform::{StripOptions, strip};
///
/// let (profile, _) = formats::read(&b"main;sort 70\nmain;sort;compare 30\n"[..])?;
/// let mut options = StripOptions::default();
/// options.drop.functions.push(Pattern::new("sort"));
/// let stripped = strip(profile, &options)?;
/// assert_eq!(stripped.profile.parts[0].totals(), [100]);
/// assert_eq!(stripped.removed[0].cost, 70);
/// # Ok::<(), formats::Error>(())
/// ```
pub fn strip(mut profile: Profile, options: &StripOptions) -> Result<Stripped, Overflow> {
    let mut removals = Removals::new(&profile, options);
    let mut kept_hosts = Vec::new();
    for part in &profile.parts {
        for host in hosts::without_caller(part, &removals) {
            removals.keep(host);
            kept_hosts.push(host);
        }
    }
    if options.mine {
        hosts::rename(&kept_hosts, &removals, &mut profile.symbols);
    }
    let stand_ins = StandIns::new(&mut profile.symbols, options.charge);
    let first_event = profile.parts.first().and_then(|part| part.header().event_names().next());
    let first_event = first_event.map(BString::from).unwrap_or_default();
    let mut removed_costs: IndexMap<FunctionId, u64> = IndexMap::default();
    let (mut has_estimated_callbacks, mut could_separate_callers) = (false, false);

    for part in std::mem::take(&mut profile.parts) {
        let graph = CallGraph::new(&part);
        let is_removed = removals.removed_nodes(&graph);
        let metric = part.header().metric(&first_event);
        for node in graph.nodes().filter(|&node| is_removed[node]) {
            let sum = removed_costs.entry(graph.function(node)).or_default();
            let cost = metric.as_ref().map_or(0, |metric| metric.of(graph.self_costs(node)));
            *sum = sum.saturating_add(cost);
        }
        if !is_removed.contains(&true) {
            profile.parts.push(part);
            continue;
        }
        let (symbols, mut header) = (&mut profile.symbols, part.header().clone());
        header.add(options.charge.caveat());
        for object in removals.objects_removed_nameless(symbols, &part) {
            header.add_note(Topic::RemovedNameless, symbols.object(object));
        }
        let job = PartToStrip {
            part: &part,
            graph,
            is_removed: &is_removed,
            stand_ins: &stand_ins,
            removals: &removals,
        };
        if let Some(stacks) = part.stacks() {
            profile
                .parts
                .push(build(symbols, |builder| stacks::strip(&job, stacks, header, builder))?);
            continue;
        }
        let uncalled = Uncalled::new(&job.graph);
        let shares = hand_up::hand_up(&job, &uncalled, symbols)?;
        let doubts = Doubts::new(&job, &shares, &uncalled, &removals.ownership.families);
        drop((job, uncalled));
        if shares.has_estimated_callbacks() {
            has_estimated_callbacks = true;
            could_separate_callers |= part.is_from_callgrind();
        }
        if options.charge == Charge::Caller && shares.has_estimated_costs {
            header.add(Caveat::SelfCostsEstimated);
        }
        let mut part = build(symbols, |builder| {
            calls::strip(part, &removals, &shares, &doubts, &stand_ins, header, builder)
        })?;
        if let Some(discarded) = stand_ins.discarded() {
            let has_guessed_roots = shares.without_caller.is_guess();
            part = build(symbols, |it| discard::without(discarded, part, has_guessed_roots, it))?;
        }
        profile.parts.push(part);
    }
    let mut remarks = remarks::of(&profile, &removals.ownership, options, removed_costs.len());
    if could_separate_callers
        && remarks::has_joined_instances(&profile.symbols, &removals.ownership.families)
    {
        remarks.push(Remark::JoinedInstances);
    }
    let removal = |(function, cost)| {
        let reason = removals.reason(function).expect("it was removed for one").clone();
        Removal { function, reason, cost }
    };
    let removed = removed_costs.into_iter().map(removal).collect();
    let unmatched = removals.unmatched;
    Ok(Stripped {
        profile,
        removed,
        has_estimated_callbacks,
        could_separate_callers,
        unmatched,
        remarks,
    })
}

/// One part, and what is to go from it.
struct PartToStrip<'a> {
    part: &'a Part,
    graph: CallGraph<'a>,
    /// By node.
    is_removed: &'a [bool],
    stand_ins: &'a StandIns,
    removals: &'a Removals,
}

impl PartToStrip<'_> {
    /// The user's line within a removed function keeps its cost, unless that goes elsewhere.
    fn users_line(&self, function: FunctionId, at: Position) -> Option<Line> {
        let is_kept =
            self.stand_ins.charge == Charge::Caller && self.removals.is_users_line(function, at);
        is_kept.then_some((at.file, at.line))
    }

    fn removes(&self, function: FunctionId) -> bool {
        self.graph.node(function).is_some_and(|node| self.is_removed[node])
    }
}

/// The one part that `fill` opens.
fn build(
    symbols: &mut Symbols,
    fill: impl FnOnce(&mut Builder) -> Result<(), Overflow>,
) -> Result<Part, Overflow> {
    let mut builder = Builder::new(Detail::Instruction, Grouping::Parts);
    builder.symbols = std::mem::take(symbols);
    fill(&mut builder)?;
    let mut profile = builder.finish()?;
    *symbols = profile.symbols;
    Ok(profile.parts.swap_remove(0))
}
