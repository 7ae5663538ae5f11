//! What a profile says about each source file, to find it and to check that it is the same.

use bstr::ByteSlice;

use crate::analysis::View;
use crate::model::{FileId, IndexMap};
use crate::names::has_class_for_file;

#[derive(Default)]
pub struct RecordedFile<'a> {
    pub path: &'a [u8],
    /// Whether it is a package's or the system's.
    pub is_foreign: bool,
    /// Whether its path is that of a class of Java, which lacks a suffix.
    pub is_class: bool,
    /// The last line with a cost or a call.
    pub last_line: u32,
    /// The executable or library that has the code of that line.
    pub object: &'a [u8],
}

/// The files of a profile, and those among `others` that it does not name.
pub fn recorded_files<'a>(
    view: &View<'a>,
    others: impl IntoIterator<Item = &'a [u8]>,
) -> Vec<RecordedFile<'a>> {
    let symbols = view.symbols;
    let recorded = |file: FileId| {
        let (path, is_foreign) = (symbols.file(file).as_bytes(), view.ownership().is_foreign(file));
        (path, RecordedFile { path, is_foreign, ..RecordedFile::default() })
    };
    let mut files: IndexMap<&[u8], RecordedFile> = symbols.files().map(recorded).collect();
    for (function, body) in view.part.bodies() {
        files[symbols.function(function).file.index()].is_class |=
            has_class_for_file(function, symbols);
        body.visit_sites(|position| {
            let file = &mut files[position.file.index()];
            if position.line > file.last_line {
                (file.last_line, file.object) = (position.line, symbols.object_of(function));
            }
        });
    }
    for path in others {
        files.entry(path).or_insert(RecordedFile { path, ..RecordedFile::default() });
    }
    files.into_values().collect()
}
