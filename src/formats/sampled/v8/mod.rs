//! The profiles of V8, which runs Node, Deno and Chrome. All are a tree of call frames.
//!
//! `linked` and `nested` list the nodes of a tree, `scripts` leads their frames to the source, and
//! `tree` makes stacks of them. A [`Recording`] has the CPU samples.

pub(in crate::formats) mod cpuprofile;
mod frame;
pub(in crate::formats) mod heapprofile;
mod linked;
mod nested;
mod recording;
mod scripts;
mod ticks;
mod tree;

pub(super) use recording::{EVENTS, Recording, add_samples};
pub(super) use scripts::ENGINE;
