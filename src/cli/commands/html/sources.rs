//! The source files that go into a page.

use crate::analysis::page::Numbering;
use crate::analysis::{View, source_files};
use crate::cli::Console;
use crate::cli::sources::{Search, Sources};
use crate::names::printable;
use crate::render::{SourceFault, WebPage};

const LARGEST_SOURCE: u64 = 2 << 20;
const ALL_SOURCES: u64 = 16 << 20;

/// The page will be shared, so every file that goes into it is named.
pub(super) fn add(
    page: &mut WebPage,
    view: &View,
    numbering: &Numbering,
    search: Search,
    console: &mut Console,
) {
    let sources = Sources::new(view, [], search);
    let (mut room, mut taken, mut missing) = (ALL_SOURCES, String::new(), 0);
    for file in source_files(view, None) {
        let name = view.symbols.file(file.file);
        let origin = sources.origin(name);
        let size = origin.as_ref().map_or(0, |(_, size)| *size);
        let text = match size <= LARGEST_SOURCE.min(room) {
            true => sources.text(name, None, &mut console.files_read),
            false => SourceFault::TooLarge.into(),
        };
        match text.fault {
            Some(SourceFault::Missing) => missing += 1,
            Some(fault) => console.note(format_args!("{}: {}", printable(name), fault.remark())),
            None => {}
        }
        if let Some((origin, _)) = origin.filter(|_| !text.lines.is_empty()) {
            room -= size;
            taken += &format!("  {origin}\n");
        }
        page.add_source(numbering.file(view.symbols, file.file), &text);
    }
    console.note(if taken.is_empty() {
        "no source file went into the page"
    } else {
        "the page has the text of these files:"
    });
    console.summary(&taken);
    if missing > 0 {
        console.note(format_args!("source files that were not found: {missing}; try --source-dir"));
    }
}
