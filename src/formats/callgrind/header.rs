//! The `key: value` lines that describe a part.

use bstr::{BString, ByteSlice};

use super::writers::{Dialect, Layout, Quirks};
use super::{HEAP_SIZES, LATER_COMMAND, TRUE_NAME, UNSELECTED, heap_sizes};
use crate::formats::Cause;
use crate::formats::input::fields::{decimal, words};
use crate::formats::input::problem::quoted;
use crate::model::{Caveat, DerivedEvent, Event, Header, Positions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Version,
    Creator,
    Process,
    Command,
    Dump,
    Thread,
    Description,
    Positions,
    Event,
    Events,
    TrueName,
    HeapSizes,
}

impl Key {
    pub(super) fn parse(key: &[u8]) -> Option<Self> {
        Some(match key {
            b"version" => Self::Version,
            b"creator" => Self::Creator,
            b"pid" => Self::Process,
            b"cmd" => Self::Command,
            b"part" => Self::Dump,
            b"thread" => Self::Thread,
            b"desc" => Self::Description,
            b"positions" => Self::Positions,
            b"event" => Self::Event,
            b"events" => Self::Events,
            _ => return None,
        })
    }

    /// Those that this crate writes as comments.
    pub(super) fn parse_ours(key: &[u8]) -> Option<Self> {
        let keys = [
            (LATER_COMMAND, Self::Command),
            (TRUE_NAME, Self::TrueName),
            (HEAP_SIZES, Self::HeapSizes),
        ];
        keys.into_iter().find(|(text, _)| text.as_bytes() == key).map(|(_, key)| key)
    }
}

/// The coordinates that lead a cost line. The format fixes their order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Columns {
    pub has_address: bool,
    pub has_block: bool,
    pub has_line: bool,
}

impl Columns {
    pub(super) fn count(self) -> usize {
        [self.has_address, self.has_block, self.has_line].map(usize::from).iter().sum()
    }

    fn parse(text: &[u8]) -> Option<Self> {
        let mut words = words(text).peekable();
        let [has_address, has_block, has_line] =
            ["instr", "bb", "line"].map(|name| words.next_if_eq(&name.as_bytes()).is_some());
        let is_valid = words.next().is_none() && (has_address || has_block || has_line);
        is_valid.then_some(Self { has_address, has_block, has_line })
    }
}

impl Default for Columns {
    fn default() -> Self {
        Self { has_address: false, has_block: false, has_line: true }
    }
}

/// A header as far as it has been read.
#[derive(Default)]
pub(super) struct HeaderLines {
    header: Header,
    long_names: Vec<Event>,
    true_names: Vec<BString>,
    /// The keys that a header has once, and this one has had.
    seen: Vec<Key>,
    /// Whether the latest line was of the command.
    is_in_command: bool,
    pub columns: Columns,
    pub dialect: Dialect,
    /// By a `creator:` line, or by the layout of an earlier part.
    knows_dialect: bool,
}

impl HeaderLines {
    /// The header of the first part of a file that starts with `head`, as far as it is sound.
    pub(super) fn of_first_part(head: &[u8]) -> Self {
        let mut header = Self::default();
        for (key, value) in head.lines().filter_map(|line| line.split_once_str(":")) {
            let ours = || Key::parse_ours(key).filter(|_| header.dialect.has(Quirks::OURS));
            let Some(key) = Key::parse(key).or_else(ours) else { continue };
            if header.add(key, value.trim_ascii()).is_err() || key == Key::Events {
                break;
            }
        }
        header
    }

    /// The header of the next part, which starts with `key` and keeps what it need not repeat.
    pub(super) fn successor(&self, key: Key) -> Self {
        if matches!(key, Key::Version | Key::Creator) {
            return Self::default();
        }
        let mut header = Header::new(self.header.events.iter().cloned());
        let mut long_names = Vec::new();
        if !self.dialect.has(Quirks::OURS) {
            long_names.clone_from(&self.long_names);
            header.command.clone_from(&self.header.command);
            header.process = self.header.process;
        }
        let &Self { columns, dialect, knows_dialect, .. } = self;
        Self { header, long_names, columns, dialect, knows_dialect, ..Self::default() }
    }

    pub(super) fn has(&self, key: Key) -> bool {
        self.seen.contains(&key)
    }

    pub(super) fn has_events(&self) -> bool {
        !self.header.events.is_empty()
    }

    pub(super) fn is_blank(&self) -> bool {
        self.seen.is_empty()
    }

