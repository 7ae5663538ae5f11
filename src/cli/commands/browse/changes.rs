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
        Change::NextPhase => new = next_phase(&*timeline_beside(recording, old)?, old)?,
        Change::Phase(place) => {
            let phases = of_phases(&*timeline_beside(recording, old)?, old);
            new = phases.into_iter().nth(place).unwrap_or(new);
        }
        Change::Focus(ref function) | Change::Ignore(ref function) | Change::Hide(ref function) => {
            let pattern;
            (pattern, remark) = pattern_for(recording, function)?;
            let SelectOptions { focus, ignore, hide, .. } = &mut new.select;
            match change {
                // Several would be alternatives, and widen the selection.
                Change::Focus(_) if focus[..] == [pattern.clone()] => focus.clear(),
                Change::Focus(_) => *focus = vec![pattern],
                Change::Ignore(_) if !ignore.contains(&pattern) => ignore.push(pattern),
                Change::Hide(_) if !hide.contains(&pattern) => hide.push(pattern),
                _ => {}
            }
        }
    }
    let is_narrower = !matches!(change, Change::NextEvent | Change::Clear);
    if is_narrower && !recording.scene(&new, Form::Functions)?.view().part.has_cost() {
        return Err(Failure::new(format!(
            "{} leaves no cost",
            recording.reading.options(&new).join(" ")
        )));
    }
    Ok(Changed { selection: new, remark })
}

pub(super) const NO_TIMES: &str = "the profile has neither times nor several dumps";

fn timeline_beside(recording: &Recording, selection: &Selection) -> Outcome<Arc<Timeline>> {
    let scene = recording.scene(&selection.at_all_times(), Form::Parts)?;
    match scene.timeline(None) {
        timeline if !timeline.lanes.is_empty() => Ok(timeline),
        _ if scene.view().part.header().heap_sizes.is_some() => {
            Err(Failure::new("a heap has no phases; P draws its size"))
        }
        _ => Err(Failure::new(NO_TIMES)),
    }
}

/// After the last comes the whole run. Where no dump stands out, each is taken in turn.
fn next_phase(timeline: &Timeline, old: &Selection) -> Outcome<Selection> {
    let (mut all, whole) = (of_phases(timeline, old), old.at_all_times());
    if all.is_empty() {
        let dumps = timeline.axis.rows_of_dumps.iter().flatten();
        all.extend(dumps.map(|&(first, last)| {
            let mut dump = whole.clone();
            dump.select.samples.parts.push(first..=last);
            dump
        }));
    }
    if let Some(place) = all.iter().position(|phase| phase == old) {
        return Ok(all.into_iter().nth(place + 1).unwrap_or(whole));
    }
    let threads = &old.select.samples.threads;
    let first = match all
        .iter()
        .find(|it| threads.is_empty() || it.select.samples.threads == *threads)
    {
        None if all.is_empty() => Err("no phases: no stretch of this run stands out from the rest"),
        None => Err("this thread has no phase; c takes all threads"),
        Some(first) => Ok(first.clone()),
    };
    first.map_err(Failure::new)
}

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
        1 => format!("`{pattern}` also matches another function, and no pattern tells them apart"),
        _ => format!("`{pattern}` also matches {others} others, and no pattern tells them apart"),
    });
    Ok((pattern, remark))
}
