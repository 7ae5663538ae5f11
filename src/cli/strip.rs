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
        let advice = match stripped.could_separate_callers {
            true => "; record with Callgrind's --separate-callers=N to make them exact",
            false => "",
        };
        console.warn(format!(
            "several callers reach callbacks through the same removed code, so their shares are \
             marked as estimates{advice}"
        ));
    }
    if explain {
        console.answer(&render::removals(&stripped.profile.symbols, &stripped.removed));
    }
    destination.write(stripped.profile, console)
}
