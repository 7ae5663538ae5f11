//! The parts of a callgrind file: where each starts and ends, and whether it is whole.

use std::iter::repeat;

use bstr::ByteSlice;
use memchr::memchr;

use super::checks::Checks;
use super::header::{HeaderLines, Key};
use super::numbers::{Numbers, starts_numbers};
use super::records::Records;
use super::stacks::StackLines;
use super::writers::{Ending, Quirks};
use super::{
    BASIS_COMMENT, EVIDENCE_WORDS, MARK_COMMENT, MARKER, NEW_RUN, SHARED_SELF_COMMENT, STACKS,
    TOTAL_COMMENT, is_signature,
};
use crate::formats::Cause;
use crate::formats::input::fields::words;
use crate::formats::input::lines::{Block, Line, Lines};
use crate::formats::input::state::ReadState;
use crate::model::Evidence;

pub(super) fn read(lines: &mut Lines, state: &mut ReadState) -> Result<(), Cause> {
    let mut parser = Parser {
        state,
        header: HeaderLines::default(),
        records: Records::default(),
        progress: Progress::default(),
        has_started: false,
        has_parts: false,
    };
    let outcome = parser.read_blocks(lines);
    // The error of another core is on an earlier line.
    let outcome = parser.records.stop_sharing(parser.state).and(outcome);
    if let Some(line) = parser.records.failed_line() {
        lines.go_back_to(line);
    }
    outcome?;
    let is_whole = parser.close_part(lines.number())?;
    if !is_whole && !parser.header.dialect.has(Quirks::NO_LAST_LINE_END) {
        parser.state.warnings.expect_line_end(lines);
    }
    if !parser.has_parts {
        return Err(Cause::invalid("the input ends before its `events:` line"));
    }
    Ok(parser.records.finish(parser.state)?)
}

/// How far the current part has come.
#[derive(Default)]
struct Progress {
    is_open: bool,
    summary: Option<Vec<u64>>,
    /// It has calls, objects or ids for names, none of which Cachegrind writes.
    is_beyond_cachegrind: bool,
    totals: Option<Vec<u64>>,
    /// What the part says outright about the totals of its functions.
    evidence: Option<Evidence>,
    stacks: Option<StackLines>,
}

struct Parser<'a> {
    state: &'a mut ReadState,
    header: HeaderLines,
    records: Records,
    progress: Progress,
    /// Whether any line was of this format. A prompt or a title may come before.
    has_started: bool,
    has_parts: bool,
}

