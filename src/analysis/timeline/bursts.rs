//! Finding the stretches of a thread's run in which one function dominates.
//!
//! Each function keeps a score. A sample that has it on the stack is a hit and adds 1, and any
//! other takes 1.5 away, so the score grows while the function has over 60% of the samples. A burst
//! lasts from its first hit to its highest score. With `f` for a hit:
//!
//! ```text
//! ..f.....ffff.fffff.f.......f..
//!         └ a burst ┘
//! ```

use std::ops::Range;

/// The fewest samples in a phase.
pub(super) const LEAST_SIZE: f64 = 20.0;

/// A burst stands out if it is this many times as large as the usual ones of its function.
pub(super) const STANDS_OUT: f64 = 3.0;

const COST_OF_A_MISS: f64 = 1.5;

/// A sample or a dump.
pub(super) struct Step {
    pub span: Range<u64>,
    /// For how many samples it counts.
    pub size: f64,
}

#[derive(Clone, Default)]
pub(super) struct Burst {
    pub thread: usize,
    pub node: usize,
    /// That of the function on the stack, at the first hit.
    pub depth: usize,
    pub span: Range<u64>,
    pub size: f64,
    pub hits: f64,
    /// Those of the function in all of this thread.
    pub hits_in_thread: f64,
}

impl Burst {
    pub(super) fn length(&self) -> u64 {
        self.span.end - self.span.start
    }
}

/// A thread, or the whole program.
#[derive(Clone, Default)]
pub(super) struct Run {
    pub span: Range<u64>,
    pub size: f64,
}

impl Run {
    fn add(&mut self, span: &Range<u64>, size: f64) {
        let start = if self.span.is_empty() { span.start } else { self.span.start.min(span.start) };
        self.span = start..self.span.end.max(span.end);
        self.size += size;
    }
}

/// One function in the current thread. Places count samples from the thread's start.
#[derive(Clone, Default)]
struct Tracker {
    /// As far as it reached at the highest score.
    burst: Burst,
    first_place: f64,
    /// The place and the time after the latest hit.
    latest: (f64, u64),
    hits: f64,
    score: f64,
    highest_score: f64,
    hits_in_thread: f64,
}

pub(super) struct Bursts {
    /// Those that are too small even to be a function's usual ones are left out.
    pub found: Vec<Burst>,
    pub threads: Vec<Run>,
    pub program: Run,
    /// By node, in the whole program.
    pub hits: Vec<f64>,
    /// A time without hits ends a burst if it is longer than this, and than half of the burst.
    /// Without it, any time does.
    longest_pause: Option<u64>,
    thread: Run,
    trackers: Vec<Tracker>,
    /// The nodes that have run in the current thread.
    active: Vec<usize>,
}

impl Bursts {
    pub(super) fn new(nodes: usize, longest_pause: Option<u64>) -> Self {
        Self {
            found: Vec::new(),
            threads: Vec::new(),
            program: Run::default(),
            hits: vec![0.0; nodes],
            longest_pause,
            thread: Run::default(),
            trackers: vec![Tracker::default(); nodes],
            active: Vec::new(),
        }
    }

    /// Adds the next step of the current thread. `hits` has each node with its depth, and with its
    /// part of the step's size, which is above 0.
    pub(super) fn add_step(
        &mut self,
        step: &Step,
        hits: impl Iterator<Item = (usize, usize, f64)>,
    ) {
        let (place, end) = (self.thread.size, self.thread.size + step.size);
        for (node, depth, hit) in hits {
            let tracker = &mut self.trackers[node];
            if tracker.hits_in_thread == 0.0 {
                self.active.push(node);
            }
            tracker.hits_in_thread += hit;
            let gain = hit - COST_OF_A_MISS * (step.size - hit);
            if gain <= 0.0 {
                continue;
            }
            tracker.score -= COST_OF_A_MISS * (place - tracker.latest.0);
            let pause = step.span.start.saturating_sub(tracker.latest.1);
            let longest_pause =
                self.longest_pause.map_or(0, |it| it.max(tracker.burst.length() / 2));
            let longest_drop = (COST_OF_A_MISS * LEAST_SIZE).max(tracker.highest_score / 2.0);
            if tracker.score <= 0.0
                || tracker.highest_score - tracker.score > longest_drop
                || pause > longest_pause
            {
                let burst = Burst {
                    thread: self.threads.len(),
                    node,
                    depth,
                    span: step.span.clone(),
                    ..Burst::default()
                };
                let fresh = Tracker {
                    burst,
                    first_place: place,
                    hits_in_thread: tracker.hits_in_thread,
                    ..Tracker::default()
                };
                keep(std::mem::replace(tracker, fresh).burst, &mut self.found);
            }
            (tracker.score, tracker.hits) = (tracker.score + gain, tracker.hits + hit);
            tracker.latest = (end, step.span.end);
            if tracker.score > tracker.highest_score {
                tracker.highest_score = tracker.score;
                tracker.burst.span.end = tracker.burst.span.end.max(step.span.end);
                (tracker.burst.size, tracker.burst.hits) =
                    (end - tracker.first_place, tracker.hits);
            }
        }
        self.thread.add(&step.span, step.size);
    }

    pub(super) fn end_thread(&mut self) {
        for &node in &self.active {
            keep(std::mem::take(&mut self.trackers[node].burst), &mut self.found);
        }
        for burst in self.found.iter_mut().rev().take_while(|it| it.thread == self.threads.len()) {
            burst.hits_in_thread = self.trackers[burst.node].hits_in_thread;
        }
        for node in self.active.drain(..) {
            self.hits[node] += std::mem::take(&mut self.trackers[node]).hits_in_thread;
        }
        self.program.add(&self.thread.span, self.thread.size);
        self.threads.push(std::mem::take(&mut self.thread));
    }
}

fn keep(burst: Burst, found: &mut Vec<Burst>) {
    if burst.hits * STANDS_OUT >= LEAST_SIZE {
        found.push(burst);
    }
}
