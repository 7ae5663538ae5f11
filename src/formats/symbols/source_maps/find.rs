//! Finding a script and its map on this machine. Nothing is fetched.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bstr::ByteSlice;
use percent_encoding::percent_decode;

use crate::formats::input::json::path_of;
use crate::formats::symbols::search::{FileSearch, FoundFile};

/// The limit for a script and for a map, in bytes.
const LARGEST: u64 = 512 << 20;

const LINK: &str = "sourceMappingURL=";

pub(super) struct MapFile {
    /// Of the file that was read. For a map within its script, it is the script.
    pub path: PathBuf,
    pub json: Vec<u8>,
    /// Where the map was when the script ran. Its sources are relative to that.
    pub url: Vec<u8>,
}

pub(super) fn script(url: &[u8], search: &FileSearch) -> Option<FoundFile> {
    places(url, search).into_iter().find_map(read)
}

/// The map that the script names, or else `SCRIPT.map`.
pub(super) fn map(
    script_url: &[u8],
    script: Option<&FoundFile>,
    search: &FileSearch,
) -> Option<MapFile> {
    let link = script.and_then(|script| link(&script.bytes));
    if let Some((kind, data)) =
        link.and_then(|link| link.strip_prefix(b"data:")?.split_once_str(","))
    {
        let json = match kind.ends_with(b";base64") {
            true => STANDARD.decode(data).unwrap_or_default(),
            false => percent_decode(data).collect(),
        };
        return Some(MapFile { path: script?.path.clone(), json, url: script_url.into() });
    }
    let url = match link {
        Some(link) if link.starts_with(b"file:") => path_of(link).into(),
        Some(link) => resolved(script_url, &Vec::from_iter(percent_decode(without_query(link)))),
        None => [without_query(script_url), b".map"].concat(),
    };
    // A server's map may have been put beside the script.
    let name = url.rsplit_str("/").next()?.to_path_lossy();
    let beside = script.map(|script| script.path.with_file_name(&*name));
    let FoundFile { path, bytes } =
        places(&url, search).into_iter().chain(beside).find_map(read)?;
    Some(MapFile { path, json: bytes, url })
}

/// Whether a compiler or a bundler has left its marks in a script.
pub(super) fn is_generated(script: &[u8]) -> bool {
    let marks = [
        "function __webpack_require__(",
        "var __commonJS =",
        "var __toESM =",
        "\n// node_modules/",
        "\n// ../node_modules/",
        "\n// src/",
    ];
    link(script).is_some() || marks.iter().any(|mark| script.contains_str(mark))
}

/// The URL in the last comment that names a map. One in a string has code after it.
fn link(script: &[u8]) -> Option<&[u8]> {
    let (before, after) = script.rsplit_once_str(LINK)?;
    let (line, below) = after.split_at(after.find_byteset("\r\n").unwrap_or(after.len()));
    let link = line.trim_ascii_end().strip_suffix(b"*/").unwrap_or(line).trim_ascii();
    let is_comment =
        |line: &[u8]| line.trim_ascii().is_empty() || line.trim_ascii().starts_with(b"//");
    (["//# ", "//@ ", "/*# "].iter().any(|start| before.ends_with_str(start))
        && link.find_byteset("\"`").is_none()
        && below.lines().all(is_comment))
    .then_some(link)
}

/// A path, or a URL of a server. A copy under `--symfs` may have any tail of its path.
fn places(url: &[u8], search: &FileSearch) -> Vec<PathBuf> {
    let url = without_query(url).replace("\\", "/");
    let own_path = url.starts_with(b"/").then(|| url.to_path_lossy().into_owned());
    let path = url.split_once_str("://").map_or(&url[..], |(_, rest)| rest).to_path_lossy();
    let is_node_library = url.starts_with(b"node:");
    search.copies_by_tail(&path).chain(own_path).filter(|_| !is_node_library).collect()
}

fn without_query(url: &[u8]) -> &[u8] {
    // A path on this machine may hold such characters.
    if url.starts_with(b"/") { url } else { &url[..url.find_byteset("?#").unwrap_or(url.len())] }
}

/// The files of `/proc`, which may never end, state a size of 0.
fn read(path: PathBuf) -> Option<FoundFile> {
    let size = Path::metadata(&path).ok()?.len();
    FoundFile::read(Some(path).filter(|_| (1..=LARGEST).contains(&size))?)
}

/// The place that `reference` names in the file at `base`, without `.` and inner `..`.
pub(super) fn resolved(base: &[u8], reference: &[u8]) -> Vec<u8> {
    let reference = reference.replace("\\", "/");
    let is_absolute =
        reference.contains_str("://") || matches!(reference[..], [b'/', ..] | [_, b':', b'/', ..]);
    let folder =
        base.rfind_byteset("/\\").filter(|_| !is_absolute).map_or(&[][..], |slash| &base[..=slash]);
    let joined = [folder.replace("\\", "/"), reference].concat();
    let mut parts: Vec<&[u8]> = Vec::new();
    for part in joined.split_str("/") {
        match part {
            b"." => {}
            // Nothing lies above a server.
            b".." if matches!(parts[..], [scheme, b"", _] if scheme.ends_with(b":")) => {}
            b".." if parts.last().is_some_and(|&last| !last.is_empty() && last != b"..") => {
                _ = parts.pop()
            }
            _ => parts.push(part),
        }
    }
    bstr::join("/", parts)
}
