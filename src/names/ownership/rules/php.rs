//! PHP.

use super::Rule;

pub const FILES: Rule = ("a PHP built-in", &["php:internal"]);

pub const NAMES: Rule = (FILES.0, &["php::*"]);

/// The user's templates, which a package has compiled and runs from within its own files.
pub const TEMPLATES: Rule = ("", &["__TwigTemplate_*"]);
