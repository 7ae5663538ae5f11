//! `Profile Results.txt` of the Palm OS Emulator: a row for each path in the call tree.

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

use crate::formats::Cause;
use crate::formats::input::definition::{Definition, Signature, Syntax};
use crate::formats::input::fields::decimal;
use crate::formats::input::lines::Lines;
use crate::formats::input::state::ReadState;
use crate::model::{
    Call, Event, Frame, Function, FunctionId, Header, Marks, Namesakes, Overflow, Position,
    StackId, Stacks,
};

pub(in crate::formats) static FORMAT: Definition = Definition {
    name: "pose",
    description: "a profile of the Palm OS Emulator",
    converter: "pose2callgrind",
    syntax: Syntax::Lines { signature: Signature::Line(is_heading), read },
};

fn is_heading(line: &[u8]) -> bool {
    line.contains_str("function name") && line.contains_str("only cycles")
}

/// Releases differ in their columns, so each is found by its heading.
struct Columns {
    count: usize,
    /// The earliest files have only the depth to show the tree by.
    index: Option<usize>,
    parent: Option<usize>,
    depth: Option<usize>,
    name: usize,
    calls: usize,
    own: usize,
    inclusive: usize,
    /// Java ME's virtual machine writes this format too, without the trailer.
    has_trailer: bool,
}

struct PathRow {
    line: u64,
    index: Option<u64>,
    parent: Option<u64>,
    depth: Option<u64>,
    name: BString,
    calls: u64,
    own: u64,
    inclusive: u64,
}

impl PathRow {
    /// Whether it is one of the top rows that the emulator adds, which are not functions.
    fn is_synthetic_root(&self) -> bool {
        let is_top = self.parent.is_none() && self.depth.is_none_or(|depth| depth == 0);
        is_top && matches!(&self.name[..], b"functions" | b"interrupts" | b"overflow")
    }

    fn is_overflow(&self) -> bool {
        self.is_synthetic_root() && self.name == "overflow"
    }

    /// Each row named `partial` is a different function that was already running when profiling
    /// began.
    fn is_partial(&self) -> bool {
        self.name == "partial"
    }
}

impl Columns {
    fn parse(heading: &[u8]) -> Result<Self, Cause> {
        if !heading.contains(&b'\t') {
            return Err(Cause::invalid(
                "the tabs between the columns are lost; use the file as it was saved",
            ));
        }
        let find = |name: &str| fields(heading).position(|field| field == name.as_bytes());
        let require = |name| {
            find(name).ok_or_else(|| Cause::invalid(format!("the column `{name}` is missing")))
        };
        let parent = find("parent").filter(|_| find("index").is_some());
        Ok(Self {
            count: fields(heading).count(),
            index: find("index"),
            parent,
            depth: if parent.is_some() { None } else { Some(require("depth")?) },
            name: require("function name")?,
            calls: require("count")?,
            own: require("only cycles")?,
            inclusive: require("plus kids cycles")?,
            has_trailer: find("abs start").is_none(),
        })
    }

    fn row(&self, text: &[u8], line: u64) -> Option<PathRow> {
        let fields: Vec<_> = fields(text).collect();
        // Reject a row that is cut off within its last needed figure.
        let needed = [self.name, self.calls, self.own, self.inclusive].into_iter().max()?;
        fields.get((needed + 1).min(self.count - 1))?;
        let number = |column: Option<usize>| match column.map(|column| fields.get(column)) {
            None | Some(Some(&b"-1")) => Some(None),
            Some(field) => decimal(field?).map(Some),
        };
        Some(PathRow {
            line,
            index: number(self.index)?,
            parent: number(self.parent)?,
            depth: number(self.depth)?,
            name: fields[self.name].into(),
            calls: decimal(fields[self.calls])?,
            own: decimal(fields[self.own])?,
            inclusive: decimal(fields[self.inclusive])?,
        })
    }
}

fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split_str("\t").map(<[u8]>::trim_ascii)
}

