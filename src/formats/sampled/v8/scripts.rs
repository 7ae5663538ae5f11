//! The functions of a profile in their scripts, and where their source is.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use bstr::ByteSlice;
use rayon::prelude::*;

use super::frame::CallFrame;
use crate::formats::input::json::path_of;
use crate::formats::input::state::ReadState;
use crate::formats::symbols::declared::DeclaredFunction;
use crate::formats::symbols::search::FileSearch;
use crate::formats::symbols::source_maps::{
    Fault, Found, Original, Point, SourceMap, original_name,
};
use crate::model::{Header, IndexSet, Topic};
use crate::names::{base_name, is_foreign_file, printable};

/// The object of what is built into V8. It has no URL, but the user's scripts may lack one too.
pub(in crate::formats::sampled) const ENGINE: &[u8] = b"[v8]";

/// A function as it ran.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ScriptFunction<'a> {
    pub script: usize,
    name: &'a [u8],
    pub start: Option<Point>,
    is_built_in: bool,
}

/// A line that counts from 1, in the file of this path.
pub(super) type SourceLine<'a> = (&'a [u8], u32);

pub(super) struct Scripts<'a> {
    pub functions: IndexSet<ScriptFunction<'a>>,
    /// The path or URL of each script, and what was found of it.
    found: Vec<(Vec<u8>, Found)>,
}

