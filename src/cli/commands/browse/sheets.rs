//! The answers to the browser's questions, which are pages of the report.

use std::cmp::Reverse;
use std::sync::Arc;

use super::changes::{NO_TIMES, events, of_phases, of_threads, threads_beside};
use super::recording::{Form, Recording};
use super::scene::Scene;
use crate::analysis::{self, Answer, TreeOptions, View};
use crate::cli::files::FilesRead;
use crate::cli::sources::Sources;
use crate::cli::{Failure, Outcome, machine_code};
use crate::model::ColdSort;
use crate::names::is_stand_in;
use crate::render::{self, Line, Look, Page, Shown, Target};
use crate::terminal::{Content, KEYS, Question, Selection, Sheet};

/// The screen scrolls, so it has room for more than the report.
const DEEPEST_TREE: usize = 1000;
const LINES_OF_CONTEXT: u32 = 10;

pub(super) fn answer(
    recording: &Recording,
    selection: &Selection,
    question: &Question,
    width: usize,
    is_patient: bool,
) -> Outcome<Option<Sheet>> {
    let scene = match (question, recording.sketch(selection)) {
        (Question::Source(_), _) => recording.scene(selection, Form::Lines)?,
        // Paths need the levels that a sketch has lost.
        (Question::Flame(_) | Question::FlameAt(_), _) | (_, None) => {
            recording.scene(selection, Form::Functions)?
        }
        (_, Some(sketch)) => sketch,
    };
    let node = match question.function().map(|it| scene.functions.get_index_of(it)) {
        Some(None) => return Ok(None),
        node => node.flatten(),
    };
    let look = Look { width: Some(width), has_color: true, scrolls: true };
    let (page, items) = (Page::new(look), Vec::new());
    let mut draft = Draft { recording, selection, look, page, items, scene, is_provisional: false };
    let boxes = draft.fill(question, node, is_patient)?;

    let Draft { mut page, items, scene, is_provisional, .. } = draft;
    let (view, mut heading) = (scene.view(), Page::new(look));
    let says_strip = selection.is_mine || !selection.select.hide.is_empty();
    render::heading(&mut heading, view, &recording.reading.options(selection), says_strip);
    let shows_figures = !matches!(question, Question::Keys(_));
    let caveats = if shows_figures { page.add_caveats(view.part.header()) } else { Vec::new() };
    let mut lines = page.into_lines();
    // The report's gap below its title.
    lines.drain(..lines.iter().take_while(|line| line.text.is_empty()).count());
    let is_code = matches!(question, Question::Source(_) | Question::Code(_));
    Ok(Some(Sheet {
        heading: heading.into_lines(),
        hot_lines: if is_code { hot_lines(&lines) } else { Vec::new() },
        content: boxes.map_or(Content::Lines(lines), Content::Flames),
        caveats,
        notes: scene.narrowed().notes.clone(),
        functions: scene.functions.clone(),
        items,
        is_provisional,
    }))
}

struct Draft<'a> {
    recording: &'a Recording,
    selection: &'a Selection,
    /// The one whose nodes the page names.
    scene: Arc<Scene>,
    look: Look,
    page: Page,
    items: Vec<Selection>,
    is_provisional: bool,
}

