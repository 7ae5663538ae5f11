//! One function for each name, where Valgrind gives only the file of each line.
//!
//! If it does not report inlined calls, `fill` at a line of `stl_vector.h` looks like another
//! function than `fill` at a line of `app.cpp`. Only static functions of different source files
//! really share a name.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::model::{
    FileId, Frame, Function, FunctionId, IndexMap, IndexSet, Overflow, Stacks, Symbols,
};
use crate::names::{is_library_file, is_nameless};

/// Every frame keeps its file and line.
pub(in crate::formats) fn join_by_name(
    stacks: Stacks,
    symbols: &Symbols,
) -> Result<Stacks, Overflow> {
    let mut by_name: IndexMap<_, IndexSet<FunctionId>> = IndexMap::default();
    for frame in stacks.frames().filter(|frame| !frame.is_inlined) {
        let Function { object, file, name } = symbols.function(frame.function);
        if file != FileId::UNKNOWN && !is_nameless(symbols.name(name)) {
            by_name.entry((object, name)).or_default().insert(frame.function);
        }
    }
    let mut homes = FxHashMap::default();
    for pieces in by_name.values().filter(|pieces| pieces.len() > 1) {
        let is_in_source = |piece: FunctionId| is_source_file(symbols.file_of(piece));
        let rank = |&piece: &FunctionId| {
            let file = symbols.file_of(piece);
            (!is_in_source(piece), is_library_file(file), file)
        };
        if pieces.iter().filter(|&&piece| is_in_source(piece)).count() <= 1
            && let Some(home) = pieces.iter().copied().min_by_key(rank)
        {
            homes.extend(pieces.iter().map(|&piece| (piece, home)));
        }
    }
    if homes.is_empty() {
        return Ok(stacks);
    }
    stacks.with_frames(|stack| match (stacks.frame(stack), homes.get(&stacks.function(stack))) {
        (frame, Some(&function)) if !frame.is_inlined => Frame { function, ..frame },
        (frame, _) => frame,
    })
}

/// Whether it is compiled by itself, and so is not inlined elsewhere.
fn is_source_file(path: &[u8]) -> bool {
    [".c", ".cc", ".cpp", ".cxx", ".C"].iter().any(|end| path.ends_with_str(end))
}
