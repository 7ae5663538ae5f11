//! Giving each distinct location its function, source line and inlined frames.

use std::cmp::Reverse;
use std::fs;
use std::sync::Arc;

use bstr::ByteSlice;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::kernel;
use super::location::Location;
use super::lookup::{Binary, NoNamesReason};
use super::objects::{KERNEL, ObjectKind, Objects};
use crate::formats::input::state::ReadState;
use crate::formats::symbols::elf::{SourceMap, Symbol, SymbolTable};
use crate::formats::symbols::jit::{ScriptFunctions, joined_object};
use crate::formats::symbols::object_file::ObjectFile;
use crate::model::{Frame, FunctionId, IndexMap, IndexSet, Position};
use crate::names::{is_system_object, printable};

/// As perf calls it.
const UNKNOWN: &[u8] = b"[unknown]";

/// How many objects the messages about one kind of problem name.
const MOST_NAMED: usize = 3;

/// A frame with its names as text. Look-ups run in parallel, but only one thread can assign ids.
#[derive(Default)]
struct NamedFrame {
    /// Empty if it is unknown, as are the files.
    symbol: Arc<[u8]>,
    /// The file of the function, and that of this line.
    home: Arc<str>,
    file: String,
    line: u32,
    address: u64,
}

/// By location: the function that holds it, and those that were inlined there.
type FramesByLocation = Vec<Vec<NamedFrame>>;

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
    let inlines = !state.options.ignore_inlining;
    let job = |&(&object, members): &(&usize, &Vec<usize>)| {
        let locations: Vec<Location> = members.iter().map(|&index| locations[index]).collect();
        look_up(object, &locations, objects, inlines).unwrap_or_else(|it| (Vec::new(), Some(it)))
    };
    let found: Vec<_> = Vec::from_iter(&by_object).par_iter().with_max_len(1).map(job).collect();

    let mut interner = FrameInterner::default();
    let mut frames: Vec<Vec<Frame>> = vec![Vec::new(); locations.len()];
    let mut reasons = Vec::new();
    for ((&object, members), (names, reason)) in by_object.iter().zip(found) {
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
        reasons.extend(reason.map(|reason| (nameless, objects.path(object), reason)));
    }
    let declared = interner.scripts.declare(state);
    for frame in frames.iter_mut().flatten() {
        frame.function = declared.get(&frame.function).copied().unwrap_or(frame.function);
    }
    note_debug_problems(by_object.keys().copied(), objects, state);
    warn_of_missing_names(reasons, samples.iter().sum(), state);
    frames
}

fn look_up(
    object: usize,
    locations: &[Location],
    objects: &Objects,
    inlines: bool,
) -> Result<(FramesByLocation, Option<NoNamesReason>), NoNamesReason> {
    let by_symbols = |symbols: &SymbolTable| {
        let named = |symbol: &Symbol| NamedFrame {
            symbol: symbol.name[..].into(),
            ..NamedFrame::default()
        };
        locations
            .iter()
            .map(|location| Vec::from_iter(symbols.at(location.offset).map(named)))
            .collect()
    };
    let path = objects.path(object);
    Ok(match objects.all[object].kind {
        ObjectKind::Nowhere => (Vec::new(), None),
        ObjectKind::Kernel => {
            (kernel::symbols(objects).as_deref().map(by_symbols).unwrap_or_default(), None)
        }
        ObjectKind::Generated => {
            let places = objects.lookup.search.places(&path.to_path_lossy());
            let mut files = places.iter().filter(|place| place.is_file());
            let map = files.find_map(|it| fs::read(it).ok()).ok_or(NoNamesReason::WithoutMap)?;
            (by_symbols(&kernel::generated_symbols(&map)), None)
        }
        ObjectKind::File => {
            let (binary, file) = objects.file(object)?;
            let frames =
                file.debug.with_lines(|lines| in_code(binary, file, lines, locations, inlines))?;
            let is_stripped = file.is_stripped && path.starts_with(b"/");
            (frames, is_stripped.then_some(NoNamesReason::Stripped))
        }
    })
}

