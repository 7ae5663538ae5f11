//! The files of other tools that are not read, and what their users can do.

use bstr::ByteSlice;

use super::Format;
use super::input::json;
use super::input::json::json_in;

struct ForeignFormat {
    signature: ForeignSignature,
    advice: &'static str,
}

/// How a kind of file is recognised by its start.
enum ForeignSignature {
    Bytes(fn(&[u8]) -> bool),
    /// By any of these paths of keys.
    Json(&'static [&'static str]),
    /// By one of its first lines, which comes without white space at either end.
    Line(fn(&[u8]) -> bool),
}

const FOREIGN_FORMATS: &[ForeignFormat] = &[
    ForeignFormat {
        signature: ForeignSignature::Bytes(|head| {
            head.starts_with(b"gmon\xff\xff\x01\0") || head.starts_with(b"gmon\0\x01\xff\xff")
        }),
        advice: "this is sprof's data on a shared library, which no command converts; record with: \
                 perf record --call-graph dwarf ./app && perf2callgrind perf.data",
    },
    ForeignFormat {
        signature: ForeignSignature::Bytes(|head| head.starts_with(b"\xfd7zXZ\0")),
        advice: "this is compressed with xz, and only gzip and zstd are read; undo it with: xz -dk FILE",
    },
    ForeignFormat {
        signature: ForeignSignature::Bytes(is_bzip2),
        advice: "this is compressed with bzip2, and only gzip and zstd are read; undo it with: \
                 bzip2 -dk FILE",
    },
    ForeignFormat {
        signature: ForeignSignature::Bytes(|head| {
            matches!(head, [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..])
        }),
        advice: "this is a zip archive; take the profile out with: unzip FILE",
    },
    ForeignFormat {
        signature: ForeignSignature::Bytes(is_tar),
        advice: "this is a tar archive; take the profile out with: tar -xf FILE",
    },
    ForeignFormat {
        signature: ForeignSignature::Bytes(is_stackprof_dump),
        advice: "this is stackprof's dump in Ruby's own format; convert it with: \
                 stackprof --json app.dump > app.json",
    },
    ForeignFormat {
        signature: ForeignSignature::Bytes(is_gperftools_recording),
        advice: "this is a CPU profile of gperftools; convert it with: \
                 go tool pprof -proto -output app.pb.gz ./app app.prof",
    },
    ForeignFormat {
        signature: ForeignSignature::Bytes(is_windows_executable),
        advice: "this is a Windows executable, and only ELF ones are read; convert gprof's report: \
                 gprof -b app.exe gmon.out | gprof2callgrind",
    },
    ForeignFormat {
        signature: ForeignSignature::Bytes(is_mach_o),
        advice: "this is a Mach-O executable, and only ELF ones are read; no command converts it",
    },
    ForeignFormat {
        signature: ForeignSignature::Json(&[
            "meta.preprocessedProfileVersion",
            "meta.stackwalk",
            "libs.breakpadId",
            "threads.stackTable",
        ]),
        advice: "this is a Firefox profile, which no command converts; on Linux, record with: \
                 perf record --call-graph dwarf ./app && perf2callgrind perf.data",
    },
    ForeignFormat {
        signature: ForeignSignature::Json(&["snapshot.meta"]),
        advice: "this is a heap snapshot of V8, which no command converts; record with: \
                 node --heap-prof app.js",
    },
    ForeignFormat {
        signature: ForeignSignature::Line(is_of_pprof_report),
        advice: "this is a text report of pprof; give the profile that it was made from, or save \
                 that with: go tool pprof -proto -output app.pb.gz SOURCE",
    },
    ForeignFormat {
        signature: ForeignSignature::Line(is_of_older_pprof),
        advice: "this is one of pprof's older text formats; convert it with: \
                 go tool pprof -proto -output app.pb.gz ./app FILE",
    },
    ForeignFormat {
        signature: ForeignSignature::Line(|line| line == b"# mode: full"),
        advice: "this is Austin's output with three figures on each line; record without --full",
    },
];

/// The advice for a file that starts with these bytes.
pub(super) fn binary(head: &[u8]) -> Option<&'static str> {
    advice(|signature| matches!(signature, ForeignSignature::Bytes(is) if is(head)))
}

