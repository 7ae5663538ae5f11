//! A cursor in the lines of a sheet, which scroll, and fold if they are a tree.

use std::collections::BTreeSet;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::keys::Motion;
use super::style::{CURSOR, MATCH, Paint, clipped};
use crate::render::{Line, LineKind, Link, elided};

/// The columns before each line, for the marks of the cursor and of a fold.
pub(super) const GUTTER: usize = 2;

/// The columns that each level of a tree is indented by.
const INDENT: usize = 2;

/// How the last column of a row is cut to the screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// Names lose their middle.
    Table,
    /// It follows the cursor sideways.
    Tree,
    /// The user scrolls it sideways.
    Code,
}

/// The cursor stops at lines with a link. Those are counted apart, since a new width changes the
/// number of other lines.
pub(super) struct List {
    shape: Shape,
    /// By stop: its line.
    stops: Vec<usize>,
    cursor: usize,
    /// Stops.
    folded: BTreeSet<usize>,
    /// The lines that no fold hides.
    visible: Vec<usize>,
    /// The first of those on the screen.
    top: usize,
    /// The columns that are scrolled out of the last column of each row.
    shift: usize,
    /// Of the screen, when it was last drawn.
    height: usize,
    /// How the next drawing scrolls to the cursor.
    follow: Option<Follow>,
}

#[derive(Clone, Copy)]
enum Follow {
    Barely,
    Centered,
}

impl List {
    pub(super) fn new(lines: &[Line], shape: Shape) -> Self {
        let (stops, folded, visible) = Default::default();
        let mut list = Self {
            shape,
            stops,
            cursor: 0,
            folded,
            visible,
            top: 0,
            shift: 0,
            height: 1,
            follow: None,
        };
        list.adopt(lines);
        list
    }

    /// Turns to lines that have the same stops.
    pub(super) fn adopt(&mut self, lines: &[Line]) {
        self.stops = (0..lines.len()).filter(|&line| lines[line].link.is_some()).collect();
        self.cursor = self.cursor.min(self.stops.len().saturating_sub(1));
        self.follow.get_or_insert(Follow::Barely);
        self.refold(lines);
    }

    /// The line of the cursor.
    pub(super) fn line(&self) -> Option<usize> {
        self.stops.get(self.cursor).copied()
    }

    pub(super) fn link(&self, lines: &[Line]) -> Option<Link> {
        lines[self.line()?].link
    }

    /// Each link with its line.
    pub(super) fn links(&self, lines: &[Line]) -> impl DoubleEndedIterator<Item = (usize, Link)> {
        self.stops.iter().filter_map(|&line| Some((line, lines[line].link?)))
    }

    /// Puts the cursor on a line, or on the last stop before it.
    pub(super) fn jump(&mut self, lines: &[Line], line: usize) {
        self.cursor = self.stops.partition_point(|&stop| stop <= line).saturating_sub(1);
        let mut above = self.parent(lines, self.cursor).filter(|_| !self.folded.is_empty());
        while let Some(stop) = above {
            self.folded.remove(&stop);
            above = self.parent(lines, stop);
        }
        self.refold(lines);
        self.follow = Some(Follow::Centered);
    }

    /// Returns whether the motion means anything here.
    pub(super) fn go(&mut self, lines: &[Line], motion: Motion) -> bool {
        const SIDEWAYS: usize = 16;
        let page = self.height.saturating_sub(2).max(1) as isize;
        match (motion, self.shape) {
            (Motion::Up, _) => self.advance(lines, -1),
            (Motion::Down, _) => self.advance(lines, 1),
            (Motion::PageUp | Motion::PageDown, _) => {
                let by = if motion == Motion::PageUp { -page } else { page };
                self.advance(lines, by);
                self.top = self.top.saturating_add_signed(by);
            }
            (Motion::First, _) => self.advance(lines, -(lines.len() as isize)),
            (Motion::Last, _) => self.advance(lines, lines.len() as isize),
            (Motion::Left | Motion::Right, Shape::Table) => return false,
            (Motion::Left, Shape::Code) => self.shift = self.shift.saturating_sub(SIDEWAYS),
            (Motion::Right, Shape::Code) => self.shift += SIDEWAYS,
            (Motion::Left, Shape::Tree) => self.fold(lines),
            (Motion::Right, Shape::Tree) => self.unfold(lines),
        }
        true
    }

