//! The functions and the code of an ELF file.

use std::ops::Range;

use bstr::BString;
use object::{Architecture, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

use super::data::Target;
use crate::formats::{Cause, Error};

/// An ELF executable that was built with `-pg`, for [`Reader::read_gmon`](crate::formats::Reader::read_gmon).
pub struct Executable {
    pub(super) path: BString,
    pub(super) bytes: Vec<u8>,
    pub(super) target: Target,
    /// In the order of their addresses.
    pub(super) symbols: Vec<Symbol>,
    /// The addresses of each section of code, and where in `bytes` it starts.
    code: Vec<(Range<u64>, u64)>,
    /// From `__executable_start` to `etext`, which is what glibc samples.
    sampled: Option<Range<u64>>,
    is_x86: bool,
}

pub(super) struct Symbol {
    pub name: BString,
    pub range: Range<u64>,
}

impl Executable {
    /// Reads the symbols in `bytes`. `path` becomes the name of the program and of its object.
    pub fn parse(path: &[u8], bytes: Vec<u8>) -> Result<Self, Error> {
        let file = parse_elf(&bytes)?;
        let code_sections = file.sections().filter(|section| section.kind() == SectionKind::Text);
        let code: Vec<_> = code_sections
            .filter_map(|section| {
                let end = section.address().checked_add(section.size())?;
                Some((section.address()..end, section.file_range()?.0))
            })
            .collect();
        let symbols = functions(&file, &code);
        if symbols.is_empty() {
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
            is_x86: matches!(file.architecture(), Architecture::I386 | Architecture::X86_64),
            symbols,
            code,
            bytes,
        })
    }

    /// The index of the function that holds an address.
    pub(super) fn symbol_at(&self, address: u64) -> Option<usize> {
        let index =
            self.symbols.partition_point(|symbol| symbol.range.start <= address).checked_sub(1)?;
        self.symbols[index].range.contains(&address).then_some(index)
    }

    /// The start of a bin, unless that is padding and a function starts within the bin.
    pub(super) fn first_code_in(&self, bin: Range<u64>) -> u64 {
        let next = self.symbols.partition_point(|symbol| symbol.range.start <= bin.start);
        let start = self.symbols.get(next).map(|symbol| symbol.range.start);
        start
            .filter(|start| bin.contains(start) && self.symbol_at(bin.start).is_none())
            .unwrap_or(bin.start)
    }

    /// glibc rounds return addresses down, often into the line before. On x86, the call
    /// instruction itself can be found among the few bytes that are left.
    pub(super) fn call_site(&self, rounded: u64, callee: u64) -> u64 {
        let entry = self.symbol_at(callee).map(|symbol| self.symbols[symbol].range.start);
        let direct = |end: u64| match self.code_before(end) {
            [.., 0xe8, a, b, c, d] => {
                let target = end.wrapping_add_signed(i32::from_le_bytes([*a, *b, *c, *d]).into());
                (Some(target) == entry).then(|| end - 5)
            }
            _ => None,
        };
        // Through a register, or through memory at no, a short or a long distance from one.
        let indirect = |end: u64| match self.code_before(end) {
            [.., 0xff, 0xd0..=0xd7 | 0x10..=0x13 | 0x16 | 0x17] => Some(end - 2),
            [.., 0xff, 0x50..=0x53 | 0x55..=0x57, _] => Some(end - 3),
            [.., 0xff, 0x90..=0x93 | 0x95..=0x97, _, _, _, _] => Some(end - 6),
            _ => None,
        };
        let ends = || rounded..rounded.saturating_add(2 * self.target.pointer_size as u64);
        let site = ends().find_map(direct).or_else(|| ends().find_map(indirect));
        site.filter(|_| self.is_x86).unwrap_or(rounded)
    }

    /// Whether a call ends at this address, as the call of `mcount` does in every profiled function.
    pub(super) fn could_return_to(&self, address: u64) -> bool {
        let is_call = matches!(
            self.code_before(address),
            [.., 0xe8, _, _, _, _] | [.., 0xff, _, _, _, _, _] | [.., 0xff, _, _] | [.., 0xff, _]
        );
        is_call || !self.is_x86
    }

    pub(super) fn could_have_sampled(&self, range: &Range<u64>) -> bool {
        /// glibc rounds the end up by less than this.
        const ROUNDING: u64 = 8;
        match &self.sampled {
            Some(sampled) if sampled.start == range.start => {
                range.end.abs_diff(sampled.end) < ROUNDING
            }
            _ => self.code.iter().any(|(code, _)| code.start < range.end && range.start < code.end),
        }
    }

    fn code_before(&self, address: u64) -> &[u8] {
        let slice = |(range, offset): &(Range<u64>, u64)| {
            let length = address.checked_sub(range.start).filter(|_| address <= range.end)?;
            self.bytes.get(usize::try_from(*offset).ok()?..)?.get(..usize::try_from(length).ok()?)
        };
        self.code.iter().filter_map(slice).find(|code| !code.is_empty()).unwrap_or_default()
    }
}

pub(super) fn parse_elf(bytes: &[u8]) -> Result<object::File<'_>, Cause> {
    object::File::parse(bytes)
        .map_err(|error| Cause::invalid(format!("the executable is damaged: {error}")))
}

/// Of several names for one address, a sized and global one is kept. One without a size, as
/// assembly code has them, lasts until the next or to the end of its section.
fn functions(file: &object::File, code: &[(Range<u64>, u64)]) -> Vec<Symbol> {
    let is_arm = file.architecture() == Architecture::Arm;
    let mut found: Vec<_> = file
        .symbols()
        .filter(|symbol| {
            symbol.kind() == SymbolKind::Text
                || symbol.kind() == SymbolKind::Unknown && symbol.is_global()
        })
        .filter_map(|symbol| {
            // The lowest bit marks Thumb code.
            let start = symbol.address() & !u64::from(is_arm);
            let (section, _) = code.iter().find(|(section, _)| section.contains(&start))?;
            Some((
                start,
                symbol.size() == 0,
                symbol.is_local(),
                symbol.name_bytes().ok()?,
                symbol.size(),
                section.end,
            ))
        })
        .collect();
    found.sort_unstable();
    found.dedup_by_key(|symbol| symbol.0);
    let next_starts = found.iter().skip(1).map(|symbol| symbol.0).chain([u64::MAX]);
    let symbols =
        found.iter().zip(next_starts).map(|(&(start, _, _, name, size, section_end), next)| {
            let end = if size == 0 { next.min(section_end) } else { start.saturating_add(size) };
            Symbol { name: name.into(), range: start..end }
        });
    symbols.collect()
}
