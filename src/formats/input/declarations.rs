//! Telling apart the functions that share a name and a file, by where they start.
//!
//! Say `run` starts at lines 5 and 40 of one file. One input has samples in both, and another only
//! in the second. Alone, that one would call it `run`, and their sum would have three functions. So
//! with several inputs, each function has a provisional name until all are read.

use std::collections::BTreeSet;

use bstr::BString;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Builder, Function, Overflow};

/// Where a function starts, or for Java its parameters. 0 stands for what is unknown.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::formats) struct Start {
    pub line: u32,
    pub column: u32,
    pub parameters: BString,
}

impl Start {
    /// No two starts give the same name, and no line of an input can hold one.
    pub(in crate::formats) fn provisional_name(&self, name: &[u8]) -> Vec<u8> {
        [name, format!("\n{}:{}", self.line, self.column).as_bytes(), &self.parameters].concat()
    }
}

/// The starts that were seen with one object, file and name.
#[derive(Default)]
pub(in crate::formats) struct Starts(BTreeSet<Start>);

impl Starts {
    pub(in crate::formats) fn add(&mut self, start: Start) {
        self.0.insert(start);
    }

    fn are_several(&self) -> bool {
        self.0.len() > 1
    }

    /// `name`, `name(int)`, `name:LINE` or `name:LINE:COLUMN`: the shortest that tells `start` from
    /// the others.
    pub(in crate::formats) fn unique_name(&self, name: &[u8], start: &Start) -> Vec<u8> {
        let &Start { line, column, ref parameters } = start;
        if !parameters.is_empty() && self.are_several() {
            return [name, parameters].concat();
        }
        let at = |column| Start { line, column, ..Start::default() };
        let on_its_line = at(0)..=at(u32::MAX);
        let place = match self.0.range(on_its_line).nth(1) {
            Some(_) => format!(":{line}:{column}"),
            None if self.are_several() => format!(":{line}"),
            None => String::new(),
        };
        [name, place.as_bytes()].concat()
    }
}

/// An object, a file and a name.
type Identity = [BString; 3];

/// The functions with provisional names in the inputs so far.
#[derive(Default)]
pub(in crate::formats) struct Declarations {
    starts: FxHashMap<Identity, Starts>,
    /// Those that one input has with several starts. Another start in another input proves nothing:
    /// that may be the same function in a later version of the program.
    namesakes: FxHashSet<Identity>,
    /// The process of each input, where it is known. One process runs one version.
    processes: FxHashSet<Option<u64>>,
}

impl Declarations {
    /// Adds the functions of one input.
    pub(in crate::formats) fn add<'a>(
        &mut self,
        functions: impl IntoIterator<Item = ([&'a [u8]; 3], Starts)>,
        process: Option<u64>,
    ) {
        self.processes.insert(process);
        for (identity, starts) in functions {
            let identity = identity.map(BString::from);
            if starts.are_several() {
                self.namesakes.insert(identity.clone());
            }
            self.starts.entry(identity).or_default().0.extend(starts.0);
        }
    }

    pub(in crate::formats) fn absorb(&mut self, later: Self) {
        for (identity, starts) in later.starts {
            self.starts.entry(identity).or_default().0.extend(starts.0);
        }
        self.namesakes.extend(later.namesakes);
        self.processes.extend(later.processes);
    }

    /// The builder with final names in place of the provisional ones.
    pub(in crate::formats) fn settle(self, mut builder: Builder) -> Result<Builder, Overflow> {
        if self.starts.is_empty() {
            return Ok(builder);
        }
        let is_one_process = self.processes.len() == 1 && !self.processes.contains(&None);
        let (symbols, mut names) = (&mut builder.symbols, FxHashMap::default());
        for (identity @ [object, file, name], starts) in &self.starts {
            let (object, file) = (symbols.add_object(object), symbols.add_file(file));
            let are_overloads = starts.0.iter().any(|start| !start.parameters.is_empty());
            let stay_apart = is_one_process || are_overloads || self.namesakes.contains(identity);
            for start in &starts.0 {
                let provisional = symbols.add_name(&start.provisional_name(name));
                let function = symbols.add_function(Function { object, file, name: provisional });
                let name = if stay_apart { starts.unique_name(name, start) } else { name.to_vec() };
                names.insert(function, name);
            }
        }
        builder.renamed(&names)
    }
}
