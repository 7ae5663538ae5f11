//! A chunk's description of its types, by which all its values are laid out.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::bytes::{Bytes, Text};
use crate::formats::input::fields::decimal;

/// Real values nest three deep, but a damaged type may hold itself.
const DEEPEST: usize = 16;

pub(super) const STRING: &[u8] = b"java.lang.String";

pub(super) struct Type<'a> {
    pub name: Cow<'a, [u8]>,
    layout: Layout,
    pub fields: Vec<Field<'a>>,
}

#[derive(Clone, Copy)]
enum Layout {
    Bytes(u64),
    Number,
    Text,
    Fields,
}

pub(super) struct Field<'a> {
    pub name: Cow<'a, [u8]>,
    pub type_id: u64,
    /// Whether it holds only the key of a constant.
    pub is_pooled: bool,
    pub is_array: bool,
}

/// By id.
pub(super) struct Types<'a>(pub FxHashMap<u64, Type<'a>>);

impl<'a> Types<'a> {
    /// After a time, a duration and an id, the event has a table of strings and a tree of elements.
    /// The tree is in preorder, so the fields of a class follow it.
    pub(super) fn parse(mut event: Bytes<'a>) -> Option<Self> {
        /// Of a field or a type.
        const LONGEST_NAME: usize = 1024;
        (0..3).try_for_each(|_| event.number().map(drop))?;
        let count = event.number()?;
        let text = |_| match event.text()? {
            Text::Here(text) => Some(text),
            Text::Pooled(_) => None,
        };
        let strings: Vec<_> = (0..count).map(text).collect::<Option<_>>()?;
        let string = |index: u64| strings.get(usize::try_from(index).ok()?);
        let (mut types, mut pending) = (Vec::new(), 1_u64);
        while pending > 0 {
            let element = string(event.number()?)?;
            let count = event.number()?;
            let pair = |_| Some((string(event.number()?)?, string(event.number()?)?));
            let attributes: Vec<_> = (0..count).map(pair).collect::<Option<_>>()?;
            let get =
                |key: &str| attributes.iter().find(|it| **it.0 == *key.as_bytes()).map(|it| it.1);
            let name = || get("name").filter(|name| name.len() <= LONGEST_NAME).cloned();
            match &**element {
                b"class" => types.push((decimal(get("id")?)?, Type::new(name()?))),
                b"field" => types.last_mut()?.1.fields.push(Field {
                    name: name()?,
                    type_id: decimal(get("class")?)?,
                    is_pooled: get("constantPool").is_some_and(|it| **it == *b"true"),
                    is_array: get("dimension").is_some_and(|it| **it != *b"0"),
                }),
                _ => {}
            }
            pending = (pending - 1).checked_add(event.number()?)?;
        }
        Some(Self(types.into_iter().collect()))
    }

    pub(super) fn skip(&self, type_id: u64, bytes: &mut Bytes) -> Option<()> {
        self.skip_at(0, type_id, bytes)
    }

    pub(super) fn skip_field(&self, field: &Field, bytes: &mut Bytes) -> Option<()> {
        self.skip_field_at(0, field, bytes)
    }

    /// Each value takes at least a byte, so the work is bounded by the input.
    fn skip_at(&self, depth: usize, type_id: u64, bytes: &mut Bytes) -> Option<()> {
        let Type { layout, fields, .. } = self.0.get(&type_id)?;
        match *layout {
            Layout::Bytes(length) => bytes.take(length).map(drop),
            Layout::Number => bytes.number().map(drop),
            Layout::Text => bytes.text().map(drop),
            Layout::Fields if fields.is_empty() || depth == DEEPEST => None,
            Layout::Fields => {
                fields.iter().try_for_each(|it| self.skip_field_at(depth + 1, it, bytes))
            }
        }
    }

    fn skip_field_at(&self, depth: usize, field: &Field, bytes: &mut Bytes) -> Option<()> {
        let count = if field.is_array { bytes.number()? } else { 1 };
        (0..count).try_for_each(|_| match field.is_pooled {
            true => bytes.number().map(drop),
            false => self.skip_at(depth, field.type_id, bytes),
        })
    }
}

impl<'a> Type<'a> {
    fn new(name: Cow<'a, [u8]>) -> Self {
        let layout = match &*name {
            b"boolean" | b"byte" => Layout::Bytes(1),
            b"float" => Layout::Bytes(4),
            b"double" => Layout::Bytes(8),
            b"char" | b"short" | b"int" | b"long" => Layout::Number,
            STRING => Layout::Text,
            _ => Layout::Fields,
        };
        Self { name, layout, fields: Vec::new() }
    }
}
