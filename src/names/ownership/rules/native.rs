//! C, C++, Rust, and the operating system.

use super::Rule;

const LIBRARY: &str = "a system library";
pub const C_LIBRARY: &str = "the C library";
pub const CXX: &str = "the C++ standard library";
pub const RUST: &str = "Rust's standard library";
pub const HEADER: &str = "a system header";
pub const KERNEL: &str = "the kernel";
pub const START_UP: &str = "start-up code";
pub const BARE_INLINED: &str = "inlined code whose file has no folder";
pub const STUB: &str = "a nameless stub";

/// Objects that are the system's wherever they lie.
#[rustfmt::skip]
pub const OBJECTS: &[Rule] = &[
    ("the loader", &["ld-linux*", "ld-2.*.so", "ld-musl-*", "ld.so*", "ld64.so*", "ld-elf.so*", "dyld"]),
    (KERNEL, &["[vdso]*", "[vdso32]*", "[vsyscall]*", "linux-vdso.so*", "linux-gate.so*", "/lib/modules/*"]),
    ("Valgrind", &["vgpreload_*"]),
    (LIBRARY, &[
        "libc.so*", "libc-2.*.so", "libm.so*", "libm-2.*.so", "libpthread.so*", "libpthread-*.so",
        "libdl.so*", "libdl-2.*.so", "librt.so*", "librt-2.*.so", "libgcc_s*.so*", "libstdc++.so*",
        "libc++.so*", "libc++abi.so*", "libgomp.so*", "libgfortran.so*", "libstd-*.so",
    ]),
];

/// Shared libraries in these places are the system's. Programs there are not.
#[rustfmt::skip]
pub const LIBRARY_FOLDERS: Rule = (LIBRARY, &[
    "/lib/*", "/lib32/*", "/lib64/*", "/libx32/*", "/usr/lib/*", "/usr/lib32/*", "/usr/lib64/*",
    "/usr/libx32/*", "/usr/libexec/*", "/usr/X11R6/*", "/System/Library/*",
]);

/// Nix and Guix install everything in one place, the user's own libraries too.
pub const STORES: &[&str] = &["/nix/store/", "/gnu/store/"];

/// Libraries that count as the system's when their folder does not show the owner.
#[rustfmt::skip]
pub const LIBRARY_NAMES: Rule = (LIBRARY, &[
    "libz.so*", "libbz2.so*", "liblzma.so*", "libzstd.so*", "libssl.so*", "libcrypto.so*",
    "libcrypt.so*", "libnss_*", "libresolv*", "libutil.so*", "libatomic.so*", "libunwind*",
    "libselinux.so*", "libpcre*", "libtinfo.so*", "libncurses*", "libreadline.so*", "libexpat.so*",
    "libxml2.so*", "libsqlite3.so*", "libffi.so*", "libglib-2*", "libgobject-2*", "libgio-2*",
    "libgtk-*", "libQt*", "libX11.so*", "libxcb*", "libGL.so*", "libpython*", "libperl.so*",
    "libSystem.*",
]);

/// The source of templates and generics. An optimised function of the user's may have no other lines.
#[rustfmt::skip]
pub const GENERIC_FILES: &[Rule] = &[
    (CXX, &["include/c++/*", "VC/Tools/MSVC/*"]),
    (RUST, &["/rustc/*", "lib/rustlib/src/*", "library/core/src/*", "library/alloc/src/*", "library/std/src/*"]),
];

/// The crates that Rust's library was built with, whose paths look like those of packages.
pub const BUNDLED: Rule = (RUST, &["/rust/deps/*", "/cargo/registry/*"]);

/// The headers of libstdc++, where a profile has only base names.
#[rustfmt::skip]
pub const HEADER_NAMES: Rule = (CXX, &[
    "stl_*.h", "*.tcc", "basic_string.h", "char_traits.h", "charconv.h", "alloc_traits.h",
    "new_allocator.h", "aligned_buffer.h", "predefined_ops.h", "invoke.h", "move.h", "std_*.h",
    "hashtable_policy.h", "shared_ptr*.h", "unique_ptr.h", "atomic_base.h", "functional_hash.h",
]);

