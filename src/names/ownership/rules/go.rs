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

pub const WRAPPER: &str = "a wrapper that Go generated";

/// The library's import paths of one element.
#[rustfmt::skip]
pub const PACKAGES: &[&str] = &[
    "bufio", "bytes", "cmp", "context", "crypto", "embed", "encoding", "errors", "expvar", "flag",
    "fmt", "hash", "html", "image", "io", "iter", "log", "maps", "math", "mime", "net", "os",
    "path", "plugin", "reflect", "regexp", "runtime", "slices", "sort", "strconv", "strings",
    "structs", "sync", "syscall", "testing", "time", "unicode", "unique", "weak",
];

/// All import paths below these are the library's.
pub const FOLDERS: &[&str] = &["internal", "runtime", "vendor"];

/// The first two elements of its other import paths. A user's module may be named `image/resizer`.
#[rustfmt::skip]
pub const SUBPACKAGES: &[&str] = &[
    "archive/tar", "archive/zip", "compress/bzip2", "compress/flate", "compress/gzip",
    "compress/lzw", "compress/zlib", "container/heap", "container/list", "container/ring",
    "crypto/aes", "crypto/cipher", "crypto/des", "crypto/dsa", "crypto/ecdh", "crypto/ecdsa",
    "crypto/ed25519", "crypto/elliptic", "crypto/fips140", "crypto/hkdf", "crypto/hmac",
    "crypto/hpke", "crypto/md5", "crypto/mldsa", "crypto/mlkem", "crypto/pbkdf2", "crypto/rand",
    "crypto/rc4", "crypto/rsa", "crypto/sha1", "crypto/sha256", "crypto/sha3", "crypto/sha512",
    "crypto/subtle", "crypto/tls", "crypto/x509", "database/sql", "debug/buildinfo", "debug/dwarf",
    "debug/elf", "debug/gosym", "debug/macho", "debug/pe", "debug/plan9obj", "encoding/ascii85",
    "encoding/asn1", "encoding/base32", "encoding/base64", "encoding/binary", "encoding/csv",
    "encoding/gob", "encoding/hex", "encoding/json", "encoding/pem", "encoding/xml", "go/ast",
    "go/build", "go/constant", "go/doc", "go/format", "go/importer", "go/parser", "go/printer",
    "go/scanner", "go/token", "go/types", "go/version", "hash/adler32", "hash/crc32", "hash/crc64",
    "hash/fnv", "hash/maphash", "html/template", "image/color", "image/draw", "image/gif",
    "image/jpeg", "image/png", "index/suffixarray", "io/fs", "io/ioutil", "log/slog", "log/syslog",
    "math/big", "math/bits", "math/cmplx", "math/rand", "mime/multipart", "mime/quotedprintable",
    "net/http", "net/mail", "net/netip", "net/rpc", "net/smtp", "net/textproto", "net/url",
    "os/exec", "os/signal", "os/user", "path/filepath", "regexp/syntax", "sync/atomic",
    "syscall/js", "testing/cryptotest", "testing/fstest", "testing/iotest", "testing/quick",
    "testing/slogtest", "testing/synctest", "text/scanner", "text/tabwriter", "text/template",
    "time/tzdata", "unicode/utf16", "unicode/utf8",
];
