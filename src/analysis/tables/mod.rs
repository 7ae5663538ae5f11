//! The rows of tables other than that of functions.

pub(super) mod groups;
pub(super) mod labels;
pub(super) mod parts;
pub(super) mod threads;
