//! The instructions of a recorded function: where they are in its ELF file, and what objdump prints.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use bstr::{BStr, BString, ByteSlice};

use super::elf::SourceMap;
use super::object_file::ObjectFile;
use super::search::FileSearch;
use crate::formats::Cause;
use crate::formats::input::fields::hexadecimal;
use crate::names::{base_name, demangle, without_build_suffixes};

/// No processor has a longer instruction.
const LONGEST_INSTRUCTION: u64 = 15;

/// A function as a profile knows it.
pub(crate) struct Recorded<'a> {
    pub name: &'a [u8],
    /// The file and line of each address.
    pub lines: BTreeMap<u64, (&'a BStr, u32)>,
    pub is_ever_inlined: bool,
    /// Whether an instruction starts at each address.
    pub has_exact_addresses: bool,
}

pub(crate) struct Instruction {
    pub address: u64,
    pub end: u64,
    pub text: BString,
    pub file: BString,
    /// 0 if it is unknown.
    pub line: u32,
}

/// An ELF file in which functions are looked for.
pub(crate) struct Disassembly(ObjectFile);

impl Disassembly {
    /// For the object that was recorded at `path`, which has these bytes.
    pub(crate) fn new(path: &[u8], bytes: Vec<u8>, symfs: Option<&Path>) -> Result<Self, Cause> {
        ObjectFile::open(path, bytes, &FileSearch::new(symfs)).map(Self)
    }

    /// The address ranges of the functions that hold the recorded addresses. Without symbols,
    /// nearby addresses are joined into ranges.
    pub(crate) fn ranges(&self, recorded: &Recorded) -> Vec<Range<u64>> {
        const NEAR: u64 = 4096;
        let mut ranges: Vec<Range<u64>> = Vec::new();
        for &address in recorded.lines.keys() {
            let (symbol, end) =
                (self.0.symbols.at(address), address.saturating_add(LONGEST_INSTRUCTION));
            match (symbol, ranges.last_mut()) {
                (_, Some(last)) if last.contains(&address) && symbol.is_some() => {}
                (None, Some(last)) if address.saturating_sub(last.end) < NEAR => last.end = end,
                _ => ranges.push(symbol.map_or(address..end, |symbol| symbol.range.clone())),
            }
        }
        ranges
    }

    /// The instructions in objdump's listings of those ranges, unless they are of another build.
    pub(crate) fn instructions(
        &self,
        recorded: &Recorded,
        listings: &[(Range<u64>, Vec<u8>)],
    ) -> Option<Vec<Instruction>> {
        self.0.debug.with_lines(|map| {
            let instructions = parse(listings, map);
            self.fits(recorded, &instructions, map).then_some(instructions)
        })
    }

    fn fits(&self, recorded: &Recorded, instructions: &[Instruction], map: &SourceMap) -> bool {
        let is_start = |address| {
            instructions.binary_search_by_key(&address, |instruction| instruction.address).is_ok()
        };
        let has_line = |address, (file, line): (&BStr, u32)| {
            let frames = if line > 0 { map.frames(address) } else { Vec::new() };
            let mut known = frames
                .iter()
                .filter(|frame| base_name(frame.file.as_bytes()) == base_name(file))
                .peekable();
            known.peek().is_none() || known.any(|frame| frame.line == line)
        };
        let homes = self.homes(recorded);
        let fits = |(&address, &line): (&u64, &(&BStr, u32))| {
            (is_start(address) || !recorded.has_exact_addresses)
                && has_line(address, line)
                && (homes.is_empty() || homes.iter().any(|home| home.contains(&address)))
        };
        // Profilers and debug information differ at a few addresses even in the same build.
        let misfits = recorded.lines.iter().filter(|&entry| !fits(entry)).count();
        misfits <= recorded.lines.len() / 4 && !instructions.is_empty()
    }

    /// Where the file has a function of the recorded name.
    fn homes(&self, recorded: &Recorded) -> Vec<Range<u64>> {
        let name = without_build_suffixes(recorded.name);
        let symbols = self.0.symbols.all().iter().filter(|_| !recorded.is_ever_inlined);
        symbols
            .filter(|symbol| without_build_suffixes(&demangle(&symbol.name)) == name)
            .map(|symbol| symbol.range.clone())
            .collect()
    }
}

fn parse(listings: &[(Range<u64>, Vec<u8>)], map: &SourceMap) -> Vec<Instruction> {
    let mut instructions: Vec<Instruction> = Vec::new();
    for (range, listing) in listings {
        for (address, text) in
            listing.lines().filter_map(instruction).filter(|(address, _)| range.contains(address))
        {
            if let Some(previous) = instructions.last_mut() {
                previous.end = previous.end.min(address);
            }
            let (file, line) = map.innermost(address);
            instructions.push(Instruction {
                address,
                end: range.end,
                text,
                file: file.into(),
                line,
            });
        }
    }
    instructions
}

/// `  401126:<tab>push   %rbp`.
fn instruction(line: &[u8]) -> Option<(u64, BString)> {
    let (address, text) = line.split_once_str(":")?;
    let text = text.strip_prefix(b"\t").or_else(|| text.strip_prefix(b" "))?;
    Some((hexadecimal(address.trim_ascii_start())?, text.trim_ascii().replace("\t", " ").into()))
}
