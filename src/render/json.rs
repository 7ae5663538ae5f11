//! The JSON of `callgrind-report`, and what all JSON shares. Fields may be added, and none may go.

use std::borrow::Cow;
use std::io::{self, Write};

use bstr::ByteSlice;
use serde::Serialize;

use crate::analysis::{CostlyLine, Group, View};
use crate::graph::{Amount, Bound};
use crate::model::{Caveat, Topic};

pub(super) const VERSION: u32 = 1;

#[derive(Serialize)]
struct Report<'a, R> {
    version: u32,
    program: Option<Cow<'a, str>>,
    events: Vec<Cow<'a, str>>,
    totals: Vec<u64>,
    whole: Vec<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    total_is_estimate: bool,
    self_is_estimate: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    incomplete: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    sum_of_peaks: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    labels: Vec<Cow<'a, str>>,
    #[serde(flatten)]
    rows: R,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Rows<'a> {
    Functions(Vec<FunctionRow<'a>>),
    Groups(Vec<GroupRow<'a>>),
    Lines(Vec<LineRow<'a>>),
}

#[derive(Serialize)]
pub(super) struct Identity<'a> {
    name: Cow<'a, str>,
    file: Cow<'a, str>,
    object: Cow<'a, str>,
}

#[derive(Serialize)]
pub(super) struct FunctionRow<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    calls: Option<u64>,
    #[serde(rename = "self")]
    own: Vec<u64>,
    #[serde(flatten)]
    own_doubt: SelfDoubt,
    inclusive: Vec<u64>,
    inclusive_is_estimate: Vec<bool>,
    #[serde(skip_serializing_if = "has_no_bound")]
    inclusive_bound: Vec<Option<&'static str>>,
}

#[derive(Serialize)]
pub(super) struct SelfDoubt {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    self_is_estimate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    self_bound: Option<&'static str>,
}

impl SelfDoubt {
    pub(super) fn new(view: &View, self_is_estimate: bool) -> Self {
        Self { self_is_estimate, self_bound: bound(view.self_cost(0, self_is_estimate)) }
    }
}

#[derive(Serialize)]
struct GroupRow<'a> {
    name: Cow<'a, str>,
    functions: usize,
    #[serde(rename = "self")]
    own: &'a [u64],
    #[serde(flatten)]
    own_doubt: SelfDoubt,
}

#[derive(Serialize)]
struct LineRow<'a> {
    file: Cow<'a, str>,
    line: u32,
    function: Cow<'a, str>,
    #[serde(rename = "self")]
    own: &'a [u64],
    #[serde(flatten)]
    own_doubt: SelfDoubt,
}

pub(super) fn identity<'a>(view: &View<'a>, node: usize) -> Identity<'a> {
    let function = view.graph.function(node);
    Identity {
        name: view.name(node).to_str_lossy(),
        file: view.symbols.file_of(function).to_str_lossy(),
        object: view.symbols.object_of(function).to_str_lossy(),
    }
}

/// Samples are no calls.
pub(super) fn calls(view: &View, node: usize) -> Option<u64> {
    (!view.part.header().has(Caveat::CallsAreSamples)).then(|| view.graph.calls(node))
}

pub(super) fn function_row<'a>(view: &View<'a>, node: usize) -> FunctionRow<'a> {
    let costs = || view.measures.iter().map(|measure| &measure.costs);
    FunctionRow {
        identity: identity(view, node),
        calls: calls(view, node),
        own: costs().map(|costs| costs.own(node)).collect(),
        own_doubt: SelfDoubt::new(view, view.has_estimated_self(node)),
        inclusive: costs().map(|costs| costs.inclusive(node).value).collect(),
        inclusive_is_estimate: costs().map(|costs| costs.inclusive(node).is_estimate).collect(),
        inclusive_bound: costs().map(|costs| bound(costs.inclusive(node))).collect(),
    }
}

pub(super) fn bound(amount: Amount) -> Option<&'static str> {
    amount.bound.map(|bound| match bound {
        Bound::Upper => "upper",
        Bound::Lower => "lower",
    })
}

fn has_no_bound(bounds: &[Option<&str>]) -> bool {
    bounds.iter().all(Option::is_none)
}

pub fn functions_json(view: &View, nodes: &[usize], out: &mut dyn Write) -> io::Result<()> {
    report(view, Rows::Functions(nodes.iter().map(|&node| function_row(view, node)).collect()), out)
}

pub fn groups_json(view: &View, groups: &[Group], out: &mut dyn Write) -> io::Result<()> {
    let rows = groups.iter().map(|Group { name, members, own }| GroupRow {
        name: name.to_str_lossy(),
        functions: members.len(),
        own,
        own_doubt: SelfDoubt::new(view, members.iter().any(|&node| view.has_estimated_self(node))),
    });
    report(view, Rows::Groups(rows.collect()), out)
}

pub fn lines_json(view: &View, lines: &[CostlyLine], out: &mut dyn Write) -> io::Result<()> {
    let rows = lines.iter().map(|CostlyLine { file, line, node, own }| LineRow {
        file: view.symbols.file(*file).to_str_lossy(),
        line: *line,
        function: view.name(*node).to_str_lossy(),
        own,
        own_doubt: SelfDoubt::new(view, view.has_estimated_lines(*node)),
    });
    report(view, Rows::Lines(rows.collect()), out)
}

/// `rows` are the fields that follow those of every report.
pub(super) fn report(view: &View, rows: impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let header = view.part.header();
    let estimates = [
        Caveat::SelectionShared,
        Caveat::SelfCostsEstimated,
        Caveat::SharedBins,
        Caveat::EstimatedStacks,
    ];
    let report = Report {
        version: VERSION,
        program: header.command.as_ref().map(|command| command.to_str_lossy()),
        events: view.measures.iter().map(|measure| measure.metric.name().to_str_lossy()).collect(),
        totals: view.measures.iter().map(|measure| measure.costs.total()).collect(),
        whole: view.measures.iter().map(|measure| view.part.whole(&measure.metric)).collect(),
        total_is_estimate: view.has_estimated_total(),
        self_is_estimate: estimates.into_iter().any(|caveat| header.has(caveat))
            || view.has_estimated_selves(),
        incomplete: header.has(Caveat::Incomplete),
        sum_of_peaks: header.has(Caveat::SumOfPeaks),
        run: header.notes(Topic::Run).next().map(|text| text.to_str_lossy()),
        labels: view
            .part
            .samples()
            .into_iter()
            .flat_map(|it| it.keys())
            .map(|key| key.to_str_lossy())
            .collect(),
        rows,
    };
    write(&report, out)
}

pub(super) fn write(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, TerminalSafe))?;
    writeln!(out)
}

/// The fields of an object without its braces, to be joined with others.
pub(super) fn fields(value: &impl Serialize) -> Vec<u8> {
    let mut text = Vec::new();
    write(value, &mut text).expect("memory takes any text");
    text.truncate(text.len() - b"}\n".len());
    text.remove(0);
    text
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
