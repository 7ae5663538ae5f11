//! Streams of `perf record -o -` that this machine cannot record, made from the kernel's layouts.

use crate::support::{Shell, assert_has};

const KERNEL: u16 = 1;
const USER: u16 = 2;
const KERNEL_TEXT: u64 = 0xffff_ffff_8100_0000;

/// The records of thread 41, whose samples have an address, a thread, a period and a chain.
struct Stream(Vec<u8>);

impl Stream {
    fn new() -> Self {
        let mut stream = Self([&b"PERFILE2"[..], &16_u64.to_le_bytes()].concat());
        stream.add(64, 0, &[64 << 32, 0, 1000, 0x123, 0, 0, 0, 0], "");
        stream
    }

    fn add(&mut self, kind: u32, mode: u16, numbers: &[u64], text: &str) {
        let mut body = Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
        if !text.is_empty() {
            body.extend(text.bytes());
            body.resize((body.len() + 1).next_multiple_of(8), 0);
        }
        let size = u16::try_from(8 + body.len()).unwrap();
        self.0.extend(
            [&kind.to_le_bytes()[..], &mode.to_le_bytes(), &size.to_le_bytes(), &body].concat(),
        );
    }

    fn map(&mut self, mode: u16, start: u64, path: &str) {
        let offset = if start == KERNEL_TEXT { start } else { 0 };
        self.add(1, mode, &[41 << 32 | 41, start, 0x100_0000, offset], path);
    }

    fn sample(&mut self, mode: u16, address: u64, period: u64, chain: &[u64]) {
        self.add(
            9,
            mode,
            &[&[address, 41 << 32 | 41, period, chain.len() as u64], chain].concat(),
            "",
        );
    }

    fn shell(self) -> Shell {
        Shell::with("in", self.0)
    }
}

/// The self cost of each object, none of which may have a name for its code.
fn nameless(shell: &Shell) -> Vec<(String, u64)> {
    let report = shell.report("perf2callgrind -q in");
    assert!(report.names().iter().all(|&name| name == "[unknown]"), "{:?}", report.names());
    report.functions.iter().map(|it| (it.object.clone(), it.own[0])).collect()
}

#[test]
fn a_stream_that_names_no_machine_gets_no_names_from_this_one() {
    let mut stream = Stream::new();
    stream.map(KERNEL, KERNEL_TEXT, "[kernel.kallsyms]_text");
    stream.sample(KERNEL, KERNEL_TEXT + 0x10_0000, 30, &[]);
    assert_eq!(nameless(&stream.shell()), [("[kernel.kallsyms]".into(), 30)]);

    // This very file, whose code ends in the mapped page.
    let path = std::env::current_exe().unwrap().display().to_string();
    let bytes = std::fs::read(&path).unwrap();
    let file = object::File::parse(&bytes[..]).unwrap();
    let code = object::Object::segments(&file)
        .find(|it| object::ObjectSegment::permissions(it).executable());
    let (start, size) = object::ObjectSegment::file_range(&code.unwrap());
    let mut stream = Stream::new();
    stream.add(
        1,
        USER,
        &[41 << 32 | 41, 0x40_0000, (start + size).next_multiple_of(4096), 0],
        &path,
    );
    stream.sample(USER, 0x40_0000 + start + size / 2, 30, &[]);
    let shell = stream.shell();
    assert_eq!(nameless(&shell), [(path, 30)]);
    assert_has(&shell.ok("perf2callgrind in").err, "--symfs");
}

#[test]
fn a_kernel_module_is_an_object() {
    let mut stream = Stream::new();
    stream.map(KERNEL, KERNEL_TEXT, "[kernel.kallsyms]_text");
    stream.map(KERNEL, 0xffff_ffff_c010_0000, "/lib/modules/6.1.0/kernel/fs/mill-fs.ko.xz");
    stream.sample(KERNEL, KERNEL_TEXT + 0x1000, 25, &[]);
    stream.sample(KERNEL, 0xffff_ffff_c010_1000, 75, &[]);
    let expected = [("[mill_fs]".into(), 75), ("[kernel.kallsyms]".into(), 25)];
    assert_eq!(nameless(&stream.shell()), expected);
}

#[test]
fn a_library_that_is_mapped_first_is_not_the_program() {
    let mut stream = Stream::new();
    stream.map(USER, 0x1000_0000, "/none/libc.so.6");
    stream.map(USER, 0x5000_0000, "/none/mill");
    stream.sample(USER, 0x1000_0010, 1, &[]);
    assert_has(&stream.shell().ok("perf2callgrind in").out, "cmd: /none/mill\n");
}

