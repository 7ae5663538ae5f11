//! Made-up programs with dispatchers, callbacks and recursion, in which one line is to blame.
//!
//! A script is a tree of functions. Each calls its children directly, through the dispatcher `run`,
//! or through `enter` and then `run`, as the callbacks of an interpreter are called.

use crate::support::Random;

pub const RUN: usize = 0;
pub const ENTER: usize = 1;
pub const MAIN: usize = 2;
/// Leaves that any function may call.
const HELPERS: [usize; 2] = [3, 4];

const DEEPEST: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Direct,
    Dispatched,
    Callback,
}

#[derive(Clone, Copy)]
pub enum Action {
    Work(u64),
    Call {
        callee: usize,
        way: Way,
        times: u64,
    },
    /// Calls its own function again, until that runs this deep inside itself.
    Recurse {
        way: Way,
        times: u64,
        depth: usize,
    },
}

/// By function, its statements. Each has a line of its own.
#[derive(Clone)]
pub struct Script(pub Vec<Vec<Action>>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Regression {
    MoreCalls,
    AddedCall,
    CostlierLine,
    WiderRecursion,
}

impl Regression {
    pub const ALL: [Self; 4] =
        [Self::MoreCalls, Self::AddedCall, Self::CostlierLine, Self::WiderRecursion];
}

/// A function and the index of a statement.
pub type Statement = (usize, usize);

pub fn name(function: usize) -> String {
    match function {
        RUN => "run".into(),
        ENTER => "enter".into(),
        MAIN => "main".into(),
        _ => format!("f{function}"),
    }
}

fn way(random: &mut Random) -> Way {
    random.pick(&[Way::Direct, Way::Dispatched, Way::Dispatched, Way::Callback])
}

fn work(random: &mut Random) -> Action {
    Action::Work(20 + random.below(200) as u64)
}

impl Script {
    pub fn new(random: &mut Random) -> Self {
        let mut script = Self(vec![vec![Action::Work(7)], vec![Action::Work(5)], Vec::new()]);
        script.0.extend(HELPERS.map(|_| vec![work(random), work(random)]));
        let mut pending = vec![(MAIN, 0)];
        while let Some((function, depth)) = pending.pop() {
            let mut actions = vec![work(random), work(random)];
            let children = if depth == 0 { 3 } else { random.below(3) + usize::from(depth < 2) };
            for _ in 0..children * usize::from(depth < DEEPEST) {
                let (callee, times) = (script.0.len(), random.pick(&[1, 1, 2, 3]));
                actions.push(Action::Call { callee, way: way(random), times });
                script.0.push(Vec::new());
                pending.push((callee, depth + 1));
            }
            if random.one_in(2) {
                let (callee, times) = (random.pick(&HELPERS), random.pick(&[1, 2]));
                actions.push(Action::Call { callee, way: way(random), times });
            }
            if depth > 1 && random.one_in(3) {
                let (times, depth) = random.pick(&[(1, 3), (2, 2), (1, 4)]);
                actions.push(Action::Recurse { way: way(random), times, depth });
            }
            random.shuffle(&mut actions);
            script.0[function] = actions;
        }
        script
    }

    /// Functions follow each other in one file, so an added statement moves all later lines.
    pub fn lines(&self) -> Vec<u64> {
        let mut next = 1;
        let first = |actions: &Vec<Action>| {
            let end = next + actions.len() as u64 + 3;
            std::mem::replace(&mut next, end)
        };
        self.0.iter().map(first).collect()
    }

    pub fn line(&self, (function, index): Statement) -> u64 {
        self.lines()[function] + index as u64
    }

    fn pick(&self, random: &mut Random, fits: impl Fn(&Action) -> bool) -> Option<Statement> {
        let all = self.0.iter().enumerate().skip(MAIN).flat_map(|(function, actions)| {
            actions.iter().enumerate().map(move |(index, action)| ((function, index), action))
        });
        let fitting = Vec::from_iter(all.filter(|(_, action)| fits(action)).map(|(at, _)| at));
        (!fitting.is_empty()).then(|| random.pick(&fitting))
    }

    /// Makes a call run far more often than any other step multiplies. Gives its statement, and a
    /// function at or below its callee.
    pub fn plant_loop(&mut self, random: &mut Random) -> (Statement, usize) {
        let is_own = |action: &Action| matches!(action, Action::Call { callee, .. } if !HELPERS.contains(callee));
        let at @ (function, index) = self.pick(random, is_own).expect("main has calls");
        let Action::Call { mut callee, ref mut times, .. } = self.0[function][index] else {
            unreachable!()
        };
        *times = 30 + random.below(70) as u64;
        while let Some(&Action::Call { callee: below, .. }) =
            self.0[callee].iter().find(|action| is_own(action)).filter(|_| !random.one_in(3))
        {
            callee = below;
        }
        (at, callee)
    }

    /// Gives the statement that it has changed or added, if the script has a place for it.
    pub fn plant(&mut self, regression: Regression, random: &mut Random) -> Option<Statement> {
        let at @ (function, index) = self.pick(random, |action| match regression {
            Regression::MoreCalls => matches!(action, Action::Call { .. }),
            Regression::AddedCall | Regression::CostlierLine => matches!(action, Action::Work(_)),
            Regression::WiderRecursion => matches!(action, Action::Recurse { .. }),
        })?;
        match (regression, &mut self.0[function][index]) {
            // A helper that called one would never end.
            (Regression::AddedCall, _) if HELPERS.contains(&function) => return None,
            (Regression::AddedCall, _) => {
                let call =
                    Action::Call { callee: random.pick(&HELPERS), way: way(random), times: 8 };
                self.0[function].insert(index, call);
            }
            (_, Action::Work(cost)) => *cost *= 8,
            (_, Action::Call { times, .. }) => *times *= 4,
            (_, Action::Recurse { times, .. }) => *times += 1,
        }
        Some(at)
    }
}
