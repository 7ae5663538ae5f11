//! heaptrack: every allocation and every release in order, as lines of a letter and hexadecimal
//! numbers. `traces` has the lines that define stacks, and `ledger` adds up the others.

mod ledger;
mod traces;

use bstr::BString;
use memchr::memchr;

use super::stacks::{add_part, events};
use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Signature, Syntax};
use crate::formats::input::fields::{first_word, hexadecimal, words};
use crate::formats::input::lines::{Block, Line, Lines};
use crate::formats::input::problem::quoted;
use crate::formats::input::state::ReadState;
use crate::model::Header;
use ledger::Ledger;
use traces::Traces;

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "heaptrack",
    description: "a recording of heaptrack",
    converter: "any2callgrind",
    syntax: Syntax::Lines { signature: Signature::Overall(starts), read },
};

const NEWEST_VERSION: u64 = 3;

/// heaptrack itself keeps 64 frames, and has no option for more.
const RECORDER: &str = "valgrind --tool=dhat --num-callers=500";

/// The version, and then the program or a string. The first alone could be a folded stack.
fn starts(lines: &[&[u8]]) -> bool {
    const LONGEST_TITLE: usize = 8;
    let is_start = |pair: &[&[u8]]| {
        matches!(pair, [[b'v', b' ', version @ ..], [b'X' | b'x' | b's' | b'I' | b'A', ..]]
            if parse_version(version).is_some())
    };
    lines.windows(2).take(LONGEST_TITLE + 1).any(is_start)
}

/// The version of heaptrack, and then that of the file, which the first did not have.
fn parse_version(text: &[u8]) -> Option<u64> {
    match Vec::from_iter(words(text).map(hexadecimal))[..] {
        [Some(0x10200)] => Some(1),
        [Some(_), Some(version)] => Some(version),
        _ => None,
    }
}

fn read(lines: &mut Lines, state: &mut ReadState) -> Result<(), Cause> {
    let mut run = None;
    while let Some(block) = lines.next_block()? {
        read_block(block, &mut run, state)?;
    }
    let run =
        run.ok_or_else(|| Cause::invalid("no line gives the version, as `v 10400 3` does"))?;
    run.finish(lines.number(), state)
}

fn read_block(block: Block, run: &mut Option<Run>, state: &mut ReadState) -> Result<(), Cause> {
    let mut rest = block.text;
    while !rest.is_empty() {
        *block.number += 1;
        if let Some(run) = run
            && let Some((sign, kind, after)) = split_event(rest)
            && !(after.is_empty() && block.is_unterminated)
        {
            run.ledger.apply(sign, kind)?;
            rest = after;
            continue;
        }
        let end = memchr(b'\n', rest).expect("a block holds whole lines");
        let is_unterminated = block.is_unterminated && end + 1 == rest.len();
        let line = Line { text: rest[..end].trim_ascii(), number: *block.number, is_unterminated };
        rest = &rest[end + 1..];
        if let Some(version) = line.text.strip_prefix(b"v ").and_then(parse_version) {
            // Several files that were joined are several runs.
            if let Some(earlier) = run.replace(Run::new(version)?) {
                earlier.finish(line.number, state)?;
            }
        } else if let Some(run) = run
            && !run.add_line(&line)?
        {
            state.warnings.unreadable(&line);
        }
    }
    Ok(())
}

/// A clean line `+ 1f` or `- 1f`, as nearly all are, and the text after it.
#[inline]
fn split_event(text: &[u8]) -> Option<(u8, u64, &[u8])> {
    let [sign @ (b'+' | b'-'), b' ', rest @ ..] = text else { return None };
    let end = rest.iter().position(|&byte| byte == b'\n')?;
    Some((*sign, hexadecimal(&rest[..end])?, &rest[end + 1..]))
}

#[derive(Default)]
struct Run {
    has_sized_strings: bool,
    command: Option<BString>,
    traces: Traces,
    ledger: Ledger,
    /// The versions that describe the system also read the clock when the program ends.
    ends_with_tick: bool,
    has_ended: bool,
}

impl Run {
    fn new(version: u64) -> Result<Self, Cause> {
        if !(1..=NEWEST_VERSION).contains(&version) {
            return Err(Cause::invalid(format_args!(
                "this is version {version} of heaptrack's format, and only 1 to {NEWEST_VERSION} are read"
            )));
        }
        Ok(Self { has_sized_strings: version >= 3, ..Self::default() })
    }

    /// Tells whether the line is one of heaptrack's. Later lines count those that define something,
    /// so a damaged one of these is an error.
    fn add_line(&mut self, line: &Line) -> Result<bool, Cause> {
        let (letter, rest) = first_word(line.text);
        match letter {
            b"" | b"#" => self.has_ended |= rest.starts_with(b"strings:"),
            _ if line.is_unterminated => return Ok(false),
            &[sign @ (b'+' | b'-')] => self.ledger.apply(sign, numbers::<1>(rest)?[0])?,
            b"s" if self.has_sized_strings => self.traces.add_string(first_word(rest).1),
            b"s" => self.traces.add_string(rest),
            b"i" => self.traces.add_address(rest)?,
            b"t" => self.traces.add_trace(numbers(rest)?)?,
            b"a" => {
                let [size, trace] = numbers(rest)?;
                self.ledger.add_kind(size, self.traces.checked(trace)?);
            }
            b"c" => self.ledger.tick(numbers::<1>(rest)?[0]),
            b"X" => self.command = Some(rest.into()),
            b"x" | b"m" => {
                return Err(Cause::invalid(
                    "this is a raw recording of heaptrack, which has no names yet; give it names with: \
                     zstd -dc FILE | /usr/lib/heaptrack/libexec/heaptrack_interpret | zstd > named.zst",
                ));
            }
            b"I" => self.ends_with_tick = true,
            // The resident size, the mark of attaching, and a known leak.
            b"R" | b"A" | b"S" => {}
            [_] => return Ok(false),
            _ if self.has_ended => return Ok(false),
            // More of a command that has several lines.
            _ if self.command.is_some() && self.traces.is_empty() => {}
            _ => {
                return Err(Cause::invalid(format_args!(
                    "{} is no line of heaptrack",
                    quoted(line.text)
                )));
            }
        }
        Ok(true)
    }

    fn finish(self, line: u64, state: &mut ReadState) -> Result<(), Cause> {
        if !self.has_ended {
            state.warnings.cut_short(line, "heaptrack's closing lines are missing");
        } else if self.ends_with_tick && self.ledger.has_changed_since_tick() {
            let text = "the program crashed or was killed, so heaptrack has lost its last records";
            state.warnings.lost(None, text);
        }
        let (sizes, sites) = self.ledger.finish();
        let mut header = Header::new(events(5));
        (header.command, header.heap_sizes) = (self.command, Some(sizes.into()));
        let stacks = self.traces.into_stacks(sites, state)?;
        Ok(add_part(header, stacks, RECORDER, state)?)
    }
}

fn numbers<const N: usize>(text: &[u8]) -> Result<[u64; N], Cause> {
    let mut words = words(text);
    let numbers = [(); N].map(|()| words.next().and_then(hexadecimal));
    match numbers.iter().all(Option::is_some) && words.next().is_none() {
        true => Ok(numbers.map(Option::unwrap_or_default)),
        false => Err(Cause::invalid(format_args!("the numbers {} are damaged", quoted(text)))),
    }
}
