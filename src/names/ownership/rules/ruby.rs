//! Ruby.

use super::Rule;

#[rustfmt::skip]
pub const FILES: Rule = ("Ruby's standard library", &[
    "<cfunc>", "<c function>", "<internal:*", "ruby/?.?.*/*", "ruby/stdlib/*",
]);

/// stackprof's frames for the garbage collector, and ours for what it counts only in its total.
pub const NAMES: Rule =
    ("Ruby's runtime", &["(garbage collection)", "(marking)", "(sweeping)", "(unattributed)"]);

pub const EVALUATED: &[&str] = &["(eval)", "(eval at *"];
