//! What stands where on the screen.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::Content;
use super::keys::{Pane, hints};
use super::place::Place;
use super::style::{BOLD, CURSOR, DIM, Paint, clipped};
use crate::render::{Chart, elided, wrapped};

const GAP: &str = "  ";
const LAST_HINTS: &str = "? keys  q quit";

/// The pane keeps so many rows, and what stands round it gives way.
const LEAST_ROWS: u16 = 5;

pub(super) struct Screen<'a> {
    pub place: &'a mut Place,
    /// With whether it is that of the place.
    pub chart: Option<(&'a Chart, bool)>,
    pub message: Option<&'a str>,
    /// Whether the search is being typed.
    pub is_typing: bool,
    pub has_history: bool,
    pub paint: Paint<'a>,
}

/// What a click may hit.
#[derive(Default)]
pub(super) struct Areas {
    pub chart: Rect,
    pub tabs: Vec<(Rect, Pane)>,
    pub pane: Rect,
    /// Where the terminal shows its own cursor.
    pub caret: Option<Position>,
}

/// The rows that are not yet given away.
struct Rest(Rect);

impl Rest {
    fn top(&mut self, wanted: usize) -> Rect {
        let taken = Rect { height: self.spare(wanted), ..self.0 };
        (self.0.y, self.0.height) = (self.0.y + taken.height, self.0.height - taken.height);
        taken
    }

    fn bottom(&mut self, wanted: usize) -> Rect {
        let height = self.spare(wanted);
        self.0.height -= height;
        Rect { y: self.0.bottom(), height, ..self.0 }
    }

    fn spare(&self, wanted: usize) -> u16 {
        usize::from(self.0.height.saturating_sub(LEAST_ROWS)).min(wanted) as u16
    }
}

impl Screen<'_> {
    pub(super) fn draw(self, buffer: &mut Buffer) -> Areas {
        let (mut rest, width) = (Rest(buffer.area), usize::from(buffer.area.width));
        let (sheet, mut areas) = (&self.place.sheet, Areas::default());

        let last_row = rest.bottom(1);
        if self.is_typing {
            let text = elided(self.paint.search, width.saturating_sub(2));
            put(buffer, last_row, [(format!("/{text}"), Style::new())]);
            areas.caret = Some(Position::new(last_row.x + 1 + text.width() as u16, last_row.y));
        } else {
            let hints = hints(&self.place.question, self.has_history, self.chart.is_some());
            put(buffer, last_row, [(hint_line(&hints, width), DIM)]);
        }
        let status = match self.message {
            Some(text) => {
                Vec::from_iter(wrapped(text, width).into_iter().map(|it| (it.into(), BOLD)))
            }
            None => vec![(status_line(self.place, width), Style::new())],
        };
        put(buffer, rest.bottom(status.len()), status);
        if let Some(flame_box) = self.place.flame_box() {
            put(buffer, rest.bottom(1), [(flame_box.left_out.clone(), DIM)]);
        }
        let heading = sheet.heading.iter().map(|it| (it.text.clone(), self.paint.style(it.style)));
        put(buffer, rest.top(sheet.heading.len()), heading);
        if let Some((chart, is_current)) = self.chart {
            let rows = [&chart.blocks, &chart.phases, &chart.axis];
            let rows =
                rows.into_iter().zip([Style::new(), BOLD, DIM]).filter(|it| !it.0.is_empty());
            let rows = Vec::from_iter(rows.map(|(text, style)| (text.clone(), style)));
            areas.chart = rest.top(rows.len());
            // An old chart only holds the room for the next.
            if is_current {
                put(buffer, areas.chart, rows);
                mark_selected(chart, areas.chart, buffer);
            }
        }
        areas.tabs = draw_tabs(Pane::of(&self.place.question), rest.top(1), buffer);
        // They also end the lines, which may be far out of sight.
        let is_all_in_sight =
            matches!(&sheet.content, Content::Lines(it) if it.len() <= rest.0.height.into());
        if !sheet.caveats.is_empty() && !is_all_in_sight {
            put(buffer, rest.bottom(1), [(caveat_line(&sheet.caveats, width), DIM)]);
        }
        areas.pane = rest.0;
        self.place.draw(self.paint, areas.pane, buffer);
        areas
    }
}

fn put(buffer: &mut Buffer, area: Rect, lines: impl IntoIterator<Item = (String, Style)>) {
    for (row, (text, style)) in area.rows().zip(lines) {
        buffer.set_string(row.x, row.y, clipped(&text, row.width.into()), style);
    }
}

fn mark_selected(chart: &Chart, area: Rect, buffer: &mut Buffer) {
    for columns in &chart.selected {
        let (x, width) = (columns.start as u16, columns.len() as u16);
        // The blocks would look upside down.
        let below_blocks = Rect { x, width, y: area.y + 1, ..area };
        buffer.set_style(below_blocks.intersection(area), CURSOR);
    }
}

fn draw_tabs(shown: Option<Pane>, area: Rect, buffer: &mut Buffer) -> Vec<(Rect, Pane)> {
    let has_room =
        Pane::ALL.iter().map(|it| it.title().len() + 2).sum::<usize>() <= area.width.into();
    let mut x = area.x;
    let tab = |pane: Pane| {
        let (text, style) = match Some(pane) == shown {
            true => (format!("[{}]", pane.title()), CURSOR),
            false if has_room => (format!(" {} ", pane.title()), Style::new()),
            false => (format!(" {} ", &pane.title()[..1]), Style::new()),
        };
        let place = Rect { x, width: text.len() as u16, ..area }.intersection(area);
        x += text.len() as u16;
        if !place.is_empty() {
            buffer.set_stringn(place.x, place.y, text, place.width.into(), style);
        }
        (place, pane)
    };
    Pane::ALL.map(tab).into()
}

/// A name gives way to what follows it.
fn status_line(place: &Place, width: usize) -> String {
    let (name, rest) = place.status();
    elided(&name, width.saturating_sub(rest.width()).max(width / 4)).into_owned() + &rest
}

/// All, or else the first without its reason, and where the rest is.
fn caveat_line(caveats: &[String], width: usize) -> String {
    match caveats.join("; ") {
        all if all.width() <= width => all,
        all => format!("{}; more under ?", all.split([':', ';']).next().unwrap_or_default()),
    }
}

fn hint_line(hints: &[&str], width: usize) -> String {
    let mut line = String::new();
    for hint in hints {
        if line.len() + hint.len() + GAP.len() + LAST_HINTS.len() > width {
            break;
        }
        line.extend([hint, GAP]);
    }
    line + LAST_HINTS
}
