//! What one unit of an event's cost is. Profilers put it in the event's name or its description.

use bstr::ByteSlice;

use super::{Event, Header};

/// What the costs of an event are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Count,
    /// So many make a count of one.
    Fraction(u64),
    /// Each is so many nanoseconds.
    Time(u64),
    /// Each is so many bytes.
    Memory(u64),
}

impl Unit {
    pub(crate) fn parse(word: &[u8]) -> Option<Self> {
        // `S` and `MS` are no units, but `Seconds` is.
        let word = if word.len() > 2 { word.to_ascii_lowercase() } else { word.into() };
        Some(match word.to_str().ok()? {
            "ns" | "nsec" | "nsecs" | "nanosecond" | "nanoseconds" => Self::Time(1),
            "10ns" => Self::Time(10),
            "us" | "µs" | "usec" | "usecs" | "microsecond" | "microseconds" => Self::Time(1_000),
            "ms" | "msec" | "msecs" | "millisecond" | "milliseconds" => Self::Time(1_000_000),
            "s" | "sec" | "second" | "seconds" => Self::Time(1_000_000_000),
            "hrs" | "hours" => Self::Time(3_600_000_000_000),
            "1/1000" => Self::Fraction(1_000),
            "1/1000000" => Self::Fraction(1_000_000),
            "1/1000000000" => Self::Fraction(1_000_000_000),
            "B" | "byte" | "bytes" => Self::Memory(1),
            // pprof, the one profiler that writes these, counts in powers of 1024.
            "kB" | "KB" | "kb" | "kib" | "kilobytes" => Self::Memory(1 << 10),
            "MB" | "mib" | "megabytes" => Self::Memory(1 << 20),
            "GB" | "gib" | "gigabytes" => Self::Memory(1 << 30),
            _ => return None,
        })
    }

    /// The name of an event that says no more than this unit.
    pub(crate) fn event_name(self) -> Option<&'static str> {
        const NAMES: [&str; 8] = [
            "Nanoseconds",
            "Microseconds",
            "Milliseconds",
            "Seconds",
            "Bytes",
            "Kilobytes",
            "Megabytes",
            "Gigabytes",
        ];
        NAMES.into_iter().find(|name| Self::parse(name.as_bytes()) == Some(self))
    }

    /// How many of `finer` make one of this unit, if both measure the same and that is whole.
    pub(crate) fn multiple_of(self, finer: Self) -> Option<u64> {
        match (self, finer) {
            (Self::Time(size), Self::Time(finer)) | (Self::Memory(size), Self::Memory(finer)) => {
                size.is_multiple_of(finer).then_some(size / finer)
            }
            (Self::Count, Self::Fraction(parts)) => Some(parts),
            (Self::Fraction(parts), Self::Fraction(finer)) => {
                finer.is_multiple_of(parts).then_some(finer / parts)
            }
            _ => None,
        }
    }

    fn converts_to(self, other: Self) -> bool {
        self.multiple_of(other).or(other.multiple_of(self)).is_some()
    }
}

impl Event {
    /// An event that is measured in `unit`, as its profiler spells that. The unit goes into the
    /// description, where KCachegrind shows it too.
    pub(crate) fn with_unit(name: impl AsRef<[u8]>, unit: impl AsRef<[u8]>) -> Self {
        let (mut event, unit) = (Self::new(name), Self::new(unit).name);
        if !unit.is_empty() && unit != "count" {
            event.long_name = Some([&event.name[..], b" (", &unit, b")"].concat().into());
        }
        event
    }

    /// The unit as it is spelled, if one is named: in `Microseconds`, `Time_(10ns)`, `cpu (ms)`
    /// or `sysTime (elapsed ms)`.
    pub(crate) fn unit_name(&self) -> Option<&[u8]> {
        let texts = || [Some(&self.name), self.long_name.as_ref()].into_iter().flatten();
        let mut words = texts().map(|text| split_unit(text).map_or(&text[..], |(_, unit)| unit));
        let described = split_unit(self.long_name.as_ref().map_or(&[][..], |it| it));
        let of_its_own = described.filter(|&(stem, _)| stem == self.name).map(|(_, unit)| unit);
        let in_prose = || unit_in(self.long_name.as_ref()?);
        words.find(|word| Unit::parse(word).is_some()).or_else(in_prose).or(of_its_own)
    }

    /// Its long name, if that says more than its name and its unit.
    pub(crate) fn description(&self) -> Option<&[u8]> {
        let text = self.long_name.as_ref()?;
        let stem = split_unit(text).map_or(&text[..], |(stem, _)| stem);
        (stem != self.name && stem != self.quantity()).then_some(text)
    }

    pub(crate) fn unit(&self) -> Unit {
        self.unit_name().and_then(Unit::parse).unwrap_or(Unit::Count)
    }