fn read(lines: &mut Lines, state: &mut ReadState) -> Result<(), Cause> {
    lines.drops_colors = true;
    let mut columns = None;
    let (mut rows, mut awaits_trailer) = (Vec::new(), false);
    while let Some(line) = lines.next()? {
        let text = line.text.trim_ascii_start();
        if let Some(row) =
            columns.as_ref().and_then(|columns: &Columns| columns.row(text, line.number))
        {
            rows.push(row);
        } else if is_heading(text) {
            if columns.is_some() {
                add_records(&std::mem::take(&mut rows), state)?;
            }
            awaits_trailer = columns.insert(Columns::parse(text)?).has_trailer;
        } else if text[0].is_ascii_lowercase() && text.contains_str(":\t") {
            awaits_trailer = false;
        } else if columns.is_some() {
            state.warnings.unreadable(&line);
        }
    }
    if columns.is_none() {
        return Err(Cause::invalid("no line has the headings `function name` and `only cycles`"));
    }
    if awaits_trailer {
        state.warnings.cut_short(lines.number(), "it lacks the closing `cycles counted:` line");
    }
    Ok(add_records(&rows, state)?)
}

/// The row of each row's caller. Parents may follow their children, so this waits for all rows.
fn parents(rows: &[PathRow], state: &mut ReadState) -> Vec<Option<usize>> {
    let by_index: FxHashMap<_, _> = rows.iter().zip(0..).map(|(row, at)| (row.index, at)).collect();
    let mut latest_at_depth = FxHashMap::default();
    let parent = |(at, row): (usize, &PathRow)| {
        let parent = match row.depth {
            None => by_index.get(&Some(row.parent?)),
            Some(depth) => {
                latest_at_depth.insert(depth, at);
                latest_at_depth.get(&depth.checked_sub(1)?)
            }
        };
        if parent.is_none() {
            state.warnings.lost(row.line, "the parent of this row is missing, so it has no caller");
        }
        parent.copied()
    };
    rows.iter().enumerate().map(parent).collect()
}

fn functions(rows: &[PathRow], state: &mut ReadState) -> Vec<FunctionId> {
    // A real function keeps its name, and a synthetic root of the same name is numbered after it.
    let mut functions = vec![FunctionId::UNKNOWN; rows.len()];
    let (mut namesakes, mut by_name) = (Namesakes::default(), FxHashMap::default());
    for synthetic in [false, true] {
        for (row, id) in
            rows.iter().zip(&mut functions).filter(|(row, _)| row.is_synthetic_root() == synthetic)
        {
            let function =
                Function { name: state.builder.symbols.add_name(&row.name), ..Function::default() };
            let mut add = || state.add_namesake(function, &mut namesakes);
            *id = if synthetic || row.is_partial() {
                add()
            } else {
                *by_name.entry(function).or_insert_with(add)
            };
        }
    }
    functions
}

/// A row with its names resolved.
#[derive(Clone, Copy)]
struct Node {
    parent: Option<usize>,
    function: FunctionId,
    /// 0 if it is unknown.
    calls: u64,
    own: u64,
    inclusive: u64,
}

/// The nodes with each after its parent, unless some parents form a loop.
fn parents_first(nodes: &[Node]) -> Option<Vec<usize>> {
    let (mut order, mut children) = (Vec::new(), vec![Vec::new(); nodes.len()]);
    for (at, node) in nodes.iter().enumerate() {
        node.parent.map_or(&mut order, |parent| &mut children[parent]).push(at);
    }
    for next in 0..nodes.len() {
        let parent = *order.get(next)?;
        order.append(&mut children[parent]);
    }
    Some(order)
}

/// The rows whose inclusive cost has cycles that neither they nor their children account for.
fn excesses(rows: &[PathRow], nodes: &[Node]) -> Vec<(usize, u64)> {
    let mut left: Vec<_> =
        nodes.iter().map(|node| node.inclusive.saturating_sub(node.own)).collect();
    for (node, parent) in nodes.iter().filter_map(|node| Some((node, node.parent?))) {
        left[parent] = left[parent].saturating_sub(node.inclusive);
    }
    // `overflow` counts nested calls repeatedly, and a `partial` may count interrupts again.
    let is_real = |row: &PathRow| !row.is_overflow() && !row.is_partial();
    left.into_iter().enumerate().filter(|&(at, left)| left > 0 && is_real(&rows[at])).collect()
}

