//! Finds the exact file that was recorded.
//!
//! [`Lookup`] searches for it, and returns a [`Binary`] or a [`NoNamesReason`].

use std::fs::{self, File};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use bstr::ByteSlice;
use object::{Object, ObjectSegment, ReadCache, ReadRef};

use super::features::Features;
use super::identity::{Identity, is_running_kernel, is_same_build, is_this_machine, own_vdso};
use crate::formats::input::state::ReadState;
use crate::formats::symbols::cache::SymbolCache;
use crate::formats::symbols::object_file::ObjectFile;
use crate::formats::symbols::search::FileSearch;

/// Why an object gets no names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NoNamesReason {
    Missing,
    /// Its build id differs.
    Rebuilt,
    /// The recording has no build id for it, and something else differs.
    Changed,
    Stripped,
    /// Code that was made at run time has no `perf-PID.map`.
    WithoutMap,
}

enum BinaryContent {
    File(PathBuf),
    Memory(Vec<u8>),
}

/// An ELF file that fits the recording.
pub(super) struct Binary {
    content: BinaryContent,
    /// Whether its build id proves that.
    pub is_proven: bool,
    build_id: Vec<u8>,
    /// The range of each segment in the file, and its address.
    segments: Vec<(Range<u64>, u64)>,
    code_ends: Vec<u64>,
}

impl Binary {
    fn open(path: PathBuf) -> Option<Self> {
        // A recording may name anything, and a device or a pipe would never end.
        let cache = ReadCache::new(File::open(Some(&path).filter(|it| it.is_file())?).ok()?);
        Self::describe(&cache, BinaryContent::File(path))
    }

    fn describe<'a>(data: impl ReadRef<'a>, content: BinaryContent) -> Option<Self> {
        let file = object::File::parse(data).ok()?;
        let (mut segments, mut code_ends) = (Vec::new(), Vec::new());
        for segment in file.segments() {
            let (offset, size) = segment.file_range();
            segments.push((offset..offset.checked_add(size)?, segment.address()));
            code_ends.extend(segment.permissions().executable().then_some(offset + size));
        }
        let build_id = file.build_id().ok().flatten().unwrap_or_default().into();
        Some(Self { content, is_proven: false, build_id, segments, code_ends })
    }

    /// The address that the file itself gives to an offset.
    pub(super) fn address(&self, offset: u64) -> Option<u64> {
        let (range, address) = self.segments.iter().find(|(range, _)| range.contains(&offset))?;
        address.checked_add(offset - range.start)
    }

    pub(super) fn offset(&self, address: u64) -> Option<u64> {
        self.segments.iter().find_map(|(range, start)| {
            range.start.checked_add(address.checked_sub(*start)?).filter(|it| range.contains(it))
        })
    }

    pub(super) fn lowest_address(&self) -> u64 {
        self.segments.iter().map(|&(_, address)| address).min().unwrap_or(0)
    }
}

pub(super) struct Lookup {
    pub search: FileSearch,
    pub cache: Arc<SymbolCache>,
    /// When the recording was last written, if it is a file.
    written: Option<SystemTime>,
    pub is_same_kernel: bool,
    is_same_machine: bool,
}

impl Lookup {
    pub(super) fn new(features: &Features, written: Option<SystemTime>, state: &ReadState) -> Self {
        let (is_same_kernel, is_same_machine) =
            (is_running_kernel(features), is_this_machine(features));
        let search = FileSearch::new(state.options.symfs.as_deref());
        let cache = Arc::clone(&state.symbol_cache);
        Self { search, cache, written, is_same_kernel, is_same_machine }
    }

    /// Reads the object that was recorded at `path`, unless an earlier recording has done so.
    pub(super) fn read(&self, path: &[u8], binary: &Binary) -> Option<Arc<ObjectFile>> {
        let open = |bytes| ObjectFile::open(path, bytes, &self.search).ok();
        match &binary.content {
            BinaryContent::File(found) => {
                self.cache.objects.get((path.into(), found.clone()), || open(fs::read(found).ok()?))
            }
            BinaryContent::Memory(bytes) => open(bytes.clone()).map(Arc::new),
        }
    }

    pub(super) fn by_build_id(&self, path: &[u8], id: &[u8]) -> Result<Binary, NoNamesReason> {
        let copies = ["elf", "vdso"].into_iter().filter_map(|name| self.search.cached(id, name));
        let files = self.search.places(&path.to_path_lossy()).into_iter().chain(copies);
        let mut reason = NoNamesReason::Missing;
        for binary in files.filter_map(Binary::open).chain(self.vdso(path)) {
            if is_same_build(id, &binary.build_id) {
                return Ok(Binary { is_proven: true, ..binary });
            }
            reason = NoNamesReason::Rebuilt;
        }
        Err(reason)
    }

    /// Without a build id, a file must look as it did: its code ends in the same page, and unless
    /// it is a copy under `--symfs`, it is older than the recording, and has the same inode or lies on the
    /// same machine.
    pub(super) fn by_appearance(
        &self,
        path: &[u8],
        identity: &Identity,
        mapped_end: u64,
    ) -> Result<Binary, NoNamesReason> {
        const PAGE_SIZES: [u64; 3] = [4 << 10, 16 << 10, 64 << 10];
        let original = path.to_path_lossy();
        let Some(binary) = self.search.places(&original).into_iter().find_map(Binary::open) else {
            return self.vdso(path).ok_or(NoNamesReason::Missing);
        };
        let page_ends = |&end: &u64| PAGE_SIZES.map(|size| end.checked_next_multiple_of(size));
        // The loader first maps a whole library with the rights of its first segment.
        let holds_code = binary
            .segments
            .first()
            .is_some_and(|segment| binary.code_ends.contains(&segment.0.end));
        let has_same_layout = holds_code
            || binary.code_ends.iter().flat_map(page_ends).any(|end| end == Some(mapped_end));
        let is_original =
            matches!(&binary.content, BinaryContent::File(found) if *found == original);
        let is_replaced = |file: fs::Metadata| {
            self.written
                .is_some_and(|written| file.modified().is_ok_and(|modified| modified > written))
                || !is_same_inode(&file, identity).unwrap_or(self.is_same_machine)
        };
        match has_same_layout && !(is_original && fs::metadata(&original).is_ok_and(is_replaced)) {
            true => Ok(binary),
            false => Err(NoNamesReason::Changed),
        }
    }

    fn vdso(&self, path: &[u8]) -> Option<Binary> {
        let bytes = (path == b"[vdso]" && self.is_same_kernel).then(own_vdso)??;
        Binary::describe(&bytes[..], BinaryContent::Memory(bytes.clone()))
    }
}

/// An overlay file system shows a different device than the kernel records. Then inodes cannot be
/// compared.
#[cfg(target_os = "linux")]
fn is_same_inode(file: &fs::Metadata, identity: &Identity) -> Option<bool> {
    use std::os::unix::fs::MetadataExt;
    let Identity::Inode { device, number, .. } = *identity else { return None };
    let found = (rustix::fs::major(file.dev()), rustix::fs::minor(file.dev()));
    (device == found).then(|| number == file.ino())
}

#[cfg(not(target_os = "linux"))]
fn is_same_inode(_: &fs::Metadata, _: &Identity) -> Option<bool> {
    None
}
