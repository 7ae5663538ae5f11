//! What a page cannot add up, and so shows of the whole profile: the graph, causes and `--why`.

use crate::analysis::{
    Answer, Causes, Contexts, Diff, DrawOptions, Drawing, Order, Timeline, View, why,
};

/// Limits the work for all `--why` answers. Each takes a pass over its chain of callers, which
/// may be the whole profile.
const EFFORT_FOR_ANSWERS: usize = 2_000_000;

/// For one scope and event.
pub(crate) struct Overview<'a> {
    pub view: &'a View<'a>,
    pub drawing: Drawing,
    pub timeline: Timeline,
    pub comparison: Option<(Diff<'a>, Causes<'a>)>,
}

impl<'a> Overview<'a> {
    pub(crate) fn new(view: &'a View<'a>, old: Option<&'a View<'a>>, timeline: Timeline) -> Self {
        let comparison = old.map(|old| {
            let diff = Diff::new(old, view, false, false);
            let causes = diff.causes(false);
            (diff, causes)
        });
        Self { view, drawing: Drawing::new(view, &DrawOptions::usual(view)), timeline, comparison }
    }
}

/// Where the calls of each node multiply, for the costliest that the effort allows.
pub(crate) fn answers(view: &View, contexts: &Contexts) -> Vec<(usize, Answer)> {
    let nodes = view.first(view.graph.nodes().collect(), Order::Total, usize::MAX);
    why::answers(view, contexts, nodes.into_iter(), EFFORT_FOR_ANSWERS)
}
