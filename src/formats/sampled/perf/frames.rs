//! Turning the frames of each sample into functions.
//!
//! [`Frames`] parses each distinct text once, into a [`ParsedSymbol`]. A [`SampleFrame`] adds the
//! address and source line that one sample has for it.

use rustc_hash::FxHashMap;

use super::syntax::{SourceLine, Symbol};
use crate::formats::input::state::ReadState;
use crate::formats::symbols::jit::{ScriptFunctions, joined_object};
use crate::model::{FileId, Frame, Function, FunctionId, ObjectId, Position, Symbols};

/// What the text of a frame means.
#[derive(Clone, Copy)]
struct ParsedSymbol {
    /// Its file is left unknown until all samples have been seen.
    function: FunctionId,
    offset: u64,
    /// What the name itself says about the source.
    place: Position,
    is_inlined: bool,
}

struct SampleFrame {
    address: u64,
    parsed: ParsedSymbol,
    file: FileId,
    line: u32,
}

#[derive(Default)]
pub(super) struct Frames {
    /// The same few frames come again and again, and each is parsed once.
    parsed_by_text: FxHashMap<Box<[u8]>, ParsedSymbol>,
    /// The frames of the current sample, innermost first.
    sample_frames: Vec<SampleFrame>,
    /// Whether they are only the frame on the sample's own line, which a call chain repeats.
    is_from_sample_line: bool,
    stack: Vec<Frame>,
    /// The file of each function's earliest known instruction, with its offset.
    first_files: FxHashMap<FunctionId, (u64, FileId)>,
    /// For each inlined function: the same function with its host's object, if that was the same in
    /// all stacks.
    with_host_object: FxHashMap<FunctionId, Option<FunctionId>>,
    scripts: ScriptFunctions,
    /// The final ids of the scripts' functions.
    declared: FxHashMap<FunctionId, FunctionId>,
}

impl Frames {
    pub(super) fn start_stack(
        &mut self,
        on_sample_line: Option<(u64, &[u8])>,
        state: &mut ReadState,
    ) {
        if let Some((address, frame)) = on_sample_line {
            self.add(address, frame, state);
            self.is_from_sample_line = true;
        }
    }

    #[inline]
    pub(super) fn add(&mut self, address: u64, text: &[u8], state: &mut ReadState) {
        if std::mem::take(&mut self.is_from_sample_line) {
            self.sample_frames.clear();
        }
        let parsed = self.parsed_by_text.get(text).copied().unwrap_or_else(|| {
            let Symbol { name, offset, object, is_inlined } = Symbol::parse(text);
            let joined = object.and_then(joined_object);
            let path = joined.as_deref().or(object).unwrap_or_default();
            let (function, place) = self.scripts.add(path, name, state).unwrap_or_else(|| {
                let function = state.function(path, b"", name);
                (state.builder.symbols.add_function(function), Position::default())
            });
            let parsed = ParsedSymbol { function, offset, place, is_inlined };
            self.parsed_by_text.insert(text.into(), parsed);
            parsed
        });
        let Position { file, line, .. } = parsed.place;
        self.sample_frames.push(SampleFrame { address, parsed, file, line });
    }

    pub(super) fn locate_latest(&mut self, source: &SourceLine, state: &mut ReadState) {
        let Some(frame) = self.sample_frames.last_mut() else { return };
        frame.parsed.is_inlined |= source.is_inlined;
        if frame.parsed.place.line == 0 || source.line > 0 {
            (frame.file, frame.line) = (state.builder.symbols.add_file(source.file), source.line);
        }
    }

    /// The stack of the sample that has just ended, outermost frame first.
    pub(super) fn take_stack(&mut self, state: &mut ReadState) -> &[Frame] {
        let (symbols, ignores_inlining) =
            (&mut state.builder.symbols, state.options.ignore_inlining);
        self.is_from_sample_line = false;
        self.stack.clear();
        // An inlined frame lies in the object of the frame outside it that has its address.
        let mut host: Option<(u64, FunctionId)> = None;
        for SampleFrame { address, parsed, file, line } in self.sample_frames.drain(..).rev() {
            let mut function = parsed.function;
            let is_in_host = parsed.is_inlined && host.is_some_and(|(at, _)| at == address);
            if let Some(outer) = self.stack.last_mut().filter(|_| is_in_host && ignores_inlining) {
                outer.position = Position::at_line(file, line);
                continue;
            }
            match host.filter(|_| is_in_host) {
                Some((_, host)) if symbols.function(host).object == ObjectId::UNKNOWN => {}
                Some((_, host)) => {
                    let object = symbols.function(host).object;
                    function =
                        symbols.add_function(Function { object, ..symbols.function(function) });
                    let with_host_object =
                        self.with_host_object.entry(parsed.function).or_insert(Some(function));
                    *with_host_object = with_host_object.filter(|&earlier| earlier == function);
                }
                None => host = Some((address, function)),
            }
            if file != FileId::UNKNOWN {
                let first = self.first_files.entry(function).or_insert((parsed.offset, file));
                *first = (*first).min((parsed.offset, file));
            }
            let frame = Frame::new(function, Position::at_line(file, line));
            self.stack.push(Frame { is_inlined: parsed.is_inlined, ..frame });
        }
        if self.stack.is_empty() {
            self.stack.push(Frame::new(FunctionId::UNKNOWN, Position::default()));
        }
        &self.stack
    }

    /// Does what has to wait until all samples have been seen.
    pub(super) fn finish(&mut self, state: &mut ReadState) {
        self.declared = self.scripts.declare(state);
    }

    /// A function of a stack, with its object and its file.
    pub(super) fn completed(&self, function: FunctionId, symbols: &Symbols) -> Function {
        if let Some(&script) = self.declared.get(&function) {
            return symbols.function(script);
        }
        let function = self.with_host_object.get(&function).copied().flatten().unwrap_or(function);
        let file = self.first_files.get(&function).map_or(FileId::UNKNOWN, |&(_, file)| file);
        Function { file, ..symbols.function(function) }
    }
}
