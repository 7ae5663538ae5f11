//! The benchmarks of two suites: one verdict, a row for each, and why some have not passed.

use std::cmp::Ordering;

use anstyle::{AnsiColor, Style};
use bstr::BString;

use super::causes::{cause, remarks};
use super::diff::percent;
use super::figures::{Figure, Signs, counted, marked, separated};
use super::markdown::code;
use super::site::Quote;
use super::table::{BOLD, Column, DIM, Look, Page, Table};
use super::verdicts::{interval, quoted_verdict};
use crate::analysis::{Causes, Check, Diff, Growth, Judge, Side, Verdict, View};
use crate::model::Topic;
use crate::names::printable;

/// What is shown of one benchmark. It outlives the profiles, and has no verdict until all are known.
pub struct Benchmark {
    pub name: BString,
    /// That of the total, unless it is new or gone.
    pub growth: Option<Growth>,
    pub checks: Vec<Check>,
    event: String,
    /// What was selected of it.
    selection: Vec<String>,
    /// By side. A side that lacks the benchmark has no runs.
    totals: [Figure; 2],
    runs: [u64; 2],
    /// Sentences, if a limit is exceeded.
    pub(super) causes: Vec<String>,
    pub(super) remarks: Vec<String>,
}

pub struct Suite<'a> {
    /// The worst comes first.
    pub benchmarks: Vec<&'a Benchmark>,
    pub judge: Judge,
    pub has_limits: bool,
    pub most_rows: usize,
}

pub(super) const HEADINGS: [&str; 8] =
    ["", "old", "new", "change", "interval", "runs", "event", "benchmark"];

impl Benchmark {
    pub fn of(name: &[u8], diff: &Diff, checks: Vec<Check>) -> Self {
        let mut both = Self::alone(name, diff.new, Side::New);
        both.add(diff.old, Side::Old);
        Self { growth: Some(diff.total_growth()), checks, ..both }
    }

    pub fn alone(name: &[u8], view: &View, side: Side) -> Self {
        let mut benchmark = Self {
            name: name.into(),
            growth: None,
            checks: Vec::new(),
            event: printable(view.metric().name()).into(),
            selection: view
                .part
                .header()
                .notes(Topic::Selected)
                .map(|it| printable(it).into())
                .collect(),
            totals: Default::default(),
            runs: [0; 2],
            causes: Vec::new(),
            remarks: Vec::new(),
        };
        benchmark.add(view, side);
        benchmark
    }

    fn add(&mut self, view: &View, side: Side) {
        self.totals[side as usize] = view.show_mean(view.total(&view.measures[0]));
        self.runs[side as usize] = view.repeats.runs;
    }

    pub fn explain(&mut self, diff: &Diff, causes: Causes, is_markdown: bool) {
        let quote: Quote = if is_markdown { code } else { str::to_owned };
        // The row has the interval, which allows for the whole suite.
        let causes = Causes { noise: None, ..causes };
        self.causes = causes.named.iter().map(|it| cause(diff, it, quote)).collect();
        self.remarks = remarks(diff, &causes, quote);
        if self.causes.is_empty() {
            self.remarks.extend(largest_growth(diff, quote));
        }
    }

    pub(super) fn verdict(&self, judge: &Judge) -> Verdict {
        match self.runs {
            [0, _] => Verdict::New,
            [_, 0] => Verdict::Gone,
            _ => judge.worst(&self.checks),
        }
    }

    pub fn worst_first(&self, other: &Self, judge: &Judge) -> Ordering {
        let growth = |it: &Self| {
            let exceeded = it.checks.iter().filter(|check| check.is_exceeded).map(|it| it.growth);
            exceeded.chain(it.growth).map(|it| it.percent).reduce(f64::max).unwrap_or(0.0)
        };
        let by_verdict = self.verdict(judge).cmp(&other.verdict(judge));
        by_verdict.then_with(|| growth(other).total_cmp(&growth(self)))
    }

    pub fn shows_events(&self) -> bool {
        self.checks.iter().any(|check| printable(check.metric.name()) != self.event)
    }

    /// A sentence for each limit that has not passed.
    pub(super) fn verdicts(&self, judge: &Judge, quote: Quote) -> Vec<String> {
        let exceeded = self.checks.iter().filter(|check| check.is_exceeded);
        exceeded.map(|check| quoted_verdict(check, judge, self.shows_events(), quote)).collect()
    }
}

/// Where no cause is found, a suite has no table of functions to turn to.
fn largest_growth(diff: &Diff, quote: Quote) -> Option<String> {
    const MOST: usize = 3;
    let grown = Vec::from_iter(diff.changes.iter().filter(|it| diff.growth(it) > 0).take(MOST));
    let texts = grown.iter().zip(diff.labels(&grown)).map(|(change, label)| {
        format!("{} {}", quote(&label), diff.new.show_mean_change(diff.growth(change)))
    });
    (!grown.is_empty())
        .then(|| format!("Self cost grew most in {}.", Vec::from_iter(texts).join(", ")))
}

