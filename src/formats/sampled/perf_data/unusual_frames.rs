//! Unwinds the x86-64 frames that framehop cannot.
//!
//! In the loader's lazy binding and in functions that realign their stack, the base of a frame is a
//! register other than `rsp` or `rbp`. framehop would guess there, and skip a caller. At the kernel's
//! frame for a signal it would stop.

use addr2line::gimli::{CfaRule, Register, RegisterRule, X86_64};
use framehop::x86_64::UnwindRegsX86_64;
use linux_perf_data::linux_perf_event_reader::Regs;
use rustc_hash::FxHashMap;

use super::location::Location;
use super::memory::Memory;
use super::objects::Objects;
use crate::formats::symbols::elf::FrameLayout;

/// Where the code of a frame goes on.
pub(super) struct Caller {
    pub address: u64,
    /// Code that a signal interrupted has made no call.
    pub is_return: bool,
}

#[derive(Default)]
pub(super) struct UnusualFrames {
    layouts: FxHashMap<Location, Option<FrameLayout>>,
    /// The frames of this sample so far, each with its stack pointer.
    unwound_frames: Vec<(Location, u64)>,
}

impl UnusualFrames {
    /// Unwinds one frame. Returns `None` if it is a usual one or is unknown, and otherwise
    /// its caller if that can be read.
    pub(super) fn leave(
        &mut self,
        location: Location,
        objects: &Objects,
        registers: &mut UnwindRegsX86_64,
        sampled: &Regs,
        memory: Memory,
    ) -> Option<Option<Caller>> {
        if !location.is_call {
            self.unwound_frames.clear();
        }
        self.unwound_frames.push((location, registers.sp()));
        let layout = self.layouts.entry(location).or_insert_with(|| {
            let (binary, file) = objects.file(location.object).ok()?;
            file.frames.layout(binary.address(location.offset)?)
        });
        let FrameLayout::Function(layout) = layout.as_ref()? else {
            return Some(interrupted(registers, memory));
        };
        let CfaRule::RegisterAndOffset { register: base, offset } = layout.end else { return None };
        if base == X86_64::RSP || base == X86_64::RBP {
            return None;
        }
        let end =
            self.value(base, sampled, memory).and_then(|value| value.checked_add_signed(offset));
        Some(end.filter(|&end| end > registers.sp()).and_then(|end| {
            let caller = memory.read(end.checked_sub(8)?)?;
            let bp = self.saved(location, X86_64::RBP, end, memory).unwrap_or(registers.bp());
            *registers = UnwindRegsX86_64::new(caller, end, bp);
            Some(Caller { address: caller, is_return: true })
        }))
    }

    /// What a register held in the latest frame: the value that the nearest callee saved, or else
    /// the sampled value.
    fn value(&self, register: Register, sampled: &Regs, memory: Memory) -> Option<u64> {
        /// The kernel's number for each of DWARF's.
        const SAMPLED: [u64; 16] = [0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23];
        let mut callees = self.unwound_frames.windows(2).rev();
        let saved = callees.find_map(|pair| self.saved(pair[0].0, register, pair[1].1, memory));
        saved.or_else(|| sampled.get(*SAMPLED.get(usize::from(register.0))?))
    }

    fn saved(&self, at: Location, register: Register, end: u64, memory: Memory) -> Option<u64> {
        let FrameLayout::Function(layout) = self.layouts.get(&at)?.as_ref()? else { return None };
        let RegisterRule::Offset(offset) = *layout.register(register)? else { return None };
        memory.read(end.checked_add_signed(offset)?)
    }
}

/// The stack pointer of a signal's frame points at the kernel's `ucontext`, which has these registers.
fn interrupted(registers: &mut UnwindRegsX86_64, memory: Memory) -> Option<Caller> {
    let [bp, sp, ip] = [120, 160, 168].map(|at| memory.read(registers.sp().checked_add(at)?));
    *registers = UnwindRegsX86_64::new(ip?, sp?, bp?);
    Some(Caller { address: ip?, is_return: false })
}
