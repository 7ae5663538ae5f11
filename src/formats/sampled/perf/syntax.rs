//! The lines below a sample: its frames and their source lines.

use bstr::ByteSlice;

use crate::formats::input::fields::{file_and_line, first_word, hexadecimal};

/// `cycles:pppH` and `cpu/cycles/u`, but not `sched:sched_switch`. See perf-list(1).
pub(super) fn without_modifiers(event: &[u8]) -> &[u8] {
    let start = event.rfind_not_byteset(b"ukhIGHpPSDWebR").unwrap_or(0);
    match event.get(start) {
        Some(b':') => &event[..start],
        Some(b'/') => &event[..=start],
        _ => event,
    }
}

/// The address that a frame starts with, and the rest.
#[inline]
pub(super) fn split_address(text: &[u8]) -> Option<(u64, &[u8])> {
    let (address, rest) = first_word(text);
    Some((hexadecimal(address)?, rest))
}

/// Whether a line can only be a frame.
pub(super) fn is_frame(text: &[u8]) -> bool {
    split_address(text).is_some_and(|(_, frame)| {
        ends_in_object(frame) || frame.ends_with(b")") && end_of_symbol(frame).is_some()
    })
}

/// Whether it ends like `(/srv/app)` or `([vdso])`.
pub(super) fn ends_in_object(text: &[u8]) -> bool {
    text.ends_with(b")") && (text.contains_str(" (/") || text.contains_str(" (["))
}

/// Cuts off the registers and the instruction, which perf prints after all that is read here.
pub(super) fn without_last_fields(text: &[u8]) -> &[u8] {
    let mut heads = text.find_iter(":").filter_map(|colon| {
        let before = ["ABI", "ilen", "insn"]
            .iter()
            .find_map(|field| text[..colon].strip_suffix(field.as_bytes()))?;
        let is_field = !text[colon + 1..].starts_with(b":")
            && before.last().is_none_or(u8::is_ascii_whitespace);
        is_field.then_some(before)
    });
    heads.next().map_or(text, <[u8]>::trim_ascii_end)
}

/// `symbol+0x1f (object)`.
pub(super) struct Symbol<'a> {
    pub name: &'a [u8],
    pub offset: u64,
    /// Inlined frames have none, nor has any frame in some layouts.
    pub object: Option<&'a [u8]>,
    pub is_inlined: bool,
}

impl<'a> Symbol<'a> {
    pub(super) fn parse(text: &'a [u8]) -> Self {
        let (symbol, object) =
            split_object(text).map_or((text, None), |(symbol, object)| (symbol, Some(object)));
        let with_offset = symbol
            .rsplit_once_str("+0x")
            .and_then(|(name, offset)| Some((name, hexadecimal(offset)?)));
        let (name, offset) = with_offset.unwrap_or((symbol, 0));
        let is_inlined = object == Some(b"inlined");
        let object = object.filter(|_| !is_inlined);
        Self {
            name,
            offset,
            is_inlined,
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
pub(super) fn end_of_symbol(text: &[u8]) -> Option<usize> {
    text.find_iter(" (").find(|&space| {
        let digits = text[..space].iter().rev().take_while(|it| it.is_ascii_hexdigit()).count();
        text[..space - digits].ends_with(b"+0x") || &text[..space] == b"[unknown]"
    })
}

/// What `-F +srcline` prints below a frame: `file:line`, or `object[address]` where it knows none.
pub(super) struct SourceLine<'a> {
    pub file: &'a [u8],
    pub line: u32,
    /// perf says so here, and not on the frame's own line.
    pub is_inlined: bool,
}

impl<'a> SourceLine<'a> {
    pub(super) fn parse(text: &'a [u8]) -> Option<Self> {
        let inlined = text.strip_suffix(b" (inlined)");
        let (text, is_inlined) = (inlined.unwrap_or(text), inlined.is_some());
        let text = text.rsplit_once_str(" (discriminator ").map_or(text, |(text, _)| text);
        match file_and_line(text) {
            Some((b"??", _)) => Some(Self { file: b"", line: 0, is_inlined }),
            Some((file, line)) => Some(Self { file, line, is_inlined }),
            None => (text.ends_with(b"]") || text.ends_with(b":?") || text.contains_str("+"))
                .then_some(Self { file: b"", line: 0, is_inlined }),
        }
    }
}
