//! Unwinding the copy of the stack that `--call-graph dwarf` saves with each sample.
//!
//! [`Unwinder`] picks a [`Walker`] for the processor, which reads the callers from a [`Snapshot`].

use framehop::aarch64::{CacheAarch64, PtrAuthMask, UnwindRegsAarch64, UnwinderAarch64};
use framehop::x86_64::{CacheX86_64, UnwindRegsX86_64, UnwinderX86_64};
use framehop::{ExplicitModuleSectionInfo, FrameAddress, Module};
use linux_perf_data::linux_perf_event_reader::Regs;
use rustc_hash::FxHashSet;

use super::location::Location;
use super::memory::Memory;
use super::objects::{NOWHERE, ObjectKind, Objects};
use super::tasks::Process;
use super::unusual_frames::{Caller, UnusualFrames};
use crate::formats::symbols::elf::{CallFrames, FrameSection};

/// The size of the address range that each module gets in framehop. An object has the same ranges in
/// all processes, so that one unwinder and one cache of rules serve them all. It has two, since
/// framehop reads either `.eh_frame` or `.debug_frame`.
const ADDRESSES_PER_MODULE: u64 = 1 << 32;

/// A stack copy has at most 64 KiB, so more frames mean that the unwinding goes round in a circle.
const MOST_FRAMES: usize = 8192;

pub(super) enum Unwinder {
    X86(Walker<UnwinderX86_64<Vec<u8>>>, Box<UnusualFrames>),
    Arm(Walker<UnwinderAarch64<Vec<u8>>>),
}

impl Unwinder {
    /// For a processor as `uname -m` names it.
    pub(super) fn new(architecture: &[u8]) -> Option<Self> {
        match architecture {
            b"x86_64" => Some(Self::X86(
                Walker::new(UnwinderX86_64::new(), CacheX86_64::new()),
                Box::default(),
            )),
            b"aarch64" | b"arm64" => {
                Some(Self::Arm(Walker::new(UnwinderAarch64::new(), CacheAarch64::new())))
            }
            _ => None,
        }
    }

    /// Adds the frames, innermost first, and tells whether the copy was too short for all of them.
    pub(super) fn unwind(
        &mut self,
        registers: &Regs,
        snapshot: Snapshot,
        frames: &mut Vec<Location>,
    ) -> Option<bool> {
        // The numbers are those of the kernel's `perf_regs.h`.
        let get = |number| registers.get(number);
        Some(match self {
            Self::X86(walker, unusual) => {
                let (bp, sp, ip) = (get(6)?, get(7)?, get(8)?);
                let memory = Memory { start: sp, bytes: snapshot.stack };
                let leave = |location, unwound: &mut _| {
                    unusual.leave(location, snapshot.objects, unwound, registers, memory)
                };
                walker.walk(ip, memory, UnwindRegsX86_64::new(ip, sp, bp), snapshot, leave, frames)
            }
            Self::Arm(walker) => {
                let (fp, lr, sp, pc) = (get(29)?, get(30)?, get(31)?, get(32)?);
                // Return addresses may be signed in the bits above the 48 that addresses have.
                let mask = PtrAuthMask::from_max_known_address((1 << 48) - 1);
                let registers = UnwindRegsAarch64::new_with_ptr_auth_mask(mask, lr, sp, fp);
                let memory = Memory { start: sp, bytes: snapshot.stack };
                walker.walk(pc, memory, registers, snapshot, |_, _| None, frames)
            }
        })
    }
}

/// A thread's stack from its stack pointer on, and the code that its process has mapped.
#[derive(Clone, Copy)]
pub(super) struct Snapshot<'a> {
    pub stack: &'a [u8],
    pub process: &'a Process,
    pub objects: &'a Objects,
}

pub(super) struct Walker<U: framehop::Unwinder> {
    unwinder: U,
    cache: U::Cache,
    /// The modules that `unwinder` has, by their first address.
    modules: FxHashSet<u64>,
}

