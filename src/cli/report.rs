//! `callgrind-report`: from a question to the page that answers it.

use std::ffi::OsStr;
use std::fs;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap::Args;

use super::view::{matching, metric, with_a_part};
use super::{Console, Inputs, Limit, Naming, Outcome, Output};
use crate::analysis::{self, GroupBy, Order, StartUp, TreeOptions, View};
use crate::model::{Detail, Grouping, Profile};
use crate::names::{Pattern, Subject, closest, short_name};
use crate::render::{self, Page, Selection};
use crate::transform::sort_by_time;

/// What is asked, other than the table.
pub enum Question {
    Tree { roots: Vec<Pattern>, threshold: f64, depth: usize },
    Function(Pattern),
    Why(Pattern),
    Source { pattern: Option<Pattern>, folders: Vec<PathBuf> },
}

/// What the table lists.
pub struct Listed {
    pub group: Option<GroupBy>,
    pub order: Order,
    pub filter: Option<String>,
    pub is_json: bool,
}

#[derive(Args)]
pub struct Reported {
    #[command(flatten)]
    limit: Limit,
    /// An event to show; repeatable [default: the first]
    #[arg(long, value_name = "NAME")]
    event: Vec<String>,
    #[command(flatten)]
    naming: Naming,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
}

impl Reported {
    /// In `--source callgrind.out.1234`, the value is meant as the input.
    pub fn pattern_unless_input(&mut self, value: &OsStr) -> Option<Pattern> {
        (!self.inputs.claim(value.as_ref())).then(|| Pattern::new(value.as_encoded_bytes()))
    }

    pub fn list(&self, listed: &Listed, console: &mut Console) -> Outcome {
        let profile = self.load(Detail::Function, console)?;
        let mut view = self.naming.view(&profile, &self.event)?;
        if listed.is_json && self.event.is_empty() {
            view.add_other_events();
        }
        let rows = self.limit.rows(listed.is_json);
        let passes =
            |name: &[u8]| listed.filter.as_ref().is_none_or(|text| name.contains_str(text));
        let Some(by) = listed.group else {
            // Only a short name has `Vec::push` in one piece.
            let is_listed =
                |&node: &usize| passes(view.name(node)) || passes(&short_name(view.name(node)));
            let shown =
                view.first(view.graph.nodes().filter(is_listed).collect(), listed.order, rows);
            if let Some(text) = listed.filter.as_ref().filter(|_| shown.is_empty() && rows > 0) {
                console.warn_unmatched(&Pattern::new(text), &view.closest(&Pattern::new(text)));
            }
            let nodes = Selection { shown, available: view.graph.nodes().len() };
            return match listed.is_json {
                true => self
                    .output
                    .write(console, |out| render::functions_json(&view, &nodes.shown, out)),
                false => self.print(&view, console, |page| render::functions(page, &view, &nodes)),
            };
        };
        let mut shown = analysis::groups(&view, by);
        let available = shown.len();
        shown.retain(|group| passes(&group.name));
        if listed.order == Order::Name {
            shown.sort_by(|a, b| a.name.cmp(&b.name));
        }
        shown.truncate(rows);
        match listed.is_json {
            true => self.output.write(console, |out| render::groups_json(&view, &shown, out)),
            false => self.print(&view, console, |page| {
                render::groups(page, &view, &Selection { shown, available }, by)
            }),
        }
    }

