//! Where a callgrind profile goes: into one stream, or into a file per piece.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::failure::place;
use super::file_names::file_names;
use super::replacing::Guard;
use super::siblings::warn_if_extending_an_input;
use super::staged::{Staged, replaceable_target};
use super::{Console, Failure, Outcome, Output};
use crate::formats::{Format, Writer};
use crate::model::{ColdSort, IndexMap, Part, Profile, Symbols};
use crate::render;

pub(super) const CALLGRIND_PREFIX: &str = "callgrind.out.";

#[derive(Args)]
pub struct Destination {
    #[command(flatten)]
    output: Output,
    /// Write a file for each program into DIR
    #[arg(short, long, value_name = "DIR", conflicts_with = "output")]
    directory: Option<PathBuf>,
}

/// The content of one of several files.
pub(super) struct NamedPiece<'a> {
    /// What follows the prefix in the file's name.
    pub name: String,
    /// What it holds, in full.
    pub subject: Vec<u8>,
    pub parts: Vec<&'a Part>,
}

impl Destination {
    /// Writes one stream, or with `-d` a file for each program.
    pub fn write(&self, profile: Profile, console: &mut Console) -> Outcome {
        let outcome = match &self.directory {
            Some(directory) => write_programs(&profile, directory, CALLGRIND_PREFIX, console),
            None => self.output.write_profile(
                &profile.symbols,
                &Vec::from_iter(&profile.parts),
                console,
            ),
        };
        // The process is about to end, which frees a million rows faster than dropping them.
        std::mem::forget(profile);
        outcome
    }

    pub fn is_per_program(&self) -> bool {
        self.directory.is_some()
    }

    /// The directory of a command that writes files unless it is told otherwise.
    pub(super) fn directory_by_default(&self) -> Option<&Path> {
        (!self.output.is_given()).then(|| self.directory.as_deref().unwrap_or(Path::new("")))
    }
}

impl Output {
    pub(super) fn write_profile(
        &self,
        symbols: &Symbols,
        parts: &[&Part],
        console: &mut Console,
    ) -> Outcome {
        if parts.is_empty() {
            let target = self.file().and_then(|path| replaceable_target(path).ok()?);
            return nothing_to_write(target, console);
        }
        warn_if_extending_an_input(self.file().cloned().as_slice(), console);
        self.write_callgrind(console, |out| Writer::new(symbols).write(parts.iter().copied(), out))
    }
}

/// A script would take a file that lies in the `places` of the output for this run's.
fn nothing_to_write(places: impl IntoIterator<Item = PathBuf>, console: &mut Console) -> Outcome {
    console.flush()?;
    let has_content =
        |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    if let Some(earlier) = places.into_iter().filter(has_content).min() {
        let text =
            "the input has no samples, so nothing was written; this file is from an earlier run";
        return Err(Failure::in_file(&earlier, text));
    }
    console.note("the input has no samples, so nothing was written");
    Ok(())
}

pub(super) fn write_programs(
    profile: &Profile,
    directory: &Path,
    prefix: &str,
    console: &mut Console,
) -> Outcome {
    let mut programs: IndexMap<&[u8], Vec<&Part>> = IndexMap::default();
    for part in &profile.parts {
        let program = part.header().program().map_or(&b"unknown"[..], |program| program);
        programs.entry(program).or_default().push(part);
    }
    programs.sort_unstable_keys();
    let names = file_names(&programs.keys().copied().collect::<Vec<_>>());
    let pieces = programs.into_iter().zip(names);
    let mut pieces: Vec<_> = pieces
        .map(|((subject, parts), name)| NamedPiece { name, subject: subject.into(), parts })
        .collect();
    pieces.cold_sort_by_key(|piece| {
        Reverse(render::totals_of(&piece.parts).into_values().collect::<Vec<_>>())
    });
    write_pieces(&profile.symbols, &pieces, directory, prefix, console)
}

/// No file gets its name until all are complete.
pub(super) fn write_pieces(
    symbols: &Symbols,
    pieces: &[NamedPiece],
    directory: &Path,
    prefix: &str,
    console: &mut Console,
) -> Outcome {
    if pieces.is_empty() {
        let entries = fs::read_dir(Path::new(".").join(directory)).into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name());
        let names = names.filter(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()));
        return nothing_to_write(names.map(|name| directory.join(name)), console);
    }
    let path = |piece: &NamedPiece| directory.join(format!("{prefix}{}", piece.name));
    let paths: Vec<PathBuf> = pieces.iter().map(path).collect();
    warn_if_extending_an_input(&paths, console);
    console.flush()?;
    let guard = Guard::new(&console.files_read, Some(Format::CALLGRIND));
    paths.iter().try_for_each(|path| guard.check_generated(path))?;
    fs::create_dir_all(directory).map_err(|error| {
        Failure::in_file(directory, format_args!("cannot create the folder: {error}"))
    })?;

    let mut writer = Writer::new(symbols);
    let stage = |(piece, path): (&NamedPiece, &PathBuf)| {
        Staged::write(path, Box::new(|out| writer.write(piece.parts.iter().copied(), out)))
    };
    let staged: Vec<_> = pieces.iter().zip(&paths).map(stage).collect::<Outcome<_>>()?;
    Staged::publish(staged)?;

    let rows = pieces.iter().zip(&paths);
    let rows = rows.map(|(piece, path)| (place(path, None), &piece.subject[..], &piece.parts[..]));
    console.summary(&render::pieces("file", rows));
    Ok(())
}
