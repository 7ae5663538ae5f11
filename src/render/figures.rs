//! Costs, counts and shares as people read them.

use bstr::ByteSlice;

use crate::graph::{Amount, Bound};
use crate::model::Unit;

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

/// `a`, `a and b`, or `a, b and 3 more` if `all` is more than those that are named.
pub(super) fn listed(mut named: Vec<String>, all: usize) -> String {
    if let more @ 1.. = all - named.len() {
        named.push(format!("{} more", separated(more as u64)));
    }
    match named.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => named.concat(),
    }
}

pub(super) fn counted_calls(calls: Amount) -> Figure {
    marked(counted(calls.value, "call"), calls)
}

/// `once`, `2 times`.
pub(super) fn times(count: Amount) -> Figure {
    match count {
        Amount { value: 1, is_estimate: false, .. } => "once".into(),
        _ => marked(format!("{} times", separated(count.value)), count),
    }
}

pub(super) fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part.min(whole) as f64 / whole.max(1) as f64)
}

pub(super) fn share_of(part: Amount, whole: u64) -> Figure {
    marked(share(part.value, whole), part)
}

bitflags::bitflags! {
    /// What stands before figures that are not exact. One figure has one at most.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(super) struct Signs: u8 {
        const ABOUT = 1;
        const AT_MOST = 2;
        const AT_LEAST = 4;
    }
}

impl From<bool> for Signs {
    fn from(is_estimate: bool) -> Self {
        if is_estimate { Self::ABOUT } else { Self::empty() }
    }
}

impl From<Amount> for Signs {
    fn from(amount: Amount) -> Self {
        match amount.bound {
            Some(Bound::Upper) => Self::AT_MOST,
            Some(Bound::Lower) => Self::AT_LEAST,
            None => amount.is_estimate.into(),
        }
    }
}

/// The text of a cell, which knows its sign.
#[derive(Clone, Default)]
pub(super) struct Figure {
    pub text: String,
    pub sign: Signs,
}

impl<T: Into<String>> From<T> for Figure {
    fn from(text: T) -> Self {
        Self { text: text.into(), sign: Signs::empty() }
    }
}

impl std::fmt::Display for Figure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}

pub(super) fn marked(text: String, sign: impl Into<Signs>) -> Figure {
    let sign = sign.into();
    let text = match sign {
        Signs::ABOUT => format!("~{text}"),
        Signs::AT_MOST => format!("≤{text}"),
        Signs::AT_LEAST => format!("≥{text}"),
        _ => text,
    };
    Figure { text, sign }
}

/// Three significant digits, and the suffix for their power of `base`.
fn scaled(mut value: f64, base: f64, suffixes: &[&str]) -> String {
    let mut power = 0;
    while value >= 999.5 && power + 1 < suffixes.len() {
        (value, power) = (value / base, power + 1);
    }
    let decimals = match value {
        _ if power == 0 && value.fract() == 0.0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => return format!("{}{}", separated(value.round() as u128), suffixes[power]),
    };
    format!("{value:.decimals$}{}", suffixes[power])
}

impl Unit {
    /// A count in full, or a time or a size in a unit that suits it.
    pub(super) fn show(self, cost: u64) -> String {
        match self {
            Self::Fraction(_) | Self::Time(_) | Self::Memory(_) if cost > 0 => {
                self.show_briefly(cost as f64)
            }
            _ => separated(cost),
        }
    }

    pub(super) fn show_amount(self, amount: Amount) -> Figure {
        marked(self.show(amount.value), amount)
    }

    /// As [`show`](Self::show), for one of so many equal parts of a sum.
    pub(super) fn show_mean(self, sum: u64, parts: u64) -> String {
        match sum.is_multiple_of(parts) {
            true => self.show(sum / parts),
            false => self.show_average(sum, parts),
        }
    }

    pub(super) fn show_change(self, change: i128) -> String {
        self.show_mean_change(change, 1)
    }

    pub(super) fn show_mean_change(self, change: i128, parts: u64) -> String {
        format!("{}{}", sign(change), self.show_mean(change.unsigned_abs() as u64, parts))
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
            Self::Count => scaled(cost, 1000.0, &["", "k", "M", "G", "T", "P", "E"]),
            Self::Fraction(parts) if cost < parts as f64 => {
                let value = cost / parts as f64;
                let leading_zeros = (-value.log10()).clamp(0.0, 9.0).ceil() as usize;
                format!("{value:.0$}", leading_zeros + 2)
            }
            Self::Fraction(parts) => Self::Count.show_briefly(cost / parts as f64),
            Self::Time(nanoseconds) => {
                scaled(cost * nanoseconds as f64, 1000.0, &[" ns", " µs", " ms", " s"])
            }
            Self::Memory(bytes) => {
                scaled(cost * bytes as f64, 1024.0, &[" B", " KiB", " MiB", " GiB", " TiB"])
            }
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
        assert_eq!(Unit::Time(1000).show(1_070_000), "1.07 s");
        assert_eq!(Unit::Time(10).show(35), "350 ns");
        assert_eq!(Unit::Time(1_000_000).show(7_200_000), "7,200 s");
        assert_eq!(Unit::Memory(1024).show(1536), "1.50 MiB");
        assert_eq!(Unit::Count.show_change(-1200), "-1,200");
    }
}
