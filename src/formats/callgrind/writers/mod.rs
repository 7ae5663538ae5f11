//! The programs that write the callgrind format, and how each of them bends it.
//!
//! A [`Dialect`] in [`DIALECTS`] is chosen by the `creator:` line, or else by the layout of the
//! header. Small differences are [`Quirks`] that the reader heeds line by line. Where the figures
//! mean something else than the format says, the part is [held](HeldPart) until its end, and mended.
//! The rules in `checks` apply to all writers, known or not.

mod gperftools;
mod nytprof;
mod pprofile;
mod remake;
mod stackprof;
pub(super) mod xdebug;
pub(super) mod xtree;

use bstr::ByteSlice;

use super::CREATOR;
use super::held::HeldPart;
use crate::formats::input::state::ReadState;
use crate::model::{Header, Overflow};

#[derive(Clone, Copy, Default)]
pub(super) struct Dialect {
    quirks: Quirks,
    pub ending: Ending,
    pub mend: Option<Mend>,
}

type Mend = fn(&mut HeldPart, &mut ReadState) -> Result<(), Overflow>;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(super) struct Quirks: u16 {
        /// It has the comments and descriptions that this crate writes.
        const OURS = 1;
        /// It is one of a run's dumps, and its names may be mangled or made of other names' ids.
        const VALGRIND_DUMP = 1 << 1;
        /// A callee without a file or an object lies in the current one, as the format says.
        const PLACES_CALLEES = 1 << 2;
        /// Unlike the specification, it does not count positions from a record's second line.
        const SECOND_LINE_STAYS = 1 << 3;
        /// The target of a call counts from the position before the latest one.
        const TARGET_FROM_EARLIER_LINE = 1 << 4;
        /// A callee's name may end in ` [2/3]`.
        const NUMBERED_CALLEES = 1 << 5;
        /// The count of a call comes from samples.
        const COUNTS_SAMPLES = 1 << 6;
        /// It has a block for each invocation, callees first.
        const BLOCK_PER_INVOCATION = 1 << 7;
        /// It leaves out the end of its last line.
        const NO_LAST_LINE_END = 1 << 8;
        /// It has a chain of blocks for each stack.
        const CHAIN_PER_STACK = 1 << 9;
    }
}

/// What shows that a part is whole.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Ending {
    #[default]
    Unmarked,
    /// A `totals:` line with exactly the sum of the self costs.
    Totals,
    /// A `summary:` line.
    Summary,
    /// That line, or the block of `{main}`.
    SummaryOrMain,
}

/// What a header shows of a writer that does not sign its files.
pub(super) struct Layout<'a> {
    pub header: &'a Header,
    /// It has neither `version:` nor `positions:`.
    pub is_bare: bool,
    pub has_command: bool,
}

enum Sign {
    /// The `creator:` line starts with this.
    Creator(&'static str),
    /// It has a version number after this.
    Versioned(&'static str),
    Layout(fn(&Layout) -> bool),
}

const CALLGRIND: Quirks =
    Quirks::VALGRIND_DUMP.union(Quirks::PLACES_CALLEES).union(Quirks::SECOND_LINE_STAYS);
const OURS: Quirks = Quirks::OURS.union(Quirks::PLACES_CALLEES);
const GO_PPROF: Quirks = Quirks::TARGET_FROM_EARLIER_LINE.union(Quirks::NUMBERED_CALLEES);
const XTREE: Quirks = Quirks::CHAIN_PER_STACK.union(Quirks::PLACES_CALLEES);
const NONE: Quirks = Quirks::empty();

#[rustfmt::skip]
const DIALECTS: &[(Sign, Quirks, Ending, Option<Mend>)] = &[
    (Sign::Creator(CREATOR),        OURS,                         Ending::Totals,        None),
    (Sign::Versioned("callgrind-"), CALLGRIND,                    Ending::Totals,        None),
    (Sign::Layout(is_cachegrind),   NONE,                         Ending::Summary,       None),
    (Sign::Layout(is_go_pprof),     GO_PPROF,                     Ending::Unmarked,      None),
    (Sign::Layout(is_gperftools),   NONE,                         Ending::Unmarked,      Some(gperftools::mend)),
    (Sign::Layout(is_nytprof),      NONE,                         Ending::Unmarked,      Some(nytprof::mend)),
    (Sign::Creator("pprofile"),     NONE,                         Ending::Unmarked,      Some(pprofile::mend)),
    (Sign::Creator("rbspy"),        Quirks::COUNTS_SAMPLES,       Ending::Unmarked,      None),
    (Sign::Creator("remake"),       NONE,                         Ending::Unmarked,      Some(remake::mend)),
    (Sign::Creator("stackprof"),    Quirks::COUNTS_SAMPLES,       Ending::Unmarked,      Some(stackprof::mend)),
    (Sign::Creator("xdebug"),       Quirks::BLOCK_PER_INVOCATION, Ending::SummaryOrMain, Some(xdebug::mend)),
    (Sign::Versioned("xtree-"),     XTREE,                        Ending::Totals,        Some(xtree::mend)),
    (Sign::Creator("yappi"),        Quirks::NO_LAST_LINE_END,     Ending::Unmarked,      None),
];

impl Dialect {
    pub(super) fn of_creator(creator: &[u8]) -> Self {
        Self::find(|sign| match sign {
            Sign::Creator(name) => creator.starts_with_str(name),
            Sign::Versioned(name) => {
                matches!(creator.strip_prefix(name.as_bytes()), Some([b'0'..=b'9', ..]))
            }
            Sign::Layout(_) => false,
        })
    }

    pub(super) fn of_layout(layout: &Layout) -> Self {
        Self::find(|sign| matches!(sign, Sign::Layout(fits) if fits(layout)))
    }

    fn find(fits: impl Fn(&Sign) -> bool) -> Self {
        let row = DIALECTS.iter().find(|(sign, ..)| fits(sign));
        row.map_or_else(Self::default, |&(_, quirks, ending, mend)| Self { quirks, ending, mend })
    }

    #[inline]
    pub(super) fn has(self, quirk: Quirks) -> bool {
        self.quirks.contains(quirk)
    }
}

/// Without a cache simulation, it has no descriptions.
fn is_cachegrind(&Layout { header, is_bare, has_command }: &Layout) -> bool {
    let has_caches = header.descriptions.iter().any(|text| text.starts_with(b"I1 cache"));
    is_bare
        && (has_caches || has_command && header.events.first().is_some_and(|it| it.name == "Ir"))
}

fn is_go_pprof(Layout { header, .. }: &Layout) -> bool {
    header.positions.address && matches!(&header.events[..], [only] if only.name.ends_with(b")"))
}

fn is_gperftools(layout: &Layout) -> bool {
    has_only_event(layout, "Hits")
}

fn is_nytprof(layout: &Layout) -> bool {
    has_only_event(layout, "Ticks")
}

fn has_only_event(&Layout { header, is_bare, has_command }: &Layout, name: &str) -> bool {
    is_bare && !has_command && matches!(&header.events[..], [only] if only.name == name)
}
