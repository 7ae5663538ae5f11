//! A whole profile in the form that a web page adds up.
//!
//! The [`Catalog`] numbers the functions and files of both runs, for all code and for the user's.
//! A run with whole stacks becomes a [`Forest`] for each [`Scope`], and [`SampleRows`] that point
//! into both. A run without becomes [`Table`]s with the totals that only we can work out: one for
//! each scope, event and [slice](slices()). [`Tags`] say whose each sample or part is.

mod catalog;
mod forest;
mod outline;
mod overview;
mod samples;
mod slices;
mod table;
mod tags;

pub(crate) use catalog::{Catalog, Entry, Numbering};
pub(crate) use forest::{Forest, NodeMap};
pub(crate) use overview::{Overview, answers};
pub(crate) use samples::SampleRows;
pub(crate) use slices::slices;
pub(crate) use table::{CallRow, Table};
pub(crate) use tags::{Tags, Track};

/// Whose code is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    All,
    Mine,
}
