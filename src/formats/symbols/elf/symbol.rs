//! A named range of addresses.

use bstr::BString;
use std::ops::Range;

pub(in crate::formats) struct Symbol {
    pub name: BString,
    pub range: Range<u64>,
}
