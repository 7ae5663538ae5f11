//! What a page says of itself before it unpacks anything.

use serde::Serialize;

use crate::analysis::page::Overview;
use crate::model::{Header, HeapSizes, Unit};
use crate::names::printable;
use crate::render::diff::extents;
use crate::render::heap_chart::peak_text;
use crate::render::title::{description, extent, subject};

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
    heap: Option<Heap>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Heap {
    clock: UnitText,
    /// What follows a time in a sentence.
    noun: &'static str,
    /// Each is a time and a number of bytes.
    sizes: Vec<[u64; 2]>,
    peak_time: u64,
    peak_text: String,
}

impl Heap {
    fn new(heap: &HeapSizes) -> Self {
        Self {
            clock: heap.clock.unit().into(),
            noun: heap.clock.noun(),
            sizes: heap.sizes().iter().map(|size| [size.time, size.bytes]).collect(),
            peak_time: heap.peak.time,
            peak_text: peak_text(heap),
        }
    }
}

#[derive(Serialize)]
struct UnitText {
    unit: &'static str,
    /// The nanoseconds or bytes of a cost of 1.
    factor: u64,
}

impl From<Unit> for UnitText {
    fn from(unit: Unit) -> Self {
        let (unit, factor) = match unit {
            Unit::Count => ("count", 1),
            Unit::Fraction(parts) => ("fraction", parts),
            Unit::Time(nanoseconds) => ("time", nanoseconds),
            Unit::Memory(bytes) => ("memory", bytes),
        };
        Self { unit, factor }
    }
}

#[derive(Serialize)]
struct EventText {
    name: String,
    quantity: String,
    description: Option<String>,
    #[serde(flatten)]
    unit: UnitText,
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
            heap: header.heap_sizes.as_deref().map(Heap::new),
        }
    }

    pub(super) fn add_event(&mut self, Overview { view, comparison, .. }: &Overview) {
        let quantity = printable(view.metric().event().quantity());
        self.events.push(EventText {
            name: printable(view.metric().name()).into(),
            quantity: if quantity == "Ir" { "instructions".into() } else { quantity.into() },
            description: description(view.metric().event()),
            unit: view.unit().into(),
            extent: comparison.as_ref().map_or_else(|| extent(view), |(diff, _)| extents(diff)),
        });
    }
}
