//! Machine code: finding a function's file, and having objdump list its instructions.

use std::ffi::OsString;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::ByteSlice;

use super::files::FilesRead;
use super::sources::{self, Search, Sources};
use super::{Console, Failure, Outcome};
use crate::analysis::{View, annotate, recorded_code};
use crate::formats::{Disassembly, Instruction};
use crate::names::is_kernel;
use crate::render::{self, Page};

/// A function that was inlined in more places than this is better seen through its hosts.
const MOST_RANGES: usize = 100;

const IN_KERNEL: &str = "is in the kernel, whose code is not in the profile; try `perf annotate`";

/// Leaves out the kernel's functions that have no addresses, unless no other would be left.
pub(super) fn skip_kernel(view: &View, nodes: &mut Vec<usize>, console: &Console) {
    let lacks_code = |node| is_in_kernel(view, node) && recorded_code(view, node).lines.is_empty();
    if !nodes.iter().copied().all(lacks_code) {
        let skipped = Vec::from_iter(nodes.extract_if(.., |&mut node| lacks_code(node)));
        for label in view.labels(skipped) {
            console.note(format_args!("{label} {IN_KERNEL}"));
        }
    }
}

fn is_in_kernel(view: &View, node: usize) -> bool {
    is_kernel(view.symbols.object_of(view.graph.function(node)))
}

/// Unless it `shows_all`, long runs without a cost are left out.
pub(super) fn add(
    page: &mut Page,
    view: &View,
    node: usize,
    search: Search,
    shows_all: bool,
    read: &mut FilesRead,
) -> Outcome {
    let rows = annotate(view, node, instructions(view, node, search.symfs)?);
    let lines = rows.iter().map(|row| (&row.instruction.file[..], row.instruction.line));
    let sources = Sources::new(view, lines.clone().map(|(file, _)| file), search);
    render::instructions(page, view, node, &rows, &sources.texts(lines, read), shows_all);
    Ok(())
}

fn instructions(view: &View, node: usize, symfs: Option<&Path>) -> Outcome<Vec<Instruction>> {
    let (recorded, label) = (recorded_code(view, node), view.labels([node]).concat());
    if recorded.lines.is_empty() && is_in_kernel(view, node) {
        return Err(Failure::new(format!("{label} {IN_KERNEL}")));
    } else if recorded.lines.is_empty() {
        return Err(Failure::new(format!(
            "the profile has no addresses for {label}; record with `valgrind --tool=callgrind \
             --dump-instr=yes --collect-jumps=yes`, or read perf.data or `opreport -gdf`"
        )));
    }
    let object = view.symbols.object_of(view.graph.function(node));
    let path =
        sources::find_file(object, symfs.map(PathBuf::from).as_slice()).ok_or_else(|| {
            let text =
                format!("the file with the code of {label} is missing; put it under --symfs DIR");
            Failure::in_file(&object.to_path_lossy(), text)
        })?;
    let bytes = fs::read(&path).map_err(|error| Failure::in_file(&path, error))?;
    let file =
        Disassembly::new(object, bytes, symfs).map_err(|cause| Failure::in_file(&path, cause))?;
    let ranges = file.ranges(&recorded);
    if ranges.len() > MOST_RANGES {
        return Err(Failure::new(format!(
            "{label} is spread over more than {MOST_RANGES} functions; name one that it was inlined into"
        )));
    }
    let listings = ranges.into_iter().map(|range| Ok((range.clone(), objdump(&path, range)?)));
    file.instructions(&recorded, &listings.collect::<Outcome<Vec<_>>>()?).ok_or_else(|| {
        let text = format!(
            "its code for {label} does not fit the profile, so it was rebuilt; put the file that \
             was recorded under --symfs DIR"
        );
        Failure::in_file(&path, text)
    })
}

fn objdump(path: &Path, range: Range<u64>) -> Outcome<Vec<u8>> {
    let program = std::env::var_os("OBJDUMP").filter(|it| !it.is_empty());
    let program = program.unwrap_or_else(|| OsString::from("objdump"));
    let name = program.display();
    // With `./` before it, no name is an option, or the `@file` that objdump reads options from.
    let output = Command::new(&program)
        .args(["--disassemble", "--demangle", "--no-show-raw-insn"])
        .args([
            format!("--start-address={:#x}", range.start),
            format!("--stop-address={:#x}", range.end),
        ])
        .arg(Path::new(".").join(path))
        .stdin(Stdio::null())
        .output()
        .map_err(|error| {
            Failure::new(format!("cannot run {name}: {error}; install binutils, or set OBJDUMP"))
        })?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(Failure::new(format!(
            "{name} failed: {}; for another processor's code, set OBJDUMP",
            output.stderr.trim_ascii().as_bstr()
        ))),
    }
}
