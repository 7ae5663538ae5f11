//! The JSON of `callgrind-diff`. Fields may be added, and none may go.

use std::borrow::Cow;
use std::io::{self, Write};

use bstr::ByteSlice;
use serde::Serialize;

use super::json::{Identity, SelfDoubt, VERSION, bound, calls, fields, identity};
use super::{Changes, Findings, Suite};
use crate::analysis::{
    Allowance, Cause, Change, Check, Figures, GroupChange, Growth, Judge, Repeats, Side, Verdict,
    View,
};
use crate::model::Caveat;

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
    old_runs: u64,
    new_runs: u64,
}

/// A benchmark that is new or gone.
#[derive(Serialize)]
struct Alone<'a> {
    event: Cow<'a, str>,
    old_total: Option<u64>,
    new_total: Option<u64>,
    old_runs: u64,
    new_runs: u64,
}

/// The fields that depend on all benchmarks of a suite.
#[derive(Serialize)]
struct Judgement<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Cow<'a, str>>,
    verdict: &'static str,
    interval: Option<[f64; 2]>,
    limits: Vec<LimitRow<'a>>,
}

#[derive(Serialize)]
struct SuiteHead {
    version: u32,
    verdict: &'static str,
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
    verdict: &'static str,
    interval: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    runs_needed: Option<u64>,
}

#[derive(Serialize)]
struct ChangeRow<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    old: Option<SideRow>,
    new: Option<SideRow>,
    change: i128,
}

#[derive(Serialize)]
struct SideRow {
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

pub fn diff_json(
    findings: &Findings,
    checks: &[Check],
    judge: &Judge,
    out: &mut dyn Write,
) -> io::Result<()> {
    let growth = Some(findings.diff.total_growth());
    let judgement = judgement(judge.worst(checks), growth, checks, judge);
    let pieces: [&[u8]; _] = [b"{", &changes_json(findings), b",", &fields(&judgement), b"}\n"];
    pieces.iter().try_for_each(|piece| out.write_all(piece))
}

/// `details` writes what [`changes_json`] or [`alone_json`] gave for the benchmark at an index.
pub fn suite_json(
    suite: &Suite,
    details: &dyn Fn(usize, &mut dyn Write) -> io::Result<()>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let head = fields(&SuiteHead { version: VERSION, verdict: suite.verdict().word() });
    out.write_all(&[b"{", &head[..], br#","benchmarks":["#].concat())?;
    for (index, benchmark) in suite.benchmarks.iter().enumerate() {
        let verdict = benchmark.verdict(&suite.judge);
        let judgement = Judgement {
            name: Some(benchmark.name.to_str_lossy()),
            ..judgement(verdict, benchmark.growth, &benchmark.checks, &suite.judge)
        };
        let start: &[u8] = if index == 0 { b"{" } else { b",{" };
        out.write_all(&[start, &fields(&judgement), b","].concat())?;
        details(index, out)?;
        out.write_all(b"}")?;
    }
    writeln!(out, "]}}")
}

/// The fields of a benchmark that only this side has, without braces.
pub fn alone_json(view: &View, side: Side) -> Vec<u8> {
    let (mut totals, mut runs) = ([None; 2], [0; 2]);
    totals[side as usize] = Some(view.repeats.mean(view.costs().total()));
    runs[side as usize] = view.repeats.runs;
    let ([old_total, new_total], [old_runs, new_runs]) = (totals, runs);
    let event = view.metric().name().to_str_lossy();
    fields(&Alone { event, old_total, new_total, old_runs, new_runs })
}

/// The fields that need no verdict, without braces.
pub fn changes_json(findings: &Findings) -> Vec<u8> {
    let (diff, repeats) = (findings.diff, findings.diff.new.repeats);
    let side = |view: &View, Figures { node, own, inclusive, .. }| SideRow {
        calls: calls(view, node).map(|calls| repeats.mean(calls)),
        own: repeats.mean(own),
        own_doubt: SelfDoubt::new(view, view.has_estimated_self(node)),
        inclusive: repeats.mean(inclusive.value),
        inclusive_is_estimate: inclusive.is_estimate,
        inclusive_bound: bound(inclusive),
    };
    let row = |change: &&Change| {
        let (view, node) = diff.latest(change);
        ChangeRow {
            identity: identity(view, node),
            old: change.old.map(|figures| side(diff.old, figures)),
            new: change.new.map(|figures| side(diff.new, figures)),
            change: repeats.mean_change(diff.growth(change)),
        }
    };
    let either_has =
        |caveat| [diff.old, diff.new].iter().any(|view| view.part.header().has(caveat));
    fields(&Comparison {
        version: VERSION,
        event: diff.new.metric().name().to_str_lossy(),
        old_total: repeats.mean(diff.old.costs().total()),
        new_total: repeats.mean(diff.new.costs().total()),
        change: repeats.mean_change(diff.growth_of_total()),
        old_whole: repeats.mean(diff.old.part.whole(diff.old.metric())),
        new_whole: repeats.mean(diff.new.part.whole(diff.new.metric())),
        total_is_estimate: diff.old.has_estimated_total() || diff.new.has_estimated_total(),
        normalized: diff.is_normalized,
        incomplete: either_has(Caveat::Incomplete),
        rows: match &findings.rows {
            Changes::Functions(changes) => ChangeRows::Functions(changes.iter().map(row).collect()),
            Changes::Tree(..) => unreachable!("--tree conflicts with --json"),
            Changes::Groups(_, groups) => {
                ChangeRows::Groups(groups.iter().map(|it| group_row(it, repeats)).collect())
            }
        },
        causes: findings.causes.named.iter().map(|it| cause_row(it, repeats)).collect(),
        unexplained: repeats.mean_change(findings.causes.unexplained),
        noise: diff.noise().map(|noise| repeats.mean(noise)),
        old_runs: diff.old.repeats.runs,
        new_runs: diff.new.repeats.runs,
    })
}

fn group_row(group: &GroupChange, repeats: Repeats) -> GroupChangeRow<'_> {
    GroupChangeRow {
        name: group.name.to_str_lossy(),
        old: group.old.map(|cost| repeats.mean(cost)),
        new: group.new.map(|cost| repeats.mean(cost)),
        change: repeats.mean_change(group.growth),
    }
}

fn cause_row<'a>(cause: &Cause<'a>, repeats: Repeats) -> CauseRow<'a> {
    let (name, (view, site)) =
        (|(view, node): (&View<'a>, _)| view.name(node).to_str_lossy(), cause.site);
    CauseRow {
        function: name(cause.function),
        file: view.symbols.file(site.file).to_str_lossy(),
        line: site.first_line,
        callee: cause.callee.map(name),
        change: repeats.mean_change(cause.change),
        change_is_estimate: cause.is_estimate,
    }
}

fn judgement<'a>(
    verdict: Verdict,
    growth: Option<Growth>,
    checks: &'a [Check],
    judge: &Judge,
) -> Judgement<'a> {
    Judgement {
        name: None,
        verdict: verdict.word(),
        interval: growth.and_then(|growth| judge.interval(&growth)),
        limits: checks.iter().map(|check| limit_row(check, judge)).collect(),
    }
}

fn limit_row<'a>(check: &'a Check, judge: &Judge) -> LimitRow<'a> {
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
        passed: !judge.fails(judge.verdict(check)),
        verdict: judge.verdict(check).word(),
        interval: fail_above.and(judge.interval(&check.growth)),
        runs_needed: judge.runs_needed(check),
    }
}
