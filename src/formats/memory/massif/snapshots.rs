//! The lines of Massif's output.

use bstr::{BString, ByteSlice};

use crate::formats::Cause;
use crate::formats::input::fields::{decimal, first_word, fixed_point};
use crate::formats::input::lines::{Line, Lines};
use crate::formats::input::problem::{Warnings, quoted};
use crate::model::{Clock, IndexSet};

#[derive(Default)]
pub(super) struct Run {
    pub command: Option<BString>,
    pub clock: Clock,
    pub snapshots: Vec<Snapshot>,
    /// The texts of all nodes.
    pub texts: IndexSet<BString>,
    /// The bytes of all its lines.
    pub size: usize,
    /// The power of 10 that turns a time into the unit of the clock.
    places: usize,
}

#[derive(Default)]
pub(super) struct Snapshot {
    pub time: u64,
    pub heap: u64,
    /// The allocator's overhead, and the stacks of the threads.
    beside_heap: u64,
    pub is_marked_as_peak: bool,
    /// Parents first. The root is the allocator, and a child is a caller.
    pub tree: Vec<Node>,
}

impl Snapshot {
    /// What Massif finds its peak by.
    pub(super) fn total(&self) -> u64 {
        self.heap.saturating_add(self.beside_heap)
    }
}

pub(super) struct Node {
    pub parent: Option<usize>,
    /// An index into the texts of the run.
    pub text: usize,
    /// What it has beyond its children, which is a stack that ends here.
    pub own_bytes: u64,
}

pub(super) fn is_time_unit(line: &[u8]) -> bool {
    line.strip_prefix(b"time_unit: ").and_then(clock).is_some()
}

/// Seconds are what `heaptrack_print --print-massif` writes.
fn clock(unit: &[u8]) -> Option<(Clock, usize)> {
    match unit {
        b"i" => Some((Clock::Instructions, 0)),
        b"B" => Some((Clock::Bytes, 0)),
        b"ms" => Some((Clock::Nanoseconds, 6)),
        b"s" => Some((Clock::Nanoseconds, 9)),
        _ => None,
    }
}

/// Several files that were joined are several runs.
pub(super) fn read(lines: &mut Lines, warnings: &mut Warnings) -> Result<Vec<Run>, Cause> {
    let mut parser = Parser::default();
    while let Some(line) = lines.next()? {
        let is_whole =
            !line.is_unterminated || line.text == b"heap_tree=empty" || ends_frame(&line);
        let is_known = is_whole && parser.add_line(&line)?;
        // A prompt or a title may come before the first snapshot.
        if !is_known && !parser.run.snapshots.is_empty() {
            warnings.unreadable(&line);
        }
    }
    if parser.pending.is_some() || parser.lacks_nodes() {
        warnings.cut_short(lines.number(), "its last snapshot is incomplete");
    }
    parser.earlier_runs.push(parser.run);
    Ok(parser.earlier_runs)
}

fn ends_frame(line: &Line) -> bool {
    line.text.ends_with(b")") || line.text.ends_with(b"etc.")
}

#[derive(Default)]
struct Parser {
    earlier_runs: Vec<Run>,
    run: Run,
    /// Until its `heap_tree=` line.
    pending: Option<Snapshot>,
    expects_root: bool,
    /// The nodes that still lack children, each with how many. A paste may have lost the indentation.
    open_nodes: Vec<(usize, u64)>,
}

impl Parser {
    /// Tells whether the line is one of Massif's.
    fn add_line(&mut self, line: &Line) -> Result<bool, Cause> {
        let text = line.text.trim_ascii_start();
        self.run.size += line.text.len();
        if let Some((children, bytes, label)) = parse_node(text) {
            self.add_node(children, bytes, label)?;
        } else if self.lacks_nodes() {
            return Err(Cause::invalid(format!(
                "expected a node of the tree, not {}",
                quoted(text)
            )));
        } else if let Some(known) = self.add_header_line(text)? {
            return Ok(known);
        } else if let Some((key, value)) = text.split_once_str("=") {
            return Ok(self.add_field(key, value).is_some());
        } else {
            return Ok(text.starts_with(b"#"));
        }
        Ok(true)
    }

