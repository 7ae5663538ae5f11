//! `callgrind-diff`: reading two profiles alike, and judging the change.

use std::path::PathBuf;

use bstr::ByteSlice;
use clap::Parser;

use crate::analysis::{Allowance, Check, CostLimit, Diff, GroupKey, Obstacle, Side};
use crate::cli::comparing::{refuse_two_streams, views};
use crate::cli::parted::Parted;
use crate::cli::select::Misses;
use crate::cli::view::event_names;
use crate::cli::{
    Console, Extent, Failure, Limit, Loader, Outcome, Output, Title, ViewArgs, choice, group_key,
    percentage,
};
use crate::formats::InlinedCode;
use crate::model::SampleDetail;
use crate::names::{Pattern, printable};
use crate::render;
use crate::render::{Changes, Findings};
use crate::transform::hide_arguments;

const MARKDOWN_ROWS: usize = 10;

/// Show what changed between two profiles, and which lines caused it
#[derive(Parser)]
#[command(name = "callgrind-diff")]
#[command(
    after_help = "Example:\n  callgrind-diff --fail-above 2 --fail-above parse=5 main.callgrind branch.callgrind"
)]
#[command(mut_arg("top", |arg| arg.help("Show N rows, or --all [default: 30, and all in JSON]")))]
#[command(mut_arg("all", |arg| arg.hide(true)))]
#[command(mut_arg("title", |arg| arg.requires("markdown").help("With --markdown, show TEXT in place of the programs")))]
pub struct Compare {
    /// The earlier profile, in any format; - is standard input
    old: PathBuf,
    /// The later profile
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
    /// Show the call tree of the change, down to --depth N [default: 100]
    #[arg(long, conflicts_with_all = ["compared", "filter", "group", "json", "top", "all"])]
    tree: bool,
    /// Prune the tree at this share of the largest change
    #[arg(long, value_name = "PERCENT", default_value = "2", value_parser = percentage, requires = "tree")]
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
        let files = [self.old.clone(), self.new.clone()];
        refuse_two_streams(files.iter().map(PathBuf::as_path))?;
        if self.normalize && self.fail_above.iter().any(|limit| limit.pattern.is_none()) {
            return Err(Failure::new(
                "with --normalize the total cannot grow, so --fail-above needs a pattern",
            ));
        }
        let (old, misses_in_old) = self.load(&files[..1], console)?;
        let (new, misses_in_new) = self.load(&files[1..], console)?;
        misses_in_old.shared_with(&misses_in_new).warn(console);
        self.require_focus(&misses_in_new)?;
        let sides = [old, new];
        let profiles = sides.each_ref().map(Parted::sum);
        let parts = profiles.map(|profile| &profile.parts[0]);
        let views_of = |event| views(event, profiles, self.view_args.full_names);
        let events: Vec<_> = self.event.iter().flat_map(|list| event_names(&parts, list)).collect();
        let [old, new] = views_of(events.first().copied())?;
        let compares_inclusive =
            self.tree || self.compared == Compared::Total && self.group.is_none();
        let diff = Diff::new(&old, &new, compares_inclusive, self.normalize);

