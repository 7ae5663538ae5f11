//! Xdebug's profiles of PHP programs with fibers.

use std::collections::BTreeMap;
use std::fmt::Write;

use callgrind_tools::graph::CallGraph;
use proptest::prelude::*;

use crate::support::generate::check;
use crate::support::{Report, Shell, assert_has, parse, sample};

const FERRY: &str = "samples/writers/ferry.callgrind";
const HEADER: &str = "version: 1\ncreator: xdebug 3.2.0 (PHP 8.2.7)\nevents: Time_(10ns)\n";
const START: &str = "php::Fiber->start";
const RESUME: &str = "php::Fiber->resume";
const SUSPEND: &str = "php::Fiber::suspend";

#[test]
fn a_fiber_works_below_the_call_that_lets_it_run() {
    for filter in
        ["cat", "callgrind-merge --strict", "callgrind-strip", "callgrind-merge --fold stacks"]
    {
        let report = Report::of(&format!("{filter} {FERRY}"));
        // The sleeps of `ferry.php`, in whole tens of milliseconds.
        let tens = |name| report.get(name).total().parse::<u64>().unwrap() / 1_000_000;
        let names = ["{main}", "bail", "launch", "cross", "drift", "dock", "rest"];
        assert_eq!(names.map(tens), [17, 10, 6, 4, 3, 1, 0], "{filter}");
        // Xdebug's own lines for the calls of `launch`.
        assert!(report.get("launch").inclusive[0].abs_diff(3_037_887 + 3_027_834) <= 2);
        assert!(report.totals[0].abs_diff(17_212_984) < 50_000);
    }
}

#[test]
fn a_fiber_that_comes_late_where_no_stacks_are_wanted_leaves_the_totals_marked() {
    let text = String::from_utf8(sample(FERRY)).unwrap();
    let busy = format!("(bytes)\n{}", "fn=idle\n1 0 0\n".repeat(200_000));
    let shell = Shell::with("in", text.replacen("(bytes)\n", &busy, 1));
    let ran = shell.ok("callgrind-report --json --all --fold stacks in");
    let report = Report::from_json(&ran.out);
    assert_eq!(report.totals[0] / 1_000_000, 17);
    assert!(report.get("rest").total().starts_with('~'));
    assert_has(&ran.err, "include the time that it waited");
}

#[test]
fn a_run_that_dies_within_a_fiber_keeps_its_work() {
    let text = String::from_utf8(sample(FERRY)).unwrap();
    let cut = &text[..text.find("fl=(2)\nfn=(10) cross").unwrap()];
    let report = Shell::with("in", cut).report("cat in");
    assert_eq!(report.get("php::usleep").own[0] / 1_000_000, 12);
}

#[test]
fn past_the_limit_of_switches_the_totals_are_marked() {
    let text = format!(
        "{HEADER}fn=(1) {SUSPEND}\n1 1\n{}fn=f\n1 5\nsummary: 5\n",
        "fn=(1)\n1 1\n".repeat(4_000_000)
    );
    let ran = Shell::with("in", text).ok("callgrind-report --json in");
    assert_has(&ran.err, "more than 4000000 invocations");
    assert_eq!(Report::from_json(&ran.out).get("f").total(), "~5");
}

struct Invocation {
    name: String,
    began: u64,
    /// The name and the time of each.
    calls: Vec<(String, u64)>,
}

/// A fiber runs only those of a higher rank, and has names of its rank's own.
struct Fiber {
    rank: usize,
    stack: Vec<Invocation>,
}

/// Runs a made-up program, writes its blocks as Xdebug does, and keeps the truth. Times are in ns.
#[derive(Default)]
struct Php {
    now: u64,
    running: Vec<Fiber>,
    suspended: Vec<Fiber>,
    text: String,
    /// By function: its self cost, its total and its calls.
    truth: BTreeMap<String, [u64; 3]>,
}

