//! stackprof's `--callgrind`. It calls samples `Instructions`, swaps the two lines of a call, and has
//! no self costs for frames without a line, such as those of C functions.
//!
//! But its calls count each frame of each sample. So the calls into a function, less those that it
//! makes, are its self cost. Only for a root does that not work.

use crate::formats::callgrind::held::HeldPart;
use crate::formats::input::state::ReadState;
use crate::model::{FunctionId, IndexMap, Overflow, Position};

/// Holds the samples that `totals:` counts, and that no function can be found for.
const UNATTRIBUTED: &str = "(unattributed)";

pub(super) fn mend(part: &mut HeldPart, state: &mut ReadState) -> Result<(), Overflow> {
    let [event] = &mut part.header.events[..] else { return Ok(()) };
    event.long_name = Some("Samples".into());
    part.change_calls(|call| std::mem::swap(&mut call.site.line, &mut call.target_line))?;

    let Some(&[total]) = part.totals.as_deref() else { return Ok(()) };
    let mut rest = part.selves.values().map(|costs| costs[0]).fold(total, u64::saturating_sub);
    let mut balances: IndexMap<FunctionId, i128> = IndexMap::default();
    for (call, figures) in &part.calls {
        *balances.entry(call.callee).or_default() += i128::from(figures.costs[0]);
        *balances.entry(call.caller).or_default() -= i128::from(figures.costs[0]);
    }
    for (&(function, _), costs) in &part.selves {
        *balances.entry(function).or_default() -= i128::from(costs[0]);
    }
    balances.retain(|_, balance| *balance > 0);
    if balances.values().sum::<i128>() <= rest.into() {
        for (function, balance) in balances {
            let nowhere = Position::at_line(state.builder.symbols.function(function).file, 0);
            part.add_self(function, nowhere, &[balance as u64])?;
            rest -= balance as u64;
        }
    }
    if rest > 0 {
        state.warnings.note(format_args!(
            "this form gives {rest} of {total} samples to no function, so they count as `{UNATTRIBUTED}`; `stackprof --json` has them all"
        ));
        let function = state.function(b"", b"", UNATTRIBUTED.as_bytes());
        part.add_self(state.builder.symbols.add_function(function), Position::default(), &[rest])?;
    }
    Ok(())
}
