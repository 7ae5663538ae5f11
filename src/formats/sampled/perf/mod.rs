//! The output of `perf script`: a line for each sample, and below it the frames of its stack.
//!
//! Each [`Sample`] line starts a stack, [`frames`] collects the lines below it, and [`recording`]
//! hands the stacks to the [`Collector`].

mod collector;
mod events;
mod frames;
mod heading;
mod headless;
mod lost_callers;
mod recording;
mod script;
mod syntax;
mod waits;

use crate::formats::input::definition::{Definition, Signature, Syntax};
pub(super) use collector::{Collector, Context};
pub(super) use events::{RecordedEvents, is_clock, is_switch};
use heading::Sample;
use syntax::is_frame;
pub(super) use waits::ThreadId;

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "perf",
    description: "perf.data or the output of `perf script`",
    converter: "perf2callgrind",
    syntax: Syntax::Lines {
        signature: Signature::Either(is_signature, headless::is_signature),
        read: script::read,
    },
};

fn is_signature(line: &[u8]) -> bool {
    line.starts_with(b"# captured on")
        || Sample::parse(line).is_some_and(|sample| sample.is_unmistakable())
        || is_frame(line)
}
