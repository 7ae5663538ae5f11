//! A place in the code of an object, before it has a name.

use linux_perf_data::linux_perf_event_reader::CpuMode;

use super::objects::{KERNEL, NOWHERE};
use super::tasks::Process;

/// The position of a byte of code. For a call, it is the last byte of the instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Location {
    pub object: usize,
    pub offset: u64,
    pub is_call: bool,
}

impl Location {
    pub(super) const UNKNOWN: Self = Self { object: NOWHERE, offset: 0, is_call: false };

    pub(super) fn in_process(process: &Process, address: u64, is_return: bool) -> Self {
        let found = process.locate(address.wrapping_sub(is_return.into()));
        found.map_or(Self::UNKNOWN, |(object, offset)| Self { object, offset, is_call: is_return })
    }

    pub(super) fn new(mode: CpuMode, process: &Process, address: u64, is_return: bool) -> Self {
        match mode {
            CpuMode::User => Self::in_process(process, address, is_return),
            CpuMode::Kernel => Self {
                object: KERNEL,
                offset: address.wrapping_sub(is_return.into()),
                is_call: is_return,
            },
            _ => Self::UNKNOWN,
        }
    }
}
