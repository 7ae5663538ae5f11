//! Costs, counts and shares as people read them.

use bstr::ByteSlice;

use crate::graph::Amount;
use crate::model::{Header, Metric};

/// `1,234,567`.
pub(super) fn separated(number: impl Into<u128>) -> String {
    let digits = number.into().to_string();
    let groups = digits.as_bytes().rchunks(3).rev();
    bstr::join(",", groups).to_str_lossy().into_owned()
}

/// `1 call`, `2 calls`.
pub(super) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", separated(count))
}

pub(super) fn counted_calls(calls: Amount) -> String {
    marked(counted(calls.value, "call"), calls.is_estimate)
}

pub(super) fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part.min(whole) as f64 / whole.max(1) as f64)
}

pub(super) fn share_of(part: Amount, whole: u64) -> String {
    marked(share(part.value, whole), part.is_estimate)
}

pub(super) fn marked(figure: String, is_estimate: bool) -> String {
    if is_estimate { format!("~{figure}") } else { figure }
}

/// Three significant digits, and the suffix for their power of 1000.
fn scaled(mut value: f64, suffixes: &[&str]) -> String {
    let mut power = 0;
    while value >= 999.5 && power + 1 < suffixes.len() {
        (value, power) = (value / 1000.0, power + 1);
    }
    let decimals = match value {
        _ if power == 0 && value.fract() == 0.0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => return format!("{}{}", separated(value.round() as u128), suffixes[power]),
    };
    format!("{value:.decimals$}{}", suffixes[power])
}

/// What the costs of an event are.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Count,
    /// Each is so many nanoseconds.
    Time(f64),
}

impl Unit {
    /// Profilers put the unit in the event's name: `Microseconds`, `ns`, `Time_(10ns)`, `cpu(ms)`.
    pub(super) fn of(metric: &Metric, header: &Header) -> Self {
        let event = header.events.iter().find(|event| event.name == metric.name());
        let long_name = event.and_then(|event| event.long_name.as_ref());
        let nanoseconds = |name: &[u8]| {
            let bracketed = name.strip_suffix(b")").and_then(|name| name.rsplit_once_str("("));
            // `S` and `MS` are no units, but `Seconds` is.
            let unit = bracketed.map_or(name, |(_, unit)| unit).to_str_lossy();
            Some(match &*if unit.len() > 2 { unit.to_lowercase() } else { unit.into() } {
                "ns" | "nanoseconds" => 1.0,
                "10ns" => 10.0,
                "us" | "µs" | "microseconds" => 1e3,
                "ms" | "milliseconds" => 1e6,
                "s" | "seconds" => 1e9,
                _ => return None,
            })
        };
        nanoseconds(metric.name())
            .or_else(|| nanoseconds(long_name?))
            .map_or(Self::Count, Self::Time)
    }

    /// A count in full, or a time in a unit that suits it.
    pub(super) fn show(self, cost: u64) -> String {
        match self {
            Self::Time(_) if cost > 0 => self.show_briefly(cost as f64),
            _ => separated(cost),
        }
    }

    pub(super) fn show_amount(self, amount: Amount) -> String {
        marked(self.show(amount.value), amount.is_estimate)
    }

    pub(super) fn show_change(self, change: i128) -> String {
        format!("{}{}", sign(change), self.show(change.unsigned_abs() as u64))
    }

    pub(super) fn show_average(self, cost: u64, count: u64) -> String {
        let average = cost as f64 / count as f64;
        match self {
            Self::Count if average >= 99.95 => separated(average.round() as u64),
            _ if cost == 0 => "0".into(),
            _ => self.show_briefly(average),
        }
    }

    pub(super) fn show_briefly(self, cost: f64) -> String {
        match self {
            Self::Count => scaled(cost, &["", "k", "M", "G", "T", "P", "E"]),
            Self::Time(nanoseconds) => scaled(cost * nanoseconds, &[" ns", " µs", " ms", " s"]),
        }
    }
}

fn sign(change: i128) -> &'static str {
    ["-", "", "+"][(change.signum() + 1) as usize]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_readable() {
        assert_eq!(separated(93_443_067_u64), "93,443,067");
        assert_eq!(Unit::Count.show_briefly(93_443_067.0), "93.4M");
        assert_eq!(Unit::Count.show_briefly(999_600.0), "1.00M");
        assert_eq!(Unit::Time(1e3).show(1_070_000), "1.07 s");
        assert_eq!(Unit::Time(10.0).show(35), "350 ns");
        assert_eq!(Unit::Time(1e6).show(7_200_000), "7,200 s");
        assert_eq!(Unit::Count.show_change(-1200), "-1,200");
    }
}
