//! A cursor in the boxes of a flame graph.

use std::hash::BuildHasher;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use rustc_hash::FxBuildHasher;
use unicode_width::UnicodeWidthStr;

use super::keys::Motion;
use super::style::{CURSOR, MATCH, Paint, clipped};
use crate::names::without_build_suffixes;
use crate::render::FlameBox;

/// Yellows and oranges among a terminal's 256 colours.
const WARM: [u8; 6] = [208, 209, 214, 215, 220, 221];
const BLACK: Color = Color::Indexed(16);
const MATCHED: Color = Color::Indexed(117);

/// The boxes come row by row and from the left, and the first spans the screen.
#[derive(Default)]
pub(super) struct Flames {
    pub cursor: usize,
    /// The first row on the screen.
    top: usize,
    /// Of the screen, when it was last drawn.
    height: usize,
}

impl Flames {
    pub(super) fn go(&mut self, boxes: &[FlameBox], motion: Motion) {
        let (page, row) = (self.height.max(2) as isize - 1, boxes[self.cursor].row);
        let beside =
            |index: usize| Some(index).filter(|&it| boxes.get(it).is_some_and(|it| it.row == row));
        match motion {
            Motion::Up => self.descend(boxes, -1),
            Motion::Down => self.descend(boxes, 1),
            Motion::PageUp => self.descend(boxes, -page),
            Motion::PageDown => self.descend(boxes, page),
            Motion::First => self.cursor = 0,
            Motion::Last => self.descend(boxes, isize::MAX),
            Motion::Left => {
                self.cursor = beside(self.cursor.saturating_sub(1)).unwrap_or(self.cursor)
            }
            Motion::Right => self.cursor = beside(self.cursor + 1).unwrap_or(self.cursor),
        }
    }

    /// Goes up through callers, or down through the costliest callees, which start at their left.
    pub(super) fn descend(&mut self, boxes: &[FlameBox], rows: isize) {
        for _ in 0..rows.unsigned_abs() {
            let FlameBox { row, columns, .. } = &boxes[self.cursor];
            let row = row.checked_add_signed(rows.signum());
            let Some(next) = row.and_then(|row| box_at(boxes, row, columns.start)) else { break };
            self.cursor = next;
        }
    }

    /// Moves the cursor to a place on the screen, and returns whether it was there already.
    pub(super) fn point_at(&mut self, boxes: &[FlameBox], row: usize, column: usize) -> bool {
        let found = box_at(boxes, self.top + row, column);
        found.is_some_and(|index| std::mem::replace(&mut self.cursor, index) == index)
    }

    pub(super) fn draw(
        &mut self,
        boxes: &[FlameBox],
        paint: Paint,
        area: Rect,
        buffer: &mut Buffer,
    ) {
        self.height = area.height.into();
        // A few rows of callees stay in sight.
        let (row, rows) = (boxes[self.cursor].row, boxes[boxes.len() - 1].row + 1);
        let least = (row + 1 + self.height / 4).min(rows).saturating_sub(self.height).min(row);
        self.top = self.top.clamp(least, row);

        let first = boxes.partition_point(|it| it.row < self.top);
        let in_sight = boxes.iter().enumerate().skip(first);
        for (index, it) in in_sight.take_while(|(_, it)| it.row < self.top + self.height) {
            let (x, y) = (area.x + it.columns.start as u16, area.y + (it.row - self.top) as u16);
            let place = Rect::new(x, y, it.columns.len() as u16, 1).intersection(area);
            let style = match (index == self.cursor, paint.fit(&it.label).is_some()) {
                (true, _) => CURSOR,
                (false, true) if paint.has_color => MATCH.fg(BLACK).bg(MATCHED),
                (false, true) => MATCH,
                (false, false) if paint.has_color => Style::new().fg(BLACK).bg(color_of(it)),
                (false, false) => Style::new(),
            };
            let room = it.columns.len() - 1;
            let label = if room < 3 { "".into() } else { clipped(fitted(&it.label, room), room) };
            let edge = if index == self.cursor { '>' } else { '▏' };
            // Without colour, a filler shows where a box ends.
            let filler = if paint.has_color { " " } else { "·" }.repeat(room);
            buffer.set_stringn(x, y, format!("{edge}{label}{filler}"), place.width.into(), style);
        }
    }
}

fn box_at(boxes: &[FlameBox], row: usize, column: usize) -> Option<usize> {
    let index = boxes.partition_point(|it| (it.row, it.columns.end) <= (row, column));
    boxes.get(index).filter(|it| it.row == row && it.columns.contains(&column)).map(|_| index)
}

/// A label that is too wide loses its scopes, since many share those.
fn fitted(label: &str, room: usize) -> &str {
    if label.width() <= room {
        return label;
    }
    let (mut depth, mut start) = (0_usize, 0);
    // The dots in `f.part.0` start no name.
    let name = label.split(" (").next().unwrap_or(label);
    for (index, letter) in label[..without_build_suffixes(name.as_bytes()).len()].char_indices() {
        match letter {
            '(' | '<' | '[' | '{' => depth += 1,
            ')' | '>' | ']' | '}' => depth = depth.saturating_sub(1),
            ' ' if depth == 0 => break,
            ':' | '.' | '/' | '\\' if depth == 0 => {
                let starts_name =
                    label[index + 1..].starts_with(|it: char| it.is_alphabetic() || it == '_');
                start = if starts_name { index + 1 } else { start };
            }
            _ => {}
        }
    }
    &label[start..]
}

/// A function has one colour wherever it is.
fn color_of(it: &FlameBox) -> Color {
    Color::Indexed(WARM[FxBuildHasher.hash_one(&it.label) as usize % WARM.len()])
}
