//! Judging dot and VCG.

use std::collections::BTreeSet;

use super::case::Known;
use super::judge::Judge;
use super::output::{Picture, marks_self_costs};
use super::program::Name;
use super::truth::{Calls, Truth};

pub const MOST_NODES: usize = 4;
pub const LARGEST_BOX: usize = 4;

/// What a picture is asked to show.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    All,
    Pruned,
    Root(Name),
    Leaf(Name),
}

impl Scope {
    pub fn options(self) -> String {
        let scope = match self {
            Self::All => "--max-nodes 0".into(),
            Self::Pruned => format!("--max-nodes {MOST_NODES}"),
            Self::Root(name) => format!("--max-nodes 0 --root {name}"),
            Self::Leaf(name) => format!("--max-nodes 0 --leaf {name}"),
        };
        format!("--node-threshold 0 --edge-threshold 0 {scope}")
    }
}

pub fn picture(judge: &mut Judge, out: &str, scope: Scope) {
    let (picture, whole) = (Picture::parse(out), &judge.facts.truth);
    // Without stacks, a root or a leaf chooses what is drawn and changes no figure.
    let truth = match scope {
        Scope::Root(name) if judge.has_stacks() => whole.below(name),
        Scope::Leaf(name) if judge.has_stacks() => whole.through(name),
        _ => whole.clone(),
    };
    // A name that no stack holds has nothing but zeros to be compared with.
    let known = |name: &String| whole.names().get(&**name).copied().unwrap_or("?");
    let boxes: Vec<Vec<Name>> =
        picture.nodes.iter().map(|node| node.members.iter().map(known).collect()).collect();
    let drawn = truth.grouped(&boxes);

    for (node, members) in picture.nodes.iter().zip(&boxes) {
        let what = node.members.join(" ⇄ ");
        let own = members.iter().map(|name| truth.own(name)).sum();
        let shown = node.own.marked_if(marks_self_costs(out));
        judge.share(&format!("self of {what}"), Some(shown), &[own]);
        judge.share(&format!("total of {what}"), Some(node.total), &[drawn.total(members[0])]);
        if let [name] = &node.members[..] {
            judge.total_is_given(name, Some(node.total));
        }
    }
    edges(judge, &picture, &boxes, &truth, scope);

    let wanted = match scope {
        Scope::All => truth.sampled().names(),
        Scope::Root(_) if judge.has_stacks() => truth.sampled().names(),
        Scope::Root(name) | Scope::Leaf(name) => [name].into(),
        Scope::Pruned => {
            judge.require((1..=MOST_NODES).contains(&boxes.len()), "no nodes, or too many");
            [].into()
        }
    };
    judge.shows_all(&boxes.concat(), wanted);
    if scope == Scope::All && !judge.facts.is_stripped && judge.facts.known != Known::Pairs {
        only_small_cycles_are_boxes(judge, &boxes);
    }
}

fn edges(judge: &mut Judge, picture: &Picture, boxes: &[Vec<Name>], truth: &Truth, scope: Scope) {
    let (drawn, direct) = (truth.grouped(boxes), truth.edges());
    // A call above a leaf lies in stacks through it and in others, so no count is the true one.
    let has_true_counts = !(matches!(scope, Scope::Leaf(_)) && judge.has_stacks());
    let mut shown = Vec::new();
    for edge in &picture.edges {
        let (callers, callees) = (&boxes[edge.caller], &boxes[edge.callee]);
        let (caller, callee) = (callers[0], callees[0]);
        let what = format!("{caller} → {callee}");
        let kinds = judge.calls_on_edges().iter();
        let costs: Vec<_> = kinds.map(|&it| drawn.edge_cost(caller, callee, it)).collect();
        judge.share(&what, edge.share, &costs);
        if has_true_counts {
            let calls = drawn.edge_calls(caller, callee, Calls::All);
            judge.number(&format!("calls of {what}"), edge.count, &[calls]);
        }
        if judge.has_stacks() {
            let is_direct =
                direct.iter().any(|it| callers.contains(&it.0) && callees.contains(&it.1));
            let is_free = costs == [0];
            judge.require(edge.share.is_some(), &format!("{what} is blank"));
            judge.require(is_direct || is_free || edge.is_dashed, &format!("{what} is not dashed"));
        }
        shown.push((caller, callee));
    }
    if judge.has_stacks() && has_true_counts {
        let wanted = drawn.sampled().edges().into_iter();
        judge.shows_all(&shown, wanted.filter(|(caller, callee)| caller != callee));
    }
}

fn only_small_cycles_are_boxes(judge: &mut Judge, boxes: &[Vec<Name>]) {
    for members in boxes {
        let cycle = judge.facts.truth.cycle_of(members[0]);
        let wanted = if cycle.len() <= LARGEST_BOX { cycle } else { [members[0]].into() };
        let is_right = BTreeSet::from_iter(members.iter().copied()) == wanted;
        judge.require(is_right, &format!("a box holds {members:?}, not {wanted:?}"));
    }
}
