//! The three kinds of line: samples, frames and source lines.

use bstr::ByteSlice;

use crate::formats::fields::{decimal, file_and_line, first_word, hexadecimal};

/// `command pid/tid [cpu] time: period event: …`, where the command may hold spaces.
pub(super) struct Sample<'a> {
    pub command: &'a [u8],
    /// Printed only with `-F +pid`.
    pub process: Option<u64>,
    pub thread: Option<u64>,
    pub period: Option<u64>,
    /// Empty if it is not printed.
    pub event: &'a [u8],
    /// The sampled frame, or what a tracepoint says.
    pub rest: &'a [u8],
    /// Whether it has both a time and an event, as no line of another format does.
    pub is_unmistakable: bool,
}

impl<'a> Sample<'a> {
    pub(super) fn parse(line: &'a [u8]) -> Option<Self> {
        /// The kernel cuts a command to 15 bytes.
        const MOST_WORDS: usize = 8;
        let rests =
            std::iter::successors(Some(first_word(line).1), |rest| Some(first_word(rest).1));
        rests.take(MOST_WORDS).find_map(|rest| {
            Self::after_command(line[..line.len() - rest.len()].trim_ascii(), rest)
        })
    }

    /// Whether the line could be whole, with no frames to come below it.
    pub(super) fn is_complete(&self) -> bool {
        let is_payload = !self.rest.is_empty() && split_address(self.rest).is_none();
        !self.event.is_empty() && (is_payload || self.rest.ends_with(b")"))
    }

    /// The address and the text of the frame on this line. With `-F +addr` it is the second.
    pub(super) fn frame(&self) -> Option<(u64, &'a [u8])> {
        let (address, first) = split_address(self.rest)?;
        let after_object = |end| split_address(first[end..].split_once_str(") ")?.1);
        let second = end_of_symbol(first).and_then(after_object);
        second.filter(|(_, text)| end_of_symbol(text).is_some()).or(Some((address, first)))
    }

    fn after_command(command: &'a [u8], mut rest: &'a [u8]) -> Option<Self> {
        let mut take = |is_wanted: fn(&[u8]) -> bool| {
            let (word, after) = first_word(rest);
            is_wanted(word).then(|| {
                rest = after;
                word
            })
        };
        let ids = take(|word| word.split_str("/").all(|id| id == b"-1" || decimal(id).is_some()));
        take(
            |word| matches!(word, [b'[', cpu @ .., b']'] if cpu == b"-01" || decimal(cpu).is_some()),
        );
        // `-F +misc` adds letters for the processor's mode.
        if ids.is_some() {
            take(|word| !word.is_empty() && word.find_not_byteset(b"KUHGgMESp").is_none());
        }
        let time = take(is_time);
        let period = take(|word| decimal(word).is_some());
        let event = take(|word| word.len() > 1 && word.ends_with(b":") && !is_time(word));
        let is_sample =
            time.is_some() && event.is_some() || ids.is_some() && time.or(event).is_some();
        let ids = ids.unwrap_or_default();
        let (process, thread) = ids.split_once_str("/").unwrap_or((b"", ids));
        is_sample.then(|| Self {
            command,
            process: decimal(process),
            thread: decimal(thread),
            period: period.and_then(decimal),
            event: event.map_or(b"", |event| &event[..event.len() - 1]),
            rest,
            is_unmistakable: time.is_some() && event.is_some(),
        })
    }
}

fn is_time(word: &[u8]) -> bool {
    let parts = word.strip_suffix(b":").and_then(|time| time.split_once_str("."));
    parts.is_some_and(|(seconds, fraction)| decimal(seconds).and(decimal(fraction)).is_some())
}

/// `cycles:pppH` and `cpu/cycles/u`, but not `sched:sched_switch`. See perf-list(1).
pub(super) fn without_modifiers(event: &[u8]) -> &[u8] {
    let start = event.rfind_not_byteset(b"ukhIGHpPSDWebR").unwrap_or(0);
    match event[start] {
        b':' => &event[..start],
        b'/' => &event[..=start],
        _ => event,
    }
}

/// The address that a frame starts with, and the rest.
#[inline]
pub(super) fn split_address(text: &[u8]) -> Option<(u64, &[u8])> {
    let (address, rest) = first_word(text);
    Some((hexadecimal(address)?, rest))
}

/// `symbol+0x1f (object)`.
pub(super) struct Symbol<'a> {
    pub name: &'a [u8],
    pub offset: u64,
    /// Inlined frames have none.
    pub object: Option<&'a [u8]>,
}

impl<'a> Symbol<'a> {
    pub(super) fn parse(text: &'a [u8]) -> Self {
        let (symbol, object) =
            split_object(text).map_or((text, None), |(symbol, object)| (symbol, Some(object)));
        let with_offset = symbol
            .rsplit_once_str("+0x")
            .and_then(|(name, offset)| Some((name, hexadecimal(offset)?)));
        let (name, offset) = with_offset.unwrap_or((symbol, 0));
        let object = object.filter(|&object| object != b"inlined");
        Self {
            name,
            offset,
            object: object.map(|object| if object == b"[unknown]" { b"" } else { object }),
        }
    }
}

/// Both sides may hold brackets, as in `f(int)+0x4 (/tmp/a (deleted))`.
fn split_object(text: &[u8]) -> Option<(&[u8], &[u8])> {
    if let Some(end) = end_of_symbol(text) {
        // Fields such as `insn:` may follow.
        let (object, _) = text[end + 2..].rsplit_once_str(")")?;
        return Some((&text[..end], object));
    }
    let inside = text.strip_suffix(b")")?;
    let mut depth = 0;
    let balanced = inside.iter().rposition(|&byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth < 0
    });
    let opening = inside.find(" (/").map(|space| space + 1).or(balanced)?;
    let symbol = &inside[..opening];
    (symbol.is_empty() || symbol.ends_with(b" "))
        .then(|| (symbol.trim_ascii_end(), &inside[opening + 1..]))
}

/// The space before the object, where an offset or the lack of a name leaves no doubt about it.
fn end_of_symbol(text: &[u8]) -> Option<usize> {
    text.find_iter(" (").find(|&space| {
        let digits = text[..space].iter().rev().take_while(|it| it.is_ascii_hexdigit()).count();
        text[..space - digits].ends_with(b"+0x") || &text[..space] == b"[unknown]"
    })
}

/// What `-F +srcline` prints below a frame: `file:line`, or `object[address]` where it knows none.
pub(super) struct SourceLine<'a> {
    pub file: &'a [u8],
    pub line: u32,
}

impl<'a> SourceLine<'a> {
    pub(super) fn parse(text: &'a [u8]) -> Option<Self> {
        let text = text.strip_suffix(b" (inlined)").unwrap_or(text);
        let text = text.rsplit_once_str(" (discriminator ").map_or(text, |(text, _)| text);
        match file_and_line(text) {
            Some((b"??", _)) => Some(Self { file: b"", line: 0 }),
            Some((file, line)) => Some(Self { file, line }),
            None => (text.ends_with(b"]") || text.ends_with(b":?") || text.contains_str("+"))
                .then_some(Self { file: b"", line: 0 }),
        }
    }
}
