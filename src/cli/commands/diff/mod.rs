//! `callgrind-diff`: its options, and the comparison of one benchmark.
//!
//! `folders` finds benchmarks and their runs, `runs` reads both sides of one, and `checks` holds it to
//! the limits. `suite` does that for all that `matching` has paired.

mod checks;
mod folders;
mod likeness;
mod matching;
mod runs;
mod suite;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap::Parser;

use crate::analysis::{Allowance, Check, CostLimit, Diff, GroupKey, Judge, Verdict, View};
use crate::cli::comparing::refuse_two_streams;
use crate::cli::failure::place;
use crate::cli::{
    Console, Failure, Limit, Loader, Outcome, Output, Title, ViewArgs, choice, group_key,
    percentage,
};
use crate::names::Pattern;
use crate::render;
use crate::render::{Changes, Findings};
use folders::{Entry, Given};
use matching::{Match, matches};
use runs::Sides;

const MARKDOWN_ROWS: usize = 10;

/// Show what changed between two profiles or suites, and which lines caused it
#[derive(Parser)]
#[command(name = "callgrind-diff")]
#[command(
    after_help = "Example:\n  callgrind-diff --fail-above 2 --fail-above parse=5 main.callgrind branch.callgrind"
)]
#[command(mut_arg("top", |arg| arg.help("Show N rows, or --all [default: 30, and all in JSON]")))]
#[command(mut_arg("all", |arg| arg.hide(true)))]
#[command(mut_arg("title", |arg| arg.requires("markdown").help("With --markdown, show TEXT in place of the programs")))]
pub struct Compare {
    /// The earlier profile in any format, a folder of runs or of benchmarks, or - for input
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// Compare self or total cost [default: self]
    #[arg(long = "sort", value_name = "KEY", default_value = "self", hide_default_value = true)]
    #[arg(value_parser = choice(&[("self", Compared::Own), ("total", Compared::Total)]), hide_possible_values = true)]
    compared: Compared,
    /// List only names that contain TEXT
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Add up cost by package, object, file, class, thread or label:KEY
    #[arg(long, value_name = "WHAT", value_parser = group_key)]
    group: Option<GroupKey>,
    /// Show the tree of changes; --threshold PERCENT and --depth N prune it
    #[arg(long, conflicts_with_all = ["compared", "filter", "group", "json", "top", "all"])]
    tree: bool,
    /// Prune the tree at this share of the largest change
    #[arg(long, value_name = "PERCENT", default_value = "2", value_parser = percentage, requires = "tree", hide = true)]
    threshold: f64,
    /// Cut the tree at this depth
    #[arg(long, value_name = "N", default_value_t = 100, requires = "tree", hide = true)]
    depth: usize,
    /// Compare shares of the total, for runs of different length
    #[arg(long)]
    normalize: bool,
    /// Exit with 1 if a total grew by more: [PATTERN=]PERCENT; repeatable
    #[arg(long, value_name = "LIMIT", value_parser = growth_limit)]
    fail_above: Vec<CostLimit>,
    /// Exit with 1 if a total is higher: [PATTERN=]COST; repeatable
    #[arg(long, value_name = "LIMIT", value_parser = cost_limit)]
    max_cost: Vec<CostLimit>,
    /// Fail only if this sure; --fail-inconclusive also fails in doubt
    #[arg(long, value_name = "PERCENT", default_value_t = Judge::USUAL_CONFIDENCE)]
    #[arg(value_parser = confidence, hide_default_value = true)]
    confidence: f64,
    /// Exit with 1 also if growth above a limit may be noise
    #[arg(long, requires = "fail_above", hide = true)]
    fail_inconclusive: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print Markdown, for a pull request or a job summary
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    #[command(flatten)]
    title: Title,
    #[command(flatten)]
    limit: Limit,
    /// The event to show, and others to check [default: the first in both]
    #[arg(long, value_name = "LIST")]
    event: Vec<String>,
    #[command(flatten)]
    view_args: ViewArgs,
    #[command(flatten)]
    loader: Loader,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Compared {
    Own,
    Total,
}

/// 0.95 is most likely meant for 95, and would fail on nearly all noise.
fn confidence(text: &str) -> Result<f64, &'static str> {
    let fits = |percent: &f64| *percent == 0.0 || (50.0..100.0).contains(percent);
    percentage(text).ok().filter(fits).ok_or("expected 0, or a percentage from 50 to below 100")
}

