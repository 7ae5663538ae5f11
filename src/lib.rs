//! Profiles in the callgrind format.

#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod cli;
pub mod formats;
pub mod graph;
pub mod model;
pub mod names;
#[doc(hidden)]
pub mod render;
pub mod transform;
