//! Which options make a view of a new profile worth reading.

use crate::model::{FunctionId, Overflow, Part, Profile};
use crate::names::{IDLE, is_stand_in, is_state};
use crate::record::{Measure, Profiler};
use crate::transform::{StripOptions, strip};

pub(super) struct Advice {
    /// Unless nearly all cost arose below none of the user's code, as in a program that others wrote.
    has_own_code: bool,
    /// What was asked for, unless that is the first event.
    event: Option<String>,
    /// Whether V8 has recorded the time in which there was nothing to do.
    has_idle: bool,
    pub has_times: bool,
}

impl Advice {
    pub(super) fn new(
        profile: Profile,
        profiler: &Profiler,
        measure: Measure,
    ) -> Result<Self, Overflow> {
        Ok(Self {
            event: event(&profile, profiler, measure),
            has_idle: profile.symbols.names().any(|name| profile.symbols.name(name) == IDLE),
            has_times: profile.parts.iter().any(has_times),
            has_own_code: has_own_code(profile)?,
        })
    }

    pub(super) fn page_options(&self) -> Vec<&str> {
        Vec::from_iter(self.has_own_code.then_some("--mine"))
    }

    pub(super) fn report_options(&self) -> Vec<&str> {
        let event = self.event.as_deref().map(|event| ["--event", event]);
        let others = event.into_iter().chain(self.has_idle.then_some(["--ignore", IDLE]));
        self.page_options().into_iter().chain(others.flatten()).collect()
    }
}

fn has_own_code(profile: Profile) -> Result<bool, Overflow> {
    let options = StripOptions { mine: true, ..StripOptions::default() };
    let Profile { symbols, parts } = strip(profile, &options)?.profile;
    let cost_of = |is_wanted: &dyn Fn(FunctionId) -> bool| {
        let bodies = parts.iter().flat_map(Part::bodies).filter(|&(it, _)| is_wanted(it));
        bodies.filter_map(|(_, body)| Some(*body.self_cost().first()? as f64)).sum::<f64>()
    };
    let own = cost_of(&|it| !is_stand_in(it, &symbols) && !is_state(it, &symbols));
    // Start-up alone can outweigh a small program.
    Ok(4.0 * own >= cost_of(&|it| is_stand_in(it, &symbols)))
}

fn has_times(part: &Part) -> bool {
    part.header().heap_sizes.is_some() || part.has_timed_samples()
}

fn event(profile: &Profile, profiler: &Profiler, measure: Measure) -> Option<String> {
    let is_recorded =
        |name: &&str| profile.parts.iter().any(|it| it.header().metric(name.as_bytes()).is_some());
    let lists = profiler.events_of.iter().filter(|(of, _)| *of == measure);
    let mut sums =
        lists.map(|(_, names)| Vec::from_iter(names.iter().copied().filter(is_recorded)).join("+"));
    sums.find(|sum| !sum.is_empty())
}