fn growth_limit(text: &str) -> Result<CostLimit, &'static str> {
    limit(text, |number| percentage(number).map(Allowance::Growth))
}

fn cost_limit(text: &str) -> Result<CostLimit, &'static str> {
    let cost = |number: &str| number.replace([',', '_'], "").parse().map(Allowance::Cost);
    limit(text, |number| {
        cost(number).map_err(|_| "expected a whole number in the event's own unit")
    })
}

/// A pattern may hold `=`, as `operator==` does.
fn limit(
    text: &str,
    allowance: impl Fn(&str) -> Result<Allowance, &'static str>,
) -> Result<CostLimit, &'static str> {
    let (pattern, number) = text.rsplit_once('=').map_or((None, text), |it| (Some(it.0), it.1));
    Ok(CostLimit { pattern: pattern.map(Pattern::new), allowance: allowance(number)? })
}

impl Compare {
    pub fn run(self, console: &mut Console) -> Outcome {
        refuse_two_streams([&self.old, &self.new].into_iter().map(PathBuf::as_path))?;
        if self.normalize && self.fail_above.iter().any(|limit| limit.pattern.is_none()) {
            return Err(Failure::new(
                "with --normalize the total cannot grow, so --fail-above needs a pattern",
            ));
        }
        let given = |path| Given::at(path, &self.loader, console);
        match [given(&self.old)?, given(&self.new)?] {
            [Given::Suite(old), Given::Suite(new)] => {
                self.run_suite(&matches([old, new])?, console)
            }
            // A script that is given folders gets `benchmarks`, however many there are.
            [Given::Benchmark(old), Given::Benchmark(new)]
                if self.json && (old.is_found || new.is_found) =>
            {
                self.run_suite(&[Match::new([Some(old), Some(new)])], console)
            }
            [Given::Benchmark(old), Given::Benchmark(new)] => self.run_one([&old, &new], console),
            [Given::Suite(_), _] => Err(not_alike(&self.old, &self.new)),
            [_, Given::Suite(_)] => Err(not_alike(&self.new, &self.old)),
        }
    }

    fn run_one(&self, entries: [&Entry; 2], console: &mut Console) -> Outcome {
        // Each of several runs would repeat the notes of the first.
        let mut held = console.holding();
        let has_repeats = entries.iter().any(|entry| entry.runs.len() > 1);
        let sides = self.read_sides(entries, if has_repeats { &mut held } else { console });
        if has_repeats {
            console.absorb(vec![held]);
        }
        let sides = ManuallyDrop::new(sides?);
        sides.shared_misses().warn(console);

        let [old, new] = sides.views(0, self.view_args.full_names)?;
        let diff = self.diff(&old, &new, &sides);
        let checks = self.checks(&diff, &sides, entries, false)?;
        let benchmark = (diff.total_growth(), &checks[..]);
        let judge = Judge::new(self.confidence, self.fail_inconclusive, [benchmark].into_iter());
        let is_exceeded = checks.iter().any(|check| check.is_exceeded);
        let mut findings = self.findings(&diff, &sides, is_exceeded, console)?;
        // That remark is about a change in either direction, and the verdict about growth.
        if checks.iter().any(|check| judge.shows_growth_of_total(check)) {
            findings.causes.noise = None;
        }
        if self.json {
            self.output.write(console, |out| render::diff_json(&findings, &checks, &judge, out))?;
        } else if self.markdown {
            let text = render::markdown(&findings, &checks, &judge, self.title.text());
            self.output.print(&text, console)?;
        } else {
            self.output
                .print(&render::diff(&findings, &checks, &judge, self.output.look()), console)?;
        }
        let shows_event = sides.events.len() > 1;
        self.conclude(
            checks.iter().map(|check| (String::new(), check, shows_event)),
            &judge,
            console,
        )
    }

