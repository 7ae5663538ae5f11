//! Columns of text that fit the terminal.
//!
//! A [`Table`] has [`Column`]s and rows. A [`Page`] collects tables and text, and lays them out for
//! the width and colours in its [`Look`].

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::figures::{Figure, Signs};
use super::line::{Line, LineKind, Link};
use super::text::{elided, wrapped};
use super::title::{caveats, title};
use crate::analysis::View;
use crate::graph::Amount;
use crate::model::Header;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();

/// The width and colour support of the output. The default suits a file or a pipe.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub width: Option<usize>,
    pub has_color: bool,
    /// Whether the last column of a table stays whole, because the output can scroll sideways.
    pub scrolls: bool,
}

pub(super) struct Column {
    heading: String,
    is_text: bool,
    /// Where space is short, the columns with the highest number are dropped first. Those with 0
    /// stay.
    drop_priority: u8,
}

impl Column {
    pub(super) fn figures(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), is_text: false, drop_priority: 0 }
    }

    pub(super) fn text(heading: impl Into<String>) -> Self {
        Self { is_text: true, ..Self::figures(heading) }
    }

    pub(super) fn dispensable(self, drop_priority: u8) -> Self {
        Self { drop_priority, ..self }
    }
}

/// Columns without any content are left out. The last column shrinks to fit.
pub(super) struct Table {
    columns: Vec<Column>,
    rows: Vec<Row>,
}

struct Row {
    cells: Vec<Figure>,
    style: Style,
    link: Option<Link>,
}

impl Table {
    const GAP: usize = 2;
    const NARROWEST_LAST: usize = 24;

    pub(super) fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        Self { columns: columns.into_iter().collect(), rows: Vec::new() }
    }

    pub(super) fn add(&mut self, cells: impl IntoIterator<Item = impl Into<Figure>>, style: Style) {
        let cells = cells.into_iter().map(Into::into).collect();
        self.rows.push(Row { cells, style, link: None });
    }

    /// Says what the last row stands for.
    pub(super) fn link(&mut self, link: Link) {
        self.rows.last_mut().expect("a row was added").link = Some(link);
    }

    /// The columns that are shown, with their widths.
    fn layout(&self, room: Option<usize>) -> Vec<(usize, usize)> {
        let width_of = |(index, column): (usize, &Column)| {
            let widest = self.rows.iter().map(|row| row.cells[index].text.width()).max()?;
            (widest > 0).then(|| (index, widest.max(column.heading.width())))
        };
        let mut shown: Vec<_> = self.columns.iter().enumerate().filter_map(width_of).collect();
        let (Some(room), Some((last, wanted))) = (room, shown.pop_if(|_| room.is_some())) else {
            return shown;
        };
        let left = |shown: &[(usize, usize)]| {
            room.saturating_sub(shown.iter().map(|(_, width)| width + Self::GAP).sum())
        };
        let needed = wanted.min(Self::NARROWEST_LAST);
        while left(&shown) < needed {
            let drop_priority = |&(index, _): &(usize, usize)| self.columns[index].drop_priority;
            let Some(most @ 1..) = shown.iter().map(drop_priority).max() else { break };
            shown.retain(|column| drop_priority(column) < most);
        }
        shown.push((last, left(&shown).max(needed / 2)));
        shown
    }
}

/// The colour of a row that has this part of the total.
pub(super) fn heat(part: u64, whole: u64) -> Style {
    match part as f64 / whole as f64 {
        0.1.. => AnsiColor::Red.on_default(),
        0.02.. => AnsiColor::Yellow.on_default(),
        _ => Style::new(),
    }
}

/// A report as it is put together.
pub struct Page {
    look: Look,
    lines: Vec<Line>,
    /// Those that it shows, which its end explains.
    signs: Signs,
}

impl Page {
    pub fn new(look: Look) -> Self {
        Self { look, lines: Vec::new(), signs: Signs::empty() }
    }

    pub fn titled(view: &View, look: Look) -> Self {
        let mut page = Self::new(look);
        page.add_text(&title(view, None, false).join(" · "), BOLD);
        page
    }

    /// The text, ending with what a reader must know about the figures under this header.
    pub fn finish(mut self, header: &Header) -> String {
        self.add_caveats(header);
        self.into_text()
    }

    /// Ends the page with what a reader must know about its figures, and returns that.
    pub fn add_caveats(&mut self, header: &Header) -> Vec<String> {
        let caveats = caveats(header, self.signs);
        caveats.iter().for_each(|caveat| self.add_text(caveat, DIM));
        caveats
    }

    pub(super) fn into_text(self) -> String {
        let mut all = String::new();
        for Line { text, style, .. } in self.lines {
            let style = if self.look.has_color { style } else { Style::new() };
            writeln!(all, "{style}{text}{style:#}").expect("a string takes any text");
        }
        all
    }

    pub fn into_lines(self) -> Vec<Line> {
        self.lines
    }

    /// Records that a sentence shows this figure, so that its sign is explained.
    pub(super) fn shows(&mut self, amount: Amount) {
        self.signs |= amount.into();
    }

    pub(super) fn add_gap(&mut self) {
        self.add_line("", Style::new());
    }

    pub(super) fn add_text(&mut self, text: &str, style: Style) {
        for line in &wrapped(text, self.look.width.unwrap_or(usize::MAX)) {
            self.add_line(line, style);
        }
    }

    /// Adds text that stands for something.
    pub(super) fn add_linked(&mut self, text: &str, style: Style, link: Link) {
        let first = self.lines.len();
        self.add_text(text, style);
        if let Some(line) = self.lines.get_mut(first) {
            line.link = Some(link);
        }
    }

    pub(super) fn add_table(&mut self, table: &Table) {
        let layout = table.layout(self.look.width);
        if !layout.is_empty() && table.columns.iter().any(|column| !column.heading.is_empty()) {
            let cells = table.columns.iter().map(|column| column.heading.clone().into()).collect();
            let line = self.line_of(table, &layout, &Row { cells, style: BOLD, link: None });
            self.lines.push(Line { kind: LineKind::Heading, ..line });
        }
        for row in &table.rows {
            let line = self.line_of(table, &layout, row);
            self.lines.push(line);
        }
    }

    fn line_of(&mut self, table: &Table, layout: &[(usize, usize)], row: &Row) -> Line {
        let (mut text, mut last_column) = (String::new(), 0);
        for (place, &(index, width)) in layout.iter().enumerate() {
            let (Figure { text: cell, sign }, is_last) =
                (&row.cells[index], place + 1 == layout.len());
            let cell = if is_last && self.look.scrolls { cell.into() } else { elided(cell, width) };
            let padding = width.saturating_sub(cell.width());
            let (before, after) = match table.columns[index].is_text {
                true if is_last => (0, 0),
                true => (0, padding),
                false => (padding, 0),
            };
            self.signs |= *sign;
            last_column = text.len();
            text.extend([&" ".repeat(before), &*cell, &" ".repeat(after + Table::GAP)]);
        }
        text.truncate(text.trim_end().len());
        Line { text, style: row.style, kind: LineKind::Row(last_column), link: row.link }
    }

    pub(super) fn look(&self) -> Look {
        self.look
    }

    pub(super) fn add_line(&mut self, text: &str, style: Style) {
        self.lines.push(Line { text: text.into(), style, kind: LineKind::Text, link: None });
    }
}
