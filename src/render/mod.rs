//! Analyses as text: tables, dot, VCG, JSON, folded stacks and treemaps.

mod diff;
mod dot;
mod figures;
mod folded;
mod functions;
mod instructions;
mod json;
mod parts;
mod picture;
mod removals;
mod source;
mod squarify;
mod table;
mod text;
mod title;
mod tree;
mod treemap;
mod vcg;
mod why;

pub use diff::diff;
pub use dot::dot;
pub use folded::folded;
pub use functions::{Shown, functions, groups, neighbours};
pub(crate) use instructions::instructions;
pub use json::{diff_json, functions_json, groups_json, lines_json};
pub use parts::{parts, pieces, totals_of};
pub use picture::{ColorBy, Glyphs, Picture};
pub use removals::removals;
pub use source::{Excerpt, lines, source};
pub use table::{Look, Page};
pub use tree::tree;
pub use treemap::Treemap;
pub use vcg::vcg;
pub use why::why;
