//! The line that starts a sample. perf prints the chosen fields in one fixed order:
//!
//! `command pid/tid [cpu] mode date time: period event: payload address source weight ip symbol (object)`

use bstr::ByteSlice;

use super::syntax::{end_of_symbol, ends_in_object, split_address};
use crate::formats::Cause;
use crate::formats::input::fields::{decimal, first_word, fixed_point, hexadecimal};

/// The kernel cuts a command to this many bytes.
const LONGEST_COMMAND: usize = 15;

/// How wide perf prints these, with the blank before them.
const PERIOD_WIDTH: usize = 11;
pub(super) const ADDRESS_WIDTH: usize = 17;

pub(super) struct Sample<'a> {
    /// It may hold blanks, numbers and colons.
    pub command: &'a [u8],
    /// Printed only with `-F +pid`.
    pub process: Option<u64>,
    pub thread: Option<u64>,
    /// In nanoseconds.
    pub time: Option<i64>,
    pub period: Option<u64>,
    /// Empty if it is not printed.
    pub event: &'a [u8],
    /// All that follows the event.
    pub rest: &'a [u8],
    has_time: bool,
}

impl<'a> Sample<'a> {
    pub(super) fn parse(line: &'a [u8]) -> Option<Self> {
        // simpleperf puts a tab after the command.
        let is_blank = |at: usize| matches!(line[at], b' ' | b'\t');
        let blanks = (1..line.len()).filter(|&at| is_blank(at) && !is_blank(at - 1));
        let readings = blanks.take(LONGEST_COMMAND.div_ceil(2));
        let mut without_time = None;
        for sample in readings.filter_map(|at| Self::after_command(&line[..at], &line[at..])) {
            if sample.has_time {
                return Some(sample);
            } else if without_time.is_none()
                || sample.command.len() <= LONGEST_COMMAND && sample.is_better_than(&without_time)
            {
                without_time = Some(sample);
            }
        }
        without_time
    }

    /// A sample of a [headless](super::headless) layout, given all that comes before its frame.
    pub(super) fn of_fields(mut fields: &'a [u8], frame: &'a [u8]) -> Self {
        let mut take_last = |is_wanted: fn(&[u8]) -> bool, least_width: usize| {
            let word = fields.trim_ascii_end().rsplit_str(" ").next().filter(|it| is_wanted(it))?;
            let before = fields.trim_ascii_end().strip_suffix(word)?.trim_ascii_end();
            (fields.trim_ascii_end().len() - before.len() >= least_width).then(|| {
                fields = before;
                word
            })
        };
        let event = take_last(is_event, 0).map_or(&b""[..], |event| &event[..event.len() - 1]);
        let period = take_last(|word| decimal(word).is_some(), PERIOD_WIDTH - 1).and_then(decimal);
        let time = take_last(is_time, 0).and_then(parse_time);
        take_last(is_cpu, 0);
        let (process, thread) = parse_ids(take_last(is_ids, 0).unwrap_or_default());
        let (command, rest) = (fields.trim_ascii(), frame.trim_ascii_start());
        Self { command, process, thread, time, period, event, rest, has_time: time.is_some() }
    }

    /// Compares two ways to parse a line without a time. The later one has more of the line in its
    /// command. That is right if the earlier one took a word of the command for the event.
    fn is_better_than(&self, earlier: &Option<Self>) -> bool {
        earlier.as_ref().is_some_and(|earlier| self.rest.len() < earlier.rest.len())
    }

    /// Whether no line of another format looks like it.
    pub(super) fn is_unmistakable(&self) -> bool {
        let has_symbol = || matches!(self.frame(), Ok(Some((_, text))) if end_of_symbol(text).is_some() || ends_in_object(text));
        !self.event.is_empty() && (self.has_time || has_symbol())
    }

    /// Whether the line could be whole, with no frames to come below it.
    pub(super) fn is_complete(&self) -> bool {
        let is_payload = !self.rest.is_empty() && split_address(self.rest).is_none();
        !self.event.is_empty() && (is_payload || self.rest.ends_with(b")"))
    }

