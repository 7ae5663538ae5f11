//! The output of `perf script`: a line for each sample, and below it the frames of its stack.
//!
//! Each [`Sample`] line starts a stack, [`Frames`] collects the lines below it, and [`Recording`]
//! hands the stacks to the [`Collector`].

mod collector;
mod events;
mod frames;
mod heading;
mod lost_callers;
mod recording;
mod syntax;
mod waits;

use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Signature, Syntax};
use crate::formats::input::lines::Lines;
use crate::formats::input::state::ReadState;
pub(super) use collector::{Collector, Context};
pub(super) use events::{RecordedEvents, is_clock, is_switch};
use frames::Frames;
use heading::Sample;
use recording::Recording;
use syntax::{SourceLine, is_frame, split_address, without_last_fields};
pub(super) use waits::ThreadId;

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "perf",
    description: "perf.data or the output of `perf script`",
    converter: "perf2callgrind",
    syntax: Syntax::Lines { signature: Signature::Line(is_signature), read },
};

fn is_signature(line: &[u8]) -> bool {
    line.starts_with(b"# captured on")
        || Sample::parse(line).is_some_and(|sample| sample.is_unmistakable())
        || is_frame(line)
}

fn read(lines: &mut Lines, state: &mut ReadState) -> Result<(), Cause> {
    let (mut recording, mut frames) = (Recording::new(state), Frames::default());
    let mut has_started = false;
    while let Some(line) = lines.next()? {
        // Frames start with a tab, unless a paste has lost it.
        let has_tab = line.text[0] == b'\t';
        let text = line.text.trim_ascii_start();
        let text = if has_tab { text } else { without_last_fields(text) };
        let is_indented = line.indentation() > 0;
        // A thread may have a name like a comment.
        let is_comment = text.starts_with(b"#") && !is_indented;
        let sample = (!has_tab).then(|| Sample::parse(text)).flatten().filter(|sample| {
            has_started || sample.is_unmistakable() || !is_indented && !is_comment
        });
        let source = || SourceLine::parse(text).filter(|source| is_indented || source.line > 0);
        let is_located = || !has_tab && source().is_some_and(|source| !source.file.is_empty());
        if let Some(sample) = sample {
            recording.end_sample(frames.take_stack(state))?;
            has_started = true;
            if line.is_unterminated && !sample.is_complete() {
                state.warnings.unreadable(&line);
            } else if recording.start_sample(&sample)? {
                frames.start_stack(sample.frame()?, state);
            }
        } else if matches!(text, [] | [b'#', ..]) || !has_started {
            continue;
        } else if let Some((address, frame)) =
            split_address(text).filter(|_| (is_indented || is_frame(text)) && !is_located())
        {
            if line.is_unterminated && !frame.ends_with(b")") {
                state.warnings.unreadable(&line);
            } else if has_tab || !frame.is_empty() {
                frames.add(address, frame, state);
            }
        } else if let Some(source) = source() {
            frames.locate_latest(&source, state);
        } else {
            state.warnings.unreadable(&line);
        }
    }
    if !has_started {
        return Err(Cause::invalid("no line is a sample as `perf script` prints them"));
    }
    state.warnings.expect_line_end(lines);
    recording.end_sample(frames.take_stack(state))?;
    frames.finish(state);
    recording.add_records(&frames, state)
}
