//! Profiles in the callgrind format.

pub mod formats;
pub mod graph;
pub mod model;
pub mod names;
pub mod transform;
