//! One chunk of a recording: a header, and events. Two kinds of event describe the others. The
//! metadata has their types, and checkpoints have the constants that they refer to.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::bytes::{Bytes, Text};
use super::types::Types;
use crate::formats::Cause;
use crate::formats::input::cursor::ByteCursor;

pub(super) const MAGIC: &[u8] = b"FLR\0";
const HEADER: usize = 68;
const METADATA: u64 = 0;
const CHECKPOINT: u64 = 1;

pub(super) struct Chunk<'a> {
    /// All events. The last may be cut.
    body: &'a [u8],
    pub types: Types<'a>,
    /// By type and key: the bytes from its start on.
    constants: FxHashMap<(u64, u64), Bytes<'a>>,
    /// When it starts, in nanoseconds since 1970 and in ticks.
    start: (u64, u64),
    ticks_per_second: u64,
}

/// A value, which is decoded only when it is asked for.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub type_id: u64,
    bytes: Bytes<'a>,
}

pub(super) fn damaged(what: &str) -> Cause {
    Cause::invalid(format_args!("the recording is damaged in {what}"))
}

impl<'a> Chunk<'a> {
    /// Takes the first chunk off `rest`, unless that is cut short or its writer never finished it.
    pub(super) fn split_off(rest: &mut &'a [u8]) -> Result<Option<Self>, Cause> {
        let Some(header) = rest.get(..HEADER) else { return Ok(None) };
        let rest_of_header =
            header.strip_prefix(MAGIC).ok_or_else(|| damaged("the start of a chunk"))?;
        let mut header = ByteCursor { rest: rest_of_header, is_big_endian: true };
        let [major, _, size, _, metadata, nanoseconds, _, ticks, ticks_per_second, flags] =
            [2, 2, 8, 8, 8, 8, 8, 8, 8, 4].map(|width| header.number(width).unwrap_or(0));
        // The lowest flag stands for numbers in LEB128.
        if !(1..=2).contains(&major) || flags & 1 == 0 {
            return Err(Cause::invalid("only the recordings of OpenJDK 8u262 and later are read"));
        }
        let size = usize::try_from(size).ok().filter(|&size| size > HEADER && metadata > 0);
        let Some(bytes) = size.and_then(|size| rest.split_off(..size)) else { return Ok(None) };
        let metadata = usize::try_from(metadata).ok().and_then(|start| bytes.get(start..));
        let metadata =
            metadata.and_then(|mut rest| event(&mut rest)).filter(|it| it.type_id == METADATA);
        let types =
            metadata.and_then(|it| Types::parse(it.bytes)).ok_or_else(|| damaged("its types"))?;
        if ticks_per_second == 0 {
            return Err(damaged("the rate of its clock"));
        }
        let (body, start) = (&bytes[HEADER..], (nanoseconds, ticks));
        let mut chunk =
            Self { body, types, constants: FxHashMap::default(), start, ticks_per_second };
        let mut rest = body;
        while !rest.is_empty() {
            let event = event(&mut rest).ok_or_else(|| damaged("the size of an event"))?;
            if event.type_id == CHECKPOINT {
                chunk.add_constants(event.bytes).ok_or_else(|| damaged("its constants"))?;
            }
        }
        Ok(Some(chunk))
    }

    /// A time, a duration, the distance to the checkpoint before and some flags come first.
    fn add_constants(&mut self, mut bytes: Bytes<'a>) -> Option<()> {
        (0..3).try_for_each(|_| bytes.number().map(drop))?;
        bytes.byte()?;
        for _ in 0..bytes.number()? {
            let type_id = bytes.number()?;
            for _ in 0..bytes.number()? {
                self.constants.insert((type_id, bytes.number()?), bytes);
                self.types.skip(type_id, &mut bytes)?;
            }
        }
        Some(())
    }

    pub(super) fn events(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let mut rest = self.body;
        std::iter::from_fn(move || event(&mut rest))
    }

    /// A field of a value. It is `None` for a null, too.
    pub(super) fn field(&self, value: Value<'a>, name: &str) -> Option<Value<'a>> {
        let Value { type_id, mut bytes } = value;
        for field in &self.types.0.get(&type_id)?.fields {
            if *field.name == *name.as_bytes() {
                let type_id = field.type_id;
                if field.is_pooled && !field.is_array {
                    bytes = *self.constants.get(&(type_id, bytes.number()?))?;
                }
                return Some(Value { type_id, bytes });
            }
            self.types.skip_field(field, &mut bytes)?;
        }
        None
    }

    /// The members of a field that is an array.
    pub(super) fn members(
        &self,
        Value { type_id, mut bytes }: Value<'a>,
    ) -> impl Iterator<Item = Value<'a>> {
        (0..bytes.number().unwrap_or(0)).map_while(move |_| {
            let member = Value { type_id, bytes };
            self.types.skip(type_id, &mut bytes).map(|()| member)
        })
    }

    /// A field that is a whole number or a boolean.
    pub(super) fn number(&self, value: Value<'a>, name: &str) -> Option<u64> {
        self.field(value, name)?.bytes.number()
    }

    /// A field that is a string, or that only wraps one, as a symbol does. A null is empty.
    pub(super) fn text(&self, value: Value<'a>, name: &str) -> Cow<'a, [u8]> {
        let text = || {
            let field = self.field(value, name)?;
            let wrapped = self.types.0.get(&field.type_id)?.fields.first();
            let Value { type_id, mut bytes } = wrapped
                .map_or(Some(field), |it| self.field(field, str::from_utf8(&it.name).ok()?))?;
            match bytes.text()? {
                Text::Pooled(key) => self.constants.get(&(type_id, key))?.clone().text(),
                text => Some(text),
            }
        };
        if let Some(Text::Here(text)) = text() { text } else { Cow::default() }
    }

    pub(super) fn nanoseconds(&self, ticks: i64) -> i128 {
        i128::from(ticks) * 1_000_000_000 / i128::from(self.ticks_per_second)
    }

    /// In nanoseconds since 1970.
    pub(super) fn time(&self, ticks: u64) -> Option<i64> {
        let since_start = self.nanoseconds(ticks.wrapping_sub(self.start.1).cast_signed());
        (i128::from(self.start.0) + since_start).try_into().ok()
    }
}

impl Value<'_> {
    /// The same for all references to one constant, and for no other in the recording.
    pub(super) fn identity(self) -> usize {
        self.bytes.0.as_ptr().addr()
    }
}

/// Takes off an event, which starts with its whole size and its type.
fn event<'a>(rest: &mut &'a [u8]) -> Option<Value<'a>> {
    let size = Bytes(rest).number()?;
    let mut bytes = Bytes(rest.split_off(..usize::try_from(size).ok()?)?);
    bytes.number()?;
    Some(Value { type_id: bytes.number()?, bytes })
}
