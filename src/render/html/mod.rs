//! A whole profile as one web page that loads nothing.

mod layout;
mod names;
mod sheet;

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use quick_xml::escape::escape;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::source_text::{SourceFault, SourceText, code};
use super::title::{program, subject};
use crate::analysis::PageData;
use crate::model::Header;
use crate::names::printable;
use names::Names;

macro_rules! web_files {
    ($($name:literal),*) => { [$(include_str!(concat!("../../../web/", $name))),*] };
}

const BODY: &str = include_str!("../../../web/body.html");
const STYLES: [&str; 3] = web_files!["theme.css", "layout.css", "views.css"];

/// Each after those that it imports.
const MODULES: [&str; 16] = web_files![
    "dom.js",
    "data.js",
    "figures.js",
    "state.js",
    "paths.js",
    "boxes.js",
    "heading.js",
    "table.js",
    "flame.js",
    "calls.js",
    "viewport.js",
    "graph.js",
    "tree.js",
    "map.js",
    "source.js",
    "main.js"
];

/// The figures of one event and part, for all code and for the user's.
pub struct Sheet([String; 2]);

impl Sheet {
    pub fn size(&self) -> usize {
        self.0.iter().map(String::len).sum()
    }
}

#[derive(Default)]
pub struct WebPage {
    names: Names,
    /// By part, then by event. The first part is the sum, unless parts were chosen.
    pub sheets: Vec<Vec<Sheet>>,
    pub events: Vec<Vec<u8>>,
    pub parts: Vec<String>,
    pub notes: Vec<String>,
    sources: BTreeMap<usize, Source>,
}

#[derive(Serialize)]
struct Source {
    lines: Vec<String>,
    remark: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Index<'a> {
    program: &'a str,
    starts_with_mine: bool,
    events: Vec<String>,
    parts: &'a [String],
    notes: &'a [String],
    functions: Vec<names::NameRow>,
    texts: Vec<String>,
}

impl WebPage {
    pub fn sheet(&mut self, all: &PageData, mine: &PageData) -> Sheet {
        Sheet([all, mine].map(|page_data| json(&sheet::Data::new(page_data, &mut self.names))))
    }

    /// About how many bytes it has so far, without source text.
    pub fn size(&self) -> usize {
        let fixed = STYLES.iter().chain(&MODULES).map(|text| text.len());
        self.sheets.iter().flatten().map(Sheet::size).chain(fixed).sum::<usize>()
            + self.names.size()
    }

    pub fn add_source(&mut self, path: &[u8], text: &SourceText) {
        let lines = text.lines.values().map(|line| code(line)).collect();
        let remark = text.fault.map(SourceFault::remark);
        self.sources.insert(self.names.text(path), Source { lines, remark });
    }

    /// `thread 3, dump 2`, or what else tells a part from others.
    pub fn describe_part(header: &Header, number: usize, shows_program: bool) -> String {
        let ids = [("thread", header.thread), ("dump", header.dump)].into_iter();
        let ids = ids.filter_map(|(noun, id)| Some(format!("{noun} {}", id?)));
        let pieces: Vec<_> =
            program(header).filter(|_| shows_program).into_iter().chain(ids).collect();
        if pieces.is_empty() {
            format!("part {number}")
        } else {
            format!("{number}: {}", pieces.join(", "))
        }
    }

    pub fn write(
        self,
        header: &Header,
        title: Option<&str>,
        starts_with_mine: bool,
        full_names: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let program = subject(title, header).unwrap_or_else(|| "Profile".into());
        let (style, script) = (STYLES.concat(), bundle());
        let [style_hash, script_hash] =
            [&style, &script].map(|it| BASE64_STANDARD.encode(Sha256::digest(it)));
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
{BODY}"#,
            escape(&program)
        )?;
        let (functions, texts) = self.names.finish(full_names);
        let events = self.events.iter().map(|event| printable(event).into()).collect();
        let index = Index {
            program: &program,
            starts_with_mine,
            events,
            parts: &self.parts,
            notes: &self.notes,
            functions,
            texts,
        };
        let mut embed = |id: &str, json: &str| {
            writeln!(out, r#"<script type="application/json" id="{id}">{json}</script>"#)
        };
        embed("index", &json(&index))?;
        embed("sources", &json(&self.sources))?;
        for (part, sheets) in self.sheets.iter().enumerate() {
            for (event, Sheet([all, mine])) in sheets.iter().enumerate() {
                embed(&format!("sheet-all-{event}-{part}"), all)?;
                embed(&format!("sheet-mine-{event}-{part}"), mine)?;
            }
        }
        writeln!(out, r#"<script type="module">{script}</script>"#)
    }
}

/// Without a `<`, no text can end its element or start a comment.
fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("all keys are numbers or text").replace('<', r"\u003c")
}

/// The modules as one, which works since all their names are distinct.
fn bundle() -> String {
    let (mut script, mut is_in_import) = (String::new(), false);
    for line in MODULES.iter().flat_map(|module| module.lines()) {
        if is_in_import || line.starts_with("import ") {
            is_in_import = !line.ends_with(';');
        } else {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
    script
}
