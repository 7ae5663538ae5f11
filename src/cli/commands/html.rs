//! `callgrind2html`: choosing the events and parts of a page, and its source files.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::time::SystemTime;

use clap::Parser;

use crate::analysis::{PageData, View, Views, source_files};
use crate::cli::comparing::{metrics, refuse_two_streams};
use crate::cli::failure::place;
use crate::cli::mine::tell_about;
use crate::cli::pipeline::{Narrowed, folding};
use crate::cli::sources::{Sources, profile_date};
use crate::cli::view::{event_names, metric, postpone_folding, with_a_part};
use crate::cli::{Console, Extent, Inputs, Outcome, Output, Pipeline, Title, ViewArgs};
use crate::formats::ReadOptions;
use crate::model::{Detail, Event, Grouping, Metric, Part, Profile};
use crate::names::{Fold, printable};
use crate::render::{Sheet, SourceFault, WebPage};
use crate::transform::{fold, hide_arguments, sort_by_time};

/// Events and parts that nobody asked for are added while the page stays below this many bytes.
const BUDGET: usize = 2_900_000;

const LARGEST_SOURCE: u64 = 2 << 20;
const ALL_SOURCES: u64 = 16 << 20;

/// Write a profile as one web page, which works offline
#[derive(Parser)]
#[command(name = "callgrind2html")]
#[command(after_help = "Example:\n  callgrind2html --mine --source perf.data > profile.html")]
#[command(mut_arg("mine", |it| it.help("Start with only your code; the page can switch")))]
pub struct ToHtml {
    /// Compare with this earlier profile
    #[arg(long, value_name = "OLD")]
    base: Option<PathBuf>,
    /// Put the text of your source files into the page
    #[arg(long)]
    source: bool,
    /// Look for source files in DIR first
    #[arg(long, value_name = "DIR", requires = "source")]
    source_dir: Vec<PathBuf>,
    /// The events to offer [default: all that fit]
    #[arg(long, value_name = "LIST")]
    event: Vec<String>,
    #[command(flatten)]
    title: Title,
    #[command(flatten)]
    view_args: ViewArgs,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
}

/// All code or the user's, with one grouping: folded for its functions, and unfolded for its paths.
struct Scope([ManuallyDrop<Profile>; 2]);

impl Scope {
    fn new(profile: &Profile, options: &ReadOptions, grouping: Grouping) -> Outcome<Self> {
        let folded = ReadOptions { grouping, ..options.clone() };
        let mut unfolded = ReadOptions { detail: Detail::Function, ..folded.clone() };
        postpone_folding(&mut unfolded);
        let form = |options: &ReadOptions| {
            let mut profile = fold(profile, &folding(options))?;
            sort_by_time(&mut profile.parts);
            with_a_part(profile)
        };
        let (folded, unfolded) = rayon::join(|| form(&folded), || form(&unfolded));
        Ok(Self([folded?, unfolded?]))
    }
}

/// One recording in all the forms that a page needs: all code, and the user's.
struct Forms([Scope; 2]);

impl Forms {
    fn parts(&self) -> &[Part] {
        &self.0[0].0[0].parts
    }

    fn views(&self, part: usize, metric: &Metric, full_names: bool) -> [[View<'_>; 2]; 2] {
        self.0.each_ref().map(|scope| {
            scope.0.each_ref().map(|form| {
                View::new(&form.symbols, &form.parts[part], vec![metric.clone()], full_names)
            })
        })
    }
}

impl ToHtml {
    pub fn run(self, console: &mut Console) -> Outcome {
        refuse_two_streams(self.inputs.files().chain(self.base.as_deref()))?;
        let mut options = self.view_args.options(Detail::Line);
        options.fold.clones = self.base.is_some();
        let fold = postpone_folding(&mut options.clone());
        // The page switches between all code and the user's, so it always strips.
        let strip = Some(self.view_args.mine.options());
        let pipeline = Pipeline { strip, ..self.view_args.pipeline() };
        let unfolded =
            pipeline.unfolded(&ReadOptions { grouping: Grouping::Parts, ..options.clone() });
        let profile = self.inputs.load(Extent::WholeRuns, unfolded.clone(), console)?;
        let profile_date = profile_date(&console.files_read);
        let mut narrowed = pipeline.select(profile)?;
        let offers_parts = narrowed.profile.parts.len() > 1 && self.base.is_none();
        let mut misses = std::mem::take(&mut narrowed.misses);
        let (sum, parts) = self.forms(narrowed, &options, offers_parts, console)?;
        let mut base = None;
        if let Some(path) = &self.base {
            let files = std::slice::from_ref(path);
            let profile = self.inputs.loader.load(files, Extent::WholeRuns, unfolded, console)?;
            let narrowed = pipeline.select(profile)?;
            misses = misses.shared_with(&narrowed.misses);
            base = Some(self.forms(narrowed, &options, false, console)?.0);
        }
        misses.warn(console);

        let mut page = WebPage::default();
        self.add_events(&mut page, &sum, base.as_ref(), fold)?;
        if let Some(parts) = parts {
            self.add_parts(&mut page, &parts, &sum.parts()[0], fold);
        }
        page.notes.iter().for_each(|note| console.note(note));
        if self.source {
            self.add_sources(&mut page, &sum, profile_date, console);
        }
        let (header, view_args) = (sum.parts()[0].header(), &self.view_args);
        self.output.write(console, |out| {
            page.write(header, self.title.text(), view_args.mine.mine, view_args.full_names, out)
        })
    }

