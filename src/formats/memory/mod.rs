//! Profilers of the heap of C, C++ and Rust programs.
//!
//! Each reader turns its frames into [`HeapStacks`](stacks::HeapStacks), which leaves out the
//! allocator and marks stacks that lack their callers. `valgrind` has the frames that Massif and
//! DHAT share, and `homes` joins a function that inlined lines have split.

pub(super) mod dhat;
mod frame_text;
mod glibc;
pub(super) mod heaptrack;
pub(super) mod homes;
pub(super) mod massif;
pub(super) mod stacks;
mod valgrind;