/// The advice for a text that starts with `head`, unless it is a profile that can be read.
pub(super) fn text(head: &[u8]) -> Option<&'static str> {
    const LONGEST_HEADING: usize = 20;
    if let Some(head) = json_in(head) {
        let advice = advice(
            |signature| matches!(signature, ForeignSignature::Json(paths) if json::has_any(head, paths)),
        );
        return advice.filter(|_| Format::of_json(head).is_none());
    }
    let heading = || head.lines().take(LONGEST_HEADING).map(<[u8]>::trim_ascii);
    // A callgrind file quotes its command, which may have any lines.
    advice(|signature| matches!(signature, ForeignSignature::Line(is) if heading().any(is)))
        .filter(|_| !head.lines().any(|line| line.starts_with(b"events:")))
}

fn advice(fits: impl Fn(&ForeignSignature) -> bool) -> Option<&'static str> {
    FOREIGN_FORMATS.iter().find(|kind| fits(&kind.signature)).map(|kind| kind.advice)
}

pub(super) fn is_executable(head: &[u8]) -> bool {
    is_windows_executable(head) || is_mach_o(head)
}

/// The block size, and then the mark of a block or of the end.
fn is_bzip2(head: &[u8]) -> bool {
    matches!(head, [b'B', b'Z', b'h', b'1'..=b'9', rest @ ..]
        if rest.starts_with(b"1AY&SY") || rest.starts_with(b"\x17rE8P\x90"))
}

/// The magic of POSIX or of GNU, which follows the name and the attributes of the first member.
fn is_tar(head: &[u8]) -> bool {
    let Some((member, rest)) = head.split_at_checked(257) else { return false };
    (rest.starts_with(b"ustar\0") || rest.starts_with(b"ustar  \0")) && !member.contains(&b'\n')
}

/// A hash in Marshal's format, whose first key is `:version`.
fn is_stackprof_dump(head: &[u8]) -> bool {
    matches!(head, [4, 8, b'{', _, rest @ ..] if rest.starts_with(b":\x0cversion"))
}

/// The words 0, 3 and 0, of 32 or 64 bits.
fn is_gperftools_recording(head: &[u8]) -> bool {
    head.starts_with(&[0, 3, 0].map(u32::to_le_bytes).concat())
        || head.starts_with(&[0, 3, 0].map(u64::to_le_bytes).concat())
}

/// A DOS header, whose last field leads to the signature.
fn is_windows_executable(head: &[u8]) -> bool {
    let signature = || {
        let offset = u32::from_le_bytes(*head.get(0x3c..)?.first_chunk()?);
        head.get(offset as usize..)
    };
    head.starts_with(b"MZ") && signature().is_some_and(|it| it.starts_with(b"PE\0\0"))
}

fn is_mach_o(head: &[u8]) -> bool {
    matches!(
        head,
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..]
            | [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..]
            // A universal binary. A Java class has the same magic number, but 45 or more in place
            // of the number of architectures.
            | [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, 1..45, ..]
    )
}

/// The first line of what Go writes under `debug=1`, or gperftools for the heap.
fn is_of_older_pprof(line: &[u8]) -> bool {
    let is_counted = line.split_once_str(" profile: total ").is_some_and(|(kind, total)| {
        kind.iter().all(u8::is_ascii_lowercase) && total.iter().all(u8::is_ascii_digit)
    });
    is_counted
        || line.starts_with(b"heap profile: ") && line.contains_str("] @ ")
        || ["--- contention", "--- mutex:", "--- threadz ", "--- heapz "]
            .iter()
            .any(|start| line.starts_with_str(start))
}

/// No such line ends in a number, so none is a folded stack.
fn is_of_pprof_report(line: &[u8]) -> bool {
    let is_table = super::input::fields::words(line).take(3).eq([&b"flat"[..], b"flat%", b"sum%"]);
    let is_summary = line.starts_with(b"Showing nodes accounting for ");
    let is_traces = line.starts_with(b"-----------+---") && line.ends_with(b"-");
    let is_listing = line.ends_with(b"of Total") && line.contains_str("(flat, cum)");
    let is_raw = line.starts_with(b"PeriodType:");
    (is_table || is_summary || is_traces || is_listing || is_raw)
        && !line.last().is_some_and(u8::is_ascii_digit)
}