    /// The address and the text of the sampled frame, if it is on this line. Other addresses and
    /// symbols may come before it.
    pub(super) fn frame(&self) -> Result<Option<(u64, &'a [u8])>, Cause> {
        let rest = self.rest;
        // The first column has no padding: that was trimmed after the event.
        let columns = (1..rest.len()).filter(|&at| rest[at] == b' ' && rest[at - 1] != b' ');
        let padded = columns.filter_map(|at| {
            let (word, after) = first_word(&rest[at..]);
            let blanks_after = rest.len() - at - after.len() - width(&rest[at..]);
            let is_frame = width(&rest[at..]) >= ADDRESS_WIDTH && blanks_after == 1;
            Some((hexadecimal(word).filter(|_| is_frame)?, after))
        });
        if let Some(frame) = padded.max_by_key(|(_, text)| text.contains(&b'(')) {
            return Ok(Some(frame));
        }

        // A pasted text may have lost all padding.
        let Some(mut frame) = split_address(rest) else {
            return if ends_in_object(rest) { Err(ambiguous()) } else { Ok(None) };
        };
        loop {
            let after_object = |end| split_address(frame.1[end..].split_once_str(") ")?.1);
            let second = end_of_symbol(frame.1).and_then(after_object);
            let second = second.filter(|(_, text)| end_of_symbol(text).is_some());
            let column =
                split_address(frame.1).filter(|(_, text)| !matches!(text, [] | [b'(', ..]));
            match second.or(column) {
                Some(later) => frame = later,
                None if frame.1.starts_with(b"|") && frame.1.ends_with(b")") => {
                    return Err(ambiguous());
                }
                None => return Ok(Some(frame).filter(|_| !frame.1.starts_with(b"|"))),
            }
        }
    }

    /// `rest` starts with the blanks after the command.
    fn after_command(command: &'a [u8], mut rest: &'a [u8]) -> Option<Self> {
        let mut take = |is_wanted: fn(&[u8]) -> bool| {
            let (word, width) = (first_word(rest).0, width(rest));
            is_wanted(word).then(|| {
                rest = &rest[width..];
                (word, width)
            })
        };
        let ids = take(is_ids);
        let cpu = take(is_cpu);
        if ids.is_some() {
            // The processor's mode.
            take(|word| !word.is_empty() && word.find_not_byteset(b"KUHGgMESp").is_none());
        }
        let date = take(|word| matches!(word, [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _]));
        let time_of_day = date.and_then(|_| take(|word| word.get(2) == Some(&b':')));
        let time = take(is_time);
        let has_time = time.or(time_of_day).is_some();
        let period = take(|word| decimal(word).is_some());
        let event = take(is_event);

        // In `pool 1   702 cycles:`, only the padding tells a thread's id from a period.
        let is_id = |(word, width): (&[u8], usize)| (word.len() + 2..PERIOD_WIDTH).contains(&width);
        if !has_time && cpu.is_none() && period.is_some_and(is_id) && !ids.is_some_and(is_id) {
            return None;
        }
        let is_sample =
            has_time && event.is_some() || ids.is_some() && (has_time || event.is_some());
        let (process, thread) = parse_ids(ids.unwrap_or_default().0);
        is_sample.then(|| Self {
            command,
            process,
            thread,
            time: time.and_then(|(word, _)| parse_time(word)),
            period: period.and_then(|(word, _)| decimal(word)),
            event: event.map_or(b"", |(event, _)| &event[..event.len() - 1]),
            rest: rest.trim_ascii_start(),
            has_time,
        })
    }
}

/// The width of the first word, with the blanks before it.
fn width(text: &[u8]) -> usize {
    text.len() - text.trim_ascii_start().len() + first_word(text).0.len()
}

fn is_ids(word: &[u8]) -> bool {
    word.split_str("/").all(|id| id == b"-1" || decimal(id).is_some())
}

/// The process and the thread.
fn parse_ids(word: &[u8]) -> (Option<u64>, Option<u64>) {
    let (process, thread) = word.split_once_str("/").unwrap_or((b"", word));
    (decimal(process), decimal(thread))
}

fn is_cpu(word: &[u8]) -> bool {
    matches!(word, [b'[', cpu @ .., b']'] if cpu == b"-01" || decimal(cpu).is_some())
}

fn is_event(word: &[u8]) -> bool {
    word.len() > 1 && word.ends_with(b":") && !is_time(word)
}

fn parse_time(word: &[u8]) -> Option<i64> {
    fixed_point(word.strip_suffix(b":")?, 9)?.try_into().ok()
}

fn is_time(word: &[u8]) -> bool {
    let parts = word.strip_suffix(b":").and_then(|time| time.split_once_str("."));
    parts.is_some_and(|(seconds, fraction)| decimal(seconds).and(decimal(fraction)).is_some())
}

pub(super) fn ambiguous() -> Cause {
    Cause::invalid(
        "this layout does not show where the symbol starts; give perf.data itself, or run: \
         perf script -F comm,pid,tid,time,period,event,ip,sym,symoff,dso",
    )
}
