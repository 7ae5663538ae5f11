//! What the browser asks, and what it gets.

use std::sync::Arc;

use bstr::BString;

use crate::analysis::Order;
use crate::model::IndexSet;
use crate::render::{Chart, FlameBox, Line};
use crate::transform::SelectOptions;

/// Which cost is shown.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Selection {
    pub select: SelectOptions,
    pub is_mine: bool,
    /// Unless it is the default.
    pub event: Option<String>,
}

impl Selection {
    /// That of the timeline, on which times and threads are chosen.
    pub(crate) fn at_all_times(&self) -> Self {
        let mut wider = self.clone();
        let filter = &mut wider.select.samples;
        (filter.times, filter.parts, filter.threads) = Default::default();
        wider
    }
}

/// What tells a function under any selection, whose ids all differ.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Identity {
    pub name: BString,
    pub file: BString,
    pub object: BString,
}

pub(crate) type Function = Arc<Identity>;

/// By node.
pub(crate) type Functions = IndexSet<Function>;

#[derive(Clone, PartialEq)]
pub(crate) enum Question {
    Functions(Order),
    Calls(Function),
    /// The tree from the top, or from a function.
    Down(Option<Function>),
    Up(Function),
    /// With the path of the top box.
    Flame(usize),
    /// From the costliest box of a function.
    FlameAt(Function),
    Source(Function),
    Code(Function),
    Timeline,
    Threads,
    Events,
    /// With the caveats of the place that it was asked at.
    Keys(Vec<String>),
}

impl Question {
    pub(crate) fn function(&self) -> Option<&Function> {
        match self {
            Self::Calls(it)
            | Self::Up(it)
            | Self::Source(it)
            | Self::Code(it)
            | Self::FlameAt(it) => Some(it),
            Self::Down(root) => root.as_ref(),
            _ => None,
        }
    }
}

/// From one selection to another.
pub(crate) enum Change {
    Mine,
    NextEvent,
    NextThread,
    NextPhase,
    /// The phase with this place in the timeline.
    Phase(usize),
    Focus(Function),
    Ignore(Function),
    Hide(Function),
    Clear,
}

pub(crate) struct Changed {
    pub selection: Selection,
    pub remark: Option<String>,
}

pub(crate) struct Sheet {
    pub heading: Vec<Line>,
    pub content: Content,
    /// What a reader must know about its figures.
    pub caveats: Vec<String>,
    /// What was said while its selection was made.
    pub notes: Vec<String>,
    pub functions: Arc<Functions>,
    /// What each item of a list selects.
    pub items: Vec<Selection>,
    /// The lines of code that have a cost, by their index and in the order of interest.
    pub hot_lines: Vec<usize>,
    /// Whether a patient question would get more.
    pub is_provisional: bool,
}

pub(crate) enum Content {
    Lines(Vec<Line>),
    Flames(Vec<FlameBox>),
}

/// An error is a text for the user. Any call may take long.
pub(crate) trait Answers: Send + Sync {
    /// `None` if the selection lacks the function of the question. Unless it `is_patient`, a
    /// provisional sheet will do.
    fn sheet(
        &self,
        selection: &Selection,
        question: &Question,
        width: usize,
        is_patient: bool,
    ) -> Result<Option<Sheet>, String>;

    fn change(&self, selection: &Selection, change: Change) -> Result<Changed, String>;

    /// `None` if the profile has no times.
    fn chart(&self, selection: &Selection, width: usize) -> Result<Option<Chart>, String>;
}
