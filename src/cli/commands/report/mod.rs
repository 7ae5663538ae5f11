//! `callgrind-report`: from a question to the page that answers it.

mod over_time;

use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use bstr::ByteSlice;
use clap::{ArgGroup, Parser};

use crate::analysis::{Contexts, Group, GroupKey, Order, Sum, TreeOptions, View};
use crate::cli::options::detail_for;
use crate::cli::parted::Parted;
use crate::cli::pipeline::folding;
use crate::cli::sources::{Search, Sources, profile_date};
use crate::cli::view::{matching, postpone_folding};
use crate::cli::{
    Console, Extent, Failure, Inputs, Limit, Outcome, Output, ViewArgs, choice, group_key,
    machine_code, pattern, percentage,
};
use crate::formats::InlinedCode;
use crate::model::{ColdSort, Detail, Profile, SampleDetail};
use crate::names::Pattern;
use crate::render::{Page, Shown};
use crate::{analysis, render};

const ORDERS: &[(&str, Order)] = &[
    ("self", Order::Own),
    ("total", Order::Total),
    ("calls", Order::Calls),
    ("name", Order::Name),
];

/// How many lines of source are shown on each side of one that has a cost.
const CONTEXT: u32 = 2;

/// Show where the time goes, and why
#[derive(Parser)]
#[command(name = "callgrind-report")]
#[command(after_help = "Example:\n  callgrind-report --mine perf.data")]
#[command(mut_arg("top", |it| it.help("Show N rows, or --all [default: 30, and all in JSON]")))]
#[command(mut_arg("mine", |it| it.help("Show only your code, and what --except PATTERN names")))]
#[command(mut_arg("all", |it| it.hide(true)), mut_arg("except", |it| it.hide(true)))]
#[command(group = ArgGroup::new("question")
    .args(["tree", "function", "why", "source", "asm", "timeline"]))]
#[command(group = ArgGroup::new("table").args(["sort", "filter", "group", "lines"]).multiple(true)
    .conflicts_with_all(["question", "root", "list_parts"]))]
#[command(group = ArgGroup::new("text").args(["source", "lines", "asm"]))]
pub struct Report {
    /// Sort by self, total, calls or name [default: self]
    #[arg(long, value_name = "KEY", value_parser = choice(ORDERS), hide_possible_values = true)]
    sort: Option<Order>,
    /// List only names that contain TEXT
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Add up cost by package, object, file, class, thread or label:KEY
    #[arg(long, value_name = "WHAT", value_parser = group_key)]
    group: Option<GroupKey>,
    /// List source lines instead of functions
    #[arg(long, conflicts_with_all = ["group", "sort"])]
    lines: bool,
    /// Print the table as JSON
    #[arg(long, conflicts_with_all = ["tree", "root", "why", "source", "asm"])]
    json: bool,
    /// Draw cost over time with its phases, or the size of the heap
    #[arg(long, conflicts_with_all = ["root", "list_parts"])]
    timeline: bool,
    /// Print the call tree, down to --depth N [default: 100]
    #[arg(long)]
    tree: bool,
    /// Start the tree at these functions; --leaf PATTERN goes up to callers
    #[arg(long, value_name = "PATTERN", value_parser = pattern(), conflicts_with_all = ["function", "why", "source", "asm"])]
    root: Vec<Pattern>,
    /// Start the tree at these functions, and go up to their callers
    #[arg(long, value_name = "PATTERN", value_parser = pattern(), hide = true)]
    #[arg(conflicts_with_all = ["root", "table", "json", "timeline", "list_parts", "function", "why", "source", "asm"])]
    leaf: Vec<Pattern>,
    /// Leave out calls in the tree below this share
    #[arg(long, value_name = "PERCENT", default_value_t = TreeOptions::THRESHOLD, value_parser = percentage)]
    threshold: f64,
    /// Cut the tree at this depth
    #[arg(long, value_name = "N", default_value_t = 100, hide = true)]
    depth: usize,
    /// Show a function's callers and callees
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    function: Option<Pattern>,
    /// Explain why a function is called so often
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    why: Option<Pattern>,
    /// Print source with costs, found at its path or in --source-dir DIR
    #[arg(long, value_name = "PATTERN")]
    source: Option<Option<OsString>>,
    /// Print a function's machine code with costs
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    asm: Option<Pattern>,
    /// Look for source files in DIR first
    #[arg(long, value_name = "DIR", requires = "text", hide = true)]
    source_dir: Vec<PathBuf>,
    /// List dumps and threads; with --function, its cost in each
    #[arg(long, conflicts_with_all = ["tree", "root", "why", "source", "asm"])]
    list_parts: bool,
    #[command(flatten)]
    limit: Limit,
    /// Events to show, such as Ir,D1mr+D1mw [default: the first]
    #[arg(long, value_name = "LIST")]
    event: Vec<String>,
    #[command(flatten)]
    view_args: ViewArgs,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
}

