//! What changed between two profiles, for a pull request or a job summary.

use super::causes::{cause, quoted_verdict, remarks};
use super::diff::{Findings, extents, programs, totals};
use super::text::elided;
use super::title::caveats;
use crate::model::ColdSort;
use crate::names::printable;

/// With these, the text stays far below the 65,536 characters that a comment on GitHub may have.
const MOST_ROWS: usize = 50;
const MOST_VERDICTS: usize = 30;
const LONGEST_NAME: usize = 150;

pub fn markdown(findings: &Findings, title: Option<&str>) -> String {
    let (diff, checks) = (findings.diff, &findings.checks);
    let verdict = match checks.iter().filter(|check| !check.has_passed()).count() {
        _ if checks.is_empty() => "Profile comparison".into(),
        0 => "Passed: all limits hold".into(),
        broken => format!("Failed: {broken} of {} limits broken", checks.len()),
    };
    let programs =
        title.map_or_else(|| programs(diff), |text| vec![printable(text.as_bytes()).into()]);
    let programs: Vec<_> = programs.iter().map(|it| code(it)).collect();
    let totals = format!("{}: {}", code(&printable(diff.new.metric().name())), totals(diff));
    let mut blocks = vec![format!("### {verdict}"), programs.join(" → "), totals];
    blocks.push(lines(extents(diff).iter().map(|text| format!("- {}", code(text)))));

    let mut checks: Vec<_> = checks.iter().collect();
    checks.cold_sort_by_key(|check| check.has_passed());
    let shows_event = checks.iter().any(|it| it.metric.name() != diff.new.metric().name());
    let verdicts = checks.iter().take(MOST_VERDICTS).map(|check| {
        let state = if check.has_passed() { "Passed" } else { "**Failed**" };
        format!("- {state}: {}", quoted_verdict(check, shows_event, code))
    });
    let more =
        checks.len().checked_sub(MOST_VERDICTS + 1).map(|more| format!("- and {} more", more + 1));
    blocks.push(lines(verdicts.chain(more)));

    let causes = findings.causes.named.iter().zip(1..);
    blocks.push(lines(causes.map(|(it, place)| format!("{place}. {}", cause(diff, it, code)))));
    blocks.push(remarks(diff, &findings.causes, code).join(" "));

    let mut rows = findings.cells();
    rows.truncate(MOST_ROWS);
    let row = |cells: [String; 6]| format!("| {} |", cells.join(" | "));
    let body = rows.iter().map(|it| {
        // Two tildes in a row of a table would strike out what lies between.
        let mut cells = it.0.each_ref().map(|cell| cell.text.replace('~', r"\~"));
        // A bar ends a cell even within code, and a backslash before it would undo its escape.
        cells[5] = code(&it.0[5].text).replace(r"\|", r"\ |").replace('|', r"\|");
        row(cells)
    });
    let head = [row(findings.headings()), "| --: | --: | --: | --: | --- | --- |".into()];
    blocks.extend((!rows.is_empty()).then(|| lines(head.into_iter().chain(body))));
    let signs = rows.iter().flat_map(|it| &it.0).map(|cell| cell.sign).collect();
    let notes =
        [findings.footer(rows.len())].into_iter().chain(caveats(diff.new.part.header(), signs));
    blocks.push(Vec::from_iter(notes).join("; "));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    Vec::from_iter(lines).join("\n")
}

/// A code span, in which nothing is markup, a link or a mention.
fn code(text: &str) -> String {
    let mut text = elided(text, LONGEST_NAME).into_owned();
    // Characters without width would pass the limit above in any number.
    text.truncate(text.floor_char_boundary(3 * LONGEST_NAME));
    let fence = "`".repeat(text.split(|it| it != '`').map(str::len).max().unwrap_or(0) + 1);
    let padding = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}
