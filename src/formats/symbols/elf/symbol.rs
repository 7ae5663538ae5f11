//! A named range of addresses.

use std::ops::Range;

use bstr::BString;

pub(in crate::formats) struct Symbol {
    pub name: BString,
    pub range: Range<u64>,
}
