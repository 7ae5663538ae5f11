//! Made-up programs, and the call trees of their runs.

use crate::support::Random;

pub type Name = &'static str;

#[derive(Clone, Copy)]
pub struct Function {
    pub name: Name,
    pub file: &'static str,
    pub object: &'static str,
}

/// No rule takes any of these for the system's code or for start-up code.
const FUNCTIONS: [Function; 10] = [
    Function { name: "main", file: "/src/main.c", object: "/opt/sim/app" },
    Function { name: "parse", file: "/src/main.c", object: "/opt/sim/app" },
    Function { name: "emit", file: "/src/main.c", object: "/opt/sim/app" },
    Function { name: "eval", file: "/src/eval.c", object: "/opt/sim/app" },
    Function { name: "apply", file: "/src/eval.c", object: "/opt/sim/app" },
    Function { name: "lookup", file: "/src/eval.c", object: "/opt/sim/app" },
    Function { name: "each", file: "/src/x.c", object: "/opt/sim/libx.so" },
    Function { name: "visit", file: "/src/x.c", object: "/opt/sim/libx.so" },
    Function { name: "order", file: "/src/x.c", object: "/opt/sim/libx.so" },
    Function { name: "digest", file: "/src/y.c", object: "/opt/sim/liby.so" },
];

pub fn function(name: Name) -> Function {
    FUNCTIONS.into_iter().find(|it| it.name == name).unwrap()
}

/// One call of a function, with all that it does.
pub struct Activation {
    pub name: Name,
    pub own: u64,
    pub callees: Vec<Activation>,
}

impl Activation {
    /// Costs are small, so that a share with one decimal still shows an error of 1 or 2.
    fn new(name: Name, random: &mut Random) -> Self {
        let own = if random.one_in(5) { 0 } else { 1 + random.below(30) as u64 };
        Self { name, own, callees: Vec::new() }
    }

    pub fn inclusive(&self) -> u64 {
        self.own + self.callees.iter().map(Self::inclusive).sum::<u64>()
    }
}

/// Calls `visit` as each activation returns, with its stack from the root down to itself.
pub fn each_return(roots: &[Activation], mut visit: impl FnMut(&[Name], &Activation)) {
    fn descend(
        activations: &[Activation],
        stack: &mut Vec<Name>,
        visit: &mut impl FnMut(&[Name], &Activation),
    ) {
        for activation in activations {
            stack.push(activation.name);
            descend(&activation.callees, stack, visit);
            visit(stack, activation);
            stack.pop();
        }
    }
    descend(roots, &mut Vec::new(), &mut visit);
}

/// Who may call whom. Calls chosen freely would join all functions in one cycle.
pub struct Program {
    names: [Name; FUNCTIONS.len()],
    /// By place in `names`.
    callees: Vec<Vec<usize>>,
}

impl Program {
    /// A chain from `main` through all functions, with some short cuts and up to three calls back.
    pub fn new(random: &mut Random) -> Self {
        let mut names = FUNCTIONS.map(|it| it.name);
        random.shuffle(&mut names[1..]);
        let onward = |caller: usize| {
            (caller + 1..names.len()).filter(|&it| it == caller + 1 || random.one_in(6)).collect()
        };
        let mut callees: Vec<Vec<usize>> = (0..names.len()).map(onward).collect();
        for _ in 0..random.pick(&[0, 1, 1, 2, 2, 2, 3, 3]) {
            let span = random.pick(&[0, 0, 1, 1, 2, 3, 5, 6]);
            let callee = 1 + random.below(names.len() - 1 - span);
            callees[callee + span].push(callee);
        }
        Self { names, callees }
    }

    /// The roots of a run: `main`, and often functions whose callers the profiler lost.
    pub fn run(&self, random: &mut Random) -> Vec<Activation> {
        let mut roots = vec![self.tree(0, 9, random)];
        for _ in 0..random.below(3) {
            roots.push(self.tree(1 + random.below(self.names.len() - 1), 2, random));
        }
        roots
    }

    fn tree(&self, start: usize, walks: usize, random: &mut Random) -> Activation {
        let mut root = Activation::new(self.names[start], random);
        for _ in 0..walks {
            self.walk(&mut root, start, 2 + random.below(12), random);
        }
        root
    }

    /// Adds a chain of calls, which may share its first activations with earlier chains.
    fn walk(&self, caller: &mut Activation, at: usize, steps: usize, random: &mut Random) {
        if steps == 0 || self.callees[at].is_empty() {
            return;
        }
        let next = random.pick(&self.callees[at]);
        let earlier = caller.callees.iter().rposition(|it| it.name == self.names[next]);
        let index = earlier.filter(|_| !random.one_in(4)).unwrap_or_else(|| {
            caller.callees.push(Activation::new(self.names[next], random));
            caller.callees.len() - 1
        });
        self.walk(&mut caller.callees[index], next, steps - 1, random);
    }
}
