//! The functions and the code of an ELF file.

use std::ops::Range;

use bstr::BString;
use object::{Object, ObjectSymbol};

use super::data::Target;
use crate::formats::symbols::elf;
use crate::formats::symbols::elf::{Code, SymbolTable};
use crate::formats::{Cause, Error};

/// An ELF executable that was built with `-pg`, for [`Reader::read_gmon`](crate::formats::Reader::read_gmon).
pub struct Executable {
    pub(super) path: BString,
    pub(super) bytes: Vec<u8>,
    pub(super) target: Target,
    pub(super) symbols: SymbolTable,
    pub(super) code: Code,
    /// From `__executable_start` to `etext`, which is what glibc samples.
    sampled: Option<Range<u64>>,
}

impl Executable {
    /// Reads the symbols in `bytes`. `path` becomes the name of the program and of its object.
    pub fn parse(path: &[u8], bytes: Vec<u8>) -> Result<Self, Error> {
        let file = elf::parse(&bytes)?;
        let (symbols, code) = (SymbolTable::of(&file), Code::of(&file));
        if symbols.all().is_empty() {
            return Err(Cause::invalid(
                "the executable has no symbols; use the build that is not stripped",
            )
            .into());
        }
        let address_of = |name| Some(file.symbol_by_name(name)?.address());
        Ok(Self {
            path: path.into(),
            target: Target {
                pointer_size: if file.is_64() { 8 } else { 4 },
                is_little_endian: file.is_little_endian(),
            },
            sampled: address_of("__executable_start")
                .zip(address_of("etext"))
                .map(|(start, end)| start..end),
            symbols,
            code,
            bytes,
        })
    }

    /// For each function in a bin: its first address there, and how many of the bytes are its own.
    pub(super) fn code_in(&self, bin: Range<u64>) -> Vec<(u64, u64)> {
        let symbols = self.symbols.all();
        let first =
            symbols.partition_point(|symbol| symbol.range.start <= bin.start).saturating_sub(1);
        let near = symbols[first..].iter().take_while(|symbol| symbol.range.start < bin.end);
        let overlaps =
            near.map(|symbol| symbol.range.start.max(bin.start)..symbol.range.end.min(bin.end));
        let pieces: Vec<_> = overlaps
            .filter(|overlap| !overlap.is_empty())
            .map(|overlap| (overlap.start, overlap.end - overlap.start))
            .collect();
        if pieces.is_empty() { vec![(bin.start, 1)] } else { pieces }
    }

    /// glibc rounds return addresses down, often into the line before. On x86, the call
    /// instruction itself can be found among the few bytes that are left.
    pub(super) fn call_site(&self, rounded: u64, callee: u64) -> u64 {
        let entry = self.symbols.at(callee).map(|symbol| symbol.range.start);
        let direct = |end: u64| match self.code.before(end) {
            [.., 0xe8, a, b, c, d] => {
                let target = end.wrapping_add_signed(i32::from_le_bytes([*a, *b, *c, *d]).into());
                (Some(target) == entry).then(|| end - 5)
            }
            _ => None,
        };
        // A call through a register, or through memory at a register plus no offset, or an 8-bit or
        // a 32-bit one.
        let indirect = |end: u64| match self.code.before(end) {
            [.., 0xff, 0xd0..=0xd7 | 0x10..=0x13 | 0x16 | 0x17] => Some(end - 2),
            [.., 0xff, 0x50..=0x53 | 0x55..=0x57, _] => Some(end - 3),
            [.., 0xff, 0x90..=0x93 | 0x95..=0x97, _, _, _, _] => Some(end - 6),
            _ => None,
        };
        let ends = || self.return_addresses(rounded);
        let site = ends().find_map(direct).or_else(|| ends().find_map(indirect));
        site.filter(|_| self.code.is_x86()).unwrap_or(rounded)
    }

    /// The addresses that glibc rounds down to this one.
    pub(super) fn return_addresses(&self, rounded: u64) -> Range<u64> {
        rounded..rounded.saturating_add(2 * self.target.pointer_size as u64)
    }

    /// The addresses at which an instruction of a function may end. A damaged symbol may claim any size.
    pub(super) fn ends_within(&self, function: &Range<u64>) -> impl Iterator<Item = u64> + use<> {
        (function.start..function.end).take(self.bytes.len()).map(|address| address + 1)
    }

    pub(super) fn could_have_sampled(&self, range: &Range<u64>) -> bool {
        /// glibc rounds the end up by less than this.
        const ROUNDING: u64 = 8;
        match &self.sampled {
            Some(sampled) if sampled.start == range.start => {
                range.end.abs_diff(sampled.end) < ROUNDING
            }
            _ => self.code.overlaps(range),
        }
    }
}
