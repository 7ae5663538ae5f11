//! The JSON of `callgrind-report` and `callgrind-diff`. Fields may be added, and none may go.

use std::borrow::Cow;
use std::io::{self, Write};

use bstr::ByteSlice;
use serde::Serialize;

use super::{Changes, Findings};
use crate::analysis::{
    Allowance, Cause, Change, Check, CostlyLine, Figures, Group, GroupChange, View,
};
use crate::graph::{Amount, Bound};
use crate::model::{Caveat, Topic};

pub(super) const VERSION: u32 = 1;

#[derive(Serialize)]
struct Report<'a, R> {
    version: u32,
    program: Option<Cow<'a, str>>,
    events: Vec<Cow<'a, str>>,
    totals: Vec<u64>,
    whole: Vec<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    total_is_estimate: bool,
    self_is_estimate: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    incomplete: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    sum_of_peaks: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    labels: Vec<Cow<'a, str>>,
    #[serde(flatten)]
    rows: R,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Rows<'a> {
    Functions(Vec<FunctionRow<'a>>),
    Groups(Vec<GroupRow<'a>>),
    Lines(Vec<LineRow<'a>>),
}

#[derive(Serialize)]
struct Identity<'a> {
    name: Cow<'a, str>,
    file: Cow<'a, str>,
    object: Cow<'a, str>,
}

#[derive(Serialize)]
pub(super) struct FunctionRow<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    calls: Option<u64>,
    #[serde(rename = "self")]
    own: Vec<u64>,
    #[serde(flatten)]
    own_doubt: SelfDoubt,
    inclusive: Vec<u64>,
    inclusive_is_estimate: Vec<bool>,
    #[serde(skip_serializing_if = "has_no_bound")]
    inclusive_bound: Vec<Option<&'static str>>,
}

#[derive(Serialize)]
struct SelfDoubt {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    self_is_estimate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    self_bound: Option<&'static str>,
}

impl SelfDoubt {
    fn new(view: &View, self_is_estimate: bool) -> Self {
        Self { self_is_estimate, self_bound: bound(view.self_cost(0, self_is_estimate)) }
    }
}

#[derive(Serialize)]
struct GroupRow<'a> {
    name: Cow<'a, str>,
    functions: usize,
    #[serde(rename = "self")]
    own: &'a [u64],
    #[serde(flatten)]
    own_doubt: SelfDoubt,
}

#[derive(Serialize)]
struct LineRow<'a> {
    file: Cow<'a, str>,
    line: u32,
    function: Cow<'a, str>,
    #[serde(rename = "self")]
    own: &'a [u64],
    #[serde(flatten)]
    own_doubt: SelfDoubt,
}

#[derive(Serialize)]
struct Comparison<'a> {
    version: u32,
    event: Cow<'a, str>,
    old_total: u64,
    new_total: u64,
    change: i128,
    old_whole: u64,
    new_whole: u64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    total_is_estimate: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    normalized: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    incomplete: bool,
    #[serde(flatten)]
    rows: ChangeRows<'a>,
    causes: Vec<CauseRow<'a>>,
    unexplained: i128,
    noise: Option<u64>,
    limits: Vec<LimitRow<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum ChangeRows<'a> {
    Functions(Vec<ChangeRow<'a>>),
    Groups(Vec<GroupChangeRow<'a>>),
}

#[derive(Serialize)]
struct GroupChangeRow<'a> {
    name: Cow<'a, str>,
    old: Option<u64>,
    new: Option<u64>,
    change: i128,
}

#[derive(Serialize)]
struct CauseRow<'a> {
    function: Cow<'a, str>,
    file: Cow<'a, str>,
    line: u32,
    callee: Option<Cow<'a, str>>,
    change: i128,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    change_is_estimate: bool,
}

#[derive(Serialize)]
struct LimitRow<'a> {
    pattern: Option<String>,
    event: Cow<'a, str>,
    fail_above: Option<f64>,
    max_cost: Option<u64>,
    old: u64,
    new: u64,
    is_estimate: bool,
    passed: bool,
}

