//! What a sample says about itself besides its stack: its thread, and the labels that a program
//! set.

use bstr::{BString, ByteSlice};

use super::ColdSort;

/// A thread of a sampled program.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Thread {
    pub process: Option<u64>,
    pub id: Option<u64>,
    /// The last name that it had. It may be empty.
    pub name: BString,
}

impl Thread {
    /// The keys of the labels that stand for its name, its id and its process.
    pub(crate) const KEYS: [&str; 3] = ["thread", "tid", "pid"];

    /// Its name, or else its id.
    pub(crate) fn shown_name(&self) -> BString {
        match self.id {
            Some(id) if self.name.is_empty() => id.to_string().into(),
            _ => self.name.clone(),
        }
    }

    /// For `--thread`: its name, or its id if that name would take others too.
    pub(crate) fn as_argument(&self, has_namesake: bool) -> BString {
        match self.id {
            Some(id) if has_namesake || self.name.find_byteset(b"*?").is_some() => {
                id.to_string().into()
            }
            _ => self.shown_name(),
        }
    }

    pub(crate) fn as_labels(&self) -> impl Iterator<Item = Label> + use<> {
        let [name_key, id_key, process_key] = Self::KEYS;
        let name = Label { key: name_key.into(), value: self.shown_name(), unit: None };
        let ids = [(id_key, self.id), (process_key, self.process)].map(|(key, id)| {
            let value = id?.to_string().into();
            Some(Label { key: key.into(), value, unit: Some(BString::default()) })
        });
        Some(name)
            .filter(|name| !name.value.is_empty())
            .into_iter()
            .chain(ids.into_iter().flatten())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Label {
    pub key: BString,
    pub value: BString,
    /// Set, perhaps to the empty text, if the value is a number. pprof tells those from texts.
    pub unit: Option<BString>,
}

impl Label {
    /// A thread that was preempted could have run on.
    pub(crate) fn of_wait(is_preempted: bool) -> Self {
        let value = if is_preempted { "preempted" } else { "blocked" };
        Self { key: "state".into(), value: value.into(), unit: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LabelSet {
    pub thread: Option<Thread>,
    /// Sorted. A key may have several values.
    pub labels: Vec<Label>,
}

impl LabelSet {
    pub(crate) fn of_thread(thread: Thread) -> Self {
        Self { thread: Some(thread), labels: Vec::new() }
    }

    /// The inverse of [`all`](Self::all). Only a numeric `tid` shows that labels stand for a
    /// thread.
    pub(crate) fn of_labels(mut labels: Vec<Label>) -> Self {
        let [name_key, id_key, process_key] = Thread::KEYS;
        let number =
            |label: &Label| label.unit.as_ref().and(label.value.to_str().ok()?.parse().ok());
        let mut take = |key: &str, is_number: bool| {
            let fits = |label: &Label| label.key == key && number(label).is_some() == is_number;
            labels.iter().position(fits).map(|index| labels.remove(index))
        };
        let thread = take(id_key, true).map(|id| Thread {
            id: number(&id),
            process: take(process_key, true).as_ref().and_then(number),
            name: take(name_key, false).map(|name| name.value).unwrap_or_default(),
        });
        labels.cold_sort();
        Self { thread, labels }
    }

    /// Its labels, with those that stand for its thread.
    pub(crate) fn all(&self) -> impl Iterator<Item = Label> {
        self.thread.iter().flat_map(Thread::as_labels).chain(self.labels.iter().cloned())
    }

    pub(crate) fn values(&self, key: &[u8]) -> impl Iterator<Item = BString> {
        self.all().filter(move |label| label.key == key).map(|label| label.value)
    }

    /// Its thread, or else one that is known only by a label `thread`.
    pub(crate) fn any_thread(&self) -> Option<Thread> {
        let by_label = || self.values(Thread::KEYS[0].as_bytes()).next();
        self.thread.clone().or_else(|| Some(Thread { name: by_label()?, ..Thread::default() }))
    }
}