impl Suite<'_> {
    pub(super) fn verdict(&self) -> Verdict {
        self.benchmarks[0].verdict(&self.judge).min(Verdict::Passed)
    }

    /// `Failed: 1 of 15 benchmarks broke a limit, 2 inconclusive, 1 new`.
    pub(super) fn heading(&self) -> String {
        let count = |verdict| {
            self.benchmarks.iter().filter(|it| it.verdict(&self.judge) == verdict).count()
        };
        let compared = self.benchmarks.iter().filter(|it| it.growth.is_some()).count();
        let (verdict, all) = (self.verdict(), counted(compared, "benchmark"));
        let of_all = format!("{} of {all}", separated(count(verdict) as u64));
        let summary = match verdict {
            _ if !self.has_limits => format!("Compared {all}"),
            Verdict::Failed => format!("Failed: {of_all} broke a limit"),
            Verdict::Inconclusive if self.judge.fails(verdict) => {
                format!("Inconclusive, which fails the check: {of_all} may have broken a limit")
            }
            Verdict::Inconclusive => format!("Inconclusive: {of_all} may have broken a limit"),
            _ => format!("Passed: all limits hold in {all}"),
        };
        let others = [Verdict::Inconclusive, Verdict::New, Verdict::Gone].into_iter();
        let others = others.filter(|&it| it != verdict && count(it) > 0);
        let others = others.map(|it| format!(", {} {}", separated(count(it) as u64), it.word()));
        summary + &String::from_iter(others)
    }

    /// What all costs are of, unless that is the whole.
    pub(super) fn selection(&self) -> Option<String> {
        let texts =
            self.benchmarks.iter().map(|it| &it.selection).find(|texts| !texts.is_empty())?;
        Some(format!("selected: {}", texts.join("; ")))
    }

    /// They go with the [`HEADINGS`].
    pub(super) fn cells(&self, benchmark: &Benchmark) -> [Figure; 8] {
        let Benchmark { name, growth, event, totals: [old, new], runs, .. } = benchmark;
        let verdict = benchmark.verdict(&self.judge);
        let change = growth.map(|it| percent(it.percent).unwrap_or_else(|| "from nothing".into()));
        let runs = match *runs {
            [0..=1, 0..=1] => String::new(),
            [0, runs] | [runs, 0] => separated(runs),
            [old, new] if old == new => separated(old),
            [old, new] => format!("{} → {}", separated(old), separated(new)),
        };
        [
            if self.has_limits || growth.is_none() { verdict.word() } else { "" }.into(),
            old.clone(),
            new.clone(),
            change.map(|text| marked(text, !(old.sign | new.sign).is_empty())).unwrap_or_default(),
            growth.and_then(|it| interval(&it, &self.judge)).unwrap_or_default().into(),
            runs.into(),
            event.into(),
            printable(name).into(),
        ]
    }

    /// Those whose limits need a word, the failed ones first.
    pub(super) fn flagged(&self) -> impl Iterator<Item = (&Benchmark, Verdict)> {
        let verdicts = self.benchmarks.iter().map(|it| (*it, it.verdict(&self.judge)));
        verdicts.take_while(|&(_, verdict)| verdict < Verdict::Passed)
    }

    /// What stands below a table of so many rows.
    pub(super) fn notes(&self, rows: usize) -> Vec<String> {
        let shown = || self.benchmarks.iter().take(rows);
        let has_means = shown().any(|it| it.runs.iter().any(|&runs| runs > 1));
        let has_intervals = shown().any(|it| it.growth.is_some_and(|growth| growth.is_noisy()));
        let has_estimates = shown().flat_map(|it| &it.totals).any(|it| it.sign != Signs::empty());
        let notes = [
            (rows < self.benchmarks.len()).then(|| {
                format!("{} left out", counted(self.benchmarks.len() - rows, "benchmark"))
            }),
            has_means.then(|| "costs are means of the runs".into()),
            has_intervals.then(|| {
                format!(
                    "with {}% confidence, no change is below its interval, and likewise none above",
                    self.judge.confidence
                )
            }),
            has_estimates.then(|| "~ marks an estimate".into()),
        ];
        notes.into_iter().flatten().collect()
    }
}

/// `paths` show the first benchmark in full.
pub fn suite(suite: &Suite, paths: Option<String>, look: Look) -> String {
    let mut page = Page::new(look);
    page.add_text(&suite.heading(), BOLD);
    page.add_text(&suite.selection().unwrap_or_default(), BOLD);
    let [verdict, old, new, change, interval, runs, event, name] = HEADINGS;
    let mut table = Table::new([
        Column::text(verdict),
        Column::figures(old).dispensable(2),
        Column::figures(new).dispensable(2),
        Column::figures(change),
        Column::figures(interval).dispensable(1),
        Column::figures(runs).dispensable(4),
        Column::text(event).dispensable(3),
        Column::text(name),
    ]);
    let rows = suite.most_rows.min(suite.benchmarks.len());
    for benchmark in &suite.benchmarks[..rows] {
        table.add(suite.cells(benchmark), style(benchmark.verdict(&suite.judge)));
    }
    page.add_gap();
    page.add_table(&table);

    for (benchmark, verdict) in suite.flagged() {
        page.add_gap();
        for text in benchmark.verdicts(&suite.judge, str::to_owned) {
            page.add_text(&format!("{}: {text}", printable(&benchmark.name)), style(verdict));
        }
        if suite.judge.fails(verdict) {
            benchmark.causes.iter().for_each(|text| page.add_text(text, Style::new()));
            benchmark.remarks.iter().for_each(|text| page.add_text(text, DIM));
        }
    }
    let mut notes = suite.notes(rows);
    notes.extend(
        paths.map(|paths| format!("for the functions of one benchmark, name it alone: {paths}")),
    );
    if !notes.is_empty() {
        page.add_gap();
    }
    notes.iter().for_each(|note| page.add_text(note, DIM));
    page.into_text()
}

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Failed => AnsiColor::Red.on_default(),
        Verdict::Inconclusive => AnsiColor::Yellow.on_default(),
        _ => Style::new(),
    }
}
