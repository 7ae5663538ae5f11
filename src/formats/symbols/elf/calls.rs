//! Finding the call instruction before a return address, and where calls and jumps lead.

use std::ops::Range;

use object::{AddressSize, Architecture, Object, ObjectSection, SectionKind};

use super::branches::{self, Branch, Destination, aarch64_branch};

/// The sections of code in a file.
pub(in crate::formats) struct Code {
    /// The addresses and the bytes of each.
    sections: Vec<(Range<u64>, Vec<u8>)>,
    architecture: Architecture,
}

impl Code {
    pub(in crate::formats) fn of(file: &object::File) -> Self {
        let code = file.sections().filter(|section| section.kind() == SectionKind::Text);
        let sections = code.filter_map(|section| {
            let bytes = section.data().ok()?;
            Some((
                section.address()..section.address().checked_add(bytes.len() as u64)?,
                bytes.into(),
            ))
        });
        Self { sections: sections.collect(), architecture: file.architecture() }
    }

    pub(in crate::formats) fn is_x86(&self) -> bool {
        matches!(self.architecture, Architecture::I386 | Architecture::X86_64)
    }

    pub(in crate::formats) fn is_64_bit(&self) -> bool {
        self.architecture.address_size() == Some(AddressSize::U64)
    }

    /// Whether its calls and jumps can be told from other instructions.
    pub(in crate::formats) fn is_decoded(&self) -> bool {
        self.is_x86() || self.architecture == Architecture::Aarch64
    }

    pub(in crate::formats) fn overlaps(&self, range: &Range<u64>) -> bool {
        self.sections.iter().any(|(code, _)| code.start < range.end && range.start < code.end)
    }

    /// The code up to an address.
    pub(in crate::formats) fn before(&self, address: u64) -> &[u8] {
        let holds = |(range, _): &&(Range<u64>, _)| range.start < address && address <= range.end;
        let section = self.sections.iter().find(holds);
        section.map_or(&[], |(range, bytes)| &bytes[..(address - range.start) as usize])
    }

    /// Where the call that returns to `address` starts, unless there is none. For an unknown
    /// processor, it is only some address within it.
    pub(in crate::formats) fn call_before(&self, address: u64) -> Option<u64> {
        let code = self.before(address);
        let length = match self.architecture {
            _ if self.is_x86() => x86_call(code, |distance| {
                let target = address.wrapping_add_signed(distance.into());
                self.overlaps(&(target..target.saturating_add(1)))
            })?,
            Architecture::Aarch64 => {
                let word = u32::from_le_bytes(*code.last_chunk()?);
                aarch64_branch(word, address)?.is_call.then_some(4)?
            }
            _ => 1,
        };
        address.checked_sub(length)
    }

    /// Where the call that returns to `address` leads, if there is one.
    pub(in crate::formats) fn callee_before(&self, address: u64) -> Option<Destination> {
        let length = address - self.call_before(address)?;
        let last =
            i32::from_le_bytes(self.before(address).last_chunk().copied().unwrap_or_default());
        let relative = address.wrapping_add_signed(last.into());
        Some(match (self.architecture, self.before(address)) {
            (Architecture::Aarch64, _) => aarch64_branch(last as u32, address)?.destination,
            (_, [.., 0xe8, _, _, _, _]) if length == 5 => Destination::Address(relative),
            (Architecture::X86_64, [.., 0xff, 0x15, _, _, _, _]) => Destination::Slot(relative),
            // An absolute address, or one that is counted from the table in `ebx`.
            (Architecture::I386, [.., 0xff, 0x15 | 0x93, _, _, _, _]) => {
                Destination::Slot(last as u64)
            }
            _ => Destination::Computed,
        })
    }

    /// The calls and jumps of a function.
    pub(in crate::formats) fn branches(&self, function: Range<u64>) -> Vec<Branch> {
        let bytes = self.before(function.end);
        let length = (function.end - function.start).min(bytes.len() as u64);
        let (start, bytes) = (function.end - length, &bytes[bytes.len() - length as usize..]);
        match self.architecture {
            Architecture::X86_64 => branches::x86(64, bytes, start),
            Architecture::I386 => branches::x86(32, bytes, start),
            Architecture::Aarch64 => branches::aarch64(bytes, start),
            _ => Vec::new(),
        }
    }

    /// Where the jump that ends at `address` leads, if the bytes there could be one.
    pub(in crate::formats) fn jump_before(&self, address: u64) -> Option<Destination> {
        let by = |distance: i32| Destination::Address(address.wrapping_add_signed(distance.into()));
        match *self.before(address) {
            [.., a, b, c, d] if self.architecture == Architecture::Aarch64 => {
                let branch = aarch64_branch(u32::from_le_bytes([a, b, c, d]), address)?;
                (!branch.is_call && address.is_multiple_of(4)).then_some(branch.destination)
            }
            [.., 0xe9, a, b, c, d] | [.., 0x0f, 0x80..=0x8f, a, b, c, d] => {
                Some(by(i32::from_le_bytes([a, b, c, d])))
            }
            [.., 0xeb | 0x70..=0x7f, distance] => Some(by(distance.cast_signed().into())),
            // Only the first two bytes of a jump through a register or memory.
            [.., 0xff, mode] if mode & 0x38 == 0x20 => Some(Destination::Computed),
            _ => None,
        }
    }
}

/// The length of the call that `code` ends with.
fn x86_call(code: &[u8], is_target: impl Fn(i32) -> bool) -> Option<u64> {
    let length = match *code {
        [.., 0xe8, a, b, c, d] if is_target(i32::from_le_bytes([a, b, c, d])) => return Some(5),
        [.., 0xff, 0x94, _, _, _, _, _] | [.., 0xff, 0x14, 0x25 | 0xc5, _, _, _, _] => 7,
        [.., 0xff, 0x15 | 0x90..=0x93 | 0x95..=0x97, _, _, _, _] => 6,
        [.., 0xff, 0x54, _, _] => 4,
        [.., 0xff, 0x14 | 0x50..=0x53 | 0x55..=0x57, _] => 3,
        [.., 0xff, 0xd0..=0xd7 | 0x10..=0x13 | 0x16 | 0x17] => 2,
        _ => return None,
    };
    // The prefix that selects the registers from r8 on.
    let has_prefix = matches!(code[..code.len() - length], [.., 0x41..=0x43]);
    Some(length as u64 + u64::from(has_prefix))
}