#[test]
fn deferred_user_frames_join_the_samples_that_have_their_cookie() {
    const IN_KERNEL: u64 = -128_i64 as u64;
    const DEFERRED: u64 = -640_i64 as u64;
    let mut stream = Stream::new();
    stream.map(USER, 0x1000_0000, "/none/outer");
    stream.map(USER, 0x2000_0000, "/none/inner");
    stream.sample(KERNEL, KERNEL_TEXT, 30, &[IN_KERNEL, KERNEL_TEXT, DEFERRED, 7]);
    stream.sample(USER, 0x2000_0010, 20, &[DEFERRED, 7]);
    stream.add(22, USER, &[7, 2, 0x2000_0010, 0x1000_0010], "");
    // The frames of this one never come.
    stream.sample(KERNEL, KERNEL_TEXT, 5, &[IN_KERNEL, KERNEL_TEXT, DEFERRED, 8]);
    let stacks = stream.shell().ok("callgrind2folded in").out;
    assert_has(&stacks, "(outer);[unknown] (inner) 20\n");
    assert_has(&stacks, "(outer);[unknown] (inner);[unknown] ([kernel.kallsyms]) 30\n");
    assert_has(&stacks, "(callers lost);[unknown] (???);[unknown] ([kernel.kallsyms]) 5\n");
}

#[test]
fn a_thread_that_has_given_up_its_id_is_still_a_thread() {
    let mut stream = Stream::new();
    stream.map(USER, 0x1000_0000, "/none/mill");
    stream.sample(USER, 0x1000_0010, 30, &[]);
    stream.add(9, KERNEL, &[KERNEL_TEXT, u64::MAX, 5, 0], "");
    let shell = stream.shell();
    assert_eq!(shell.report("perf2callgrind -q --thread 41 in").totals, [30]);
    assert_eq!(shell.report("perf2callgrind -q --thread :-1 in").totals, [5]);
}

impl Stream {
    /// Adds a packed record. Its zstd blocks, each with a header of three bytes, continue the frame.
    fn pack(&mut self, blocks: &[u8]) {
        let size = u16::try_from(8 + blocks.len()).unwrap();
        self.0.extend([&81_u32.to_le_bytes()[..], &[0, 0], &size.to_le_bytes(), blocks].concat());
    }
}

/// The magic number of zstd, no flags, and a window of 128 KiB: RFC 8878.
const ZSTD_FRAME: [u8; 6] = [0x28, 0xb5, 0x2f, 0xfd, 0, 7 << 3];

/// The header of a block that is stored (0) or that repeats one byte (1).
fn block(kind: usize, length: usize) -> Vec<u8> {
    (length << 3 | kind << 1).to_le_bytes()[..3].into()
}

#[test]
fn a_record_may_start_in_one_packed_record_and_end_in_the_next() {
    let mut sample = Stream(Vec::new());
    sample.sample(USER, 0x1000_0010, 30, &[]);
    let (first, second) = sample.0.split_at(13);
    let mut stream = Stream::new();
    stream.map(USER, 0x1000_0000, "/none/mill");
    stream.sample(USER, 0x1000_0010, 5, &[]);
    stream.pack(&[&ZSTD_FRAME[..], &block(0, first.len()), first].concat());
    let cut = Shell::with("in", &stream.0).ok("perf2callgrind in");
    assert_has(&cut.err, "its last record is incomplete");
    stream.pack(&[&block(0, second.len())[..], second].concat());
    assert_eq!(nameless(&stream.shell()), [("/none/mill".into(), 35)]);
}

#[test]
fn a_packed_record_past_the_limit_is_refused() {
    let run = [block(1, 128 << 10), vec![9]].concat();
    let mut stream = Stream::new();
    stream.pack(&[&ZSTD_FRAME[..], &run.repeat(16_000)].concat());
    assert_has(&stream.shell().error("perf2callgrind in"), "limit of 128 MiB");
}

#[test]
fn the_build_id_of_the_kernels_mapping_finds_its_symbols() {
    const HAS_BUILD_ID: u16 = 1 << 14;
    let id = 0xabab_abab_abab_abab;
    let mut stream = Stream::new();
    // The id has its length before it, and the mapping's rights after it.
    let mapping = [u64::MAX, KERNEL_TEXT, 0x100_0000, KERNEL_TEXT, id << 32 | 20, id, id, 0];
    stream.add(10, KERNEL | HAS_BUILD_ID, &mapping, "[kernel.kallsyms]_text");
    stream.sample(KERNEL, KERNEL_TEXT + 0x1010, 30, &[]);
    let shell = stream.shell();
    shell.ok(&format!(
        "mkdir -p cache/.build-id/ab/{0} && printf '%s\\n' 'ffffffff81000000 T _text' \
        'ffffffff81001000 T mill_wheel' > cache/.build-id/ab/{0}/kallsyms",
        "ab".repeat(19)
    ));
    assert_eq!(shell.report("PERF_BUILDID_DIR=cache perf2callgrind -q in").names(), ["mill_wheel"]);
}
