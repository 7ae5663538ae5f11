//! Filling a page with the runs: once with all code, and once with the user's.

use super::run::Run;
use super::tables::Tables;
use crate::analysis::page::{
    Catalog, Forest, NodeMap, Numbering, Overview, SampleRows, Scope, Tags, answers, slices,
};
use crate::analysis::{Contexts, Sum, Timeline, View};
use crate::cli::Outcome;
use crate::model::{LabelSet, Metric, Profile, SampleDetail};
use crate::render::WebPage;
use crate::transform::FoldOptions;

pub(super) struct Maker {
    pub page: WebPage,
    pub catalog: Catalog,
    /// By run and event.
    pub metrics: Vec<Vec<Metric>>,
    pub folding: FoldOptions,
    /// What the page may say of each sample.
    pub samples: SampleDetail,
    pub full_names: bool,
}

/// What is known of a run from all its code, and is needed again for the user's.
pub(super) struct Holding {
    tags: Tags,
    form: Form,
}

enum Form {
    Stacks(SampleRows, NodeMap),
    /// With the sets of parts that get tables.
    Pairs(Vec<Vec<usize>>),
}

impl Maker {
    /// `add_more` gets the view of the first run.
    pub(super) fn add_all_code(
        &mut self,
        runs: &[Run],
        sums: &[Sum],
        add_more: impl FnOnce(&mut WebPage, &View, &Numbering),
    ) -> Outcome<Vec<Holding>> {
        let (mut views, numberings) = self.views(sums, Scope::All);
        add_more(&mut self.page, &views[0], &numberings[0]);
        let mut holdings = Vec::new();
        for (run, (view, numbering)) in views.iter().zip(&numberings).enumerate() {
            let (profile, place) = (&runs[run].profile, (run, Scope::All));
            holdings.push(if view.part.stacks().is_some() {
                let tags = Tags::of_samples(&profile.parts, |set| self.trim(set));
                let metrics = &self.metrics[run];
                self.page.add_tags(run, &tags, (&[], &[]), metrics);
                let samples = SampleRows::new(&profile.parts, &tags, metrics, self.samples.times);
                let nodes = self.add_forest(place, profile, view, numbering);
                Holding { tags, form: Form::Stacks(samples, nodes) }
            } else {
                let (tags, metrics) = (Tags::of_parts(&profile.parts), &self.metrics[run]);
                let slices = slices(&profile.parts, &tags, &metrics[0]);
                self.page.add_tags(run, &tags, (&slices, &profile.parts), metrics);
                self.add_tables(place, profile, &slices, numbering)?;
                Holding { tags, form: Form::Pairs(slices) }
            });
        }
        let has_times = !matches!(&holdings[0].form, Form::Stacks(it, _) if it.tick.is_none());
        let timeline =
            |view: &View| if has_times { sums[0].timeline(view) } else { Timeline::default() };
        self.add_answers(Scope::All, &runs[0], &views[0], &numberings[0]);
        self.add_overviews(Scope::All, &mut views, &numberings, &holdings[0].tags, timeline);
        Ok(holdings)
    }

    pub(super) fn add_my_code(&mut self, runs: &[Run], holdings: &mut [Holding]) -> Outcome {
        let sums = Run::sums(runs, self.folding, SampleDetail::NONE)?;
        let (mut views, numberings) = self.views(&sums, Scope::Mine);
        for (run, Holding { tags, form }) in holdings.iter_mut().enumerate() {
            let (Run { profile, stack_maps, .. }, place) = (&runs[run], (run, Scope::Mine));
            match form {
                Form::Stacks(samples, all) => {
                    let mine = self.add_forest(place, profile, &views[run], &numberings[run]);
                    samples.place([all, &mine], (profile, stack_maps), tags);
                    self.page.add_samples(run, samples, self.metrics[run].len());
                }
                Form::Pairs(slices) => self.add_tables(place, profile, slices, &numberings[run])?,
            }
        }
        let tags = &holdings[0].tags;
        self.add_answers(Scope::Mine, &runs[0], &views[0], &numberings[0]);
        self.add_overviews(Scope::Mine, &mut views, &numberings, tags, |_| Timeline::default());
        Ok(())
    }

    pub(super) fn finish(mut self) -> WebPage {
        self.page.add_catalog(&self.catalog, self.full_names);
        self.page
    }

    /// By run, with the first event.
    fn views<'a>(&mut self, sums: &'a [Sum], scope: Scope) -> (Vec<View<'a>>, Vec<Numbering<'a>>) {
        let view = |(sum, metrics): (&'a Sum, &Vec<Metric>)| {
            View::new(&sum.profile.symbols, sum.part(), metrics[..1].to_vec(), self.full_names)
        };
        let views: Vec<View> = sums.iter().zip(&self.metrics).map(view).collect();
        let new = self.catalog.add_run(&views[0], scope);
        let old = views.get(1).map(|old| self.catalog.add_old_run(old, (&views[0], &new), scope));
        (views, std::iter::once(new).chain(old).collect())
    }

    /// A selecting option makes the reader keep what `--fold` is to leave out.
    fn trim(&self, set: &mut LabelSet) {
        if !self.samples.labels {
            *set = LabelSet::default();
        }
    }

    fn add_forest(
        &mut self,
        place: (usize, Scope),
        profile: &Profile,
        view: &View,
        numbering: &Numbering,
    ) -> NodeMap {
        let (forest, nodes) = Forest::new(profile, self.folding.fold, numbering);
        self.page.add_forest(place, &forest, view, numbering);
        nodes
    }

    fn add_tables(
        &mut self,
        place @ (run, _): (usize, Scope),
        profile: &Profile,
        slices: &[Vec<usize>],
        numbering: &Numbering,
    ) -> Outcome {
        let (metrics, folding) = (&self.metrics[run], self.folding);
        Tables { place, profile, slices, metrics, folding, numbering }.add_to(&mut self.page)
    }

    fn add_answers(&mut self, scope: Scope, run: &Run, view: &View, numbering: &Numbering) {
        let contexts = Contexts::new(view, &run.profile, self.folding.fold);
        self.page.add_answers(scope, view, &answers(view, &contexts), numbering);
    }

    fn add_overviews(
        &mut self,
        scope: Scope,
        views: &mut [View],
        numberings: &[Numbering],
        tags: &Tags,
        timeline: impl Fn(&View) -> Timeline,
    ) {
        for event in 0..self.metrics[0].len() {
            if event > 0 {
                let by_run = views.iter_mut().zip(&self.metrics);
                by_run.for_each(|(view, metrics)| view.measure_only(metrics[event].clone()));
            }
            let overview = Overview::new(&views[0], views.get(1), timeline(&views[0]));
            self.page.add_overview((scope, event), &overview, numberings, tags);
        }
    }
}