    /// Moves the screen, and the cursor only as far as that keeps it in sight.
    pub(super) fn scroll(&mut self, by: isize) {
        self.top = self.top.saturating_add_signed(by).min(self.last_top());
        let in_sight = self.visible.iter().skip(self.top + usize::from(self.top > 0));
        let in_sight = in_sight.take(self.height.saturating_sub(usize::from(self.top > 0)));
        let stops = in_sight.filter_map(|line| self.stops.binary_search(line).ok());
        self.cursor = stops.min_by_key(|stop| stop.abs_diff(self.cursor)).unwrap_or(self.cursor);
    }

    /// Moves the cursor to a row of the screen, and returns whether it was there already.
    pub(super) fn point_at(&mut self, lines: &[Line], row: usize) -> bool {
        let line = self.shown_at(lines, row);
        let Some(stop) = line.and_then(|line| self.stops.binary_search(&line).ok()) else {
            return false;
        };
        std::mem::replace(&mut self.cursor, stop) == stop
    }

    /// Goes by so many lines to a stop. Beyond the last stop, only the screen moves.
    fn advance(&mut self, lines: &[Line], by: isize) {
        let here = self.line().map_or(self.top, |line| self.place_of(line));
        let goal = here.saturating_add_signed(by).min(self.visible.len().saturating_sub(1));
        let is_stop = |&place: &usize| lines[self.visible[place]].link.is_some();
        let found = match by > 0 {
            true => (goal..self.visible.len()).chain((here..goal).rev()).find(is_stop),
            false => (0..self.visible.len().min(goal + 1)).rev().chain(goal..here).find(is_stop),
        };
        let has_moved = found.is_some_and(|place| place != here);
        if let Some(place) = found.filter(|_| has_moved) {
            self.cursor = self.stops.partition_point(|&stop| stop < self.visible[place]);
            self.follow = Some(Follow::Barely);
        }
        if !has_moved || by.unsigned_abs() >= lines.len() {
            self.top = self.top.saturating_add_signed(by).min(self.last_top());
        }
    }

    fn fold(&mut self, lines: &[Line]) {
        let has_children = self.depth(lines, self.cursor + 1) > self.depth(lines, self.cursor);
        if has_children && self.folded.insert(self.cursor) {
            self.refold(lines);
        } else if let Some(parent) = self.parent(lines, self.cursor) {
            (self.cursor, self.follow) = (parent, Some(Follow::Barely));
        }
    }

    fn unfold(&mut self, lines: &[Line]) {
        if self.folded.remove(&self.cursor) {
            self.refold(lines);
        } else if self.depth(lines, self.cursor + 1) > self.depth(lines, self.cursor) {
            self.advance(lines, 1);
        }
    }

    fn refold(&mut self, lines: &[Line]) {
        let folded = BTreeSet::from_iter(self.folded.iter().filter_map(|&it| self.stops.get(it)));
        let mut hidden_below = None;
        let is_visible = |line: &usize| {
            let depth = lines[*line].link.map_or(0, |link| link.depth);
            let is_hidden = hidden_below.is_some_and(|folded| depth > folded);
            if !is_hidden {
                hidden_below = folded.contains(line).then_some(depth);
            }
            !is_hidden
        };
        self.visible = (0..lines.len()).filter(is_visible).collect();
    }

    fn depth(&self, lines: &[Line], stop: usize) -> usize {
        self.stops.get(stop).and_then(|&line| lines[line].link).map_or(0, |link| link.depth)
    }

    fn parent(&self, lines: &[Line], stop: usize) -> Option<usize> {
        let depth = self.depth(lines, stop).checked_sub(1)?;
        (0..stop).rfind(|&above| self.depth(lines, above) <= depth)
    }

    fn place_of(&self, line: usize) -> usize {
        self.visible.partition_point(|&other| other < line)
    }

    fn last_top(&self) -> usize {
        self.visible.len().saturating_sub(self.height)
    }

    /// The names of a table's columns stay in the first row.
    fn shown_at(&self, lines: &[Line], row: usize) -> Option<usize> {
        let line = *self.visible.get(self.top + row)?;
        let is_row = |line: &usize| matches!(lines[*line].kind, LineKind::Row(_));
        let above = (row == 0 && self.height > 2).then(|| (0..=line).rfind(|line| !is_row(line)));
        above.flatten().filter(|&it| lines[it].kind == LineKind::Heading).or(Some(line))
    }