/// Moves the cycles of `overflow` below the rows that they are missing from. Returns whether that
/// accounts for all missing cycles; if not, it changes nothing.
fn place_overflow(rows: &[PathRow], nodes: &mut Vec<Node>) -> bool {
    let excesses = excesses(rows, nodes);
    let missing: u128 = excesses.iter().map(|&(_, cycles)| u128::from(cycles)).sum();
    let fits = |row: &PathRow| row.is_overflow() && u128::from(row.own) == missing;
    let Some(overflow) = rows.iter().position(fits) else { return missing == 0 };
    let function = nodes[overflow].function;
    (nodes[overflow].calls, nodes[overflow].own) = (0, 0);
    for (parent, own) in excesses {
        nodes.push(Node { parent: Some(parent), function, calls: 0, own, inclusive: own });
    }
    true
}

/// The stacks, if the rows add up to a tree. Inclusive costs then become those of the stacks.
fn stacks(rows: &[PathRow], nodes: &mut Vec<Node>) -> Result<Option<Stacks>, Overflow> {
    let Some(mut order) = parents_first(nodes) else { return Ok(None) };
    if !place_overflow(rows, nodes) {
        return Ok(None);
    }
    order.extend(rows.len()..nodes.len());
    let (mut stacks, mut stack_of) = (Stacks::default(), vec![StackId::default(); nodes.len()]);
    for &at in &order {
        let Node { parent, function, calls, own, .. } = nodes[at];
        let frame = Frame::new(function, Position::default());
        stack_of[at] = stacks.push(parent.map(|parent| stack_of[parent]), frame);
        let tally = stacks.tally_mut(stack_of[at]);
        tally.add_calls(calls)?;
        tally.add_cost(0, own)?;
        nodes[at].inclusive = own;
    }
    for &at in order.iter().rev() {
        if let Node { parent: Some(parent), inclusive, .. } = nodes[at] {
            let sum = &mut nodes[parent].inclusive;
            *sum = sum.checked_add(inclusive).ok_or(Overflow)?;
        }
    }
    Ok(Some(stacks))
}

fn add_records(rows: &[PathRow], state: &mut ReadState) -> Result<(), Overflow> {
    let node = |((row, parent), function): ((&PathRow, _), _)| Node {
        parent,
        function,
        calls: row.calls,
        own: row.own,
        inclusive: row.inclusive,
    };
    let with_parents = rows.iter().zip(parents(rows, state));
    let mut nodes: Vec<_> = with_parents.zip(functions(rows, state)).map(node).collect();
    if let Some(row) = rows.iter().find(|row| row.is_overflow() && row.own > 0) {
        let text = "the emulator's table of calls overflowed; `overflow` holds the cycles whose function it lost";
        state.warnings.warn(row.line, text);
    }

    let part = state.builder.open_part(Header::new([Event::new("Cycles")]));
    match stacks(rows, &mut nodes)? {
        Some(stacks) => _ = state.builder.attach_stacks(&part, &stacks)?,
        None => state.warnings.note(
            "the rows do not add up to a call tree, so only pairs of caller and callee are kept: totals in a recursion, and paths, may be estimates",
        ),
    }
    for (at, node) in nodes.iter().enumerate() {
        if node.own == 0 && rows.get(at).is_some_and(PathRow::is_synthetic_root) {
            continue;
        }
        state.builder.enter(&part, node.function)?;
        state.builder.add_cost(Position::default(), &[node.own])?;
        if let Some(parent) = node.parent {
            let call = Call::new(Position::default(), node.function, node.calls.max(1));
            state.builder.enter(&part, nodes[parent].function)?;
            state.builder.add_call(
                Call { marks: Marks::ESTIMATED_COUNT.when(node.calls == 0), ..call },
                &[node.inclusive],
            )?;
        }
    }
    Ok(())
}
