//! `callgrind-browse` on a test screen.

use callgrind_tools::cli::commands::Browse;
use callgrind_tools::render::Look;
use callgrind_tools::terminal::Browser;
use clap::Parser;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{Event, KeyCode, KeyModifiers, MouseEvent, MouseEventKind};

pub struct Screen {
    pub browser: Browser,
    terminal: Terminal<TestBackend>,
}

impl Screen {
    /// At 80 by 24. Relative paths start at the project's root.
    pub fn open(arguments: &str) -> Self {
        Self::with(arguments, true)
    }

    pub fn with(arguments: &str, has_color: bool) -> Self {
        let options = Browse::parse_from(["browse"].into_iter().chain(arguments.split(' ')));
        let browser = options.browser(Look { width: Some(80), has_color, scrolls: false }).unwrap();
        let mut screen =
            Self { browser, terminal: Terminal::new(TestBackend::new(80, 24)).unwrap() };
        screen.resize(80, 24);
        screen
    }

    /// Large enough for a whole report.
    pub fn large(arguments: &str) -> Self {
        let mut screen = Self::open(arguments);
        screen.resize(400, 700);
        screen
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.take(Event::Resize(width, height))
    }

    /// `⏎` is Enter, `⎋` Escape and `⇥` Tab. Arrows are themselves, and `⇞ ⇟` turn pages.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = match key {
                '⏎' => KeyCode::Enter,
                '⎋' => KeyCode::Esc,
                '⇥' => KeyCode::Tab,
                '↑' => KeyCode::Up,
                '↓' => KeyCode::Down,
                '←' => KeyCode::Left,
                '→' => KeyCode::Right,
                '⇞' => KeyCode::PageUp,
                '⇟' => KeyCode::PageDown,
                letter => KeyCode::Char(letter),
            };
            self.take(Event::Key(code.into()));
        }
        self
    }

    pub fn mouse(&mut self, kind: MouseEventKind, (column, row): (u16, u16)) -> &mut Self {
        self.take(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    }

    fn take(&mut self, event: Event) -> &mut Self {
        self.browser.take_and_wait(event);
        self.terminal.draw(|frame| self.browser.draw(frame)).unwrap();
        self
    }

    pub fn buffer(&self) -> &Buffer {
        self.terminal.backend().buffer()
    }

    pub fn lines(&self) -> Vec<String> {
        let rows = self.buffer().content.chunks(self.buffer().area.width.max(1).into());
        let text =
            |cells: &[ratatui::buffer::Cell]| String::from_iter(cells.iter().map(|it| it.symbol()));
        rows.map(|cells| text(cells).trim_end().into()).collect()
    }

    pub fn text(&self) -> String {
        self.lines().join("\n")
    }

    /// The column and the row at which a text starts.
    #[track_caller]
    pub fn place_of(&self, text: &str) -> (u16, u16) {
        let in_line = |(row, line): (usize, &String)| {
            Some((line[..line.find(text)?].chars().count() as u16, row as u16))
        };
        let found = self.lines().iter().enumerate().find_map(in_line);
        found.unwrap_or_else(|| panic!("no `{text}` in\n{}", self.text()))
    }

    /// The lines below the tabs, without the marks before them and the last two lines.
    pub fn pane(&self) -> Vec<String> {
        let (lines, first) = (self.lines(), usize::from(self.place_of("7 Asm").1) + 1);
        lines[first..lines.len() - 2].iter().map(|line| line.chars().skip(2).collect()).collect()
    }

    /// The line of the cursor, with single spaces.
    #[track_caller]
    pub fn cursor(&self) -> String {
        let line = self.lines().into_iter().find_map(|it| Some(it.strip_prefix('>')?.to_owned()));
        single_spaced(&line.unwrap_or_else(|| panic!("no cursor in\n{}", self.text())))
    }

    pub fn status(&self) -> String {
        self.lines().into_iter().nth_back(1).unwrap()
    }

    /// The selection in the heading, on a screen that has room for it in one line.
    pub fn options(&self) -> String {
        self.lines()[1].replace("no selection", "")
    }
}

pub fn single_spaced(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
