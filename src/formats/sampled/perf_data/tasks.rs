//! Processes: what each has mapped where, and which program it runs.

use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::BString;
use rustc_hash::FxHashMap;

use crate::names::is_shared_library;

/// The name of process 0, which has no record of its own.
pub(super) const IDLE_TASK: &str = "swapper";

#[derive(Clone, Copy)]
pub(super) struct Mapping {
    pub end: u64,
    /// Where its start lies in the object.
    pub offset: u64,
    pub object: usize,
}

/// One run of a program, from `exec` on. A forked process shares that of its parent.
#[derive(Default)]
struct Run {
    /// The first file that it maps for execution and that is no library, or else the first.
    executable: Option<BString>,
    command: Option<BString>,
}

#[derive(Clone)]
pub(super) struct Process {
    /// By start. A child shares them until either maps something.
    mappings: Rc<BTreeMap<u64, Mapping>>,
    pub run: usize,
}

impl Process {
    /// The object at an address, and the offset in it.
    pub(super) fn locate(&self, address: u64) -> Option<(usize, u64)> {
        let (start, mapping) = self.mappings.range(..=address).next_back()?;
        (address < mapping.end)
            .then(|| (mapping.object, mapping.offset.wrapping_add(address - start)))
    }

    /// Adds a mapping, and unmaps what it overlaps.
    fn map(&mut self, start: u64, new: Mapping) {
        let mappings = Rc::make_mut(&mut self.mappings);
        while let Some((&at, &old)) = mappings.range(..new.end).next_back()
            && old.end > start
        {
            mappings.remove(&at);
            if at < start {
                mappings.insert(at, Mapping { end: start, ..old });
            }
            if old.end > new.end {
                let offset = old.offset.wrapping_add(new.end - at);
                mappings.insert(new.end, Mapping { offset, ..old });
            }
        }
        mappings.insert(start, new);
    }
}

#[derive(Default)]
pub(super) struct Tasks {
    processes: FxHashMap<i32, Process>,
    runs: Vec<Run>,
}

impl Tasks {
    pub(super) fn process(&mut self, id: i32) -> &mut Process {
        self.processes.entry(id).or_insert_with(|| {
            self.runs.push(Run { command: (id == 0).then(|| IDLE_TASK.into()), executable: None });
            Process { mappings: Rc::default(), run: self.runs.len() - 1 }
        })
    }

    /// A kernel thread has no executable to inherit, and goes by its own name.
    pub(super) fn fork(&mut self, parent: i32, child: i32) {
        let parent = self.process(parent).clone();
        match self.executable(parent.run) {
            Some(_) => self.processes.insert(child, parent),
            None => self.processes.remove(&child),
        };
    }

    pub(super) fn exec(&mut self, id: i32) {
        self.processes.remove(&id);
    }

    pub(super) fn rename(&mut self, id: i32, command: &[u8]) {
        let run = self.process(id).run;
        self.runs[run].command = Some(command.into());
    }

    /// `file` is the path, if a file is mapped.
    pub(super) fn map(&mut self, id: i32, start: u64, mapping: Mapping, file: Option<&[u8]>) {
        let process = self.process(id);
        if start < mapping.end {
            process.map(start, mapping);
        }
        // For a process that was running already, perf lists the mappings by their addresses.
        let run = process.run;
        let (known, is_program) =
            (&mut self.runs[run].executable, file.is_some_and(|it| !is_shared_library(it)));
        if known.as_ref().is_none_or(|known| is_program && is_shared_library(known)) {
            *known = file.map(Into::into);
        }
    }

    pub(super) fn executable(&self, run: usize) -> Option<&BString> {
        self.runs[run].executable.as_ref()
    }

    pub(super) fn program(&self, run: usize) -> Option<&BString> {
        self.executable(run).or(self.runs[run].command.as_ref())
    }
}
