//! The `pprof` script of gperftools, which puts samples into `calls=` and loses calls in two ways.
//!
//! - It writes as many calls for a stack as that has addresses. So for each inlined frame, one call
//!   at the outer end is missing.
//! - It ends the name of a caller at the first space. The call then becomes a self cost of a function
//!   with the shortened name, and nothing tells it from a true one.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::formats::callgrind::held::HeldPart;
use crate::formats::input::state::ReadState;
use crate::model::{Caveat, Function, FunctionId, Overflow, Symbols, Topic};

const ADVICE: &str = "for exact figures, convert its recording with: go tool pprof -proto -output app.pb.gz PROGRAM FILE";

pub(super) fn mend(part: &mut HeldPart, state: &mut ReadState) -> Result<(), Overflow> {
    if !part.calls.iter().all(|(_, call)| call.costs == [call.count]) {
        // Another writer has the same header.
        return Ok(());
    }
    part.header.add(Caveat::CallsAreSamples);
    let symbols = &mut state.builder.symbols;
    let has_inlined = part.functions().any(|it| symbols.name_of(it).ends_with(b"[inline]"));
    let whole_names = whole_names(part, symbols);
    let has_cut_names = part.selves.keys().any(|(function, _)| whole_names.contains_key(function));
    part.change_selves(|(function, _)| {
        *function = whole_names.get(function).copied().flatten().unwrap_or(*function);
    })?;

    if has_inlined {
        part.header.add(Caveat::CallsMissing);
    }
    if has_cut_names {
        part.header.add_note(Topic::EstimatedEvent, b"Hits");
        state.warnings.note(format_args!(
            "gperftools counts some samples twice where a name has a space; {ADVICE}"
        ));
    } else if has_inlined {
        state.warnings.note(format_args!("gperftools loses calls above inlined code; {ADVICE}"));
    }
    Ok(())
}

/// For each shortened name: the callee that it stands for, unless there are several.
fn whole_names(
    part: &HeldPart,
    symbols: &mut Symbols,
) -> FxHashMap<FunctionId, Option<FunctionId>> {
    let mut whole_names = FxHashMap::default();
    for callee in part.calls.keys().map(|call| call.callee) {
        if let Some((start, _)) = symbols.name_of(callee).to_vec().split_once_str(" ") {
            let name = symbols.add_name(start);
            let cut = symbols.add_function(Function { name, ..symbols.function(callee) });
            whole_names.entry(cut).or_insert(Some(callee)).take_if(|other| *other != callee);
        }
    }
    whole_names
}
