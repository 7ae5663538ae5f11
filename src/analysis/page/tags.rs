//! Whose each sample or part is: its thread, its labels and its row in the list of parts.

use bstr::BString;

use crate::model::{IndexSet, LabelSet, LabelsId, Part, RowId, Thread};

/// A line of the timeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Track {
    /// Without its process, as `--thread` takes it.
    Thread(Thread),
    /// The dumps of a run whose threads are not told apart, with its program.
    Process(u64, Option<BString>),
    /// A row of the list of parts, with its program.
    Part(usize, Option<BString>),
    /// Cost of which none of that is known.
    Rest,
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Tag {
    pub track: usize,
    /// In the list of parts, where the page can select by that.
    pub row: Option<usize>,
    pub labels: LabelSet,
}

#[derive(Default)]
pub(crate) struct Tags {
    pub tracks: IndexSet<Track>,
    pub all: IndexSet<Tag>,
    /// By part and by the id of its labels.
    numbers: Vec<Vec<u32>>,
}

impl Tags {
    /// One for each set of labels. `keep` takes out of a set what must not get into the page.
    pub(crate) fn of_samples(parts: &[Part], keep: impl Fn(&mut LabelSet)) -> Self {
        // The list of parts has a row for each thread, and here those may have been added up.
        let names_threads = |part: &Part| {
            part.samples().is_some_and(|it| it.label_sets().any(|set| set.thread.is_some()))
        };
        Self::new(parts, !parts.iter().any(names_threads), |part| {
            let mut sets = part.label_sets();
            sets.iter_mut().for_each(&keep);
            sets
        })
    }

    /// One for each part, in their order.
    pub(crate) fn of_parts(parts: &[Part]) -> Self {
        Self::new(parts, true, |part| {
            vec![LabelSet { thread: part.only_thread(), labels: Vec::new() }]
        })
    }

    fn new(parts: &[Part], has_rows: bool, sets_of: impl Fn(&Part) -> Vec<LabelSet>) -> Self {
        let mut tags = Self::default();
        for (part, place) in parts.iter().zip(1..) {
            let (header, row) = (part.header(), part.header().row.unwrap_or(place));
            let without_thread = match header.process {
                _ if !has_rows || parts.len() == 1 => Track::Rest,
                Some(process) => Track::Process(process, header.command.clone()),
                None => Track::Part(row, header.command.clone()),
            };
            let number = |labels: LabelSet| {
                let track = match labels.any_thread() {
                    Some(thread) => Track::Thread(Thread { process: None, ..thread }),
                    None => without_thread.clone(),
                };
                let (track, row) = (tags.tracks.insert_full(track).0, has_rows.then_some(row));
                tags.all.insert_full(Tag { track, row, labels }).0 as u32
            };
            let numbers = sets_of(part).into_iter().map(number).collect();
            tags.numbers.push(numbers);
        }
        tags
    }

    /// The track of a thread as the timeline of the report knows it.
    pub(crate) fn track_of(&self, thread: &Thread) -> Option<usize> {
        let is_its_process =
            |track: &Track| matches!(track, &Track::Process(id, _) if thread.process == Some(id));
        let own =
            self.tracks.get_index_of(&Track::Thread(Thread { process: None, ..thread.clone() }));
        own.or_else(|| self.tracks.iter().position(is_its_process))
    }

    pub(super) fn number(&self, part: usize, labels: LabelsId) -> u32 {
        self.numbers[part][labels.index()]
    }

    pub(super) fn track(&self, tag: u32) -> usize {
        self.all[tag as usize].track
    }
}