impl<'a> Scripts<'a> {
    /// Also returns the index of each frame's function.
    pub(super) fn new(
        frames: impl Iterator<Item = &'a CallFrame>,
        state: &ReadState,
    ) -> (Self, Vec<usize>) {
        let (mut urls, mut functions) = (IndexSet::default(), IndexSet::default());
        let index = |frame: &'a CallFrame| {
            let (script, name) = (urls.insert_full(&frame.url).0, frame.function_name.as_bytes());
            functions
                .insert_full(ScriptFunction {
                    script,
                    name,
                    start: frame.start(),
                    is_built_in: frame.is_built_in(),
                })
                .0
        };
        let indexes = frames.map(index).collect();
        let mut starts = vec![Vec::new(); urls.len()];
        for function in &functions {
            starts[function.script].extend(function.start.map(|start| (function.name, start)));
        }
        let (search, uses_maps) =
            (FileSearch::new(state.options.symfs.as_deref()), !state.options.ignore_source_maps);
        let find = |(script, starts): (usize, Vec<_>)| {
            let path = path_of(urls[script]).into_owned();
            let found = if path.is_empty() {
                Found::default()
            } else {
                Found::new(&path, &starts, &search, uses_maps)
            };
            (path, found)
        };
        (Self { found: starts.into_par_iter().enumerate().map(find).collect(), functions }, indexes)
    }

    fn map(&self, script: usize) -> Option<&SourceMap> {
        self.found[script].1.map.as_ref()
    }

    /// The map and the place in it, for a function that came from a source. The code outside of all
    /// functions belongs to a bundle itself.
    fn original(&self, function: &ScriptFunction) -> Option<(&SourceMap, Original)> {
        let map = self.map(function.script)?;
        match function.start? {
            _ if function.is_whole_script() => (map.sources.len() == 1)
                .then_some((map, Original { source: 0, point: Point::default() })),
            start => Some((map, map.original(start)?)),
        }
    }

    pub(super) fn name(&self, function: &ScriptFunction) -> Vec<u8> {
        match (self.original(function), function.start) {
            (Some((map, _)), Some(start)) if !function.is_whole_script() => original_name(
                function.name,
                start,
                map,
                self.found[function.script].1.script.as_ref(),
            ),
            _ => function.name.into(),
        }
    }

    pub(super) fn declared<'s>(
        &'s self,
        function: &ScriptFunction,
        name: &'s [u8],
    ) -> DeclaredFunction<'s> {
        let (file, start) = match self.original(function) {
            Some((map, Original { source, point })) => (&map.sources[source][..], Some(point)),
            // webpack names the function around each module after its file.
            None if name.starts_with(b".") && name.contains_str("/node_modules/") => (name, None),
            None => (&self.found[function.script].0[..], function.start),
        };
        let (line, column) =
            start.map_or((0, 0), |it| (it.line.saturating_add(1), it.column.saturating_add(1)));
        let object = if function.is_built_in { ENGINE } else { b"" };
        DeclaredFunction { object, file, name, line, column, ..DeclaredFunction::default() }
    }

    /// Whether the lines of a script are those of its file. They are not where TypeScript was compiled
    /// in memory.
    pub(super) fn has_lines(&self, script: usize) -> bool {
        let (path, found) = &self.found[script];
        found.fault != Some(Fault::OtherScript)
            || [".js", ".mjs", ".cjs"].iter().any(|it| path.ends_with_str(it))
    }

    /// The lines of a function in its script, from 0. Without the text, only the first is known.
    pub(super) fn extent(&self, function: &ScriptFunction) -> Option<RangeInclusive<u32>> {
        let first = function
            .start
            .filter(|_| !function.is_built_in && self.has_lines(function.script))?
            .line;
        let script =
            self.found[function.script].1.script.as_ref().filter(|_| !function.is_whole_script());
        Some(script.map_or(first..=u32::MAX, |script| script.function_lines(first)))
    }

    /// Whether it holds about all code that could be inlined into its functions.
    pub(super) fn is_self_contained(&self, script: usize) -> bool {
        let is_users =
            |(path, _): &&(Vec<u8>, Found)| !path.is_empty() && !path.starts_with(b"node:");
        self.map(script).is_some_and(|map| map.sources.len() > 1)
            || self.found.iter().filter(is_users).nth(1).is_none()
    }

    /// For a line of a script, from 0. A minified line says nothing.
    pub(super) fn source_line(&self, script: usize, line: u32) -> Option<SourceLine<'_>> {
        let (path, Found { script, map, .. }) = &self.found[script];
        let Some(map) = map else {
            let exists = script.as_ref().is_none_or(|script| script.line(line).is_some());
            return exists.then_some((path, line.checked_add(1)?));
        };
        let Original { source, point } = map.original_of_line(line)?;
        Some((&map.sources[source], point.line.checked_add(1)?))
    }

    /// Notes which maps hold source text, and tells the user of those that could not be used.
    pub(super) fn describe(&self, header: &mut Header, state: &mut ReadState) {
        let mut faults = BTreeMap::<_, Vec<_>>::new();
        for (path, Found { map, fault, .. }) in &self.found {
            if map.as_ref().is_some_and(SourceMap::has_texts) {
                header.add_note(Topic::MappedScript, path);
            }
            // Few packages and browsers ship their maps, and their users can do nothing about it.
            if let Some(fault) = fault.filter(|_| !is_foreign_file(path)) {
                faults.entry(fault).or_default().push(base_name(path));
            }
        }
        for (fault, scripts) in faults {
            let scripts = match scripts.len() - 1 {
                0 => printable(scripts[0]).into_owned(),
                others => format!("{} and {others} more", printable(scripts[0])),
            };
            const KEPT: &str = "so names and lines are those of the code that ran";
            let warnings = &mut state.warnings;
            match fault {
                Fault::NoMap => warnings.note(format_args!(
                    "no source map was found for {scripts}, {KEPT}; build with maps as files, or name their folder with --symfs"
                )),
                Fault::DamagedMap => warnings.note(format_args!("the source map of {scripts} cannot be read, {KEPT}")),
                Fault::OtherScript => warnings.note(format_args!(
                    "the profile does not fit {scripts}, {KEPT}; the code has changed, or was compiled in memory"
                )),
                Fault::OtherMap => warnings.note(format_args!("the source map of {scripts} does not fit, {KEPT}")),
                Fault::NoScript => warnings.note(format_args!(
                    "the source map of {scripts} is used without the script, so it is hardly checked, and some names stay minified"
                )),
            }
        }
    }
}

impl ScriptFunction<'_> {
    fn is_whole_script(&self) -> bool {
        self.name.is_empty() && self.start == Some(Point::default())
    }
}