    fn follow_cursor(&mut self, height: usize) {
        if std::mem::replace(&mut self.height, height) != height {
            self.follow.get_or_insert(Follow::Barely);
        }
        if let Some((follow, line)) = self.follow.take().zip(self.line()) {
            let place = self.place_of(line);
            let least = (place + 1).saturating_sub(height);
            // The first row may be covered by the names of the columns.
            let most = place.saturating_sub(1).max(least);
            self.top = match follow {
                _ if self.cursor == 0 && place < height => 0,
                Follow::Centered if !(least..=most).contains(&self.top) => {
                    place.saturating_sub(height / 2).clamp(least, most)
                }
                _ => self.top.clamp(least, most),
            };
        }
        self.top = self.top.min(self.last_top());
    }

    /// Shifts a tree so that the cursor's row has room, and by the indent that all rows share.
    fn follow_indent(&mut self, lines: &[Line], width: usize) {
        let Some(line) = self.line() else { return };
        let room = width.saturating_sub(lines[line].split().0.width());
        let in_sight = self.visible.iter().skip(self.top + 1).take(self.height.saturating_sub(1));
        let shared = in_sight.filter_map(|&line| Some(lines[line].link?.depth)).min().unwrap_or(0);
        let [shared, indent] = [shared, self.depth(lines, self.cursor)].map(|depth| INDENT * depth);
        let most = indent.saturating_sub(2 * INDENT);
        let least = indent.saturating_sub(room / 3).max(shared.saturating_sub(2 * INDENT));
        self.shift = self.shift.clamp(least.min(most), most);
    }

    pub(super) fn draw(&mut self, lines: &[Line], paint: Paint, area: Rect, buffer: &mut Buffer) {
        self.follow_cursor(area.height.into());
        let width = usize::from(area.width).saturating_sub(GUTTER);
        if self.shape == Shape::Tree {
            self.follow_indent(lines, width);
        }
        for (row, area) in area.rows().enumerate() {
            let Some(index) = self.shown_at(lines, row) else { break };
            let (line, stop) = (&lines[index], self.stops.binary_search(&index).ok());
            let is_cursor = stop == Some(self.cursor);
            let marks = [(is_cursor, '>'), (stop.is_some_and(|it| self.folded.contains(&it)), '+')];
            let marks = String::from_iter(marks.map(|(is_set, it)| if is_set { it } else { ' ' }));
            let (figures, last) = line.split();
            let style = paint.style(line.style);
            let (x, _) = buffer.set_stringn(area.x, area.y, marks + figures, usize::MAX, style);
            let text = self.fitted(line, width.saturating_sub(figures.width()));
            let is_match = line.kind != LineKind::Heading && paint.fit(last).is_some();
            buffer.set_string(x, area.y, text, if is_match { style.patch(MATCH) } else { style });
            if is_cursor {
                buffer.set_style(area, CURSOR);
            }
        }
    }

    /// The last column of a line, in so many columns.
    fn fitted(&self, line: &Line, room: usize) -> String {
        let text = line.split().1;
        match (line.kind, self.shape) {
            (LineKind::Row(_), Shape::Table) => elided(text, room).into(),
            (LineKind::Row(_), Shape::Tree) => {
                let indent = INDENT * line.link.map_or(0, |link| link.depth);
                let name = text.char_indices().nth(indent).map_or(text.len(), |(start, _)| start);
                // No row loses more than its indent, so each keeps its name.
                let trunks = shifted(&text[..name], self.shift.min(indent.saturating_sub(1)));
                let name = elided(&text[name..], room.saturating_sub(trunks.width()).max(room / 3));
                clipped(&(trunks + &name), room).into()
            }
            (LineKind::Row(_), Shape::Code) => clipped(&shifted(text, self.shift), room).into(),
            (LineKind::Text | LineKind::Heading, _) => clipped(text, room).into(),
        }
    }
}

/// The text without its first columns, and with a mark for them.
fn shifted(text: &str, shift: usize) -> String {
    match shift == 0 || text.is_empty() {
        true => text.into(),
        false => ['‹'].into_iter().chain(text.chars().skip(shift + 1)).collect(),
    }
}
