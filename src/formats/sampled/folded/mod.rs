//! Folded stacks, as flame graph tools exchange them: `main;parse;read 12`.

mod frames;
mod java_lines;
mod threads;

use bstr::ByteSlice;

use super::fractions::{Fractions, Weight};
use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Signature, Syntax};
use crate::formats::input::fields::{decimal, last_word};
use crate::formats::input::lines::Lines;
use crate::formats::input::state::ReadState;
use crate::model::{Caveat, Frame, Header, LabelSet, Overflow, Sample, Stacks};
use frames::{Frames, located, split};
use threads::Threads;

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "folded",
    description: "a list of folded stacks",
    converter: "any2callgrind",
    syntax: Syntax::Lines { signature: Signature::Overall(are_stacks), read },
};

/// The lines that stand for caveats. Each is a stack without samples, because the format has no
/// comments that all its readers skip. Stored files hold these texts, so they must never change.
pub(crate) const MARKS: [(Caveat, &str); 2] =
    [(Caveat::Incomplete, "(incomplete input) 0"), (Caveat::FramesSkipped, "(frames skipped) 0")];

/// Whether the lines are folded stacks. Any line that ends in a number looks like one, so most
/// lines must, apart from a title.
fn are_stacks(lines: &[&[u8]]) -> bool {
    const LONGEST_TITLE: usize = 8;
    let has_columns = |stack: &[u8]| stack.contains(&b'\t') || stack.contains_str("  ");
    let is_stack = |line: &&[u8]| {
        parse(line).is_some_and(|(stack, _)| {
            stack.contains(&b';') || !stack.is_empty() && !has_columns(stack)
        })
    };
    let mut lines: Vec<&[u8]> = lines.iter().copied().filter(|line| !is_comment(line)).collect();
    // py-spy's empty stack is a bare count.
    if lines.iter().any(|line| parse(line).is_some_and(|(stack, _)| located(stack).is_some())) {
        lines.retain(|line| decimal(line).is_none());
    }
    let title = lines.iter().take_while(|line| !is_stack(line)).count();
    let stacks = lines.iter().copied().filter(is_stack).count();
    let with_calls = lines.iter().filter(|line| is_stack(line) && line.contains(&b';')).count();
    let others = lines.len() - title - stacks;
    match with_calls > 0 {
        true => title <= LONGEST_TITLE && others <= 1 + with_calls / 2,
        false => stacks > title && others == 0,
    }
}

/// A comment, or a shell's prompt with a command that may well end in a number.
pub(crate) fn is_comment(line: &[u8]) -> bool {
    let (first, _) = line.split_once_str(" ").unwrap_or((line, b""));
    matches!(first, b"#" | b"$" | b"%" | b">")
        || first.contains(&b'@') && matches!(first, [.., b'$' | b'#'])
}

fn parse(line: &[u8]) -> Option<(&[u8], Weight)> {
    let (stack, count) = last_word(line);
    Some((stack.strip_suffix(b";").unwrap_or(stack), Weight::parse(count)?))
}

/// The event that a comment of Austin's states.
fn stated_event(line: &[u8]) -> Option<&'static str> {
    match line {
        b"# mode: wall" | b"# mode: cpu" => Some("Microseconds"),
        b"# mode: memory" => Some("Bytes"),
        _ => None,
    }
}

fn read(lines: &mut Lines, state: &mut ReadState) -> Result<(), Cause> {
    let mut stacks = Stacks::keeping(state.detail_for_threads());
    let (mut threads, mut fractions) = (Threads::default(), Fractions::default());
    let (mut frame_cache, mut frames) = (Frames::default(), Vec::new());
    let mut header = Header::new([]);
    let mut stated = None;
    let mut has_stacks = false;
    // A first line such as `Profile of run 3` may be a title or a stack.
    let mut possible_title = None;
    let mut has_two_counts = true;
    while let Some(line) = lines.next()? {
        let text = line.text.trim_ascii_start();
        if let Some(&(caveat, _)) = MARKS.iter().find(|(_, mark)| text == mark.as_bytes()) {
            header.add(caveat);
            continue;
        }
        let Some((stack, weight)) = parse(text).filter(|_| !is_comment(text)) else {
            stated = stated_event(text.trim_ascii_end()).or(stated);
            let (stack, count) = last_word(text);
            if stated == Some("Bytes") && count.strip_prefix(b"-").and_then(decimal).is_some() {
                state.warnings.note("only the growth of memory counts, and not what was freed");
                continue;
            }
            let is_stack =
                has_stacks || stack.contains(&b';') && count.iter().any(u8::is_ascii_digit);
            if is_stack && !is_comment(text) {
                if count.iter().all(u8::is_ascii_digit) {
                    return Err(Overflow.into());
                }
                state.warnings.unreadable(&line);
            }
            continue;
        };
        frames.clear();
        let (mut thread, stack) =
            threads::split_off(stack).map_or((None, stack), |(it, rest)| (Some(it), rest));
        for text in split(stack) {
            match threads.of_frame(text) {
                None => frames.push(frame_cache.get(text, state)),
                named => thread = named,
            }
        }
        if frames.is_empty() {
            frames.push(frame_cache.get(b"", state));
        }
        if !has_stacks
            && frames.len() == 1
            && stack.contains(&b' ')
            && stack.find_byteset(b"(<[").is_none()
        {
            possible_title = Some((line.number, frames[0]));
        } else {
            possible_title = possible_title.filter(|(_, first)| !frames.contains(first));
        }
        has_stacks = true;
        has_two_counts &= parse(stack).is_some_and(|(name, _)| !name.is_empty());
        if let Some(stack) = stacks.path(frames.iter().copied()) {
            let labels = stacks.samples.add_labels(LabelSet { thread, ..LabelSet::default() });
            let counts_samples = stated.is_none() && state.options.unstated_event.is_none();
            let count = if counts_samples { weight.whole } else { 1 };
            fractions.add(
                &mut stacks,
                Sample { stack, labels, count, ..Sample::default() },
                weight,
            )?;
        }
    }
    state.warnings.expect_line_end(lines);
    if has_stacks && has_two_counts {
        let text =
            "each stack has two numbers, as in a difference of profiles; the last is its count";
        state.warnings.warn(None, text);
    } else if let Some((line, _)) = possible_title {
        state.warnings.warn(line, "this line counts as a stack; if it is a title, remove it");
    }
    if !has_stacks {
        return Err(Cause::invalid("no line is a stack with a count, such as `main;parse 12`"));
    }
    let event = stated.map(String::from).or_else(|| state.unstated_event());
    let event = fractions.settle(&mut stacks, event.as_deref().unwrap_or("Samples"))?;
    // Austin, which states its unit, has a line for each sample. Other lines are sums.
    if stated.is_none() && !event.is_named_samples() {
        header.set_uncounted(&event);
    }
    header.events.push(event);
    stacks.samples.name_threads(|thread| threads.name(thread));
    Ok(add_records(&header, stacks, &frame_cache, state)?)
}

fn add_records(
    header: &Header,
    mut stacks: Stacks,
    frames: &Frames,
    state: &mut ReadState,
) -> Result<(), Overflow> {
    let declared = frames.scripts.declare(state);
    let completed = |frame: Frame| {
        declared.get(&frame.function).map_or(frame, |&function| Frame { function, ..frame })
    };
    if !declared.is_empty() {
        stacks = stacks.with_frames(|stack| completed(stacks.frame(stack)))?;
    }
    let stacks = java_lines::split_from_names(stacks, &mut state.builder.symbols)?;
    state.add_threads(header, &stacks)
}
