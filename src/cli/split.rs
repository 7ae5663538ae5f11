//! `callgrind-split`: naming the pieces, and listing or writing them.

use std::path::Path;

use super::destination::{CALLGRIND_PREFIX, Piece, write_pieces};
use super::file_names::file_names;
use super::{Console, Failure, Outcome, Output};
use crate::model::Header;
use crate::names::{Pattern, closest};
use crate::render;
use crate::transform::Split;

/// The pieces under their keys, such as `part-001` for the `kind` `part`.
fn named<'a>(split: &'a Split, kind: &str) -> Vec<Piece<'a>> {
    let keys: Vec<&[u8]> = split.pieces.iter().map(|piece| &piece.key[..]).collect();
    let piece = |(piece, name): (&'a crate::transform::Piece, String)| {
        let is_number = piece.key.iter().all(|&byte| byte.is_ascii_digit() || byte == b'-');
        let subject = if is_number { origin(piece.part.header()) } else { piece.key.to_vec() };
        Piece { name: format!("{kind}-{name}"), subject, parts: vec![&piece.part] }
    };
    split.pieces.iter().zip(file_names(&keys)).map(piece).collect()
}

/// `./app, dump 2, thread 3`.
fn origin(header: &Header) -> Vec<u8> {
    let ids = [("dump", header.dump), ("thread", header.thread)].into_iter();
    let ids = ids.filter_map(|(noun, id)| Some(format!("{noun} {}", id?).into()));
    bstr::join(", ", header.command.clone().into_iter().chain(ids))
}

pub fn write_split(split: &Split, kind: &str, directory: &Path, console: &mut Console) -> Outcome {
    write_pieces(&split.symbols, &named(split, kind), directory, CALLGRIND_PREFIX, console)
}

pub fn list_pieces(split: &Split, kind: &str, output: &Output, console: &mut Console) -> Outcome {
    let pieces = named(split, kind);
    let rows =
        pieces.iter().map(|piece| (piece.name.clone(), &piece.subject[..], &piece.parts[..]));
    output.print(&render::pieces("key", rows), console)
}

/// `key` may leave out the kind and leading zeros, or be a pattern for a path.
pub fn write_piece(
    split: &Split,
    kind: &str,
    key: &str,
    output: &Output,
    console: &mut Console,
) -> Outcome {
    let pieces = named(split, kind);
    let bare = |key: &str| {
        key.strip_prefix(&format!("{kind}-")).unwrap_or(key).trim_start_matches('0').to_owned()
    };
    let pattern = Pattern::new(key);
    let mut found: Vec<&Piece> =
        pieces.iter().filter(|piece| bare(&piece.name) == bare(key)).collect();
    if found.is_empty() {
        let by_path =
            pieces.iter().zip(&split.pieces).filter(|(_, piece)| pattern.matches_path(&piece.key));
        found.extend(by_path.map(|(piece, _)| piece));
    }
    let problem = match &found[..] {
        [piece] => return output.write_profile(&split.symbols, &piece.parts, console),
        [] => {
            let names = pieces.iter().map(|piece| piece.name.clone().into_bytes());
            format!(
                "no piece has the key `{key}`; closest: {}",
                closest(&pattern, names).join(", ")
            )
        }
        [first, second, ..] => format!(
            "`{key}` fits {} pieces, such as {} and {}",
            found.len(),
            first.name,
            second.name
        ),
    };
    Err(Failure::new(format!("{problem}; --list shows all")))
}

/// Writes all pieces into one stream, each as a part.
pub fn write_as_parts(mut split: Split, output: &Output, console: &mut Console) -> Outcome {
    split.pieces.iter_mut().zip(1..).for_each(|(piece, number)| piece.part.set_dump(number));
    let parts: Vec<_> = split.pieces.iter().map(|piece| &piece.part).collect();
    output.write_profile(&split.symbols, &parts, console)
}
