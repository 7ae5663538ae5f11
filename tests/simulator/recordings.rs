//! The run of a script, as profilers with lines would record it.

use std::collections::BTreeMap;

use super::planted::{Action, ENTER, MAIN, RUN, Script, Way, name};
use crate::support::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recording {
    /// Callgrind's, with `f'2`.
    Levels,
    /// Xdebug's, which gives stacks with counts. All self cost is on the first line of its function.
    Invocations,
    /// Stacks with lines, each sample drawn by chance.
    Samples,
}

const SAMPLE_PERIOD: u64 = 10;

/// One call of a function.
struct Run {
    function: usize,
    /// By line.
    costs: Vec<(u64, u64)>,
    calls: Vec<(u64, Run)>,
    total: u64,
}

struct Interpreter<'a> {
    script: &'a Script,
    lines: Vec<u64>,
}

impl Interpreter<'_> {
    fn run(&self, function: usize, depth: usize) -> Run {
        let (mut costs, mut calls) = (Vec::new(), Vec::new());
        for (line, &action) in (self.lines[function]..).zip(&self.script.0[function]) {
            let (callee, way, times, depth) = match action {
                Action::Work(cost) => {
                    costs.push((line, cost));
                    continue;
                }
                Action::Call { callee, way, times } => (callee, way, times, 0),
                Action::Recurse { depth: most, .. } if depth == most => continue,
                Action::Recurse { way, times, .. } => (function, way, times, depth + 1),
            };
            costs.push((line, 2 * times));
            calls.extend((0..times).map(|_| (line, self.call(way, self.run(callee, depth)))));
        }
        finished(function, costs, calls)
    }

    fn call(&self, way: Way, callee: Run) -> Run {
        let through = |function: usize, callee| {
            let line = self.lines[function];
            finished(function, vec![(line, 6)], vec![(line, callee)])
        };
        match way {
            Way::Direct => callee,
            Way::Dispatched => through(RUN, callee),
            Way::Callback => through(ENTER, through(RUN, callee)),
        }
    }
}

fn finished(function: usize, costs: Vec<(u64, u64)>, calls: Vec<(u64, Run)>) -> Run {
    let own: u64 = costs.iter().map(|(_, cost)| cost).sum();
    Run { function, total: own + calls.iter().map(|(_, run)| run.total).sum::<u64>(), costs, calls }
}

/// Visits each run after its callees, with the function and line of each caller from the root down.
fn each_return(
    run: &Run,
    above: &mut Vec<(usize, u64)>,
    visit: &mut impl FnMut(&[(usize, u64)], &Run),
) {
    for (line, callee) in &run.calls {
        above.push((run.function, *line));
        each_return(callee, above, visit);
        above.pop();
    }
    visit(above, run);
}

pub fn total(script: &Script) -> u64 {
    main_run(script).total
}

fn main_run(script: &Script) -> Run {
    Interpreter { script, lines: script.lines() }.run(MAIN, 0)
}

impl Recording {
    pub fn write(self, script: &Script, random: &mut Random) -> String {
        let main = main_run(script);
        match self {
            Self::Levels => levels(&main),
            Self::Invocations => invocations(&main),
            Self::Samples => samples(&main, random),
        }
    }
}

fn levels(main: &Run) -> String {
    let label = |above: &[(usize, u64)], function| {
        name(function) + if above.iter().any(|frame| frame.0 == function) { "'2" } else { "" }
    };
    // By function, line and callee: the count and the cost.
    let mut records: BTreeMap<(String, u64, Option<String>), (u64, u64)> = BTreeMap::new();
    each_return(main, &mut Vec::new(), &mut |above, run| {
        for &(line, cost) in &run.costs {
            records.entry((label(above, run.function), line, None)).or_default().1 += cost;
        }
        if let [outer @ .., (caller, line)] = above {
            let key = (label(outer, *caller), *line, Some(label(above, run.function)));
            let (count, cost) = records.entry(key).or_default();
            (*count, *cost) = (*count + 1, *cost + run.total);
        }
    });
    let mut text = String::from("creator: callgrind-3.19.0\nevents: Ir\nfl=/src/app.c\n");
    for ((function, line, callee), (count, cost)) in records {
        let call = callee.map(|callee| format!("cfn={callee}\ncalls={count} 1\n"));
        text += &format!("fn={function}\n{}{line} {cost}\n", call.unwrap_or_default());
    }
    text + &format!("totals: {}\n", main.total)
}

fn invocations(main: &Run) -> String {
    let mut text = String::from("version: 1\ncreator: xdebug 3.2.0 (PHP 8.2.0)\nevents: Ir\n");
    each_return(main, &mut Vec::new(), &mut |_, Run { function, costs, calls, .. }| {
        text += &format!("\nfl=/src/app.c\nfn={}\n", name(*function));
        text += &format!("{} {}\n", costs[0].0, costs.iter().map(|(_, cost)| cost).sum::<u64>());
        for (line, Run { function, total, .. }) in calls {
            text +=
                &format!("cfl=/src/app.c\ncfn={}\ncalls=1 0 0\n{line} {total}\n", name(*function));
        }
    });
    text + &format!("\nsummary: {}\n", main.total)
}

fn samples(main: &Run, random: &mut Random) -> String {
    let mut stacks: BTreeMap<String, usize> = BTreeMap::new();
    each_return(main, &mut Vec::new(), &mut |above, run| {
        for &(line, cost) in &run.costs {
            let frame =
                |&(function, line): &(usize, u64)| format!("{} (app.py:{line})", name(function));
            let frames = Vec::from_iter(above.iter().chain([&(run.function, line)]).map(frame));
            *stacks.entry(frames.join(";")).or_default() +=
                (0..cost).filter(|_| random.one_in(SAMPLE_PERIOD as usize)).count();
        }
    });
    stacks
        .iter()
        .filter(|(_, count)| **count > 0)
        .map(|(stack, count)| format!("{stack} {count}\n"))
        .collect()
}
