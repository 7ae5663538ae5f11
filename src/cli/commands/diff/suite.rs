//! Comparing the benchmarks of two folders, one on each core at a time.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::SpooledTempFile;

use super::Compare;
use super::folders::{Entry, is_named_as_run};
use super::matching::Match;
use crate::analysis::{Judge, Side};
use crate::cli::console::shell_word_of;
use crate::cli::select::Misses;
use crate::cli::staged::cannot_write;
use crate::cli::{Console, Failure, Outcome};
use crate::model::ColdSort;
use crate::names::{Pattern, printable};
use crate::render::{self, Benchmark, Suite};

/// What is kept of a benchmark once its profiles are dropped.
struct Compared {
    benchmark: Benchmark,
    /// The patterns of its selection that match on no side.
    misses: Misses,
    /// The patterns of limits that match in it.
    matched: Vec<Pattern>,
    /// Its place in the [`Spool`].
    json: Range<u64>,
}

/// The JSON of each benchmark, which waits for its verdict. Together they outgrow the profiles.
struct Spool(Mutex<SpooledTempFile>);

impl Spool {
    fn new() -> Self {
        Self(Mutex::new(SpooledTempFile::new(4 << 20)))
    }

    fn add(&self, text: &[u8]) -> Outcome<Range<u64>> {
        let mut file = self.0.lock().expect("a panic ends the process");
        let written = file.stream_position().and_then(|start| {
            file.write_all(text)?;
            Ok(start..start + text.len() as u64)
        });
        written.map_err(|error| cannot_write(&std::env::temp_dir(), &error))
    }

    fn copy(&self, range: &Range<u64>, out: &mut dyn Write) -> io::Result<()> {
        let mut file = self.0.lock().expect("a panic ends the process");
        file.seek(SeekFrom::Start(range.start))?;
        io::copy(&mut Read::take(&mut *file, range.end - range.start), out).map(drop)
    }
}

impl Compare {
    pub(super) fn run_suite(&self, matches: &[Match], console: &mut Console) -> Outcome {
        let shapes_table = self.tree || self.group.is_some() || self.filter.is_some();
        if (shapes_table || self.compares_totals()) && !self.json {
            return Err(Failure::new(
                "--tree, --group, --filter and --sort are for the table of one benchmark; name that one, or add --json",
            ));
        }
        let spool = Spool::new();
        let compared =
            in_parallel(matches, console, &|it, console| self.compare(it, &spool, console))?;
        self.require_matches(&compared, console)?;

        let judged =
            compared.iter().filter_map(|it| Some((it.benchmark.growth?, &it.benchmark.checks[..])));
        let judge = Judge::new(self.confidence, self.fail_inconclusive, judged);
        let mut order = Vec::from_iter(compared.iter().zip(matches));
        order.cold_sort_by(|(a, _), (b, _)| a.benchmark.worst_first(&b.benchmark, &judge));
        let suite = Suite {
            benchmarks: order.iter().map(|(it, _)| &it.benchmark).collect(),
            judge,
            has_limits: self.limits().next().is_some(),
            most_rows: if self.limit.is_default() { usize::MAX } else { self.limit.rows(false) },
        };
        if self.json {
            let details = |index: usize, out: &mut dyn Write| spool.copy(&order[index].0.json, out);
            self.output.write(console, |out| render::suite_json(&suite, &details, out))?;
        } else if self.markdown {
            self.output.print(&render::suite_markdown(&suite, self.title.text()), console)?;
        } else {
            let paths = paths_of(order[0].1);
            self.output.print(&render::suite(&suite, paths, self.output.look()), console)?;
        }
        let checks = suite.benchmarks.iter().flat_map(|benchmark| {
            let prefix = format!("{}: ", printable(&benchmark.name));
            benchmark
                .checks
                .iter()
                .map(move |check| (prefix.clone(), check, benchmark.shows_events()))
        });
        self.conclude(checks, &judge, console)
    }