    pub fn answer(&self, question: Question, console: &mut Console) -> Outcome {
        let needs_lines = matches!(question, Question::Why(_) | Question::Source { .. });
        let profile =
            self.load(if needs_lines { Detail::Line } else { Detail::Function }, console)?;
        if self.event.len() > 1 {
            console.warn("only the table shows several events; this shows the first");
        }
        let view = self.naming.view(&profile, self.event.get(..1).unwrap_or_default())?;
        let rows = self.limit.rows(false);
        let mut each_match = |pattern, add: &dyn Fn(&mut Page, usize)| {
            let nodes = matching(&view, &[pattern], console);
            if nodes.len() > rows {
                console.warn(format_args!(
                    "{} functions match, and {rows} are shown; --all shows all",
                    nodes.len()
                ));
            }
            self.print(&view, console, |page| {
                nodes.iter().take(rows).for_each(|&node| add(page, node))
            })
        };
        match question {
            Question::Function(pattern) => {
                each_match(pattern, &|page, node| render::neighbours(page, &view, node))
            }
            Question::Why(pattern) => each_match(pattern, &|page, node| {
                render::why(page, &view, node, &analysis::explain(&view, node), rows)
            }),
            Question::Tree { roots: patterns, threshold, depth } => {
                let roots = matching(&view, &patterns, console);
                let start_up = match patterns.is_empty() {
                    true => StartUp::find(&profile, &view),
                    false => StartUp::default(),
                };
                let options = TreeOptions { roots, start_up, threshold, depth };
                let has_found = options.roots.is_empty() == patterns.is_empty();
                let rows = if has_found { analysis::tree(&view, &options) } else { Vec::new() };
                self.print(&view, console, |page| render::tree(page, &view, &rows, &options))
            }
            Question::Source { pattern, folders } => {
                let mut shown = analysis::source_files(&profile, &view, pattern.as_ref());
                if let Some(pattern) = pattern.filter(|_| shown.is_empty()) {
                    matching(&view, &[pattern], console);
                }
                let available = shown.len();
                shown.truncate(rows);
                let text_of = |path: &[u8]| find_source(&path.to_path_lossy(), &folders);
                self.print(&view, console, |page| {
                    render::source(page, &view, &Selection { shown, available }, text_of)
                })
            }
        }
    }

    pub fn list_parts(&self, function: Option<&Pattern>, console: &mut Console) -> Outcome {
        let mut options = self.naming.options(Detail::Function);
        options.grouping = Grouping::Parts;
        let mut profile = with_a_part(self.inputs.load(options, console)?)?;
        sort_by_time(&mut profile.parts);
        let first = &profile.parts[0];
        let event = self.event.first().map_or(&first.header().events[0].name[..], String::as_bytes);
        metric(
            profile
                .parts
                .iter()
                .find(|part| part.header().metric(event).is_some())
                .unwrap_or(first),
            event,
        )?;

        let names = || profile.symbols.names().map(|name| profile.symbols.name(name));
        if let Some(pattern) =
            function.filter(|it| !names().any(|name| it.matches(&Subject::function(name))))
        {
            console
                .warn_unmatched(pattern, &closest(pattern, names().map(|name| short_name(name))));
        }
        let text =
            render::parts(&profile, event, function, self.naming.full_names, self.output.look());
        self.output.print(&text, console)
    }

    fn load(&self, detail: Detail, console: &mut Console) -> Outcome<ManuallyDrop<Profile>> {
        with_a_part(self.inputs.load(self.naming.options(detail), console)?)
    }

    fn print(&self, view: &View, console: &mut Console, fill: impl FnOnce(&mut Page)) -> Outcome {
        let mut page = Page::new(self.output.look());
        page.add_title(view);
        fill(&mut page);
        self.output.print(&page.finish(view.part.header()), console)
    }
}

/// Tries ever shorter tails of the path in the given folders, and then the path itself.
fn find_source(path: &Path, folders: &[PathBuf]) -> Option<Vec<u8>> {
    let components: Vec<_> = path.components().collect();
    let tails = (0..components.len()).map(|skipped| PathBuf::from_iter(&components[skipped..]));
    let in_folders = tails
        .filter(|tail| tail.is_relative())
        .flat_map(|tail| folders.iter().map(move |it| it.join(&tail)));
    // A profile may name anything, and a device or a pipe would never end.
    in_folders
        .chain([path.into()])
        .filter(|path| path.is_file())
        .find_map(|path| fs::read(path).ok())
}
