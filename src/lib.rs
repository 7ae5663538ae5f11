//! Profiles in the callgrind format.

#[doc(hidden)]
pub mod analysis;
pub mod formats;
pub mod graph;
pub mod model;
pub mod names;
pub mod transform;
