//! The text of the source files that a profile names, as far as it is safe to show and fits.
//!
//! `locate` finds the file, `allowed` says whether it may be shown, and `Sources::text` checks it
//! against the profile.

mod allowed;
mod locate;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;

use super::failure::place;
use super::files::{FilesRead, real_path};
use crate::analysis::{RecordedFile, SourceFile, View, recorded_files};
use crate::formats::EmbeddedSources;
use crate::model::{IndexMap, Topic};
use crate::names::printable;
use crate::render::{Excerpt, SourceFault, SourceText, SourceTexts};
pub(super) use allowed::has_source_suffix;
use allowed::{Allowed, is_compiled};
pub(super) use locate::find_file;
use locate::{Location, locate};

/// A minified script may be one line of many megabytes.
const LONGEST_LINE: u64 = 2000;

/// Files that are unpacked or checked out together differ in their dates by less than this.
const SAME_TIME: Duration = Duration::from_secs(1);

/// Where to look for the sources of a profile, and when that was recorded.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub folders: &'a [PathBuf],
    pub symfs: Option<&'a Path>,
    pub profile_date: Option<SystemTime>,
}

pub(super) struct Sources<'a> {
    files: IndexMap<&'a [u8], (RecordedFile<'a>, Location)>,
    allowed: Allowed,
    profile_date: Option<SystemTime>,
    /// The scripts whose source maps hold text. Each is read when it is first needed.
    maps: Vec<(&'a [u8], OnceCell<Option<EmbeddedSources>>)>,
    symfs: Option<PathBuf>,
}

impl<'a> Sources<'a> {
    /// For the files of a view, and for `others` that its machine code names.
    pub(super) fn new(
        view: &View<'a>,
        others: impl IntoIterator<Item = &'a [u8]>,
        Search { folders, symfs, profile_date }: Search,
    ) -> Self {
        let files = recorded_files(view, others);
        let locations = locate(&files, folders);
        let files = files.into_iter().zip(locations).map(|found| (found.0.path, found));
        let maps = view
            .part
            .header()
            .notes(Topic::MappedScript)
            .map(|script| (&**script, OnceCell::new()));
        let (allowed, symfs) = (Allowed::new(folders), symfs.map(Into::into));
        Self { files: files.collect(), allowed, profile_date, maps: maps.collect(), symfs }
    }

    /// Where the text of a file would come from, as it is told to the user, and its size.
    pub(super) fn origin(&self, name: &[u8]) -> Option<(String, u64)> {
        if let Some((map, text)) = self.embedded(name) {
            return Some((
                format!("{}, from {}", printable(name), place(map, None)),
                text.len() as u64,
            ));
        }
        let path = self.find(name).ok()?;
        Some((place(path, None), path.metadata().map_or(0, |file| file.len())))
    }

    /// The source map that holds the text of a file, and that text, unless the file itself will do.
    fn embedded(&self, name: &[u8]) -> Option<(&Path, &str)> {
        if self.maps.is_empty() || !has_source_suffix(&name.to_path_lossy()) {
            return None;
        }
        let (file, location) = &self.files[name];
        if matches!(location, Location::At(path) if self.later_edit(file, path).is_none()) {
            return None;
        }
        self.maps.iter().find_map(|(script, map)| {
            let map = map
                .get_or_init(|| EmbeddedSources::of_script(script, self.symfs.as_deref()))
                .as_ref()?;
            Some((&*map.path, map.text(name)?))
        })
    }

    /// Where a file lies, if it may be shown.
    fn find(&self, name: &[u8]) -> Result<&Path, SourceFault> {
        match &self.files[name].1 {
            Location::At(path) | Location::ByName(path) if self.allowed.contains(path) => Ok(path),
            Location::At(_) | Location::ByName(_) => Err(SourceFault::NotAllowed),
            Location::Ambiguous => Err(SourceFault::Ambiguous),
            Location::Missing => Err(SourceFault::Missing),
        }
    }

