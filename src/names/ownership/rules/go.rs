//! Go, whose library is known by its import paths, wherever it is installed.

use super::Rule;

pub const LIBRARY: &str = "Go's standard library";

/// Assembly functions have no package in their names.
#[rustfmt::skip]
pub const FILES: Rule = (LIBRARY, &[
    "/usr/lib/go*/src/*", "/usr/local/go/src/*", "/usr/share/go-*/src/*", "golang.org/toolchain@*",
    "runtime/*.s", "internal/bytealg/*.s", "src/crypto/*.s", "src/math/*.s", "_cgo_gotypes.go",
]);

pub const NAMES: Rule = (LIBRARY, &["runtime.*", "type:*", "type..*"]);

/// The first element of each import path of the library.
#[rustfmt::skip]
pub const PACKAGES: &[&str] = &[
    "archive", "bufio", "bytes", "cmp", "compress", "container", "context", "crypto", "database",
    "debug", "embed", "encoding", "errors", "expvar", "flag", "fmt", "go", "hash", "html", "image",
    "index", "internal", "io", "iter", "log", "maps", "math", "mime", "net", "os", "path", "plugin",
    "reflect", "regexp", "runtime", "slices", "sort", "strconv", "strings", "structs", "sync",
    "syscall", "testing", "text", "time", "unicode", "unique", "vendor", "weak",
];
