//! The descriptions in a header that these tools write, and understand when they read them.

use std::collections::BTreeSet;

use bstr::{BStr, BString, ByteSlice};

use super::Header;

/// A description that changes how figures are to be read. If one part has it, so has any sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caveat {
    /// The count of a call is a number of samples.
    CallsAreSamples,
    /// No call's cost was measured: all were worked out from self costs and call counts.
    CallCostsFromCounts,
    /// Some self costs hold estimated shares of removed code.
    SelfCostsEstimated,
    /// Code was removed, and its cost charged to its callers.
    ChargedToCallers,
    /// Code was removed, and its cost gathered in one function per library.
    ChargedToLibraries,
    /// Code was removed together with its cost.
    CostDiscarded,
    /// Some samples lie in a bin that two functions share, and were divided by its bytes.
    SharedBins,
    /// The stacks were not measured, but worked out from pairs of caller and callee.
    EstimatedStacks,
    /// Some costs were negative, and count as 0.
    NegativeCosts,
    /// An input was cut short, or some of its cost is known to be missing.
    Incomplete,
    /// A selection has shared out the self costs of some functions.
    SelectionShared,
    /// How much cost a selection holds is an estimate.
    SelectionEstimated,
    /// The writer has lost some calls, so totals are lower bounds.
    CallsMissing,
    /// The self cost of each line is exact, but which samples it belongs to is a guess.
    SharedLines,
    /// Each function's costs are exact, but in which turn of its fiber they arose is a guess.
    SharedTurns,
    /// Some stacks lack their outer frames, so totals are lower bounds.
    CallersLost,
    /// Some stacks skip frames, so totals are lower bounds, and a frame's caller may be false.
    FramesSkipped,
    /// Each function's self cost is exact, but how it divides among its lines is an estimate.
    EstimatedLines,
    /// The samples are all blocks of the heap, so their costs have no sampling noise.
    EveryBlock,
    /// The event `peak` is of a snapshot that may have missed the peak, or its stacks.
    PeakMissed,
    /// The event `peak` adds up the peaks of several runs.
    SumOfPeaks,
}

impl Caveat {
    const ALL: [Self; 21] = [
        Self::CallsAreSamples,
        Self::CallCostsFromCounts,
        Self::SelfCostsEstimated,
        Self::ChargedToCallers,
        Self::ChargedToLibraries,
        Self::CostDiscarded,
        Self::SharedBins,
        Self::EstimatedStacks,
        Self::NegativeCosts,
        Self::Incomplete,
        Self::SelectionShared,
        Self::SelectionEstimated,
        Self::CallsMissing,
        Self::SharedLines,
        Self::SharedTurns,
        Self::CallersLost,
        Self::FramesSkipped,
        Self::EstimatedLines,
        Self::EveryBlock,
        Self::PeakMissed,
        Self::SumOfPeaks,
    ];

    /// The text of its `desc:` line. Stored profiles hold these, so they never change.
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::CallsAreSamples => "Calls: counts are samples, not calls",
            Self::CallCostsFromCounts => "Call costs: shared out by call count, not measured",
            Self::SelfCostsEstimated => "Self costs: include estimated shares of removed code",
            Self::ChargedToCallers => "Stripped: removed code is charged to its caller",
            Self::ChargedToLibraries => "Stripped: removed code is charged to its library",
            Self::CostDiscarded => "Stripped: the cost of removed code is discarded",
            Self::SharedBins => "Self costs: samples on the border of two functions are shared out",
            Self::EstimatedStacks => {
                "Stacks: estimated shares, made from pairs of caller and callee"
            }
            Self::NegativeCosts => "Self costs: negative ones count as 0",
            Self::Incomplete => "Incomplete: an input was cut short, or has lost some of its cost",
            Self::SelectionShared => "Self costs: include estimated shares of the selection",
            Self::SelectionEstimated => "Total: that of the selection is an estimate",
            Self::CallsMissing => "Calls: some are missing, so totals are lower bounds",
            Self::SharedLines => "Lines: shared out among the samples of their function",
            Self::SharedTurns => "Stacks: self costs are shared out among the turns of their fiber",
            Self::CallersLost => {
                "Stacks: some lack their outer callers, so totals are lower bounds"
            }
            Self::FramesSkipped => "Stacks: some skip frames, so totals are lower bounds",
            Self::EstimatedLines => "Lines: estimated shares of their function's self cost",
            Self::EveryBlock => "Samples: every block was recorded",
            Self::PeakMissed => "Peak: that of the largest snapshot, which Massif did not mark",
            Self::SumOfPeaks => "Peak: a sum of the peaks of several runs, which is no peak",
        }
    }
}

/// What a description with a text of its own is about. If one part has it, so has any sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    /// The path of an object whose code had no names when it was removed.
    RemovedNameless,
    /// Which files were read besides those that were named.
    Run,
    /// The [`Dumps`](super::Dumps) of a run that is not whole.
    Dumps,
    /// The patterns of a selection.
    Selected,
    /// An event in which the input contradicts itself.
    EstimatedEvent,
    /// An event in which the costs of calls were not measured.
    EstimatedCalls,
    /// The command that records whole stacks, if that is not perf.
    DeeperStacks,
    /// A script whose source map holds the text of its sources.
    MappedScript,
    /// The size of the heap at its peak, before any filter.
    Peak,
    /// An event, and what each sample adds to it.
    Period,
    /// The mean distance between two samples of the heap.
    HeapPeriod,
    /// An event whose stacks do not count samples.
    Uncounted,
}

