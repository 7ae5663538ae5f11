//! Whose files the lines of each function lie in.

use super::by_path::Origin;
use super::{Owner, PackageId};
use crate::model::{Caveat, FileId, FunctionId, Part, Stacks, Symbols};
use crate::names::FunctionFamilies;

#[derive(Clone, Copy, Default)]
pub(super) struct LineOwners {
    /// Whether the function is in the profile at all.
    pub is_present: bool,
    /// Whether stacks show it as inlined code, and as a function of its own.
    has_inlined_frame: bool,
    has_own_frame: bool,
    /// Whether it comes from a profile of the heap, which spells the functions of C++ with their parameters.
    pub is_of_heap: bool,
    pub user: Option<FileId>,
    pub package: Option<PackageId>,
    pub generic: Option<&'static str>,
    pub system: Option<&'static str>,
}

impl LineOwners {
    /// Whether it seems to have been compiled without debug information.
    pub(super) fn is_empty(&self) -> bool {
        self.user.is_none() && self.package.is_none() && self.generic.is_none()
    }

    /// Then its file is its own. Another function may have only the lines of what it has inlined.
    pub(super) fn is_only_inlined(&self) -> bool {
        self.has_inlined_frame && !self.has_own_frame
    }

    /// By family, with the lines of all its members.
    pub(super) fn of_all(
        symbols: &Symbols,
        parts: &[Part],
        files: &[Origin],
        families: &FunctionFamilies,
    ) -> Vec<Self> {
        let mut all = vec![Self::default(); families.heads().len()];
        let mut add = |function: FunctionId, file: FileId| {
            let lines = &mut all[families.family(function)];
            lines.is_present = true;
            match files[file.index()] {
                Origin::Unknown => {}
                Origin::Generic(rule) => lines.generic = Some(rule),
                Origin::Of(Owner::System(rule)) => lines.system = Some(rule),
                Origin::Of(Owner::Package(package)) => lines.package = Some(package),
                Origin::Of(Owner::User) if lines.user == Some(file) => {}
                Origin::Of(Owner::User) => {
                    let rank =
                        |&it: &FileId| (it != symbols.function(function).file, symbols.file(it));
                    lines.user = lines.user.into_iter().chain([file]).min_by_key(rank);
                }
            }
        };
        let mut is_called = vec![false; symbols.functions().len()];
        for (function, body) in parts.iter().flat_map(Part::prefetched_bodies) {
            body.files().chain([symbols.function(function).file]).for_each(|it| add(function, it));
            body.visit_calls(|call, _| is_called[call.callee.index()] = true);
        }
        for callee in symbols.functions().filter(|it| is_called[it.index()]) {
            add(callee, symbols.function(callee).file);
        }
        symbols.former_lines.iter().for_each(|&(function, file)| add(function, file));
        for part in parts {
            let is_of_heap = part.header().has(Caveat::EveryBlock);
            for frame in part.stacks().into_iter().flat_map(Stacks::frames) {
                let lines = &mut all[families.family(frame.function)];
                lines.has_inlined_frame |= frame.is_inlined;
                lines.has_own_frame |= !frame.is_inlined;
                lines.is_of_heap |= is_of_heap;
            }
        }
        all
    }
}
