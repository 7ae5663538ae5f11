//! Node, Deno and the V8 engine within them.

use super::Rule;

pub const ENGINE: &str = "the JavaScript engine";

pub const OBJECTS: Rule = (ENGINE, &["[v8]"]);

/// These are the system's only in a profile that has scripts. Otherwise they are the profiled
/// program.
pub const RUNTIMES: Rule = (ENGINE, &["node", "nodejs", "libnode.so*", "deno"]);

/// The same for these names, where a profile has no objects.
#[rustfmt::skip]
pub const RUNTIME_NAMES: Rule = (ENGINE, &[
    "v8::*", "node::*", "Builtins_*", "Builtin:*", "BytecodeHandler:*", "RegExp:*", "RegExp.*", "uv_*",
]);

pub const FILES: Rule = ("Node's library", &["node:*", "ext:*", "native *.js"]);

#[rustfmt::skip]
pub const TOOLS: Rule = ("a browser or a bundler", &[
    "chrome://*", "chrome-extension://*", "devtools://*", "pptr:*", "webpack/bootstrap", "webpack/runtime/*",
]);

/// Before version 16, Node's own files had bare names such as these.
pub const BARE_FOLDER: &[u8] = b"internal/";
