//! A run as each kind of profiler would write it.

use std::collections::BTreeMap;

use super::program::{Activation, Function, Name, each_return, function};
use super::truth::{Truth, reenters};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Folded,
    /// The only form with both stacks and objects, so the only one whose stacks a split divides.
    Perf,
    Xdebug,
    Callgrind,
    /// With `--separate-callers=2`.
    CallgrindWithCallers,
    /// No levels, and a call costs what all its activations do, even those inside each other.
    PairsOfActivations,
    /// No levels, and a stack counts once for a pair, however often it holds it.
    PairsOncePerStack,
}

/// Whether a file names objects and source files. Two forms add up only if they name the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Places {
    Named,
    Unknown,
}

impl Places {
    fn of(self, name: Name) -> Function {
        match self {
            Self::Named => function(name),
            Self::Unknown => Function { name, file: "???", object: "???" },
        }
    }
}

/// All forms have the event of folded stacks, so that they add up and views print costs in full.
const EVENT: &str = "Samples";

impl Form {
    pub const ALL: [Self; 7] = [
        Self::Folded,
        Self::Perf,
        Self::Xdebug,
        Self::Callgrind,
        Self::CallgrindWithCallers,
        Self::PairsOfActivations,
        Self::PairsOncePerStack,
    ];

    pub fn is_sampled(self) -> bool {
        matches!(self, Self::Folded | Self::Perf)
    }

    pub fn has_objects(self) -> bool {
        !matches!(self, Self::Folded | Self::Xdebug)
    }

    pub fn write(self, roots: &[Activation], places: Places) -> String {
        match self {
            Self::Folded => folded(&Truth::of(roots)),
            Self::Perf => perf_script(roots, places),
            Self::Xdebug => xdebug(roots, places),
            Self::Callgrind | Self::CallgrindWithCallers => {
                let (records, whole) = (self.records(roots, places), Truth::of(roots).whole());
                format!(
                    "# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\ncmd: app\n\
                     positions: line\nevents: {EVENT}\nsummary: {whole}\n{records}\ntotals: {whole}\n"
                )
            }
            Self::PairsOfActivations | Self::PairsOncePerStack => {
                format!("events: {EVENT}\n{}", self.records(roots, places))
            }
        }
    }

    /// What the profiler calls the last function of a stack.
    fn label(self, stack: &[Name]) -> String {
        let level = if reenters(stack) { "'2" } else { "" };
        // Callgrind keeps the context of a function that calls itself directly.
        let mut context = stack.to_vec();
        context.dedup();
        let name = context.pop().unwrap();
        match self {
            Self::Callgrind => format!("{name}{level}"),
            Self::CallgrindWithCallers => {
                let callers = context.iter().rev().take(2);
                callers.fold(format!("{name}{level}"), |label, caller| label + "'" + caller)
            }
            _ => name.into(),
        }
    }

    /// One block for each label, with all its calls added up.
    fn records(self, roots: &[Activation], places: Places) -> String {
        #[derive(Default)]
        struct Block {
            own: u64,
            /// The count and the cost.
            calls: BTreeMap<(Name, String), (u64, u64)>,
        }
        let mut blocks: BTreeMap<(Name, String), Block> = BTreeMap::new();
        let key = |stack: &[Name]| (stack[stack.len() - 1], self.label(stack));
        each_return(roots, |stack, activation| {
            blocks.entry(key(stack)).or_default().own += activation.own;
            if let [.., caller, callee] = *stack {
                let above = &stack[..stack.len() - 1];
                let calls = &mut blocks.entry(key(above)).or_default().calls;
                let (count, cost) = calls.entry(key(stack)).or_default();
                let is_repeated = above.windows(2).any(|pair| pair == [caller, callee]);
                *count += 1;
                if !(is_repeated && self == Self::PairsOncePerStack) {
                    *cost += activation.inclusive();
                }
            }
        });

        let mut text = String::new();
        for ((name, label), Block { own, calls }) in blocks {
            let Function { file, object, .. } = places.of(name);
            text += &format!("\nob={object}\nfl={file}\nfn={label}\n1 {own}\n");
            for ((name, label), (count, cost)) in calls {
                let Function { file, object, .. } = places.of(name);
                text += &format!("cob={object}\ncfi={file}\ncfn={label}\n");
                text += &format!("calls={count} 1\n2 {cost}\n");
            }
        }
        text
    }
}

pub fn folded(truth: &Truth) -> String {
    truth.stacks().iter().map(|(stack, cost)| format!("{} {cost}\n", stack.join(";"))).collect()
}

fn perf_script(roots: &[Activation], places: Places) -> String {
    let mut text = String::new();
    for (stack, period) in Truth::of(roots).stacks() {
        text += &format!("app 1 1.0: {period} {EVENT}:\n");
        for &name in stack.iter().rev() {
            let object = if places == Places::Named { function(name).object } else { "[unknown]" };
            text += &format!("\t1000 {name} ({object})\n");
        }
        text += "\n";
    }
    text
}

fn xdebug(roots: &[Activation], places: Places) -> String {
    let mut text = format!(
        "version: 1\ncreator: xdebug 3.2.0 (PHP 8.2.0)\ncmd: app\npart: 1\npositions: line\n\n\
         events: {EVENT}\n"
    );
    each_return(roots, |_, Activation { name, own, callees }| {
        text += &format!("\nfl={}\nfn={name}\n1 {own}\n", places.of(name).file);
        for callee in callees {
            let (Function { name, file, .. }, cost) = (places.of(callee.name), callee.inclusive());
            text += &format!("cfl={file}\ncfn={name}\ncalls=1 0 0\n2 {cost}\n");
        }
    });
    text + &format!("\nsummary: {}\n", Truth::of(roots).whole())
}