    /// Some lines of a file, or all of them.
    pub(super) fn text(
        &self,
        name: &[u8],
        wanted: Option<&BTreeSet<u32>>,
        read: &mut FilesRead,
    ) -> SourceText {
        let ((file, location), embedded) = (&self.files[name], self.embedded(name));
        let (path, lines) = match (embedded, self.find(name)) {
            (Some((map, text)), _) => (map, read_lines(text.as_bytes(), wanted, file.last_line)),
            (None, Ok(path)) => (
                path,
                File::open(path)
                    .and_then(|it| read_lines(BufReader::new(it), wanted, file.last_line)),
            ),
            (None, Err(fault)) => return fault.into(),
        };
        read.others.push(path.into());
        match lines {
            Err(_) => SourceFault::Unreadable.into(),
            Ok((_, count)) if file.last_line > last_possible_line(path, count) => {
                SourceFault::TooShort.into()
            }
            Ok((lines, _)) if embedded.is_none() && matches!(location, Location::ByName(_)) => {
                SourceText { lines, fault: Some(SourceFault::OnlySameName) }
            }
            Ok((lines, _)) => SourceText { lines, fault: self.later_edit(file, path) },
        }
    }

    /// A file with the text of its costly lines, and of `context` lines on each side of them.
    pub(super) fn beside(
        &self,
        view: &View,
        file: SourceFile,
        context: u32,
        read: &mut FilesRead,
    ) -> (SourceFile, SourceText) {
        let wanted = file.lines_in_context(context);
        let text = self.text(view.symbols.file(file.file), Some(&wanted), read);
        (file, text)
    }

    /// These lines of several files.
    pub(super) fn texts(
        &self,
        lines: impl Iterator<Item = (&'a [u8], u32)>,
        read: &mut FilesRead,
    ) -> SourceTexts {
        let mut wanted: IndexMap<&[u8], BTreeSet<u32>> = IndexMap::default();
        for (name, line) in lines {
            wanted.entry(name).or_default().insert(line);
        }
        let texts = wanted.iter();
        texts.map(|(&name, lines)| (name.into(), self.text(name, Some(lines), read))).collect()
    }

    /// A profile that came through a filter has lost its date, but the program still has its own.
    fn later_edit(&self, file: &RecordedFile, path: &Path) -> Option<SourceFault> {
        let edited = date_of(path)?;
        let is_before_edit = |date: SystemTime| date + SAME_TIME < edited;
        if self.profile_date.is_some_and(is_before_edit) {
            return Some(SourceFault::NewerThanProfile);
        }
        let object = file.object.to_path_lossy();
        let is_built_from_it = object.is_absolute() && is_compiled(path) && !file.is_foreign;
        (is_built_from_it && is_before_edit(date_of(&object)?))
            .then_some(SourceFault::NewerThanProgram)
    }
}

/// The date of the oldest profile that was read from a file.
pub(super) fn profile_date(read: &FilesRead) -> Option<SystemTime> {
    read.profiles.iter().filter_map(|path| date_of(&real_path(path))).min()
}

fn date_of(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?.modified().ok()
}

/// Python runs line 1 of an empty file, and PHP returns from the line after the last.
fn last_possible_line(path: &Path, line_count: u32) -> u32 {
    let is_php = path.extension().is_some_and(|suffix| suffix == "php");
    line_count.saturating_add(is_php.into()).max(1)
}

/// The wanted lines, and how many lines were read. It goes on at least to the line `needed`.
fn read_lines(
    mut file: impl BufRead,
    wanted: Option<&BTreeSet<u32>>,
    needed: u32,
) -> io::Result<(Excerpt, u32)> {
    let last = wanted.map_or(u32::MAX, |lines| needed.max(lines.last().copied().unwrap_or(0)));
    let (mut excerpt, mut text) = (Excerpt::new(), Vec::new());
    for line in 1..=last {
        text.clear();
        if file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut text)? == 0 {
            return Ok((excerpt, line - 1));
        } else if !text.ends_with(b"\n") && file.skip_until(b'\n')? > 0 {
            text.extend("…".bytes());
        }
        if wanted.is_none_or(|lines| lines.contains(&line)) {
            excerpt.insert(line, text.trim_end_with(|end| end == '\n' || end == '\r').into());
        }
    }
    Ok((excerpt, last))
}