#[derive(Serialize)]
struct ChangeRow<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    old: Option<Side>,
    new: Option<Side>,
    change: i128,
}

#[derive(Serialize)]
struct Side {
    calls: Option<u64>,
    #[serde(rename = "self")]
    own: u64,
    #[serde(flatten)]
    own_doubt: SelfDoubt,
    inclusive: u64,
    inclusive_is_estimate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    inclusive_bound: Option<&'static str>,
}

fn identity<'a>(view: &View<'a>, node: usize) -> Identity<'a> {
    let function = view.graph.function(node);
    Identity {
        name: view.name(node).to_str_lossy(),
        file: view.symbols.file_of(function).to_str_lossy(),
        object: view.symbols.object_of(function).to_str_lossy(),
    }
}

/// Samples are no calls.
fn calls(view: &View, node: usize) -> Option<u64> {
    (!view.part.header().has(Caveat::CallsAreSamples)).then(|| view.graph.calls(node))
}

pub(super) fn function_row<'a>(view: &View<'a>, node: usize) -> FunctionRow<'a> {
    let costs = || view.measures.iter().map(|measure| &measure.costs);
    FunctionRow {
        identity: identity(view, node),
        calls: calls(view, node),
        own: costs().map(|costs| costs.own(node)).collect(),
        own_doubt: SelfDoubt::new(view, view.has_estimated_self(node)),
        inclusive: costs().map(|costs| costs.inclusive(node).value).collect(),
        inclusive_is_estimate: costs().map(|costs| costs.inclusive(node).is_estimate).collect(),
        inclusive_bound: costs().map(|costs| bound(costs.inclusive(node))).collect(),
    }
}

fn bound(amount: Amount) -> Option<&'static str> {
    amount.bound.map(|bound| match bound {
        Bound::Upper => "upper",
        Bound::Lower => "lower",
    })
}

fn has_no_bound(bounds: &[Option<&str>]) -> bool {
    bounds.iter().all(Option::is_none)
}

pub fn functions_json(view: &View, nodes: &[usize], out: &mut dyn Write) -> io::Result<()> {
    report(view, Rows::Functions(nodes.iter().map(|&node| function_row(view, node)).collect()), out)
}

pub fn groups_json(view: &View, groups: &[Group], out: &mut dyn Write) -> io::Result<()> {
    let rows = groups.iter().map(|Group { name, members, own }| GroupRow {
        name: name.to_str_lossy(),
        functions: members.len(),
        own,
        own_doubt: SelfDoubt::new(view, members.iter().any(|&node| view.has_estimated_self(node))),
    });
    report(view, Rows::Groups(rows.collect()), out)
}

pub fn lines_json(view: &View, lines: &[CostlyLine], out: &mut dyn Write) -> io::Result<()> {
    let rows = lines.iter().map(|CostlyLine { file, line, node, own }| LineRow {
        file: view.symbols.file(*file).to_str_lossy(),
        line: *line,
        function: view.name(*node).to_str_lossy(),
        own,
        own_doubt: SelfDoubt::new(view, view.has_estimated_lines(*node)),
    });
    report(view, Rows::Lines(rows.collect()), out)
}

/// `rows` are the fields that follow those of every report.
pub(super) fn report(view: &View, rows: impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let header = view.part.header();
    let estimates = [
        Caveat::SelectionShared,
        Caveat::SelfCostsEstimated,
        Caveat::SharedBins,
        Caveat::EstimatedStacks,
    ];
    let report = Report {
        version: VERSION,
        program: header.command.as_ref().map(|command| command.to_str_lossy()),
        events: view.measures.iter().map(|measure| measure.metric.name().to_str_lossy()).collect(),
        totals: view.measures.iter().map(|measure| measure.costs.total()).collect(),
        whole: view.measures.iter().map(|measure| view.part.whole(&measure.metric)).collect(),
        total_is_estimate: view.has_estimated_total(),
        self_is_estimate: estimates.into_iter().any(|caveat| header.has(caveat))
            || view.has_estimated_selves(),
        incomplete: header.has(Caveat::Incomplete),
        sum_of_peaks: header.has(Caveat::SumOfPeaks),
        run: header.notes(Topic::Run).next().map(|text| text.to_str_lossy()),
        labels: view
            .part
            .samples()
            .into_iter()
            .flat_map(|it| it.keys())
            .map(|key| key.to_str_lossy())
            .collect(),
        rows,
    };
    write(&report, out)
}