    fn compare(
        &self,
        Match { name, entries }: &Match,
        spool: &Spool,
        console: &mut Console,
    ) -> Outcome<Compared> {
        let (side, entry) = match entries {
            [Some(old), Some(new)] => return self.compare_both(name, [old, new], spool, console),
            [Some(old), None] => (Side::Old, old),
            [_, new] => (Side::New, new.as_ref().expect("it is in one at least")),
        };
        let (runs, metric) = self.read_alone(entry, console)?;
        let view = runs.view(metric, false);
        let matched = self.patterns().filter(|it| !view.matching(it).is_empty()).cloned().collect();
        let json = if self.json { spool.add(&render::alone_json(&view, side))? } else { 0..0 };
        let benchmark = Benchmark::alone(name, &view, side);
        Ok(Compared { benchmark, misses: runs.misses, matched, json })
    }

    fn compare_both(
        &self,
        name: &[u8],
        entries: [&Entry; 2],
        spool: &Spool,
        console: &mut Console,
    ) -> Outcome<Compared> {
        let sides = self.read_sides(entries, console)?;
        let [old, new] = sides.views(0, self.view_args.full_names)?;
        let diff = self.diff(&old, &new, &sides);
        let checks = self.checks(&diff, &sides, entries, true)?;
        let matched = checks.iter().filter_map(|check| check.limit.pattern.clone()).collect();
        let mut benchmark = Benchmark::of(name, &diff, checks);
        let is_exceeded = benchmark.checks.iter().any(|check| check.is_exceeded);
        let mut json = 0..0;
        if self.json {
            json = spool.add(&render::changes_json(&self.findings(
                &diff,
                &sides,
                is_exceeded,
                console,
            )?))?;
        } else if is_exceeded {
            benchmark.explain(&diff, diff.causes(true), self.markdown);
        }
        Ok(Compared { benchmark, misses: sides.shared_misses(), matched, json })
    }

    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.limits().filter_map(|limit| limit.pattern.as_ref())
    }

    /// A pattern need not match in every benchmark, but one that matches in none is a mistake.
    fn require_matches(&self, compared: &[Compared], console: &mut Console) -> Outcome {
        let misses =
            compared.iter().fold(compared[0].misses.clone(), |all, it| all.shared_with(&it.misses));
        misses.warn(console);
        self.require_focus(&self.new, &misses)?;
        if misses.leaves_nothing && self.limits().next().is_some() {
            return Err(Failure::new(
                "no limit can be checked, because the selection leaves no cost",
            ));
        }
        match self.patterns().find(|it| compared.iter().all(|one| !one.matched.contains(it))) {
            Some(pattern) => {
                Err(Failure::new(format!("the limit for `{pattern}` matches in no benchmark")))
            }
            None => Ok(()),
        }
    }
}

/// Messages and the error come as if the benchmarks had been compared in order. Rayon's workers would
/// start another benchmark whenever a reader waits for them, and so hold many at once.
fn in_parallel(
    matches: &[Match],
    console: &mut Console,
    compare: &(dyn Fn(&Match, &mut Console) -> Outcome<Compared> + Sync),
) -> Outcome<Vec<Compared>> {
    let (next, done, model) = (AtomicUsize::new(0), Mutex::new(Vec::new()), &*console);
    let work = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(benchmark) = matches.get(index) else { return };
            let mut console = model.holding();
            let outcome = compare(benchmark, &mut console);
            if outcome.is_err() {
                next.store(matches.len(), Ordering::Relaxed);
            }
            console.left_out = None;
            done.lock().expect("a panic ends the process").push((index, console, outcome));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..rayon::current_num_threads().min(matches.len()) {
            scope.spawn(work);
        }
        work();
    });
    let mut done = done.into_inner().expect("a panic ends the process");
    done.cold_sort_by_key(|&(index, ..)| index);
    let (consoles, outcomes): (_, Vec<_>) =
        done.into_iter().map(|(_, held, outcome)| (held, outcome)).unzip();
    console.absorb(consoles);
    outcomes.into_iter().collect()
}

/// The paths that show one benchmark in full. Other folders of runs would be taken for suites.
fn paths_of(Match { entries, .. }: &Match) -> Option<String> {
    let word = |entry: &Option<Entry>| {
        let Entry { path, runs, .. } = entry.as_ref()?;
        let is_one = runs.iter().all(|run| run.path == *path || is_named_as_run(&run.path));
        (is_one && path.exists()).then(|| shell_word_of(path.as_os_str()))
    };
    Some(format!("{} {}", word(&entries[0])?, word(&entries[1])?))
}