fn in_code(
    binary: &Binary,
    ObjectFile { code, symbols, .. }: &ObjectFile,
    lines: &SourceMap,
    locations: &[Location],
    inlines: bool,
) -> Result<FramesByLocation, NoNamesReason> {
    let call_at = |last_byte: u64| code.call_before(last_byte.saturating_add(1));
    // A broken chain of frame pointers may pick up a function's own address for a return address.
    // Neither that function nor the one before it made a call.
    let is_stray = |last_byte: u64| {
        let next = last_byte.saturating_add(1);
        call_at(last_byte).is_none()
            && symbols.at(next).is_some_and(|symbol| symbol.range.start == next)
    };
    if !binary.is_proven {
        // In another build, few return addresses follow a call.
        let calls = locations
            .iter()
            .filter(|call| call.is_call)
            .filter_map(|call| binary.address(call.offset));
        let calls = calls.filter(|&address| !is_stray(address));
        let (wrong, right): (Vec<_>, Vec<_>) =
            calls.partition(|&address| call_at(address).is_none());
        if wrong.len() > right.len().max(1) {
            return Err(NoNamesReason::Changed);
        }
    }

    let mut hosts = FxHashMap::default();
    let names = |location: &Location| {
        let Some(at) = binary.address(location.offset) else { return Vec::new() };
        let address = call_at(at).filter(|_| location.is_call).unwrap_or(at);
        let mut host = NamedFrame { address, ..NamedFrame::default() };
        let symbol = symbols.at(at).filter(|_| !(location.is_call && is_stray(at)));
        let Some(symbol) = symbol else { return vec![host] };
        let start = symbol.range.start;
        (host.symbol, host.home) = hosts
            .entry(start)
            .or_insert_with(|| (symbol.name[..].into(), lines.home(start)))
            .clone();

        let frames = if inlines { lines.frames(at) } else { Vec::new() };
        let (file, line) =
            frames.first().map_or_else(|| lines.innermost(at), |frame| (frame.file, frame.line));
        let inlined = frames.into_iter().skip(1).map(|frame| NamedFrame {
            symbol: frame.name,
            home: frame.home,
            file: frame.file.into(),
            line: frame.line,
            address,
        });
        [NamedFrame { file: file.into(), line, ..host }].into_iter().chain(inlined).collect()
    };
    Ok(locations.iter().map(names).collect())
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

/// Nearly all of the system's libraries refer to debug files that are not installed.
fn note_debug_problems(
    used: impl Iterator<Item = usize>,
    objects: &Objects,
    state: &mut ReadState,
) {
    let mut problems = used.filter_map(|object| {
        let path = Some(objects.path(object)).filter(|path| !is_system_object(path))?;
        Some(objects.file(object).ok()?.1.debug.problem()?.describe(path))
    });
    problems.by_ref().take(MOST_NAMED).for_each(|text| state.warnings.note(text));
    if let more @ 1.. = problems.count() {
        state.warnings.note(format_args!("{more} more objects lack debug information"));
    }
}

/// Warns of objects without names. Each comes with its number of nameless samples, out of `all`.
fn warn_of_missing_names(
    mut reasons: Vec<(u64, &[u8], NoNamesReason)>,
    all: u64,
    state: &mut ReadState,
) {
    // Nearly every system library is stripped, which matters only if it has over 1% of the samples.
    reasons.retain(|&(samples, path, reason)| match reason {
        NoNamesReason::Stripped | NoNamesReason::WithoutMap => samples > all / 100,
        _ => path.starts_with(b"/") || samples > all / 100,
    });
    reasons.sort_by_key(|&(samples, ..)| Reverse(samples));
    let more = reasons.len().saturating_sub(MOST_NAMED);
    let (mut states, mut remedies) = (Vec::new(), IndexSet::default());
    for (_, path, reason) in reasons.into_iter().take(MOST_NAMED) {
        let copy = "put the file that was recorded under --symfs DIR";
        let (state, remedy) = match reason {
            NoNamesReason::Missing => ("is missing", copy),
            NoNamesReason::Rebuilt => ("was rebuilt since the recording", copy),
            NoNamesReason::Changed => {
                remedies.insert(copy);
                (
                    "seems to have changed since the recording",
                    "record with --buildid-mmap to be sure",
                )
            }
            NoNamesReason::Stripped => {
                ("is stripped", "install its debug file, or put that under --symfs DIR")
            }
            NoNamesReason::WithoutMap => {
                ("is missing", "have the runtime write it, as `node --perf-basic-prof` does")
            }
        };
        states.push(format!("{} {state}", printable(path)));
        remedies.insert(remedy);
    }
    states.extend((more > 0).then(|| format!("{more} more files have such flaws")));
    if !states.is_empty() {
        let (states, remedies) = (states.join(", "), Vec::from_iter(remedies).join("; "));
        state.warnings.warn(None, format_args!("some samples have no names: {states}; {remedies}"));
    }
}
