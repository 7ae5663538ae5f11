//! Sorts the lines of `perf script` into samples, frames and source lines.

use super::frames::Frames;
use super::heading::Sample;
use super::headless::{self, Entry, Layout};
use super::recording::Recording;
use super::syntax::{SourceLine, is_frame, split_address, without_last_fields};
use crate::formats::Cause;
use crate::formats::input::lines::{Line, Lines};
use crate::formats::input::state::ReadState;

/// A text that starts within a stack has its first sample within this many lines.
const LONGEST_START: usize = 20_000;

pub(super) fn read(lines: &mut Lines, state: &mut ReadState) -> Result<(), Cause> {
    let mut script =
        Script { recording: Recording::new(state), frames: Frames::default(), has_started: false };
    let mut start = Vec::new();
    while start.len() < LONGEST_START
        && let Some(line) = lines.next()?
    {
        script.add(&line, state)?;
        if !script.has_started && !line.text.starts_with(b"#") {
            start.push((line.text.to_vec(), line.number, line.is_unterminated));
        }
    }
    if !script.has_started {
        let texts = Vec::from_iter(start.iter().map(|(text, ..)| text.trim_ascii()));
        if !headless::is_signature(&texts) {
            return Err(Cause::invalid(
                "no line is a sample as `perf script` prints them; with -F, it needs at least ip,sym",
            ));
        }
        let mut layout = Layout::default();
        for &(ref text, number, is_unterminated) in &start {
            script.add_headless(&Line { text, number, is_unterminated }, &mut layout, state)?;
        }
        while let Some(line) = lines.next()? {
            script.add_headless(&line, &mut layout, state)?;
        }
        if let count @ 1.. = layout.without_frames {
            state.warnings.lost(None, format_args!("skipped {count} samples that have no frames"));
        }
    }
    state.warnings.expect_line_end(lines);
    let Script { mut recording, mut frames, .. } = script;
    recording.end_sample(frames.take_stack(state))?;
    frames.finish(state);
    recording.add_records(&frames, state)
}

struct Script {
    recording: Recording,
    frames: Frames,
    has_started: bool,
}

impl Script {
    fn add(&mut self, line: &Line, state: &mut ReadState) -> Result<(), Cause> {
        // Frames start with a tab, unless a paste has lost it.
        let has_tab = line.text[0] == b'\t';
        let text = line.text.trim_ascii_start();
        let text = if has_tab { text } else { without_last_fields(text) };
        let is_indented = line.indentation() > 0;
        // A thread may have a name like a comment.
        let is_comment = text.starts_with(b"#") && !is_indented;
        let sample = (!has_tab).then(|| Sample::parse(text)).flatten().filter(|sample| {
            self.has_started || sample.is_unmistakable() || !is_indented && !is_comment
        });
        let source = || SourceLine::parse(text).filter(|source| is_indented || source.line > 0);
        let is_located = || !has_tab && source().is_some_and(|source| !source.file.is_empty());
        if let Some(sample) = sample {
            self.has_started = true;
            if line.is_unterminated && !sample.is_complete() {
                state.warnings.unreadable(line);
            } else {
                self.start_sample(&sample, state)?;
            }
        } else if matches!(text, [] | [b'#', ..]) || !self.has_started {
            return Ok(());
        } else if let Some((address, frame)) =
            split_address(text).filter(|_| (is_indented || is_frame(text)) && !is_located())
        {
            if line.is_unterminated && !frame.ends_with(b")") {
                state.warnings.unreadable(line);
            } else if has_tab || !frame.is_empty() {
                self.frames.add(address, frame, state);
            }
        } else if let Some(source) = source() {
            self.frames.locate_latest(&source, state);
        } else {
            state.warnings.unreadable(line);
        }
        Ok(())
    }

    fn add_headless(
        &mut self,
        line: &Line,
        layout: &mut Layout,
        state: &mut ReadState,
    ) -> Result<(), Cause> {
        match layout.entry(line.text, line.number)? {
            Entry::Sample(sample) => self.start_sample(&sample, state)?,
            Entry::Frame { address, text, fields } => {
                if let Some(fields) = fields {
                    self.start_sample(&Sample::of_fields(&fields, b""), state)?;
                }
                self.frames.add(address, text, state);
            }
            Entry::Source(source) => self.frames.locate_latest(&source, state),
            Entry::Undecided => {}
            Entry::Unreadable => state.warnings.unreadable(line),
        }
        Ok(())
    }

    fn start_sample(&mut self, sample: &Sample, state: &mut ReadState) -> Result<(), Cause> {
        self.recording.end_sample(self.frames.take_stack(state))?;
        if self.recording.start_sample(sample)? {
            self.frames.start_stack(sample.frame()?, state);
        }
        Ok(())
    }
}
