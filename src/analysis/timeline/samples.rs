//! The timeline of samples that have times.

use std::cmp::Reverse;
use std::ops::Range;

use super::bursts::{Burst, Bursts, Step};
use super::lanes::{has_namesake, lanes, name};
use super::phases::phases;
use super::shapes::{Axis, Phase, Timeline};
use crate::analysis::View;
use crate::model::{ColdSort, IndexMap, Label, Preorder, Sample, StackId, Stacks, Thread, Unit};

const MILLISECOND: u64 = 1_000_000;

/// Only so many distinct functions of a stack, the innermost, can name a phase.
const DEEPEST: usize = 500;

/// The samples that have any cost, by thread and then by time.
struct Recording<'a> {
    view: &'a View<'a>,
    stacks: &'a Stacks,
    origin: i64,
    /// Each with its total cost.
    threads: IndexMap<Thread, u64>,
    /// By thread: the indexes of its samples.
    samples: Vec<Vec<u32>>,
}

impl Timeline {
    /// `columns_for` says how many columns there is room for beside lanes with these names.
    pub fn of_samples(view: &View, columns_for: impl Fn(&[String]) -> usize) -> Self {
        let Some(recording) = Recording::new(view) else { return Self::default() };
        let (mut lanes, lane_of) = lanes(&recording.threads);
        let names: Vec<_> = lanes.iter().map(|lane| lane.name.clone()).collect();
        let interval = recording.usual_interval();
        let axis = recording.axis(columns_for(&names), interval);
        for lane in &mut lanes {
            lane.costs = vec![0; axis.columns];
        }
        for (thread, &lane) in lane_of.iter().enumerate() {
            for sample in recording.of_thread(thread) {
                let span = recording.span(&sample);
                for column in axis.column_of(span.start)..=axis.column_of(span.end - 1) {
                    let start = axis.start + column as u64 * axis.step;
                    let cost = &mut lanes[lane].costs[column];
                    *cost = cost.saturating_add(
                        recording.cost_within(&sample, start..start.saturating_add(axis.step)),
                    );
                }
            }
        }
        let (phases, phases_left_out) = phases(view, recording.bursts(interval), 15 * MILLISECOND);
        let mut phases: Vec<_> = phases.iter().map(|burst| recording.phase(burst)).collect();
        phases.cold_sort_by_key(|phase| Reverse(phase.cost));
        Self { axis, lanes, phases, phases_left_out }
    }
}

impl<'a> Recording<'a> {
    fn new(view: &'a View<'a>) -> Option<Self> {
        let stacks = view.part.stacks()?;
        let (sets, mut threads) = (view.part.label_sets(), IndexMap::<Thread, u64>::default());
        let (mut thread_of, mut samples) = (vec![None; sets.len()], Vec::<Vec<u32>>::new());
        for index in stacks.samples.timed() {
            let sample = stacks.samples.get(index);
            let cost @ 1.. = view.metric().of(sample.costs) else { continue };
            let thread = *thread_of[sample.labels].get_or_insert_with(|| {
                let entry = threads.entry(sets[sample.labels].any_thread().unwrap_or_default());
                let thread = entry.index();
                entry.or_default();
                thread
            });
            threads[thread] = threads[thread].saturating_add(cost);
            samples.resize_with(threads.len(), Vec::new);
            samples[thread].push(index.try_into().expect("memory runs out before 2^32 samples"));
        }
        for indexes in &mut samples {
            indexes.sort_by_key(|&index| stacks.samples.get(index as usize).time);
        }
        let origin = stacks.samples.origin().filter(|_| !threads.is_empty())?;
        Some(Self { view, stacks, origin, threads, samples })
    }

