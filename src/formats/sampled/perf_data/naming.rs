//! Giving each distinct location its function, source line and inlined frames.

use std::sync::Arc;

use bstr::ByteSlice;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::location::Location;
use super::missing_names::{note_debug_problems, warn_of_missing_names};
use super::object_names::{NamedFrame, ObjectNames};
use super::objects::{KERNEL, ObjectKind, Objects};
use crate::formats::input::state::ReadState;
use crate::formats::symbols::jit::{ScriptFunctions, joined_object};
use crate::model::{Frame, FunctionId, IndexMap, IndexSet, Position};

/// As perf calls it.
const UNKNOWN: &[u8] = b"[unknown]";

/// By location: its frames, outermost first. `samples` are those that end at each.
pub(super) fn frames(
    locations: &IndexSet<Location>,
    samples: &[u64],
    objects: &Objects,
    state: &mut ReadState,
) -> Vec<Vec<Frame>> {
    let mut by_object: IndexMap<usize, Vec<usize>> = IndexMap::default();
    for (at, location) in locations.iter().enumerate() {
        by_object.entry(location.object).or_default().push(at);
    }
    let options = &state.options;
    let job = |&(&object, members): &(&usize, &Vec<usize>)| {
        let locations: Vec<Location> = members.iter().map(|&index| locations[index]).collect();
        ObjectNames::new(object, &locations, objects, options)
    };
    let found: Vec<_> = Vec::from_iter(&by_object).par_iter().with_max_len(1).map(job).collect();

    let mut interner = FrameInterner::default();
    let mut frames: Vec<Vec<Frame>> = vec![Vec::new(); locations.len()];
    let (mut reasons, mut problems) = (Vec::new(), Vec::new());
    for ((&object, members), ObjectNames { frames: names, lack, debug_problem }) in
        by_object.iter().zip(found)
    {
        let mut nameless = 0;
        for (at, &location) in members.iter().enumerate() {
            let module = (object == KERNEL).then(|| objects.module_at(locations[location].offset));
            let symbol =
                module.flatten().map(|name| [b"\t", &name[..]].concat()).unwrap_or_default();
            let unknown = [NamedFrame { symbol: symbol.into(), ..NamedFrame::default() }];
            let named =
                names.get(at).filter(|it| !it.is_empty()).map_or(&unknown[..], Vec::as_slice);
            nameless += if named[0].symbol.is_empty() { samples[location] } else { 0 };
            let frame = |(depth, named)| Frame {
                is_inlined: depth > 0,
                ..interner.frame(object, named, objects, state)
            };
            frames[location] = named.iter().enumerate().map(frame).collect();
        }
        if object == KERNEL && names.is_empty() {
            state.warnings.note("the kernel's functions have no names: it is not the one that runs here, or only root may read /proc/kallsyms");
        }
        reasons.extend(lack.map(|reason| (nameless, objects.path(object), reason)));
        problems.extend(debug_problem.map(|problem| (objects.path(object), problem)));
    }
    let declared = interner.scripts.declare(state);
    for frame in frames.iter_mut().flatten() {
        frame.function = declared.get(&frame.function).copied().unwrap_or(frame.function);
    }
    note_debug_problems(problems, state);
    warn_of_missing_names(reasons, samples.iter().sum(), state);
    frames
}

/// The object, the file and the symbol.
type FunctionKey = (usize, Arc<str>, Arc<[u8]>);

#[derive(Default)]
struct FrameInterner {
    /// Demangling is slow, and a function has many locations.
    functions: FxHashMap<FunctionKey, FunctionId>,
    scripts: ScriptFunctions,
}

impl FrameInterner {
    fn frame(
        &mut self,
        object: usize,
        named: &NamedFrame,
        objects: &Objects,
        state: &mut ReadState,
    ) -> Frame {
        let NamedFrame { symbol, home, file, line, address } = named;
        let joined = joined_object(objects.path(object));
        let path = joined.as_deref().unwrap_or(objects.path(object));
        if (objects.all[object].kind == ObjectKind::Generated || joined.is_some())
            && let Some((function, position)) = self.scripts.add(path, symbol, state)
        {
            // An injected file has lines. They are those of a script, but not always of this one.
            let is_own_line =
                *line > 0 && file.as_bytes().ends_with(state.builder.symbols.file(position.file));
            return Frame::new(
                function,
                if is_own_line { Position { line: *line, ..position } } else { position },
            );
        }
        let function =
            self.functions.entry((object, home.clone(), symbol.clone())).or_insert_with(|| {
                let in_module = symbol.split_once_str("\t").filter(|_| object == KERNEL);
                let (name, path) = in_module.unwrap_or((symbol, path));
                let name = if name.is_empty() { UNKNOWN } else { name };
                let function = state.function(path, home.as_bytes(), name);
                state.builder.symbols.add_function(function)
            });
        let file = state.builder.symbols.add_file(file.as_bytes());
        Frame::new(*function, Position { file, address: *address, line: *line })
    }
}
