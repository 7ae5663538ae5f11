//! The browser for the terminal. It shows pages of the report, and works out no figure itself.
//!
//! A key becomes an `Action`. Some only move the cursor of the current `Place`. The others are a
//! `Step` to a new place: a `Question` under a `Selection`. Whoever holds the profile
//! `Answers` it with a `Sheet`, on a thread of its own, so that the [`Browser`] can always be
//! left. The places before are the history that Escape goes back through.

mod browser;
mod flames;
mod keys;
mod list;
mod place;
mod questions;
mod screen;
mod search;
mod steps;
mod style;
mod tty;
mod work;

pub use browser::Browser;
pub(crate) use keys::KEYS;
pub(crate) use questions::{
    Answers, Change, Changed, Content, Function, Functions, Identity, Question, Selection, Sheet,
};
pub(crate) use tty::{is_available, run};
