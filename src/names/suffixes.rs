//! The ends of names that change from build to build.

use bstr::ByteSlice;

/// Drops the `::h0123456789abcdef` of a Rust symbol.
pub(super) fn without_hash(name: &[u8]) -> &[u8] {
    let (path, hash) = name.split_at(name.len().saturating_sub("::h".len() + 16));
    let is_hash = hash
        .strip_prefix(b"::h")
        .is_some_and(|digits| digits.len() == 16 && digits.iter().all(u8::is_ascii_hexdigit));
    if is_hash && !path.is_empty() { path } else { name }
}

/// Drops what changes from build to build: Rust hashes, and suffixes such as `.constprop.0`.
pub(crate) fn without_build_suffixes(name: &[u8]) -> &[u8] {
    const CLONES: [&str; 8] =
        [".constprop", ".isra", ".part", ".cold", ".lto_priv", ".llvm", ".__uniq", ".localalias"];
    let mut name = name.find(" [clone .").map_or(name, |start| &name[..start]);
    loop {
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let unnumbered = name[..name.len() - digits].strip_suffix(b".").filter(|_| digits > 0);
        // Go's `main.part` is a name, so all but `.cold` need their number.
        let stem = match unnumbered {
            Some(name) => CLONES.iter().find_map(|clone| name.strip_suffix(clone.as_bytes())),
            None => name.strip_suffix(b".cold").or_else(|| name.strip_suffix(b".localalias")),
        };
        match stem {
            Some(stem) if !stem.is_empty() => name = stem,
            _ => return without_hash(name),
        }
    }
}
