//! The styles of the report in `ratatui`'s terms, and text that is cut to the screen.

use std::borrow::Cow;

use anstyle::Effects;
use ratatui::style::{Color, Modifier, Style};
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

pub(super) const CURSOR: Style = Style::new().add_modifier(Modifier::REVERSED);
pub(super) const BOLD: Style = Style::new().add_modifier(Modifier::BOLD);
pub(super) const DIM: Style = Style::new().add_modifier(Modifier::DIM);
pub(super) const MATCH: Style = BOLD.add_modifier(Modifier::UNDERLINED);

/// What each pane needs to know of the screen.
#[derive(Clone, Copy)]
pub(super) struct Paint<'a> {
    pub has_color: bool,
    /// It may be empty.
    pub search: &'a str,
}

/// How well a text matches the search: anywhere, or as the end of a name after its scope.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Part,
    Name,
}

impl Paint<'_> {
    pub(super) fn style(self, style: anstyle::Style) -> Style {
        let effects = [(Effects::BOLD, BOLD), (Effects::DIMMED, DIM)].into_iter();
        let effects = effects.filter(|&(effect, _)| style.get_effects().contains(effect));
        let plain = effects.fold(Style::new(), |all, (_, style)| all.patch(style));
        match style.get_fg_color() {
            Some(anstyle::Color::Ansi(color)) if self.has_color => {
                plain.fg(Color::Indexed(color as u8))
            }
            _ => plain,
        }
    }

    /// A capital letter in the search makes the case matter.
    pub(super) fn fit(self, text: &str) -> Option<Fit> {
        let text: Cow<str> = match self.search {
            "" => return None,
            search if search.contains(char::is_uppercase) => text.into(),
            _ => text.to_lowercase().into(),
        };
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let fit = |(start, found): (usize, &str)| {
            let goes_on = text[start + found.len()..].starts_with(|next| !" (".contains(next));
            match text[..start].ends_with(is_in_word) || goes_on {
                true => Fit::Part,
                false => Fit::Name,
            }
        };
        text.match_indices(self.search).map(fit).max()
    }
}

/// The text with its end left out, if it is wider than `width` columns.
pub(super) fn clipped(text: &str, width: usize) -> Cow<'_, str> {
    match text.width() <= width {
        true => text.into(),
        false => format!("{}…", text.unicode_truncate(width.saturating_sub(1)).0).into(),
    }
}
