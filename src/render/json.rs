//! The JSON of `callgrind-report` and `callgrind-diff`. Fields may be added, and none may go.

use std::borrow::Cow;
use std::io::{self, Write};

use bstr::ByteSlice;
use serde::Serialize;

use crate::analysis::{Change, CostlyLine, Diff, Figures, Group, View};
use crate::model::Caveat;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    program: Option<Cow<'a, str>>,
    events: Vec<Cow<'a, str>>,
    totals: Vec<u64>,
    self_is_estimate: bool,
    #[serde(flatten)]
    rows: Rows<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Rows<'a> {
    Functions(Vec<FunctionRow<'a>>),
    Groups(Vec<GroupRow<'a>>),
    Lines(Vec<LineRow<'a>>),
}

#[derive(Serialize)]
struct Identity<'a> {
    name: Cow<'a, str>,
    file: Cow<'a, str>,
    object: Cow<'a, str>,
}

#[derive(Serialize)]
struct FunctionRow<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    calls: Option<u64>,
    #[serde(rename = "self")]
    own: Vec<u64>,
    inclusive: Vec<u64>,
    inclusive_is_estimate: Vec<bool>,
}

#[derive(Serialize)]
struct GroupRow<'a> {
    name: Cow<'a, str>,
    functions: usize,
    #[serde(rename = "self")]
    own: &'a [u64],
}

#[derive(Serialize)]
struct LineRow<'a> {
    file: Cow<'a, str>,
    line: u32,
    function: Cow<'a, str>,
    #[serde(rename = "self")]
    own: &'a [u64],
}

#[derive(Serialize)]
struct Comparison<'a> {
    version: u32,
    event: Cow<'a, str>,
    old_total: u64,
    new_total: u64,
    change: i128,
    functions: Vec<ChangeRow<'a>>,
}

#[derive(Serialize)]
struct ChangeRow<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    old: Option<Side>,
    new: Option<Side>,
    change: i128,
}

#[derive(Serialize)]
struct Side {
    calls: Option<u64>,
    #[serde(rename = "self")]
    own: u64,
    inclusive: u64,
    inclusive_is_estimate: bool,
}

fn identity<'a>(view: &View<'a>, node: usize) -> Identity<'a> {
    let function = view.graph.function(node);
    Identity {
        name: view.name(node).to_str_lossy(),
        file: view.symbols.file_of(function).to_str_lossy(),
        object: view.symbols.object_of(function).to_str_lossy(),
    }
}

/// Samples are no calls.
fn calls(view: &View, node: usize) -> Option<u64> {
    (!view.part.header().has(Caveat::CallsAreSamples)).then(|| view.graph.calls(node))
}

pub fn functions_json(view: &View, nodes: &[usize], out: &mut dyn Write) -> io::Result<()> {
    let costs = || view.measures.iter().map(|measure| &measure.costs);
    let row = |&node: &usize| FunctionRow {
        identity: identity(view, node),
        calls: calls(view, node),
        own: costs().map(|costs| costs.own(node)).collect(),
        inclusive: costs().map(|costs| costs.inclusive(node).value).collect(),
        inclusive_is_estimate: costs().map(|costs| costs.inclusive(node).is_estimate).collect(),
    };
    report(view, Rows::Functions(nodes.iter().map(row).collect()), out)
}

pub fn groups_json(view: &View, groups: &[Group], out: &mut dyn Write) -> io::Result<()> {
    let rows = groups.iter().map(|Group { name, members, own }| GroupRow {
        name: name.to_str_lossy(),
        functions: members.len(),
        own,
    });
    report(view, Rows::Groups(rows.collect()), out)
}

pub fn lines_json(view: &View, lines: &[CostlyLine], out: &mut dyn Write) -> io::Result<()> {
    let rows = lines.iter().map(|CostlyLine { file, line, node, own }| LineRow {
        file: view.symbols.file(*file).to_str_lossy(),
        line: *line,
        function: view.name(*node).to_str_lossy(),
        own,
    });
    report(view, Rows::Lines(rows.collect()), out)
}

fn report(view: &View, rows: Rows, out: &mut dyn Write) -> io::Result<()> {
    let header = view.part.header();
    let report = Report {
        version: VERSION,
        program: header.command.as_ref().map(|command| command.to_str_lossy()),
        events: view.measures.iter().map(|measure| measure.metric.name().to_str_lossy()).collect(),
        totals: view.measures.iter().map(|measure| measure.costs.total()).collect(),
        self_is_estimate: header.has(Caveat::SelfCostsEstimated),
        rows,
    };
    write(&report, out)
}

pub fn diff_json(diff: &Diff, most: usize, out: &mut dyn Write) -> io::Result<()> {
    let side = |view: &View, Figures { node, own, inclusive, .. }| Side {
        calls: calls(view, node),
        own,
        inclusive: inclusive.value,
        inclusive_is_estimate: inclusive.is_estimate,
    };
    let row = |change: &Change| {
        let (view, node) = diff.latest(change);
        ChangeRow {
            identity: identity(view, node),
            old: change.old.map(|figures| side(diff.old, figures)),
            new: change.new.map(|figures| side(diff.new, figures)),
            change: diff.growth(change),
        }
    };
    let comparison = Comparison {
        version: VERSION,
        event: diff.new.metric().name().to_str_lossy(),
        old_total: diff.old.costs().total(),
        new_total: diff.new.costs().total(),
        change: diff.growth_of_total(),
        functions: diff.changes.iter().take(most).map(row).collect(),
    };
    write(&comparison, out)
}

fn write(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, TerminalSafe))?;
    writeln!(out)
}

/// JSON allows DEL and the C1 controls in a string, but a terminal would act on them.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut start = 0;
        for (at, control) in text.char_indices().filter(|(_, it)| it.is_control()) {
            write!(out, "{}\\u{:04x}", &text[start..at], u32::from(control))?;
            start = at + control.len_utf8();
        }
        out.write_all(&text.as_bytes()[start..])
    }
}
