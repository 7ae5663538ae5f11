//! What the objects of a pstats file mean.

use rustc_hash::FxHashSet;

use super::marshal;
use super::marshal::{Object, Objects, Span};
use crate::formats::Cause;
use crate::formats::symbols::declared::DeclaredFunction;
use crate::model::{IndexSet, Overflow};

/// A reference of five bytes can repeat a string of any length, so this limits the work for each.
const LONGEST_TEXT: usize = 1 << 16;
const NO_COUNT: Object = Object::Integer(-1);
/// The file of a built-in function.
const NO_FILE: &[u8] = b"~";
const CODE: &[u8] = b"<code object>";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key<'a> {
    pub file: &'a [u8],
    pub line: u32,
    pub name: &'a [u8],
}

impl<'a> Key<'a> {
    pub(super) fn declared(&self) -> DeclaredFunction<'a> {
        let file = if self.file == NO_FILE { b"" } else { self.file };
        DeclaredFunction { file, name: self.name, line: self.line, ..DeclaredFunction::default() }
    }
}

/// What was measured of one function. Times are in nanoseconds.
pub(super) struct Entry {
    /// An index among the table's keys.
    pub function: usize,
    pub calls: u64,
    pub own: u64,
    pub total: u64,
    pub callers: Vec<Caller>,
}

pub(super) struct Caller {
    pub function: usize,
    pub calls: u64,
    /// The time during which such a call was running. `profile` does not measure it.
    pub total: Option<u64>,
}

#[derive(Default)]
pub(super) struct Table<'a> {
    pub keys: IndexSet<Key<'a>>,
    pub entries: Vec<Entry>,
    pub has_negative_times: bool,
    /// Whether its keys are lines, and its counts samples.
    pub is_sampled: bool,
    /// pyinstrument gives -1 for each count.
    pub lacks_counts: bool,
    /// The dicts of callers so far. Sharing one would let a small file stand for a huge graph.
    seen: FxHashSet<Span>,
}

impl<'a> Table<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, Cause> {
        let (Object::Dict(functions), objects, rest) = marshal::decode(bytes)? else {
            return Err(Cause::invalid("this is not a dict of functions, as pstats files are"));
        };
        if !rest.is_empty() {
            return Err(Cause::invalid("more follows the profile; give each file on its own"));
        }
        let mut table = Self::default();
        for pair in objects.items(functions).chunks_exact(2) {
            if tuple(pair[0], &objects) == [Object::Text(b"__sampled__")] {
                table.is_sampled = true;
                continue;
            }
            let entry = table.entry(pair[0], pair[1], &objects)?;
            table.entries.push(entry);
        }
        Ok(table)
    }

    fn entry(&mut self, key: Object, value: Object, objects: &Objects<'a>) -> Result<Entry, Cause> {
        let &[first, second, own, total, Object::Dict(callers)] = tuple(value, objects) else {
            return Err(Cause::invalid("a function lacks its two counts, two times and callers"));
        };
        let pairs = objects.items(callers).chunks_exact(2);
        if pairs.len() > 0 && !self.seen.insert(callers) {
            return Err(Cause::invalid("two functions share one dict of callers"));
        }
        self.lacks_counts |= first == NO_COUNT;
        Ok(Entry {
            function: self.function(key, objects)?,
            calls: all_calls(first, second)?,
            own: self.time(own)?,
            total: self.time(total)?,
            callers: pairs
                .map(|pair| self.caller(pair[0], pair[1], objects))
                .collect::<Result<_, _>>()?,
        })
    }

    fn caller(
        &mut self,
        key: Object,
        value: Object,
        objects: &Objects<'a>,
    ) -> Result<Caller, Cause> {
        let (calls, total) = match *tuple(value, objects) {
            [first, second, _, total] => (all_calls(first, second)?, Some(self.time(total)?)),
            _ => (count(value)?, None),
        };
        Ok(Caller { function: self.function(key, objects)?, calls, total })
    }

    fn function(&mut self, key: Object, objects: &Objects<'a>) -> Result<usize, Cause> {
        let (file, line, name) = match *tuple(key, objects) {
            [Object::Text(file), Object::Integer(line), Object::Text(name)] => (file, line, name),
            [Object::Text(file), Object::Integer(line), Object::Code] => (file, line, CODE),
            _ => return Err(Cause::invalid("a function is not given as file, line and name")),
        };
        if file.len().max(name.len()) > LONGEST_TEXT {
            let text = format!("a name or path is longer than the limit of {LONGEST_TEXT} bytes");
            return Err(Cause::invalid(text));
        }
        Ok(self.keys.insert_full(Key { file, line: line.try_into().unwrap_or(0), name }).0)
    }

    fn time(&mut self, seconds: Object) -> Result<u64, Cause> {
        let seconds = match seconds {
            Object::Float(seconds) if !seconds.is_nan() => seconds,
            Object::Integer(seconds) => seconds as f64,
            _ => return Err(Cause::invalid("a time is not a number")),
        };
        let nanoseconds = (seconds * 1e9).round();
        self.has_negative_times |= nanoseconds < 0.0;
        if nanoseconds < u64::MAX as f64 { Ok(nanoseconds as u64) } else { Err(Overflow.into()) }
    }
}

/// The items of a tuple. Any other object has none.
fn tuple<'o, 'a>(object: Object, objects: &'o Objects<'a>) -> &'o [Object<'a>] {
    if let Object::Tuple(span) = object { objects.items(span) } else { &[] }
}

/// The larger of two counts. One of them leaves out recursive calls, and writers disagree on which.
fn all_calls(first: Object, second: Object) -> Result<u64, Cause> {
    Ok(count(first)?.max(count(second)?))
}

fn count(object: Object) -> Result<u64, Cause> {
    match object {
        Object::Integer(count @ 0..) => Ok(count.unsigned_abs()),
        NO_COUNT => Ok(1),
        _ => Err(Cause::invalid("a count of calls is not a whole number of 0 or more")),
    }
}
