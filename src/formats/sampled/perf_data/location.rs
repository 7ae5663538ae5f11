//! A place in the code of an object, before it has a name.

use linux_perf_data::linux_perf_event_reader::CpuMode;

use super::objects::{KERNEL, NOWHERE};
use super::tasks::Process;
use crate::model::{Frame, FunctionId, Position};

/// The position of a byte of code. For a call, it is the last byte of the instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Location {
    pub object: usize,
    pub offset: u64,
    pub is_call: bool,
    /// Whether it is a user's call that a chain of frame pointers led to.
    pub is_chained: bool,
}

impl Location {
    pub(super) const UNKNOWN: Self =
        Self { object: NOWHERE, offset: 0, is_call: false, is_chained: false };

    /// A frame that holds it until it has a name. The object stands in place of the line.
    pub(super) fn as_frame(self) -> Frame {
        let line = self.object.try_into().expect("memory runs out before 2^32 objects");
        let position = Position { address: self.offset, line, ..Position::default() };
        Frame {
            is_inlined: self.is_call,
            through_removed: self.is_chained,
            ..Frame::new(FunctionId::UNKNOWN, position)
        }
    }

    pub(super) fn of_frame(&Frame { position, is_inlined, through_removed, .. }: &Frame) -> Self {
        Self {
            object: position.line as usize,
            offset: position.address,
            is_call: is_inlined,
            is_chained: through_removed,
        }
    }

    pub(super) fn in_process(process: &Process, address: u64, is_return: bool) -> Self {
        let found = process.locate(address.wrapping_sub(is_return.into()));
        found.map_or(Self::UNKNOWN, |(object, offset)| Self {
            object,
            offset,
            is_call: is_return,
            is_chained: false,
        })
    }

    /// For an address that the kernel has found.
    pub(super) fn new(mode: CpuMode, process: &Process, address: u64, is_return: bool) -> Self {
        match mode {
            CpuMode::User => {
                let found = Self::in_process(process, address, is_return);
                Self { is_chained: found.is_call, ..found }
            }
            CpuMode::Kernel => Self {
                object: KERNEL,
                offset: address.wrapping_sub(is_return.into()),
                is_call: is_return,
                is_chained: false,
            },
            _ => Self::UNKNOWN,
        }
    }
}