    fn lacks_nodes(&self) -> bool {
        self.expects_root || !self.open_nodes.is_empty()
    }

    fn add_header_line(&mut self, text: &[u8]) -> Result<Option<bool>, Cause> {
        let Some((key @ (b"desc" | b"cmd" | b"time_unit"), value)) = text.split_once_str(":")
        else {
            return Ok(None);
        };
        if !self.run.snapshots.is_empty() {
            self.earlier_runs.push(std::mem::take(&mut self.run));
        }
        match (key, value.trim_ascii()) {
            (b"desc", b"xtree.produce_report") => {
                return Err(Cause::invalid(
                    "this is Valgrind's --xtree-memory in Massif's layout, whose snapshots are no \
                     moments; record it with a --xtree-memory-file that does not end in .ms",
                ));
            }
            (b"cmd", command) => self.run.command = Some(command.into()),
            (b"time_unit", unit) => match clock(unit) {
                Some(known) => (self.run.clock, self.run.places) = known,
                None => return Ok(Some(false)),
            },
            _ => {}
        }
        Ok(Some(true))
    }

    fn add_field(&mut self, key: &[u8], value: &[u8]) -> Option<()> {
        if key == b"snapshot" {
            return self.pending.replace(Snapshot::default()).is_none().then_some(());
        }
        let snapshot = self.pending.as_mut()?;
        match (key, value) {
            (b"time", _) => snapshot.time = fixed_point(value, self.run.places)?,
            (b"mem_heap_B", _) => snapshot.heap = decimal(value)?,
            (b"mem_heap_extra_B" | b"mem_stacks_B", _) => {
                snapshot.beside_heap = snapshot.beside_heap.checked_add(decimal(value)?)?;
            }
            (b"heap_tree", b"empty" | b"detailed" | b"peak") => {
                (snapshot.is_marked_as_peak, self.expects_root) =
                    (value == b"peak", value != b"empty");
                self.run.snapshots.extend(self.pending.take());
            }
            _ => return None,
        }
        Some(())
    }

    fn add_node(&mut self, children: u64, bytes: u64, label: &[u8]) -> Result<(), Cause> {
        let is_expected = self.lacks_nodes();
        let Some(Snapshot { tree, heap, .. }) =
            self.run.snapshots.last_mut().filter(|_| is_expected)
        else {
            return Err(Cause::invalid("this node belongs to no tree"));
        };
        let parent = self.open_nodes.last_mut().map(|(parent, lacking)| {
            *lacking -= 1;
            *parent
        });
        match parent {
            Some(parent) => {
                tree[parent].own_bytes =
                    (tree[parent].own_bytes.checked_sub(bytes)).ok_or_else(|| {
                        Cause::invalid("the callers of a node hold more than the node")
                    })?;
            }
            None if bytes > *heap => {
                return Err(Cause::invalid("the tree holds more than the heap"));
            }
            None => self.expects_root = false,
        }
        self.open_nodes.push((tree.len(), children));
        while self.open_nodes.pop_if(|(_, lacking)| *lacking == 0).is_some() {}
        let known = self.run.texts.get_index_of(label.as_bstr());
        let text = known.unwrap_or_else(|| self.run.texts.insert_full(label.into()).0);
        tree.push(Node { parent, text, own_bytes: bytes });
        Ok(())
    }
}

/// `n2: 4096 TEXT`: the number of children, the bytes and the text.
fn parse_node(line: &[u8]) -> Option<(u64, u64, &[u8])> {
    let (children, rest) = line.strip_prefix(b"n")?.split_once_str(":")?;
    let (bytes, text) = first_word(rest);
    Some((decimal(children)?, decimal(bytes)?, text))
}
