//! What a page says of itself before it unpacks anything.

use serde::Serialize;

use crate::analysis::page::Overview;
use crate::model::{Header, Unit};
use crate::names::printable;
use crate::render::diff::extents;
use crate::render::title::{extent, subject};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Index {
    pub(super) title: String,
    /// What each run is called: the profile, and then its base.
    runs: Vec<String>,
    events: Vec<EventText>,
    pub starts_with_mine: bool,
    /// Whether source text was asked for.
    pub has_source: bool,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
struct EventText {
    name: String,
    quantity: String,
    unit: &'static str,
    /// The nanoseconds or bytes of a cost of 1.
    factor: u64,
    /// How much of each run the page holds.
    extent: Vec<String>,
}

impl Index {
    /// The title is the user's own, or else the program, or else the name of the first run.
    pub(crate) fn new(title: Option<&str>, header: &Header, runs: Vec<String>) -> Self {
        Self {
            title: subject(title, header).unwrap_or_else(|| runs[0].clone()),
            runs,
            events: Vec::new(),
            starts_with_mine: false,
            has_source: false,
            notes: Vec::new(),
        }
    }

    pub(super) fn add_event(&mut self, Overview { view, comparison, .. }: &Overview) {
        let quantity = printable(view.metric().event().quantity());
        let (unit, factor) = match view.unit() {
            Unit::Count => ("count", 1),
            Unit::Fraction(parts) => ("fraction", parts),
            Unit::Time(nanoseconds) => ("time", nanoseconds),
            Unit::Memory(bytes) => ("memory", bytes),
        };
        self.events.push(EventText {
            name: printable(view.metric().name()).into(),
            quantity: if quantity == "Ir" { "instructions".into() } else { quantity.into() },
            unit,
            factor,
            extent: comparison.as_ref().map_or_else(|| extent(view), |(diff, _)| extents(diff)),
        });
    }
}
