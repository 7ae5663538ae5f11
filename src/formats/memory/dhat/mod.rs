//! The JSON of Valgrind's DHAT and of the `dhat` crate: a list of stacks that allocate.

mod crate_paths;

use bstr::BString;
use serde::Deserialize;

use super::frame_text::FrameText;
use super::stacks::{HeapStacks, add_part, events};
use super::valgrind::{FrameTable, with_functions};
use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Document, Syntax};
use crate::formats::input::footprint::Footprint;
use crate::formats::input::json;
use crate::formats::input::state::ReadState;
use crate::model::{Event, Header};

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "dhat",
    description: "the output of DHAT",
    converter: "any2callgrind",
    syntax: Syntax::Json(Document { starts, read }, Footprint { object: 400, array: 0, value: 18 }),
};

const VERSION: u64 = 2;

fn starts(head: &[u8]) -> bool {
    json::has_any(head, &["dhatFileVersion", "pps.tbk"])
}

#[derive(Deserialize)]
struct Recording {
    #[serde(rename = "dhatFileVersion")]
    version: u64,
    mode: String,
    #[serde(rename = "bklt")]
    has_lifetimes: bool,
    /// What it calls bytes and blocks, if it counts other things.
    #[serde(rename = "bsu")]
    bytes_name: Option<BString>,
    #[serde(rename = "bksu")]
    blocks_name: Option<BString>,
    #[serde(rename = "cmd")]
    command: Option<BString>,
    #[serde(rename = "pid")]
    process: Option<u64>,
    #[serde(rename = "pps")]
    sites: Vec<Site>,
    /// The first is `[root]`, and no frame.
    #[serde(rename = "ftbl")]
    frames: Vec<BString>,
}

/// Its `mb` is left out: that is the site's own maximum, and those add up to nothing.
#[derive(Deserialize)]
struct Site {
    #[serde(rename = "tb")]
    bytes: u64,
    #[serde(rename = "tbk")]
    blocks: u64,
    #[serde(rename = "gb")]
    bytes_at_peak: Option<u64>,
    #[serde(rename = "eb")]
    bytes_at_end: Option<u64>,
    /// Innermost first.
    #[serde(rename = "fs")]
    frames: Vec<usize>,
}

impl Recording {
    fn events(&self) -> Result<Vec<Event>, Cause> {
        Ok(match (&self.bytes_name, &self.blocks_name) {
            _ if self.has_lifetimes => events(4).collect(),
            (Some(bytes), Some(blocks)) if !bytes.is_empty() && !blocks.is_empty() => {
                Event::distinct([bytes, blocks])?
            }
            _ if self.mode == "copy" => {
                vec![Event::with_unit("copied", "bytes"), Event::new("copies")]
            }
            _ => events(3).skip(1).collect(),
        })
    }

    fn costs(&self, site: &Site) -> Option<Vec<u64>> {
        Some(match self.has_lifetimes {
            true => vec![site.bytes_at_peak?, site.bytes, site.blocks, site.bytes_at_end?],
            false => vec![site.bytes, site.blocks],
        })
    }
}

fn read(text: &[u8], state: &mut ReadState) -> Result<(), Cause> {
    let recording: Recording = json::parse(text, FORMAT.description)?;
    if recording.version != VERSION {
        let version = recording.version;
        return Err(Cause::invalid(format_args!(
            "this is version {version} of DHAT's format, and only version {VERSION} is read"
        )));
    }
    let is_of_crate = recording.mode.starts_with("rust-");
    let mut texts = Vec::from_iter(recording.frames.iter().map(|text| FrameText::parse(text)));
    let paths = if is_of_crate { crate_paths::mend(&mut texts) } else { Vec::new() };
    texts.iter_mut().zip(&paths).for_each(|(text, path)| text.file = path);
    let (frames, mut stacks) = (FrameTable::new(texts, state), HeapStacks::default());

    for site in &recording.sites {
        if site.frames.iter().any(|&index| index >= frames.len()) {
            return Err(Cause::invalid("a stack names a frame that `ftbl` lacks"));
        }
        let costs =
            recording.costs(site).ok_or_else(|| Cause::invalid("a stack lacks `gb` or `eb`"))?;
        let indexes = site.frames.iter().rev().copied().filter(|&index| index > 0);
        let stack = frames.path(indexes, &mut stacks, &state.builder.symbols);
        stacks.add(stack, site.blocks, &costs)?;
    }
    let mut header = Header::new(recording.events()?);
    (header.command, header.process) = (recording.command, recording.process);
    let recorder = match is_of_crate {
        true => "dhat::Profiler::builder().trim_backtraces(Some(100))",
        false => "valgrind --tool=dhat --num-callers=100",
    };
    let stacks = with_functions(stacks.into_stacks(), state)?;
    Ok(add_part(header, stacks, recorder, state)?)
}