impl Draft<'_> {
    /// `node` is that of the question's function. A flame graph is returned, and not on the page.
    fn fill(
        &mut self,
        question: &Question,
        node: Option<usize>,
        is_patient: bool,
    ) -> Outcome<Option<Vec<render::FlameBox>>> {
        let scene = self.scene.clone();
        let (view, page) = (scene.view(), &mut self.page);
        match (question, node) {
            (&Question::Functions(order), _) => {
                let shown = view.first(view.graph.nodes().collect(), order, usize::MAX);
                render::functions(page, view, &Shown { available: shown.len(), shown });
            }
            (Question::Calls(_), Some(node)) => self.add_calls(view, node, is_patient)?,
            (Question::Down(_) | Question::Up(_), _) => {
                let is_upward = matches!(question, Question::Up(_));
                let options = TreeOptions::new(view, Vec::from_iter(node), is_upward, DEEPEST_TREE);
                render::tree(page, view, &analysis::tree(view, &options), &options);
            }
            (&Question::Flame(top), _) => {
                return Ok(Some(render::flame(page, view, scene.flame()?, top)));
            }
            (Question::Source(_) | Question::Code(_), Some(node))
                if is_stand_in(view.graph.function(node), view.symbols) =>
            {
                render::remark(page, "This row stands for removed code. Press m to see that.");
            }
            (Question::Source(_), Some(node)) => self.add_source(view, node),
            (Question::Code(_), _) => {
                // A pane that says why it is empty does not stop Tab.
                if let Err(failure) = self.add_machine_code(question) {
                    render::remark(&mut self.page, &failure.into_text());
                }
            }
            (Question::Timeline, _) => self.add_timeline()?,
            (Question::Threads, _) => {
                let (scene, threads) = threads_beside(self.recording, self.selection)?;
                render::threads(page, scene.view(), &threads);
                self.items = of_threads(&threads, self.selection);
            }
            (Question::Events, _) => {
                let metrics: Vec<_>;
                (metrics, self.items) = events(&scene, self.selection).into_iter().unzip();
                render::events(page, view, &metrics);
            }
            (Question::Keys(caveats), _) => {
                render::keys(page, KEYS);
                let (first, later) = (&self.recording.messages, &scene.narrowed().notes);
                let messages = first.iter().chain(later.iter().filter(|it| !first.contains(it)));
                caveats.iter().chain(messages).for_each(|text| render::remark(page, text));
            }
            (Question::FlameAt(_), Some(node)) => {
                let top = scene.flame()?.costliest(node);
                let top =
                    top.ok_or_else(|| Failure::new("it is too cheap to have a path of its own"))?;
                return Ok(Some(render::flame(page, view, scene.flame()?, top)));
            }
            (Question::Calls(_) | Question::Source(_) | Question::FlameAt(_), None) => {
                unreachable!("it names a function")
            }
        }
        Ok(None)
    }

    fn add_calls(&mut self, view: &View, node: usize, is_patient: bool) -> Outcome {
        let (recording, selection) = (self.recording, self.selection);
        let with_lines = match is_patient {
            // Without counts, the sentence needs no lines.
            _ if !view.graph.counts_calls() => Some(self.scene.clone()),
            true => Some(recording.scene(selection, Form::Lines)?),
            false => recording.ready_scene(selection, Form::Lines),
        };
        self.is_provisional = with_lines.is_none();
        render::neighbours(&mut self.page, view, node, |page| {
            let Some(scene) = with_lines else {
                return render::remark(page, "Working out where its calls multiply…");
            };
            if let Some(node) = scene.functions.get_index_of(&self.scene.functions[node]) {
                let answer = Answer::about(scene.view(), scene.contexts(), node);
                render::answer(page, scene.view(), node, &answer);
            }
        });
        Ok(())
    }

    fn add_source(&mut self, view: &View, node: usize) {
        let (sources, mut read) =
            (Sources::new(view, [], self.recording.reading.search()), FilesRead::default());
        let files = analysis::source_of_function(view, node).into_iter();
        let shown =
            Vec::from_iter(files.map(|it| sources.beside(view, it, LINES_OF_CONTEXT, &mut read)));
        render::source(&mut self.page, view, &Shown { available: shown.len(), shown });
    }

    fn add_machine_code(&mut self, question: &Question) -> Outcome {
        self.scene = self.recording.scene(self.selection, Form::Instructions)?;
        let node = question.function().and_then(|it| self.scene.functions.get_index_of(it));
        let node =
            node.ok_or_else(|| Failure::new("the function has no machine code of its own"))?;
        let (search, mut read) = (self.recording.reading.search(), FilesRead::default());
        machine_code::add(&mut self.page, self.scene.view(), node, search, true, &mut read)
    }

    fn add_timeline(&mut self) -> Outcome {
        let scene = self.recording.scene(&self.selection.at_all_times(), Form::Parts)?;
        if let Some(heap) = &scene.view().part.header().heap_sizes {
            render::heap_chart(&mut self.page, scene.view(), heap);
            return Ok(());
        }
        let timeline = scene.timeline_beside(&|names| render::columns_for(names, self.look));
        if timeline.lanes.is_empty() {
            return Err(Failure::new(NO_TIMES));
        }
        render::timeline(&mut self.page, scene.view(), &timeline);
        self.items = of_phases(&timeline, self.selection);
        Ok(())
    }
}

/// The costliest first. A function's own lines come before its calls, unless it hardly does more
/// than call.
fn hot_lines(lines: &[Line]) -> Vec<usize> {
    let links = lines.iter().enumerate().filter_map(|(index, line)| Some((index, line.link?)));
    let mut links = Vec::from_iter(links.filter(|(_, link)| link.cost > 0));
    let cost_of = |is_own: bool| {
        let chosen =
            links.iter().filter(|(_, link)| matches!(link.target, Target::Code(_)) == is_own);
        chosen.map(|(_, link)| link.cost).fold(0, u64::saturating_add)
    };
    let works_itself = cost_of(true) >= cost_of(false) / 100;
    links.cold_sort_by_key(|(_, it)| {
        (works_itself && !matches!(it.target, Target::Code(_)), Reverse(it.cost))
    });
    links.into_iter().map(|(index, _)| index).collect()
}
