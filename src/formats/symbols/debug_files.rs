//! The other files that hold an object's symbols and debug information.

use std::path::{Path, PathBuf};

use addr2line::gimli::{EndianSlice, NativeEndian, Reader};
use bstr::ByteSlice;
use object::{Object, ObjectSection};

use super::search::{FileSearch, FoundFile, by_build_id, in_debug_folder};

/// The separate debug file of an object that has no debug information, by build id or debug link.
pub(super) fn separate(path: &Path, file: &object::File, search: &FileSearch) -> Option<FoundFile> {
    if file.has_debug_symbols() {
        return None;
    }
    let id = file.build_id().ok().flatten();
    let link = file.gnu_debuglink().ok().flatten();
    let linked = link.zip(path.parent()).into_iter().flat_map(|((name, _), folder)| {
        let folders = [folder.into(), folder.join(".debug"), in_debug_folder(folder)];
        folders.map(|folder: PathBuf| folder.join(name.to_path_lossy()))
    });
    let copy = id.and_then(|id| search.cached(id, "debug")).into_iter().filter_map(FoundFile::read);
    let fits = |found: &FoundFile| match id {
        Some(id) => object::File::parse(&found.bytes[..]).is_ok_and(|file| {
            file.build_id() == Ok(Some(id))
                && (file.has_debug_symbols() || file.symbol_table().is_some())
        }),
        None => link.is_some_and(|(_, checksum)| crc(&found.bytes) == checksum),
    };
    search.read_all(id.map(by_build_id).into_iter().chain(linked)).chain(copy).find(fits)
}

/// Names the file that `dwz` has moved common entries to.
pub(super) struct SharedLink<'a> {
    pub path: &'a [u8],
    /// The other file's build id, or the checksum in its `.debug_sup`.
    id: &'a [u8],
}

impl<'a> SharedLink<'a> {
    pub(super) fn of(file: &object::File<'a>) -> Option<Self> {
        let gnu = file.gnu_debugaltlink().ok().flatten().map(|(path, id)| Self { path, id });
        gnu.or_else(|| Self::standard(file)).filter(|link| !link.path.is_empty())
    }

    /// `.debug_sup` has a version, a flag, a path and a checksum: DWARF 5, section 7.3.6.
    fn standard(file: &object::File<'a>) -> Option<Self> {
        let section = file.section_by_name(".debug_sup")?.data().ok()?;
        let mut rest = EndianSlice::new(section.get(3..)?, NativeEndian);
        let path = rest.read_null_terminated_slice().ok()?.slice();
        let length = rest.read_uleb128().ok()?.try_into().ok()?;
        Some(Self { path, id: rest.slice().get(..length)? })
    }

    /// A relative link starts in the folder that the file at `from` really lies in.
    pub(super) fn follow(&self, from: &Path, search: &FileSearch) -> Option<FoundFile> {
        let real = search.places(from).into_iter().filter_map(|place| place.canonicalize().ok());
        let starts = real.chain([from.into()]);
        let linked = starts.filter_map(|it| Some(it.parent()?.join(self.path.to_path_lossy())));
        let fits = |file: object::File| {
            file.build_id() == Ok(Some(self.id))
                || SharedLink::standard(&file).is_some_and(|own| own.id == self.id)
        };
        (search.read_all([by_build_id(self.id)].into_iter().chain(linked)))
            .find(|found| object::File::parse(&found.bytes[..]).is_ok_and(fits))
    }
}

/// The ELF file in `.gnu_debugdata`. It has the symbols of the functions that are not exported.
pub(super) fn embedded(file: &object::File) -> Option<Vec<u8>> {
    let mut packed = file.section_by_name(".gnu_debugdata")?.data().ok()?;
    let mut bytes = Vec::new();
    lzma_rs::xz_decompress(&mut packed, &mut bytes).ok()?;
    Some(bytes)
}

fn crc(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}
