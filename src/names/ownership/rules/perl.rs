//! Perl.

use super::Rule;

#[rustfmt::skip]
pub const FILES: Rule = ("Perl's standard library", &[
    "perl/5.*/*.p?*", "perl5/5.*/*.p?*", "Perl/5.*/*.p?*", "perl-base/*", "core_perl/*",
]);

/// NYTProf gives these the file of the main program.
#[rustfmt::skip]
pub const NAMES: Rule = ("a Perl built-in", &[
    "Internals::*", "PerlIO::*", "UNIVERSAL::*", "builtin::*", "constant::*", "mro::*", "re::*",
    "utf8::*", "version::*", "DB::*", "Regexp::DESTROY",
]);

/// What NYTProf puts between a package and an operator that it times, as in `main::CORE:match`.
pub const OPERATOR: &str = "::CORE:";
