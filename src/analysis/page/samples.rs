//! The samples of a run, each with its place in the forests of all code and of the user's.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::{NodeMap, Tags};
use crate::model::{
    FunctionId, IndexSet, LabelsId, Metric, Part, Profile, Sample, SampleDetail, StackId, StackMap,
};
use crate::transform::require;

/// With more rows than this, equal samples that are close in time are joined.
const MOST_ROWS: usize = 2_000_000;

/// With more rows than this, the last digits of their times would take much of the page.
const MOST_WITH_FINE_TIMES: usize = 500_000;

/// Those digits are dropped only while the run keeps this many ticks.
const FEWEST_TICKS: u64 = 100_000;

/// Where cost arises, in the forest of each scope.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct End {
    pub all: u32,
    pub mine: u32,
    /// Whether its last function is the user's, so that the calls of it count there too.
    pub is_kept: bool,
}

pub(crate) struct Row {
    /// An index into the ends.
    pub end: u32,
    pub tag: u32,
    /// In nanoseconds since time 0.
    pub time: Option<u64>,
    /// The nanoseconds over which its cost is spread, if it reaches into another tick.
    pub length: u64,
    pub calls: u64,
    /// By event of the page.
    pub costs: SmallVec<[u64; 1]>,
}

pub(crate) struct SampleRows {
    pub ends: Vec<End>,
    /// By track and time. Those without a time come last.
    pub rows: Vec<Row>,
    /// The nanoseconds that times are multiples of, if all cost has a time.
    pub tick: Option<u64>,
    /// Whether the tick was made longer to keep the page small.
    pub is_coarse: bool,
    /// By end, until those are known: a part, a stack of it, and the last function of that.
    stacks: IndexSet<(usize, StackId, FunctionId)>,
}

impl SampleRows {
    /// From all code. [`place`](Self::place) completes them once that is stripped.
    pub(crate) fn new(parts: &[Part], tags: &Tags, metrics: &[Metric], keeps_times: bool) -> Self {
        let origin = parts.iter().filter_map(|part| part.samples()?.origin()).min();
        let origin = origin.filter(|_| keeps_times && require(parts, SampleDetail::TIMES).is_ok());
        let (mut rows, mut ends) = (Vec::new(), IndexSet::default());
        for (index, part) in parts.iter().enumerate() {
            let Some(stacks) = part.stacks() else { continue };
            let metrics: Vec<_> = metrics.iter().map(|it| it.for_part(part.header())).collect();
            let mut add = |sample: Sample, calls| {
                let time = sample.time.zip(origin).map(|(time, origin)| time.abs_diff(origin));
                rows.push(Row {
                    end: ends.insert_full((index, sample.stack, stacks.function(sample.stack))).0
                        as u32,
                    tag: tags.number(index, sample.labels),
                    time,
                    length: time.map_or(0, |_| sample.length),
                    calls,
                    costs: metrics.iter().map(|metric| metric.of(sample.costs)).collect(),
                });
            };
            stacks.samples.iter().for_each(|sample| add(sample, 0));
            for (stack, rest) in stacks.all().zip(stacks.rests()).filter(|(_, it)| !it.is_empty()) {
                add(Sample::of_sum((stack, LabelsId::NONE), &rest), rest.calls);
            }
        }
        let mut samples =
            Self { ends: Vec::new(), rows, tick: None, is_coarse: false, stacks: ends };
        samples.tick = origin.map(|_| if samples.duration() < 10_000_000 { 1 } else { 1_000 });
        samples
    }

    fn duration(&self) -> u64 {
        let end = |row: &Row| Some(row.time?.saturating_add(row.length));
        self.rows.iter().filter_map(end).max().unwrap_or(0)
    }

