//! From the recordings of one run to its profile.

use std::path::PathBuf;
use std::process::ExitStatus;

use crate::cli::commands::converter::number_if_several;
use crate::cli::{Console, Extent, Failure, Loader, Outcome};
use crate::formats::{InlinedCode, ReadOptions};
use crate::model::{Grouping, Part, Profile};
use crate::record::{Measure, Profiler, Request};

/// With fewer, the shares of a table are mostly chance.
const FEWEST_SAMPLES: u64 = 10;

pub(super) struct Run {
    pub recordings: Vec<PathBuf>,
    pub status: ExitStatus,
}

impl Run {
    /// Its profile, unless it was too short to give one.
    pub(super) fn read(
        &self,
        profiler: &Profiler,
        request: &Request,
        console: &mut Console,
    ) -> Outcome<Option<Profile>> {
        if self.recordings.is_empty() {
            if profiler.gives_up_on_short_runs {
                console.note(too_short(request));
                return Ok(None);
            }
            let cause = match self.status.success() {
                true => "did not load it, or ended without its exit handlers".into(),
                false => format!("ended with {}", self.status),
            };
            return Err(Failure::new(format!(
                "{} has written no profile; the program {cause}",
                profiler.name
            )));
        }
        let options = ReadOptions {
            grouping: Grouping::Programs,
            // Inlined code is placed now, since the file must stand without the executable.
            inlined: (!profiler.samples).then_some(InlinedCode::ALL),
            drops_process_frames: true,
            starts_with_launcher: !request.target.is_running(),
            ..ReadOptions::default()
        };
        let mut profile =
            Loader::default().load(&self.recordings, Extent::NamedFiles, options, console)?;
        let name = request.target.name.as_encoded_bytes();
        profile.parts.iter_mut().for_each(|part| part.name_program(name));
        number_if_several(&mut profile);

        let is_sampled = profiler.samples && request.measure == Measure::Time;
        if is_sampled && profile.parts.iter().map(sample_count).sum::<u64>() < FEWEST_SAMPLES {
            console.note(too_short(request));
        } else if profile.parts.is_empty() {
            console.note(format_args!("{} has recorded nothing in this run", profiler.name));
        }
        Ok(Some(profile).filter(|profile| !profile.parts.is_empty()))
    }
}

fn too_short(request: &Request) -> String {
    let for_python = if request.target.is_python() { ", --with cprofile every call" } else { "" };
    format!(
        "the run was too short to sample; --with callgrind counts every instruction{for_python}, and --waiting the time off the CPU"
    )
}

fn sample_count(part: &Part) -> u64 {
    let counts =
        part.stacks().into_iter().flat_map(|it| it.all().map(|stack| it.tally(stack).samples));
    counts.fold(0, u64::saturating_add)
}
