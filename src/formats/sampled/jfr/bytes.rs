//! JFR's numbers and strings.

use std::borrow::Cow;

/// The bytes that are left to read. Reading past their end returns `None`.
#[derive(Clone, Copy)]
pub(super) struct Bytes<'a>(pub &'a [u8]);

pub(super) enum Text<'a> {
    Here(Cow<'a, [u8]>),
    /// The key of a string among the constants.
    Pooled(u64),
}

impl<'a> Bytes<'a> {
    pub(super) fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub(super) fn take(&mut self, length: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(length).ok()?)
    }

    /// LEB128, except that a ninth byte gives all its eight bits.
    pub(super) fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..56).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        Some(number | u64::from(self.byte()?) << 56)
    }

    /// In UTF-8. A null is empty.
    pub(super) fn text(&mut self) -> Option<Text<'a>> {
        let converted = |text: String| Text::Here(text.into_bytes().into());
        Some(match self.byte()? {
            0 | 1 => Text::Here(Cow::default()),
            2 => Text::Pooled(self.number()?),
            3 => Text::Here(self.counted()?.into()),
            4 => {
                let units = (0..self.number()?).map(|_| Some(self.number()? as u16));
                converted(String::from_utf16_lossy(&units.collect::<Option<Vec<_>>>()?))
            }
            5 => converted(self.counted()?.iter().copied().map(char::from).collect()),
            _ => return None,
        })
    }

    fn counted(&mut self) -> Option<&'a [u8]> {
        self.number().and_then(|length| self.take(length))
    }
}