impl Php {
    fn run(steps: &[(u8, usize, u64)], shortest: u64) -> Self {
        let mut php = Self { text: HEADER.into(), ..Self::default() };
        php.running.push(Fiber { rank: 0, stack: Vec::new() });
        php.call("{main}");
        for &(action, choice, time) in steps {
            php.spend(shortest + time);
            let rank = php.running.last().unwrap().rank;
            match action {
                0..3 => php.call(&format!("f{rank}_{}", choice % 3)),
                3..7 if rank > 0 || php.running[0].stack.len() > 1 => php.leave(),
                7 if rank < 2 => php.start(rank + 1),
                8..10 if rank > 0 => php.suspend(),
                10.. => php.resume(choice),
                _ => {}
            }
        }
        while php.running.len() > 1 || php.running[0].stack.len() > 1 || !php.suspended.is_empty() {
            php.spend(shortest);
            match php.running.len() > 1 || php.running[0].stack.len() > 1 {
                true => php.leave(),
                false => php.resume(0),
            }
        }
        php.write_block();
        php
    }

    fn spend(&mut self, time: u64) {
        self.now += time;
        let mut names: Vec<_> =
            self.running.iter().flat_map(|it| &it.stack).map(|it| &it.name).collect();
        self.truth.get_mut(*names.last().unwrap()).unwrap()[0] += time;
        names.sort();
        names.dedup();
        names.into_iter().for_each(|name| self.truth.get_mut(name).unwrap()[1] += time);
    }

    fn call(&mut self, name: &str) {
        self.truth.entry(name.into()).or_default()[2] += u64::from(name != "{main}");
        let invocation = Invocation { name: name.into(), began: self.now, calls: Vec::new() };
        self.running.last_mut().unwrap().stack.push(invocation);
    }

    fn write_block(&mut self) {
        let stack = &mut self.running.last_mut().unwrap().stack;
        let Invocation { name, began, calls } = stack.pop().unwrap();
        let (time, ticks) = (self.now - began, |time: u64| (time + 5) / 10);
        let own = time - calls.iter().map(|(_, time)| time).sum::<u64>();
        writeln!(self.text, "fl=a.php\nfn={name}\n1 {}", ticks(own)).unwrap();
        for (callee, time) in calls {
            writeln!(self.text, "cfn={callee}\ncalls=1 0 0\n2 {}", ticks(time)).unwrap();
        }
        if let Some(caller) = stack.last_mut() {
            caller.calls.push((name, time));
        }
    }

    fn leave(&mut self) {
        self.write_block();
        if self.running.pop_if(|fiber| fiber.stack.is_empty()).is_some() {
            self.write_block();
        }
    }

    /// The file does not say whose a turn is in which nothing returns, so something does.
    fn start(&mut self, rank: usize) {
        self.call(START);
        self.running.push(Fiber { rank, stack: Vec::new() });
        self.call(&format!("root{rank}"));
        self.call(&format!("first{rank}"));
        self.spend(10 + self.now % 7919 * 10);
        self.leave();
    }

    fn suspend(&mut self) {
        self.call(SUSPEND);
        self.suspended.extend(self.running.pop());
        self.write_block();
    }

    fn resume(&mut self, choice: usize) {
        let (rank, at) = (self.running.last().unwrap().rank, choice % self.suspended.len().max(1));
        if self.suspended.get(at).is_some_and(|fiber| fiber.rank > rank) {
            self.call(RESUME);
            self.running.push(self.suspended.remove(at));
            self.write_block();
        }
    }

    /// The same figures, as they are read from its blocks.
    fn read(&self) -> BTreeMap<String, [u64; 3]> {
        let profile = parse(&self.text);
        let (part, graph) = (&profile.parts[0], CallGraph::new(&profile.parts[0]));
        let costs = graph.costs(&part.header().metric(b"Time").unwrap());
        let figures = |node| {
            assert!(!costs.inclusive(node).is_estimate);
            let figures =
                [costs.own(node) * 10, costs.inclusive(node).value * 10, graph.calls(node)];
            (profile.symbols.name_of(graph.function(node)).to_string(), figures)
        };
        graph.nodes().map(figures).collect()
    }
}

