//! What a recording says about itself: its events, its machine, and the build ids of its files.

use bstr::BString;
use rustc_hash::FxHashMap;

use super::bytes::{append, until_nul};
use crate::formats::Cause;
use crate::formats::input::cursor::ByteCursor;

const BUILD_IDS: u64 = 2;
const HOST_NAME: u64 = 3;
const KERNEL_RELEASE: u64 = 4;
const ARCHITECTURE: u64 = 6;
const EVENT_NAMES: u64 = 12;
const COUNTS: u64 = 19;
const DIRECTORY: u64 = 24;

/// An event as the kernel was asked to count it: a `perf_event_attr`.
pub(super) struct Attribute {
    kind: u64,
    config: u64,
    /// What follows those two.
    settings: Vec<u8>,
    /// One for each processor or thread. Records refer to their event by these.
    pub ids: Vec<u64>,
}

impl Attribute {
    /// The structure, and any ids after it.
    pub(super) fn parse(mut bytes: ByteCursor) -> Option<Self> {
        let (kind, size, config) = (bytes.number(4)?, bytes.number(4)?, bytes.number(8)?);
        let settings =
            bytes.take(Some(size).filter(|size| (64..=4096).contains(size))? - 16)?.into();
        Some(Self { kind, config, settings, ids: std::iter::from_fn(|| bytes.number(8)).collect() })
    }

    /// The attribute as bodies of records. A machine with many processors needs several for its
    /// ids. The event is written as a raw one, since `linux-perf-data` refuses other kinds that it
    /// does not know.
    pub(super) fn records(&self, is_big_endian: bool) -> impl Iterator<Item = Vec<u8>> {
        const RAW: u64 = 4;
        const MOST_IDS: usize = 7000;
        let none = self.ids.is_empty().then_some(&[][..]);
        self.ids.chunks(MOST_IDS).chain(none).map(move |ids| {
            let mut body = Vec::new();
            for (number, width) in [(RAW, 4), (self.settings.len() as u64 + 16, 4), (0, 8)] {
                append(&mut body, number, width, is_big_endian);
            }
            body.extend(&self.settings);
            for &id in ids {
                append(&mut body, id, 8, is_big_endian);
            }
            body
        })
    }

    pub(super) fn read_format(&self, is_big_endian: bool) -> u64 {
        ByteCursor { rest: &self.settings[16..], is_big_endian }.number(8).unwrap_or(0)
    }

    /// Whether each thread that starts gets a counter of its own. The bit fields follow the byte order.
    pub(super) fn is_inherited(&self, is_big_endian: bool) -> bool {
        self.settings[24] & if is_big_endian { 0x40 } else { 0x02 } != 0
    }

    /// For a file that has lost its names. The numbers are those of `perf_event_open(2)`.
    fn generic_name(&self) -> BString {
        #[rustfmt::skip]
        const NAMES: [&[&str]; 2] = [
            &["cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses"],
            &["cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations"],
        ];
        // A hybrid processor has the kind of core in the upper half.
        let known =
            NAMES.get(self.kind as usize).and_then(|names| names.get(self.config as u32 as usize));
        known.map_or_else(
            || format!("event-{}-{:#x}", self.kind, self.config).into(),
            |&name| name.into(),
        )
    }
}

#[derive(Default)]
pub(super) struct Features {
    pub is_big_endian: bool,
    pub attributes: Vec<Attribute>,
    names: Vec<BString>,
    /// By path.
    pub build_ids: FxHashMap<BString, Vec<u8>>,
    pub host_name: Option<BString>,
    pub kernel_release: Option<BString>,
    /// As `uname -m` prints it.
    pub architecture: Option<BString>,
    /// Whether the samples are in the other files of a [folder](super::folder).
    pub has_record_files: bool,
}

impl Features {
    pub(super) fn new(is_big_endian: bool) -> Self {
        Self { is_big_endian, ..Self::default() }
    }

    pub(super) fn event_name(&self, event: usize) -> BString {
        let recorded = self.names.get(event).filter(|name| !name.is_empty());
        recorded.cloned().unwrap_or_else(|| self.attributes[event].generic_name())
    }

    pub(super) fn add(&mut self, feature: u64, content: &[u8]) -> Result<(), Cause> {
        let mut bytes = ByteCursor { rest: content, is_big_endian: self.is_big_endian };
        match feature {
            BUILD_IDS => {
                while let Some((_, flags, size)) = bytes.record_header()
                    && let Some(body) = size.checked_sub(8).and_then(|length| bytes.take(length))
                {
                    self.add_build_id(flags, body);
                }
            }
            HOST_NAME => self.host_name = bytes.string().map(Into::into),
            KERNEL_RELEASE => self.kernel_release = bytes.string().map(Into::into),
            ARCHITECTURE => self.architecture = bytes.string().map(Into::into),
            EVENT_NAMES => self.names = event_names(bytes).unwrap_or_default(),
            COUNTS => {
                return Err(Cause::invalid(
                    "`perf stat record` saves no samples; use `perf record`",
                ));
            }
            // Version 0 is one file beside a copy of the kernel.
            DIRECTORY => self.has_record_files = bytes.number(8) != Some(0),
            _ => {}
        }
        Ok(())
    }

    /// A process id, 20 bytes of build id, its length if a flag says so, and the path.
    pub(super) fn add_build_id(&mut self, flags: u16, body: &[u8]) {
        const HAS_LENGTH: u16 = 1 << 15;
        if let Some((head, path)) = body.split_first_chunk::<28>() {
            let length = if flags & HAS_LENGTH == 0 { 20 } else { usize::from(head[24]).min(20) };
            self.build_ids.insert(until_nul(path).into(), head[4..][..length].into());
        }
    }
}

fn event_names(mut bytes: ByteCursor) -> Option<Vec<BString>> {
    let (count, attribute_size) = (bytes.number(4)?, bytes.number(4)?);
    let mut name = || {
        bytes.take(attribute_size)?;
        let (ids, name) = (bytes.number(4)?, bytes.string()?);
        bytes.take(8 * ids).map(|_| name.into())
    };
    (0..count).map(|_| name()).collect()
}
