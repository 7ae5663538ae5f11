//! The numbers that stand for names. Each kind counts from 1, in the order of first use.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use bstr::BStr;

use crate::formats::callgrind::NO_CALLER;
use crate::model::{FileId, FunctionId, ObjectId, Symbols};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Named {
    Object(ObjectId),
    File(FileId),
    Function(FunctionId),
    NoCaller,
}

impl Named {
    pub(super) fn name(self, symbols: &Symbols) -> &BStr {
        match self {
            Self::Object(id) => symbols.object(id),
            Self::File(id) => symbols.file(id),
            Self::Function(id) => symbols.name_of(id),
            Self::NoCaller => NO_CALLER.into(),
        }
    }

    /// Its kind, and its index among those.
    #[inline]
    fn place(self) -> (usize, usize) {
        match self {
            Self::Object(id) => (0, id.index()),
            Self::File(id) => (1, id.index()),
            Self::Function(id) => (2, id.index() + 1),
            Self::NoCaller => (2, 0),
        }
    }
}

/// Workers read these while the writer gives out more. An id never changes, so it does not matter
/// when a worker first sees it.
pub(super) struct Ids([Vec<AtomicU32>; 3]);

impl Ids {
    pub(super) fn new(symbols: &Symbols) -> Self {
        let counts =
            [symbols.objects().len(), symbols.files().len(), symbols.functions().len() + 1];
        Self(counts.map(|count| (0..count).map(|_| AtomicU32::new(0)).collect()))
    }

    #[inline]
    pub(super) fn get(&self, named: Named) -> Option<u64> {
        let (kind, index) = named.place();
        Some(self.0[kind][index].load(Relaxed).into()).filter(|&id| id > 0)
    }
}

/// By kind: the indexes that have an id, in its order.
#[derive(Default)]
pub(super) struct Given([Vec<usize>; 3]);

impl Given {
    /// The next id.
    pub(super) fn give(&mut self, named: Named, ids: &Ids) -> u64 {
        let (kind, index) = named.place();
        self.0[kind].push(index);
        ids.0[kind][index].store(self.0[kind].len() as u32, Relaxed);
        self.0[kind].len() as u64
    }

    pub(super) fn take_back(&mut self, ids: &Ids) {
        for (given, ids) in self.0.iter_mut().zip(&ids.0) {
            given.drain(..).for_each(|index| ids[index].store(0, Relaxed));
        }
    }
}
