//! The labels and colours of a call graph that shows a change.

use super::diff::{extents, programs, totals};
use super::figures::{counted, marked, separated};
use super::picture::{ColorBy, Edge, Glyphs, Node, Picture, details, name_lines};
use super::title::caveats;
use crate::analysis::{CallChange, Change, ChangeDrawing, Diff, GroupBy};
use crate::names::printable;

impl Picture {
    pub fn of_change(
        diff: &Diff,
        drawing: &ChangeDrawing,
        color: ColorBy,
        cluster: Option<GroupBy>,
        given_title: Option<&str>,
        glyphs: &Glyphs,
    ) -> Self {
        let colored = |change: &Change| diff.growths(change)[usize::from(color == ColorBy::Total)];
        let largest =
            drawing.functions.iter().map(|it| colored(it).abs()).max().unwrap_or(0).max(1);
        let node = |(&change, name): (&&Change, String)| {
            let (view, node) = diff.latest(change);
            let status = match (change.old, change.new) {
                (_, None) => " (gone)",
                (None, _) => " (new)",
                _ => "",
            };
            let (growths, estimates) = (diff.growths(change), estimates(diff, change));
            let [own, total] =
                [0, 1].map(|kind| figure(diff, growths[kind], estimates[kind], glyphs));
            let mut label = name_lines(view, vec![name + status], 1, glyphs);
            label.push(if growths == [0; 2] {
                "unchanged".into()
            } else {
                format!("total {total}  self {own}")
            });
            Node {
                label,
                details: details(view, &[node], glyphs),
                heat: colored(change) as f64 / largest as f64,
                cluster: cluster.map(|by| printable(&by.key(view, node)).into()),
            }
        };
        let nodes =
            drawing.functions.iter().zip(diff.labels(&drawing.functions)).map(node).collect();

        let size = |calls: &CallChange| diff.growth_of_calls(calls).abs();
        let widest = drawing.links.values().flatten().map(size).max().unwrap_or(0).max(1);
        let edge = |(&(caller, callee), calls): (&(usize, usize), &Option<CallChange>)| Edge {
            caller,
            callee,
            label: calls.map(|calls| edge_label(diff, &calls, glyphs)).unwrap_or_default(),
            weight: calls.as_ref().map_or(0, size) as f64 / widest as f64,
            is_dashed: calls.is_none(),
        };
        let edges = drawing.links.iter().map(edge).collect();
        Self { title: title(diff, drawing, color, given_title, glyphs), nodes, edges }
    }
}

/// Whether the self cost and the total of a function are estimates in either profile.
fn estimates(diff: &Diff, change: &Change) -> [bool; 2] {
    let sides = || [(diff.old, change.old), (diff.new, change.new)].into_iter();
    [
        sides().any(|(view, figures)| figures.is_some_and(|it| view.has_estimated_self(it.node))),
        sides().any(|(_, figures)| figures.is_some_and(|it| it.inclusive.is_estimate)),
    ]
}

fn figure(diff: &Diff, growth: i128, is_estimate: bool, glyphs: &Glyphs) -> String {
    glyphs.apply(&marked(diff.new.unit().show_change(growth), is_estimate).text)
}

fn edge_label(diff: &Diff, calls: &CallChange, glyphs: &Glyphs) -> Vec<String> {
    let (growth, [old, new]) = (diff.growth_of_calls(calls), calls.counts);
    let cost = (growth != 0).then(|| figure(diff, growth, calls.is_estimate(), glyphs));
    let count = || {
        marked(
            glyphs.apply(&format!("{}× → {}×", separated(old), separated(new))),
            diff.has_shares(),
        )
    };
    cost.into_iter().chain((old != new).then(|| count().text)).collect()
}

fn title(
    diff: &Diff,
    drawing: &ChangeDrawing,
    color: ColorBy,
    given: Option<&str>,
    glyphs: &Glyphs,
) -> Vec<String> {
    let programs = || Some(programs(diff).join(" → ")).filter(|text| !text.is_empty());
    let subject = given.map(|text| printable(text.as_bytes()).into()).or_else(programs);
    let totals = format!("{}: {}", printable(diff.new.metric().name()), totals(diff));
    let heading = Vec::from_iter(subject.into_iter().chain([totals]).chain(extents(diff)));
    let cost = if color == ColorBy::Own { "self cost" } else { "total" };
    let mut lines = vec![heading.join(" · "), format!("red: the {cost} grew; blue: it fell")];
    if drawing.functions_left_out > 0 {
        lines.push(format!("{} left out", counted(drawing.functions_left_out, "changed function")));
    }
    let shows_estimates = drawing.functions.iter().any(|it| estimates(diff, it).contains(&true))
        || drawing.links.values().flatten().any(CallChange::is_estimate);
    lines.extend(caveats(diff.new.part.header(), shows_estimates.into()));
    lines.iter().map(|line| glyphs.apply(line)).collect()
}
