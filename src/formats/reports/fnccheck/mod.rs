//! The reports of FunctionCheck: `fncdump` of version 1, and `fcdump` of version 3.

mod decorated;
mod namesakes;
mod plain;
mod report;
mod version3;

use bstr::ByteSlice;

use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Signature, Syntax};
use crate::formats::input::fields::decimal;
use crate::formats::input::lines::Lines;
use crate::formats::input::state::ReadState;
use report::Report;

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "fnccheck",
    description: "a FunctionCheck report",
    converter: "fnccheck2callgrind",
    syntax: Syntax::Lines { signature: Signature::Line(is_signature), read },
};

/// How each kind of raw data starts, and the command that makes a report of it.
const RAW_DATA: [(&str, &str); 2] = [
    ("fnccheck_file_", "fncdump +calls -no-decoration PROGRAM"),
    ("functioncheck_v3", "fcdump PROGRAM"),
];

fn is_signature(line: &[u8]) -> bool {
    plain::is_start(line)
        || decorated::is_start(line)
        || version3::is_start(line)
        || line.ends_with(b" by Y.Perret")
        || RAW_DATA.iter().any(|(start, _)| line.starts_with_str(start))
}

fn read(lines: &mut Lines, state: &mut ReadState) -> Result<(), Cause> {
    lines.drops_colors = true;
    let mut report = Report::default();
    while let Some(line) = lines.next()? {
        let text = line.text.trim_ascii_start();
        let after = |start: &str| text.strip_prefix(start.as_bytes());
        if let Some((_, command)) = RAW_DATA.iter().find(|(start, _)| after(start).is_some()) {
            let text = format!(
                "this is raw data with addresses only; run: {command} | fnccheck2callgrind"
            );
            return Err(Cause::Invalid(text));
        } else if let Some(program) = after("Execution profile for program '") {
            report.program = program.strip_suffix(b"'").map(Into::into);
        } else if let Some(process) = after("ID of this processus is ") {
            report.process = decimal(process);
        } else if let Some((before, _)) = text.split_once_str(" shown,") {
            report.promised_rows = before.rsplit_once_str("(").and_then(|(_, rows)| decimal(rows));
        } else if plain::is_start(text) {
            let section = plain::Section::of(text);
            plain::read(section, lines, &mut report, state)?;
            return Ok(report.add_records(lines.number(), state)?);
        } else if decorated::is_start(text) {
            decorated::read(lines, &mut report, state)?;
            return Ok(report.add_records(lines.number(), state)?);
        } else if version3::is_start(text) {
            let bars = text.find_iter("|").count();
            version3::read(bars, lines, &mut report, state)?;
            return Ok(report.add_records(lines.number(), state)?);
        }
    }
    Err(Cause::invalid("the input ends before FunctionCheck's table of functions"))
}

/// A report holds one run, and its indexes would be misread if a second one followed.
fn second_report() -> Cause {
    Cause::invalid("a second report starts here; give each in a file of its own")
}