impl Report {
    pub(super) fn on_standard_error(self) -> Self {
        Self { output: Output::STANDARD_ERROR, ..self }
    }

    pub fn run(mut self, console: &mut Console) -> Outcome {
        if self.list_parts {
            self.parts(console)
        } else if self.timeline {
            self.timeline(console)
        } else if self.json && self.function.is_some() {
            Err(Failure::new("--function cannot be used with --json, except in --list-parts"))
        } else if self.tree || !self.root.is_empty() || !self.leaf.is_empty() {
            self.tree(console)
        } else if let Some(pattern) = &self.function {
            self.each_match(pattern, Detail::Function, console, |page, view, node, _| {
                render::neighbours(page, view, node, |_| {});
                Ok(())
            })
        } else if let Some(pattern) = &self.why {
            self.why(pattern, console)
        } else if let Some(pattern) = &self.asm {
            self.each_match(pattern, Detail::Instruction, console, |page, view, node, console| {
                let (search, read) = (self.search(console), &mut console.files_read);
                machine_code::add(page, view, node, search, self.limit.all, read)
            })
        } else if let Some(value) = self.source.take() {
            // In `--source callgrind.out.1234`, the value is meant as the input.
            let pattern = value.filter(|value| !self.inputs.claim(value.as_ref()));
            self.source(pattern.map(|it| Pattern::new(it.as_encoded_bytes())), console)
        } else {
            self.table(console)
        }
    }

    fn table(&self, console: &mut Console) -> Outcome {
        let (detail, samples) = match &self.group {
            Some(GroupKey::Code(by)) => (detail_for(Some(*by)), SampleDetail::NONE),
            Some(key) => (Detail::Function, key.detail()),
            None => (if self.lines { Detail::Line } else { Detail::Function }, SampleDetail::NONE),
        };
        let profile = self.load_with(detail, samples, console)?;
        let profile = ManuallyDrop::new(Parted::new(profile, SampleDetail::NONE)?);
        let view = if self.json && self.event.is_empty() {
            let mut view = self.view_args.view_of_first_event(profile.sum());
            view.add_other_events();
            view
        } else {
            self.view_args.view(profile.sum(), &self.event, console)?
        };
        match &self.group {
            Some(by) => self.groups(&view, profile.groups(&view, by, console)?, by, console),
            None if self.lines => self.lines(&view, console),
            None => self.functions(&view, console),
        }
    }

    fn functions(&self, view: &View, console: &mut Console) -> Outcome {
        let listed = view.graph.nodes().filter(|&node| self.is_listed(view, node));
        let shown = view.first(listed.collect(), self.sort.unwrap_or(Order::Own), self.rows());
        if let Some(text) = self.filter.as_ref().filter(|_| shown.is_empty() && self.rows() > 0) {
            console.warn_not_shown(&Pattern::new(text), &view.closest(&Pattern::new(text)));
        }
        if self.json {
            return self.output.write(console, |out| render::functions_json(view, &shown, out));
        }
        let nodes = Shown { shown, available: view.graph.nodes().len() };
        self.print(view, console, |page| render::functions(page, view, &nodes))
    }

    fn groups(
        &self,
        view: &View,
        mut shown: Vec<Group>,
        by: &GroupKey,
        console: &mut Console,
    ) -> Outcome {
        let available = shown.len();
        shown.retain(|group| self.filter.as_ref().is_none_or(|text| group.name.contains_str(text)));
        if self.sort == Some(Order::Name) {
            shown.cold_sort_by(|a, b| a.name.cmp(&b.name));
        }
        shown.truncate(self.rows());
        match self.json {
            true => self.output.write(console, |out| render::groups_json(view, &shown, out)),
            false => self.print(view, console, |page| {
                render::groups(page, view, &Shown { shown, available }, by)
            }),
        }
    }

    fn lines(&self, view: &View, console: &mut Console) -> Outcome {
        let mut lines = analysis::costly_lines(view, self.view_args.mine.is_only_users());
        let available = lines.len();
        lines.retain(|line| self.is_listed(view, line.node));
        lines.truncate(self.rows());
        if self.json {
            return self.output.write(console, |out| render::lines_json(view, &lines, out));
        }
        let path = |file| view.symbols.file(file).as_bytes();
        let places =
            lines.iter().filter(|line| line.line > 0).map(|line| (path(line.file), line.line));
        let texts =
            Sources::new(view, [], self.search(console)).texts(places, &mut console.files_read);
        let lines = Shown { shown: lines, available };
        self.print(view, console, |page| render::lines(page, view, &lines, &texts))
    }

