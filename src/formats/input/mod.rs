//! What all formats are read with: bytes, lines, fields, warnings, and the profile so far.

pub(super) mod compression;
pub(super) mod cursor;
pub(super) mod declarations;
pub(super) mod definition;
pub(super) mod fields;
pub(super) mod footprint;
pub(super) mod json;
pub(super) mod lines;
pub(super) mod options;
pub(super) mod problem;
pub(super) mod runs;
pub(super) mod state;
pub(super) mod stream;
pub(super) mod temporary;
