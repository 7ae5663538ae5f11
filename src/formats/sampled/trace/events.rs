//! The events of a trace, and the threads that they name.

use std::borrow::Cow;

use bstr::{BStr, BString, ByteSlice};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::FORMAT;
use crate::formats::Cause;
use crate::formats::input::fields::{decimal, fixed_point};
use crate::formats::input::json;
use crate::formats::input::problem::Warnings;
use crate::model::{IndexSet, Thread};

/// Writers disagree on which fields are numbers and which are strings, so those stay raw.
#[derive(Deserialize)]
pub(super) struct TraceEvent<'a> {
    #[serde(default, borrow)]
    pub name: Cow<'a, str>,
    #[serde(default, borrow, rename = "cat")]
    pub category: Cow<'a, str>,
    #[serde(rename = "ph")]
    pub phase: Option<char>,
    #[serde(borrow)]
    ts: Option<&'a RawValue>,
    dur: Option<&'a RawValue>,
    pid: Option<&'a RawValue>,
    tid: Option<&'a RawValue>,
    pub id: Option<&'a RawValue>,
    args: Option<&'a RawValue>,
}

/// The ids of a process and a thread, as they are written.
pub(super) type ThreadKey<'a> = [&'a [u8]; 2];

impl<'a> TraceEvent<'a> {
    pub(super) fn thread(&self) -> ThreadKey<'a> {
        [self.pid, self.tid].map(unquoted)
    }

    /// In nanoseconds.
    pub(super) fn time(&self) -> Option<i64> {
        nanoseconds(unquoted(self.ts))
    }

    pub(super) fn duration(&self) -> Option<i64> {
        nanoseconds(unquoted(self.dur))
    }

    pub(super) fn arguments<T: Deserialize<'a>>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.args.map_or("{}", RawValue::get))
    }
}

pub(super) fn unquoted(value: Option<&RawValue>) -> &[u8] {
    value.map_or("", |value| value.get().trim_matches('"')).as_bytes()
}

/// A time since 1970 has more digits than a float.
fn nanoseconds(microseconds: &[u8]) -> Option<i64> {
    fixed_point(microseconds, 3).and_then(|exact| exact.try_into().ok()).or_else(|| {
        let nanoseconds = microseconds.to_str().ok()?.parse::<f64>().ok()? * 1000.0;
        (nanoseconds.abs() < i64::MAX as f64).then_some(nanoseconds.round() as i64)
    })
}

pub(super) fn parse<'a>(
    text: &'a [u8],
    warnings: &mut Warnings,
) -> Result<Vec<TraceEvent<'a>>, Cause> {
    #[derive(Deserialize)]
    struct Trace<'a> {
        #[serde(borrow, rename = "traceEvents")]
        events: Vec<TraceEvent<'a>>,
    }
    let fault = |error| json::fault(&error, FORMAT.description);
    let Some(mut rest) = text.strip_prefix(b"[") else {
        return Ok(serde_json::from_slice::<Trace>(text).map_err(fault)?.events);
    };
    // An array needs no end, so that a program can write it until it is killed.
    let mut events = Vec::new();
    while !matches!(rest.trim_ascii(), b"" | b"]") {
        let mut stream = serde_json::Deserializer::from_slice(rest).into_iter();
        match stream.next() {
            Some(Ok(event)) => events.push(event),
            Some(Err(error)) if !error.is_eof() => {
                return Err(Cause::invalid(format_args!(
                    "in event {}: {}",
                    events.len() + 1,
                    fault(error)
                )));
            }
            _ => {
                warnings.cut_short(None, "its last event has no end");
                break;
            }
        }
        rest = rest[stream.byte_offset()..].trim_ascii_start();
        rest = rest.strip_prefix(b",").unwrap_or(rest);
    }
    Ok(events)
}

pub(super) struct Threads<'a> {
    names: FxHashMap<ThreadKey<'a>, BString>,
    /// Ids that are no numbers. Their place in this list stands in for one.
    texts: IndexSet<&'a [u8]>,
}

impl<'a> Threads<'a> {
    pub(super) fn named_by(events: &[TraceEvent<'a>]) -> Self {
        #[derive(Deserialize)]
        struct Named {
            name: BString,
        }
        let namings =
            events.iter().filter(|event| event.phase == Some('M') && event.name == "thread_name");
        let names = namings
            .filter_map(|event| Some((event.thread(), event.arguments::<Named>().ok()?.name)));
        Self { names: names.collect(), texts: IndexSet::default() }
    }

    pub(super) fn get(&mut self, key @ [_, id]: ThreadKey<'a>) -> Thread {
        let text = if decimal(id).is_some() { BStr::new("") } else { BStr::new(id) };
        let name = self.names.get(&key).map_or(text, |name| name.as_bstr()).into();
        let [process, id] =
            key.map(|id| decimal(id).unwrap_or_else(|| self.texts.insert_full(id).0 as u64));
        Thread { process: Some(process), id: Some(id), name }
    }
}