/// Headers of libstdc++ and libc++ whose names others use too, so they count only for inlined code.
#[rustfmt::skip]
pub const COMMON_HEADER_NAMES: Rule = (CXX, &[
    "allocator.h", "allocate.h", "allocate_at_least.h", "allocator_traits.h", "construct_at.h",
    "hashtable.h", "unordered_map.h", "unordered_set.h", "forward_list.h", "vector.h", "function.h",
    "basic_ios.h", "cow_string.h", "fs_path.h", "fs_dir.h", "regex.h", "regex_*.h", "ranges_*.h",
    "allocated_ptr.h", "node_handle.h", "uses_allocator*.h", "memory_resource.h", "valarray_*.h",
    "locale_*.h", "ostream_insert.h", "string_conversions.h", "uninitialized_algorithms.h",
]);

/// The headers of glibc with inline functions.
pub const C_HEADER_NAMES: Rule =
    (HEADER, &["stdio.h", "stdio2.h", "stdlib.h", "unistd.h", "wchar2.h", "*_fortified.h"]);

#[rustfmt::skip]
pub const FILES: &[Rule] = &[
    (HEADER, &["/usr/include/*", "/usr/lib/gcc/*", "lib/clang/*/include/*", "sysroot/usr/include/*", "SDKs/*/usr/include/*"]),
    (CXX, &["libstdc++-v3/*", "src/libgcc/*"]),
    (C_LIBRARY, &[
        "sysdeps/unix/*", "sysdeps/x86*", "sysdeps/generic/*", "sysdeps/nptl/*", "sysdeps/posix/*",
        "sysdeps/ieee754/*", "sysdeps/aarch64/*", "glibc-2.*/*",
        // Debian compiles each folder of glibc from within it.
        "./csu/.*", "./elf/.*", "./io/.*", "./libio/.*", "./locale/.*", "./malloc/.*", "./math/.*",
        "./misc/.*", "./nptl/.*", "./posix/.*", "./setjmp/.*", "./stdio-common/.*", "./stdlib/.*",
        "./string/.*", "./time/.*", "./wcsmbs/.*",
    ]),
];

pub const NO_DEBUG_INFORMATION: &str = "a library without debug information";

/// The folders of glibc. Without an object, a path such as `./malloc/malloc.c` could be anyone's.
#[rustfmt::skip]
pub const GLIBC_FOLDERS: &[&str] = &[
    "argp", "assert", "catgets", "csu", "ctype", "debug", "dirent", "dlfcn", "elf", "gmon", "iconv",
    "inet", "intl", "io", "libio", "locale", "malloc", "math", "misc", "nptl", "nscd", "nss", "posix",
    "resolv", "resource", "rt", "setjmp", "signal", "socket", "stdio-common", "stdlib", "string",
    "sysdeps", "sysvipc", "termios", "time", "wcsmbs", "wctype",
];

/// Names that no code of the user's has, whatever lines were inlined into it.
#[rustfmt::skip]
pub const NAMES: &[Rule] = &[
    (START_UP, &[
        "_start", "(below main)", "_init", "_fini", "__libc_csu_*", "__libc_start_*", "frame_dummy",
        "register_tm_clones", "deregister_tm_clones", "__do_global_dtors_aux", "__do_global_ctors_aux",
        "_dl_relocate_static_pie", "__gmon_start__", "call_gmon_start", "__x86.get_pc_thunk*",
        "__i686.get_pc_thunk*", "mcount", "_mcount", "__mcount_internal", "__fentry__",
    ]),
    ("Valgrind", &["_vgnU_*"]),
    (CXX, &["std::*", "__gnu_cxx::*", "__gnu_debug::*", "__cxxabiv1::*", "__pstl::*", "__gthread_*"]),
    (RUST, &["__rust_*", "__rustc::*", "__rdl_*", "__rg_*", "rust_begin_unwind", "rust_eh_personality", "rust_panic"]),
];

