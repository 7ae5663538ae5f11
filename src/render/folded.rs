//! Folded stacks: `main;parse;read 12`.

use std::io::{self, Write};

use crate::analysis::{Paths, View};
use crate::formats::{INCOMPLETE_STACK, is_folded_comment};
use crate::model::Caveat;
use crate::names::labels;

pub fn folded(view: &View, paths: &Paths, out: &mut dyn Write) -> io::Result<()> {
    let functions: Vec<_> = paths.iter().map(|(_, function, _)| function).collect();
    // The format has no way to escape its separator, which Rust's `[u8; 4]` holds.
    let frames: Vec<_> = labels(&paths.symbols, &functions, view.has_full_names)
        .iter()
        .map(|it| it.replace(';', ":"))
        .collect();
    let own: Vec<u64> = paths.iter().map(|(_, _, own)| own).collect();
    let (mut roots, mut children) = paths.roots_and_children();
    children
        .iter_mut()
        .chain([&mut roots])
        .for_each(|paths| paths.sort_by(|&a, &b| frames[b].cmp(&frames[a])));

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
    if header.has(Caveat::Incomplete) || !header.partial_runs().is_empty() {
        writeln!(out, "{INCOMPLETE_STACK}")?;
    }
    Ok(())
}