    /// What is measured: the name without its unit, which may leave nothing.
    pub(crate) fn quantity(&self) -> &[u8] {
        let (stem, unit) = split_unit(&self.name).unwrap_or((b"", &self.name));
        if Unit::parse(unit).is_some() { stem } else { &self.name }
    }

    /// Whether the costs of both can be added or compared, after a conversion at most.
    pub(crate) fn has_unit_like(&self, other: &Self) -> bool {
        self.unit() == other.unit() || self.unit().converts_to(other.unit())
    }

    /// Whether both measure the same, so that one converts to the unit of the other.
    fn converts_to(&self, other: &Self) -> bool {
        self.quantity() == other.quantity() && self.unit().converts_to(other.unit())
            || self.is_other_spelling_of(other) && self.has_unit_like(other)
    }

    /// pprof has `samples`, and other formats `Samples`.
    fn is_other_spelling_of(&self, other: &Self) -> bool {
        let is_samples = |event: &Self| matches!(event.quantity(), b"samples" | b"Samples");
        is_samples(self) && is_samples(other) && self.quantity() != other.quantity()
    }
}

impl Header {
    /// Our column for an event of `other`: that of its name, or else one that differs only in unit.
    pub(crate) fn counterpart(&self, other: &Self, event: usize) -> Option<usize> {
        let event = &other.events[event];
        // A formula names events and assumes their units.
        let may_convert = self.derived.is_empty() && other.derived.is_empty();
        let is_free = |ours: &Event| ours.converts_to(event) && other.column(&ours.name).is_none();
        self.column(&event.name)
            .filter(|&column| self.events[column].has_unit_like(event))
            .or_else(|| self.events.iter().position(|it| may_convert && is_free(it)))
    }

    /// Whether an event of `other` measures the same as one of ours, or has its name, in another unit.
    pub(super) fn differs_in_units(&self, other: &Self) -> bool {
        let differ = |ours: &Event, theirs: &Event| {
            ours.quantity() == theirs.quantity() && ours.unit() != theirs.unit()
                || ours.is_other_spelling_of(theirs)
        };
        self.events != other.events
            && self.events.iter().any(|ours| other.events.iter().any(|theirs| differ(ours, theirs)))
    }

    /// Gives other names to events that have one name but cannot be added, so that they stay apart.
    /// `Time` in ms becomes `Time_(ms)`, and `Time` without a unit keeps its name.
    pub(super) fn separate_namesakes(&mut self, other: &mut Self) {
        for theirs in 0..other.events.len() {
            let Some(ours) = self.column(&other.events[theirs].name) else { continue };
            if !self.events[ours].has_unit_like(&other.events[theirs]) {
                self.put_unit_in_name(ours);
                other.put_unit_in_name(theirs);
            }
        }
    }

    fn put_unit_in_name(&mut self, column: usize) {
        let event = &self.events[column];
        let Some(unit) = event.unit_name().filter(|_| event.unit() != Unit::Count) else { return };
        let mut name = [&event.name[..], b"_(", unit, b")"].concat();
        while self.column(&name).is_some() {
            name.insert(event.name.len(), b'_');
        }
        self.rename_event(&event.name.clone(), &name);
    }
}

/// The one unit that a description names, as `Time in microseconds` does. A rate or a threshold,
/// such as `bytes per second` or `calls over 10 ms`, is none.
fn unit_in(description: &[u8]) -> Option<&[u8]> {
    let words =
        description.split(|byte| b" ,;:()[]".contains(byte)).filter(|word| !word.is_empty());
    let words: Vec<_> = words.collect();
    let is_rate_or_threshold = |word: &&[u8]| {
        word.eq_ignore_ascii_case(b"per")
            || word.contains(&b'/')
            || word.iter().all(u8::is_ascii_digit)
    };
    if words.iter().any(is_rate_or_threshold) {
        return None;
    }
    // `us`, `B` and `second` have other meanings, unless they follow `in` or close a bracket.
    let is_unit = |&at: &usize| {
        let is_plain = words[at].len() > 4 && words[at].ends_with(b"s");
        let is_in_bracket = at + 1 == words.len() && matches!(description, [.., b')' | b']']);
        let follows_in = at > 0 && words[at - 1] == b"in";
        Unit::parse(words[at]).is_some() && (is_plain || is_in_bracket || follows_in)
    };
    let mut units = (0..words.len()).filter(is_unit);
    units.next().filter(|_| units.next().is_none()).map(|at| words[at])
}

fn split_unit(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (stem, unit) = text.strip_suffix(b")")?.rsplit_once_str("(")?;
    Some((stem.trim_end_with(|it| it == '_' || it == ' '), unit))
}
