//! The threads of a part, which its samples name, or else its header.

use bstr::BString;

use super::{Header, IndexSet, LabelSet, Overflow, Part, Stacks, Thread};

impl Header {
    /// The thread that all cost under this header is of.
    pub(crate) fn only_thread(&self) -> Option<Thread> {
        self.thread.map(|id| Thread { process: self.process, id: Some(id), ..Thread::default() })
    }
}

impl Part {
    /// The labels of its samples by their id, or only the empty set if it has no samples. If none
    /// names a thread, all get that of the header.
    pub(crate) fn label_sets(&self) -> Vec<LabelSet> {
        let mut sets = match self.samples() {
            Some(samples) => samples.label_sets().cloned().collect(),
            None => vec![LabelSet::default()],
        };
        if sets.iter().all(|set| set.thread.is_none()) {
            sets.iter_mut().for_each(|set| set.thread = self.header().only_thread());
        }
        sets
    }

    pub(crate) fn threads(&self) -> IndexSet<Thread> {
        self.label_sets().iter().filter_map(LabelSet::any_thread).collect()
    }

    /// Its thread, if it has only one.
    pub(crate) fn only_thread(&self) -> Option<Thread> {
        let mut threads = self.threads();
        threads.pop().filter(|_| threads.is_empty())
    }

    pub(crate) fn thread_name(&self) -> Option<BString> {
        self.only_thread().map(|thread| thread.name).filter(|name| !name.is_empty())
    }
}

impl Stacks {
    /// Divides all cost by a key of each sample's thread, in the order in which the keys came.
    pub(crate) fn divide_by_thread<K: Eq + std::hash::Hash>(
        &self,
        key: impl Fn(Option<Thread>) -> K,
    ) -> Result<Vec<(K, Self)>, Overflow> {
        let mut keys = IndexSet::default();
        let sets = self.samples.label_sets();
        let piece_of: Vec<_> = sets.map(|set| keys.insert_full(key(set.any_thread())).0).collect();
        let pieces = self.divide(keys.len(), |_, labels| piece_of[labels])?;
        Ok(keys.into_iter().zip(pieces).filter(|(_, stacks)| !stacks.is_empty()).collect())
    }
}
