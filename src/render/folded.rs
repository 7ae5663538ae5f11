//! Folded stacks: `main;parse;read 12`.

use std::io::{self, Write};

use rustc_hash::FxHashSet;

use crate::analysis::{Paths, View};
use crate::formats::{FOLDED_MARKS, is_folded_comment};
use crate::model::{Caveat, ColdSort};
use crate::names::labels;

pub fn folded(view: &View, paths: &Paths, out: &mut dyn Write) -> io::Result<()> {
    let functions: Vec<_> = paths.iter().map(|(_, function, _)| function).collect();
    // The format has no way to escape its separator, which Rust's `[u8; 4]` holds.
    let labels = labels(&paths.symbols, &functions, view.has_full_names);
    let taken =
        FxHashSet::from_iter(labels.iter().map(String::as_str).filter(|it| it.contains('_')));
    let frames = labels.iter().map(|label| without_final_number(label.replace(';', ":"), &taken));
    let frames: Vec<_> = frames.collect();
    let own: Vec<u64> = paths.iter().map(|(_, _, own)| own).collect();
    let (mut roots, mut children) = paths.roots_and_children();
    children
        .iter_mut()
        .chain([&mut roots])
        .for_each(|paths| paths.cold_sort_by(|&a, &b| frames[b].cmp(&frames[a])));

    let mut line = String::new();
    let mut stack: Vec<(usize, usize)> = roots.into_iter().map(|path| (path, 0)).collect();
    while let Some((path, length_above)) = stack.pop() {
        line.truncate(length_above);
        line.push_str(&frames[path]);
        if length_above == 0 && is_folded_comment(line.as_bytes()) {
            line.insert(line.find(' ').unwrap_or(line.len()), '_');
        }
        if own[path] > 0 {
            writeln!(out, "{line} {}", own[path])?;
        }
        line.push(';');
        stack.extend(children[path].iter().map(|&child| (child, line.len())));
    }
    let header = view.part.header();
    for (caveat, mark) in FOLDED_MARKS {
        if header.has(caveat) || caveat == Caveat::Incomplete && !header.partial_runs().is_empty() {
            writeln!(out, "{mark}")?;
        }
    }
    Ok(())
}

/// `Worker_1` for `Worker 1`, whose number `flamegraph.pl` would take for a second count.
fn without_final_number(mut frame: String, taken: &FxHashSet<&str>) -> String {
    let is_number = |word: &str| {
        word.starts_with(|it: char| it.is_ascii_digit())
            && word.replacen('.', "", 1).bytes().all(|it| it.is_ascii_digit())
    };
    let last_word = frame.rsplit(char::is_whitespace).next().unwrap_or_default();
    if last_word.len() < frame.len() && is_number(last_word) {
        let number = frame.split_off(frame.len() - last_word.len());
        frame.pop();
        frame.push('_');
        while taken.contains(&*format!("{frame}{number}")) {
            frame.push('_');
        }
        frame += &number;
    }
    frame
}
