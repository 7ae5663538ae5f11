//! Where the user is: a question under a selection, its answer, and the cursor in that.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::flames::Flames;
use super::keys::Motion;
use super::list::{List, Shape};
use super::style::{Fit, Paint};
use super::{Content, Function, Question, Selection, Sheet};
use crate::analysis::Flame;
use crate::names::{base_name, printable, short_name};
use crate::render::{FlameBox, Line, Target};

pub(super) struct Place {
    pub selection: Selection,
    pub question: Question,
    pub sheet: Arc<Sheet>,
    /// That of the screen which the sheet was made for.
    pub width: usize,
    pub is_provisional: bool,
    /// The current function on arrival, which stays so where the cursor is on none.
    brought: Option<Function>,
    /// Where the cursor started, if that function has no row or box in a tree or a flame graph.
    astray_at: Option<usize>,
    /// The sheet's content says which of the two is used.
    list: List,
    flames: Flames,
}

impl Place {
    /// The cursor starts at `brought` if that is here.
    pub(super) fn new(
        (selection, question): (Selection, Question),
        sheet: Arc<Sheet>,
        width: usize,
        brought: Option<Function>,
    ) -> Self {
        let shape = match question {
            Question::Down(_) | Question::Up(_) => Shape::Tree,
            Question::Source(_) | Question::Code(_) => Shape::Code,
            _ => Shape::Table,
        };
        let (list, flames) = (List::new(lines_of(&sheet), shape), Flames::default());
        let is_provisional = sheet.is_provisional;
        let mut place = Self {
            selection,
            question,
            sheet,
            width,
            is_provisional,
            brought,
            astray_at: None,
            list,
            flames,
        };
        let shows_paths =
            matches!(place.question, Question::Down(None) | Question::Flame(Flame::ALL));
        match place.start() {
            Some(start) => place.jump(start),
            None if shows_paths && place.has_brought() => place.astray_at = Some(place.cursor()),
            None => {}
        }
        place
    }

    fn start(&self) -> Option<usize> {
        let chosen = self.sheet.items.iter().position(|item| *item == self.selection);
        let mut links = self.list.links(lines_of(&self.sheet));
        match self.question {
            Question::Source(_) | Question::Code(_) => self.sheet.hot_lines.first().copied(),
            Question::Functions(_) | Question::Down(None) | Question::Flame(Flame::ALL) => {
                self.brought_at()
            }
            _ => links.find(|(_, it)| Some(it.target) == chosen.map(Target::Item)).map(|it| it.0),
        }
    }

    fn has_brought(&self) -> bool {
        self.brought.as_ref().is_some_and(|function| self.sheet.functions.contains(function))
    }

    /// The function that was brought here and is not to be seen, until the cursor moves.
    pub(super) fn missed(&self) -> Option<&Function> {
        self.brought.as_ref().filter(|_| self.astray_at == Some(self.cursor()))
    }

    /// The line of source that the cursor is on, or on a call from.
    pub(super) fn source_line(&self) -> Option<u32> {
        let mut above =
            self.list.links(lines_of(&self.sheet)).rev().filter(|it| it.0 <= self.cursor());
        above.find_map(|(_, link)| match link.target {
            Target::Code(line) => Some(line),
            Target::Node(_) | Target::Item(_) => None,
        })
    }

    /// Goes to the costliest code of a line of source, if it has any here.
    pub(super) fn go_to_source_line(&mut self, line: u32) {
        let links = self.list.links(lines_of(&self.sheet)).rev();
        let found = links.filter(|it| it.1.target == Target::Code(line)).max_by_key(|it| it.1.cost);
        if let Some((index, _)) = found {
            self.jump(index);
        }
    }

    pub(super) fn is_at_first_row(&self) -> bool {
        self.list.links(lines_of(&self.sheet)).next().is_none_or(|it| it.0 == self.cursor())
    }

    /// The costliest line or box of the function that was brought here.
    fn brought_at(&self) -> Option<usize> {
        let node = self.sheet.functions.get_index_of(self.brought.as_ref()?)?;
        let costs: Vec<(usize, u64)> = match &self.sheet.content {
            Content::Lines(lines) => {
                let links =
                    self.list.links(lines).filter(|(_, it)| it.target == Target::Node(node));
                links.map(|(line, link)| (line, link.cost)).collect()
            }
            Content::Flames(boxes) => {
                let boxes = boxes.iter().enumerate().filter(|(_, it)| it.node == Some(node));
                boxes.map(|(index, it)| (index, it.columns.len() as u64)).collect()
            }
        };
        costs.into_iter().rev().max_by_key(|&(_, cost)| cost).map(|(index, _)| index)
    }

    /// Takes the same answer at another width, or in full. Without one, the old has to do.
    pub(super) fn adopt(&mut self, sheet: Option<Arc<Sheet>>, width: usize) {
        (self.width, self.is_provisional) =
            (width, sheet.as_ref().is_some_and(|it| it.is_provisional));
        let Some(sheet) = sheet else { return };
        let path = self.flame_box().map(|it| it.path);
        match &sheet.content {
            Content::Lines(lines) => self.list.adopt(lines),
            Content::Flames(boxes) => {
                self.flames.cursor = boxes.iter().position(|it| Some(it.path) == path).unwrap_or(0);
            }
        }
        self.sheet = sheet;
    }

