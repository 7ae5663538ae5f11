//! Unwinds x86-64 frames whose base is a register other than `rsp` or `rbp`, as in the loader's
//! lazy binding and in functions that realign their stack. framehop would guess there, and skip a
//! caller. It also unwinds the kernel's frame for a signal, where framehop would stop.

use addr2line::gimli::{
    BaseAddresses, CfaRule, EhFrame, EhFrameHdr, LittleEndian, Register, RegisterRule,
    UnwindContext, UnwindSection, X86_64,
};
use framehop::x86_64::UnwindRegsX86_64;
use linux_perf_data::linux_perf_event_reader::Regs;
use rustc_hash::FxHashMap;

use super::location::Location;
use super::objects::Objects;
use super::unwind_input::{Memory, Rules, rules};

/// Where the code of a frame goes on.
pub(super) struct Caller {
    pub address: u64,
    /// Code that a signal interrupted has made no call.
    pub is_return: bool,
}

/// How a function's frame is laid out at one address.
struct FrameLayout {
    /// The frame ends this far from the value of this register.
    base: (Register, i64),
    /// Where registers are saved, from the end of the frame.
    saved: Vec<(Register, i64)>,
    is_signal: bool,
}

#[derive(Default)]
pub(super) struct RealignedUnwinder {
    sections: FxHashMap<usize, Option<Rules>>,
    layouts: FxHashMap<Location, Option<FrameLayout>>,
    /// The frames of this sample so far, each with its stack pointer.
    unwound_frames: Vec<(Location, u64)>,
}

impl RealignedUnwinder {
    /// Unwinds one frame. Returns `None` if its base is `rsp` or `rbp` or is unknown, and otherwise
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
            let binary = objects.binary(location.object).as_ref().ok()?;
            let sections = self.sections.entry(location.object).or_insert_with(|| rules(binary));
            layout(sections.as_ref()?, binary.address(location.offset)?)
        });
        let FrameLayout { base: (base, offset), is_signal, .. } = *layout.as_ref()?;
        if is_signal {
            return Some(interrupted(registers, memory));
        } else if base == X86_64::RSP || base == X86_64::RBP {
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
        let layout = self.layouts.get(&at)?.as_ref()?;
        let &(_, offset) = layout.saved.iter().find(|&&(saved, _)| saved == register)?;
        memory.read(end.checked_add_signed(offset)?)
    }
}

/// The stack pointer of a signal's frame points at the kernel's `ucontext`, which has these registers.
fn interrupted(registers: &mut UnwindRegsX86_64, memory: Memory) -> Option<Caller> {
    let [bp, sp, ip] = [120, 160, 168].map(|at| memory.read(registers.sp().checked_add(at)?));
    *registers = UnwindRegsX86_64::new(ip?, sp?, bp?);
    Some(Caller { address: ip?, is_return: false })
}

fn layout(sections: &Rules, address: u64) -> Option<FrameLayout> {
    let bases = BaseAddresses::default()
        .set_eh_frame(sections.eh_frame_svma.as_ref()?.start)
        .set_eh_frame_hdr(sections.eh_frame_hdr_svma.as_ref()?.start);
    let frames = EhFrame::new(sections.eh_frame.as_ref()?, LittleEndian);
    let index = EhFrameHdr::new(sections.eh_frame_hdr.as_ref()?, LittleEndian).parse(&bases, 8);
    let entry =
        index.ok()?.table()?.fde_for_address(&frames, &bases, address, EhFrame::cie_from_offset);
    let (entry, mut context) = (entry.ok()?, UnwindContext::new());
    if entry.is_signal_trampoline() {
        return Some(FrameLayout { base: (X86_64::RSP, 0), saved: Vec::new(), is_signal: true });
    }
    let row = entry.unwind_info_for_address(&frames, &bases, &mut context, address).ok()?;
    let CfaRule::RegisterAndOffset { register, offset } = *row.cfa() else { return None };
    let saved = row.registers().filter_map(|(register, rule)| match *rule {
        RegisterRule::Offset(offset) => Some((*register, offset)),
        _ => None,
    });
    Some(FrameLayout { base: (register, offset), saved: saved.collect(), is_signal: false })
}
