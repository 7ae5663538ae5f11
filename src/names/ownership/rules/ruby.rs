//! Ruby.

use super::Rule;

#[rustfmt::skip]
pub const FILES: Rule = ("Ruby's standard library", &[
    "<cfunc>", "<c function>", "<internal:*", "ruby/?.?.*/*", "ruby/stdlib/*", "/usr/share/ruby/*",
]);

/// These are the system's only in a profile that has Ruby's files.
pub const RUNTIMES: Rule = ("the Ruby interpreter", &["libruby*", "ruby", "ruby?.*"]);

pub const BUILT_IN: &str = "a Ruby built-in";

/// What rbspy puts after the name of a built-in.
pub const C_FUNCTION: &str = "[c function]";

/// rbspy's files for built-ins, and for the code that Ruby has compiled in.
pub const NO_FILES: &[&str] = &["unknown", "(unknown)"];

/// stackprof's frames for the garbage collector, and ours for what it counts only in its total.
pub const NAMES: Rule =
    ("Ruby's runtime", &["(garbage collection)", "(marking)", "(sweeping)", "(unattributed)"]);

pub const EVALUATED: &[&str] = &["(eval)", "(eval at *"];