    pub(super) fn flame_box(&self) -> Option<&FlameBox> {
        match &self.sheet.content {
            Content::Flames(boxes) => boxes.get(self.flames.cursor),
            Content::Lines(_) => None,
        }
    }

    pub(super) fn target(&self) -> Option<Target> {
        match &self.sheet.content {
            Content::Lines(lines) => self.list.link(lines).map(|link| link.target),
            Content::Flames(_) => self.flame_box()?.node.map(Target::Node),
        }
    }

    /// The function under the cursor.
    pub(super) fn pointed(&self) -> Option<&Function> {
        match self.target()? {
            Target::Node(node) => self.sheet.functions.get_index(node),
            Target::Code(_) | Target::Item(_) => None,
        }
    }

    /// The one that keys act on.
    pub(super) fn function(&self) -> Option<&Function> {
        match &self.question {
            Question::Source(function) | Question::Code(function) => Some(function),
            _ => self.missed().or(self.pointed()).or(self.brought.as_ref()),
        }
    }

    /// What there is to say about the place of the cursor.
    pub(super) fn status(&self) -> (String, String) {
        if let Some(function) = self.missed() {
            let name = printable(&short_name(&function.name)).into();
            return (name, " has too little on each path to show; z starts at it".into());
        } else if let Some(FlameBox { label, figures, .. }) = self.flame_box() {
            return (label.clone(), format!(": {figures}"));
        }
        let function = self.pointed().filter(|_| self.list_shows_functions());
        let Some(function) = function.or(self.question.function()) else {
            return Default::default();
        };
        let home = [&function.file, &function.object].into_iter().find(|path| *path != "???");
        let home = home.map(|path| format!(" in {}", printable(base_name(path))));
        (printable(&function.name).into(), home.unwrap_or_default())
    }

    fn list_shows_functions(&self) -> bool {
        !matches!(self.question, Question::Source(_) | Question::Code(_))
    }

    /// Returns whether the motion means anything here.
    pub(super) fn go(&mut self, motion: Motion) -> bool {
        self.astray_at = None;
        match &self.sheet.content {
            Content::Lines(lines) => return self.list.go(lines, motion),
            Content::Flames(boxes) => self.flames.go(boxes, motion),
        }
        true
    }

    pub(super) fn scroll(&mut self, rows: isize) {
        match &self.sheet.content {
            Content::Lines(_) => self.list.scroll(rows),
            Content::Flames(boxes) => self.flames.descend(boxes, rows),
        }
    }

    /// Moves the cursor to a place in the pane, and returns whether it was there already.
    pub(super) fn point_at(&mut self, row: usize, column: usize) -> bool {
        match &self.sheet.content {
            Content::Lines(lines) => self.list.point_at(lines, row),
            Content::Flames(boxes) => self.flames.point_at(boxes, row, column),
        }
    }

    /// The index of the cursor's line or box.
    pub(super) fn cursor(&self) -> usize {
        match &self.sheet.content {
            Content::Lines(_) => self.list.line().unwrap_or(0),
            Content::Flames(_) => self.flames.cursor,
        }
    }

    pub(super) fn jump(&mut self, index: usize) {
        match &self.sheet.content {
            Content::Lines(lines) => self.list.jump(lines, index),
            Content::Flames(_) => self.flames.cursor = index,
        }
    }

    /// Goes to the next cheaper line of code, or to the next costlier. Returns what there is to say.
    pub(super) fn go_to_hot_line(&mut self, is_forward: bool) -> String {
        let (lines, cursor) = (&self.sheet.hot_lines, self.cursor());
        let rank = match lines.iter().position(|&line| line == cursor) {
            _ if lines.is_empty() => {
                return "there is no line of code with a cost here".into();
            }
            Some(rank) if is_forward => (rank + 1) % lines.len(),
            Some(rank) => (rank + lines.len() - 1) % lines.len(),
            None => 0,
        };
        let text = format!("{} of {} lines with a cost", rank + 1, lines.len());
        self.jump(lines[rank]);
        text
    }

    /// The lines or boxes that match the search.
    pub(super) fn matches(&self, paint: Paint) -> Vec<(usize, Fit)> {
        let fit = |(index, text): (usize, &str)| Some((index, paint.fit(text)?));
        match &self.sheet.content {
            Content::Lines(lines) => {
                let texts = self.list.links(lines).map(|(line, _)| (line, lines[line].split().1));
                texts.filter_map(fit).collect()
            }
            Content::Flames(boxes) => {
                boxes.iter().map(|it| &*it.label).enumerate().filter_map(fit).collect()
            }
        }
    }

    pub(super) fn draw(&mut self, paint: Paint, area: Rect, buffer: &mut Buffer) {
        match &self.sheet.content {
            Content::Lines(lines) => self.list.draw(lines, paint, area, buffer),
            Content::Flames(boxes) => self.flames.draw(boxes, paint, area, buffer),
        }
    }
}

fn lines_of(sheet: &Sheet) -> &[Line] {
    match &sheet.content {
        Content::Lines(lines) => lines,
        Content::Flames(_) => &[],
    }
}
