//! What the path of an object or a file says about it.

use bstr::ByteSlice;

/// The last component of a path, in Unix or Windows style.
pub(crate) fn base_name(path: &[u8]) -> &[u8] {
    path.rsplit(|byte| matches!(byte, b'/' | b'\\')).find(|name| !name.is_empty()).unwrap_or(path)
}

/// The last so many components of a path.
pub(crate) fn path_tail(path: &[u8], components: usize) -> &[u8] {
    let Some(skipped) = components.checked_sub(1) else { return b"" };
    memchr::memrchr2_iter(b'/', b'\\', path).nth(skipped).map_or(path, |slash| &path[slash + 1..])
}

/// Whether an object is named like a shared library: `libc.so.6`, `mod.so`, `libz.dylib`.
pub(crate) fn is_shared_library(object: &[u8]) -> bool {
    let name = base_name(object);
    name.contains_str(".so.") || [".so", ".dylib", ".dll"].iter().any(|end| name.ends_with_str(end))
}

/// Whether an object is the kernel or one of its modules.
pub(crate) fn is_kernel(object: &[u8]) -> bool {
    let name = base_name(object);
    ["vmlinux", "no-vmlinux", "kallsyms", "[kernel", "[guest.kernel"]
        .iter()
        .any(|start| name.starts_with_str(start))
        || name.ends_with(b".ko")
        || name.contains_str(".ko.")
}