fn steps(times: impl Strategy<Value = u64>) -> impl Strategy<Value = Vec<(u8, usize, u64)>> {
    prop::collection::vec((0..13_u8, 0..100_usize, times), 1..300)
}

#[test]
fn every_function_of_a_made_up_run_has_its_true_figures() {
    check(300, steps((0..10_000_000_u64).prop_map(|time| time * 10)), |steps| {
        let php = Php::run(&steps, 1_000_000);
        assert_eq!(php.read(), php.truth);
    });
}

#[test]
fn rounded_times_are_wrong_by_no_more_than_their_rounding() {
    check(300, steps(0..100_000_000_u64), |steps| {
        let php = Php::run(&steps, 1_000_000);
        let (read, rounding) = (php.read(), 10 * php.text.matches("\nfn=").count() as u64);
        for (name, [own, total, calls]) in &php.truth {
            let [read_own, read_total, read_calls] = read[name];
            assert!(own.abs_diff(read_own).max(total.abs_diff(read_total)) <= rounding, "{name}");
            assert_eq!(*calls, read_calls, "{name}");
        }
    });
}

/// Invocations of one name and one time cannot be told apart, but nothing is lost for that.
#[test]
fn equal_times_leave_self_costs_and_calls_true() {
    check(300, steps(Just(0)), |steps| {
        let php = Php::run(&steps, 10);
        let read = php.read();
        for (name, [own, _, calls]) in php.truth.iter().filter(|it| !it.0.starts_with("php::")) {
            assert_eq!([read[name][0], read[name][2]], [*own, *calls], "{name}");
        }
    });
}

/// A block of a function with its self time, and the time of each of its calls.
fn block(name: &str, own: u64, calls: &[(&str, u64)]) -> String {
    let calls = calls.iter().map(|(callee, time)| format!("cfn={callee}\ncalls=1 0 0\n1 {time}\n"));
    format!("fn={name}\n1 {own}\n{}", String::from_iter(calls))
}

#[test]
fn paths_are_marked_where_the_turn_of_a_cost_is_a_guess() {
    // `inner` works before it suspends, and `outer` after that. The reverse gives the same file.
    let blocks = [
        block(START, 400, &[]),
        block("launch", 0, &[(START, 400)]),
        block(SUSPEND, 0, &[]),
        block("inner", 400, &[(SUSPEND, 0)]),
        block("outer", 300, &[("inner", 400)]),
        block(RESUME, 300, &[]),
        block("{main}", 0, &[("launch", 400), (RESUME, 300)]),
    ];
    let shell = Shell::with("in", format!("{HEADER}{}", blocks.concat()));
    shell.ok("callgrind-merge in -o stored");
    for input in ["in", "stored"] {
        assert_eq!(shell.report(&format!("cat {input}")).get("inner").total(), "400");
        for view in ["--tree", "--focus launch"] {
            let text = shell.ok(&format!("callgrind-report {view} {input}")).out;
            assert_has(text.lines().find(|line| line.ends_with("outer")).unwrap(), "~");
        }
    }
}

#[test]
fn the_finally_of_a_destroyed_fiber_leaves_no_figure_exact() {
    let run = |tidy: u64| {
        let blocks = [
            block(START, 10, &[]),
            block(SUSPEND, 5, &[]),
            block("tidy", tidy, &[]),
            block("sleeper", 0, &[(SUSPEND, 5), ("tidy", tidy)]),
            block("{main}", 1000 + tidy, &[(START, 10)]),
        ];
        Shell::with("in", format!("{HEADER}{}", blocks.concat()))
    };
    assert_eq!(run(5).report("cat in").get("{main}").total(), "1015");
    let shell = run(30);
    assert_eq!(shell.report("cat in").get("{main}").total(), "~1040");
    assert_has(&shell.ok("callgrind2dot in").out, "{main}\\ntotal ~");
    let tree = shell.ok("callgrind-report --tree in").out;
    assert!(tree.lines().any(|line| line.ends_with("{main}") && line.trim().starts_with('~')));
}
