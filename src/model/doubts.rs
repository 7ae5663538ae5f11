//! Which figures of an event are estimates throughout a part, because of what its writer did.

use bstr::{BStr, ByteSlice};

use super::{Caveat, Event, Header, Metric, Topic};

impl Header {
    /// Whether the costs of calls were not measured in this event, or contradict the rest.
    pub(crate) fn has_estimated_calls(&self, metric: &Metric) -> bool {
        self.names_event(Topic::EstimatedEvent, metric)
            || self.names_event(Topic::EstimatedCalls, metric)
    }

    /// Whether every self cost is an estimate. A filter moves cost along the calls.
    pub(crate) fn has_estimated_selves(&self, metric: &Metric) -> bool {
        self.names_event(Topic::EstimatedEvent, metric)
            || self.has_moved_cost() && self.has_unsound_calls(metric)
            || self.has_unsound_selection(metric)
    }

    /// Whether the sum of all self costs is an estimate.
    pub(crate) fn has_estimated_total(&self, metric: &Metric) -> bool {
        self.has(Caveat::SelectionEstimated)
            || self.names_event(Topic::EstimatedEvent, metric)
            || self.has_unsound_selection(metric)
    }

    /// Whether the cost of a whole stack is an estimate, in any event.
    pub(crate) fn has_estimated_paths(&self) -> bool {
        self.has(Caveat::EstimatedStacks)
            || self.has(Caveat::SharedTurns)
            || self.notes(Topic::EstimatedEvent).next().is_some()
    }

    /// The same for any event.
    pub(crate) fn has_any_estimated_total(&self) -> bool {
        self.metrics().any(|metric| self.has_estimated_total(&metric))
    }

    /// Whether totals are lower bounds.
    pub(crate) fn lacks_calls(&self) -> bool {
        [Caveat::CallsMissing, Caveat::CallersLost, Caveat::FramesSkipped]
            .iter()
            .any(|&it| self.has(it))
    }

    /// Whether self costs can only be too low: a strip could not hand all cost to its callers.
    pub(crate) fn has_low_selves(&self, metric: &Metric) -> bool {
        self.has(Caveat::CallersLost)
            && self.has(Caveat::ChargedToCallers)
            && !(self.is_selected_by_function()
                || self.has(Caveat::FramesSkipped)
                || self.has(Caveat::SelfCostsEstimated)
                || self.has_estimated_calls(metric))
    }

    /// Whether a strip has charged the cost of removed code to other functions.
    pub(crate) fn has_moved_cost(&self) -> bool {
        self.has(Caveat::ChargedToCallers) || self.has(Caveat::ChargedToLibraries)
    }

    pub(crate) fn is_stripped(&self) -> bool {
        self.has_moved_cost() || self.has(Caveat::CostDiscarded)
    }

    /// One for each column.
    pub(crate) fn metrics(&self) -> impl Iterator<Item = Metric> {
        (0..self.events.len()).map(|column| Metric::of_column(self, column))
    }

    /// Threads, times and labels are chosen without a look at the stacks.
    fn is_selected_by_function(&self) -> bool {
        let has_option =
            |text: &BStr| ["focus ", "ignore ", "hide "].iter().any(|it| text.contains_str(it));
        self.notes(Topic::Selected).any(has_option)
    }

    fn has_unsound_selection(&self, metric: &Metric) -> bool {
        self.is_selected_by_function()
            && (self.has_unsound_calls(metric) || self.has(Caveat::SharedTurns))
    }

    fn has_unsound_calls(&self, metric: &Metric) -> bool {
        self.lacks_calls() || self.names_event(Topic::EstimatedCalls, metric)
    }

    /// A sum may have changed the unit in an event's name.
    fn names_event(&self, topic: Topic, metric: &Metric) -> bool {
        self.notes(topic).map(Event::new).any(|named| {
            let mut events = metric.columns().filter_map(|column| self.events.get(column));
            events.any(|event| event.quantity() == named.quantity())
        })
    }
}
