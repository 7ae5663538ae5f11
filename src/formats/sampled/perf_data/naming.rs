//! Giving each distinct location its function, source line and inlined frames.

use std::cmp::Reverse;
use std::fs;

use bstr::{BString, ByteSlice};
use object::Object;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::kernel;
use super::location::Location;
use super::lookup::{Binary, Flaw, Lookup};
use super::objects::{KERNEL, Kind, Objects};
use crate::formats::input::state::ReadState;
use crate::formats::symbols::elf;
use crate::formats::symbols::elf::{Code, Sections, SourceMap, SymbolTable};
use crate::formats::symbols::jit::Scripts;
use crate::model::{Frame, FunctionId, IndexMap, IndexSet, Position};
use crate::names::printable;

/// As perf calls it.
const UNKNOWN: &[u8] = b"[unknown]";

/// A frame before its names have ids, which only one thread can give.
#[derive(Default)]
struct Named {
    /// Empty if it is unknown, as are the files.
    symbol: BString,
    /// The file of the function, and that of this line.
    home: String,
    file: String,
    line: u32,
    address: u64,
}

/// By location: the function that holds it, and those that were inlined there.
type Names = Vec<Vec<Named>>;

enum Source<'a> {
    None,
    Kernel(Option<&'a [u8]>, &'a (BString, u64)),
    Map,
    Binary(&'a Result<Binary, Flaw>),
}

/// By location: its frames, outermost first. `samples` are those that end at each.
pub(super) fn frames(
    locations: &IndexSet<Location>,
    samples: &[u64],
    objects: &Objects,
    state: &mut ReadState,
) -> Vec<Vec<Frame>> {
    let mut by_object: IndexMap<usize, Vec<usize>> = IndexMap::default();
    locations
        .iter()
        .enumerate()
        .for_each(|(at, it)| by_object.entry(it.object).or_default().push(at));
    let job = |(&object, members): (&usize, &Vec<usize>)| {
        let source = match objects.all[object].kind {
            Kind::Nowhere => None,
            Kind::Kernel => objects
                .kernel_anchor
                .as_ref()
                .map(|it| Source::Kernel(objects.build_id(KERNEL), it)),
            Kind::Generated => Some(Source::Map),
            Kind::File => Some(Source::Binary(objects.binary(object))),
        };
        let locations: Vec<Location> = members.iter().map(|&it| locations[it]).collect();
        (objects.path(object), source.unwrap_or(Source::None), locations)
    };
    let jobs: Vec<_> = by_object.iter().map(job).collect();
    let (lookup, inlines) = (&objects.lookup, !state.options.ignore_inlining);
    let found: Vec<_> = (jobs.par_iter().with_max_len(1))
        .map(|(path, source, locations)| look_up(path, source, locations, lookup, inlines))
        .collect();

    let mut namer = Namer::default();
    let mut frames: Vec<Vec<Frame>> = vec![Vec::new(); locations.len()];
    let mut flaws = Vec::new();
    for ((&object, members), (names, flaw)) in by_object.iter().zip(found) {
        let mut nameless = 0;
        for (at, &location) in members.iter().enumerate() {
            let unknown = [Named::default()];
            let named =
                names.get(at).filter(|it| !it.is_empty()).map_or(&unknown[..], Vec::as_slice);
            nameless += if named[0].symbol.is_empty() { samples[location] } else { 0 };
            let frame = |(depth, named)| Frame {
                is_inlined: depth > 0,
                ..namer.frame(object, named, objects, state)
            };
            frames[location] = named.iter().enumerate().map(frame).collect();
        }
        if object == KERNEL && names.is_empty() {
            state.warnings.note("the kernel's functions have no names: it is not the one that runs here, or only root may read /proc/kallsyms");
        }
        flaws.extend(flaw.map(|flaw| (nameless, objects.path(object), flaw)));
    }
    let declared = namer.scripts.declare(state);
    for frame in frames.iter_mut().flatten() {
        frame.function = declared.get(&frame.function).copied().unwrap_or(frame.function);
    }
    warn_of(flaws, samples.iter().sum(), state);
    frames
}

fn look_up(
    path: &[u8],
    source: &Source,
    locations: &[Location],
    lookup: &Lookup,
    inlines: bool,
) -> (Names, Option<Flaw>) {
    let by_symbols = |symbols: SymbolTable| {
        let named = |it: &elf::Symbol| Named { symbol: it.name.clone(), ..Named::default() };
        locations.iter().map(|it| Vec::from_iter(symbols.at(it.offset).map(named))).collect()
    };
    let found = match *source {
        Source::None => Ok((Vec::new(), None)),
        Source::Kernel(id, anchor) => {
            Ok((kernel::symbols(lookup, id, anchor).map(by_symbols).unwrap_or_default(), None))
        }
        Source::Map => {
            let mut places =
                lookup.places(&path.to_path_lossy()).into_iter().filter(|it| it.is_file());
            let map = places.find_map(|it| fs::read(it).ok()).ok_or(Flaw::WithoutMap);
            map.map(|map| (by_symbols(kernel::generated_symbols(&map)), None))
        }
        Source::Binary(binary) => (binary.as_ref().map_err(|&flaw| flaw))
            .and_then(|binary| in_binary(path, binary, locations, lookup, inlines)),
    };
    found.unwrap_or_else(|flaw| (Vec::new(), Some(flaw)))
}

