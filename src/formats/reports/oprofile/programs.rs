//! The program of a report that does not name it.

use bstr::ByteSlice;

use crate::formats::input::state::ReadState;
use crate::names::is_shared_library;

const PLACEHOLDER: &[u8] = b"unknown";

/// The images of one class of samples that could be its program.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum ProgramCandidates<'a> {
    #[default]
    None,
    One(&'a [u8]),
    Several,
}

impl<'a> ProgramCandidates<'a> {
    pub(super) fn add(&mut self, image: &'a [u8]) {
        if could_be_program(image) {
            *self = self.with(Self::One(image));
        }
    }

    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

/// The program of each class of samples. Threads and processes may each run another.
pub(super) fn name_programs(groups: &[ProgramCandidates], state: &mut ReadState) -> Vec<Vec<u8>> {
    let overall = groups.iter().fold(ProgramCandidates::None, |all, &group| all.with(group));
    let name = |&group: &ProgramCandidates| match (overall, group, &state.options.program) {
        (ProgramCandidates::Several, ProgramCandidates::One(image), _) => image.to_vec(),
        (_, _, Some(given)) => given.to_vec(),
        (ProgramCandidates::One(image), ..) => image.to_vec(),
        _ => {
            state
                .warnings
                .note("the report does not name its program; `op2callgrind --program NAME` does");
            PLACEHOLDER.to_vec()
        }
    };
    groups.iter().map(name).collect()
}

fn could_be_program(image: &[u8]) -> bool {
    let image = image.strip_suffix(b" (deleted)").unwrap_or(image);
    let is_mapping =
        image.starts_with(b"[") || image.contains_str(" (tgid:") || image.ends_with(b".jo");
    // A kernel module whose file was not found is a path of one component, as `/no-vmlinux` is.
    let is_kernel = image.rfind_byte(b'/') == Some(0) || crate::names::is_kernel(image);
    !is_mapping && !is_kernel && !is_shared_library(image)
}