    fn of_thread(&self, thread: usize) -> impl Iterator<Item = Sample<'a>> + Clone {
        self.samples[thread].iter().map(|&index| self.stacks.samples.get(index as usize))
    }

    fn all(&self) -> impl Iterator<Item = Sample<'a>> {
        (0..self.samples.len()).flat_map(|thread| self.of_thread(thread))
    }

    /// Since time 0. It is never empty.
    fn span(&self, sample: &Sample) -> Range<u64> {
        let start = sample.time.map_or(0, |time| time.abs_diff(self.origin)).min(u64::MAX - 1);
        start..start.saturating_add(sample.length.max(1))
    }

    fn cost_within(&self, sample: &Sample, span: Range<u64>) -> u64 {
        let on_clock = |time: u64| i128::from(self.origin) + i128::from(time);
        sample.cost_within(
            self.view.metric().of(sample.costs),
            on_clock(span.start)..on_clock(span.end),
        )
    }

    /// The usual time from one sample of a thread to its next.
    fn usual_interval(&self) -> u64 {
        let intervals = |thread| {
            let spans = self.of_thread(thread).map(|sample| self.span(&sample));
            spans
                .clone()
                .zip(spans.skip(1))
                .map(|(first, next)| next.start.saturating_sub(first.end))
        };
        median((0..self.samples.len()).flat_map(intervals).collect()).unwrap_or(0)
    }

    /// Ten columns are a round time, and one is long enough to hold a sample.
    fn axis(&self, most_columns: usize, interval: u64) -> Axis {
        let spans = || self.all().map(|sample| self.span(&sample));
        let first = spans().map(|span| span.start).min().unwrap_or(0);
        let last = spans().map(|span| span.end - 1).max().unwrap_or(0);
        let shortest = interval.min((last - first) / 10);
        let powers = std::iter::successors(Some(10_u64), |power| power.checked_mul(10));
        let steps = powers.flat_map(|power| {
            [10, 12, 15, 20, 25, 30, 40, 50, 60, 80].map(|it| (power / 10).saturating_mul(it))
        });
        let axis = |step: u64| {
            let start = first - first % step;
            Axis {
                start,
                step,
                columns: ((last - start) / step).saturating_add(1) as usize,
                rows_of_dumps: None,
            }
        };
        let fitting =
            steps.filter(|&step| step >= shortest).map(axis).find(|it| it.columns <= most_columns);
        fitting.unwrap_or_else(|| axis(u64::MAX))
    }

    fn bursts(&self, interval: u64) -> Bursts {
        let (view, size_of) = (self.view, self.size_of_a_sample());
        // A busy machine takes the CPU from a thread for some tens of milliseconds.
        let longest_pause = interval.saturating_mul(10).max(30 * MILLISECOND);
        let mut bursts = Bursts::new(view.graph.nodes().len(), Some(longest_pause));
        // The function in which a thread loses its CPU is chance.
        let is_preempted =
            self.stacks.samples.label_sets().map(|set| set.labels.contains(&Label::of_wait(true)));
        let is_preempted: Vec<bool> = is_preempted.collect();
        let functions = DistinctFunctions::new(view, self.stacks);
        for thread in 0..self.samples.len() {
            for sample in self.of_thread(thread).filter(|sample| !is_preempted[sample.labels]) {
                let step = Step { span: self.span(&sample), size: size_of(&sample) };
                let hits = functions.on(sample.stack).take(DEEPEST);
                bursts.add_step(&step, hits.map(|(node, depth)| (node, depth, step.size)));
            }
            bursts.end_thread();
        }
        bursts
    }

    /// A sample counts as one, unless it is far cheaper than most. A long wait counts as the
    /// samples that would fit into it.
    fn size_of_a_sample(&self) -> impl Fn(&Sample) -> f64 {
        let metric = self.view.metric();
        let costs = |has_length: bool| {
            let samples = self.all().filter(|sample| (sample.length > 0) == has_length);
            median(samples.map(|sample| metric.of(sample.costs)).collect())
        };
        let usual = costs(false).or_else(|| costs(true)).unwrap_or(1) as f64;
        let usual_length = match metric.event().unit() {
            Unit::Time(nanoseconds) => (usual * nanoseconds as f64).max(MILLISECOND as f64),
            _ => f64::INFINITY,
        };
        move |sample| {
            let by_cost = (2.0 * metric.of(sample.costs) as f64 / usual).min(1.0);
            by_cost.max(sample.length as f64 / usual_length)
        }
    }

    /// Its span gets the fewest digits that select the same cost.
    fn phase(&self, burst: &Burst) -> Phase {
        let rounded = |unit: u64| {
            burst.span.start / unit * unit..burst.span.end.div_ceil(unit).saturating_mul(unit)
        };
        let widest = rounded(MILLISECOND);
        let is_near = |sample: &Sample| self.cost_within(sample, widest.clone()) > 0;
        let near: Vec<_> = self.of_thread(burst.thread).filter(is_near).collect();
        let cost_of = |span: &Range<u64>| {
            near.iter()
                .map(|sample| self.cost_within(sample, span.clone()))
                .fold(0, u64::saturating_add)
        };
        let spans = [MILLISECOND, 100_000, 10_000, 1_000].map(rounded);
        let exact = cost_of(&burst.span);
        let span = spans.iter().find(|span| cost_of(span) == exact).unwrap_or(&spans[3]).clone();
        let thread = &self.threads.keys()[burst.thread];
        Phase {
            cost: cost_of(&span),
            span,
            thread: thread.clone(),
            thread_name: name(thread),
            needs_id: !thread.name.is_empty() && has_namesake(thread, self.threads.keys()),
            node: burst.node,
        }
    }
}

/// The functions on each stack, without those that a recursion repeats.
struct DistinctFunctions {
    /// By stack: the index of its innermost link.
    innermost: Vec<Option<u32>>,
    /// A node, its depth, and the link outside it.
    links: Vec<(usize, usize, Option<u32>)>,
}

impl DistinctFunctions {
    fn new(view: &View, stacks: &Stacks) -> Self {
        let mut first_of = vec![None; stacks.len()];
        for (stack, node) in
            Preorder::new(stacks).outermost(|it| view.graph.node(stacks.function(it)))
        {
            first_of[stack] = Some(node);
        }
        let (mut innermost, mut links) =
            (Vec::with_capacity(stacks.len()), Vec::<(_, usize, _)>::new());
        for stack in stacks.all() {
            let outer: Option<u32> = stacks.parent(stack).and_then(|parent| innermost[parent]);
            innermost.push(first_of[stack].map_or(outer, |node| {
                links.push((node, outer.map_or(0, |outer| links[outer as usize].1 + 1), outer));
                Some(links.len() as u32 - 1)
            }));
        }
        Self { innermost, links }
    }

    /// Each node with its depth, the innermost first.
    fn on(&self, stack: StackId) -> impl Iterator<Item = (usize, usize)> {
        let link = |index: Option<u32>| index.map(|index| self.links[index as usize]);
        std::iter::successors(link(self.innermost[stack]), move |&(_, _, outer)| link(outer))
            .map(|(node, depth, _)| (node, depth))
    }
}

pub(super) fn median(mut values: Vec<u64>) -> Option<u64> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable(middle).1)
}