impl Topic {
    const ALL: [Self; 12] = [
        Self::RemovedNameless,
        Self::Run,
        Self::Dumps,
        Self::Selected,
        Self::EstimatedEvent,
        Self::EstimatedCalls,
        Self::DeeperStacks,
        Self::MappedScript,
        Self::Peak,
        Self::Period,
        Self::HeapPeriod,
        Self::Uncounted,
    ];

    /// The start of its `desc:` line. Stored profiles hold these, so they never change.
    fn prefix(self) -> &'static str {
        match self {
            Self::RemovedNameless => "Stripped without names: ",
            Self::Run => "Run: ",
            Self::Dumps => "Dumps: ",
            Self::Selected => "Selected: ",
            Self::EstimatedEvent => "All costs are estimates in: ",
            Self::EstimatedCalls => "Call costs are estimates in: ",
            Self::DeeperStacks => "Deeper stacks with: ",
            Self::MappedScript => "Sources are in the map of: ",
            Self::Peak => "Peak of the heap: ",
            Self::Period => "Sampling period: ",
            Self::HeapPeriod => "Heap sampled every: ",
            Self::Uncounted => "No count of samples in: ",
        }
    }
}

impl Header {
    /// Whether a caveat applies.
    pub fn has(&self, caveat: Caveat) -> bool {
        self.descriptions.iter().any(|text| text == caveat.description())
    }

    /// Makes a caveat apply.
    pub fn add(&mut self, caveat: Caveat) {
        if !self.has(caveat) {
            // In the order of a sum, so that it does not show whether parts were added up.
            let later = Caveat::ALL.iter().skip_while(|&&it| it != caveat);
            let is_later = |text: &BString| later.clone().any(|it| text == it.description());
            let at = self.descriptions.iter().position(is_later).unwrap_or(self.descriptions.len());
            self.descriptions.insert(at, caveat.description().into());
        }
    }

    /// What the descriptions say on a topic.
    pub(crate) fn notes(&self, topic: Topic) -> impl Iterator<Item = &BStr> {
        let texts = self.descriptions.iter();
        texts.filter_map(move |text| text.strip_prefix(topic.prefix().as_bytes())).map(BStr::new)
    }

    pub(crate) fn add_note(&mut self, topic: Topic, text: &[u8]) {
        if self.notes(topic).all(|known| known != text) {
            self.descriptions.push([topic.prefix().as_bytes(), text].concat().into());
        }
    }

    pub(crate) fn is_selected(&self) -> bool {
        self.notes(Topic::Selected).next().is_some()
    }

    pub(super) fn set_notes(&mut self, topic: Topic, texts: impl Iterator<Item = String>) {
        self.descriptions.retain(|text| !text.starts_with_str(topic.prefix()));
        self.descriptions.extend(texts.map(|text| format!("{}{text}", topic.prefix()).into()));
    }

    /// The number of dumps in a run of Callgrind, if there were several and this is only the last.
    pub(crate) fn dumps_if_only_last(&self) -> Option<u64> {
        let has = |start: &str| self.descriptions.iter().any(|text| text.starts_with_str(start));
        // Filters renumber parts, so the number alone does not prove earlier dumps.
        let starts_late = has("Timerange: Basic block ") && !has("Timerange: Basic block 0 ");
        let was_chosen = self.notes(Topic::Selected).any(|text| text.starts_with(b"part "));
        self.dump.filter(|&number| number > 1 && starts_late && self.ends_its_run() && !was_chosen)
    }

    /// The basic blocks that a dump of Callgrind covers. Unlike its number, no filter changes them.
    pub(crate) fn time_range(&self) -> Option<&[u8]> {
        self.descriptions.iter().find_map(|text| text.strip_prefix(b"Timerange: "))
    }

    /// What made Callgrind write this dump.
    pub(crate) fn trigger(&self) -> Option<&[u8]> {
        self.descriptions.iter().find_map(|text| text.strip_prefix(b"Trigger: "))
    }

    /// Whether Callgrind wrote this dump when the program ended.
    pub(crate) fn ends_its_run(&self) -> bool {
        self.trigger().is_some_and(|trigger| trigger.starts_with(b"Program termination"))
    }

    /// Keeps the free descriptions that `others` has too, and the caveats and notes of both. Those
    /// come last and in a fixed order, so that the order of a sum's parts does not show.
    pub(super) fn unite_descriptions(&mut self, others: &[BString]) {
        let place = |text: &BString| {
            let is_note = Topic::ALL.iter().any(|topic| text.starts_with_str(topic.prefix()));
            let caveat = Caveat::ALL.iter().position(|caveat| text == caveat.description());
            Some((caveat.or(is_note.then_some(usize::MAX))?, text.clone()))
        };
        let united: BTreeSet<_> =
            self.descriptions.iter().chain(others).filter_map(place).collect();
        self.descriptions.retain(|text| place(text).is_none() && others.contains(text));
        self.descriptions.extend(united.into_iter().map(|(_, text)| text));
    }
}
