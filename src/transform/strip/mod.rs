//! Removing code from a profile without losing its cost.
//!
//! A [`StripPlan`] holds what goes. With whole stacks, `stacks` drops those frames, and all is exact.
//! With pairs of caller and callee, `hand_up` works out what each call into removed code led to,
//! and `calls` puts that in its place. Say that `qsort` goes:
//!
//! ```text
//! rank ─30→ qsort (self 20) ─20→ compare      rank (self +15) ─15→ compare
//! tidy ─10→ qsort                             tidy (self  +5) ─ 5→ compare
//! ```
//!
//! `qsort` holds 20 of its own and a callback of 20. Its callers claim 30 and 10, so `rank` gets
//! three quarters of each. The pairs do not say that `rank` led to `compare` at all, so `doubts`
//! marks both new calls as estimates. With one caller, nothing would be marked.

mod calls;
mod claims;
mod discard;
mod doubts;
mod hand_up;
mod hosts;
mod owned;
mod part;
mod parts;
mod plan;
mod remarks;
mod removals;
mod removed;
mod removed_cost;
mod stacks;
mod stand_ins;

use bstr::BString;

use crate::model::{Caveat, FunctionId, Overflow, Profile, StackMap};
use crate::names::Pattern;
pub(crate) use plan::StripPlan;
pub(crate) use remarks::Remark;

/// Patterns for each way of naming code. A function matches if any of them does.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Patterns {
    /// For the path of its object.
    pub objects: Vec<Pattern>,
    /// For the path of its source file.
    pub files: Vec<Pattern>,
    /// For its name.
    pub functions: Vec<Pattern>,
}

/// Where the cost of removed code goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Charge {
    /// To the kept function that called it, at the line of the call.
    #[default]
    Caller,
    /// To one function for each object, such as `(libc.so.6)`.
    Object,
    /// Nowhere: the total and the calls above it are lowered.
    Discard,
}

impl Charge {
    fn caveat(self) -> Caveat {
        match self {
            Self::Caller => Caveat::ChargedToCallers,
            Self::Object => Caveat::ChargedToLibraries,
            Self::Discard => Caveat::CostDiscarded,
        }
    }
}

/// What to remove. The default is the system's code.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StripOptions {
    /// What stays. If it is empty, everything does.
    pub keep: Patterns,
    /// What is then removed from that.
    pub drop: Patterns,
    /// Functions, files, objects and packages that stay in any case.
    pub except: Vec<Pattern>,
    /// Remove the system's code even though `keep` or `drop` has patterns.
    pub system: bool,
    /// Remove the system's code and third-party packages, so that only the user's is left.
    pub mine: bool,
    /// With `mine`: the functions, files, objects, folders and packages that are the user's, in
    /// place of the rules that guess it.
    pub(crate) owned: Vec<Pattern>,
    /// Where the removed cost goes.
    pub charge: Charge,
}

impl StripOptions {
    pub(crate) fn removes_system(&self) -> bool {
        let is_empty = |patterns: &Patterns| {
            [&patterns.objects, &patterns.files, &patterns.functions].iter().all(|it| it.is_empty())
        };
        self.system || self.mine || is_empty(&self.keep) && is_empty(&self.drop)
    }
}

/// Why a function was removed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It matches nothing in [`StripOptions::keep`].
    NotKept,
    /// It matches this pattern of [`StripOptions::drop`].
    Dropped(Pattern),
    /// It is the system's code, by the rule with this description.
    System(&'static str),
    /// It belongs to the third-party package of this name.
    Package(BString),
}

/// A function that was removed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Removal {
    /// Its id, which the symbols of the stripped profile still know.
    pub function: FunctionId,
    /// Why it went.
    pub reason: Reason,
    /// The self cost that it had in the profile's first event.
    pub cost: u64,
}

/// A stripped profile, and what was done to it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Stripped {
    /// What is left, part for part.
    pub profile: Profile,
    /// What went.
    pub removed: Vec<Removal>,
    /// Whether several kept functions reach callbacks through the same removed code, or one does
    /// and that code also runs without a caller. The profile does not say which reached which, so
    /// those calls are marked as estimates.
    pub has_estimated_callbacks: bool,
    /// Whether Callgrind recorded such calls, which has an option that makes them exact.
    pub(crate) could_separate_callers: bool,
    /// The patterns that matched nothing, each with the names that come closest.
    pub unmatched: Vec<(Pattern, Vec<String>)>,
    pub(crate) remarks: Vec<Remark>,
    /// By part, if it has stacks and those have changed.
    pub(crate) stack_maps: Vec<Option<StackMap>>,
}

/// Removes code, and reconnects the calls that led through it.
///
/// Unless cost is [discarded](Charge::Discard), the total of every event is exactly unchanged.
/// Cost with no kept caller stays as one function for each object. Stripping twice with the
/// same options equals stripping once.
///
/// ```
/// use callgrind_tools::formats;
/// use callgrind_tools::names::Pattern;
/// use callgrind_tools::transform::{StripOptions, strip};
///
/// let (profile, _) = formats::read(&b"main;sort 70\nmain;sort;compare 30\n"[..])?;
/// let mut options = StripOptions::default();
/// options.drop.functions.push(Pattern::new("sort"));
/// let stripped = strip(profile, &options)?;
/// assert_eq!(stripped.profile.parts[0].totals(), [100]);
/// assert_eq!(stripped.removed[0].cost, 70);
/// # Ok::<(), formats::Error>(())
/// ```
pub fn strip(profile: Profile, options: &StripOptions) -> Result<Stripped, Overflow> {
    StripPlan::undecided(options).apply(profile)
}
