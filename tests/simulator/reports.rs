//! Judging `callgrind-report` and `callgrind-diff`.

use super::case::{Facts, Known};
use super::judge::Judge;
use super::output::{Figure, JsonDiff, JsonFigures, Row, between, marks_self_costs, rows};
use super::program::Name;
use super::truth::{Calls, Truth};
use crate::support::Report;

pub fn json(judge: &mut Judge, out: &str) {
    let (report, truth) = (Report::from_json(out), &judge.facts.truth);
    // A selection marks each self cost, and a strip marks all at once.
    let marks_all = out.contains(r#""self_is_estimate":true"#) && !judge.facts.is_shared_out;
    let whole = Figure::new(report.totals[0], out.contains(r#""total_is_estimate":true"#));
    judge.number("the whole", Some(whole), &[truth.whole()]);
    judge.shows_all(&report.names(), truth.sampled().names());
    for function in &report.functions {
        let name = &*function.name;
        let total = Figure::new(function.inclusive[0], function.inclusive_is_estimate[0]);
        let own = Figure::new(function.own[0], marks_all || function.self_is_estimate);
        judge.require(!name.contains('\'') && name != "(no caller)", &format!("{name} is shown"));
        judge.total(name, Some(total.with_bound(function.bound())));
        judge.number(&format!("self of {name}"), Some(own), &[truth.own(name)]);
        // JSON has no mark for a count. The table has, and is judged too.
        if !judge.facts.may_hold_guesses() {
            judge.calls(name, function.calls.map(|it| Figure::new(it, false)));
        }
    }
}

pub fn table(judge: &mut Judge, out: &str) {
    let (rows, truth) = (rows(out, "self  "), &judge.facts.truth);
    judge.shows_all(&names(&rows), truth.sampled().names());
    for row in &rows {
        let name = &*row.name;
        let own = |heading| row.get(heading).map(|it| it.marked_if(marks_self_costs(out)));
        judge.number(&format!("self of {name}"), own("self"), &[truth.own(name)]);
        judge.share(&format!("self of {name}"), own("self %"), &[truth.own(name)]);
        judge.total(name, row.get("total"));
        judge.share(&format!("total of {name}"), row.get("total %"), &[truth.total(name)]);
        judge.calls(name, row.get("calls"));
    }
}

pub fn function(judge: &mut Judge, out: &str, name: Name) {
    let (rows, truth) = (rows(out, "cost  "), &judge.facts.truth);
    judge.shows_all(&names(&rows), ["total", "self"]);
    let (mut are_callees, mut edges) = (false, Vec::new());
    for row in &rows {
        match &*row.name {
            "total" => {
                judge.total(name, row.get("cost"));
                judge.calls(name, row.get("calls"));
            }
            "self" => {
                let own = row.get("cost").map(|it| it.marked_if(marks_self_costs(out)));
                judge.number("self", own, &[truth.own(name)]);
            }
            "callers:" | "no callers" => {}
            "callees:" | "no callees" => are_callees = true,
            other => {
                let (caller, callee) = if are_callees { (name, other) } else { (other, name) };
                let what = format!("{caller} → {callee}");
                let costs = edge_costs(truth, caller, callee, judge.calls_on_edges());
                let calls = truth.edge_calls(caller, callee, Calls::All);
                let is_blank = row.get("cost").is_none();
                judge.require(!(is_blank && judge.has_stacks()), &format!("{what} is blank"));
                judge.number(&what, row.get("cost"), &costs);
                judge.share(&what, row.get("cost %"), &costs);
                judge.number(&format!("calls of {what}"), row.get("calls"), &[calls]);
                edges.push((caller, callee));
            }
        }
    }
    if !judge.facts.may_hold_guesses() {
        let wanted = truth.sampled().edges().into_iter();
        judge.shows_all(&edges, wanted.filter(|it| it.0 == name || it.1 == name));
    }
}

pub fn why(judge: &mut Judge, out: &str, name: Name) {
    let (rows, truth) = (rows(out, "distance  "), &judge.facts.truth);
    let sentence = between(out, &format!("\n{name} costs "), "\n");
    judge.total(name, Some(Figure::parse(between(sentence, "", " "))));
    if sentence.contains(" in ") {
        let count = between(sentence, " in ", " call").replace("at least ", "≥");
        judge.calls(name, Some(Figure::parse(&count)));
    }
    for row in &rows {
        let (what, covered) = (format!("covers of {}", row.name), truth.covered(name, &row.name));
        judge.share_of(&what, row.get("covers"), &[covered], truth.total(name));
        judge.calls(&row.name, row.get("calls"));
    }
    if !judge.facts.may_hold_guesses() {
        let is_above = |&caller: &&str| caller != name && truth.covered(name, caller) > 0;
        judge.shows_all(&names(&rows), truth.names().into_iter().filter(is_above));
    }
}

pub fn tree(judge: &mut Judge, out: &str, root: Option<Name>) {
    let truth = &judge.facts.truth;
    let rooted = root.map_or_else(|| truth.clone(), |root| truth.below(root));
    let rows = rows(out, "total  ");
    judge.require(!rows.is_empty(), "there are no rows");
    let (mut path, mut paths) = (Vec::new(), Vec::new());
    for row in &rows {
        path.truncate(row.depth);
        path.push(&*row.name);
        let what = path.join(";");
        let (costs, own, calls) = match *path {
            // Nothing calls a root, so its row has no count to be true.
            [_] if judge.has_stacks() => {
                (vec![rooted.path_total(&path)], rooted.path_own(&path), None)
            }
            _ if judge.has_stacks() => {
                let calls = vec![rooted.path_calls(&path)];
                (vec![rooted.path_total(&path)], rooted.path_own(&path), Some(calls))
            }
            [.., caller, callee] => {
                let kinds = match &*row.remark {
                    "recursion" if judge.facts.known == Known::Levels => &[Calls::Reentering],
                    "recursion" => &[Calls::Reentering, Calls::All][..],
                    _ => judge.calls_on_edges(),
                };
                let counted = kinds.iter().chain(&[Calls::All]);
                let calls = counted.map(|&it| truth.edge_calls(caller, callee, it)).collect();
                (edge_costs(truth, caller, callee, kinds), truth.own(callee), Some(calls))
            }
            _ => (vec![rooted.path_total(&path)], truth.own(&row.name), None),
        };
        let may_be_blank = judge.facts.known == Known::Pairs;
        judge.require(may_be_blank || row.get("total").is_some(), &format!("{what} is blank"));
        judge.number(&what, row.get("total"), &costs);
        judge.share(&what, row.get("total %"), &costs);
        let shown = row.get("self %").map(|it| it.marked_if(marks_self_costs(out)));
        judge.share(&format!("self of {what}"), shown, &[own]);
        if let Some(calls) = calls {
            judge.number(&format!("calls of {what}"), row.get("calls"), &calls);
        }
        if judge.has_stacks() {
            judge.require(!paths.contains(&path), &format!("{what} is shown twice"));
            judge.require(shown.is_some(), &format!("self of {what} is blank"));
        }
        paths.push(path.clone());
    }
    if judge.has_stacks() {
        judge.shows_all(&paths, rooted.sampled().paths().into_iter().map(Vec::from));
    }
}

/// The profile of the judge is the new one.
pub fn diff(judge: &mut Judge, out: &str, old: &Facts) {
    let diff: JsonDiff = serde_json::from_str(out).unwrap();
    let mut old_judge = Judge::new(old);
    let olds = diff.functions.iter().filter_map(|it| Some((&*it.name, it.old.as_ref()?)));
    let news = diff.functions.iter().filter_map(|it| Some((&*it.name, it.new.as_ref()?)));
    side_of_diff(&mut old_judge, diff.old_total, &olds.collect::<Vec<_>>());
    side_of_diff(judge, diff.new_total, &news.collect::<Vec<_>>());
    judge.faults.extend(old_judge.faults.iter().map(|fault| format!("old: {fault}")));
    for row in &diff.functions {
        let [old, new] = [&row.old, &row.new].map(|it| it.as_ref().map_or(0, |it| it.inclusive));
        let is_difference = row.change == new as i64 - old as i64;
        judge.require(is_difference, &format!("change of {} is {}", row.name, row.change));
    }
}

fn side_of_diff(judge: &mut Judge, whole: u64, functions: &[(&str, &JsonFigures)]) {
    let (truth, plain) = (&judge.facts.truth, |value| Figure::new(value, false));
    let names: Vec<_> = functions.iter().map(|&(name, _)| name).collect();
    judge.number(
        "the whole",
        Some(Figure::new(whole, judge.facts.has_estimated_whole)),
        &[truth.whole()],
    );
    judge.shows_all(&names, truth.sampled().names());
    for &(name, figures) in functions {
        let total = Figure::new(figures.inclusive, figures.inclusive_is_estimate);
        judge.total(name, Some(total.with_bound(figures.inclusive_bound.as_deref())));
        // These have no mark here.
        if !judge.facts.may_hold_guesses() {
            judge.number(&format!("self of {name}"), Some(plain(figures.own)), &[truth.own(name)]);
            judge.calls(name, figures.calls.map(plain));
        }
    }
}

fn names(rows: &[Row]) -> Vec<&str> {
    rows.iter().map(|row| &*row.name).collect()
}

fn edge_costs(truth: &Truth, caller: &str, callee: &str, kinds: &[Calls]) -> Vec<u64> {
    kinds.iter().map(|&calls| truth.edge_cost(caller, callee, calls)).collect()
}
