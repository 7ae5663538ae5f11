//! Folded stacks, as flame graph tools exchange them: `main;parse;read 12`.

mod frames;

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Signature, Syntax};
use crate::formats::input::fields::{decimal, fixed_point, last_word};
use crate::formats::input::lines::Lines;
use crate::formats::input::state::ReadState;
use crate::model::{Caveat, Event, Frame, Header, LabelSet, Overflow, Sample, Stacks, Thread};
use frames::{Frames, located, split, thread};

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

fn parse(line: &[u8]) -> Option<(&[u8], u64)> {
    let (stack, count) = last_word(line);
    Some((stack, fixed_point(count, 0).filter(|_| !count.contains(&b','))?))
}

fn read(lines: &mut Lines, state: &mut ReadState) -> Result<(), Cause> {
    let mut stacks = Stacks::keeping(state.detail_for_threads());
    let mut thread_names = FxHashMap::default();
    let (mut frame_cache, mut frames) = (Frames::default(), Vec::new());
    let mut header = Header::new([Event::new("Samples")]);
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
        let Some((stack, samples)) = parse(text).filter(|_| !is_comment(text)) else {
            let (stack, count) = last_word(text);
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
        let count = last_word(text).1;
        if decimal(count).is_none() && fixed_point(count, 6) != samples.checked_mul(1_000_000) {
            state.warnings.warn(line.number, "a count with a fraction is rounded");
        }
        frames.clear();
        let mut labels = LabelSet::default();
        for text in split(stack) {
            match thread(text) {
                Some((id, name)) => {
                    labels.thread = Some(Thread { id: Some(id), ..Thread::default() });
                    if !name.is_empty() {
                        thread_names.insert(id, BString::from(name));
                    }
                }
                None => frames.push(frame_cache.get(text, state)),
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
        if let Some(stack) = stacks.path(frames.iter().copied()).filter(|_| samples > 0) {
            let (labels, costs) = (stacks.samples.add_labels(labels), &[samples]);
            stacks.add_sample(Sample {
                stack,
                labels,
                count: samples,
                costs,
                ..Sample::default()
            })?;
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
    stacks.samples.name_threads(|thread| thread_names.get(&thread.id?));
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
    state.add_threads(header, &stacks)
}