fn in_binary(
    path: &[u8],
    binary: &Binary,
    locations: &[Location],
    lookup: &Lookup,
    inlines: bool,
) -> Result<(Names, Option<Flaw>), Flaw> {
    let bytes = binary.read().ok_or(Flaw::Missing)?;
    let file = elf::parse(&bytes).map_err(|_| Flaw::Missing)?;
    let debug = (!file.has_debug_symbols()).then(|| lookup.debug_file(path, &file)).flatten();
    let debug = debug.as_deref().and_then(|bytes| elf::parse(bytes).ok());
    let (symbols, code) = (SymbolTable::of_all(&file, debug.as_ref()), Code::of(&file));
    let call_at = |last_byte: u64| code.call_before(last_byte.saturating_add(1), &bytes);
    // A broken chain of frame pointers may pick up a function's own address for a return address.
    // Neither that function nor the one before it made a call.
    let is_stray = |last_byte: u64| {
        let next = last_byte.saturating_add(1);
        call_at(last_byte).is_none() && symbols.at(next).is_some_and(|it| it.range.start == next)
    };
    if !binary.is_proven {
        // In another build, few return addresses follow a call.
        let calls =
            locations.iter().filter(|it| it.is_call).filter_map(|it| binary.address(it.offset));
        let calls = calls.filter(|&it| !is_stray(it));
        let (wrong, right): (Vec<_>, Vec<_>) = calls.partition(|&it| call_at(it).is_none());
        if wrong.len() > right.len().max(1) {
            return Err(Flaw::Changed);
        }
    }

    let described = debug.as_ref().unwrap_or(&file);
    let shared = lookup.shared_debug_file(described);
    let shared = shared.as_deref().and_then(|it| Sections::of(&elf::parse(it).ok()?).ok());
    let sections = Sections::of(described).ok();
    let lines = sections.as_ref().and_then(|it| SourceMap::new(it, shared.as_ref()).ok());
    let names = |location: &Location| {
        let Some(at) = binary.address(location.offset) else { return Vec::new() };
        let address = call_at(at).filter(|_| location.is_call).unwrap_or(at);
        let mut host = Named { address, ..Named::default() };
        let symbol = symbols.at(at).filter(|_| !(location.is_call && is_stray(at)));
        let Some(symbol) = symbol else { return vec![host] };
        host.symbol = symbol.name.clone();
        let Some(lines) = &lines else { return vec![host] };
        host.home = lines.home(symbol.range.start).into();

        let frames = if inlines { lines.frames(at) } else { Vec::new() };
        let (file, line) =
            frames.first().map_or_else(|| lines.innermost(at), |it| (it.file, it.line));
        let inlined = frames.iter().skip(1).map(|it| Named {
            symbol: it.name.as_bstr().into(),
            home: it.home.to_string(),
            file: it.file.into(),
            line: it.line,
            address,
        });
        [Named { file: file.into(), line, ..host }].into_iter().chain(inlined).collect()
    };
    let is_stripped = described.symbol_table().is_none() && path.starts_with(b"/");
    Ok((locations.iter().map(names).collect(), is_stripped.then_some(Flaw::Stripped)))
}

#[derive(Default)]
struct Namer {
    /// By object, file and symbol. Demangling is slow, and a function has many locations.
    functions: FxHashMap<(usize, String, BString), FunctionId>,
    scripts: Scripts,
}

impl Namer {
    fn frame(
        &mut self,
        object: usize,
        named: &Named,
        objects: &Objects,
        state: &mut ReadState,
    ) -> Frame {
        let Named { symbol, home, file, line, address } = named;
        let path = objects.path(object);
        if objects.all[object].kind == Kind::Generated
            && let Some((function, position)) = self.scripts.add(path, symbol, state)
        {
            return Frame::new(function, position);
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

/// Each flaw comes with the samples that it leaves without a name, of `all`.
fn warn_of(mut flaws: Vec<(u64, &[u8], Flaw)>, all: u64, state: &mut ReadState) {
    const MOST_NAMED: usize = 3;
    // Nearly every system library is stripped, which matters only where much time goes.
    flaws.retain(|&(samples, path, flaw)| match flaw {
        Flaw::Stripped | Flaw::WithoutMap => samples > all / 100,
        _ => path.starts_with(b"/") || samples > all / 100,
    });
    flaws.sort_by_key(|&(samples, ..)| Reverse(samples));
    let more = flaws.len().saturating_sub(MOST_NAMED);
    let (mut states, mut remedies) = (Vec::new(), IndexSet::default());
    for (_, path, flaw) in flaws.into_iter().take(MOST_NAMED) {
        let copy = "put the file that was recorded under --symfs DIR";
        let (state, remedy) = match flaw {
            Flaw::Missing => ("is missing", copy),
            Flaw::Rebuilt => ("was rebuilt since the recording", copy),
            Flaw::Changed => {
                remedies.insert(copy);
                (
                    "seems to have changed since the recording",
                    "record with --buildid-mmap to be sure",
                )
            }
            Flaw::Stripped => {
                ("is stripped", "install its debug file, or put that under --symfs DIR")
            }
            Flaw::WithoutMap => {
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
