//! What the text of a frame means, in the dialects of py-spy, Austin, Python, rbspy,
//! async-profiler and V8.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::formats::input::fields::{decimal, file_and_line, name_and_place};
use crate::formats::input::state::ReadState;
use crate::formats::symbols::jit::{ScriptFunctions, without_java_tier};
use crate::model::{Frame, Function, Position};
use crate::names::{is_shared_library, process_frame, without_class_address};

#[derive(Default)]
pub(super) struct Frames {
    /// The same few frames come again and again, and each is parsed once.
    known: FxHashMap<Box<[u8]>, Frame>,
    pub scripts: ScriptFunctions,
}

impl Frames {
    pub(super) fn get(&mut self, text: &[u8], state: &mut ReadState) -> Frame {
        self.known.get(text).copied().unwrap_or_else(|| {
            let frame = self.parse(text, state);
            self.known.insert(text.into(), frame);
            frame
        })
    }

    fn parse(&mut self, text: &[u8], state: &mut ReadState) -> Frame {
        let (text, is_inlined) = without_java_tier(text);
        let (function, position) = self.scripts.add(b"", text, state).unwrap_or_else(|| {
            let place = located(text).or_else(|| located_by_rbspy(text));
            let (name, path, line) =
                place.or_else(|| located_by_python(text)).unwrap_or((text, b"", 0));
            let name = state.plain_name(&without_class_address(name));
            let symbols = &mut state.builder.symbols;
            let mut function = Function { name, ..Function::default() };
            match is_shared_library(path) {
                true => function.object = symbols.add_object(path),
                false => function.file = symbols.add_file(path),
            }
            (symbols.add_function(function), Position::at_line(function.file, line))
        });
        Frame { is_inlined, ..Frame::new(function, position) }
    }
}

/// The frames of a stack. py-spy's frame for a process quotes a command, which may hold `;` itself.
pub(super) fn split(stack: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(stack);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = match process_frame(text) {
            Some((start, command)) => command.find("\";").map(|at| start.len() + at + 1),
            None => text.find_byte(b';'),
        };
        rest = end.map(|end| &text[end + 1..]);
        Some(text[..end.unwrap_or(text.len())].trim_ascii())
    })
}

/// The name, path and line of `name (path:line)` or `name (path)`.
pub(super) fn located(text: &[u8]) -> Option<(&[u8], &[u8], u32)> {
    let (name, place) = name_and_place(text).filter(|(name, _)| !name.is_empty())?;
    let (path, line) = file_and_line(place).unwrap_or((place, 0));
    is_path(path, line > 0).then_some((name, path, line))
}

/// The same for `name - path:line`. A C function has `(unknown)` for both.
fn located_by_rbspy(text: &[u8]) -> Option<(&[u8], &[u8], u32)> {
    let (name, place) = text.split_once_str(" - ")?;
    match file_and_line(place).unwrap_or((place, 0)) {
        (b"(unknown)" | b"unknown", _) => Some((name, b"unknown", 0)),
        (path, line) => (line > 0 && is_path(path, false) || path.ends_with(b".rb"))
            .then_some((name, path, line)),
    }
}

/// The same for `path:name:line`, as Austin and Python's own sampler write it.
fn located_by_python(text: &[u8]) -> Option<(&[u8], &[u8], u32)> {
    // A module that has not started is at line -1.
    let (rest, line) = file_and_line(text).or_else(|| Some((text.strip_suffix(b":-1")?, 0)))?;
    let (path, name) = rest.rsplit_once_str(":").filter(|(_, name)| !name.is_empty())?;
    let is_python = [".py", ".pyw", ".pyx"].iter().any(|suffix| path.ends_with_str(suffix));
    let is_name = name.find_byteset(" /\\").is_none() && decimal(name).is_none();
    (is_name && (is_python || path == b"__init__" || matches!(path, [b'<', .., b'>'] | [b'/', ..])))
        .then_some((name, path, line))
}

/// Parentheses also hold parameters and remarks, as in `f (int)` and `[unknown] (deleted)`.
fn is_path(text: &[u8], has_line: bool) -> bool {
    let is_extension = |suffix: &[u8]| {
        suffix.first().is_some_and(u8::is_ascii_lowercase)
            && suffix.iter().all(u8::is_ascii_alphanumeric)
    };
    matches!(text, [b'<', .., b'>'] | [b'/', ..])
        || has_line && text.iter().any(u8::is_ascii_alphabetic)
        || text.rsplit_once_str(".").is_some_and(|(_, extension)| is_extension(extension))
        || is_shared_library(text)
}