/// The templates that users write specialisations of.
#[rustfmt::skip]
pub const SPECIALISED: Rule = (CXX, &[
    "std::hash<*", "std::less<*", "std::equal_to<*", "std::formatter<*", "std::default_delete<*",
]);

/// Names that are the system's unless they have lines of the user's.
#[rustfmt::skip]
pub const RESERVED_NAMES: &[Rule] = &[
    (C_LIBRARY, &[
        "__libc_*", "__GI_*", "_IO_*", "_int_*", "_dl_*", "__mem*", "__str*", "__cxa_*", "_Unwind_*",
        "__vfprintf*", "__printf*", "__pthread_*", "__clone*", "__random*", "__run_exit_handlers",
        "__ieee754_*", "__tls_get_addr", "__errno_location",
    ]),
    // perf gives inlined functions no namespace.
    (CXX, &["_M_*", "_S_*"]),
];

/// Names that are the system's where the profile does not say which object they are in.
#[rustfmt::skip]
pub const LIBRARY_FUNCTIONS: Rule = (C_LIBRARY, &[
    "malloc", "calloc", "realloc", "free", "cfree", "tcache_get", "tcache_put", "checked_request2size",
    "malloc_consolidate", "sysmalloc", "unlink_chunk*", "operator new*", "operator delete*", "memcpy",
    "memmove", "memset", "memcmp", "strlen", "strcmp", "qsort", "qsort_r", "msort_with_tmp*",
    "printf", "fprintf", "snprintf", "start_thread", "clone", "clone3", "dl_main",
]);

/// An object with one of these has the C library linked in.
pub const STATIC_C_LIBRARY: &[&str] = &["__libc_setup_tls", "__init_libc"];

/// The crates of Rust's standard library.
pub const RUST_CRATES: &[&str] =
    &["std", "hashbrown", "compiler_builtins", "panic_unwind", "std_detect"];

/// `core` and `alloc` are good names for a C++ namespace too, so there the module must be Rust's.
#[rustfmt::skip]
pub const RUST_MODULES: &[&str] = &[
    "alloc", "any", "array", "ascii", "borrow", "boxed", "cell", "char", "clone", "cmp", "collections",
    "convert", "core_arch", "default", "error", "f32", "f64", "ffi", "fmt", "future", "hash", "hint",
    "intrinsics", "io", "iter", "marker", "mem", "net", "num", "ops", "option", "panic", "panicking",
    "pin", "ptr", "raw_vec", "rc", "result", "slice", "str", "string", "sync", "task", "time", "tuple",
    "ub_checks", "unicode", "vec",
];

/// The modules that only Rust's `std` has, besides those above.
#[rustfmt::skip]
pub const RUST_STD_MODULES: &[&str] = &[
    "backtrace", "backtrace_rs", "env", "fs", "os", "path", "process", "rt", "sys", "sys_common", "thread",
];

/// The functions that a thread's body is inlined into, for profiles that have no lines to show it.
pub const THREAD_HOSTS: &[&str] = &["_M_run", "__rust_begin_short_backtrace"];

/// Only the standard library can give these methods of their own, as in `<str>::to_uppercase`.
#[rustfmt::skip]
pub const RUST_PRIMITIVES: &[&str] = &[
    "bool", "char", "str", "f16", "f32", "f64", "f128", "i8", "i16", "i32", "i64", "i128", "isize",
    "u8", "u16", "u32", "u64", "u128", "usize",
];

/// The functions of `std::function` whose whole body is the user's lambda, once that is inlined.
pub const LAMBDA_HOSTS: &[&str] = &[">::_M_invoke(", ">::_Do_call(", "::__function::__func<"];
