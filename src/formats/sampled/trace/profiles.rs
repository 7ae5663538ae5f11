//! V8's CPU profiles in a trace: a `Profile` event, and the `ProfileChunk`s with its process and id.

use std::cmp::Reverse;

use serde::Deserialize;

use super::FORMAT;
use super::events::{ThreadKey, Threads, TraceEvent, unquoted};
use crate::formats::Cause;
use crate::formats::input::json;
use crate::formats::input::problem::Warnings;
use crate::formats::sampled::v8::Recording;
use crate::formats::sampled::v8::cpuprofile::CpuProfile;
use crate::model::{ColdSort, IndexMap};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    data: Chunk,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Chunk {
    start_time: Option<f64>,
    end_time: Option<f64>,
    cpu_profile: CpuProfile,
    time_deltas: Vec<f64>,
    lines: Vec<i64>,
}

pub(super) fn recordings<'a>(
    events: &[TraceEvent<'a>],
    threads: &mut Threads<'a>,
    warnings: &mut Warnings,
) -> Result<Vec<Recording>, Cause> {
    let is_of_profile = |event: &&TraceEvent| {
        matches!(
            (&*event.name, event.phase),
            ("Profile" | "ProfileChunk", Some('P')) | ("CpuProfile", Some('I' | 'i'))
        )
    };
    let mut events = Vec::from_iter(events.iter().filter(is_of_profile));
    events.cold_sort_by_key(|event| event.time());
    // Chunks come from another thread than the one that was sampled.
    let mut profiles = IndexMap::<_, (Option<ThreadKey>, CpuProfile)>::default();
    let mut recordings = Vec::new();
    for event in events {
        let Arguments { data: mut chunk } =
            event.arguments().map_err(|error| json::fault(&error, FORMAT.description))?;
        // DevTools wraps a whole profile of Node's in one event.
        if event.name == "CpuProfile" {
            recordings.push(chunk.cpu_profile.recording(threads.get(event.thread()))?);
            continue;
        }
        let (thread, profile) =
            profiles.entry((event.thread()[0], unquoted(event.id))).or_default();
        if event.name == "Profile" {
            *thread = Some(event.thread());
            profile.start_time =
                chunk.start_time.or(event.time().map(|it| it as f64 / 1000.0)).unwrap_or(0.0);
        }
        profile.end_time = chunk.end_time.or(profile.end_time);
        profile.nodes.append(&mut chunk.cpu_profile.nodes);
        profile.samples.append(&mut chunk.cpu_profile.samples);
        profile.time_deltas.append(&mut chunk.time_deltas);
        // A chunk in which no sample has a line leaves the list out.
        profile.lines.append(&mut chunk.lines);
        profile.lines.resize(profile.samples.len(), 0);
    }
    for (thread, profile) in
        profiles.into_values().filter(|(_, profile)| !profile.samples.is_empty())
    {
        match thread {
            Some(thread) => recordings.push(profile.recording(threads.get(thread))?),
            None => warnings
                .lost(None, "the start of a CPU profile is missing, so its samples are left out"),
        }
    }
    Ok(without_doubles(recordings, warnings))
}

/// Of the profiles that sampled one thread at one time, the longest stays.
fn without_doubles(mut recordings: Vec<Recording>, warnings: &mut Warnings) -> Vec<Recording> {
    recordings.cold_sort_by_key(|it| Reverse(it.times().end.abs_diff(it.times().start)));
    let mut kept = IndexMap::<_, Vec<Recording>>::default();
    for recording in recordings {
        let (times, others) =
            (recording.times(), kept.entry(recording.thread.clone()).or_default());
        match others
            .iter()
            .any(|other| other.times().start < times.end && times.start < other.times().end)
        {
            true => warnings
                .note("two CPU profiles cover one thread at one time; only the longer is read"),
            false => others.push(recording),
        }
    }
    kept.into_values().flatten().collect()
}
