//! Filling a new part beside the others of a profile.

use crate::model::{Builder, Detail, Grouping, Overflow, Part, Symbols};

/// The one part that `fill` opens.
pub(super) fn build_part(
    symbols: &mut Symbols,
    fill: impl FnOnce(&mut Builder) -> Result<(), Overflow>,
) -> Result<Part, Overflow> {
    let mut builder = Builder::new(Detail::Instruction, Grouping::Parts);
    builder.symbols = std::mem::take(symbols);
    fill(&mut builder)?;
    let mut profile = builder.finish()?;
    *symbols = profile.symbols;
    Ok(profile.parts.swap_remove(0))
}
