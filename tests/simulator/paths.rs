//! Judging `callgrind2folded` and `callgrind2map`.

use std::collections::BTreeSet;

use super::judge::{Judge, is_share};
use super::output::{stacks, tiles};
use super::program::Name;

pub fn folded(judge: &mut Judge, out: &str, err: &str) {
    let (mut stacks, truth) = (stacks(out), &judge.facts.truth);
    stacks.sort();
    let sum: u64 = stacks.iter().map(|(_, cost)| cost).sum();
    let is_whole =
        sum == truth.whole() || judge.facts.has_estimated_whole && err.contains("shares");
    judge.require(is_whole, &format!("they add up to {sum}, not {}", truth.whole()));
    if err.contains("shares") {
        judge.require(!judge.has_stacks(), "a note speaks of shares, in spite of stacks");
    } else {
        let are_true = stacks == Vec::from_iter(truth.stacks());
        judge.require(are_true, "they are not the true stacks, and no note says so");
    }

    if !judge.facts.may_hold_guesses() {
        let edges = truth.edges();
        let pairs = stacks.iter().flat_map(|(stack, _)| stack.windows(2)).map(|it| (it[0], it[1]));
        let invented: BTreeSet<_> = pairs.filter(|pair| !edges.contains(pair)).collect();
        judge.require(invented.is_empty(), &format!("these calls never happen: {invented:?}"));
    }
    for name in truth.names() {
        let through = stacks.iter().filter(|(stack, _)| stack.contains(&name));
        within_total(judge, name, through.map(|(_, cost)| cost).sum());
    }
}

pub fn map(judge: &mut Judge, svg: &str) {
    let (tiles, truth) = (tiles(svg), &judge.facts.truth);
    let has_note = svg.contains("shares");
    judge.require(!tiles.is_empty(), "there are no tiles");
    judge.require(!(has_note && judge.has_stacks()), "a note speaks of shares, in spite of stacks");
    for tile in tiles {
        let (name, total) = (tile.name, tile.total.value as u64);
        // A chain that passes on all but 0.2% is one tile, with its last name and its first total.
        let least = total - total / 500;
        within_total(judge, name, least);
        if has_note || tile.total.is_marked {
            judge.require(!judge.has_stacks(), &format!("{name} is marked, in spite of stacks"));
            continue;
        }
        let is_tile = |path: &[Name]| {
            path.ends_with(&[name])
                && (least..=total).contains(&truth.path_total(path))
                && is_share(tile.own, truth.path_own(path), truth.whole())
        };
        let fault = format!("no path to {name} has {total} with {}% self", tile.own.value);
        judge.require(truth.paths().into_iter().any(is_tile), &fault);
    }
}

fn within_total(judge: &mut Judge, name: &str, cost: u64) {
    let total = judge.facts.truth.total(name);
    let is_within = cost <= total || !judge.facts.knows_total_of(name);
    judge.require(is_within, &format!("{name} gets {cost}, above its total of {total}"));
}
