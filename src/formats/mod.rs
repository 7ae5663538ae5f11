//! Reading every supported format, and writing the callgrind format.

mod callgrind;
mod detection;
mod files;
mod foreign;
mod format;
mod inlined;
mod input;
mod memory;
mod reader;
mod reports;
mod run;
mod sampled;
mod symbols;

use std::io;

pub(crate) use callgrind::Writer;
pub use detection::{Content, Input};
pub(crate) use files::{FileError, FileReader};
pub use format::Format;
pub(crate) use input::options::InlinedCode;
pub use input::options::ReadOptions;
pub use input::problem::{Cause, Error, Warning};
pub(crate) use input::temporary::TemporaryCopy;
pub use reader::Reader;
pub use reports::gmon::Executable;
pub(crate) use run::Run;
pub(crate) use sampled::folded::{MARKS as FOLDED_MARKS, is_comment as is_folded_comment};
pub(crate) use sampled::pprof::Encoder as PprofEncoder;
pub(crate) use symbols::disassembly::{Disassembly, Instruction, Recorded};
pub(crate) use symbols::source_maps::EmbeddedSources;

use crate::model::{Part, Profile, Symbols};

/// Reads one input of any format, and keeps all of it. A [`Reader`] has options, and reads several.
pub fn read(source: impl io::Read) -> Result<(Profile, Vec<Warning>), Error> {
    let mut reader = Reader::new(ReadOptions::default());
    let warnings = reader.read(Input::open(source)?)?;
    Ok((reader.finish()?, warnings))
}

/// Writes a profile in the canonical callgrind form. `output` needs no buffering.
///
/// Reading the result gives the same profile, and equal profiles give equal bytes. It fails on a
/// part with more than 1,024 events.
///
#[doc = include_str!("callgrind/lines.md")]
pub fn write(profile: &Profile, mut output: impl io::Write) -> io::Result<()> {
    Writer::new(&profile.symbols).write(&profile.parts, &mut output)
}

/// Writes one part as a callgrind file, as for a [`Piece`](crate::transform::Piece) of a split.
///
/// ```
/// use callgrind_tools::formats;
/// use callgrind_tools::transform::{SplitBy, split};
///
/// let (profile, _) = formats::read(&b"thread (1);main 3\nthread (2);work 4\n"[..])?;
/// let threads = split(profile, SplitBy::Thread)?;
/// let mut second = Vec::new();
/// formats::write_part(&threads.symbols, &threads.pieces[1].part, &mut second)?;
/// assert!(second.ends_with(b"totals: 4\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_part(symbols: &Symbols, part: &Part, mut output: impl io::Write) -> io::Result<()> {
    Writer::new(symbols).write([part], &mut output)
}