    fn tree(&self, console: &mut Console) -> Outcome {
        let profile = self.load(Detail::Function, console)?;
        let view = self.view_args.view_of_one(&profile, &self.event, console)?;
        let is_upward = !self.leaf.is_empty();
        let patterns = if is_upward { &self.leaf } else { &self.root };
        let roots = matching(&view, patterns, console);
        let has_found = roots.is_empty() == patterns.is_empty();
        let usual = TreeOptions::new(&view, roots, is_upward, self.depth);
        let options = TreeOptions { threshold: self.threshold, ..usual };
        let rows = if has_found { analysis::tree(&view, &options) } else { Vec::new() };
        self.print(&view, console, |page| render::tree(page, &view, &rows, &options))
    }

    fn why(&self, pattern: &Pattern, console: &mut Console) -> Outcome {
        let mut options = self.view_args.options_for_blame(InlinedCode::ALL);
        let (folding, fold) = (folding(&options), postpone_folding(&mut options));
        let unfolded = self.view_args.load(&self.inputs, Extent::WholeRuns, options, console)?;
        let sum = Sum::new(&unfolded, folding, SampleDetail::NONE)?;
        let view = self.view_args.view_of_one(&sum.profile, &self.event, console)?;
        let nodes = matching(&view, std::slice::from_ref(pattern), console);
        self.print(&view, console, |page| {
            let Some((&node, others)) = nodes.split_first() else { return };
            let explanation =
                analysis::explain(&view, &Contexts::new(&view, &unfolded, fold), node);
            render::why(page, &view, (node, others), &explanation, self.rows());
        })
    }

    fn source(&self, pattern: Option<Pattern>, console: &mut Console) -> Outcome {
        let inlined = InlinedCode { except: Vec::from_iter(pattern.clone()), ..InlinedCode::ALL };
        let options = self.view_args.options_for_blame(inlined);
        let profile = self.view_args.load(&self.inputs, Extent::WholeRuns, options, console)?;
        let view = self.view_args.view(&profile, &self.event, console)?;
        let files = analysis::source_files(&view, pattern.as_ref());
        if files.is_empty()
            && pattern.is_some()
            && matching(&view, pattern.as_slice(), console).is_empty()
        {
            return self.print(&view, console, |_| {});
        }
        let (sources, available) = (Sources::new(&view, [], self.search(console)), files.len());
        let with_text = |file| sources.beside(&view, file, CONTEXT, &mut console.files_read);
        let files = Shown {
            shown: files.into_iter().take(self.rows()).map(with_text).collect(),
            available,
        };
        self.print(&view, console, |page| render::source(page, &view, &files))
    }

    fn each_match(
        &self,
        pattern: &Pattern,
        detail: Detail,
        console: &mut Console,
        add: impl Fn(&mut Page, &View, usize, &mut Console) -> Outcome,
    ) -> Outcome {
        let profile = self.load(detail, console)?;
        let view = match self.asm {
            Some(_) => self.view_args.view(&profile, &self.event, console)?,
            None => self.view_args.view_of_one(&profile, &self.event, console)?,
        };
        let (mut nodes, rows) =
            (matching(&view, std::slice::from_ref(pattern), console), self.rows());
        if self.asm.is_some() {
            machine_code::skip_kernel(&view, &mut nodes, console);
        }
        if nodes.len() > rows {
            let count = nodes.len();
            console.warn(format_args!(
                "{count} functions match, and {rows} are shown; --all shows all"
            ));
        }
        let mut page = Page::titled(&view, self.output.look());
        nodes.iter().take(rows).try_for_each(|&node| add(&mut page, &view, node, console))?;
        self.output.print(&page.finish(view.part.header()), console)
    }

    fn search(&self, console: &Console) -> Search<'_> {
        let (symfs, profile_date) = (self.inputs.symfs(), profile_date(&console.files_read));
        Search { folders: &self.source_dir, symfs, profile_date }
    }

    fn rows(&self) -> usize {
        self.limit.rows(self.json)
    }

    fn is_listed(&self, view: &View, node: usize) -> bool {
        self.filter.as_ref().is_none_or(|text| view.name_contains(node, text))
    }

    fn load(&self, detail: Detail, console: &mut Console) -> Outcome<ManuallyDrop<Profile>> {
        self.view_args.load(
            &self.inputs,
            Extent::WholeRuns,
            self.view_args.options(detail),
            console,
        )
    }

    /// With this much of the samples, and with the parts that stand for threads.
    fn load_with(
        &self,
        detail: Detail,
        samples: SampleDetail,
        console: &mut Console,
    ) -> Outcome<Profile> {
        let mut options = self.view_args.options(detail);
        Parted::ask_for(samples, &mut options);
        let read = |options, console: &mut _| self.inputs.load(Extent::WholeRuns, options, console);
        self.view_args.pipeline().run(options, console, read)
    }

    fn print(&self, view: &View, console: &mut Console, fill: impl FnOnce(&mut Page)) -> Outcome {
        let mut page = Page::titled(view, self.output.look());
        fill(&mut page);
        self.output.print(&page.finish(view.part.header()), console)
    }
}
