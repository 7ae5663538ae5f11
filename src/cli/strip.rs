//! `callgrind-strip`: what it has to say beside the profile.

use super::{Console, Destination, Outcome};
use crate::render;
use crate::transform::Stripped;

pub fn write_stripped(
    stripped: Stripped,
    explain: bool,
    destination: &Destination,
    console: &mut Console,
) -> Outcome {
    for (pattern, closest) in &stripped.unmatched {
        console.warn_unmatched(pattern, closest);
    }
    if stripped.has_estimated_callbacks {
        console.warn(
            "several kept functions reach callbacks through the same removed code, so their shares \
             are marked as estimates; record with Callgrind's --separate-callers=N to make them exact",
        );
    }
    if explain {
        console.answer(&render::removals(&stripped.profile.symbols, &stripped.removed));
    }
    destination.write(stripped.profile, console)
}
