//! The output of `perf script`: a line for each sample, and below it the frames of its stack.

mod frames;
mod recording;
mod syntax;

use super::format::{Definition, Signature, Syntax};
use super::lines::Lines;
use super::{Cause, Reader};
use frames::Frames;
use recording::Recording;
use syntax::{Sample, SourceLine, split_address};

pub(super) static FORMAT: Definition = Definition {
    name: "perf",
    description: "the output of `perf script` with its default fields",
    converter: "perf2callgrind",
    syntax: Syntax::Lines { signature: Signature::Line(is_signature), read },
};

fn is_signature(line: &[u8]) -> bool {
    line.starts_with(b"# captured on")
        || Sample::parse(line).is_some_and(|sample| sample.is_unmistakable)
}

fn read(lines: &mut Lines, reader: &mut Reader) -> Result<(), Cause> {
    let (mut recording, mut frames) = (Recording::default(), Frames::default());
    let mut has_started = false;
    while let Some(line) = lines.next()? {
        let text = line.text.trim_ascii_start();
        let is_indented = line.indentation() > 0;
        if matches!(text, [b'#'] | [b'#', b' ', ..]) {
            continue;
        }
        // Frames start with a tab. Samples without call chains and source lines start with spaces.
        let has_tab = line.text[0] == b'\t';
        let sample = if has_tab { None } else { Sample::parse(text) };
        let source = || SourceLine::parse(text).filter(|_| is_indented);
        let is_located = || !has_tab && source().is_some_and(|source| !source.file.is_empty());
        if let Some(sample) =
            sample.filter(|sample| has_started || sample.is_unmistakable || !is_indented)
        {
            recording.end_sample(frames.take_stack(reader))?;
            has_started = true;
            if line.is_unterminated && !sample.is_complete() {
                reader.warnings.unreadable(&line);
            } else if recording.start_sample(&sample, reader)? {
                frames.start_stack(&sample, reader);
            }
        } else if text[0] == b'#' || !has_started {
            continue;
        } else if let Some((address, frame)) =
            split_address(text).filter(|_| is_indented && !is_located())
        {
            if line.is_unterminated && !frame.ends_with(b")") {
                reader.warnings.unreadable(&line);
            } else {
                frames.add(address, frame, reader);
            }
        } else if let Some(source) = source() {
            frames.locate_latest(&source, reader);
        } else {
            reader.warnings.unreadable(&line);
        }
    }
    if !has_started {
        return Err(Cause::invalid("no line is a sample as `perf script` prints them"));
    }
    recording.end_sample(frames.take_stack(reader))?;
    frames.finish(reader);
    recording.book(&frames, reader)
}
