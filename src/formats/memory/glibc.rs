//! Which of Valgrind's frames lie in glibc.
//!
//! Valgrind needs glibc's debug information, and names no object where it has a file. So
//! `strdup (strdup.c:42)` looks like the user's code. Some names and files are known to be glibc's.
//! An object is one piece of memory, so all that lies between two such frames is glibc's too.

use bstr::ByteSlice;

use super::frame_text::FrameText;
use crate::model::ColdSort;
use crate::names::base_name;

/// Its code is smaller than this, and Valgrind puts the loader further away.
const SIZE: u64 = 2 << 20;

const OBJECT: &[u8] = b"libc.so";

#[rustfmt::skip]
const NAME_PREFIXES: &[&str] = &[
    "_IO_", "_dl_", "__GI_", "__libc_", "_nl_", "__nss_", "__gconv_", "__tz", "__pthread_", "__vfprintf",
    "__printf_", "(below main)",
];

/// The files of functions that allocate, or that start a stack.
#[rustfmt::skip]
const FILES: &[&str] = &[
    "allocatestack.c", "asprintf.c", "asprintf_chk.c", "bindtextdom.c", "canonicalize.c", "clone.S",
    "clone3.S", "cxa_atexit.c", "cxa_thread_atexit_impl.c", "dcigettext.c", "dlerror.c", "dlopen.c",
    "duplocale.c", "fileops.c", "genops.c", "getXXbyYY.c", "getXXbyYY_r.c", "getaddrinfo.c", "getcwd.c",
    "iconv_open.c", "iofdopen.c", "iofgets.c", "iofopen.c", "iofread.c", "iofwrite.c", "iogetdelim.c",
    "iopopen.c", "ioputs.c", "libioP.h", "memstream.c", "mmap64.c", "msort.c", "newlocale.c", "nptl-stack.c",
    "opendir.c", "pthread_create.c", "pthread_once.c", "pthread_setspecific.c", "regcomp.c",
    "regex_internal.c", "regexec.c", "rtld-malloc.h", "rtld.c", "scandir-tail.c", "setenv.c",
    "setlocale.c", "strdup.c", "strndup.c", "textdomain.c", "tzfile.c", "tzset.c", "vasprintf.c",
    "vasprintf_chk.c", "wcsdup.c", "printf_chk.c", "fprintf_chk.c",
];

/// Gives glibc's frames an object.
pub(super) fn name_its_object(frames: &mut [FrameText]) {
    let mut known = Vec::from_iter(frames.iter().filter(|it| is_known(it)).map(|it| it.address));
    known.cold_sort();
    // A program may have copies of such files, or all of glibc, linked in.
    let main = frames.iter().find(|frame| frame.name == b"main").map(|frame| frame.address);
    let lies_in_glibc = |address: u64| {
        let next = known.partition_point(|&it| it < address);
        match (known[..next].last(), known.get(next)) {
            (_, Some(&after)) if after == address => true,
            (Some(&before), Some(&after)) => {
                after - before < SIZE && main.is_none_or(|main| !(before..after).contains(&main))
            }
            _ => false,
        }
    };
    for frame in frames.iter_mut().filter(|it| it.object.is_empty() && lies_in_glibc(it.address)) {
        frame.object = OBJECT;
    }
}

fn is_known(frame: &FrameText) -> bool {
    let file = base_name(frame.file);
    let is_its_file = file.starts_with(b"dl-") || FILES.iter().any(|it| file == it.as_bytes());
    frame.address != 0
        && !file.is_empty()
        && (is_its_file && !frame.file.starts_with(b"/")
            || frame.name.contains_str("@GLIBC_")
            || NAME_PREFIXES.iter().any(|start| frame.name.starts_with_str(start)))
}
