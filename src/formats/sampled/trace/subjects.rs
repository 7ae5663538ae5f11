//! What a span stands for, in the dialects of py-spy, viztracer and Clang.

use bstr::{BString, ByteSlice};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::events::TraceEvent;
use crate::formats::input::fields::file_and_line;
use crate::formats::input::state::ReadState;
use crate::formats::symbols::declared::DeclaredFunction;
use crate::model::{Frame, IndexSet, Label, Position};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    /// py-spy's, with the line that is running.
    filename: BString,
    line: u32,
    /// Clang's: the function or the header that it works on.
    detail: BString,
    /// Clang adds up its spans in more spans, which have this.
    #[serde(rename = "avg ms")]
    average: Option<IgnoredAny>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Subject {
    name: BString,
    file: BString,
    line: u32,
    is_first_line: bool,
    detail: BString,
}

impl Subject {
    /// `None` for a sum of other spans.
    pub(super) fn of(event: &TraceEvent) -> Option<Self> {
        // Other writers use the same keys for other things.
        let Arguments { filename, line, detail, average } = event.arguments().unwrap_or_default();
        let name = event.name.as_bytes();
        if average.is_some() && name.starts_with(b"Total ") && event.phase == Some('X') {
            return None;
        }
        // viztracer writes `name (file:line)`, and a bare name for a built-in.
        let filename =
            if event.category.eq_ignore_ascii_case("fee") { "<built-in>".into() } else { filename };
        let located = name.strip_suffix(b")").and_then(|name| name.split_once_str(" ("));
        Some(match located.and_then(|(name, place)| Some((name, file_and_line(place)?))) {
            Some((name, (file, line))) => {
                Self { name: name.into(), file: file.into(), line, is_first_line: true, detail }
            }
            None => Self { name: name.into(), file: filename, line, is_first_line: false, detail },
        })
    }

    pub(super) fn labels(&self) -> Vec<Label> {
        let label = Label { key: "detail".into(), value: self.detail.clone(), unit: None };
        Vec::from_iter((!self.detail.is_empty()).then_some(label))
    }
}

/// By subject.
pub(super) fn frames(
    subjects: &IndexSet<Subject>,
    object: &[u8],
    state: &mut ReadState,
) -> Vec<Frame> {
    let declared = subjects.iter().map(|Subject { name, file, line, is_first_line, .. }| {
        let line = if *is_first_line { *line } else { 0 };
        DeclaredFunction { object, name, file, line, ..DeclaredFunction::default() }
    });
    let functions = state.declare(&Vec::from_iter(declared));
    let frame = |(subject, function): (&Subject, _)| {
        let file = state.builder.symbols.function(function).file;
        Frame::new(function, Position::at_line(file, subject.line))
    };
    subjects.iter().zip(functions).map(frame).collect()
}