    /// `maps` lead from the stacks of all code to those of `stripped`.
    pub(crate) fn place(
        &mut self,
        [all, mine]: [&NodeMap; 2],
        (stripped, maps): (&Profile, &[Option<StackMap>]),
        tags: &Tags,
    ) {
        let end = |(part, stack, function): (usize, StackId, FunctionId)| {
            let charged = maps[part].as_ref().map_or(Some(stack), |map| map[stack]);
            let charged = charged.zip(stripped.parts[part].stacks());
            End {
                all: all[part][stack],
                mine: charged.map_or(0, |(charged, _)| mine[part][charged]),
                is_kept: charged.is_some_and(|(it, stacks)| stacks.function(it) == function),
            }
        };
        let ends: Vec<End> = std::mem::take(&mut self.stacks).into_iter().map(end).collect();
        self.ends.clone_from(&ends);
        self.ends.sort_unstable();
        self.ends.dedup();
        let place = |end| self.ends.partition_point(|other| other < end) as u32;
        let places: Vec<u32> = ends.iter().map(place).collect();
        self.rows.iter_mut().for_each(|row| row.end = places[row.end as usize]);
        self.join(MOST_ROWS, |tag| tags.track(tag));
    }

    /// Makes the tick as long as does no harm, and then until there are at most `most` rows, or that
    /// no longer helps.
    fn join(&mut self, most: usize, track_of: impl Fn(u32) -> usize + Sync) {
        self.join_within_ticks(&track_of);
        let duration = self.duration();
        let harmless = match self.rows.len() > MOST_WITH_FINE_TIMES {
            true => self.usual_interval().min(duration / FEWEST_TICKS),
            false => 0,
        };
        while let Some(tick) = self.tick
            && (tick <= harmless / 10 || self.rows.len() > most && tick <= duration / 1_000)
        {
            (self.tick, self.is_coarse) = (Some(10 * tick), true);
            self.join_within_ticks(&track_of);
        }
    }

    /// From one sample of a track to its next. A shorter tick leaves them in their order.
    fn usual_interval(&self) -> u64 {
        let gap = |pair: &[Row]| pair[1].time?.checked_sub(pair[0].time?);
        let mut gaps: Vec<u64> = self.rows.windows(2).filter_map(gap).collect();
        let middle = gaps.len() / 2;
        if gaps.is_empty() { 0 } else { *gaps.select_nth_unstable(middle).1 }
    }

    fn join_within_ticks(&mut self, track_of: impl Fn(u32) -> usize + Sync) {
        let tick = self.tick.unwrap_or(1);
        for Row { time, length, .. } in &mut self.rows {
            if let Some(time) = time.as_mut().filter(|time| *length <= tick - **time % tick) {
                (*time, *length) = (*time - *time % tick, 0);
            }
        }
        self.rows.par_sort_unstable_by_key(|row| {
            (row.time.is_none(), track_of(row.tag), row.time, row.length, row.tag, row.end)
        });
        self.rows.dedup_by(|next, row| {
            // Two waits may be cut differently from their sum, since a cut is rounded.
            let key = |row: &Row| (row.end, row.tag, row.time, row.length);
            let is_same = key(next) == key(row) && row.length == 0;
            if is_same {
                row.calls = row.calls.saturating_add(next.calls);
                for (sum, &cost) in row.costs.iter_mut().zip(&next.costs) {
                    *sum = sum.saturating_add(cost);
                }
            }
            is_same
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_samples_are_joined_in_longer_ticks_and_no_cost_is_lost() {
        let row = |end, time, length| Row {
            end,
            tag: 0,
            time: Some(time),
            length,
            calls: 0,
            costs: [3].into(),
        };
        let mut rows = Vec::from_iter((0..100_000).map(|it| row(it as u32 % 2, it * 1_000, 0)));
        rows.push(row(2, 99_500, 1_000));
        let (ends, stacks) = Default::default();
        let mut samples = SampleRows { ends, rows, tick: Some(1_000), is_coarse: false, stacks };
        samples.join(3_000, |_| 0);

        assert_eq!((samples.tick, samples.is_coarse), (Some(100_000), true));
        assert_eq!(samples.rows.len(), 2_001);
        assert_eq!(samples.rows.iter().map(|row| row.costs[0]).sum::<u64>(), 300_003);
        let wait = samples.rows.iter().find(|row| row.end == 2).unwrap();
        assert_eq!((wait.time, wait.length), (Some(99_500), 1_000));
    }
}
