//! The file that defines a function. Its lines may lie in others, through macros and `#include`.

use addr2line::gimli::{self, AttributeValue, UnitRef};

use super::links::{Entry, Links};
use super::storage::Bytes;

/// Takes the first entry in the function's chain that names a file. An entry names one only if it
/// differs from that of the next.
pub(super) fn defining_file<'a>(function: Entry<'_, 'a>, links: &Links<'a>) -> Option<String> {
    links.chain(function).find_map(|entry| match entry.attribute(gimli::DW_AT_decl_file)? {
        AttributeValue::FileIndex(file) => path(links.unit_of_files(entry)?, file),
        _ => None,
    })
}

/// Builds the path as addr2line does for the files of lines, so that the two compare equal.
fn path(unit: UnitRef<Bytes>, index: u64) -> Option<String> {
    let header = unit.line_program.as_ref()?.header();
    let file = header.file(index)?;
    let mut path = unit.comp_dir.map(|it| it.to_string_lossy().into_owned()).unwrap_or_default();
    // Folder 0 is the unit's own.
    let folder = file.directory(header).filter(|_| file.directory_index() != 0);
    for piece in folder.into_iter().chain([file.path_name()]) {
        let piece = unit.attr_string(piece).ok()?.to_string_lossy();
        // A program for Linux may have been built on Windows.
        let is_windows = path.starts_with('\\') || path.get(1..3) == Some(":\\");
        let separator = if is_windows { '\\' } else { '/' };
        if piece.starts_with(['/', '\\']) || matches!(piece.get(1..3), Some(":/" | ":\\")) {
            path.clear();
        } else if !path.is_empty() && !path.ends_with(separator) {
            path.push(separator);
        }
        path += &piece;
    }
    Some(path)
}