pub fn diff_json(findings: &Findings, out: &mut dyn Write) -> io::Result<()> {
    let diff = findings.diff;
    let side = |view: &View, Figures { node, own, inclusive, .. }| Side {
        calls: calls(view, node),
        own,
        own_doubt: SelfDoubt::new(view, view.has_estimated_self(node)),
        inclusive: inclusive.value,
        inclusive_is_estimate: inclusive.is_estimate,
        inclusive_bound: bound(inclusive),
    };
    let row = |change: &&Change| {
        let (view, node) = diff.latest(change);
        ChangeRow {
            identity: identity(view, node),
            old: change.old.map(|figures| side(diff.old, figures)),
            new: change.new.map(|figures| side(diff.new, figures)),
            change: diff.growth(change),
        }
    };
    let either_has =
        |caveat| [diff.old, diff.new].iter().any(|view| view.part.header().has(caveat));
    let comparison = Comparison {
        version: VERSION,
        event: diff.new.metric().name().to_str_lossy(),
        old_total: diff.old.costs().total(),
        new_total: diff.new.costs().total(),
        change: diff.growth_of_total(),
        old_whole: diff.old.part.whole(diff.old.metric()),
        new_whole: diff.new.part.whole(diff.new.metric()),
        total_is_estimate: diff.old.has_estimated_total() || diff.new.has_estimated_total(),
        normalized: diff.is_normalized,
        incomplete: either_has(Caveat::Incomplete),
        rows: match &findings.rows {
            Changes::Functions(changes) => ChangeRows::Functions(changes.iter().map(row).collect()),
            Changes::Tree(..) => unreachable!("--tree conflicts with --json"),
            Changes::Groups(_, groups) => {
                ChangeRows::Groups(groups.iter().map(group_row).collect())
            }
        },
        causes: findings.causes.named.iter().map(cause_row).collect(),
        unexplained: findings.causes.unexplained,
        noise: diff.noise(),
        limits: findings.checks.iter().map(limit_row).collect(),
    };
    write(&comparison, out)
}

fn group_row(group: &GroupChange) -> GroupChangeRow<'_> {
    GroupChangeRow {
        name: group.name.to_str_lossy(),
        old: group.old,
        new: group.new,
        change: group.growth,
    }
}

fn cause_row<'a>(cause: &Cause<'a>) -> CauseRow<'a> {
    let (name, (view, site)) =
        (|(view, node): (&View<'a>, _)| view.name(node).to_str_lossy(), cause.site);
    CauseRow {
        function: name(cause.function),
        file: view.symbols.file(site.file).to_str_lossy(),
        line: site.first_line,
        callee: cause.callee.map(name),
        change: cause.change,
        change_is_estimate: cause.is_estimate,
    }
}

fn limit_row(check: &Check) -> LimitRow<'_> {
    let (fail_above, max_cost) = match check.limit.allowance {
        Allowance::Growth(percent) => (Some(percent), None),
        Allowance::Cost(cost) => (None, Some(cost)),
    };
    LimitRow {
        pattern: check.limit.pattern.as_ref().map(ToString::to_string),
        event: check.metric.name().to_str_lossy(),
        fail_above,
        max_cost,
        old: check.old.value,
        new: check.new.value,
        is_estimate: check.old.is_estimate || check.new.is_estimate,
        passed: check.has_passed(),
    }
}

pub(super) fn write(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, TerminalSafe))?;
    writeln!(out)
}

/// JSON allows DEL and the C1 controls in a string, but a terminal would act on them.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut start = 0;
        for (at, control) in text.char_indices().filter(|(_, it)| it.is_control()) {
            write!(out, "{}\\u{:04x}", &text[start..at], u32::from(control))?;
            start = at + control.len_utf8();
        }
        out.write_all(&text.as_bytes()[start..])
    }
}
