//! A bound on what a small file may expand to.

use crate::formats::Cause;

/// How many more frames, and bytes of names, the references in a file may stand for.
/// Without a bound, a few kilobytes could stand for billions.
pub(super) struct ExpansionBudget(usize);

impl ExpansionBudget {
    pub(super) fn for_file(bytes: &[u8]) -> Self {
        Self(bytes.len().saturating_mul(64).saturating_add(4_000_000))
    }

    pub(super) fn spend(&mut self, amount: usize) -> Result<(), Cause> {
        let text =
            "its frames and names expand beyond the limit of 64 for each byte of the profile";
        self.0 = self.0.checked_sub(amount).ok_or_else(|| Cause::invalid(text))?;
        Ok(())
    }
}
