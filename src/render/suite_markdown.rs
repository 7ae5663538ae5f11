//! The benchmarks of two suites, for a pull request or a job summary.

use super::figures::counted;
use super::markdown::{code, code_cell, figure_cell, joined, row, some_verdicts};
use super::suite::{Benchmark, HEADINGS, Suite};
use crate::analysis::Verdict;
use crate::names::printable;

/// A comment on GitHub may have 65,536 characters. The rest is for the heading and the notes.
const MOST_BYTES: usize = 60_000;

pub fn suite_markdown(suite: &Suite, title: Option<&str>) -> String {
    let mut room = MOST_BYTES / 2;
    let sections = suite.flagged().map(|(benchmark, verdict)| section(suite, benchmark, verdict));
    let mut sections = fitting(sections, &mut room);
    if let more @ 1.. = suite.flagged().count() - sections.len() {
        sections.push(format!(
            "There is no room for the reasons of {}.",
            counted(more, "more benchmark")
        ));
    }

    room += MOST_BYTES / 2;
    let benchmarks = &suite.benchmarks[..suite.most_rows.min(suite.benchmarks.len())];
    let is_used =
        |column: usize| benchmarks.iter().any(|it| !suite.cells(it)[column].text.is_empty());
    let columns = Vec::from_iter((0..HEADINGS.len()).filter(|&column| is_used(column)));
    let of_columns = |cells: [String; 8]| row(columns.iter().map(|&column| cells[column].clone()));
    let rows = fitting(benchmarks.iter().map(|it| of_columns(cells(suite, it))), &mut room);
    let alignments = ["---", "--:", "--:", "--:", "--:", "--:", "---", "---"];
    let head = [HEADINGS, alignments].map(|cells| of_columns(cells.map(String::from)));
    let notes = suite.notes(rows.len()).join("; ").replace('~', r"\~");

    let title = title.map(|text| code(&printable(text.as_bytes()))).unwrap_or_default();
    let selection = suite.selection().map(|text| code(&text)).unwrap_or_default();
    let table =
        if rows.is_empty() { String::new() } else { [&head[..], &rows].concat().join("\n") };
    joined(
        [format!("### {}", suite.heading()), title, selection, table, notes]
            .into_iter()
            .chain(sections),
    )
}

/// The first texts, as many as fit.
fn fitting(texts: impl Iterator<Item = String>, room: &mut usize) -> Vec<String> {
    let fits = |text: &String| room.checked_sub(text.len() + 2).map(|left| *room = left).is_some();
    texts.take_while(fits).collect()
}

fn cells(suite: &Suite, benchmark: &Benchmark) -> [String; 8] {
    let figures @ [.., event, name] = &suite.cells(benchmark);
    let mut cells = figures.each_ref().map(figure_cell);
    (cells[6], cells[7]) = (code_cell(&event.text), code_cell(&name.text));
    if benchmark.verdict(&suite.judge) == Verdict::Failed {
        cells[0] = format!("**{}**", cells[0]);
    }
    cells
}

fn section(suite: &Suite, benchmark: &Benchmark, verdict: Verdict) -> String {
    let exceeded = Vec::from_iter(benchmark.checks.iter().filter(|check| check.is_exceeded));
    let mut blocks = vec![
        format!("#### {}", code(&printable(&benchmark.name))),
        some_verdicts(exceeded, &suite.judge, benchmark.shows_events()),
    ];
    if suite.judge.fails(verdict) {
        let causes =
            benchmark.causes.iter().zip(1..).map(|(text, place)| format!("{place}. {text}"));
        blocks.extend([Vec::from_iter(causes).join("\n"), benchmark.remarks.join(" ")]);
    }
    joined(blocks).trim_end().into()
}