impl Parser<'_> {
    fn read_blocks(&mut self, lines: &mut Lines) -> Result<(), Cause> {
        while let Some(block) = lines.next_block()? {
            if block.is_unterminated {
                // Only this thread knows that a cut line is no error.
                self.records.stop_sharing(self.state)?;
            }
            self.read_block(block)?;
        }
        Ok(())
    }

    fn read_block(&mut self, block: Block) -> Result<(), Cause> {
        let mut rest = block.text;
        loop {
            if self.progress.is_open && rest.first().is_some_and(|&first| starts_numbers(first)) {
                rest = self.records.add_numbers(rest, block.number, self.state)?;
            }
            if rest.is_empty() {
                return Ok(());
            }
            *block.number += 1;
            let number = *block.number;
            let end = memchr(b'\n', rest).expect("a block holds whole lines");
            let is_unterminated = block.is_unterminated && end + 1 == rest.len();
            let line = Line { text: rest[..end].trim_ascii(), number, is_unterminated };
            match self.read_line(&line) {
                Err(Cause::Invalid(_)) if is_unterminated => self.state.warnings.unreadable(&line),
                result => result?,
            }
            rest = &rest[end + 1..];
        }
    }

    /// Reads any line, where the loop above takes only the well-formed lines of numbers.
    fn read_line(&mut self, line: &Line) -> Result<(), Cause> {
        let text = line.text;
        if !self.progress.is_open && self.header.continue_command(text) {
            return Ok(());
        }
        let key_length = text.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        let (key, rest) = text.split_at(key_length);
        let is_known = match (key, rest) {
            ([], []) => true,
            ([_, ..], [b'=', value @ ..]) if self.has_started || is_signature(text) => {
                self.open_part(line.number)?;
                self.progress.is_beyond_cachegrind |= key[0] != b'f' || value.starts_with(b"(1)");
                self.records.add_line(key, value, line.number, self.state)?
            }
            (_, [b':', value @ ..]) => self.read_header_line(key, value.trim_ascii(), line)?,
            ([], [b'#', ..] | [b'=', ..]) => self.read_comment(line)?,
            ([], &[first, ..]) if starts_numbers(first) && self.has_started => {
                self.open_part(line.number)?;
                self.records.add_odd_numbers(line, self.state)?;
                true
            }
            _ => false,
        };
        if !is_known && self.has_started {
            self.state.warnings.unreadable(line);
        }
        Ok(())
    }

    fn read_comment(&mut self, line: &Line) -> Result<bool, Cause> {
        let after = |start: &str| line.text.strip_prefix(start.as_bytes()).map(<[u8]>::trim_ascii);
        let is_ours = self.header.dialect.has(Quirks::OURS);
        if let Some(marks) = after(MARK_COMMENT) {
            self.records.mark_next_call(marks);
        } else if let Some(stacks) = &mut self.progress.stacks
            && stacks.add_line(line, &mut self.records, self.state)?
        {
            return Ok(true);
        } else if let Some(total) = after(TOTAL_COMMENT).filter(|_| is_ours) {
            return Ok(self.progress.is_open && self.records.state_total(total, self.state)?);
        } else if is_ours && self.progress.is_open && line.text == SHARED_SELF_COMMENT.as_bytes() {
            self.records.mark_shared_self(self.state)?;
        } else if let Some(basis) = after(BASIS_COMMENT).filter(|_| is_ours) {
            self.open_part(line.number)?;
            let stated = EVIDENCE_WORDS.iter().find(|(_, word)| word.as_bytes() == basis);
            self.progress.evidence = Some(stated.map_or(Evidence::Pairs, |it| it.0));
            if basis == STACKS.as_bytes() && !self.state.options.drop_stacks {
                self.progress.stacks =
                    Some(StackLines::new(self.header.columns, self.state.builder.sample_detail));
                self.records.expect_stacks(self.state)?;
            }
        } else if is_ours
            && let Some((key, value)) = line.text.split_once_str(":")
            && let Some(key) = Key::parse_ours(key)
        {
            self.add_to_header(key, value.trim_ascii(), line)?;
        } else if line.text == MARKER.as_bytes() || line.text.starts_with_str(NEW_RUN) {
            if self.header.has_events() {
                self.close_part(line.number)?;
                self.header = HeaderLines::default();
            }
            self.has_started = true;
            return Ok(true);
        }
        Ok(line.text.starts_with(b"#"))
    }

    fn read_header_line(&mut self, key: &[u8], value: &[u8], line: &Line) -> Result<bool, Cause> {
        if let Some(key) = Key::parse(key) {
            self.add_to_header(key, value, line)?;
        } else if key == b"summary" {
            // A summary is a claim that need not match the costs, so it is only a check.
            self.progress.summary = Some(costs(value).unwrap_or_default());
        } else if key == b"totals" {
            self.progress.totals = costs(value);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn add_to_header(&mut self, key: Key, value: &[u8], line: &Line) -> Result<(), Cause> {
        let is_past_header = self.progress.is_open || self.progress.totals.is_some();
        if self.header.has_events() && (is_past_header || self.header.has(key)) {
            self.close_part(line.number)?;
            self.header = self.header.successor(key);
        }
        self.has_started = true;
        self.header.add(key, value)
    }

    #[inline]
    fn open_part(&mut self, line: u64) -> Result<(), Cause> {
        if self.progress.is_open { Ok(()) } else { self.start_part(line) }
    }

    #[cold]
    fn start_part(&mut self, line: u64) -> Result<(), Cause> {
        if !self.header.has_events() {
            return Err(Cause::invalid("the `events:` line must come before the first function"));
        }
        let mut header = self.header.complete();
        // These names say nothing. The first is what folded stacks become.
        if matches!(&header.events[..], [first, ..] if first.long_name.is_none() && matches!(&first.name[..], b"Samples" | b"Time"))
            && let Some(name) = self.state.unstated_event()
            && header.metric(name.as_bytes()).is_none()
        {
            header.rename_event(&header.events[0].name.clone(), name.as_bytes());
        }
        self.records.open_part(header, &self.header, line, self.state);
        (self.progress.is_open, self.has_parts) = (true, true);
        Ok(())
    }

    /// Tells whether a closing line proves the part whole.
    fn close_part(&mut self, line: u64) -> Result<bool, Cause> {
        if !self.progress.is_open && !self.header.has(Key::Events) {
            if !self.header.is_blank() {
                self.state.warnings.cut_short(line, "it ends in a header");
            }
            return Ok(false);
        }
        self.open_part(line)?;
        self.records.stop_sharing(self.state)?;
        let Progress { summary, is_beyond_cachegrind, mut totals, evidence, stacks, .. } =
            std::mem::take(&mut self.progress);
        self.records.close_part(evidence, &mut totals, self.state)?;
        if let Some(stacks) = stacks {
            stacks.attach(line, &mut self.records, self.state)?;
        }
        let ending = self.header.dialect.ending;
        let sums: Vec<u64> = self.records.totals(self.state).collect();
        let adds_up =
            |claim: &Vec<u64>| sums.iter().zip(claim.iter().chain(repeat(&0))).all(|(a, b)| a == b);
        let has_summary = summary.is_some();
        let is_whole = totals.iter().chain(&summary).any(adds_up)
            || ending == Ending::SummaryOrMain && has_summary;
        let missing = match ending {
            _ if self.records.is_within_record() => Some("a call or jump lacks its second line"),
            Ending::Totals if totals.is_none() => Some("a part has no `totals:` line"),
            Ending::Summary if !(has_summary || is_whole || is_beyond_cachegrind) => {
                Some("it has no `summary:` line")
            }
            Ending::SummaryOrMain if !has_summary && !self.records.has_php_main() => {
                Some("it has neither `{main}` nor `summary:`, as when PHP dies")
            }
            _ => None,
        };
        if let Some(sign) = missing {
            self.state.warnings.cut_short(line, sign);
        } else if let Some(claimed) = totals.as_ref().filter(|_| ending == Ending::Totals) {
            let mut pairs = sums.iter().zip(claimed.iter().chain(repeat(&0)));
            if let Some((sum, claim)) = pairs.find(|(sum, claim)| sum != claim) {
                let text = format!("the costs add up to {sum}, but `totals:` says {claim}");
                self.state.warnings.lost(line, text);
            }
        }
        let unspent = self.records.take_unspent();
        let mut checks = Checks {
            events: self.records.events(),
            sums: &sums,
            header: self.state.builder.header_mut(self.records.part()),
            warnings: &mut self.state.warnings,
        };
        if self.header.dialect.has(Quirks::VALGRIND_DUMP) {
            // Its summary starts anew with each start of the instrumentation, so it may be too low.
            summary.iter().for_each(|summary| checks.mark_zeroed_calls(summary));
        } else {
            let claims = summary.iter().chain(totals.iter().filter(|_| ending != Ending::Totals));
            claims.for_each(|claim| checks.mark_excesses(claim));
            checks.mark_unspent_calls(&unspent);
        }
        Ok(is_whole)
    }
}

fn costs(text: &[u8]) -> Option<Vec<u64>> {
    Numbers::new(text).costs(&mut vec![0; words(text).count()]).ok().map(<[u64]>::to_vec)
}
