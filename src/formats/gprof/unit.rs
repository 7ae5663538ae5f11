//! What a report's figures measure. It is seconds, except on some embedded targets.

use crate::formats::fields::{MICROSECONDS, words};
use crate::model::Event;

#[derive(Default)]
pub(super) struct Unit {
    name: Option<Vec<u8>>,
    /// The power of ten that a line of `(K)` or `(M)` below a heading gives.
    magnitude: usize,
}

impl Unit {
    pub(super) fn event(&self) -> Event {
        event_of_unit(self.name.as_deref().unwrap_or(b"seconds"))
    }

    /// How many decimal places of a figure make whole units of the event.
    pub(super) fn places(&self) -> usize {
        let is_time = self.name.as_ref().is_none_or(|name| name == b"seconds");
        self.magnitude + if is_time { 6 } else { 0 }
    }

    /// Learns from a line that is no row, and tells whether rows follow it.
    pub(super) fn read_heading(&mut self, line: &[u8]) -> bool {
        let words: Vec<_> = words(line).collect();
        match words[..] {
            [b"Each", b"sample", b"counts", b"as", _, unit]
            | [b"granularity:", .., b"of", _, unit] => {
                self.name = Some(unit.strip_suffix(b".").unwrap_or(unit).to_vec());
                return false;
            }
            [_, cumulative, own, b"calls", .., b"name"] if cumulative == own => {
                self.name = Some(own.to_vec());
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

/// The event for a unit as gprof spells it.
pub(in crate::formats) fn event_of_unit(unit: &[u8]) -> Event {
    match unit {
        b"seconds" | b"" => Event::new(MICROSECONDS),
        [first, rest @ ..] => Event::new([&[first.to_ascii_uppercase()], rest].concat()),
    }
}
