//! `nytprofcg`, from Perl's Devel::NYTProf.
//!
//! It writes a call in a block that has the file of the call, not that of the caller. The two differ
//! where `require` runs a module from within a `BEGIN` block. The name of a sub is unique.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::callgrind::held::HeldPart;
use crate::formats::input::state::ReadState;
use crate::model::Overflow;

pub(super) fn mend(part: &mut HeldPart, state: &mut ReadState) -> Result<(), Overflow> {
    let name = |function| state.builder.symbols.function(function).name;
    let defined = FxHashSet::from_iter(part.selves.keys().map(|&(function, _)| function));
    let subs = FxHashMap::from_iter(defined.iter().map(|&function| (name(function), function)));
    if subs.len() < defined.len() {
        // Another writer has the same header.
        return Ok(());
    }
    part.change_calls(|call| call.caller = *subs.get(&name(call.caller)).unwrap_or(&call.caller))
}
