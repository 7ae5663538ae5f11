//! How much the costs of one profile vary because they are sampled.
//!
//! A sum of random samples has the variance of its cost times the cost of one sample. That cost is
//! taken from the input, and an event without one has no noise: too much noise would let a
//! regression pass.

use rustc_hash::FxHashSet;

use crate::analysis::View;
use crate::graph::greatest_divisor;
use crate::model::{Caveat, ColdSort, Event, Header, Metric, Stacks, Tally, Unit};

/// The waits that Go, JFR and perf time one by one.
const WAITS: [&str; 7] =
    ["contentions", "delay", "blocked", "parked", "waited", "slept", "off-cpu"];

/// So many different costs share a divisor by chance in one profile of 4,000.
const ENOUGH_FOR_A_DIVISOR: usize = 12;

#[derive(Default)]
pub(super) struct Sampling {
    /// The cost of a typical sample, or 0 if costs are exact.
    pub period: f64,
    /// By stack, where samples differ in cost: the variance of its self cost.
    variances: Option<Vec<f64>>,
}

impl Sampling {
    pub(super) fn of(view: &View) -> Self {
        let (header, metric) = (view.part.header(), view.metric());
        let (event, stacks) = (metric.event(), view.part.stacks());
        if header.has(Caveat::EveryBlock)
            || header.is_uncounted(metric)
            || WAITS.iter().any(|&name| event.name == name)
        {
            return Self::default();
        }
        if let Some(period) = header.period(metric) {
            return Self::with_period(period);
        }
        match (event.unit(), stacks) {
            (Unit::Count, _) if counts_samples(event) => Self::with_period(1),
            (_, Some(stacks)) if let Some(bytes) = header.heap_period() => {
                Self::of_heap(view, stacks, bytes as f64)
            }
            (Unit::Time(size), _) if header.has(Caveat::CallCostsFromCounts) => {
                Self::with_period(Header::USUAL_GPROF_PERIOD * 1000 / size)
            }
            // Only JFR samples bytes without a period.
            (Unit::Memory(_), _) if event.name != "allocated" => Self::default(),
            (Unit::Fraction(_), _) => Self::default(),
            (_, Some(stacks)) => Self::of_counted_samples(view, stacks),
            _ if header.has(Caveat::CallsAreSamples) => Self::with_period(common_divisor(view)),
            _ => Self::default(),
        }
    }

    fn with_period(period: u64) -> Self {
        Self { period: period as f64, variances: None }
    }

    fn by_stack(view: &View, stacks: &Stacks, variance: impl Fn(&Tally) -> f64) -> Self {
        let variances = Vec::from_iter(stacks.all().map(|stack| variance(stacks.tally(stack))));
        let period = variances.iter().sum::<f64>() / view.costs().total().max(1) as f64;
        Self { period, variances: Some(variances) }
    }

    fn of_counted_samples(view: &View, stacks: &Stacks) -> Self {
        let header = view.part.header();
        let is_time = |metric: &Metric| matches!(metric.event().unit(), Unit::Time(_));
        // perf's `wall` adds exact waits to the samples of its clock.
        let waits = header.metric(b"off-cpu").filter(|_| view.metric().name() == "wall");
        let column = header.events.iter().position(|it| it.name.eq_ignore_ascii_case(b"samples"));
        let column = column.filter(|_| is_time(view.metric()));
        Self::by_stack(view, stacks, |Tally { samples, costs, .. }| {
            let waited = waits.as_ref().map_or(0, |waits| waits.of(costs));
            let cost = view.metric().of(costs).saturating_sub(waited) as f64;
            let count = match column {
                Some(column) => costs.get(column).copied().unwrap_or(0) as f64,
                // The events of a stack have one count together, and mostly one rate.
                None => (*samples as f64 / distinct_costs(costs) as f64).ceil(),
            };
            if count > 0.0 { cost * cost / count } else { 0.0 }
        })
    }

    /// A block of `size` bytes is sampled with the probability `1 - exp(-size / period)`, and then
    /// stands for the inverse of that. So large blocks are exact.
    fn of_heap(view: &View, stacks: &Stacks, period: f64) -> Self {
        let (header, name) = (view.part.header(), view.metric().name());
        let kind = name.strip_suffix(b"_space").or(name.strip_suffix(b"_objects"));
        let sibling = |suffix: &str| header.metric(&[kind?, suffix.as_bytes()].concat());
        let columns = sibling("_space").zip(sibling("_objects"));
        let counts_bytes = matches!(view.metric().event().unit(), Unit::Memory(_));
        let mut sampling = Self::by_stack(view, stacks, |Tally { costs, .. }| {
            let size = columns.as_ref().map_or(1.0, |(bytes, blocks)| {
                (bytes.of(costs) as f64 / blocks.of(costs).max(1) as f64).max(1.0)
            });
            let of_block = if counts_bytes { size } else { 1.0 };
            view.metric().of(costs) as f64 * of_block / (size / period).exp_m1()
        });
        if counts_bytes {
            sampling.period = period;
        }
        sampling
    }

    /// The variance of `cost`, which is the total of these nodes, or else of all.
    pub(super) fn variance(&self, view: &View, nodes: Option<&[usize]>, cost: u64) -> f64 {
        let Some((variances, stacked)) = self.variances.as_ref().zip(view.graph.stacked()) else {
            return cost as f64 * self.period;
        };
        let Some(nodes) = nodes else { return variances.iter().sum() };
        let (nodes, stacks) = (FxHashSet::from_iter(nodes.iter().copied()), stacked.stacks);
        let (mut is_inside, mut sum) = (vec![false; stacks.len()], 0.0);
        for (stack, variance) in stacks.all().zip(variances) {
            is_inside[stack] = nodes.contains(&stacked.node(stack))
                || stacks.parent(stack).is_some_and(|parent| is_inside[parent]);
            sum += if is_inside[stack] { *variance } else { 0.0 };
        }
        sum
    }
}

fn counts_samples(event: &Event) -> bool {
    let is_of_oprofile = event.name.len() > 4 && !event.name.iter().any(u8::is_ascii_lowercase);
    // `Hits` are those of gperftools, and stackprof describes its `Instructions` so.
    is_of_oprofile
        || event.is_named_samples()
        || event.name == "Hits"
        || event.long_name.as_ref().is_some_and(|text| text == "Samples")
}

/// A column that repeats another, as a sum of one does, has no samples of its own.
fn distinct_costs(costs: &[u64]) -> usize {
    let is_new = |&index: &usize| costs[index] > 0 && !costs[..index].contains(&costs[index]);
    (0..costs.len()).filter(is_new).count().max(1)
}

/// For samples that a writer has multiplied by their period. It is 0 if the costs do not show one.
fn common_divisor(view: &View) -> u64 {
    let mut costs = Vec::from_iter(view.graph.nodes().map(|node| view.costs().own(node)));
    costs.cold_sort();
    costs.dedup();
    match costs.iter().copied().fold(0, greatest_divisor) {
        divisor @ 2.. if costs.len() > ENOUGH_FOR_A_DIVISOR => divisor,
        _ => 0,
    }
}
