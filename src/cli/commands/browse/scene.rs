//! The profile under one selection and in one event, with what has been worked out for it.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use self_cell::self_cell;

use crate::analysis::{Contexts, Flame, Paths, Sum, Timeline, View};
use crate::cli::{Console, Outcome, ViewArgs};
use crate::model::{Detail, Part, Profile, SampleDetail};
use crate::names::Fold;
use crate::terminal::{Functions, Identity};
use crate::transform::{FoldOptions, sort_by_time};

/// A profile after its selection, which all events share.
pub(super) struct Narrowed {
    /// With its levels, contexts and parts, unless it was folded as it was read.
    pub unfolded: Arc<Profile>,
    sum: Arc<Profile>,
    dumps: Vec<Part>,
    folding: FoldOptions,
    pub notes: Vec<String>,
}

impl Narrowed {
    pub(super) fn new(
        unfolded: Arc<Profile>,
        folding: FoldOptions,
        notes: Vec<String>,
    ) -> Outcome<Self> {
        let samples = folding.samples.unwrap_or(SampleDetail::NONE);
        let Sum { profile, mut dumps } = Sum::new(&unfolded, folding, samples)?;
        sort_by_time(&mut dumps);
        let sum = match profile {
            Cow::Borrowed(_) => unfolded.clone(),
            Cow::Owned(sum) => Arc::new(sum),
        };
        Ok(Self { unfolded, sum, dumps, folding, notes })
    }

    /// Of a profile that is folded and has one part.
    pub(super) fn of_sum(sum: Profile) -> Self {
        let (sum, folding) = (Arc::new(sum), FoldOptions::default());
        Self { unfolded: sum.clone(), sum, dumps: Vec::new(), folding, notes: Vec::new() }
    }
}

self_cell! {
    struct OwnedView {
        owner: Arc<Narrowed>,
        #[covariant]
        dependent: View,
    }
}

pub(super) struct Scene {
    view: OwnedView,
    pub functions: Arc<Functions>,
    contexts: OnceLock<Contexts>,
    flame: OnceLock<Outcome<Flame>>,
    /// The last that was made, with its number of columns.
    timeline: Mutex<Option<(usize, Arc<Timeline>)>>,
}

impl Scene {
    pub(super) fn new(
        narrowed: Arc<Narrowed>,
        args: &ViewArgs,
        event: &Option<String>,
        console: &mut Console,
    ) -> Outcome<Self> {
        let view = OwnedView::try_new(narrowed, |it| {
            args.view_of_one(&it.sum, event.as_slice(), console)
        })?;
        let View { symbols, graph, .. } = view.borrow_dependent();
        let identity = |function| Identity {
            name: symbols.name_of(function).into(),
            file: symbols.file_of(function).into(),
            object: symbols.object_of(function).into(),
        };
        let functions = graph.nodes().map(|node| Arc::new(identity(graph.function(node))));
        let (functions, (contexts, flame, timeline)) =
            (Arc::new(functions.collect()), Default::default());
        Ok(Self { view, functions, contexts, flame, timeline })
    }

    pub(super) fn view(&self) -> &View<'_> {
        self.view.borrow_dependent()
    }

    pub(super) fn narrowed(&self) -> &Arc<Narrowed> {
        self.view.borrow_owner()
    }

    pub(super) fn contexts(&self) -> &Contexts {
        let Narrowed { unfolded, folding, .. } = &**self.narrowed();
        self.contexts.get_or_init(|| Contexts::new(self.view(), unfolded, folding.fold))
    }

    pub(super) fn flame(&self) -> Outcome<&Flame> {
        self.flame.get_or_init(|| self.trace()).as_ref().map_err(Clone::clone)
    }

    fn trace(&self) -> Outcome<Flame> {
        let (view, Narrowed { unfolded, folding, .. }) = (self.view(), &**self.narrowed());
        if view.part.stacks().is_some() {
            return Ok(Flame::new(view, &Paths::new(view, Fold::default(), Paths::THRESHOLD)));
        }
        // Levels and contexts tell paths apart.
        let (before, after) = folding.fold.around_paths();
        let folding = FoldOptions { fold: before, detail: Detail::Function, ..*folding };
        let sum = Sum::new(unfolded, folding, SampleDetail::NONE)?;
        let metric = view.metric().for_part(sum.part().header());
        let finer = View::new(&sum.profile.symbols, sum.part(), vec![metric], true);
        Ok(Flame::new(view, &Paths::new(&finer, after, Paths::THRESHOLD)))
    }

    /// With at most so many columns. Its phases do not depend on those.
    pub(super) fn timeline(&self, columns: Option<usize>) -> Arc<Timeline> {
        const ANY: usize = 100;
        let mut last = self.timeline.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(made_for, _)| columns.is_some_and(|columns| columns != *made_for));
        let columns = columns.unwrap_or(ANY).max(1);
        let make = || (columns, Arc::new(self.timeline_beside(&|_| columns)));
        last.get_or_insert_with(make).1.clone()
    }

    /// `columns` says how many there is room for beside lanes with these names.
    pub(super) fn timeline_beside(&self, columns: &dyn Fn(&[String]) -> usize) -> Timeline {
        Timeline::of_run(self.view(), &self.narrowed().dumps, columns)
    }
}
