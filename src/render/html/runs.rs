//! The blocks of one run, which `tags.js`, `stacked.js` and `pairs.js` of `web/data` read.

use bstr::BString;
use serde::Serialize;

use super::block::Block;
use super::flags::{balance_flags, call_flags, function_flags};
use crate::analysis::View;
use crate::analysis::page::{CallRow, Forest, Numbering, SampleRows, Table, Tags, Track};
use crate::model::{Caveat, Metric, Part, Topic};
use crate::names::printable;

#[derive(Serialize)]
struct TagTexts<'a> {
    tracks: Vec<TrackText>,
    tags: Vec<TagText>,
    slices: &'a [Vec<usize>],
    /// By event and part.
    totals: Vec<Vec<u64>>,
}

#[derive(Serialize)]
struct TrackText {
    name: String,
    /// `thread`, `part` or nothing: the option that selects it.
    option: &'static str,
    /// As text, since it may have 64 bits.
    id: Option<String>,
}

#[derive(Serialize)]
struct TagText {
    track: usize,
    row: Option<usize>,
    labels: Vec<[String; 2]>,
}

/// Only a run without stacks has `slices`, and only there do `parts` count.
pub(super) fn tags(
    tags: &Tags,
    slices: &[Vec<usize>],
    parts: &[Part],
    metrics: &[Metric],
) -> String {
    let text = |bytes: &[u8]| printable(bytes).into_owned();
    let of_parts = |name: String, program: &Option<BString>| TrackText {
        name: program.as_ref().map_or_else(|| name.clone(), |it| format!("{}, {name}", text(it))),
        option: "part",
        id: None,
    };
    let tracks = tags.tracks.iter().map(|track| match track {
        Track::Thread(thread) => TrackText {
            name: text(&thread.shown_name()),
            option: "thread",
            id: thread.id.map(|id| id.to_string()),
        },
        Track::Process(id, program) => of_parts(format!("process {id}"), program),
        Track::Part(row, program) => of_parts(format!("part {row}"), program),
        Track::Rest => TrackText { name: "(no thread)".into(), option: "", id: None },
    });
    let tag_texts = tags.all.iter().map(|tag| TagText {
        track: tag.track,
        row: tag.row,
        labels: tag.labels.all().map(|label| [text(&label.key), text(&label.value)]).collect(),
    });
    let totals = |metric: &Metric| {
        parts.iter().map(|part| metric.for_part(part.header()).of(part.totals())).collect()
    };
    Block::default().finish(TagTexts {
        tracks: tracks.collect(),
        tags: tag_texts.collect(),
        slices,
        totals: metrics.iter().map(totals).collect(),
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Clock {
    tick: Option<u64>,
    is_coarse: bool,
}

pub(super) fn samples(
    &SampleRows { ref ends, ref rows, tick, is_coarse, .. }: &SampleRows,
) -> String {
    let times = || rows.iter().map_while(|row| row.time);
    Block::default()
        .steps("allNodes", ends.iter().map(|end| end.all))
        .steps("myNodes", ends.iter().map(|end| end.mine))
        .column("isKept", ends.iter().map(|end| end.is_kept))
        .column("ends", rows.iter().map(|row| row.end))
        .steps("tags", rows.iter().map(|row| row.tag))
        .steps("ticks", times().map(|time| time / tick.unwrap_or(1)))
        .column("offsets", times().map(|time| time % tick.unwrap_or(1)))
        .column("lengths", rows.iter().map(|row| row.length))
        .column("calls", rows.iter().map(|row| row.calls))
        .finish(Clock { tick, is_coarse })
}

pub(super) fn costs(samples: &SampleRows, event: usize) -> String {
    Block::default().column("costs", samples.rows.iter().map(|row| row.costs[event])).finish(())
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Doubts {
    counts_calls: bool,
    has_shares: bool,
    is_total_estimate: bool,
    /// Whether the stacks themselves were worked out from pairs, or contradict their file.
    are_estimates: bool,
    /// Whether stacks lack frames, so that totals are lower bounds.
    are_cut: bool,
    shared_selves: Vec<usize>,
    /// Whether those can only be too low.
    has_low_selves: bool,
    has_shared_lines: bool,
    has_estimated_lines: bool,
}

/// `view` is of the sum of the same stacks.
pub(super) fn forest(forest: &Forest, view: &View, numbering: &Numbering) -> String {
    let (frames, header) = (&forest.frames, view.part.header());
    // One forest serves all events.
    let is_contradicted = header.notes(Topic::EstimatedEvent).next().is_some();
    let shared =
        view.graph.nodes().filter(|&node| is_contradicted || view.has_estimated_self(node));
    let are_estimates = header.has_estimated_paths();
    Block::default()
        .steps("functions", frames.iter().map(|frame| frame.function.index()))
        .steps("files", frames.iter().map(|frame| frame.position.file.index()))
        .column("lines", frames.iter().map(|frame| frame.position.line))
        .column("throughRemoved", frames.iter().map(|frame| frame.through_removed))
        .column("linkCounts", forest.links.iter().map(Vec::len))
        .column("links", forest.links.iter().flatten().copied())
        .column("rises", forest.rises.iter().copied())
        .column("choices", forest.choices.iter().copied())
        .finish(Doubts {
            counts_calls: view.graph.counts_calls(),
            has_shares: are_estimates
                || header.lacks_calls()
                || header.has(Caveat::SelectionShared),
            is_total_estimate: header.has_any_estimated_total(),
            are_estimates,
            are_cut: header.lacks_calls(),
            has_low_selves: header.has_low_selves(view.metric()),
            has_estimated_lines: header.has(Caveat::EstimatedLines),
            has_shared_lines: header.has(Caveat::SharedLines),
            shared_selves: shared.map(|node| numbering.node(view, node).index()).collect(),
        })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TableHead {
    total: u64,
    is_total_estimate: bool,
    counts_calls: bool,
    has_shares: bool,
}

pub(super) fn table(table: &Table) -> String {
    let Table { functions, calls, lines, paths, .. } = table;
    let block = Block::default()
        .steps("functions", functions.iter().map(|row| row.function.index()))
        .column("own", functions.iter().map(|row| row.own.value))
        .column("inclusive", functions.iter().map(|row| row.inclusive.value))
        .column("calls", functions.iter().map(|row| row.calls.value))
        .column(
            "flags",
            functions.iter().map(|it| {
                function_flags(it.own, it.inclusive, it.calls, it.lacks_calls)
                    | balance_flags(it.balance)
            }),
        )
        .steps("callers", calls.iter().map(|(caller, _)| caller.index()))
        .steps("lineFunctions", lines.iter().map(|row| row.function.index()))
        .steps("lineFiles", lines.iter().map(|row| row.file.index()))
        .steps("lines", lines.iter().map(|row| row.line))
        .column("lineOwn", lines.iter().map(|row| row.own))
        .column("lineCalls", lines.iter().map(|row| row.calls.len()))
        .column("rises", paths.iter().map(|row| row.rise))
        .column("pathFunctions", paths.iter().map(|row| row.function.index()))
        .column("pathOwn", paths.iter().map(|row| row.own));
    // The calls of the lines follow those of the functions.
    let of_lines = lines.iter().flat_map(|row| &row.calls);
    let calls: Vec<&CallRow> = calls.iter().map(|(_, call)| call).chain(of_lines).collect();
    block
        .column("callees", calls.iter().map(|call| call.callee.index()))
        .column("callCosts", calls.iter().map(|call| call.cost.map_or(0, |cost| cost.value)))
        .column("callCounts", calls.iter().map(|call| call.count.value))
        .column(
            "callFlags",
            calls.iter().map(|it| call_flags(it.cost, it.count, it.through_removed)),
        )
        .finish(TableHead {
            total: table.total.value,
            is_total_estimate: table.total.is_estimate,
            counts_calls: table.counts_calls,
            has_shares: table.has_shares,
        })
}
