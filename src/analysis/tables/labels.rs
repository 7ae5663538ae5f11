//! Cost by thread, or by the value of a label.

use bstr::BString;

use super::groups::{Group, GroupBy, sort_groups};
use crate::analysis::View;
use crate::model::{FunctionId, IndexMap, LabelSet, Metric, Part, Sample, SampleDetail};

/// The name of the cost that has no thread, or not the label.
pub const NO_VALUE: &str = "(none)";

/// What the rows of a table of groups are.
#[derive(Clone)]
pub enum GroupKey {
    Code(GroupBy),
    Thread,
    Label(BString),
}

impl GroupKey {
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Code(by) => by.noun(),
            Self::Thread => "thread name",
            Self::Label(_) => "value",
        }
    }

    pub fn heading(&self) -> &[u8] {
        match self {
            Self::Code(by) => by.noun().as_bytes(),
            Self::Thread => b"thread",
            Self::Label(key) => key,
        }
    }

    /// What a reader must keep for it.
    pub(crate) fn detail(&self) -> SampleDetail {
        match self {
            Self::Code(_) => SampleDetail::NONE,
            Self::Thread => SampleDetail::THREADS,
            Self::Label(key) => SampleDetail::of_key(key),
        }
    }

    /// Several values of one key are one group, so that the groups add up to the total.
    fn name(&self, set: &LabelSet) -> Vec<u8> {
        let name = match self {
            Self::Label(key) => bstr::join(", ", set.values(key)),
            _ => set.any_thread().map(|thread| thread.shown_name().into()).unwrap_or_default(),
        };
        if name.is_empty() { NO_VALUE.into() } else { name }
    }
}

/// `view` is of the sum of `parts`. A group's members are the functions with self cost in it.
pub fn groups_of_samples(view: &View, parts: &[Part], key: &GroupKey) -> Vec<Group> {
    let mut groups: IndexMap<Vec<u8>, Group> = IndexMap::default();
    for part in parts {
        let metrics: Vec<Metric> =
            view.measures.iter().map(|it| it.metric.for_part(part.header())).collect();
        let place = |set: &LabelSet| {
            let entry = groups.entry(key.name(set));
            let (index, name) = (entry.index(), entry.key().clone());
            entry.or_insert_with(|| Group {
                name,
                members: Vec::new(),
                own: vec![0; metrics.len()],
            });
            index
        };
        let places: Vec<usize> = part.label_sets().iter().map(place).collect();
        let mut add = |place: usize, function: FunctionId, costs: &[u64]| {
            let Group { members, own, .. } = &mut groups[place];
            members
                .extend(view.graph.node(function).filter(|_| costs.iter().any(|&cost| cost > 0)));
            for (own, metric) in own.iter_mut().zip(&metrics) {
                *own = own.saturating_add(metric.of(costs));
            }
        };
        let Some(stacks) = part.stacks() else {
            part.bodies().for_each(|(function, body)| add(places[0], function, &body.self_cost()));
            continue;
        };
        let rests = stacks.sums_by_labels(|_| false);
        let rests = rests.iter().map(|(&key, sum)| Sample::of_sum(key, sum));
        for sample in stacks.samples.iter().chain(rests) {
            add(places[sample.labels], stacks.function(sample.stack), sample.costs);
        }
    }
    let mut groups: Vec<Group> = groups.into_values().filter(|it| !it.members.is_empty()).collect();
    for group in &mut groups {
        group.members.sort_unstable();
        group.members.dedup();
    }
    sort_groups(&mut groups);
    groups
}
