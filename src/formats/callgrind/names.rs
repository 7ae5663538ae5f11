//! The names in a callgrind file: compressed to ids, and bound into functions.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::levels::Name;
use crate::formats::input::fields::decimal;
use crate::model::{FunctionId, NameId, Symbols};

/// What the ids of one kind of name stand for. Writers count from 1, but an id may be any number.
#[derive(Default)]
pub(super) struct IdTable<T> {
    small: Vec<Option<T>>,
    large: FxHashMap<u64, T>,
}

const SMALL_IDS: u64 = 1 << 19;

/// An id that was used before it was defined.
pub(super) struct Undefined(pub u64);

impl<T: Copy> IdTable<T> {
    #[inline]
    fn get(&self, id: u64) -> Option<T> {
        match id {
            ..SMALL_IDS => *self.small.get(id as usize)?,
            _ => self.large.get(&id).copied(),
        }
    }

    /// Resolves `name`, `(id) name` or `(id)`.
    #[inline]
    pub(super) fn resolve(
        &mut self,
        text: &[u8],
        intern: impl FnOnce(&[u8], &Self) -> T,
    ) -> Result<T, Undefined> {
        let text = text.trim_ascii_start();
        match split_id(text) {
            None => Ok(intern(text, self)),
            Some((id, [])) => self.get(id).ok_or(Undefined(id)),
            Some((id, name)) => {
                let value = intern(name, self);
                match id {
                    ..SMALL_IDS => *slot(&mut self.small, id as usize) = Some(value),
                    _ => _ = self.large.insert(id, value),
                }
                Ok(value)
            }
        }
    }
}

impl IdTable<Name> {
    /// Spells out `(3)'2'(5)`, as `--compress-mangled=yes` names a level or a context.
    pub(super) fn spelled_out(&self, name: &[u8], symbols: &Symbols) -> Option<Vec<u8>> {
        if !name.starts_with(b"(") || !name.contains(&b'\'') {
            return None;
        }
        let piece = |piece| match split_id(piece) {
            Some((id, [])) => Some(&**symbols.name(self.get(id)?.id)),
            _ => decimal(piece).map(|_| piece),
        };
        let pieces: Vec<&[u8]> = name.split_str("'").map(piece).collect::<Option<_>>()?;
        Some(bstr::join("'", pieces))
    }
}

#[inline]
fn split_id(text: &[u8]) -> Option<(u64, &[u8])> {
    let text = text.strip_prefix(b"(")?;
    let (digits, rest) = text.split_at(text.iter().position(|byte| !byte.is_ascii_digit())?);
    Some((decimal(digits)?, rest.strip_prefix(b")")?.trim_ascii_start()))
}

/// Drops the ` [2/3]` that Go's pprof puts after a callee's name but not after the function's.
pub(super) fn without_go_numbering(name: &[u8]) -> &[u8] {
    let numbered = || {
        let inside = name.strip_suffix(b"]")?;
        let start = inside.iter().rposition(|&byte| !(byte.is_ascii_digit() || byte == b'/'))?;
        let name =
            inside[..=start].strip_suffix(b"[").filter(|_| inside[start..].contains(&b'/'))?;
        if name.is_empty() { Some(name) } else { name.strip_suffix(b" ") }
    };
    numbered().unwrap_or(name)
}

/// What the input said about each function.
#[derive(Default)]
pub(super) struct Functions {
    mentions: Vec<Mentions>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Mentions {
    /// It has an `fn=` block.
    pub is_defined: bool,
    /// A call to it left its object to be assumed.
    pub assumes_object: bool,
    /// A call to it left its file to be assumed.
    pub assumes_file: bool,
}

impl Functions {
    #[inline]
    pub(super) fn mentions(&mut self, function: FunctionId) -> &mut Mentions {
        slot(&mut self.mentions, function.index())
    }

    /// Some writers never say where a callee lies, so the format's default puts it in the wrong
    /// place. Where it has no block there, it is the only function of its name that fits.
    pub(super) fn misplaced_callees(&self, symbols: &Symbols) -> FxHashMap<FunctionId, FunctionId> {
        /// Beyond this many functions of one name, there is no telling which is meant.
        const MOST_NAMESAKES: usize = 64;
        let all = || symbols.functions().zip(&self.mentions);
        let mut defined: FxHashMap<NameId, Vec<FunctionId>> = FxHashMap::default();
        for (id, _) in all().filter(|(_, mentions)| mentions.is_defined) {
            defined.entry(symbols.function(id).name).or_default().push(id);
        }
        let true_place = |(id, mentions): (FunctionId, &Mentions)| {
            let callee = symbols.function(id);
            let namesakes = defined.get(&callee.name).filter(|all| all.len() <= MOST_NAMESAKES)?;
            let mut fitting = namesakes.iter().filter(|&&other| {
                let other = symbols.function(other);
                (mentions.assumes_object || other.object == callee.object)
                    && (mentions.assumes_file || other.file == callee.file)
            });
            fitting.next().filter(|_| fitting.next().is_none()).map(|&place| (id, place))
        };
        all().filter(|(_, mentions)| !mentions.is_defined).filter_map(true_place).collect()
    }
}

#[inline]
fn slot<T: Clone + Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if index >= table.len() {
        table.resize(index + 1, T::default());
    }
    &mut table[index]
}
