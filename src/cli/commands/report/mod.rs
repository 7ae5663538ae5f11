//! `callgrind-report`: from a question to the page that answers it.

mod machine_code;

use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use bstr::ByteSlice;
use clap::{ArgGroup, Parser};

use crate::analysis::{GroupBy, Order, StartUp, TreeOptions, View};
use crate::cli::options::detail_for;
use crate::cli::sources::{Sources, profile_date};
use crate::cli::view::{matching, metric};
use crate::cli::{
    Console, Extent, Inputs, Limit, Outcome, Output, ViewArgs, choice, group, pattern, percentage,
};
use crate::model::{Detail, Grouping, Profile};
use crate::names::{Pattern, closest, short_name};
use crate::render::{Page, Shown};
use crate::transform::sort_by_time;
use crate::{analysis, render};

const ORDERS: &[(&str, Order)] = &[
    ("self", Order::Own),
    ("total", Order::Total),
    ("calls", Order::Calls),
    ("name", Order::Name),
];

/// Show where the time goes, and why
#[derive(Parser)]
#[command(name = "callgrind-report")]
#[command(after_help = "Example:\n  callgrind-report --mine perf.data")]
#[command(group = ArgGroup::new("question").args(["tree", "function", "why", "source", "asm"]))]
#[command(group = ArgGroup::new("table").args(["sort", "filter", "group", "json", "lines"]).multiple(true).conflicts_with_all(["question", "root", "list_parts"]))]
#[command(group = ArgGroup::new("text").args(["source", "lines", "asm"]))]
pub struct Report {
    /// Sort by self, total, calls or name [default: self]
    #[arg(long, value_name = "KEY", value_parser = choice(ORDERS), hide_possible_values = true)]
    sort: Option<Order>,
    /// List only names that contain TEXT
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Add up self cost by package, object, file or class
    #[arg(long, value_name = "WHAT", value_parser = group(), hide_possible_values = true)]
    group: Option<GroupBy>,
    /// List source lines instead of functions
    #[arg(long, conflicts_with_all = ["group", "sort"])]
    lines: bool,
    /// Print the table as JSON
    #[arg(long)]
    json: bool,
    /// Print the call tree
    #[arg(long)]
    tree: bool,
    /// Start the tree at these functions
    #[arg(long, value_name = "PATTERN", value_parser = pattern(), conflicts_with_all = ["function", "why", "source", "asm"])]
    root: Vec<Pattern>,
    /// Leave out calls in the tree below this share
    #[arg(long, value_name = "PERCENT", default_value = "0.5", value_parser = percentage)]
    threshold: f64,
    /// Cut the tree at this depth
    #[arg(long, value_name = "N", default_value_t = 100)]
    depth: usize,
    /// Show a function's callers and callees
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    function: Option<Pattern>,
    /// Explain why a function is called so often
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    why: Option<Pattern>,
    /// Print your source with costs, or that of a function or file
    #[arg(long, value_name = "PATTERN")]
    source: Option<Option<OsString>>,
    /// Print a function's machine code with costs
    #[arg(long, value_name = "PATTERN", value_parser = pattern())]
    asm: Option<Pattern>,
    /// Look for source files in DIR first
    #[arg(long, value_name = "DIR", requires = "text")]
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
    pub fn run(mut self, console: &mut Console) -> Outcome {
        if self.list_parts {
            self.parts(console)
        } else if self.tree || !self.root.is_empty() {
            self.tree(console)
        } else if let Some(pattern) = &self.function {
            self.each_match(pattern, Detail::Function, console, |page, view, node, _| {
                render::neighbours(page, view, node);
                Ok(())
            })
        } else if let Some(pattern) = &self.why {
            self.each_match(pattern, Detail::Line, console, |page, view, node, _| {
                render::why(page, view, node, &analysis::explain(view, node), self.rows());
                Ok(())
            })
        } else if let Some(pattern) = &self.asm {
            self.each_match(pattern, Detail::Instruction, console, |page, view, node, console| {
                self.add_machine_code(page, view, node, console)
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
        let profile =
            self.load(if self.lines { Detail::Line } else { detail_for(self.group) }, console)?;
        let mut view = self.view_args.view(&profile, &self.event)?;
        if self.json && self.event.is_empty() {
            view.add_other_events();
        }
        match self.group {
            Some(by) => self.groups(&view, by, console),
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

    fn groups(&self, view: &View, by: GroupBy, console: &mut Console) -> Outcome {
        let mut shown = analysis::groups(view, by);
        let available = shown.len();
        shown.retain(|group| self.filter.as_ref().is_none_or(|text| group.name.contains_str(text)));
        if self.sort == Some(Order::Name) {
            shown.sort_by(|a, b| a.name.cmp(&b.name));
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
        let places = lines.iter().map(|line| (path(line.file), line.line));
        let texts = self.sources(view, [], console).texts(places, &mut console.files_read);
        let lines = Shown { shown: lines, available };
        self.print(view, console, |page| render::lines(page, view, &lines, &texts))
    }

    fn tree(&self, console: &mut Console) -> Outcome {
        let profile = self.load(Detail::Function, console)?;
        let view = self.view_args.view_of_one(&profile, &self.event, console)?;
        let roots = matching(&view, &self.root, console);
        let start_up = if self.root.is_empty() { StartUp::find(&view) } else { StartUp::default() };
        let has_found = roots.is_empty() == self.root.is_empty();
        let options = TreeOptions { roots, start_up, threshold: self.threshold, depth: self.depth };
        let rows = if has_found { analysis::tree(&view, &options) } else { Vec::new() };
        self.print(&view, console, |page| render::tree(page, &view, &rows, &options))
    }

    fn source(&self, pattern: Option<Pattern>, console: &mut Console) -> Outcome {
        let profile = self.load(Detail::Line, console)?;
        let view = self.view_args.view(&profile, &self.event)?;
        let files = analysis::source_files(&view, pattern.as_ref());
        if files.is_empty() {
            matching(&view, pattern.as_slice(), console);
        }
        let sources = self.sources(&view, [], console);
        let with_text = |file: analysis::SourceFile| {
            let (name, wanted) = (view.symbols.file(file.file), file.lines_in_context());
            (file, sources.text(name, Some(&wanted), &mut console.files_read))
        };
        let files = Shown {
            available: files.len(),
            shown: files.into_iter().take(self.rows()).map(with_text).collect(),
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
            Some(_) => self.view_args.view(&profile, &self.event)?,
            None => self.view_args.view_of_one(&profile, &self.event, console)?,
        };
        let (nodes, rows) = (matching(&view, std::slice::from_ref(pattern), console), self.rows());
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

    fn add_machine_code(
        &self,
        page: &mut Page,
        view: &View,
        node: usize,
        console: &mut Console,
    ) -> Outcome {
        let rows = analysis::annotate(
            view,
            node,
            machine_code::instructions(view, node, self.inputs.symfs())?,
        );
        let lines = rows.iter().map(|row| (&row.instruction.file[..], row.instruction.line));
        let sources = self.sources(view, lines.clone().map(|(file, _)| file), console);
        let texts = sources.texts(lines, &mut console.files_read);
        render::instructions(page, view, node, &rows, &texts, self.limit.all);
        Ok(())
    }

    fn parts(&self, console: &mut Console) -> Outcome {
        let mut options = self.view_args.options(Detail::Function);
        options.grouping = Grouping::Parts;
        let mut profile = self.view_args.load(&self.inputs, Extent::WholeRuns, options, console)?;
        sort_by_time(&mut profile.parts);
        let (symbols, first) = (&profile.symbols, &profile.parts[0]);
        let event = self.event.first().map_or(&first.header().events[0].name[..], String::as_bytes);
        let with_event = profile.parts.iter().find(|part| part.header().metric(event).is_some());
        metric(with_event.unwrap_or(first), event)?;

        let function = self.function.as_ref();
        if let Some(pattern) =
            function.filter(|it| it.select(symbols, symbols.functions()).is_empty())
        {
            let names = symbols.names().map(|name| short_name(symbols.name(name)));
            console.warn_not_shown(pattern, &closest(pattern, names));
        }
        let summaries =
            analysis::summarise_parts(&profile, event, function, self.view_args.full_names);
        self.output.print(
            &render::parts(&summaries, event, function.is_some(), self.output.look()),
            console,
        )
    }

    fn sources<'a>(
        &self,
        view: &View<'a>,
        others: impl IntoIterator<Item = &'a [u8]>,
        console: &Console,
    ) -> Sources<'a> {
        Sources::new(view, others, &self.source_dir, profile_date(&console.files_read))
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

    fn print(&self, view: &View, console: &mut Console, fill: impl FnOnce(&mut Page)) -> Outcome {
        let mut page = Page::titled(view, self.output.look());
        fill(&mut page);
        self.output.print(&page.finish(view.part.header()), console)
    }
}
