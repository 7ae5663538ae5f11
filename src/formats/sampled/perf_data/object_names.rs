//! What one object says about its locations: functions, lines and inlined frames, as text.

use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::kernel;
use super::location::Location;
use super::lookup::{Binary, NoNamesReason};
use super::objects::{ObjectKind, Objects};
use crate::formats::ReadOptions;
use crate::formats::symbols::debug_info::DebugProblem;
use crate::formats::symbols::elf::{SourceMap, Symbol, SymbolTable};
use crate::formats::symbols::object_file::ObjectFile;

/// A frame with its names as text. Look-ups run in parallel, but only one thread can assign ids.
#[derive(Default)]
pub(super) struct NamedFrame {
    /// Empty if it is unknown, as are the files.
    pub symbol: Arc<[u8]>,
    /// The file of the function, and that of this line.
    pub home: Arc<str>,
    pub file: String,
    pub line: u32,
    pub address: u64,
}

/// By location: the function that holds it, and those that were inlined there.
type FramesByLocation = Vec<Vec<NamedFrame>>;

#[derive(Default)]
pub(super) struct ObjectNames {
    /// It is empty if the object gives no names at all.
    pub frames: FramesByLocation,
    pub lack: Option<NoNamesReason>,
    pub debug_problem: Option<DebugProblem>,
}

impl ObjectNames {
    pub(super) fn new(
        object: usize,
        locations: &[Location],
        objects: &Objects,
        options: &ReadOptions,
    ) -> Self {
        let names = match objects.all[object].kind {
            ObjectKind::Nowhere => Ok(Self::default()),
            ObjectKind::Kernel => Ok(kernel::symbols(objects)
                .map(|it| Self::in_table(&it, locations))
                .unwrap_or_default()),
            ObjectKind::Generated => Self::in_map(object, locations, objects),
            ObjectKind::File => Self::in_file(object, locations, objects, options),
        };
        names.unwrap_or_else(|reason| Self { lack: Some(reason), ..Self::default() })
    }

    fn in_table(symbols: &SymbolTable, locations: &[Location]) -> Self {
        let named =
            |it: &Symbol| NamedFrame { symbol: it.name[..].into(), ..NamedFrame::default() };
        let frames = locations.iter().map(|it| Vec::from_iter(symbols.at(it.offset).map(named)));
        Self { frames: frames.collect(), ..Self::default() }
    }

    fn in_map(
        object: usize,
        locations: &[Location],
        objects: &Objects,
    ) -> Result<Self, NoNamesReason> {
        let mut maps =
            objects.lookup.search.read_all([objects.path(object).to_path_lossy().into()]);
        let map = maps.next().ok_or(NoNamesReason::WithoutMap)?;
        Ok(Self::in_table(&kernel::generated_symbols(&map.bytes), locations))
    }

    fn in_file(
        object: usize,
        locations: &[Location],
        objects: &Objects,
        options: &ReadOptions,
    ) -> Result<Self, NoNamesReason> {
        let ((binary, file), inlines) = (objects.file(object)?, !options.ignore_inlining);
        let frames =
            file.debug.with_lines(|lines| in_code(binary, file, lines, locations, inlines))?;
        let is_stripped = file.is_stripped && objects.path(object).starts_with(b"/");
        let debug_problem = file.debug.problem();
        if !options.has_several_files {
            file.debug.release();
        }
        Ok(Self { frames, lack: is_stripped.then_some(NoNamesReason::Stripped), debug_problem })
    }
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
