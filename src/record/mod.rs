//! Running a program under a profiler.
//!
//! `target` tells which language a command is in, and `choice` which profiler suits it and may run.
//! Each profiler has a module with a [`Profiler`](profiler::Profiler), which runs the program through
//! a [`Session`] and leaves its recordings in the session's folder. Nothing here prints, and no
//! shell sees a command.

mod choice;
mod error;
mod go;
mod heaptrack;
mod java;
mod launcher;
mod node;
mod perf;
mod profiler;
mod py_spy;
mod python;
mod session;
mod signals;
mod target;
mod valgrind;

pub(crate) use choice::{PROFILERS, choose};
pub(crate) use error::RecordError;
pub(crate) use launcher::{LAUNCH_FOR, launch};
pub(crate) use profiler::{Measure, Profiler, Request};
pub(crate) use session::Session;
pub(crate) use signals::{Signals, end_like};
pub(crate) use target::Target;
