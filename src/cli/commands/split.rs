//! `callgrind-split`: naming the pieces, and listing or writing them.

use std::path::PathBuf;

use clap::Parser;

use crate::cli::destination::{CALLGRIND_PREFIX, NamedPiece, write_pieces};
use crate::cli::file_names::file_names;
use crate::cli::{
    Console, Extent, Failure, FilterFolding, Folding, Inputs, Outcome, Output, Pipeline,
    SelectArgs, choice,
};
use crate::formats::ReadOptions;
use crate::model::Part;
use crate::names::{Pattern, closest};
use crate::render;
use crate::transform::{Piece, Split, SplitBy, split};

const KINDS: &[(&str, SplitBy)] = &[
    ("part", SplitBy::Part),
    ("thread", SplitBy::Thread),
    ("process", SplitBy::Process),
    ("program", SplitBy::Program),
    ("object", SplitBy::Object),
];

/// Take a profile apart into files such as callgrind.out.part-001
#[derive(Parser)]
#[command(name = "callgrind-split")]
#[command(after_help = "Example:\n  callgrind-split --by thread callgrind.out.* -d threads")]
pub struct SplitUp {
    /// What each file holds
    #[arg(long, value_name = "WHAT", default_value = "part")]
    #[arg(value_parser = choice(KINDS))]
    by: SplitBy,
    /// Print the keys with their totals, and write no files
    #[arg(long)]
    list: bool,
    /// Send this one piece to standard output
    #[arg(long, value_name = "KEY", conflicts_with = "list")]
    only: Option<String>,
    /// Write the files into DIR [default: .]
    #[arg(short, long, value_name = "DIR", conflicts_with_all = ["list", "only", "output"])]
    directory: Option<PathBuf>,
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    folding: FilterFolding,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    inputs: Inputs,
}

impl SplitUp {
    pub fn run(self, console: &mut Console) -> Outcome {
        let kind = KINDS.iter().find(|it| it.1 == self.by).map_or("part", |it| it.0);
        let pipeline = Pipeline::selecting(self.select.options());
        let extent = pipeline.extent(Extent::NamedFiles);
        let read = |options, console: &mut _| self.inputs.load(extent, options, console);
        let mut reading = ReadOptions::default();
        Folding::apply(&self.folding.fold, &mut reading);
        let split = split(pipeline.run(reading, console, read)?, self.by)?;
        match &self.only {
            Some(key) => write_piece(&split, kind, key, &self.output, console),
            None if self.list => list_pieces(&split, kind, &self.output, console),
            None if self.output.is_given() => write_as_parts(split, &self.output, console),
            None => {
                let directory = self.directory.unwrap_or_default();
                write_pieces(
                    &split.symbols,
                    &named(&split, kind),
                    &directory,
                    CALLGRIND_PREFIX,
                    console,
                )
            }
        }
    }
}

/// The pieces under their keys, such as `part-001` for the `kind` `part`.
fn named<'a>(split: &'a Split, kind: &str) -> Vec<NamedPiece<'a>> {
    let keys: Vec<&[u8]> = split.pieces.iter().map(|piece| &piece.key[..]).collect();
    let piece = |(piece, name): (&'a Piece, String)| {
        let is_number = piece.key.iter().all(|&byte| byte.is_ascii_digit() || byte == b'-');
        let subject = if is_number { origin(&piece.part) } else { piece.key.to_vec() };
        NamedPiece { name: format!("{kind}-{name}"), subject, parts: vec![&piece.part] }
    };
    split.pieces.iter().zip(file_names(&keys)).map(piece).collect()
}

/// `./app, dump 2, thread 3`, and the name of that thread if it has one.
fn origin(part: &Part) -> Vec<u8> {
    let header = part.header();
    // A process that has run several programs has no command.
    let process = header.process.filter(|_| header.command.is_none());
    let ids = [("process", process), ("dump", header.dump), ("thread", header.thread)].into_iter();
    let ids = ids.filter_map(|(noun, id)| Some(format!("{noun} {}", id?).into()));
    bstr::join(", ", header.command.clone().into_iter().chain(ids).chain(part.thread_name()))
}

fn list_pieces(split: &Split, kind: &str, output: &Output, console: &mut Console) -> Outcome {
    let pieces = named(split, kind);
    let rows =
        pieces.iter().map(|piece| (piece.name.clone(), &piece.subject[..], &piece.parts[..]));
    output.print(&render::pieces("key", rows), console)
}

/// `key` may leave out the kind and leading zeros, or be a pattern for a path.
fn write_piece(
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
    let mut found: Vec<&NamedPiece> =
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
fn write_as_parts(mut split: Split, output: &Output, console: &mut Console) -> Outcome {
    split.pieces.iter_mut().zip(1..).for_each(|(piece, number)| piece.part.set_dump(number));
    let parts: Vec<_> = split.pieces.iter().map(|piece| &piece.part).collect();
    output.write_profile(&split.symbols, &parts, console)
}
