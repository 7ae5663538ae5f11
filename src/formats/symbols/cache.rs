//! What the latest inputs have read from other files. Many recordings of one program need the same.

use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use bstr::BString;
use rustc_hash::FxHashMap;

use super::elf::SymbolTable;
use super::object_file::ObjectFile;

/// An entry goes once this many inputs have done without it, which bounds the memory.
const MOST_IDLE_INPUTS: u8 = 4;

#[derive(Default)]
pub(in crate::formats) struct SymbolCache {
    /// By the recorded path and the one that it was found at.
    pub objects: Recent<(BString, PathBuf), ObjectFile>,
    /// By the path of the list, and a symbol with the address that it had.
    pub kernels: Recent<(PathBuf, BString, u64), SymbolTable>,
}

impl SymbolCache {
    pub(in crate::formats) fn end_input(&self) {
        self.objects.age();
        self.kernels.age();
    }
}

/// Each value, or the lack of one, with the number of inputs that have ended since its last use.
type Entries<K, V> = FxHashMap<K, (Option<Arc<V>>, u8)>;

pub(in crate::formats) struct Recent<K, V>(Mutex<Entries<K, V>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V> Recent<K, V> {
    /// No lock is held during `read`, so different keys are read in parallel.
    pub(in crate::formats) fn get(
        &self,
        key: K,
        read: impl FnOnce() -> Option<V>,
    ) -> Option<Arc<V>> {
        let known = self.entries().get(&key).map(|(value, _)| value.clone());
        let value = known.unwrap_or_else(|| read().map(Arc::new));
        self.entries().insert(key, (value.clone(), 0));
        value
    }

    fn age(&self) {
        self.entries().retain(|_, (_, idle)| {
            *idle += 1;
            *idle <= MOST_IDLE_INPUTS
        });
    }

    fn entries(&self) -> MutexGuard<'_, Entries<K, V>> {
        self.0.lock().expect("nothing panics under the lock")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_again_only_after_it_was_idle_for_too_long() {
        let recent = Recent::default();
        let after = |inputs, value| {
            (0..inputs).for_each(|_| recent.age());
            *recent.get("libc", || Some(value)).unwrap()
        };
        assert_eq!(after(0, 1), 1);
        assert_eq!(after(MOST_IDLE_INPUTS, 2), 1);
        assert_eq!(after(MOST_IDLE_INPUTS, 3), 1);
        assert_eq!(after(MOST_IDLE_INPUTS + 1, 4), 4);
    }
}