    fn compares_totals(&self) -> bool {
        self.compared == Compared::Total
    }

    /// In the first event.
    fn diff<'a>(&self, old: &'a View<'a>, new: &'a View<'a>, sides: &Sides) -> Diff<'a> {
        let compares_inclusive = self.tree || self.compares_totals() && self.group.is_none();
        let mut diff = Diff::new(old, new, compares_inclusive, self.normalize);
        diff.totals_of_runs = sides.figures(0, 0);
        diff
    }

    /// Each check comes with the start of its line, and with whether to name its event.
    fn conclude<'a>(
        &self,
        checks: impl Iterator<Item = (String, &'a Check, bool)>,
        judge: &Judge,
        console: &Console,
    ) -> Outcome {
        let is_text_on_screen = !(self.json || self.markdown || self.output.file().is_some());
        let (mut broken, mut lacks_repeats) = (Vec::new(), false);
        for (start, check, shows_event) in checks {
            if let Some(pattern) = check.limit.pattern.as_ref().filter(|_| check.is_gone) {
                console.note(format_args!(
                    "{start}`{pattern}` is gone, so its limit holds; if it was renamed, change the limit"
                ));
            }
            let verdict = judge.verdict(check);
            let word = if verdict == Verdict::Inconclusive { "inconclusive: " } else { "" };
            let text = || format!("{start}{word}{}", render::verdict(check, judge, shows_event));
            if judge.fails(verdict) {
                broken.push(text());
                lacks_repeats |= check.lacks_repeats();
            } else if check.is_exceeded && !is_text_on_screen {
                console.note(text());
            }
        }
        if lacks_repeats {
            console.note(
                "single runs cannot show how much the machine's speed varies; to allow for that, compare folders of repeated runs",
            );
        }
        if broken.is_empty() { Ok(()) } else { Err(Failure::Regression(broken)) }
    }

    fn findings<'a>(
        &self,
        diff: &'a Diff<'a>,
        sides: &Sides,
        is_exceeded: bool,
        console: &mut Console,
    ) -> Outcome<Findings<'a>> {
        let [old, new] = sides.sides.each_ref().map(|side| &side.profile);
        let most = match self.markdown && self.limit.is_default() {
            true => MARKDOWN_ROWS,
            false => self.limit.rows(self.json),
        };
        let filter = self.filter.as_deref().unwrap_or_default();
        let (rows, changed, all) = if self.tree {
            (Changes::Tree(diff.tree(self.threshold, self.depth), self.threshold), 0, 0)
        } else if let Some(by) = &self.group {
            let sides = [old.groups(diff.old, by, console)?, new.groups(diff.new, by, console)?];
            let mut groups = diff.groups(by, sides);
            groups.retain(|group| group.name.contains_str(filter));
            let all = groups.len();
            groups.retain(|it| self.json || it.growth != 0 || it.old.is_none() || it.new.is_none());
            let changed = groups.len();
            groups.truncate(most);
            (Changes::Groups(by.clone(), groups), changed, all)
        } else {
            let is_listed = |change: &_| {
                let (view, node) = diff.latest(change);
                view.name_contains(node, filter)
            };
            let mut changes: Vec<_> =
                if self.json { diff.changes.iter().collect() } else { diff.changed().collect() };
            changes.retain(|change| is_listed(change));
            let changed = changes.len();
            changes.truncate(most);
            (
                Changes::Functions(changes),
                changed,
                diff.changes.iter().filter(|it| is_listed(it)).count(),
            )
        };
        if all == 0 && !filter.is_empty() {
            console.warn_not_shown(&Pattern::new(filter), &diff.new.closest(&Pattern::new(filter)));
        }
        Ok(Findings {
            diff,
            causes: diff.causes(is_exceeded),
            rows,
            changed,
            unchanged: all - changed,
        })
    }
}

fn not_alike(suite: &Path, benchmark: &Path) -> Failure {
    let text = format!(
        "this is a suite, but {} is one benchmark; repeated runs are named run-1.callgrind, run-2.callgrind and so on",
        place(benchmark, None)
    );
    Failure::in_file(suite, text)
}
