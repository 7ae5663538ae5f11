//! The blocks with what describes the whole profile, as `web/data/profile.js` lists it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::block::Block;
use super::graph::Graph;
use crate::analysis::page::{Numbering, Overview, Tags};
use crate::analysis::{Answer, Cause, Multiplier, Phase, Site, View};
use crate::model::FileId;
use crate::render::causes::{cause, remarks};
use crate::render::site::site_name;
use crate::render::timeline::argument;
use crate::render::title::caveats;
use crate::render::why::sentences;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OverviewTexts<'a> {
    notes: Vec<String>,
    graph: Graph,
    causes: Vec<Sentence>,
    remarks: Vec<String>,
    phases: Vec<PhaseText>,
    phases_left_out: usize,
    /// The first and the last row of each dump in the list of parts.
    dumps: Option<&'a [(usize, usize)]>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Sentence {
    text: String,
    /// Whom it is about.
    function: Option<usize>,
    site: Option<Link>,
    is_worse: bool,
}

/// The words of a sentence that name some lines.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Link {
    text: String,
    file: usize,
    first: u32,
    last: u32,
    is_old: bool,
}

#[derive(Serialize)]
struct PhaseText {
    /// In nanoseconds or in dumps.
    from: u64,
    to: u64,
    /// For `--time` or `--part`.
    argument: String,
    track: Option<usize>,
    function: usize,
    cost: u64,
}

/// `numberings` are of the new run, and of the old if there is one.
pub(super) fn overview(overview: &Overview, numberings: &[Numbering], tags: &Tags) -> String {
    let Overview { view, drawing, timeline, comparison } = overview;
    let phase = |phase: &Phase| PhaseText {
        from: phase.span.start,
        to: phase.span.end,
        argument: argument(&timeline.axis, phase),
        track: tags.track_of(&phase.thread),
        function: numberings[0].node(view, phase.node).index(),
        cost: phase.cost,
    };
    let is_old = |of: &View| !std::ptr::eq(of, *view);
    let numbering = |of: &View| &numberings[usize::from(is_old(of))];
    let causes = comparison.iter().flat_map(|(diff, causes)| {
        causes.named.iter().map(move |named @ &Cause { function: (of, node), site, .. }| Sentence {
            text: cause(diff, named, str::to_owned),
            function: Some(numbering(of).node(of, node).index()),
            site: link(site.0, site.1, numbering(site.0), is_old(site.0)),
            is_worse: named.change > 0,
        })
    });
    Block::default().finish(OverviewTexts {
        notes: caveats(view.part.header(), false.into()),
        graph: Graph::new(view, drawing, &numberings[0], comparison.is_some()),
        causes: causes.collect(),
        remarks: comparison
            .iter()
            .flat_map(|(diff, causes)| remarks(diff, causes, str::to_owned))
            .collect(),
        phases: timeline.phases.iter().map(phase).collect(),
        phases_left_out: timeline.phases_left_out,
        dumps: timeline.axis.rows_of_dumps.as_deref(),
    })
}

pub(super) fn answers(view: &View, answers: &[(usize, Answer)], numbering: &Numbering) -> String {
    let sentence = |(text, step): (String, Option<&Multiplier>)| Sentence {
        text,
        function: step.map(|step| numbering.node(view, step.caller).index()),
        site: step.and_then(|step| link(view, step.site, numbering, false)),
        is_worse: false,
    };
    let of_node = |(node, answer): &(usize, Answer)| {
        let sentences = sentences(view, *node, answer).into_iter().map(sentence);
        (numbering.node(view, *node).index(), Vec::from_iter(sentences))
    };
    Block::default().finish(BTreeMap::from_iter(answers.iter().map(of_node)))
}

fn link(view: &View, site: Site, numbering: &Numbering, is_old: bool) -> Option<Link> {
    (site.file != FileId::UNKNOWN && site.first_line > 0).then(|| Link {
        text: site_name(view, site),
        file: numbering.file(view.symbols, site.file).index(),
        first: site.first_line,
        last: site.last_line,
        is_old,
    })
}
