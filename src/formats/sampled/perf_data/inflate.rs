//! The records that `perf record -z` packs. All packed records of a file continue one zstd stream,
//! and a record may start in one and end in the next.

use zstd::zstd_safe::{self, DCtx, InBuffer, OutBuffer};

use super::damaged;
use crate::formats::Cause;

/// What one packed record, of at most 64 KiB, may unpack to. perf packs a few MiB at a time.
const MOST_UNPACKED: usize = 128 << 20;

#[derive(Default)]
pub(super) struct Inflater {
    context: Option<DCtx<'static>>,
    unpacked: Vec<u8>,
    /// How many of those bytes were taken.
    taken: usize,
}

impl Inflater {
    pub(super) fn add(&mut self, packed: &[u8]) -> Result<(), Cause> {
        self.unpacked.drain(..std::mem::take(&mut self.taken));
        let (context, mut input) = (self.context.get_or_insert_default(), InBuffer::around(packed));
        let mut is_full = true;
        while is_full || input.pos() < packed.len() {
            let length = self.unpacked.len();
            self.unpacked.reserve(DCtx::out_size());
            let mut output = OutBuffer::around_pos(&mut self.unpacked, length);
            context.decompress_stream(&mut output, &mut input).map_err(|code| {
                damaged(format_args!("zstd says: {}", zstd_safe::get_error_name(code)))
            })?;
            is_full = output.pos() == output.capacity();
            if self.unpacked.len() > MOST_UNPACKED {
                return Err(Cause::invalid(
                    "a compressed record unpacks to more than the limit of 128 MiB; record with a smaller -m",
                ));
            }
        }
        Ok(())
    }

    pub(super) fn rest(&self) -> &[u8] {
        &self.unpacked[self.taken..]
    }

    /// The next bytes, if there are that many.
    pub(super) fn take(&mut self, length: usize) -> Option<&[u8]> {
        let bytes = self.unpacked[self.taken..].get(..length)?;
        self.taken += length;
        Some(bytes)
    }
}
