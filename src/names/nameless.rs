//! Code whose names are lost, as when its file was stripped or was not found.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::Context;
use crate::model::{FunctionId, IndexMap, ObjectId, Part, Symbols};

/// The names that profilers give to code without a symbol.
pub(crate) fn is_nameless(name: &[u8]) -> bool {
    matches!(name, b"???" | b"[unknown]" | b"(no symbols)") || is_address(name)
}

pub(super) fn is_address(name: &[u8]) -> bool {
    name.strip_prefix(b"0x").is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
}

/// Also `[app]` and `[unknown] (app)`, as folded stacks name such code, and `??? (7)` for a name id that was never defined.
pub(crate) fn has_lost_its_name(symbols: &Symbols, function: FunctionId) -> bool {
    let name = Context::parse(symbols.name_of(function)).function;
    let name = name.split_once_str(" (").map_or(name, |(name, _)| name);
    is_nameless(name) || matches!(name, [b'[', .., b']'] | [b'?', b'?', b'?', b' ', ..])
}

/// For each object with nameless code: the share of the part's first event that may be hidden there.
/// That is the self cost of this code, or everything if no function of the object has a name.
pub(crate) fn nameless_shares(symbols: &Symbols, part: &Part) -> IndexMap<ObjectId, f64> {
    let total = part.totals().first().map_or(1, |&total| total.max(1)) as f64;
    let (mut shares, mut has_names) = (IndexMap::default(), FxHashMap::default());
    for (function, body) in part.bodies() {
        let (object, is_lost) =
            (symbols.function(function).object, has_lost_its_name(symbols, function));
        *has_names.entry(object).or_insert(false) |= !is_lost;
        if is_lost {
            *shares.entry(object).or_default() +=
                body.self_cost().first().map_or(0.0, |&cost| cost as f64 / total);
        }
    }
    for (object, share) in &mut shares {
        if *object != ObjectId::UNKNOWN && !has_names[object] {
            *share = 1.0;
        }
    }
    shares
}

/// A smaller share of nameless code is normal: it comes from stubs and stray samples.
pub(crate) const LEAST_LOST_SHARE: f64 = 0.01;
