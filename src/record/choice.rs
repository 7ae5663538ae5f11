//! Which profiler records a request.

use super::error::RecordError;
use super::profiler::{Measure, Profiler, Request};
use super::session::Session;
use super::target::Language;
use super::{go, heaptrack, java, node, perf, py_spy, python, valgrind};

/// Of those for one language and measure, the better comes first.
pub(crate) const PROFILERS: &[&Profiler] = &[
    &perf::PERF,
    &valgrind::CALLGRIND,
    &heaptrack::HEAPTRACK,
    &valgrind::DHAT,
    &py_spy::PY_SPY,
    &python::C_PROFILE,
    &python::MEMRAY,
    &node::V8,
    &java::JFR,
    &go::GO,
];

/// The profiler, and why better ones were passed over.
pub(crate) fn choose(
    request: &Request,
    wanted: Option<&'static Profiler>,
    session: &Session,
) -> Result<(&'static Profiler, Vec<RecordError>), RecordError> {
    if let Some(profiler) = wanted {
        objection(profiler, request).map_or(Ok(()), Err)?;
        return (profiler.check)(request, session).map(|()| (profiler, Vec::new()));
    }
    let language = Some(request.target.language).filter(|&it| it != Language::Native);
    let mut failures = Vec::new();
    for profiler in suitable(request).filter(|profiler| profiler.language == language) {
        match (profiler.check)(request, session) {
            Ok(()) => return Ok((profiler, failures)),
            Err(failure) => failures.push(failure),
        }
    }
    Err(RecordError::new(match failures.is_empty() {
        true => no_profiler(request),
        false => Vec::from_iter(failures.iter().map(RecordError::to_string)).join(". Or else: "),
    }))
}

fn suitable(request: &Request) -> impl Iterator<Item = &'static Profiler> {
    PROFILERS.iter().copied().filter(|profiler| objection(profiler, request).is_none())
}

fn objection(profiler: &Profiler, Request { target, measure }: &Request) -> Option<RecordError> {
    let text = match profiler.language {
        Some(only) if only != target.language => format!("records only {}", only.description()),
        _ if !profiler.measures.contains(measure) => match profiler.measures {
            [Measure::Memory] => "records only memory; add --memory".into(),
            _ => format!("does not record {}", measure.noun()),
        },
        _ if target.process.is_some() && profiler.attach.is_none() => {
            "cannot attach to a process; give it the command".into()
        }
        _ => return None,
    };
    Some(RecordError::new(format!("{} {text}", profiler.name)))
}

fn no_profiler(request: &Request) -> String {
    let (measure, language) = (request.measure.noun(), request.target.language.description());
    let how = if request.target.process.is_some() { " by attaching" } else { "" };
    let other = suitable(request).next().map(|profiler| {
        format!("; --with {} records that of the native code below it", profiler.name)
    });
    format!("no profiler records the {measure} of {language}{how}{}", other.unwrap_or_default())
}
