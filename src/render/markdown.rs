//! What changed between two profiles, for a pull request or a job summary.

use super::causes::{cause, remarks};
use super::diff::{
    ChangeCells, Findings, extents, interval_of_runs, programs, shows_events, totals,
};
use super::figures::Figure;
use super::text::elided;
use super::title::caveats;
use super::verdicts::quoted_verdict;
use crate::analysis::{Check, Judge, Verdict};
use crate::model::ColdSort;
use crate::names::printable;

/// With these, the text stays far below the 65,536 characters that a comment on GitHub may have.
const MOST_ROWS: usize = 50;
const MOST_VERDICTS: usize = 30;
const LONGEST_NAME: usize = 150;

pub fn markdown(
    findings: &Findings,
    checks: &[Check],
    judge: &Judge,
    title: Option<&str>,
) -> String {
    let (diff, worst) = (findings.diff, judge.worst(checks));
    let count = checks.iter().filter(|check| judge.verdict(check) == worst).count();
    let verdict = match worst {
        _ if checks.is_empty() => "Profile comparison".into(),
        Verdict::Failed => format!("Failed: {count} of {} limits broken", checks.len()),
        Verdict::Inconclusive => {
            let outcome = if judge.fails(worst) { ", which fails the check" } else { "" };
            format!("Inconclusive{outcome}: {count} of {} limits may be broken", checks.len())
        }
        _ => "Passed: all limits hold".into(),
    };
    let programs =
        title.map_or_else(|| programs(diff), |text| vec![printable(text.as_bytes()).into()]);
    let programs: Vec<_> = programs.iter().map(|it| code(it)).collect();
    let totals = format!(
        "{}: {}",
        code(&printable(diff.new.metric().name())),
        totals(diff) + &interval_of_runs(diff, judge)
    );
    let mut blocks = vec![format!("### {verdict}"), programs.join(" → "), totals];
    blocks.push(lines(extents(diff).iter().map(|text| format!("- {}", code(text)))));

    blocks.push(some_verdicts(checks.iter().collect(), judge, shows_events(diff, checks)));

    let causes = findings.causes.named.iter().zip(1..);
    blocks.push(lines(causes.map(|(it, place)| format!("{place}. {}", cause(diff, it, code)))));
    blocks.push(remarks(diff, &findings.causes, code).join(" "));

    let mut rows = findings.cells();
    rows.truncate(MOST_ROWS);
    let body = rows.iter().map(|ChangeCells([figures @ .., name], _)| {
        row(figures.iter().map(figure_cell).chain([code_cell(&name.text)]))
    });
    let head = [row(findings.headings()), "| --: | --: | --: | --: | --- | --- |".into()];
    blocks.extend((!rows.is_empty()).then(|| lines(head.into_iter().chain(body))));
    let signs = rows.iter().flat_map(|it| &it.0).map(|cell| cell.sign).collect();
    let notes =
        [findings.footer(rows.len())].into_iter().chain(caveats(diff.new.part.header(), signs));
    blocks.push(Vec::from_iter(notes).join("; "));
    joined(blocks)
}

/// A list with the worst first.
pub(super) fn some_verdicts(mut checks: Vec<&Check>, judge: &Judge, shows_event: bool) -> String {
    checks.cold_sort_by_key(|check| judge.verdict(check));
    let verdicts = checks.iter().take(MOST_VERDICTS).map(|check| {
        let state = match judge.verdict(check) {
            Verdict::Failed => "**Failed**".into(),
            verdict => verdict.heading(),
        };
        format!("- {state}: {}", quoted_verdict(check, judge, shows_event, code))
    });
    let more =
        checks.len().checked_sub(MOST_VERDICTS + 1).map(|more| format!("- and {} more", more + 1));
    lines(verdicts.chain(more))
}

pub(super) fn row(cells: impl IntoIterator<Item = String>) -> String {
    format!("| {} |", Vec::from_iter(cells).join(" | "))
}

/// Two tildes in a row of a table would strike out what lies between.
pub(super) fn figure_cell(figure: &Figure) -> String {
    figure.text.replace('~', r"\~")
}

/// A bar ends a cell even within code, and a backslash before it would undo its escape.
pub(super) fn code_cell(text: &str) -> String {
    code(text).replace(r"\|", r"\ |").replace('|', r"\|")
}

pub(super) fn joined(blocks: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(blocks.into_iter().filter(|block| !block.is_empty())).join("\n\n") + "\n"
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    Vec::from_iter(lines).join("\n")
}

/// A code span, in which nothing is markup, a link or a mention.
pub(super) fn code(text: &str) -> String {
    let mut text = elided(text, LONGEST_NAME).into_owned();
    // Characters without width would pass the limit above in any number.
    text.truncate(text.floor_char_boundary(3 * LONGEST_NAME));
    let fence = "`".repeat(text.split(|it| it != '`').map(str::len).max().unwrap_or(0) + 1);
    let padding = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}
