//! A whole profile as one web page that loads nothing.
//!
//! Its data are [blocks](block), which the page unpacks when it first needs them. Their names are
//! those that `web/data/profile.js` asks for. Run 0 is the profile, and run 1 its base.

mod block;
mod bundle;
mod catalog;
mod compact;
mod flags;
mod graph;
mod index;
mod layout;
mod overview;
mod runs;

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use quick_xml::escape::escape;
use rustc_hash::FxHashMap;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::source_text::{SourceFault, SourceText, code};
use crate::analysis::page::{Catalog, Forest, Numbering, Overview, SampleRows, Scope, Table, Tags};
use crate::analysis::{Answer, View};
use crate::model::{FileId, Metric, Part};
pub(crate) use index::Index;

pub(crate) struct WebPage {
    pub index: Index,
    /// By the number of their file. They are not compressed, so that a search of the page finds them.
    sources: BTreeMap<usize, Source>,
    blocks: Vec<(String, String)>,
}

#[derive(Serialize)]
struct Source {
    lines: Vec<String>,
    remark: Option<&'static str>,
}

/// A table as it stands in the page.
pub(crate) struct PackedTable(String);

impl PackedTable {
    pub(crate) fn new(table: &Table) -> Self {
        Self(runs::table(table))
    }

    pub(crate) fn size(&self) -> usize {
        self.0.len()
    }
}

impl Scope {
    fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Mine => "mine",
        }
    }
}

impl WebPage {
    pub(crate) fn new(index: Index) -> Self {
        Self { index, sources: BTreeMap::new(), blocks: Vec::new() }
    }

    pub(crate) fn add_catalog(&mut self, catalog: &Catalog, full_names: bool) {
        let (names, spellings) =
            rayon::join(|| catalog::names(catalog, full_names), || catalog::spellings(catalog));
        self.blocks.extend([("catalog".into(), names), ("spellings".into(), spellings)]);
    }

    /// Only a run without stacks has `slices` and `parts` here.
    pub(crate) fn add_tags(
        &mut self,
        run: usize,
        tags: &Tags,
        (slices, parts): (&[Vec<usize>], &[Part]),
        metrics: &[Metric],
    ) {
        self.blocks.push((format!("tags-{run}"), runs::tags(tags, slices, parts, metrics)));
    }

    pub(crate) fn add_samples(&mut self, run: usize, samples: &SampleRows, events: usize) {
        self.blocks.push((format!("samples-{run}"), runs::samples(samples)));
        let costs = |event| (format!("costs-{run}-{event}"), runs::costs(samples, event));
        self.blocks.extend((0..events).map(costs));
    }

    pub(crate) fn add_forest(
        &mut self,
        (run, scope): (usize, Scope),
        forest: &Forest,
        view: &View,
        numbering: &Numbering,
    ) {
        let name = format!("forest-{run}-{}", scope.name());
        self.blocks.push((name, runs::forest(forest, view, numbering)));
    }

    pub(crate) fn add_table(
        &mut self,
        (run, scope): (usize, Scope),
        event: usize,
        slice: usize,
        PackedTable(table): PackedTable,
    ) {
        self.blocks.push((format!("table-{run}-{}-{event}-{slice}", scope.name()), table));
    }

    /// `numberings` are by run, and `tags` those of run 0.
    pub(crate) fn add_overview(
        &mut self,
        (scope, event): (Scope, usize),
        overview: &Overview,
        numberings: &[Numbering],
        tags: &Tags,
    ) {
        let name = format!("overview-{}-{event}", scope.name());
        self.blocks.push((name, overview::overview(overview, numberings, tags)));
        if scope == Scope::All {
            self.index.add_event(overview);
        }
    }

    pub(crate) fn add_answers(
        &mut self,
        scope: Scope,
        view: &View,
        answers: &[(usize, Answer)],
        numbering: &Numbering,
    ) {
        let answers = overview::answers(view, answers, numbering);
        self.blocks.push((format!("answers-{}", scope.name()), answers));
    }

    pub(crate) fn add_source(&mut self, file: FileId, text: &SourceText) {
        let lines = text.lines.values().map(|line| code(line)).collect();
        let remark = text.fault.map(SourceFault::remark);
        self.sources.insert(file.index(), Source { lines, remark });
    }

    pub(crate) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (style, script) = (bundle::style(), bundle::script());
        let [style_hash, script_hash] =
            [&style, &script].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
        write!(
            out,
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{style}</style>
{}"#,
            escape(&self.index.title),
            bundle::body()
        )?;
        for (id, json) in [("index", json(&self.index)), ("sources", json(&self.sources))] {
            writeln!(out, r#"<script type="application/json" id="{id}">{json}</script>"#)?;
        }
        // Where all code is the user's, many blocks are the same, and the second only names the first.
        let mut firsts = FxHashMap::default();
        for (name, block) in &self.blocks {
            let first = *firsts.entry(block).or_insert(name);
            let block = if first == name { block } else { &format!("={first}") };
            writeln!(out, r#"<script type="text/plain" id="block-{name}">{block}</script>"#)?;
        }
        writeln!(out, r#"<script type="module">{script}</script>"#)
    }
}

/// Without a `<`, no text can end its element or start a comment.
fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("all keys are numbers or text").replace('<', r"\u003c")
}
