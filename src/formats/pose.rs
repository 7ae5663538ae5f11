//! `Profile Results.txt` of the Palm OS Emulator: a row for each path in the call tree.

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

use super::fields::decimal;
use super::format::{Definition, Signature};
use super::lines::Lines;
use super::{Cause, Reader};
use crate::model::{
    Call, Event, Function, FunctionId, Header, Marks, Namesakes, Overflow, Position,
};

pub(super) static FORMAT: Definition = Definition {
    name: "pose",
    description: "a profile of the Palm OS Emulator",
    converter: "pose2callgrind",
    signature: Signature::Line(is_heading),
    read,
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

struct Row {
    line: u64,
    index: Option<u64>,
    parent: Option<u64>,
    depth: Option<u64>,
    name: BString,
    calls: u64,
    own: u64,
    inclusive: u64,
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

    fn row(&self, text: &[u8], line: u64) -> Option<Row> {
        let fields: Vec<_> = fields(text).collect();
        // A row that stops within its last needed figure must not pass for whole.
        let needed = [self.name, self.calls, self.own, self.inclusive].into_iter().max()?;
        fields.get((needed + 1).min(self.count - 1))?;
        let number = |column: Option<usize>| match column.map(|column| fields.get(column)) {
            None | Some(Some(&b"-1")) => Some(None),
            Some(field) => decimal(field?).map(Some),
        };
        Some(Row {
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

fn read(lines: &mut Lines, reader: &mut Reader) -> Result<(), Cause> {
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
                book(&std::mem::take(&mut rows), reader)?;
            }
            awaits_trailer = columns.insert(Columns::parse(text)?).has_trailer;
        } else if text[0].is_ascii_lowercase() && text.contains_str(":\t") {
            awaits_trailer = false;
        } else if columns.is_some() {
            reader.warnings.unreadable(&line);
        }
    }
    if columns.is_none() {
        return Err(Cause::invalid("no line has the headings `function name` and `only cycles`"));
    }
    if awaits_trailer {
        reader.warnings.cut_short(lines.number(), "it lacks the closing `cycles counted:` line");
    }
    Ok(book(&rows, reader)?)
}

/// The row of each row's caller. Parents may follow their children, so this waits for all rows.
fn parents(rows: &[Row], reader: &mut Reader) -> Vec<Option<usize>> {
    let by_index: FxHashMap<_, _> = rows.iter().zip(0..).map(|(row, at)| (row.index, at)).collect();
    let mut latest_at_depth = FxHashMap::default();
    let parent = |(at, row): (usize, &Row)| {
        let parent = match row.depth {
            None => by_index.get(&Some(row.parent?)),
            Some(depth) => {
                latest_at_depth.insert(depth, at);
                latest_at_depth.get(&depth.checked_sub(1)?)
            }
        };
        if parent.is_none() {
            reader
                .warnings
                .warn(row.line, "the parent of this row is missing, so it has no caller");
        }
        parent.copied()
    };
    rows.iter().enumerate().map(parent).collect()
}

fn book(rows: &[Row], reader: &mut Reader) -> Result<(), Overflow> {
    let parents = parents(rows, reader);
    let is_cover = |row: &Row| {
        let is_top = row.parent.is_none() && row.depth.is_none_or(|depth| depth == 0);
        is_top && matches!(&row.name[..], b"functions" | b"interrupts" | b"overflow")
    };
    // A real function keeps its name, and a cover of the same name is numbered after it.
    let mut functions = vec![FunctionId::UNKNOWN; rows.len()];
    let (mut namesakes, mut by_name) = (Namesakes::default(), FxHashMap::default());
    for covers in [false, true] {
        for (row, id) in rows.iter().zip(&mut functions).filter(|(row, _)| is_cover(row) == covers)
        {
            let function = Function { name: reader.plain_name(&row.name), ..Function::default() };
            let mut add = || namesakes.add(&mut reader.builder.symbols, function);
            // Each `partial` is another function that was already running when profiling began.
            *id = if covers || row.name == "partial" {
                add()
            } else {
                *by_name.entry(function).or_insert_with(add)
            };
        }
    }

    let part = reader.builder.open_part(Header::new([Event::new("Cycles")]));
    for ((row, &function), parent) in rows.iter().zip(&functions).zip(parents) {
        if is_cover(row) && row.own == 0 {
            continue;
        }
        if is_cover(row) && row.name == "overflow" {
            let text = "the emulator's table of calls overflowed; `overflow` holds the cycles whose function it lost";
            reader.warnings.warn(row.line, text);
        }
        reader.builder.enter(&part, function)?;
        reader.builder.add_cost(Position::default(), &[row.own])?;
        if let Some(parent) = parent {
            let call = Call::new(Position::default(), function, row.calls.max(1));
            reader.builder.enter(&part, functions[parent])?;
            reader.builder.add_call(
                Call { marks: Marks::ESTIMATED_COUNT.when(row.calls == 0), ..call },
                &[row.inclusive],
            )?;
        }
    }
    Ok(())
}