        let mut checks = self.check(&diff, self.fail_above.iter().chain(&self.max_cost))?;
        for &event in events.iter().skip(1) {
            let [old, new] = views_of(Some(event))?;
            checks.extend(
                self.check(&Diff::new(&old, &new, false, self.normalize), self.fail_above.iter())?,
            );
        }
        let findings = self.findings(&diff, &sides, checks, console)?;
        match (self.json, self.markdown) {
            (true, _) => self.output.write(console, |out| render::diff_json(&findings, out))?,
            (_, true) => {
                self.output.print(&render::markdown(&findings, self.title.text()), console)?
            }
            _ => self.output.print(&render::diff(&findings, self.output.look()), console)?,
        }
        let broken = findings.checks.iter().filter(|check| !check.has_passed());
        let broken: Vec<_> = broken.map(|check| render::verdict(check, events.len() > 1)).collect();
        if broken.is_empty() { Ok(()) } else { Err(Failure::Regression(broken)) }
    }

    fn load(&self, file: &[PathBuf], console: &mut Console) -> Outcome<(Parted, Misses)> {
        let mut options = self.view_args.options_for_blame(InlinedCode::ALL);
        options.fold.clones = true;
        if let Some(key) = &self.group {
            Parted::ask_for(key.detail(), &mut options);
        }
        let load =
            |options, console: &mut _| self.loader.load(file, Extent::WholeRuns, options, console);
        let (mut profile, misses) =
            self.view_args.pipeline().run_with_misses(options, console, load)?;
        if self.markdown {
            hide_arguments(&mut profile);
        }
        Ok((Parted::new(profile, SampleDetail::NONE)?, misses))
    }

    /// A limit would pass on a selection that has lost its functions, threads or labels.
    fn require_focus(&self, misses_in_new: &Misses) -> Outcome {
        let has_limits = !(self.fail_above.is_empty() && self.max_cost.is_empty());
        let kept = self.view_args.select.options().kept();
        match kept.iter().find(|(_, pattern)| has_limits && misses_in_new.lacks(pattern)) {
            Some((option, pattern)) => Err(Failure::in_file(
                &self.new,
                format_args!(
                    "no limit can be checked, because the {option} `{pattern}` matches nothing in it"
                ),
            )),
            None => Ok(()),
        }
    }

    fn check<'a>(
        &self,
        diff: &Diff<'a>,
        limits: impl Iterator<Item = &'a CostLimit>,
    ) -> Outcome<Vec<Check>> {
        let checks = limits.map(|limit| diff.check(limit)).collect::<Result<_, _>>();
        checks.map_err(|obstacle| self.explain(obstacle, diff))
    }

    fn explain(&self, obstacle: Obstacle, diff: &Diff) -> Failure {
        let (side, flaw) = match obstacle {
            Obstacle::Incomplete(side) => (
                side,
                "it is incomplete: an input was cut short, or has lost some of its cost".into(),
            ),
            Obstacle::OnlyLastDump(side, dumps) => {
                (side, format!("it is only the last of the {dumps} dumps of its run"))
            }
            Obstacle::SomeDumps(side) => {
                let view = if side == Side::Old { diff.old } else { diff.new };
                let dumps = render::some_dumps(view.part.header()).unwrap_or_default();
                (side, format!("it has {dumps}"))
            }
            Obstacle::Inlined(pattern, caller) => {
                let caller = diff.new.labels([caller]).concat();
                let flaw = format!(
                    "`{pattern}` is gone and its caller {caller} has grown, as when it is inlined; \
                     set the limit on the caller"
                );
                (Side::New, flaw)
            }
            Obstacle::LacksCalls(side, pattern) => {
                let flaw = format!(
                    "it has lost some callers, so the total of `{pattern}` is only a lower bound; \
                     record whole stacks, as `perf record --call-graph dwarf` does"
                );
                (side, flaw)
            }
            Obstacle::NewHasNoCost => (Side::New, "it has no cost at all".into()),
            Obstacle::LostNames(side, pattern, object) => {
                let place = if object == b"???" { "it".into() } else { printable(object) };
                (
                    side,
                    format!(
                        "code in {place} has lost its names, and `{pattern}` may be that code; record a build that has symbols, and keep it in place or give --symfs DIR"
                    ),
                )
            }
            Obstacle::OtherSelection => {
                (Side::New, "it was selected otherwise than the old profile".into())
            }
            Obstacle::Unmatched(pattern) if diff.new.is_selected() => {
                return Failure::new(format!(
                    "the limit for `{pattern}` matches nothing that the selection has left"
                ));
            }
            Obstacle::Unmatched(pattern) => {
                let closest = diff.new.closest(pattern).join(", ");
                return Failure::new(format!(
                    "the limit for `{pattern}` matches in neither profile; closest: {closest}"
                ));
            }
        };
        let file = if side == Side::Old { &self.old } else { &self.new };
        Failure::in_file(file, format_args!("no limit can be checked, because {flaw}"))
    }

    fn findings<'a>(
        &self,
        diff: &'a Diff<'a>,
        [old, new]: &[Parted; 2],
        checks: Vec<Check>,
        console: &mut Console,
    ) -> Outcome<Findings<'a>> {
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
            causes: diff.causes(checks.iter().any(|check| !check.has_passed())),
            checks,
            rows,
            changed,
            unchanged: all - changed,
        })
    }
}
