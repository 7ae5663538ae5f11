//! The files and other mappings of code that samples may lie in.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use bstr::{BString, ByteSlice};

use super::features::Features;
use super::identity::{Identity, KERNEL_NAME, is_running_kernel};
use super::lookup::{Binary, Lookup, NoNamesReason};
use crate::formats::input::state::ReadState;
use crate::formats::symbols::object_file::ObjectFile;
use crate::model::IndexMap;
use crate::names::base_name;

/// The indexes of the two objects that every recording has.
pub(super) const NOWHERE: usize = 0;
pub(super) const KERNEL: usize = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ObjectKind {
    Nowhere,
    Kernel,
    /// An ELF file, or the kernel's vDSO.
    File,
    /// Code that was made at run time. Its offsets are addresses.
    Generated,
}

pub(super) struct Object {
    pub kind: ObjectKind,
    /// Where in the file its first mapping ends.
    pub mapped_end: u64,
    file: OnceLock<Result<(Binary, Arc<ObjectFile>), NoNamesReason>>,
}

pub(super) struct Objects {
    pub features: Features,
    pub lookup: Lookup,
    /// By path.
    pub all: IndexMap<(BString, Identity), Object>,
    /// A symbol of the kernel, and the address that it had.
    pub kernel_anchor: Option<(BString, u64)>,
    /// The addresses and names of the kernel's modules.
    modules: Vec<(Range<u64>, BString)>,
}

impl Objects {
    pub(super) fn new(features: Features, written: Option<SystemTime>, state: &ReadState) -> Self {
        let lookup = Lookup::new(&features, written, state);
        let mut objects = Self {
            features,
            lookup,
            all: IndexMap::default(),
            kernel_anchor: None,
            modules: Vec::new(),
        };
        objects.add(b"", Identity::Unknown, ObjectKind::Nowhere, 0);
        objects.add(KERNEL_NAME.as_bytes(), Identity::Unknown, ObjectKind::Kernel, 0);
        objects
    }

    /// Takes the mapping of the kernel or of one of its modules.
    pub(super) fn map_kernel(
        &mut self,
        path: &[u8],
        identity: Identity,
        range: Range<u64>,
        offset: u64,
    ) {
        if let Some(anchor) = path.strip_prefix(KERNEL_NAME.as_bytes()) {
            self.kernel_anchor = Some((anchor.into(), offset));
            if let Identity::BuildId(id) = identity {
                self.features.build_ids.insert(KERNEL_NAME.into(), id);
                self.lookup.is_same_kernel = is_running_kernel(&self.features);
            }
        } else if let Some((stem, _)) = base_name(path).split_once_str(".ko") {
            // As the kernel's list of symbols spells it.
            self.modules.push((range, [b"[", &stem.replace("-", "_")[..], b"]"].concat().into()));
        } else if path.starts_with(b"[") && path.ends_with(b"]") {
            self.modules.push((range, path.into()));
        }
    }

    pub(super) fn module_at(&self, address: u64) -> Option<&BString> {
        self.modules.iter().rfind(|(range, _)| range.contains(&address)).map(|(_, name)| name)
    }

    /// The object that a process has mapped, and its kind.
    pub(super) fn mapped(
        &mut self,
        path: &[u8],
        identity: Identity,
        end: u64,
        process: i32,
    ) -> (usize, ObjectKind) {
        const ANONYMOUS: [&str; 7] =
            ["//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "/SYSV", "[heap]", "[anon"];
        if ANONYMOUS.iter().any(|prefix| path.starts_with_str(prefix))
            || path.starts_with(b"[stack")
        {
            let map = format!("/tmp/perf-{process}.map");
            return (
                self.add(map.as_bytes(), Identity::Unknown, ObjectKind::Generated, 0),
                ObjectKind::Generated,
            );
        }
        let path = path.strip_suffix(b" (deleted)").unwrap_or(path);
        (self.add(path, identity, ObjectKind::File, end), ObjectKind::File)
    }

    fn add(&mut self, path: &[u8], identity: Identity, kind: ObjectKind, mapped_end: u64) -> usize {
        let entry = self.all.entry((path.into(), identity));
        let index = entry.index();
        entry.or_insert_with(|| Object { kind, mapped_end, file: OnceLock::new() });
        index
    }

    fn entry(&self, object: usize) -> (&(BString, Identity), &Object) {
        self.all.get_index(object).expect("objects are never removed")
    }

    pub(super) fn path(&self, object: usize) -> &[u8] {
        &self.entry(object).0.0
    }

    pub(super) fn build_id(&self, object: usize) -> Option<&[u8]> {
        match self.entry(object).0 {
            (_, Identity::BuildId(id)) => Some(&id[..]),
            (path, _) => self.features.build_ids.get(path).map(Vec::as_slice),
        }
        .filter(|id| id.iter().any(|&byte| byte != 0))
    }

    /// The file of an object as it was recorded. It is read when it is first needed.
    pub(super) fn file(&self, object: usize) -> Result<(&Binary, &ObjectFile), NoNamesReason> {
        let ((path, identity), entry) = self.entry(object);
        let found = entry.file.get_or_init(|| {
            let binary = match self.build_id(object) {
                _ if entry.kind != ObjectKind::File => Err(NoNamesReason::Missing),
                Some(id) => self.lookup.by_build_id(path, id),
                None => self.lookup.by_appearance(path, identity, entry.mapped_end),
            }?;
            let file = self.lookup.read(path, &binary).ok_or(NoNamesReason::Missing)?;
            Ok((binary, file))
        });
        found.as_ref().map(|(binary, file)| (binary, &**file)).map_err(|&reason| reason)
    }
}