    pub(super) fn add(&mut self, key: Key, value: &[u8]) -> Result<(), Cause> {
        if !matches!(key, Key::Description | Key::Event | Key::TrueName) && !self.has(key) {
            self.seen.push(key);
        }
        self.is_in_command = key == Key::Command;
        match key {
            Key::Version => {}
            Key::Creator => (self.dialect, self.knows_dialect) = (Dialect::of_creator(value), true),
            Key::Process => self.header.process = decimal(value),
            Key::Dump => self.header.dump = decimal(value),
            Key::Thread => self.header.thread = decimal(value),
            Key::Command => self.header.command = (!value.is_empty()).then(|| value.into()),
            Key::Description if value.is_empty() => {}
            Key::Description if let Some(costs) = self.unselected(value) => {
                self.header.unselected = costs;
            }
            Key::Description => self.header.descriptions.push(value.into()),
            Key::Positions => {
                self.columns = Columns::parse(value).ok_or_else(|| {
                    let value = quoted(value);
                    Cause::invalid(format!(
                        "positions are `instr`, `bb` and `line` in this order, not {value}"
                    ))
                })?;
            }
            Key::TrueName => self.true_names.push(value.into()),
            Key::HeapSizes => {
                let sizes = heap_sizes::parse(value);
                let sizes =
                    sizes.ok_or_else(|| Cause::invalid("the sizes of the heap are damaged"))?;
                self.header.heap_sizes = Some(sizes.into());
            }
            Key::Event => self.add_event(value)?,
            Key::Events if value.is_empty() => return Err(Cause::invalid("`events:` names none")),
            Key::Events => self.header.events = Event::distinct(words(value))?,
        }
        Ok(())
    }

    fn unselected(&self, description: &[u8]) -> Option<Vec<u64>> {
        let costs = description.strip_prefix(UNSELECTED.as_bytes());
        words(costs.filter(|_| self.dialect.has(Quirks::OURS))?).map(decimal).collect()
    }

    /// Cachegrind writes the line ends of a command as they are. Tells whether a line is more of it.
    pub(super) fn continue_command(&mut self, line: &[u8]) -> bool {
        let is_header_line =
            line.split_once_str(":").is_some_and(|(key, _)| Key::parse(key).is_some());
        let continues = self.is_in_command && !self.has_events() && !is_header_line;
        if continues && !line.is_empty() {
            self.header.command.get_or_insert_default().extend([b" ", line].concat());
        }
        continues
    }

    /// The header, once its last line has been added.
    pub(super) fn complete(&mut self) -> Header {
        let mut header = self.header.clone();
        let Columns { has_address, has_line, .. } = self.columns;
        header.positions = Positions { address: has_address, line: has_line };
        header.unselected.truncate(header.events.len());
        for event in &mut header.events {
            if let Some(named) = self.long_names.iter().find(|named| named.name == event.name) {
                event.clone_from(named);
            }
        }
        for name in self.true_names.iter().take(Event::MOST).map(Event::new).map(|event| event.name)
        {
            if header.event_names().all(|other| other != name) {
                header.rename_event(&Event::plain_name(&name), &name);
            }
        }
        if !self.knows_dialect {
            let is_bare = !self.has(Key::Version) && !self.has(Key::Positions);
            let layout = Layout { header: &header, is_bare, has_command: self.has(Key::Command) };
            (self.dialect, self.knows_dialect) = (Dialect::of_layout(&layout), true);
        }
        if self.dialect.has(Quirks::COUNTS_SAMPLES) {
            header.add(Caveat::CallsAreSamples);
        }
        header
    }

    /// `Name : Long name` or `Name = formula : Long name`.
    fn add_event(&mut self, text: &[u8]) -> Result<(), Cause> {
        let (definition, long_name) = match text.split_once_str(" :").or(text.split_once_str(":")) {
            Some((definition, long_name)) => (definition, long_name.trim_ascii()),
            None => (text, &[][..]),
        };
        // Our names have no blanks, but may be like perf's `cpu-clock/freq=99/`.
        let equals = if self.dialect.has(Quirks::OURS) { " =" } else { "=" };
        let (name, formula) = definition.split_once_str(equals).unwrap_or((definition, b""));
        let mut event = Event::new(name.trim_ascii());
        event.long_name = (!long_name.is_empty()).then(|| long_name.into());
        let is_derived = !formula.trim_ascii().is_empty();
        let so_far = if is_derived { self.header.derived.len() } else { self.long_names.len() };
        if so_far >= Event::MOST {
            return Err(crate::model::TooManyEvents.into());
        }
        if !is_derived {
            self.long_names.retain(|earlier| earlier.name != event.name);
            self.long_names.push(event);
            return Ok(());
        }
        let terms = parse_formula(formula)
            .ok_or_else(|| Cause::invalid(format!("{} is no sum of events", quoted(formula))))?;
        self.header.derived.push(DerivedEvent { event, terms });
        Ok(())
    }
}

/// `A + 2 B - 10 * C`.
fn parse_formula(formula: &[u8]) -> Option<Vec<(i64, BString)>> {
    let formula = formula.replace("-", "+-");
    let terms = formula.split_str("+").map(<[u8]>::trim_ascii).filter(|term| !term.is_empty());
    let parse_term = |term: &[u8]| {
        let (sign, term) =
            term.strip_prefix(b"-").map_or((1, term), |term| (-1, term.trim_ascii()));
        let (digits, name) = term.split_at(term.iter().position(|byte| !byte.is_ascii_digit())?);
        let factor = if digits.is_empty() { 1 } else { i64::try_from(decimal(digits)?).ok()? };
        let name = name.trim_ascii();
        let name = name.strip_prefix(b"*").unwrap_or(name).trim_ascii();
        (words(name).count() == 1).then(|| (sign * factor, name.into()))
    };
    terms.map(parse_term).collect::<Option<Vec<_>>>().filter(|terms| !terms.is_empty())
}
