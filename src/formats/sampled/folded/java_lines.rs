//! `Stone.grind:17`. The number is a line if nearly all frames have one. If only a few have, it
//! tells two functions of one name apart, as in our own output.

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::input::fields::file_and_line;
use crate::model::{ColdSort, FileId, Frame, Function, Overflow, Position, Stacks, Symbols};
use crate::names::class_path;

/// Native methods and the classes of lambdas have no lines.
const LEAST_SHARE_WITH_LINES: f64 = 0.8;

pub(super) fn split_from_names(stacks: Stacks, symbols: &mut Symbols) -> Result<Stacks, Overflow> {
    let mut functions = FxHashSet::from_iter(stacks.frames().map(|frame| frame.function));
    let name = |&function: &_| &**symbols.name_of(function);
    if functions.iter().all(|it| file_and_line(name(it)).is_none()) {
        return Ok(stacks);
    }
    // async-profiler also has the frames of the virtual machine and the kernel.
    if functions.iter().map(name).any(|it| it.starts_with(b"java.") || it.starts_with(b"java/")) {
        functions.retain(|it| class_path(name(it)).is_some() && !name(it).contains_str("$$Lambda"));
    }
    let with_line = |&function: &_| {
        let (method, line) = file_and_line(name(&function)).unwrap_or((name(&function), 0));
        let path =
            class_path(method).filter(|_| symbols.function(function).file == FileId::UNKNOWN)?;
        Some((function, method.to_vec(), path, line))
    };
    let mut located = Vec::from_iter(functions.iter().filter_map(with_line));
    let with_lines = located.iter().filter(|&&(.., line)| line > 0).count();
    if with_lines == 0 || (with_lines as f64) < LEAST_SHARE_WITH_LINES * functions.len() as f64 {
        return Ok(stacks);
    }
    located.cold_sort();
    let mut frames = FxHashMap::default();
    for (function, method, path, line) in located {
        let (name, file) = (symbols.add_name(&method), symbols.add_file(&path));
        let method = symbols.add_function(Function { file, name, ..Function::default() });
        frames.insert(function, (method, Position::at_line(file, line)));
    }
    stacks.with_frames(|stack| {
        let frame = stacks.frame(stack);
        frames.get(&frame.function).map_or(frame, |&(function, position)| Frame {
            function,
            position,
            ..frame
        })
    })
}
