//! From the JavaScript that ran to the source that it was made from.
//!
//! `find` looks for a [`Script`] and its [`SourceMap`], `fit` checks both against the profile, and
//! `names` gives a function its original name.

mod find;
mod fit;
mod map;
mod names;
mod script;

use std::path::PathBuf;

use super::search::FileSearch;
pub(in crate::formats) use map::{Original, SourceMap};
pub(in crate::formats) use names::original_name;
pub(in crate::formats) use script::{Point, Script};

/// What was found of a script, as far as it fits the profile.
#[derive(Default)]
pub(in crate::formats) struct Found {
    pub script: Option<Script>,
    pub map: Option<SourceMap>,
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::formats) enum Fault {
    /// It is a bundle or is minified, or it names a map.
    NoMap,
    DamagedMap,
    /// The file is not what ran.
    OtherScript,
    OtherMap,
    /// The map is used, but without the script little of it can be checked.
    NoScript,
}

/// No script that people write has a function this far into a line.
const LEAST_MINIFIED_COLUMN: u32 = 300;

impl Found {
    /// For the script at `url`, in which the profile has functions of these names and starts.
    pub(in crate::formats) fn new(
        url: &[u8],
        functions: &[(&[u8], Point)],
        search: &FileSearch,
        uses_maps: bool,
    ) -> Self {
        // The places of a script within a page are not those in its file.
        let text = find::script(url, search)
            .filter(|file| !file.bytes.trim_ascii_start().starts_with(b"<"));
        let script = text.as_ref().map(|text| Script::new(&text.bytes));
        if script.as_ref().is_some_and(|script| !fit::has_functions(script, functions)) {
            return Self { fault: uses_maps.then_some(Fault::OtherScript), ..Self::default() };
        } else if !uses_maps {
            return Self { script, ..Self::default() };
        }
        let map = match find::map(url, text.as_ref(), search) {
            Some(file) => SourceMap::parse(&file, url).ok_or(Some(Fault::DamagedMap)),
            None => {
                let is_generated =
                    functions.iter().any(|(_, start)| start.column >= LEAST_MINIFIED_COLUMN)
                        || url.starts_with(b"webpack-internal:")
                        || text.is_some_and(|text| find::is_generated(&text.bytes));
                Err(is_generated.then_some(Fault::NoMap))
            }
        };
        match map {
            Ok(map) if fit::is_map_of(&map, script.as_ref(), functions) => {
                Self { fault: script.is_none().then_some(Fault::NoScript), script, map: Some(map) }
            }
            Ok(_) => Self { script, map: None, fault: Some(Fault::OtherMap) },
            Err(fault) => Self { script, map: None, fault },
        }
    }
}

/// The text of source files, as the map of a script holds it.
pub(crate) struct EmbeddedSources {
    /// The file that holds the map.
    pub path: PathBuf,
    map: SourceMap,
}

impl EmbeddedSources {
    pub(crate) fn of_script(url: &[u8], symfs: Option<&std::path::Path>) -> Option<Self> {
        let search = FileSearch::new(symfs);
        let file = find::map(url, find::script(url, &search).as_ref(), &search)?;
        Some(Self { map: SourceMap::parse(&file, url)?, path: file.path })
    }

    /// By the path that a profile has for the file.
    pub(crate) fn text(&self, file: &[u8]) -> Option<&str> {
        self.map.text(self.map.sources.iter().position(|path| path == file)?)
    }
}
