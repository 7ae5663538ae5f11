//! A flame graph as boxes in the columns of a terminal, with the callers on top.

use std::ops::Range;

use super::figures::{counted, share_of};
use super::table::Page;
use crate::analysis::{Flame, FlameFrame, View};
use crate::graph::Amount;
use crate::names::printable;

/// A zoom shows the rows below these.
const MOST_ROWS: usize = 1000;

pub struct FlameBox {
    /// What [`flame`] takes to start here.
    pub path: usize,
    pub node: Option<usize>,
    pub row: usize,
    /// Never empty.
    pub columns: Range<usize>,
    pub label: String,
    /// `total 50 (5.0%), self 10 (1.0%)`.
    pub figures: String,
    /// `2 callees with 7 (0.7%) not drawn`, or nothing.
    pub left_out: String,
}

struct Placed {
    path: usize,
    row: usize,
    /// The cost of all to its left.
    before: u64,
    columns: Range<usize>,
    /// The totals of the callees that are not drawn.
    left_out: Vec<u64>,
}

/// The boxes from `top` down, row by row and from the left. `page` gives the width.
pub fn flame(page: &mut Page, view: &View, flame: &Flame, top: usize) -> Vec<FlameBox> {
    let placed =
        place(flame, top, flame.frame(view, top).total.value, page.look().width.unwrap_or(100));
    let frames = Vec::from_iter(placed.iter().map(|it| flame.frame(view, it.path)));
    let mut labels = view.labels(frames.iter().filter_map(|it| it.function.ok())).into_iter();
    let boxed = |(Placed { path, row, columns, left_out, .. }, frame): (_, FlameFrame)| {
        page.shows(frame.total);
        let label = match frame.function {
            Ok(_) => labels.next().unwrap_or_default(),
            Err(name) => printable(name).into(),
        };
        let [figures, left_out] = figures(view, &frame, &left_out);
        FlameBox { path, node: frame.function.ok(), row, columns, label, figures, left_out }
    };
    placed.into_iter().zip(frames).map(boxed).collect()
}

fn place(flame: &Flame, top: usize, whole: u64, width: usize) -> Vec<Placed> {
    let column = |cost: u64| (u128::from(cost) * width as u128 / u128::from(whole.max(1))) as usize;
    let columns = 0..width.max(1);
    let mut placed = vec![Placed { path: top, row: 0, before: 0, columns, left_out: Vec::new() }];
    let mut next = 0;
    while let Some(&Placed { path, row, mut before, .. }) = placed.get(next) {
        for (path, total) in flame.callees(path) {
            if column(total) == 0 || row + 1 == MOST_ROWS {
                placed[next].left_out.push(total);
                continue;
            }
            let columns = column(before)..column(before + total);
            placed.push(Placed { path, row: row + 1, before, columns, left_out: Vec::new() });
            before += total;
        }
        next += 1;
    }
    placed
}

fn figures(view: &View, frame: &FlameFrame, left_out: &[u64]) -> [String; 2] {
    let spelled = |cost: Amount| {
        format!("{} ({})", view.unit().show_amount(cost), share_of(cost, view.costs().total()))
    };
    let mut text = format!("total {}", spelled(frame.total));
    if frame.own.value > 0 {
        text += &format!(", self {}", spelled(frame.own));
    }
    let cost = Amount { value: left_out.iter().sum(), ..frame.total };
    let rest = (!left_out.is_empty())
        .then(|| format!("{} with {} not drawn", counted(left_out.len(), "callee"), spelled(cost)));
    [text, rest.unwrap_or_default()]
}
