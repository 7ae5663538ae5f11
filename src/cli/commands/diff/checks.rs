//! Checking the limits on one benchmark, and saying why one cannot be checked.

use std::path::Path;

use super::Compare;
use super::folders::Entry;
use super::runs::Sides;
use crate::analysis::{Check, CostLimit, Diff, Obstacle, Side};
use crate::cli::select::Misses;
use crate::cli::{Failure, Outcome};
use crate::names::printable;
use crate::render;

impl Compare {
    pub(super) fn limits(&self) -> impl Iterator<Item = &CostLimit> {
        self.fail_above.iter().chain(&self.max_cost)
    }

    /// `diff` is in the first event. In a suite, a pattern may be meant for other benchmarks.
    pub(super) fn checks(
        &self,
        diff: &Diff,
        sides: &Sides,
        entries: [&Entry; 2],
        is_in_suite: bool,
    ) -> Outcome<Vec<Check>> {
        let [in_old, in_new] = sides.sides.each_ref().map(|side| &side.misses);
        let mut lost = in_new.clone();
        if is_in_suite {
            lost.unmatched.retain(|(pattern, _)| !in_old.lacks(pattern));
        }
        self.require_focus(&entries[1].path, &lost)?;
        let mut checks = Vec::new();
        if is_in_suite && in_old.leaves_nothing && in_new.leaves_nothing {
            return Ok(checks);
        }
        let mut check_all = |diff: &Diff, event: usize, count: usize| {
            for (limit, subject) in self.limits().zip(1..).take(count) {
                match diff.check(limit, &sides.figures(event, subject)) {
                    Ok(check) => checks.push(check),
                    Err(Obstacle::Unmatched(_)) if is_in_suite => {}
                    Err(obstacle) => return Err(explain(obstacle, diff, entries)),
                }
            }
            Ok(())
        };
        check_all(diff, 0, usize::MAX)?;
        for event in 1..sides.events.len() {
            let [old, new] = sides.views(event, false)?;
            let mut diff = Diff::new(&old, &new, false, self.normalize);
            diff.totals_of_runs = sides.figures(event, 0);
            check_all(&diff, event, self.fail_above.len())?;
        }
        Ok(checks)
    }

    /// A limit would pass on a selection that has lost its functions, threads or labels.
    pub(super) fn require_focus(&self, new: &Path, misses_in_new: &Misses) -> Outcome {
        let has_limits = self.limits().next().is_some();
        let kept = self.view_args.select.options().kept();
        match kept.iter().find(|(_, pattern)| has_limits && misses_in_new.lacks(pattern)) {
            Some((option, pattern)) => Err(Failure::in_file(
                new,
                format_args!(
                    "no limit can be checked, because the {option} `{pattern}` matches nothing in it"
                ),
            )),
            None => Ok(()),
        }
    }
}

fn explain(obstacle: Obstacle, diff: &Diff, [old, new]: [&Entry; 2]) -> Failure {
    let (side, flaw) = match obstacle {
        Obstacle::Incomplete(side) => {
            (side, "it is incomplete: an input was cut short, or has lost some of its cost".into())
        }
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
    let file = if side == Side::Old { &old.path } else { &new.path };
    Failure::in_file(file, format_args!("no limit can be checked, because {flaw}"))
}
