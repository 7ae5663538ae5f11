//! Ranges of time, as they are typed and shown: `1.2s..1.4s`, `300ms..`, `..2`.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::model::ColdSort;

const SECOND: u64 = 1_000_000_000;

/// Nanoseconds since time 0, from the first up to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TimeRange {
    pub from: u64,
    pub to: Option<u64>,
}

impl TimeRange {
    /// The same times in order and apart, on a clock that shows `origin` at time 0.
    pub(super) fn united(ranges: &[Self], origin: i64) -> Vec<Range<i128>> {
        let on_clock = |time: u64| i128::from(origin) + i128::from(time);
        let ranges = ranges
            .iter()
            .map(|it| on_clock(it.from)..it.to.map_or(i128::from(i64::MAX) << 8, on_clock));
        let mut ranges: Vec<_> = ranges.collect();
        ranges.cold_sort_by_key(|range| range.start);
        ranges.dedup_by(|next, range| {
            let touches = next.start <= range.end;
            range.end = if touches { range.end.max(next.end) } else { range.end };
            touches
        });
        ranges
    }
}

impl FromStr for TimeRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "expected FROM..TO, such as 1.2s..1.4s, 300ms.. or ..2";
        let (from, to) = text.split_once("..").filter(|_| !text.contains("...")).ok_or(FORM)?;
        let time = |text: &str| match text.trim() {
            "" => Ok(None),
            text => nanoseconds(text).map(Some).ok_or(FORM),
        };
        let (from, to) = (time(from)?.unwrap_or(0), time(to)?);
        if to.is_some_and(|to| to <= from) {
            return Err("TO must be later than FROM; a number without a unit is seconds");
        }
        Ok(Self { from, to })
    }
}

fn nanoseconds(text: &str) -> Option<u64> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[number.len()..] {
        "ns" => 1,
        "us" | "µs" => 1_000,
        "ms" => 1_000_000,
        "s" | "" => SECOND,
        "min" => 60 * SECOND,
        _ => return None,
    };
    let time = number.trim_end().parse::<f64>().ok()? * unit as f64;
    (0.0..u64::MAX as f64).contains(&time).then(|| time.round() as u64)
}

/// `1.25s`, with all the digits that it needs.
pub(crate) fn seconds(nanoseconds: u64) -> String {
    let text = format!("{}.{:09}", nanoseconds / SECOND, nanoseconds % SECOND);
    format!("{}s", text.trim_end_matches('0').trim_end_matches('.'))
}

impl fmt::Display for TimeRange {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}..{}", seconds(self.from), self.to.map(seconds).unwrap_or_default())
    }
}
