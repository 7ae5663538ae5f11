//! A table of paths, in which each path is a key on top of a shorter one.

use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// The place of a row in some table.
pub(crate) trait RowId: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

impl RowId for usize {
    fn from_index(index: usize) -> Self {
        index
    }

    fn index(self) -> usize {
        self
    }
}

/// Defines a [`RowId`] that also indexes any vector with an entry for each row.
macro_rules! row_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(u32);

        impl $crate::model::RowId for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index.try_into().expect("memory runs out before 2^32 rows"))
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }

        row_id!(@index $name, Vec<T>);
        row_id!(@index $name, [T]);
    };
    (@index $name:ident, $table:ty) => {
        impl<T> std::ops::Index<$name> for $table {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.0 as usize]
            }
        }

        impl<T> std::ops::IndexMut<$name> for $table {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0 as usize]
            }
        }
    };
}
pub(super) use row_id;

/// Distinct paths of keys `K`, each with a value `V` and an id `I`. A parent comes before its children.
#[derive(Clone, Debug)]
pub(crate) struct Tree<I, K, V> {
    /// The index of the parent plus 1, or 0, and the last key.
    links: Vec<(u32, K)>,
    /// The indexes of the first links. Those that were appended follow when a push needs them.
    lookup: HashTable<u32>,
    values: Vec<V>,
    ids: PhantomData<I>,
}

impl<I, K, V> Default for Tree<I, K, V> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<I, K, V> Tree<I, K, V> {
    pub(crate) fn with_capacity(paths: usize) -> Self {
        let (links, values) = (Vec::with_capacity(paths), Vec::with_capacity(paths));
        Self { links, lookup: HashTable::with_capacity(paths), values, ids: PhantomData }
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    /// Frees memory until the next push.
    pub(crate) fn drop_lookup(&mut self) {
        self.lookup = HashTable::new();
    }

    pub(crate) fn values(&self) -> &[V] {
        &self.values
    }

    pub(crate) fn values_mut(&mut self) -> &mut [V] {
        &mut self.values
    }
}

impl<I: RowId, K: Copy + Eq + Hash, V> Tree<I, K, V> {
    /// The path that has `key` on top of `parent`.
    #[inline]
    pub(crate) fn push(&mut self, parent: Option<I>, key: K) -> I
    where
        V: Default,
    {
        let link = Self::link(parent, key);
        let links = &self.links;
        let hash_of = |&index: &u32| FxBuildHasher.hash_one(links[index as usize]);
        for index in self.lookup.len() as u32..links.len() as u32 {
            self.lookup.insert_unique(hash_of(&index), index, hash_of);
        }
        let hash = FxBuildHasher.hash_one(link);
        match self.lookup.find(hash, |&index| links[index as usize] == link) {
            Some(&index) => I::from_index(index as usize),
            None => {
                self.lookup.insert_unique(hash, links.len() as u32, hash_of);
                self.append(parent, key, V::default())
            }
        }
    }

    /// Adds a path that is known to be new, which takes no lookup.
    #[inline]
    pub(crate) fn append(&mut self, parent: Option<I>, key: K, value: V) -> I {
        assert!(self.len() < u32::MAX as usize, "memory runs out before 2^32 paths");
        self.links.push(Self::link(parent, key));
        self.values.push(value);
        I::from_index(self.len() - 1)
    }

    fn link(parent: Option<I>, key: K) -> (u32, K) {
        (parent.map_or(0, |parent| parent.index() as u32 + 1), key)
    }

    pub(crate) fn ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone + use<I, K, V> {
        (0..self.len()).map(I::from_index)
    }

    #[inline]
    pub(crate) fn parent(&self, path: I) -> Option<I> {
        (self.links[path.index()].0 as usize).checked_sub(1).map(I::from_index)
    }

    /// The last key of a path.
    #[inline]
    pub(crate) fn key(&self, path: I) -> K {
        self.links[path.index()].1
    }

    /// The parent, the last key and the value of each path.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Option<I>, K, &V)> {
        self.ids().map(|path| (self.parent(path), self.key(path), &self[path]))
    }
}

impl<I: RowId, K, V> Index<I> for Tree<I, K, V> {
    type Output = V;

    fn index(&self, path: I) -> &V {
        &self.values[path.index()]
    }
}

impl<I: RowId, K, V> IndexMut<I> for Tree<I, K, V> {
    fn index_mut(&mut self, path: I) -> &mut V {
        &mut self.values[path.index()]
    }
}
