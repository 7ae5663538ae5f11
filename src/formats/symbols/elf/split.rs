//! Split debug information. The object has only a skeleton of each unit, with its lines. The
//! functions lie in a `.dwo` file for each unit, or in one `.dwp` package.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use addr2line::gimli::{Dwarf, DwarfPackage, DwoId, EndianSlice};
use addr2line::{LookupContinuation, LookupResult, SplitDwarfLoad};
use bstr::{BString, ByteSlice};

use super::storage::{Bytes, Storage, endian};
use crate::formats::symbols::search::{FileSearch, in_debug_folder};

pub(in crate::formats) struct SplitUnits<'a> {
    /// That of the object.
    path: &'a Path,
    search: &'a FileSearch,
    storage: &'a Storage,
    packages: OnceCell<Vec<DwarfPackage<Bytes<'a>>>>,
    first_missing: OnceCell<BString>,
}

impl<'a> SplitUnits<'a> {
    pub(in crate::formats) fn new(
        path: &'a Path,
        search: &'a FileSearch,
        storage: &'a Storage,
    ) -> Self {
        Self { path, search, storage, packages: OnceCell::new(), first_missing: OnceCell::new() }
    }

    /// Gives a look-up the units that it asks for.
    pub(super) fn complete<L: LookupContinuation<Buf = Bytes<'a>>>(
        &self,
        mut lookup: LookupResult<L>,
    ) -> L::Output {
        loop {
            let (load, continuation) = match lookup {
                LookupResult::Output(output) => return output,
                LookupResult::Load { load, continuation } => (load, continuation),
            };
            let unit = self.in_package(&load).or_else(|| self.in_own_file(&load));
            if unit.is_none() {
                self.first_missing.get_or_init(|| load.path.unwrap_or_default().slice().into());
            }
            lookup = continuation.resume(unit.map(Arc::new));
        }
    }

    pub(super) fn first_missing(&self) -> Option<BString> {
        self.first_missing.get().cloned()
    }

    fn in_package(&self, load: &SplitDwarfLoad<Bytes<'a>>) -> Option<Dwarf<Bytes<'a>>> {
        let packages = self.packages.get_or_init(|| {
            let path = self.path.with_added_extension("dwp");
            let found = self.search.read_all([path.clone(), in_debug_folder(&path)]);
            found.filter_map(|found| self.package(found.bytes)).collect()
        });
        packages.iter().find_map(|package| package.find_cu(load.dwo_id, &load.parent).ok()?)
    }

    fn package(&self, bytes: Vec<u8>) -> Option<DwarfPackage<Bytes<'a>>> {
        let file = self.storage.file(bytes).ok()?;
        let empty = EndianSlice::new(&[], endian(&file));
        let package: Result<_, Box<dyn std::error::Error>> =
            DwarfPackage::load(|id| Ok(self.storage.section(&file, id.dwo_name())?), empty);
        package.ok()
    }

    /// It lies where it was compiled, or has moved with the object.
    fn in_own_file(&self, load: &SplitDwarfLoad<Bytes<'a>>) -> Option<Dwarf<Bytes<'a>>> {
        let (name, beside) = (load.path?.slice().to_path_lossy(), self.path.parent()?);
        let compiled_in = beside.join(load.comp_dir.unwrap_or_default().slice().to_path_lossy());
        let paths = [compiled_in.join(&name), beside.join(&name), beside.join(name.file_name()?)];
        self.search.read_all(paths).find_map(|found| {
            let file = self.storage.file(found.bytes).ok()?;
            let mut dwarf = Dwarf::load(|id| self.storage.section(&file, id.dwo_name())).ok()?;
            dwarf.make_dwo(&load.parent);
            has_unit(&dwarf, load.dwo_id).then_some(dwarf)
        })
    }
}

fn has_unit(dwarf: &Dwarf<Bytes>, id: DwoId) -> bool {
    let mut units = dwarf.units().map_while(Result::ok);
    units.any(|header| dwarf.unit(header).is_ok_and(|unit| unit.dwo_id == Some(id)))
}
