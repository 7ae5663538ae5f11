//! Read the output of profilers, change it, and write it in the callgrind format.
//!
//! This is the library behind `op2callgrind`, `callgrind-strip`, `callgrind-report` and their
//! siblings. It reads callgrind files, OProfile, gprof, FunctionCheck, the Palm OS Emulator, perf,
//! folded stacks, pprof, pstats, V8, heaptrack and [more](formats::Format::ALL) into one
//! [`Profile`](model::Profile).
//! Costs are integers, no step loses or invents any, and what is estimated is [marked](model::Marks).
//!
//! ```
//! use callgrind_tools::formats;
//! use callgrind_tools::graph::CallGraph;
//! use callgrind_tools::transform::{StripOptions, strip};
//!
//! // The format is known by the content. These are folded stacks.
//! let input = "main;rank;qsort 25\nmain;rank;qsort;by_weight 60\nmain 15\n";
//! let (profile, warnings) = formats::read(input.as_bytes())?;
//! assert!(warnings.is_empty());
//!
//! // The system's code goes, and its cost is charged to its caller.
//! let profile = strip(profile, &StripOptions::default())?.profile;
//!
//! let part = &profile.parts[0];
//! let graph = CallGraph::new(part);
//! let costs = graph.costs(&part.header().metric(b"Samples").unwrap());
//! let rank = graph.nodes().find(|&node| profile.symbols.name_of(graph.function(node)) == "rank");
//! assert_eq!(costs.own(rank.unwrap()), 25);
//! assert_eq!(costs.inclusive(rank.unwrap()).value, 85);
//!
//! let mut for_kcachegrind = Vec::new();
//! formats::write(&profile, &mut for_kcachegrind)?;
//! assert!(for_kcachegrind.ends_with(b"totals: 100\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The documented items are stable. The hidden modules serve the commands, and may change.
//! `default-features = false` leaves out the `cli` feature: those modules, and the crates they need.

// Some private items serve only the commands. A build with them finds the truly unused ones.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// Each module imports only from those above it.
pub mod model;

pub mod names;

pub mod graph;

pub mod formats;

pub mod transform;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod analysis;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod render;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod terminal;

#[cfg(all(feature = "cli", target_os = "linux"))]
mod record;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
