//! What a report's figures measure. It is seconds, except on some embedded targets.

use crate::formats::input::fields::{MICROSECONDS, fixed_point, words};
use crate::model::{Caveat, Event, Header};

/// Figures are read in millionths, since BSD's layout names its unit only after the call graph.
const PLACES: usize = 6;

#[derive(Default)]
pub(super) struct Unit {
    /// From `Each sample counts as`.
    name: Option<Vec<u8>>,
    /// From there too, in millionths.
    period: Option<u64>,
    /// From the heading of the flat profile, which cuts it short.
    column_name: Option<Vec<u8>>,
    /// From the heading of the call graph, where GNU's says `seconds` whatever was counted.
    graph_name: Option<Vec<u8>>,
    /// The power of ten that a line of `(K)` or `(M)` below a heading gives.
    magnitude: usize,
    /// What the heading of the call graph says that all rows add up to.
    pub stated_total: Option<u64>,
}

impl Unit {
    fn name(&self) -> &[u8] {
        let names = [&self.name, &self.column_name, &self.graph_name];
        names.into_iter().flatten().next().map_or(b"seconds", |name| name)
    }

    pub(super) fn event(&self) -> Event {
        event_of_unit(self.name())
    }

    /// What a sample adds to the event, or 0 if the report does not say.
    pub(super) fn period(&self) -> u64 {
        self.cost(self.period.unwrap_or(0))
    }

    /// How many decimal places of a figure are read.
    pub(super) fn places(&self) -> usize {
        self.magnitude + PLACES
    }

    /// A figure that was read so, in whole units of the event.
    pub(super) fn cost(&self, figure: u64) -> u64 {
        const WHOLE: u64 = 10_u64.pow(PLACES as u32);
        match self.name() {
            b"seconds" | b"" => figure,
            _ => figure.saturating_add(WHOLE / 2) / WHOLE,
        }
    }

    /// Reads the unit from a line that is not a row, and returns whether rows follow it.
    pub(super) fn read_heading(&mut self, line: &[u8]) -> bool {
        let words: Vec<_> = words(line).collect();
        match words[..] {
            [b"Each", b"sample", b"counts", b"as", period, ref unit @ ..] => {
                self.period = fixed_point(period, PLACES);
                self.name = Some(bstr::join(" ", unit.iter().map(|word| name(word))));
                return false;
            }
            [b"granularity:", .., b"of", total, unit] => {
                self.graph_name = Some(name(unit));
                self.stated_total = fixed_point(total, self.places());
                return false;
            }
            [_, ref columns @ .., last]
                if last.eq_ignore_ascii_case(b"name")
                    && let Some(unit) = unit_of_columns(columns) =>
            {
                self.column_name = Some(unit);
            }
            [b"index", b"%", ..] => {}
            [b"(K)", ..] => self.magnitude = 3,
            [b"(M)", ..] => self.magnitude = 6,
            [b"(G)", ..] => self.magnitude = 9,
            _ => return false,
        }
        true
    }
}

/// The words above the first two columns of figures name the unit twice, and may cut it short.
fn unit_of_columns(words: &[&[u8]]) -> Option<Vec<u8>> {
    let (first, rest) = words.split_first()?;
    let first = name(first);
    let again =
        rest.iter().position(|word| !name(word).is_empty() && first.starts_with(&name(word)))?;
    Some(bstr::join(" ", words[..=again].iter().map(|word| name(word))))
}

/// A unit's name without the full stop or stray characters around it.
fn name(word: &[u8]) -> Vec<u8> {
    word.iter()
        .copied()
        .filter(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric() || b"_-/".contains(byte))
        .collect()
}

/// The header for gprof's figures, where a sample adds `period` to the event.
pub(in crate::formats) fn sampled_header(event: Event, period: u64) -> Header {
    let mut header = Header::new([event.clone()]);
    header.add(Caveat::CallCostsFromCounts);
    let is_usual = event.name == MICROSECONDS && period == Header::USUAL_GPROF_PERIOD;
    if period > 0 && !is_usual {
        header.set_period(&event, period);
    }
    header
}

/// The event for a unit as gprof spells it.
pub(in crate::formats) fn event_of_unit(unit: &[u8]) -> Event {
    match unit {
        b"seconds" | b"" => Event::new(MICROSECONDS),
        [first, rest @ ..] => Event::new([&[first.to_ascii_uppercase()], rest].concat()),
    }
}
