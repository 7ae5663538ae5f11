//! `--list-parts` and `--timeline`, which show a run piece by piece.

use std::mem::ManuallyDrop;

use super::Report;
use crate::analysis::Timeline;
use crate::cli::parted::Parted;
use crate::cli::view::{default_metric, metric};
use crate::cli::{Console, Extent, Failure, Outcome};
use crate::model::{Caveat, Detail, Grouping, SampleDetail};
use crate::names::{closest, short_name};
use crate::transform::{Lack, require, sort_by_time};
use crate::{analysis, render};

impl Report {
    pub(super) fn parts(&self, console: &mut Console) -> Outcome {
        let mut options = self.view_args.options(Detail::Function);
        (options.grouping, options.samples) = (Grouping::Parts, Some(SampleDetail::THREADS));
        let mut profile = self.view_args.load(&self.inputs, Extent::WholeRuns, options, console)?;
        sort_by_time(&mut profile.parts);
        let (symbols, first) = (&profile.symbols, &profile.parts[0]);
        let event = &match self.event.first() {
            Some(name) => name.as_str().into(),
            None if self.json => first.header().events[0].name.clone(),
            None => default_metric(&Vec::from_iter(&profile.parts), console).name().to_owned(),
        };
        let with_event = profile.parts.iter().find(|part| part.header().metric(event).is_some());
        metric(with_event.unwrap_or(first), event)?;

        let function = self.function.as_ref();
        if let Some(pattern) =
            function.filter(|it| it.select(symbols, symbols.functions()).is_empty())
        {
            let names = symbols.names().map(|name| short_name(symbols.name(name)));
            console.warn_not_shown(pattern, &closest(pattern, names));
        }
        let summaries =
            analysis::summarise_parts(&profile, event, function, self.view_args.full_names);
        if self.json {
            return self.output.write(console, |out| render::parts_json(&summaries, out));
        }
        self.output.print(
            &render::parts(&summaries, event, function.is_some(), self.output.look()),
            console,
        )
    }

    pub(super) fn timeline(&self, console: &mut Console) -> Outcome {
        let samples = SampleDetail::ALL;
        // Whose a function is depends on all its lines.
        let profile = self.load_with(Detail::Line, samples, console)?;
        let profile = ManuallyDrop::new(Parted::new(profile, samples)?);
        let view = match self.json && self.event.is_empty() {
            true => self.view_args.view_of_first_event(profile.sum()),
            false => self.view_args.view_of_one(profile.sum(), &self.event, console)?,
        };
        if let Some(heap) = &view.part.header().heap_sizes {
            return match self.json {
                true => self.output.write(console, |out| render::heap_json(&view, heap, out)),
                false => self.print(&view, console, |page| render::heap_chart(page, &view, heap)),
            };
        }
        let look = self.output.look();
        let columns = |names: &[String]| render::columns_for(names, look);
        let timeline = match require(profile.parts(), SampleDetail::TIMES) {
            Ok(()) => Timeline::of_samples(&view, columns),
            Err(Lack::Times) => {
                Timeline::of_dumps(&view, profile.parts(), columns).ok_or_else(|| {
                    Failure::new(
                        "the profile has neither times nor several dumps; perf, V8's CPU \
                     profiles and speedscope record times, Callgrind dumps with \
                     --dump-every-bb=N, and callgrind-merge keeps either only with --keep-parts",
                    )
                })?
            }
            Err(Lack::HeapTimes) if view.part.header().has(Caveat::SumOfPeaks) => {
                return Err(Failure::new(
                    "several runs have no one heap to draw; name one recording",
                ));
            }
            Err(Lack::HeapTimes) => {
                return Err(Failure::new(
                    "the profile has no sizes of the heap over time; Massif and heaptrack record \
                     them, and callgrind-merge keeps them only with --keep-parts",
                ));
            }
            Err(lack) => return Err(Failure::new(lack)),
        };
        match self.json {
            true => self.output.write(console, |out| render::timeline_json(&view, &timeline, out)),
            false => self.print(&view, console, |page| render::timeline(page, &view, &timeline)),
        }
    }
}
