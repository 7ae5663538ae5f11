//! The text of a frame in Massif and DHAT: `0x109573: name (file:line)` or `0x48F97B9: name (in object)`.

use bstr::ByteSlice;

use crate::formats::input::fields::{file_and_line, hexadecimal, name_and_place};

/// The pieces of a frame's text. What is not known is empty or 0.
#[derive(Default)]
pub(super) struct FrameText<'a> {
    pub address: u64,
    pub name: &'a [u8],
    pub file: &'a [u8],
    pub line: u32,
    pub object: &'a [u8],
}

impl<'a> FrameText<'a> {
    pub(super) fn parse(text: &'a [u8]) -> Self {
        let addressed = || {
            let (digits, rest) = text.strip_prefix(b"0x")?.split_once_str(":")?;
            Some((hexadecimal(digits)?, rest.trim_ascii()))
        };
        let (address, text) = addressed().unwrap_or((0, text));
        let bare = Self { address, name: text, ..Self::default() };
        let Some((name, place)) = name_and_place(text) else { return bare };
        match (place.strip_prefix(b"in "), file_and_line(place)) {
            (_, Some((file, line))) => Self { name, file, line, ..bare },
            (Some(object), _) => Self { name, object, ..bare },
            _ => bare,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_places_may_hold_parentheses() {
        for (text, name, file, line, object) in [
            ("0x10: f(void (*)(int)) (a (1).c:7)", "f(void (*)(int))", "a (1).c", 7, ""),
            ("0x10: operator() (in /opt (old)/app)", "operator()", "", 0, "/opt (old)/app"),
            ("0x10: (below main) (in /lib/libc.so.6)", "(below main)", "", 0, "/lib/libc.so.6"),
            ("0x10: g (in progress.c:3)", "g", "in progress.c", 3, ""),
            ("0x10: ???", "???", "", 0, ""),
        ] {
            let frame = FrameText::parse(text.as_bytes());
            let texts = [frame.name, frame.file, frame.object].map(|it| it.to_str().unwrap());
            assert_eq!((frame.address, texts, frame.line), (16, [name, file, object], line));
        }
    }
}