impl<U: framehop::Unwinder<Module = Module<Vec<u8>>>> Walker<U> {
    fn new(unwinder: U, cache: U::Cache) -> Self {
        Self { unwinder, cache, modules: FxHashSet::default() }
    }

    /// `leave` is tried first on each frame. If it returns `None`, framehop unwinds the frame.
    fn walk(
        &mut self,
        mut address: u64,
        memory: Memory,
        mut registers: U::UnwindRegs,
        Snapshot { process, objects, .. }: Snapshot,
        mut leave: impl FnMut(Location, &mut U::UnwindRegs) -> Option<Option<Caller>>,
        frames: &mut Vec<Location>,
    ) -> bool {
        let mut read = |address| memory.read(address).ok_or(());
        let mut is_return = false;
        for _ in 0..MOST_FRAMES {
            let location = Location::in_process(process, address, is_return);
            // An address outside all mapped code is not a caller.
            if location.object == NOWHERE && !frames.is_empty() {
                break;
            }
            frames.push(location);
            let Some(known_as) = self.address_of(location, objects) else { break };
            if let Some(caller) = leave(location, &mut registers) {
                let Some(caller) = caller else { break };
                Caller { address, is_return } = caller;
                continue;
            }
            let frame = match FrameAddress::from_return_address(known_as + 1) {
                Some(frame) if location.is_call => frame,
                _ => FrameAddress::from_instruction_pointer(known_as),
            };
            match self.unwinder.unwind_frame(frame, &mut registers, &mut self.cache, &mut read) {
                Ok(Some(caller)) => (address, is_return) = (caller, true),
                Err(framehop::Error::CouldNotReadStack(at)) => return at >= memory.start,
                Ok(None) | Err(_) => break,
            }
        }
        false
    }

    /// The address at which framehop looks up the unwinding rule, or `None` if there are no rules.
    fn address_of(&mut self, location: Location, objects: &Objects) -> Option<u64> {
        match objects.all[location.object].kind {
            // No module has this address, so framehop follows the frame pointer, which such code
            // keeps.
            ObjectKind::Generated => return Some(1),
            ObjectKind::Nowhere | ObjectKind::Kernel => return None,
            ObjectKind::File => {}
        }
        let (binary, file) =
            objects.file(location.object).ok().filter(|(_, file)| file.code.is_64_bit())?;
        let (address, lowest) = (binary.address(location.offset)?, binary.lowest_address());
        let is_debug = file.frames.is_in_debug_frame(address);
        let base = (2 * location.object as u64 + u64::from(is_debug)) * ADDRESSES_PER_MODULE;
        if self.modules.insert(base) {
            let sections = sections(&file.frames, is_debug);
            let sections = ExplicitModuleSectionInfo { base_svma: lowest, ..sections };
            let range = base..base + ADDRESSES_PER_MODULE;
            self.unwinder.add_module(Module::new(String::new(), range, base, sections));
        }
        (address - lowest < ADDRESSES_PER_MODULE).then_some(base + (address - lowest))
    }
}

/// `.debug_frame`, or `.eh_frame` with its index.
fn sections(frames: &CallFrames, is_debug: bool) -> ExplicitModuleSectionInfo<Vec<u8>> {
    let content = |section: &FrameSection| Some(section.bytes.clone()).filter(|it| !it.is_empty());
    let range =
        |it: &FrameSection| Some(it.address..it.address.checked_add(it.bytes.len() as u64)?);
    let none = ExplicitModuleSectionInfo::default();
    if is_debug {
        return ExplicitModuleSectionInfo { debug_frame: content(&frames.debug_frame), ..none };
    }
    ExplicitModuleSectionInfo {
        eh_frame_svma: range(&frames.eh_frame),
        eh_frame_hdr_svma: range(&frames.eh_frame_hdr),
        eh_frame: content(&frames.eh_frame),
        eh_frame_hdr: content(&frames.eh_frame_hdr),
        ..none
    }
}
