//! pprofile, whose events are `hits`, `microseconds` and their quotient `usphit`.
//!
//! When it traces, the `hits` of a call are its count, not the lines that ran within it. When it
//! samples, they are samples, and so is the count, and there are no times.

use crate::formats::callgrind::held::HeldPart;
use crate::formats::input::state::ReadState;
use crate::model::{Caveat, Overflow};

pub(super) fn mend(part: &mut HeldPart, _: &mut ReadState) -> Result<(), Overflow> {
    let (Some(hits), Some(time)) = (part.column("hits"), part.column("microseconds")) else {
        return Ok(());
    };
    // Quotients have no sum.
    if part.selves.values().all(|costs| costs[time] == 0) {
        part.header.add(Caveat::CallsAreSamples);
        part.keep_columns(&[hits]);
    } else {
        part.share_out_calls(hits)?;
        part.keep_columns(&[time, hits]);
    }
    Ok(())
}