    /// The sum, and the parts if the page offers them.
    fn forms(
        &self,
        mut narrowed: Narrowed,
        options: &ReadOptions,
        offers_parts: bool,
        console: &mut Console,
    ) -> Outcome<(Forms, Option<Forms>)> {
        let scopes = |profile: &Profile| -> Outcome<_> {
            let parts = offers_parts.then(|| Scope::new(profile, options, Grouping::Parts));
            Ok((Scope::new(profile, options, Grouping::Sum)?, parts.transpose()?))
        };
        hide_arguments(&mut narrowed.profile);
        let all = scopes(&narrowed.profile)?;
        let stripped = narrowed.strip()?;
        if self.view_args.mine.mine {
            tell_about(&stripped, console);
        }
        let mine = scopes(&stripped.profile)?;
        Ok((Forms([all.0, mine.0]), all.1.zip(mine.1).map(|scopes| Forms(scopes.into()))))
    }

    fn sheet(
        &self,
        page: &mut WebPage,
        forms: &Forms,
        part: usize,
        metric: &Metric,
        base: Option<(&Forms, Metric)>,
        fold: Fold,
    ) -> Sheet {
        fn paired<'a>([folded, unfolded]: &'a [View<'a>; 2]) -> Views<'a> {
            Views { folded, unfolded }
        }
        let views = forms.views(part, metric, self.view_args.full_names);
        let base = base.map(|(base, metric)| base.views(0, &metric, self.view_args.full_names));
        let [all, mine] = [0, 1].map(|scope| {
            PageData::new(paired(&views[scope]), base.as_ref().map(|it| paired(&it[scope])), fold)
        });
        page.sheet(&all, &mine)
    }

    fn add_events(
        &self,
        page: &mut WebPage,
        sum: &Forms,
        base: Option<&Forms>,
        fold: Fold,
    ) -> Outcome {
        let part = &sum.parts()[0];
        let resolve = |name: &[u8]| match base {
            Some(base) => metrics(Some(name), &base.parts()[0], part)
                .map(|[old, new]| (new, Some((base, old)))),
            None => Ok((metric(part, name)?, None)),
        };
        let chosen = self.event.iter().flat_map(|list| event_names(&[part], list));
        let mut events = chosen.map(resolve).collect::<Outcome<Vec<_>>>()?;
        if events.is_empty() {
            let names =
                part.header().event_names().filter(|name| Event::without_core(name).is_none());
            events.extend(names.filter_map(|name| resolve(name).ok()));
        }
        if events.is_empty() {
            events.push(resolve(&part.header().events[0].name)?);
        }
        page.parts.push("All parts".into());
        page.sheets.push(Vec::new());
        let count = events.len();
        for (metric, base) in events {
            let is_full =
                page.sheets[0].last().is_some_and(|last| page.size() + last.size() > BUDGET);
            if is_full && self.event.is_empty() {
                let left_out = count - page.events.len();
                page.notes.push(format!(
                    "{left_out} of {count} events do not fit the page; choose them with --event"
                ));
                break;
            }
            let sheet = self.sheet(page, sum, 0, &metric, base, fold);
            page.sheets[0].push(sheet);
            page.events.push(metric.name().to_vec());
        }
        Ok(())
    }

    fn add_parts(&self, page: &mut WebPage, forms: &Forms, sum: &Part, fold: Fold) {
        let parts = forms.parts();
        let shows_program = parts.iter().any(|part| part.header().command != sum.header().command);
        for number in 1..=parts.len() {
            let header = parts[number - 1].header();
            let metric =
                |name: &Vec<u8>| header.metric(name).unwrap_or_else(|| Metric::nothing(name));
            let metrics: Vec<_> = page.events.iter().map(metric).collect();
            let sheets = metrics
                .iter()
                .map(|it| self.sheet(page, forms, number - 1, it, None, fold))
                .collect();
            page.sheets.push(sheets);
            page.parts.push(WebPage::describe_part(
                header,
                header.row.unwrap_or(number),
                shows_program,
            ));
            if page.size() > BUDGET {
                page.sheets.truncate(1);
                page.parts.truncate(1);
                page.notes.push(format!("the {} parts do not fit the page, so it has their sum; choose some with --part", parts.len()));
                return;
            }
        }
    }

    /// The page will be shared, so every file that goes into it is named.
    fn add_sources(
        &self,
        page: &mut WebPage,
        sum: &Forms,
        profile_date: Option<SystemTime>,
        console: &mut Console,
    ) {
        let [[view, _], _] = sum.views(0, &Metric::of_column(sum.parts()[0].header(), 0), false);
        let sources = Sources::new(&view, [], &self.source_dir, profile_date);
        let (mut room, mut taken, mut missing) = (ALL_SOURCES, String::new(), 0);
        for file in source_files(&view, None) {
            let name = view.symbols.file(file.file);
            let found = sources.find(name).ok();
            let size = found.and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
            let text = match size <= LARGEST_SOURCE.min(room) {
                true => sources.text(name, None, &mut console.files_read),
                false => SourceFault::TooLarge.into(),
            };
            match text.fault {
                Some(SourceFault::Missing) => missing += 1,
                Some(fault) => {
                    console.note(format_args!("{}: {}", printable(name), fault.remark()))
                }
                None => {}
            }
            if let Some(path) = found.filter(|_| !text.lines.is_empty()) {
                room -= size;
                taken += &format!("  {}\n", place(path, None));
            }
            page.add_source(name, &text);
        }
        console.note(if taken.is_empty() {
            "no source file went into the page"
        } else {
            "the page has the text of these files:"
        });
        console.summary(&taken);
        if missing > 0 {
            console.note(format_args!(
                "source files that were not found: {missing}; try --source-dir"
            ));
        }
    }
}
