//! What changed between two profiles, as a page of text.

use anstyle::{AnsiColor, Style};

use super::causes::{cause, remarks};
use super::figures::{Figure, counted, marked, share_of};
use super::table::{BOLD, Column, DIM, Look, Page, Table};
use super::title::{extent, other_events, program};
use super::tree::Trunks;
use super::verdicts::{interval, verdict};
use crate::analysis::{
    Causes, Change, ChangeRow, Check, Diff, GroupChange, GroupKey, Judge, Verdict, View,
};
use crate::graph::Amount;
use crate::model::Unit;
use crate::names::printable;

/// All that there is to say about two profiles.
pub struct Findings<'a> {
    pub diff: &'a Diff<'a>,
    pub causes: Causes<'a>,
    pub rows: Changes<'a>,
    /// How many rows differ, with those that are not shown, and how many do not.
    pub changed: usize,
    pub unchanged: usize,
}

/// The rows to show, the largest change first.
pub enum Changes<'a> {
    Functions(Vec<&'a Change>),
    Groups(GroupKey, Vec<GroupChange>),
    /// From top to bottom, with the threshold.
    Tree(Vec<ChangeRow<'a>>, f64),
}

/// Old cost, new cost, change, change in calls, status and name.
pub(super) struct ChangeCells(pub [Figure; 6], pub i128);

pub fn diff(findings: &Findings, checks: &[Check], judge: &Judge, look: Look) -> String {
    let (diff, mut page) = (findings.diff, Page::new(look));
    page.add_text(&programs(diff).join(" → "), BOLD);
    let others = other_events(diff.new.part.header(), [diff.new.metric()].into_iter());
    let totals = format!(
        "{}: {}",
        printable(diff.new.metric().name()),
        totals(diff) + &interval_of_runs(diff, judge)
    );
    page.add_text(&Vec::from_iter([totals].into_iter().chain(others)).join(" · "), BOLD);
    page.add_text(&extents(diff).join(" · "), BOLD);

    let inconclusive = checks.iter().filter(|check| judge.verdict(check) == Verdict::Inconclusive);
    for check in inconclusive {
        let text = verdict(check, judge, shows_events(diff, checks));
        page.add_text(&format!("Inconclusive: {text}"), AnsiColor::Yellow.on_default());
    }

    let remarks = remarks(diff, &findings.causes, str::to_owned);
    if !(remarks.is_empty() && findings.causes.named.is_empty()) {
        page.add_gap();
    }
    findings
        .causes
        .named
        .iter()
        .for_each(|it| page.add_text(&cause(diff, it, str::to_owned), Style::new()));
    remarks.iter().for_each(|remark| page.add_text(remark, DIM));

    let [old, new, change, calls, status, name] = findings.headings();
    let mut table = Table::new([
        Column::figures(old).dispensable(2),
        Column::figures(new).dispensable(2),
        Column::figures(change),
        Column::figures(calls).dispensable(1),
        Column::text(status),
        Column::text(name),
    ]);
    let rows = findings.cells();
    let footer = findings.footer(rows.len());
    if !rows.is_empty() {
        for ChangeCells(cells, growth) in rows {
            let style = match growth {
                1.. => AnsiColor::Red.on_default(),
                0 => Style::new(),
                _ => AnsiColor::Green.on_default(),
            };
            table.add(cells, style);
        }
        page.add_gap();
        page.add_table(&table);
    }
    page.add_gap();
    page.add_text(&footer, DIM);
    page.finish(diff.new.part.header())
}

pub(super) fn programs(diff: &Diff) -> Vec<String> {
    let mut programs: Vec<_> =
        [diff.old, diff.new].iter().filter_map(|view| program(view.part.header())).collect();
    programs.dedup();
    programs
}

/// What there is to say about how much of each run was read.
pub(super) fn extents(diff: &Diff) -> Vec<String> {
    let of_side = |(side, view): (&str, &View)| {
        let pieces = extent(view);
        (!pieces.is_empty()).then(|| format!("{side}: {}", pieces.join(", ")))
    };
    [("old", diff.old), ("new", diff.new)].into_iter().filter_map(of_side).collect()
}

pub(super) fn shows_events(diff: &Diff, checks: &[Check]) -> bool {
    checks.iter().any(|check| check.metric.name() != diff.new.metric().name())
}

/// ` · interval +41.2% to +58.8%`, for repeated runs.
pub(super) fn interval_of_runs(diff: &Diff, judge: &Judge) -> String {
    let ends = interval(&diff.total_growth(), judge).filter(|_| diff.new.repeats.divisor() > 1);
    ends.map(|ends| format!(" · interval {ends}")).unwrap_or_default()
}

/// `100 → 150 (+50, +50.0%)`.
pub(super) fn totals(diff: &Diff) -> String {
    let [old, new] = [diff.old, diff.new].map(|view| view.show_mean(view.total(&view.measures[0])));
    let percent =
        percent(diff.growth_in_percent()).map(|text| format!(", {text}")).unwrap_or_default();
    let normalized = if diff.is_normalized { ", compared as shares" } else { "" };
    let change = diff.new.show_mean_change(diff.growth_of_total());
    let change = marked(change, !(old.sign | new.sign).is_empty());
    format!("{old} → {new} ({change}{percent}){normalized}")
}

/// None for growth from nothing.
pub(super) fn percent(growth: f64) -> Option<String> {
    growth.is_finite().then(|| format!("{growth:+.1}%"))
}

impl Findings<'_> {
    fn noun(&self) -> &'static str {
        match &self.rows {
            Changes::Functions(_) | Changes::Tree(..) => "function",
            Changes::Groups(by, _) => by.noun(),
        }
    }

    pub(super) fn headings(&self) -> [String; 6] {
        let kind = if self.diff.compares_inclusive { "total" } else { "self" };
        [&format!("old {kind}"), &format!("new {kind}"), "change", "calls", "", self.noun()]
            .map(String::from)
    }

    pub(super) fn footer(&self, shown: usize) -> String {
        if let Changes::Tree(rows, threshold) = &self.rows {
            let noise = if self.diff.is_sampled() { " or within sampling noise" } else { "" };
            let small = format!("changes below {threshold}% of the largest{noise} are left out");
            return match rows.len() - shown {
                _ if rows.is_empty() => {
                    format!("no call has changed{}", noise.replace("or within", "beyond"))
                }
                0 => small,
                more => format!("{} left out; {small}", counted(more, "more row")),
            };
        }
        let unchanged = format!("{} unchanged", counted(self.unchanged, self.noun()));
        match self.changed - shown {
            0 => unchanged,
            more => format!("{} left out; {unchanged}", counted(more, "smaller change")),
        }
    }

    pub(super) fn cells(&self) -> Vec<ChangeCells> {
        let diff = self.diff;
        match &self.rows {
            Changes::Groups(_, groups) => {
                let row = |it: &GroupChange| {
                    let costs = [it.old, it.new]
                        .map(|cost| cost.map(|value| Amount::new(value, diff.has_shares())));
                    cells(diff, costs, it.growth, 0, printable(&it.name).into())
                };
                groups.iter().map(row).collect()
            }
            Changes::Functions(changes) => {
                let row = |(it, label): (&&Change, String)| {
                    let costs = [(diff.old, it.old), (diff.new, it.new)].map(|(view, figures)| {
                        let is_shared =
                            !diff.compares_inclusive && view.has_estimated_self(figures?.node);
                        let cost = figures.map(|_| diff.cost(figures))?;
                        Some(if is_shared { view.self_cost(cost.value, true) } else { cost })
                    });
                    let calls = if diff.counts_calls() { it.growth_in_calls() } else { 0 };
                    cells(diff, costs, diff.growth(it), calls, label)
                };
                changes.iter().zip(diff.labels(changes)).map(row).collect()
            }
            Changes::Tree(rows, _) => {
                let mut trunks = Trunks::default();
                let row = |(row, label): (&ChangeRow, String)| {
                    let text = trunks.row(&label, row.depth, row.is_last_child, row.repeat);
                    let [old, new] = row.calls.counts.map(i128::from);
                    let calls = if diff.counts_calls() { new - old } else { 0 };
                    cells(diff, row.calls.costs, diff.growth_of_calls(&row.calls), calls, text)
                };
                let functions = Vec::from_iter(rows.iter().map(|row| row.function));
                rows.iter().zip(diff.labels(&functions)).map(row).collect()
            }
        }
    }
}

fn cells(
    diff: &Diff,
    [old, new]: [Option<Amount>; 2],
    growth: i128,
    calls: i128,
    label: String,
) -> ChangeCells {
    let cost = |view: &View, cost: Option<Amount>| match diff.is_normalized {
        true => cost.map(|cost| share_of(cost, view.costs().total())).unwrap_or_default(),
        false => cost.map(|cost| view.show_mean(cost)).unwrap_or_default(),
    };
    let change = match diff.is_normalized {
        true => format!("{:+.1}%", 100.0 * growth as f64 / diff.new.costs().total().max(1) as f64),
        false => diff.new.show_mean_change(growth),
    };
    let status = match (old, new) {
        (_, None) => "gone",
        (None, _) => "new",
        _ => "",
    };
    let cells = [
        cost(diff.old, old),
        cost(diff.new, new),
        marked(change, old.into_iter().chain(new).any(|it| it.is_estimate)),
        if calls == 0 {
            "".into()
        } else {
            marked(
                Unit::Count.show_mean_change(calls, diff.new.repeats.divisor()),
                diff.has_shares(),
            )
        },
        status.into(),
        label.into(),
    ];
    ChangeCells(cells, growth)
}
