//! The selection that a key leads to.

use std::sync::Arc;

use bstr::ByteSlice;

use super::recording::{Form, Recording};
use super::scene::Scene;
use crate::analysis::{Phase, ThreadCost, Timeline, threads};
use crate::cli::{Failure, Outcome};
use crate::model::{Event, Metric, SampleDetail};
use crate::names::{Pattern, printable};
use crate::terminal::{Change, Changed, Identity, Selection};
use crate::transform::{SelectOptions, TimeRange, require};

pub(super) fn apply(recording: &Recording, old: &Selection, change: Change) -> Outcome<Changed> {
    let (mut new, mut remark) = (old.clone(), None);
    match change {
        Change::Mine => new.is_mine = !old.is_mine,
        Change::Clear => new = Selection { event: old.event.clone(), ..Selection::default() },
        Change::NextEvent => {
            let events = events(&*recording.scene(old, Form::Functions)?, old);
            new = after(old, events.into_iter().map(|it| it.1), "the profile has only one event")?;
        }
        Change::NextThread => {
            let (_, threads) = threads_beside(recording, old)?;
            let each = of_threads(&threads, old).into_iter().filter(|_| threads.len() > 1);
            new = after(old, each, "there is only one thread here")?;
        }
        Change::NextPhase | Change::Phase(_) => {
            let timeline = recording.scene(&old.at_all_times(), Form::Parts)?.timeline(None);
            if timeline.lanes.is_empty() {
                require(&recording.whole()?.parts, SampleDetail::TIMES).map_err(Failure::new)?;
            }
            let phases = of_phases(&timeline, old);
            new = match change {
                Change::Phase(place) => phases.get(place).unwrap_or(old).clone(),
                _ => after(old, [old.at_all_times()].into_iter().chain(phases), NO_PHASES)?,
            };
        }
        Change::Focus(ref function) | Change::Ignore(ref function) | Change::Hide(ref function) => {
            let pattern;
            (pattern, remark) = pattern_for(recording, function)?;
            let SelectOptions { focus, ignore, hide, .. } = &mut new.select;
            match change {
                // Several would be alternatives, and widen the selection.
                Change::Focus(_) if focus[..] == [pattern.clone()] => focus.clear(),
                Change::Focus(_) => *focus = vec![pattern],
                Change::Ignore(_) => ignore.push(pattern),
                _ => hide.push(pattern),
            }
        }
    }
    let is_narrower = !matches!(change, Change::NextEvent | Change::Clear);
    if is_narrower && !recording.scene(&new, Form::Functions)?.view().part.has_cost() {
        return Err(Failure::new(format!("{} leaves no cost", recording.options(&new))));
    }
    Ok(Changed { selection: new, remark })
}

const NO_PHASES: &str = "no phases: no stretch of this run stands out from the rest";

/// The next of `all`, or the first if `old` is the last or none of them.
fn after(old: &Selection, all: impl Iterator<Item = Selection>, lack: &str) -> Outcome<Selection> {
    let all = Vec::from_iter(all);
    let next = all.iter().position(|it| it == old).map_or(0, |place| (place + 1) % all.len());
    all.get(next).filter(|&next| next != old).cloned().ok_or_else(|| Failure::new(lack))
}

/// Each with the selection that shows it.
pub(super) fn events(scene: &Scene, selection: &Selection) -> Vec<(Metric, Selection)> {
    let (view, header) = (scene.view(), scene.view().part.header());
    let metrics = header.metrics().filter(|it| Event::without_core(it.name()).is_none());
    let shown = |metric: Metric| {
        let event = match metric.name() == view.metric().name() {
            true => selection.event.clone(),
            false => Some(metric.name().to_str_lossy().into()),
        };
        (metric, Selection { event, ..selection.clone() })
    };
    metrics.map(shown).collect()
}

/// The scene of all threads, and those that have a cost in it.
pub(super) fn threads_beside(
    recording: &Recording,
    selection: &Selection,
) -> Outcome<(Arc<Scene>, Vec<ThreadCost>)> {
    require(&recording.whole()?.parts, SampleDetail::THREADS).map_err(Failure::new)?;
    let scene = recording.scene(&with_thread(selection, None), Form::Parts)?;
    let threads = threads(scene.view(), &scene.narrowed().unfolded.parts);
    Ok((scene, threads))
}

/// That of all threads, and one for each.
pub(super) fn of_threads(threads: &[ThreadCost], selection: &Selection) -> Vec<Selection> {
    let patterns = [None].into_iter().chain(threads.iter().map(|it| Some(it.pattern.clone())));
    patterns.map(|pattern| with_thread(selection, pattern)).collect()
}

fn with_thread(selection: &Selection, thread: Option<Pattern>) -> Selection {
    let mut selection = selection.clone();
    selection.select.samples.threads = Vec::from_iter(thread);
    selection
}

pub(super) fn of_phases(timeline: &Timeline, selection: &Selection) -> Vec<Selection> {
    let has_threads = timeline.lanes.iter().map(|lane| lane.threads).sum::<usize>() > 1;
    let of_phase = |Phase { span, thread, needs_id, .. }: &Phase| {
        let pattern =
            Some(thread.as_argument(*needs_id)).filter(|it| has_threads && !it.is_empty());
        let mut chosen = with_thread(&selection.at_all_times(), pattern.map(Pattern::new));
        let filter = &mut chosen.select.samples;
        match timeline.axis.rows_of(span) {
            Some((first, last)) => filter.parts.push(first..=last),
            None => filter.times.push(TimeRange { from: span.start, to: Some(span.end) }),
        }
        chosen
    };
    timeline.phases.iter().map(of_phase).collect()
}

/// The shortest of a function's names that matches fewest others, and a remark if it matches any.
fn pattern_for(recording: &Recording, function: &Identity) -> Outcome<(Pattern, Option<String>)> {
    let symbols = &recording.whole()?.symbols;
    let (pattern, others) = Pattern::for_function(symbols, &function.name).ok_or_else(|| {
        let name = printable(&function.name);
        Failure::new(format!("{name} stands for removed code; press m, and choose among that"))
    })?;
    let remark = (others > 0).then(|| match others {
        1 => format!("`{pattern}` also matches another function of that name"),
        _ => format!("`{pattern}` also matches {others} other functions of that name"),
    });
    Ok((pattern, remark))
}
